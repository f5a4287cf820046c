add_subdirectory(gpusim)

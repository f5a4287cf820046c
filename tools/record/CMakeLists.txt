add_library(gpusim_recorder MODULE allocations.c capture.c images.c recorder.c textures.c)
set_target_properties(gpusim_recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/gpusim)
target_link_libraries(gpusim_recorder PRIVATE gpusim_frontend cuda_driver)
target_link_options(gpusim_recorder PRIVATE LINKER:--as-needed LINKER:--no-undefined)

add_library(gpusim_driver SHARED refusal.c)
set_target_properties(gpusim_driver PROPERTIES OUTPUT_NAME libcuda.so.1 PREFIX "" SUFFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpusim)
target_link_libraries(gpusim_driver PRIVATE gpusim_frontend)
target_link_options(gpusim_driver PRIVATE LINKER:--as-needed)

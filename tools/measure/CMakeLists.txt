add_executable(gpusim-measure main.c mirror.c outcomes.c profiler.c traffic.c)
embed_files(gpusim-measure traffic_ptx traffic.ptx)
set_target_properties(gpusim-measure PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/gpusim)
target_link_libraries(gpusim-measure PRIVATE gpusim_frontend cuda_driver)
target_link_options(gpusim-measure PRIVATE LINKER:--as-needed)

# cupti_profiler_host.h includes C++'s <string>, and uses nothing from it.
file(CONFIGURE OUTPUT stand_in/string CONTENT "")
target_include_directories(gpusim-measure SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/stand_in)

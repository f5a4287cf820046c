file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(gpusim-conform ${sources})
target_link_libraries(gpusim-conform PRIVATE gpusim_frontend)
set_target_properties(gpusim-conform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

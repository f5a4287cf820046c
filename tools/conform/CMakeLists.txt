file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(gpusim-conform ${sources})
target_link_libraries(gpusim-conform PRIVATE gpusim_frontend)

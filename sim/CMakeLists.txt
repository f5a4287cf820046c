file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(gpusim_sim STATIC ${sources})
set_target_properties(gpusim_sim PROPERTIES OUTPUT_NAME gpusim)
target_link_libraries(gpusim_sim PUBLIC Threads::Threads m)

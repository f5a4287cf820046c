pkg_check_modules(PLUMBING REQUIRED IMPORTED_TARGET jansson libzstd liblz4 libxxhash libelf libdw)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c ptx/*.c ptx/*/*.c session/*.c trace/*.c binary/*.c)
add_library(gpusim_frontend STATIC ${sources})
target_link_libraries(gpusim_frontend PUBLIC gpusim_sim PkgConfig::PLUMBING ${IBERTY_LIBRARY} ${CMAKE_DL_LIBS})
include(embed.cmake)
embed_files(gpusim_frontend built_in_gpus session/gpus/*.json)

add_subdirectory(driver)

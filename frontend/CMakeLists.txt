pkg_check_modules(PLUMBING REQUIRED IMPORTED_TARGET jansson libzstd liblz4 libxxhash libelf libdw)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c ptx/*.c ptx/*/*.c session/*.c trace/*.c source/*.c hardware/*.c binary/*.c)
add_library(gpusim_frontend STATIC ${sources})
target_link_libraries(gpusim_frontend PUBLIC gpusim_sim PkgConfig::PLUMBING ${IBERTY_LIBRARY} ${CMAKE_DL_LIBS})
include(embed.cmake)
embed_files(gpusim_frontend built_in_gpus session/gpus/*.json)

add_subdirectory(cudart)
add_subdirectory(driver)

# libclang is optional, and loaded only when a source is parsed.
file(GLOB llvm_roots /usr/lib/llvm-*)
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_path(CLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_roots} PATH_SUFFIXES include)
find_library(CLANG_LIBRARY clang HINTS ${CLANG_INCLUDE_DIR}/../lib)
if(CLANG_INCLUDE_DIR AND CLANG_LIBRARY)
  file(REAL_PATH ${CLANG_LIBRARY} clang_library)
  set_source_files_properties(source/declarations.c PROPERTIES
    COMPILE_DEFINITIONS CLANG_LIBRARY="${clang_library}" COMPILE_OPTIONS "-isystem;${CLANG_INCLUDE_DIR}")
else()
  message(STATUS "No libclang: traces will lack the names of parameters")
endif()

# Registers and device memory are bytes that each instruction reads as its own type.
add_compile_options(-fno-strict-aliasing)
if(CMAKE_BUILD_TYPE MATCHES "^(Release|RelWithDebInfo)$" AND NOT GPUSIM_SANITIZE)
  add_compile_definitions(GPUSIM_TAIL_CALLS)
  # A stack guard in a handler costs more than its work, and stops it from jumping to the next.
  set_source_files_properties(engine/control.c PROPERTIES COMPILE_OPTIONS -fno-stack-protector)
  set(vector_options -O3 -fno-stack-protector)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB vector_sources CONFIGURE_DEPENDS engine/vector/*.c)
list(REMOVE_ITEM sources ${vector_sources})
add_library(gpusim_sim STATIC ${sources})
set_target_properties(gpusim_sim PROPERTIES OUTPUT_NAME gpusim)
target_link_libraries(gpusim_sim PUBLIC Threads::Threads m)

function(add_vector_level level)
  add_library(vector_${level} OBJECT ${vector_sources})
  target_compile_definitions(vector_${level} PRIVATE LEVEL_SUFFIX=${level})
  target_compile_options(vector_${level} PRIVATE ${vector_options} -Wno-psabi ${ARGN})
  target_sources(gpusim_sim PRIVATE $<TARGET_OBJECTS:vector_${level}>)
endfunction()

add_vector_level(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_level(avx2 -march=haswell)
  add_vector_level(avx512 -march=skylake-avx512 -mtune=icelake-server -mprefer-vector-width=512)
endif()

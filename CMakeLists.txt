cmake_minimum_required(VERSION 3.22)
project(gpusim VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(GPUSIM_WERROR "Treat warnings as errors" OFF)
set(GPUSIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
# Results must not depend on whether the host compiler fuses a multiply with an add.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-trapping-math
                    $<$<BOOL:${GPUSIM_WERROR}>:-Werror>)
if(GPUSIM_SANITIZE)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=${GPUSIM_SANITIZE} -fno-sanitize-recover=all)
  # GCC's fake stack, which finds uses after return, misaligns AVX-512 vectors.
  add_compile_options($<$<C_COMPILER_ID:GNU>:--param=asan-use-after-return=0>)
  add_link_options(-fsanitize=${GPUSIM_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(sim)
add_subdirectory(frontend)
add_subdirectory(tools)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

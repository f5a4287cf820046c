# Each case of each JSON file here is one test.
find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)

# Our CUDA libraries need AddressSanitizer's run-time loaded first, so nvcc links it into the programs.
# Some of those crash on purpose. And its guess at the bounds of libclang's thread-local storage is sometimes wrong,
# which crashes the leak check.
if(GPUSIM_SANITIZE MATCHES address)
  set(environment NVCC_APPEND_FLAGS=-Xlinker=--no-as-needed,-lasan
                  ASAN_OPTIONS=verify_asan_link_order=0:handle_segv=0:intercept_tls_get_addr=0)
endif()

file(GLOB files CONFIGURE_DEPENDS *.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file ${files})
  get_filename_component(topic ${file} NAME_WE)
  file(READ ${file} cases)
  string(JSON count LENGTH "${cases}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON name GET "${cases}" ${index} name)
    add_test(NAME "${topic}: ${name}"
             COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/run_case.py ${file} ${index} --build ${PROJECT_BINARY_DIR})
    set_tests_properties("${topic}: ${name}" PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
  endforeach()
endforeach()

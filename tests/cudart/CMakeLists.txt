target_link_libraries(order_test gpusim_cuda)

# Set these two to check against another toolkit, such as CUDA 12's.
find_program(NVCC nvcc)
get_filename_component(nvcc_folder "${NVCC}" DIRECTORY)
find_path(CUDART_INCLUDE_DIR cuda_runtime_api.h HINTS ${nvcc_folder}/../include)
find_file(CUDART_LIBRARY NAMES libcudart.so.13 libcudart.so.12 HINTS ${CUDART_INCLUDE_DIR}/../lib64 ${CUDART_INCLUDE_DIR}/../lib)

if(CUDART_INCLUDE_DIR AND CUDART_LIBRARY)
  add_executable(abi_test abi_test.c ${PROJECT_SOURCE_DIR}/frontend/cudart/properties.c)
  target_include_directories(abi_test SYSTEM PRIVATE ${CUDART_INCLUDE_DIR} ${nvcc_folder}/../include)
  target_link_libraries(abi_test test_support)
  add_test(NAME abi_test COMMAND abi_test)
  get_filename_component(library_name ${CUDART_LIBRARY} NAME)
  add_test(NAME "libcudart exports every symbol"
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${CUDART_LIBRARY} ${PROJECT_BINARY_DIR}/lib/gpusim/${library_name})
else()
  add_test(NAME abi_test COMMAND sh -c "echo this test needs the CUDA toolkit; test -z \"$GPUSIM_REQUIRE_TOOLS\" && exit 77")
  set_tests_properties(abi_test PROPERTIES SKIP_RETURN_CODE 77)
endif()

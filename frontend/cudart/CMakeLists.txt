file(GLOB mechanisms CONFIGURE_DEPENDS ../cuda/*.c)
add_library(gpusim_cuda STATIC ${mechanisms})
target_link_libraries(gpusim_cuda PUBLIC gpusim_frontend)
embed_files(gpusim_cuda device_runtime_files ../cuda/device_runtime/*.ptx)

file(GLOB entry_points CONFIGURE_DEPENDS *.c)
list(FILTER entry_points EXCLUDE REGEX "/version[0-9]+\\.c$")
add_library(cudart_entry_points OBJECT ${entry_points})
target_link_libraries(cudart_entry_points PUBLIC gpusim_cuda)

# Second names of entry points, as NAME=FUNCTION.
set(aliases_12
    cudaEventElapsedTime_v2=cudaEventElapsedTime
    cudaThreadExit=cudaDeviceReset
    cudaThreadGetCacheConfig=cudaDeviceGetCacheConfig
    cudaThreadGetLimit=cudaDeviceGetLimit
    cudaThreadSetCacheConfig=cudaDeviceSetCacheConfig
    cudaThreadSetLimit=cudaDeviceSetLimit
    cudaThreadSynchronize=cudaDeviceSynchronize)
set(aliases_13
    cudaGraphAddDependencies=cudaGraphAddDependencies_v2
    cudaGraphAddNode=cudaGraphAddNode_v2
    cudaGraphGetEdges=cudaGraphGetEdges_v2
    cudaGraphNodeGetDependencies=cudaGraphNodeGetDependencies_v2
    cudaGraphNodeGetDependentNodes=cudaGraphNodeGetDependentNodes_v2
    cudaGraphRemoveDependencies=cudaGraphRemoveDependencies_v2
    cudaMemAdvise=cudaMemAdvise_v2
    cudaMemPrefetchAsync=cudaMemPrefetchAsync_v2
    cudaMemPrefetchAsync_ptsz=cudaMemPrefetchAsync_v2_ptsz
    cudaStreamGetCaptureInfo=cudaStreamGetCaptureInfo_v3
    cudaStreamGetCaptureInfo_ptsz=cudaStreamGetCaptureInfo_v3_ptsz
    cudaStreamUpdateCaptureDependencies=cudaStreamUpdateCaptureDependencies_v2
    cudaStreamUpdateCaptureDependencies_ptsz=cudaStreamUpdateCaptureDependencies_v2_ptsz)

foreach(major 12 13)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports${major}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "libcudart.so.${major} { global: cuda*; __cuda*; local: *; };\n")
  list(TRANSFORM aliases_${major} PREPEND "LINKER:--defsym=")
  add_library(cudart${major} SHARED version${major}.c)
  target_link_libraries(cudart${major} PRIVATE cudart_entry_points gpusim_cuda)
  # It is never unloaded, since it has threads and a signal handler.
  target_link_options(cudart${major} PRIVATE "LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete" ${aliases_${major}})
  set_target_properties(cudart${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpusim)
endforeach()

// The files beside this one were made by CUDA 13.0:
//   nvcc twice.cu -fatbin -o zstd.fatbin -gencode arch=compute_80,code=compute_80 \
//        -gencode arch=compute_90,code=[sm_90,compute_90]
//   nvcc twice.cu -fatbin -o lz4.fatbin --compress-mode=speed -gencode arch=compute_90a,code=compute_90a
//   nvcc twice.cu -cubin -o lines.cubin -arch=sm_90 -lineinfo
extern "C" __global__ void twice(int *values) {
    values[threadIdx.x] *= 2;
}

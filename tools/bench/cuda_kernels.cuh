// Kernels that OpenCL 1.2 cannot express. They are timed alone.
#include <cuda_fp16.h>
#include <mma.h>

KERNEL warp_shuffles(PARAMS(unsigned)) {
    unsigned sum = a[X];
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned earlier = __shfl_up_sync(~0u, sum, distance);
        if (THREAD_X % 32 >= distance) sum += earlier;
    }
    c[X] = sum ^ __ballot_sync(~0u, sum & 1);
}

KERNEL polynomial_f16(PARAMS(__half)) {
    const __half2 *pairs = reinterpret_cast<const __half2 *>(a), *terms = reinterpret_cast<const __half2 *>(b);
    __half2 x = __hmul2(pairs[X], __float2half2_rn(1.f / 16)), sum = __float2half2_rn(0);
    for (int k = 0; k < 16; k++) sum = __hfma2(sum, x, terms[k]);
    reinterpret_cast<__half2 *>(c)[X] = sum;
}

// One warp for each 16 x 16 tile of the product.
KERNEL matmul_tensor(PARAMS(__half)) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, __half, row_major> left;
    fragment<matrix_b, 16, 16, 16, __half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    int row = 16 * BLOCK_Y, col = 16 * BLOCK_X;
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n);
        load_matrix_sync(right, b + k * n + col, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(reinterpret_cast<float *>(c) + row * n + col, sum, n, mem_row_major);
}

// Kernels that both CUDA and OpenCL can express. host.cu gives their sizes and shapes.
#include "dialect.h"

// Streaming

KERNEL vector_add(PARAMS(float)) {
    if (X < n) c[X] = a[X] + b[X];
}

KERNEL transpose(PARAMS(float)) {
    SHARED float tile[32][33];
    tile[THREAD_Y][THREAD_X] = a[Y * n + X];
    BARRIER();
    c[(BLOCK_X * 32 + THREAD_Y) * n + BLOCK_Y * 32 + THREAD_X] = tile[THREAD_X][THREAD_Y];
}

// Dense arithmetic

KERNEL matmul_naive(PARAMS(float)) {
    int row = Y, col = X;
    if (row >= n || col >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

KERNEL matmul_tiled(PARAMS(float)) {
    SHARED float tile_a[32][32];
    SHARED float tile_b[32][32];
    int tx = THREAD_X, ty = THREAD_Y, row = Y, col = X;
    float sum = 0;
    for (int t = 0; t < n; t += 32) {
        tile_a[ty][tx] = a[row * n + t + tx];
        tile_b[ty][tx] = b[(t + ty) * n + col];
        BARRIER();
        for (int k = 0; k < 32; k++) sum += tile_a[ty][k] * tile_b[k][tx];
        BARRIER();
    }
    c[row * n + col] = sum;
}

KERNEL polynomial_f64(PARAMS(double)) {
    double x = a[X] / (b[X] + 17), sum = 0;
    for (int k = 0; k < 64; k++) sum = fma(sum, x, b[k]);
    c[X] = sum;
}

// Stencils

KERNEL jacobi(PARAMS(float)) {
    int i = Y * n + X;
    if (X > 0 && X < n - 1 && Y > 0 && Y < n - 1) c[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

KERNEL convolution(PARAMS(float)) {
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += b[(dy + 2) * 5 + dx + 2] * a[min(max(Y + dy, 0), n - 1) * n + min(max(X + dx, 0), n - 1)];
    c[Y * n + X] = sum;
}

// Scattered accesses

KERNEL sparse_rows(PARAMS(unsigned)) {
    unsigned sum = 0, length = 1 + b[X] % 16;
    for (unsigned k = 0; k < length; k++) sum += b[a[16 * X + k] & (n - 1)];
    c[X] = sum;
}

KERNEL tree_walk(PARAMS(unsigned)) {
    unsigned key = b[X], node = 1;
    while (node < n) node = 2 * node + (key > a[node]);
    c[X] = node;
}

// Barriers

KERNEL reduction(PARAMS(float)) {
    SHARED float partial[256];
    int t = THREAD_X;
    partial[t] = X < n ? a[X] : 0.f;
    BARRIER();
    for (int k = BLOCK_WIDTH / 2; k > 0; k >>= 1) {
        if (t < k) partial[t] += partial[t + k];
        BARRIER();
    }
    if (t == 0) c[BLOCK_X] = partial[0];
}

KERNEL scan(PARAMS(unsigned)) {
    SHARED unsigned sums[1024];
    int t = THREAD_X;
    sums[t] = a[X];
    for (int distance = 1; distance < BLOCK_WIDTH; distance *= 2) {
        BARRIER();
        unsigned earlier = t >= distance ? sums[t - distance] : 0;
        BARRIER();
        sums[t] += earlier;
    }
    c[X] = sums[t];
}

KERNEL bitonic_sort(PARAMS(unsigned)) {
    SHARED unsigned keys[512];
    int t = THREAD_X;
    keys[t] = a[X];
    BARRIER();
    for (int size = 2; size <= BLOCK_WIDTH; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            int partner = t ^ distance;
            if (partner > t && (keys[t] > keys[partner]) == ((t & size) == 0)) {
                unsigned mine = keys[t];
                keys[t] = keys[partner];
                keys[partner] = mine;
            }
            BARRIER();
        }
    }
    c[X] = keys[t];
}

// Atomics

KERNEL histogram(PARAMS(unsigned)) {
    SHARED unsigned bins[4096];
    for (int i = THREAD_X; i < 4096; i += BLOCK_WIDTH) bins[i] = 0;
    BARRIER();
    for (int i = X; i < n; i += GRID_WIDTH * BLOCK_WIDTH) atomicAdd(&bins[a[i] & 4095], 1u);
    BARRIER();
    for (int i = THREAD_X; i < 4096; i += BLOCK_WIDTH)
        if (bins[i]) atomicAdd(&c[i], bins[i]);
}

KERNEL histogram_global(PARAMS(unsigned)) {
    atomicAdd(&c[a[X] & 255], 1u);
}

// Which slot a thread gets depends on the order of the atomics, but the result does not.
KERNEL queue_append(PARAMS(unsigned)) {
    if (a[X] % 4 == 0) c[1 + atomicAdd(&c[0], 1u)] = 1;
}

// Divergence

KERNEL mandelbrot(PARAMS(unsigned)) {
    float step = 3.f / n, cx = fmaf((float)X, step, -2.f), cy = fmaf((float)Y, step, -1.5f), x = 0, y = 0;
    int i = 0;
    for (; i < 256 && fmaf(x, x, y * y) <= 4.f; i++) {
        float next_x = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(x + x, y, cy);
        x = next_x;
    }
    c[Y * n + X] = i;
}

KERNEL collatz(PARAMS(unsigned)) {
    unsigned steps = 0;
    for (unsigned long value = a[X] % 1000000 + 1; value != 1; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
    c[X] = steps;
}

// Integers

KERNEL hash_64(PARAMS(unsigned)) {
    unsigned long state = (unsigned long)a[X] << 32 | b[X];
    for (int round = 0; round < 16; round++) state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9ul + round;
    c[X] = state >> 32;
}

KERNEL euclid(PARAMS(unsigned)) {
    unsigned larger = a[X], smaller = b[X];
    while (smaller) {
        unsigned rest = larger % smaller;
        larger = smaller;
        smaller = rest;
    }
    c[X] = larger;
}

// Special functions

KERNEL n_body(PARAMS(float)) {
    float pull = 0;
    for (int other = 0; other < n; other++) {
        float dx = a[other] - a[X], dy = b[other] - b[X], inverse = rsqrtf(dx * dx + dy * dy + 1);
        pull += inverse * inverse * inverse;
    }
    c[X] = pull;
}

KERNEL math_library(PARAMS(float)) {
    c[X] = expf(-a[X] / 8) + logf(b[X] + 1) + sqrtf(a[X]) * (1 + sinf(b[X]));
}

// Local arrays and calls

KERNEL local_median(PARAMS(unsigned)) {
    unsigned sorted[15];
    for (int count = 0; count < 15; count++) {
        unsigned value = a[X + count];
        int at = count;
        for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    c[X] = sorted[7];
}

FUNCTION unsigned scramble(unsigned value, unsigned key) {
    return (value << 5 | value >> 27) * 0x9e3779b1u ^ key;
}

KERNEL calls(PARAMS(unsigned)) {
    unsigned value = a[X];
    for (int round = 0; round < 32; round++) value = scramble(value, b[round]);
    c[X] = value;
}

// The cost of starting blocks and launches

KERNEL blocks_of_32(PARAMS(float)) {
    c[X] = 2 * a[X] + b[X];
}

KERNEL tiny_launches(PARAMS(unsigned)) {
    c[X] += a[X];
}

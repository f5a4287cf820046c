/* For functions of a whole warp whose loops gain from wider vectors: one copy for each level, chosen at load time. */
#pragma once

/* ThreadSanitizer is not ready yet when the loader chooses. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTOR_CLONES __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTOR_CLONES
#endif

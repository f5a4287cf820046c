#include "frontend/cudart/entry.h"

#define UNKNOWN_ERROR "unrecognized error code"

API cudaPeekAtLastError(void) {
    return last_error;
}

API cudaGetLastError(void) {
    CudaError error = last_error;
    last_error = cudaSuccess;
    return error;
}

EXPORT const char *cudaGetErrorName(int error) {
    switch (error) {
#define X(name, code, text) \
    case name: return #name;
        CUDA_ERRORS(X)
#undef X
    default: return UNKNOWN_ERROR;
    }
}

EXPORT const char *cudaGetErrorString(int error) {
    static const struct {
        int code;
        const char *text;
    } texts[] = {
#define X(name, code, text) {code, text},
        CUDA_ERRORS(X)
#undef X
    };
    for (u32 i = 0; i < COUNT_OF(texts); i++)
        if (texts[i].code == error)
            return texts[i].text;
    return UNKNOWN_ERROR;
}

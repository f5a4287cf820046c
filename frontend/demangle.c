#include "frontend/demangle.h"

#include "sim/base/alloc.h"

#include <libiberty/demangle.h>

char *demangle(const char *symbol) {
    char *name = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    return name ? name : must_strdup(symbol);
}

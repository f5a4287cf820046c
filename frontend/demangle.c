#include "frontend/demangle.h"

#include "sim/base/alloc.h"

#include <libiberty/demangle.h>
#include <string.h>

char *demangle(const char *symbol) {
    char *name = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    return name ? name : must_strdup(symbol);
}

size_t name_length_without_parameters(const char *name) {
    size_t length = strlen(name);
    if (length == 0 || name[length - 1] != ')')
        return length;
    for (size_t at = length, depth = 0; at-- > 0;) {
        depth += (name[at] == ')') - (name[at] == '(');
        if (depth == 0)
            return at;
    }
    return length;
}

bool is_called(const char *demangled, const char *name) {
    size_t length = strlen(name);
    for (const char *start = demangled; start;) {
        if (strncmp(start, name, length) == 0 && strchr("(<", start[length]))
            return true;
        const char *scope = strstr(start, "::");
        bool anonymous = strncmp(start, "(anonymous", strlen("(anonymous")) == 0;
        start = scope && (anonymous || scope < start + strcspn(start, "(<")) ? scope + 2 : NULL;
    }
    return false;
}

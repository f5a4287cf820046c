#pragma once

/* "tiled(float const*, int)" for a C++ symbol, and a copy of any other name. The caller frees it. */
char *demangle(const char *symbol);

#include "frontend/hardware/instrument.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

/* The first active lane counts for its warp. */
static const char PROBE[] = "{ .reg .b32 %%gpusim_active, %%gpusim_taken, %%gpusim_below; "
                            ".reg .pred %%gpusim_first, %%gpusim_split; "
                            "activemask.b32 %%gpusim_active; "
                            "vote.sync.ballot.b32 %%gpusim_taken, %.*s, %%gpusim_active; "
                            "mov.u32 %%gpusim_below, %%lanemask_lt; "
                            "and.b32 %%gpusim_below, %%gpusim_below, %%gpusim_active; "
                            "setp.eq.u32 %%gpusim_first, %%gpusim_below, 0; "
                            "setp.ne.and.u32 %%gpusim_split, %%gpusim_taken, 0, %%gpusim_first; "
                            "setp.ne.and.u32 %%gpusim_split, %%gpusim_taken, %%gpusim_active, %%gpusim_split; "
                            "@%%gpusim_first red.global.add.u64 [" BRANCH_COUNTS_SYMBOL "+%zu], 1; "
                            "@%%gpusim_split red.global.add.u64 [" BRANCH_COUNTS_SYMBOL "+%zu], 1; } ";

typedef struct {
    size_t offset; /* of the @ */
    int guard_length;
} Branch;

/* Past the comment or string that starts at `c`, or else past that one character. */
static const char *skip(const char *c) {
    const char *closing = *c == '"' ? "\"" : *c != '/' ? NULL : c[1] == '/' ? "\n" : c[1] == '*' ? "*/" : NULL;
    if (!closing)
        return c + 1;
    const char *end = strstr(c + (*c == '"' ? 1 : 2), closing);
    return end ? end + strlen(closing) : c + strlen(c);
}

/* The length of the guard after `at`, if that guards a branch; else 0. */
static int branch_guard_length(const char *at) {
    const char *guard_end = at + 1 + strspn(at + 1, "!" BLANKS);
    guard_end += strcspn(guard_end, BLANKS);
    const char *opcode = guard_end + strspn(guard_end, BLANKS);
    return strncmp(opcode, "bra", 3) == 0 && strchr("." BLANKS, opcode[3]) ? (int)(guard_end - at - 1) : 0;
}

static bool starts_with(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0;
}

char *instrument_branches(const char *ptx, size_t length, Indices *lines) {
    char *text = must_format("%.*s", (int)length, ptx);
    VEC(Branch) branches = {0};
    size_t header_end = 0;
    u32 line = 1;
    for (const char *c = text; *c;) {
        if (*c == '.' && !branches.count && (starts_with(c, ".target") || starts_with(c, ".address_size")))
            header_end = (size_t)(c - text) + strcspn(c, "/\r\n");
        if (*c == '@' && branch_guard_length(c)) {
            VEC_PUSH(&branches, (Branch){(size_t)(c - text), branch_guard_length(c)});
            VEC_PUSH(lines, line);
        }
        for (const char *next = skip(c); c < next; c++)
            line += *c == '\n';
    }

    char *out = must_calloc(length + (branches.count + 1) * 2 * sizeof PROBE + length, 1), *end = out;
    size_t done = branches.count ? MIN(header_end, branches.items[0].offset) : header_end;
    end += sprintf(end, "%.*s .visible .global .align 8 .u64 " BRANCH_COUNTS_SYMBOL "[%u]; ", (int)done, text,
                   2 * MAX(branches.count, 1));
    for (size_t i = 0; i < branches.count; i++) {
        Branch branch = branches.items[i];
        end = mempcpy(end, text + done, branch.offset - done);
        end += sprintf(end, PROBE, branch.guard_length, text + branch.offset + 1, 2 * i * sizeof(u64),
                       (2 * i + 1) * sizeof(u64));
        done = branch.offset;
    }
    memcpy(end, text + done, strlen(text + done) + 1);
    VEC_FREE(&branches);
    free(text);
    return out;
}

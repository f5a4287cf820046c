/* Which of a kernel's barriers its launches so far have needed. A barrier here is a line that calls __syncthreads. */
#pragma once

#include "sim/check/checker.h"

enum { MAX_AUDITED_BARRIERS = 64 };

typedef u64 BarrierSet; /* a bit for each of Audit.barriers */

typedef struct {
    SourceLine at;
    u64 arrivals; /* of threads */
    bool in_loop, diverges;
} AuditedBarrier;

typedef struct {
    SourceLine at;
    const char *verb;
    Dim3 thread;
} AuditedAccess;

/* Two accesses that race unless one of the barriers between them stays. */
typedef struct {
    BarrierSet between;
    AuditedAccess accesses[2];
    char *element;
} Need;

typedef struct Audit {
    VEC(AuditedBarrier) barriers; /* in the order of their lines */
    VEC(Need) needs;              /* one for each set */
    const char *obstacle;         /* NULL, or why the needs are not known */
} Audit;

/* Before the first launch. */
void checker_audit_barriers(Checker *checker);

/* NULL if the kernel has not been launched, or has no barrier. */
const Audit *kernel_audit(const Kernel *kernel);

typedef struct {
    BarrierSet members;
    u64 arrivals;
    u32 in_loops;
} BarrierChoice;

typedef VEC(BarrierChoice) BarrierChoices;

/* Lists the sets that meet every need, hold no barrier that diverges and none that could go. The fewest arrivals come
 * first, ties going to barriers outside loops. A need that only diverging barriers meet is passed over.
 * Returns false if there are too many to list them all. */
bool audit_choose(const Audit *audit, BarrierChoices *choices);

/* A need that only this one of the set meets. */
const Need *audit_need_of(const Audit *audit, BarrierSet set, u32 barrier);

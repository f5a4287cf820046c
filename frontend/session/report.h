/* A journal summed up: counters by kernel, and each finding, note and error once. Its size does not grow with the
 * number of launches. */
#pragma once

#include "frontend/map.h"
#include "frontend/session/journal.h"

/* Of each: distinct findings, notes, errors and differing results. */
enum { MOST_REPORTED = 1000 };

typedef struct {
    SourceLine at;
    Counters counters;
} LineReport;

/* Where warps split in one launch. */
typedef struct {
    u64 launch; /* among its kernel's, from 1; 0 if there is none */
    Dim3 grid;
    u64 warps_per_block, split_warps;
    VEC(u64) cells; /* split warps in each of the GridMap's */
} SplitMap;

/* All launches of one kernel. */
typedef struct {
    const char *name, *symbol;
    u32 registers_per_thread, static_shared_bytes;
    u64 launches, blocks, warps;
    u64 stopped_launches; /* by a finding, so that their counts are partial */
    Dim3 grid, block;     /* of the first launch */
    u64 dynamic_shared_bytes;
    u32 blocks_per_sm;
    bool shapes_vary;
    bool still_running; /* when the journal ended */
    Counters total;
    struct {
        LineReport *items;
        u32 count;
    } lines;
    Map branches; /* to BranchCount, in order of discovery */
    Outline outline;
    Visits *visits; /* to each block of the outline */
    u64 measured_launches;
    Map measured_splits; /* PTX line to u64 */
    json_t *census;      /* of one launch, when profiled; or NULL */
    json_t *heat_maps;   /* for each of its arrays, when a page is wanted; or NULL */
    SplitMap split_map;  /* of the launch in which most warps split, likewise */
} KernelReport;

typedef struct {
    u64 launches, bytes;
} ResultTally;

typedef struct {
    u64 count, bytes, ns;
} SpanTally;

typedef struct {
    u32 sessions;         /* how many processes used the GPU */
    DeviceOptions device; /* as the last of them had it */
    u64 launches;
    Map kernels;  /* id to KernelReport; one that --kernel left out has no launches */
    Map findings; /* to FindingRecord */
    u64 findings_left_out;
    ResultTally results[RESULT_DIFFERENT + 1];
    VEC(ResultCheck) differences;
    Map notes;               /* the keys */
    Map errors;              /* to GsError */
    Map sources;             /* file name to SourceRecord */
    json_t *study;           /* the first */
    const char *passed_over; /* likewise */
    SpanTally spans[SPAN_KIND_COUNT];
    u64 last_span_end_ns;
    Arena arena;
} Report;

/* Adds a journal to a report, which starts as all zeros. Lost records become one of its errors. */
void report_read(Report *report, Journal *journal);

void report_add_note(Report *report, const char *format, ...) PRINTF_LIKE(2);
void report_add_error(Report *report, const GsError *error);

/* The counts of the branch that ends a block, or NULL if it has none or was never reached. */
const BranchCount *kernel_branch(const KernelReport *kernel, const OutlineBlock *block);

/* How often a real GPU split warps at that branch; NULL unless every launch was measured. */
const u64 *kernel_measured_splits(const KernelReport *kernel, const OutlineBlock *block);

/* NULL if the launch does not fit any kernel that the report knows. */
KernelReport *report_kernel_of(const Report *report, const LaunchRecord *launch);

void report_free(Report *report);

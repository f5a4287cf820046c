/* What a session tells the gpusim command, one fact at a time, and its compact form in bytes. */
#pragma once

#include "frontend/session/outline.h"
#include "frontend/session/session.h"

typedef enum {
    RECORD_DEVICE,  /* a session opened */
    RECORD_KERNEL,  /* comes before the kernel's first launch in each process */
    RECORD_RUNNING, /* a launch is taking long; explains a run that ends before it does */
    RECORD_LAUNCH,
    RECORD_FINDING,
    RECORD_RESULT_CHECK,
    RECORD_NOTE,
    RECORD_ERROR,
    RECORD_SOURCE,
    RECORD_STUDY,       /* JSON text: members of the report that tell of one launch in detail */
    RECORD_PASSED_OVER, /* why a launch was not the one to study */
    RECORD_CENSUS,      /* what one launch did to its arrays */
    RECORD_SPAN,
} RecordKind;

typedef struct {
    u64 id; /* the same for the same code, in any process */
    const char *name, *symbol;
    u32 registers_per_thread, static_shared_bytes;
    VEC(SourceLine) lines;
    Outline outline; /* empty unless the options ask for it */
} KernelRecord;

typedef struct {
    u32 line; /* index into KernelRecord.lines */
    Counters counters;
} LineCount;

typedef struct {
    u32 ptx_line;
    u64 splits;
} MeasuredSplits;

typedef VEC(MeasuredSplits) MeasuredBranches;

typedef struct {
    u64 kernel;
    Dim3 grid, block;
    u64 dynamic_shared_bytes, blocks, warps;
    u32 blocks_per_sm;
    bool faulted;
    Counters total;
    VEC(LineCount) lines;      /* those that counted anything */
    VEC(BranchCount) branches; /* those that were reached */
    VEC(Visits) visits;        /* to each block of the outline */
    MeasuredBranches measured; /* on a real GPU */
    VEC(u64) split_warps;      /* in each cell of the GridMap; empty unless this may be the launch to draw */
} LaunchRecord;

typedef struct {
    const char *kernel; /* may be NULL */
    Finding finding;
} FindingRecord;

typedef struct {
    const char *file;
    const char *text;
    u64 length;
    const char *phrases; /* JSON text, or NULL */
} SourceRecord;

typedef struct {
    u64 kernel;
    const char *json;
} CensusRecord;

/* A record owns nothing. */
typedef struct {
    RecordKind kind;
    union {
        DeviceOptions device;
        KernelRecord kernel;
        u64 running_kernel;
        LaunchRecord launch;
        FindingRecord finding;
        ResultCheck result_check;
        const char *note; /* also for the other records that are one text */
        GsError error;
        SourceRecord source;
        CensusRecord census;
        TimeSpan span;
    };
} Record;

/* Returns the record's size, and has written it to `bytes` if that is at most `room`. */
size_t record_encode(const Record *record, u8 *bytes, size_t room);

/* The record's strings point into `bytes`, and its arrays into `arena`. False if the bytes are no record. */
bool record_decode(const u8 *bytes, size_t size, Arena *arena, Record *record);

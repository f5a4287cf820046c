/* One thing for a GPU to do: what streams queue, and graphs' nodes hold. */
#pragma once

#include "frontend/cuda/kernel_launch.h"
#include "frontend/cuda/transfer.h"

typedef enum {
    WORK_NOTHING,
    WORK_KERNEL,
    WORK_TRANSFER,
    WORK_HOST_CALL,
    WORK_ALLOCATE,
    WORK_FREE,
    WORK_STAMP_EVENT,
    WORK_CHOICE,
} WorkKind;

/* Has one of the two functions. */
typedef struct {
    void (*function)(void *data);
    void (*callback)(Handle stream, CudaError status, void *data); /* also called after a fault */
    void *data;
    Handle stream;
} HostCall;

typedef struct Work Work;
typedef VEC(Work) Works;

typedef enum { CHOICE_IF, CHOICE_WHILE, CHOICE_SWITCH } ChoiceKind;

/* A graph's conditional node: a word of device memory picks the body to execute. */
typedef struct {
    ChoiceKind kind;
    u64 condition_address;
    VEC(Works) bodies; /* owned */
} Choice;

struct Work {
    WorkKind kind;
    Context *context;
    union {
        KernelLaunch kernel;
        Transfer transfer;
        HostCall host;
        struct {
            u64 address, size;
        } memory;
        struct {
            Handle event;
            u64 recording;
        } stamp;
        Choice choice;
    };
};

/* The work must have no staged bytes. */
Work work_copy(const Work *work);
void work_free(Work *work);
void works_free(Works *works);

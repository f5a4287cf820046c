/* One execution as a memory model sees it: the racing accesses and the fences, and which write each read takes its
 * value from. */
#pragma once

#include "sim/explore/order.h"

/* Event.source, where it is no event. */
enum {
    FROM_START = MAX_EVENTS, /* what memory held before the launch */
    FROM_LATER,              /* a write that is yet to come */
};

/* It reads the final values, after all else. */
#define HOST_THREAD NO_INDEX

/* An atomic both reads and writes, and a fence does neither. */
typedef struct {
    u32 thread, block;
    u32 access; /* the thread's count of them */
    u32 element;
    const Insn *insn;
    u32 location;
    bool reads, writes;
    MemoryOrder order;
    Scope scope;
    u32 source;
    u64 read, written;
    EventSet program;       /* what precedes it in its thread, or through barriers */
    EventSet history;       /* that, and what precedes it through warp collectives and values read */
    EventSet steered_by;    /* reads that decide whether and where it happens */
    EventSet computed_from; /* reads that decide what it writes */
    EventSet guessed_from;  /* while its source is FROM_LATER: earlier reads that the expected write depends on */
} Event;

typedef struct {
    Place place;
    u32 size;
    u64 initial;
    EventSet reads, writes;
} Location;

typedef struct {
    Event events[MAX_EVENTS];
    Location locations[MAX_EVENTS];
    u32 count, location_count;
    Budget *budget;
} Graph;

/* The index of the location, which is new if the graph has none at that place. Call it only while there is room. */
u32 graph_locate(Graph *graph, Place place, u32 size, const u8 *bytes);

u32 graph_add(Graph *graph, const Event *event);
void graph_remove_last(Graph *graph);

/* What a read of the location gets from that source. */
u64 graph_value(const Graph *graph, u32 location, u32 source);

/* The reads whose values the write follows from, through dependencies and values read. */
EventSet graph_causes(const Graph *graph, u32 write);

static inline bool graph_depends(const Graph *graph, u32 write, u32 read) {
    EventSet causes = graph_causes(graph, write);
    return set_has(&causes, read);
}

/* Whether some interleaving gives every read its source. If so, so does any that keeps to *order. */
bool sc_allows(const Graph *graph, Order *order);

/* The axioms of the PTX memory model, but for the one against values out of thin air. */
bool ptx_allows(const Graph *graph);

/* False if what synchronises and what is observed go round in a circle. The values of other reads can't mend that. */
bool ptx_is_acyclic(const Graph *graph);

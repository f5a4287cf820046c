/* Sets of an execution's events, partial orders over them, and the search for an order that meets some demands. */
#pragma once

#include "sim/explore/machine.h"

enum { MAX_EVENTS = 256, SET_WORDS = MAX_EVENTS / 64 };

typedef struct {
    u64 words[SET_WORDS];
} EventSet;

static inline bool set_has(const EventSet *set, u32 event) {
    return set->words[event / 64] >> event % 64 & 1;
}

static inline void set_add(EventSet *set, u32 event) {
    set->words[event / 64] |= (u64)1 << event % 64;
}

static inline void set_remove(EventSet *set, u32 event) {
    set->words[event / 64] &= ~((u64)1 << event % 64);
}

static inline void set_join(EventSet *set, const EventSet *other) {
    for (u32 i = 0; i < SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

static inline EventSet set_common(EventSet set, const EventSet *other) {
    for (u32 i = 0; i < SET_WORDS; i++)
        set.words[i] &= other->words[i];
    return set;
}

static inline bool set_includes(const EventSet *set, const EventSet *part) {
    u64 missing = 0;
    for (u32 i = 0; i < SET_WORDS; i++)
        missing |= part->words[i] & ~set->words[i];
    return !missing;
}

/* The first member from `event` on, or MAX_EVENTS. */
static inline u32 set_next(const EventSet *set, u32 event) {
    for (; event < MAX_EVENTS; event = (event / 64 + 1) * 64) {
        u64 rest = set->words[event / 64] >> event % 64;
        if (rest)
            return event + (u32)__builtin_ctzll(rest);
    }
    return MAX_EVENTS;
}

static inline bool set_is_empty(const EventSet *set) {
    return set_next(set, 0) == MAX_EVENTS;
}

#define FOR_EACH_EVENT(event, set) \
    for (u32 event = set_next((set), 0); (event) < MAX_EVENTS; (event) = set_next((set), (event) + 1))

/* Always transitive. */
typedef struct {
    u32 count;
    EventSet before[MAX_EVENTS];
} Order;

static inline bool order_has(const Order *order, u32 first, u32 second) {
    return set_has(&order->before[second], first);
}

/* False, with nothing changed, if that would close a cycle. */
bool order_add(Order *order, u32 first, u32 second);

/* At least one of two pairs must be in order. The first is tried first. */
typedef struct {
    u16 first, second;
    u16 other_first, other_second;
} Demand;

typedef struct {
    VEC(Demand) demands;
    /* May be NULL. Once false, it must be false for every larger order. */
    bool (*is_viable)(const void *context, const Order *order);
    const void *context;
    Budget *budget;
} Puzzle;

static inline void puzzle_demand(Puzzle *puzzle, u32 first, u32 second, u32 other_first, u32 other_second) {
    VEC_PUSH(&puzzle->demands, (Demand){(u16)first, (u16)second, (u16)other_first, (u16)other_second});
}

/* Extends the order to a viable one that meets all demands, and frees these. False if there is none, or no budget. */
bool puzzle_solve(Puzzle *puzzle, Order *order);

/* Two accesses that nothing orders. */
#pragma once

#include "sim/check/shadow.h"

typedef struct {
    Event event;
    AccessClass class;
    u32 site;
} Racer;

typedef struct {
    FindingKind kind;
    Racer earlier, later;
    const Shadow *shadow;
    u64 offset;         /* of the first byte that both access */
    bool same_value;    /* both store it */
    const Visit *visit; /* NULL if the later one is a transfer */
} Race;

void race_report(const Race *race);

#include "sim/census/ledger.h"

#include <string.h>

#define SEVERAL_THREADS UINT32_MAX

enum { READS, WRITES, STORERS, PLANES };

struct Ledger {
    u32 *planes[PLANES]; /* a storer is a thread's number plus 1 */
    u64 elements;
    u32 shift; /* from bytes to elements */
    bool revisited[WRITES + 1];
    bool has_collision;
    Collision collision;
};

static size_t ledger_bytes(u64 elements) {
    return elements * PLANES * sizeof(u32);
}

Ledger *ledger_create(u64 elements, u32 element_bytes) {
    u32 *words = calloc_lazily(ledger_bytes(elements));
    if (!words)
        return NULL;
    Ledger *ledger = NEW(Ledger);
    *ledger = (Ledger){{words, words + elements, words + 2 * elements}, elements, .shift = lowest_bit(element_bytes)};
    return ledger;
}

void ledger_destroy(Ledger *ledger) {
    if (ledger)
        free_lazily(ledger->planes[0], ledger_bytes(ledger->elements));
    free(ledger);
}

static u32 plane_of(UseKind kind) {
    return kind == USE_LOAD ? READS : WRITES;
}

bool ledger_follows_threads(const Ledger *ledger, UseKind kind) {
    return !ledger->revisited[plane_of(kind)];
}

void reach_clear(Reach *reach) {
    memset(reach->low, 0xff, sizeof reach->low);
    memset(reach->high, 0, sizeof reach->high);
}

ALWAYS_INLINE u32 extend_lane(Reach *reach, u32 lane, u32 from, u32 width) {
    u32 low = reach->low[lane], high = reach->high[lane], to = from + width;
    reach->low[lane] = MIN(low, from);
    reach->high[lane] = MAX(high, to);
    return (from < high) & (to > low);
}

/* Returns whether some lane stayed inside its reach. */
static bool extend(Reach *restrict reach, const Visit *visit) {
    const u32 *restrict offsets = visit->pattern->offsets;
    u32 inside = 0, base = (u32)visit->base, width = visit->pattern->width;
    if (visit->lanes == ALL_LANES) {
        for (u32 lane = 0; lane < WARP_SIZE; lane++)
            inside |= extend_lane(reach, lane, base + offsets[lane], width);
        return inside;
    }
    FOR_EACH_BIT(lane, visit->lanes)
        inside |= extend_lane(reach, lane, base + offsets[lane], width);
    return inside;
}

static void note_storer(Ledger *ledger, u64 element, u32 thread, u32 line) {
    u32 *storer = &ledger->planes[STORERS][element];
    bool collides = *storer && *storer != thread + 1;
    if (collides && !ledger->has_collision) {
        ledger->collision = (Collision){element, {*storer - 1, thread}, line};
        ledger->has_collision = true;
    }
    *storer = collides ? SEVERAL_THREADS : thread + 1;
}

/* False unless the whole warp reads one element, or reads neighbours. */
static bool enter_whole_warp(const Ledger *ledger, const Visit *visit, u32 *counts) {
    const Pattern *pattern = visit->pattern;
    if (visit->kind == USE_STORE || visit->lanes != ALL_LANES || pattern->width >> ledger->shift != 1)
        return false;
    counts += visit->base >> ledger->shift;
    if (pattern->kind == PATTERN_DENSE)
        for (u32 lane = 0; lane < WARP_SIZE; lane++)
            counts[lane]++;
    else if (pattern->span == pattern->width)
        *counts += WARP_SIZE;
    else
        return false;
    return true;
}

void ledger_enter(Ledger *ledger, const Visit *visit, Reach *reach) {
    u32 plane = plane_of(visit->kind), *counts = ledger->planes[plane];
    ledger->revisited[plane] = !reach || extend(reach, visit);
    if (enter_whole_warp(ledger, visit, counts))
        return;
    u32 covered = visit->pattern->width >> ledger->shift;
    FOR_EACH_BIT(lane, visit->lanes) {
        u64 first = (visit->base + visit->pattern->offsets[lane]) >> ledger->shift;
        for (u64 element = first; element < first + covered; element++) {
            counts[element]++;
            if (visit->kind == USE_STORE)
                note_storer(ledger, element, visit->first_thread + lane, visit->line);
        }
    }
}

static Spread spread_of(const Ledger *ledger, u32 plane) {
    u32 elements = 0, below_least = UINT32_MAX, most = 0;
    for (u64 i = 0; i < ledger->elements; i++) {
        u32 count = ledger->planes[plane][i];
        elements += count != 0;
        below_least = MIN(below_least, count - 1); /* a count of 0 wraps out of the way */
        most = MAX(most, count);
    }
    return (Spread){elements, below_least + 1, most, !ledger->revisited[plane] || most <= 1};
}

static ElementSet elements_with(const Ledger *ledger, u32 plane, u32 value) {
    ElementSet set = {0};
    const u32 *values = ledger->planes[plane];
    for (u64 i = 0; i < ledger->elements; i++) {
        if (values[i] != value)
            continue;
        set.count++;
        bool starts = i == 0 || values[i - 1] != value;
        set.range_count += starts;
        if (set.range_count > MAX_LISTED_RANGES)
            continue;
        if (starts)
            set.ranges[set.range_count - 1].from = i;
        set.ranges[set.range_count - 1].to = i + 1;
    }
    return set;
}

ElementFigures ledger_figures(const Ledger *ledger) {
    ElementFigures figures = {
        .reads = spread_of(ledger, READS), .writes = spread_of(ledger, WRITES), .collision = ledger->collision};
    if (figures.writes.elements && figures.writes.elements < ledger->elements)
        figures.unwritten = elements_with(ledger, WRITES, 0);
    if (ledger->has_collision)
        figures.contested = elements_with(ledger, STORERS, SEVERAL_THREADS);
    return figures;
}

void ledger_heat_map(const Ledger *ledger, HeatMap *map) {
    u32 shift = 0;
    while ((ledger->elements - 1) >> shift >= MAX_HEAT_CELLS)
        shift++;
    *map = (HeatMap){.span = 1ULL << shift, .cells = (u32)((ledger->elements - 1) >> shift) + 1};
    for (u64 i = 0; i < ledger->elements; i++) {
        map->reads[i >> shift] += ledger->planes[READS][i];
        map->writes[i >> shift] += ledger->planes[WRITES][i];
    }
}

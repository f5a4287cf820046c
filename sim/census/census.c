/* Finds the array and the line that each request belongs to. */
#include "sim/base/table.h"
#include "sim/census/count.h"
#include "sim/census/ledger.h"
#include "sim/census/shape.h"

enum { UNNAMED_GLOBAL, UNNAMED_SHARED, FIRST_NAMED, MAX_REACHES = 1 << 18 };

typedef struct {
    Reach reach;
    u64 block; /* its number plus 1; a warp's storage serves one block after another */
} WarpReach;

/* What an instruction's last request led to. */
typedef struct {
    u32 array, use;
    const Warp *warp; /* whose reach this is, or NULL */
    WarpReach *reach;
} Recent;

typedef struct CensusState {
    u32 line_count, block_threads;
    bool too_many_threads;
    u64 elements_left;
    u64 shared_block; /* the number, plus 1, of the block whose shared elements are counted */
    Recent *recent;   /* by site */
    Table uses, reach_numbers;
    VEC(WarpReach *) reaches;
} CensusState;

Census *census_create(const Launch *launch) {
    Census *census = NEW(Census);
    u32 threads = (u32)dim3_volume(launch->block);
    census->state = ARENA_ARRAY(&census->arena, CensusState, 1);
    *census->state = (CensusState){.line_count = launch->kernel->program->line_count,
                                   .block_threads = threads,
                                   .too_many_threads = dim3_volume(launch->grid) >= UINT32_MAX / threads,
                                   .elements_left = MAX_CENSUS_ELEMENTS,
                                   .recent = ARENA_ARRAY(&census->arena, Recent, launch->kernel->site_count)};
    for (Space space = SPACE_GLOBAL; space <= SPACE_SHARED; space++)
        VEC_PUSH(&census->arrays, (CensusArray){.space = space, .figures.left_out = "its bounds are unknown"});
    return census;
}

void census_destroy(Census *census) {
    if (!census)
        return;
    FOR_EACH(array, &census->arrays)
        ledger_destroy(array->ledger);
    table_free(&census->state->uses);
    table_free(&census->state->reach_numbers);
    VEC_FREE(&census->state->reaches);
    VEC_FREE(&census->arrays);
    VEC_FREE(&census->uses);
    VEC_FREE(&census->watches);
    arena_free(&census->arena);
    free(census);
}

static bool holds(const CensusArray *array, Space space, u64 address) {
    return array->space == space && address - array->address < array->size;
}

static u32 unnamed(Space space) {
    return space == SPACE_SHARED ? UNNAMED_SHARED : UNNAMED_GLOBAL;
}

static u32 array_at(const Census *census, Space space, u64 address) {
    for (u32 i = FIRST_NAMED; i < census->arrays.count; i++)
        if (holds(&census->arrays.items[i], space, address))
            return i;
    return unnamed(space);
}

void census_add_array(Census *census, CensusArray array) {
    FOR_EACH(other, &census->arrays) {
        if (holds(&array, other->space, other->address) && other->size)
            array.size = other->address - array.address;
        else if (holds(other, array.space, array.address) && array.size)
            other->size = array.address - other->address;
    }
    if (array.size)
        VEC_PUSH(&census->arrays, array);
}

u32 census_watch(Census *census, Space space, u64 address, u64 element) {
    WatchedElement watch = {array_at(census, space, address), element, NULL};
    watch.lines = arena_alloc(&census->arena, census->state->line_count, sizeof *watch.lines);
    VEC_PUSH(&census->watches, watch);
    return census->watches.count - 1;
}

static void leave_out(CensusArray *array, const char *why) {
    ledger_destroy(array->ledger);
    array->ledger = NULL;
    array->figures.left_out = why;
}

static void open_ledger(CensusState *state, CensusArray *array) {
    u64 elements = array->size / array->element_bytes;
    if (state->too_many_threads)
        leave_out(array, "the launch has 2^32 threads or more");
    else if (elements > state->elements_left)
        leave_out(array, "a launch's arrays may have 2^25 elements in all");
    else if ((array->ledger = ledger_create(MAX(elements, 1), array->element_bytes)))
        state->elements_left -= elements;
    else
        leave_out(array, "the host has no memory for them");
}

/* For when an instruction comes to another array. */
static void turn_to(Census *census, Recent *recent, u32 index, const Insn *insn) {
    CensusArray *array = &census->arrays.items[index];
    UseKind kind = insn->opcode == OP_LOAD ? USE_LOAD : insn->opcode == OP_STORE ? USE_STORE : USE_ATOMIC;
    u32 use = table_enter(&census->state->uses, ((u64)index << 32 | insn->line) * USE_KINDS + kind);
    if (use == census->uses.count)
        VEC_PUSH(&census->uses, (ArrayUse){index, insn->line, .kind = kind});
    *recent = (Recent){index, .use = use};
    if (!array->element_bytes)
        array->element_bytes = insn->access.element_bytes;
    if (!array->ledger && !array->figures.left_out)
        open_ledger(census->state, array);
}

static Reach *reach_of(Census *census, Recent *recent, const Warp *warp, UseKind kind) {
    CensusState *state = census->state;
    if (recent->warp != warp) {
        if (state->reaches.count == MAX_REACHES)
            return NULL;
        u64 key = hash_more(hash_more(0, (uintptr_t)warp), 2 * recent->array + (kind != USE_LOAD));
        u32 number = table_enter(&state->reach_numbers, key);
        if (number == state->reaches.count)
            VEC_PUSH(&state->reaches, ARENA_ARRAY(&census->arena, WarpReach, 1));
        recent->warp = warp;
        recent->reach = state->reaches.items[number];
    }
    if (recent->reach->block != warp->block->number + 1)
        reach_clear(&recent->reach->reach);
    recent->reach->block = warp->block->number + 1;
    return &recent->reach->reach;
}

static void count_elements(Census *census, Recent *recent, const Warp *warp, const Visit *visit) {
    CensusState *state = census->state;
    CensusArray *array = &census->arrays.items[recent->array];
    if (array->space == SPACE_SHARED) {
        state->shared_block = state->shared_block ? state->shared_block : warp->block->number + 1;
        if (state->shared_block != warp->block->number + 1)
            return;
    }
    if ((visit->pattern->width | array->address) & (array->element_bytes - 1)) {
        leave_out(array, "it is accessed in parts of elements");
        return;
    }
    bool follows = ledger_follows_threads(array->ledger, visit->kind);
    ledger_enter(array->ledger, visit, follows ? reach_of(census, recent, warp, visit->kind) : NULL);
}

static void count_watched(WatchedElement *watch, const CensusArray *array, const Visit *visit) {
    u64 from = watch->element * array->element_bytes, to = from + array->element_bytes;
    FOR_EACH_BIT(lane, visit->lanes) {
        u64 at = visit->base + visit->pattern->offsets[lane];
        watch->lines[visit->line][visit->kind] += at < to && at + visit->pattern->width > from;
    }
}

/* The engine has just costed the request, so its pattern knows the answers. */
static void count_cost(ArrayUse *use, const Warp *warp, const Op *op, const Request *request) {
    Pattern *pattern = request->pattern;
    if (request->space == SPACE_SHARED) {
        SharedCost cost = pattern->bank_costs[op->banking];
        use->needed += cost.wavefronts - cost.conflicts;
        use->spent += cost.wavefronts;
    } else if (op_detail(warp, op)->insn->access.space != SPACE_CONSTANT) {
        GlobalCost cost = *global_cost_memo(pattern, (u32)request->address & warp->burst_mask);
        use->needed += (u64)(bit_count(pattern->lanes) - pattern->collisions) * pattern->width;
        use->spent += (u64)cost.sectors * SECTOR_BYTES;
        use->bursts += cost.bursts;
    }
}

static void count_shape(ArrayUse *use, const Pattern *pattern) {
    s64 stride = 0;
    Shape shape = pattern_shape(pattern, &stride);
    if (shape == SHAPE_STRIDED)
        use->stride = !use->requests[shape] || use->stride == stride ? stride : 0;
    use->requests[shape]++;
}

/* Those of `lanes` that fall in one array with the first. An access that runs over its array's end is in none. */
static u32 lanes_together(const Census *census, const Request *request, u32 lanes, u32 *index) {
    u32 together = 0;
    FOR_EACH_BIT(lane, lanes) {
        u64 address = request->address + request->pattern->offsets[lane];
        u32 own = array_at(census, request->space, address);
        if (!holds(&census->arrays.items[own], request->space, address + request->pattern->width - 1))
            own = unnamed(request->space);
        *index = together ? *index : own;
        together |= (u32)(own == *index) << lane;
    }
    return together;
}

static bool holds_all(const CensusArray *array, const Request *request) {
    return holds(array, request->space, request->address) &&
           holds(array, request->space, request->address + request->pattern->span - 1);
}

/* The one array that the request's whole range lies in, which may be the unnamed one; or NO_INDEX. */
static u32 sole_array(const Census *census, const Request *request) {
    for (u32 i = FIRST_NAMED; i < census->arrays.count; i++) {
        const CensusArray *array = &census->arrays.items[i];
        bool starts_inside = array->size && array->address - request->address < request->pattern->span;
        if (holds(array, request->space, request->address) || (array->space == request->space && starts_inside))
            return holds_all(array, request) ? i : NO_INDEX;
    }
    return unnamed(request->space);
}

void census_count(Census *census, const Warp *warp, const Op *op, const Request *request) {
    if (request->space != SPACE_GLOBAL && request->space != SPACE_SHARED)
        return;
    Recent *recent = &census->state->recent[op->index];
    for (u32 left = request->pattern->lanes, lanes; left; left &= ~lanes) {
        lanes = left;
        if (UNLIKELY(!holds_all(&census->arrays.items[recent->array], request))) {
            u32 index = sole_array(census, request);
            if (index == NO_INDEX)
                lanes = lanes_together(census, request, left, &index);
            turn_to(census, recent, index, op_detail(warp, op)->insn);
        }
        const CensusArray *array = &census->arrays.items[recent->array];
        ArrayUse *use = &census->uses.items[recent->use];
        use->accesses += bit_count(lanes);
        count_shape(use, request->pattern);
        if (left == request->pattern->lanes)
            count_cost(use, warp, op, request);
        u32 first_thread = (u32)(warp->block->number * census->state->block_threads) + warp->index * WARP_SIZE;
        Visit visit = {request->pattern, lanes, request->address - array->address, use->kind, use->line, first_thread};
        FOR_EACH(watch, &census->watches)
            if (watch->array == recent->array)
                count_watched(watch, array, &visit);
        if (array->ledger)
            count_elements(census, recent, warp, &visit);
    }
}

void census_finish(Census *census) {
    FOR_EACH(use, &census->uses) {
        census->arrays.items[use->array].accesses[use->kind] += use->accesses;
        census->arrays.items[use->array].bursts += use->bursts;
    }
    FOR_EACH(array, &census->arrays) {
        const u64 *accesses = array->accesses;
        bool may_wrap = MAX(accesses[USE_LOAD], accesses[USE_STORE] + accesses[USE_ATOMIC]) > UINT32_MAX;
        if (array->ledger && may_wrap)
            leave_out(array, "it is accessed 2^32 times or more");
        if (array->ledger)
            array->figures = ledger_figures(array->ledger);
    }
}

bool census_heat_map(const CensusArray *array, HeatMap *map) {
    if (array->ledger)
        ledger_heat_map(array->ledger, map);
    return array->ledger != NULL;
}

#include "sim/explore/races.h"

enum { PAGE_BYTES = 64, MAX_PAGES = (8 << 20) / PAGE_BYTES };

/* The smallest group that holds some threads. */
typedef enum { WITHIN_THREAD, WITHIN_WARP, WITHIN_BLOCK, WITHIN_GRID } Spread;

/* Accesses of one sort to a byte that nothing orders among themselves. */
typedef struct {
    u32 time;   /* of the last; before the execution's start if there is none */
    u16 thread; /* likewise */
    u8 spread;
    u8 update; /* the same for reductions that commute, and else 0 */
} Accesses;

typedef struct Cell {
    Accesses reads, writes, reductions;
    u8 racing_size; /* of the elements that race here; 0 if none do */
} Cell;

static bool has_fence(const Kernel *kernel) {
    for (u32 i = 0; i < kernel->op_count; i++)
        if (kernel->details[i].kind == NODE_FENCE)
            return true;
    return false;
}

Races races_create(const Machine *machine, MemoryModel model) {
    /* Between fences, the order of two reductions decides what else is ordered. */
    return (Races){.threads_per_block = machine->threads_per_block,
                   .block_synced = NEW_ARRAY(u32, machine->thread_count),
                   .warp_synced = NEW_ARRAY(u32, machine->thread_count),
                   .reductions_commute = model == MODEL_SC || !has_fence(machine->kernel),
                   .scopes_matter = model == MODEL_PTX};
}

void races_free(Races *races) {
    FOR_EACH(page, &races->pages)
        free(*page);
    VEC_FREE(&races->pages);
    table_free(&races->page_numbers);
    free(races->block_synced);
    free(races->warp_synced);
}

void races_start_execution(Races *races) {
    races->execution_start = ++races->time;
    races->grew = false;
}

void races_note_barrier(Races *races, const Thread *first_of_block) {
    races->block_synced[first_of_block->number] = ++races->time;
}

void races_note_warp_sync(Races *races, const Thread *first_of_warp) {
    races->warp_synced[first_of_warp->number] = ++races->time;
}

/* NULL past the limit. An element never crosses a page. */
static Cell *cells_at(Races *races, Place place) {
    if (races->pages.count == MAX_PAGES) {
        races->trouble = SEARCH_TOO_MUCH_MEMORY;
        return NULL;
    }
    u32 page = table_enter(&races->page_numbers, place / PAGE_BYTES);
    if (page == races->pages.count)
        VEC_PUSH(&races->pages, NEW_ARRAY(Cell, PAGE_BYTES));
    return races->pages.items[page] + place % PAGE_BYTES;
}

bool races_include(Races *races, const Thread *thread, u32 element) {
    const Cell *cells = cells_at(races, thread_place(thread, element));
    u32 size = thread_access(thread)->element_bytes;
    for (u32 i = 0; cells && i < size; i++)
        if (cells[i].racing_size && cells[i].racing_size != size)
            races->trouble = SEARCH_MIXED_SIZES;
    return cells && cells->racing_size == size;
}

static Spread spread_with(const Races *races, Accesses earlier, const Thread *thread) {
    u32 size = races->threads_per_block;
    Spread distance = earlier.thread / size != thread->number / size             ? WITHIN_GRID
                      : earlier.thread % size / WARP_SIZE != thread->warp->index ? WITHIN_BLOCK
                      : earlier.thread != thread->number                         ? WITHIN_WARP
                                                                                 : WITHIN_THREAD;
    return MAX(distance, (Spread)earlier.spread);
}

static bool precede(const Races *races, Accesses earlier, const Thread *thread) {
    if (earlier.time < races->execution_start)
        return true;
    Spread spread = spread_with(races, earlier, thread);
    u32 block_synced = races->block_synced[thread->number - thread->number % races->threads_per_block];
    return spread == WITHIN_THREAD || (spread <= WITHIN_BLOCK && earlier.time < block_synced) ||
           (spread == WITHIN_WARP && earlier.time < races->warp_synced[thread->number - thread->lane]);
}

static u8 commuting_update(const Races *races, const Thread *thread) {
    const Access *access = thread_access(thread);
    bool within_scope = access->scope >= SCOPE_DEVICE || place_space(thread->place) == SPACE_SHARED;
    if (thread->detail->kind != NODE_ATOMIC || thread->detail->dst_count || !races->reductions_commute ||
        access->atomic < ATOMIC_ADD || access->atomic > ATOMIC_MAX_UNSIGNED ||
        (races->scopes_matter && (access->order != ORDER_RELAXED || !within_scope)))
        return 0;
    return (u8)(access->atomic << 4 | access->element_bytes);
}

static void join(const Races *races, Accesses *earlier, Accesses now, const Thread *thread) {
    if (!precede(races, *earlier, thread))
        now.spread = (u8)spread_with(races, *earlier, thread);
    *earlier = now;
}

/* Returns whether the access races with none before it. */
static bool note(const Races *races, Cell *cell, Accesses now, const Thread *thread) {
    bool reads = thread->detail->kind == NODE_LOAD, commutes = now.update && now.update == cell->reductions.update;
    if (!precede(races, cell->writes, thread) || (!reads && !precede(races, cell->reads, thread)) ||
        (!commutes && !precede(races, cell->reductions, thread)))
        return false;
    if (now.update && !commutes && cell->reductions.time >= MAX(cell->writes.time, races->execution_start))
        cell->writes = cell->reductions;
    join(races, reads ? &cell->reads : now.update ? &cell->reductions : &cell->writes, now, thread);
    return true;
}

void races_note_access(Races *races, const Thread *thread, u32 element) {
    Cell *cells = cells_at(races, thread_place(thread, element));
    u32 size = thread_access(thread)->element_bytes;
    Accesses now = {races->time, (u16)thread->number, WITHIN_THREAD, commuting_update(races, thread)};
    bool ordered = true;
    for (u32 i = 0; cells && i < size; i++)
        ordered &= note(races, &cells[i], now, thread);
    for (u32 i = 0; !ordered && i < size; i++)
        cells[i].racing_size = (u8)size;
    races->grew |= !ordered;
}

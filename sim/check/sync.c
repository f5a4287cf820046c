/* Happens-before within a launch: barriers, __syncwarp, and release and acquire patterns with their scopes.
 *
 * A thread's view is its own, its warp's and its block's together. Barriers move views up to the level that they
 * synchronise, unfinished patterns included, so a fence and the write that it releases may be in different threads. */
#include "sim/check/shadow.h"

#include <string.h>

/* Who a time is about: a thread's number, or one of these. */
enum { WHO_WARP = 1 << THREAD_BITS, WHO_BLOCK = WHO_WARP + MAX_WARPS, WHO_PREDECESSORS, WHO_BITS = THREAD_BITS + 1 };
enum { LEVELS = 3 };

/* What the strong writes to one location have released, to one block or to the device. */
typedef struct {
    Knowledge *released;
    u64 time;        /* of the last of them */
    u64 overwritten; /* when one last cut the chain of atomic updates */
    u64 writer;
} Channel;

static u64 key_of(u64 block_id, u32 who) {
    return block_id << WHO_BITS | who;
}

static void view_join(View *view, const View *other) {
    knowledge_join(&view->known, other->known);
    knowledge_join(&view->signalled, other->signalled);
    for (u32 reach = 0; reach < REACHES; reach++) {
        knowledge_join(&view->observed[reach], other->observed[reach]);
        knowledge_join(&view->released[reach], other->released[reach]);
    }
}

static void view_clear(View *view) {
    knowledge_clear(&view->known);
    knowledge_clear(&view->signalled);
    for (u32 reach = 0; reach < REACHES; reach++) {
        knowledge_clear(&view->observed[reach]);
        knowledge_clear(&view->released[reach]);
    }
}

static void view_move(View *view, View *other) {
    view_join(view, other);
    view_clear(other);
}

static void views_of(const BlockCheck *block, u32 thread, const View *views[LEVELS]) {
    static const View nothing;
    const WarpCheck *warp = &block->warps[thread / WARP_SIZE];
    views[0] = &block->view;
    views[1] = &warp->view;
    views[2] = warp->lane_views ? &warp->lane_views[thread % WARP_SIZE] : &nothing;
}

static View *own_view(BlockCheck *block, u32 thread) {
    WarpCheck *warp = &block->warps[thread / WARP_SIZE];
    if (!warp->lane_views)
        warp->lane_views = NEW_ARRAY(View, WARP_SIZE);
    warp->lanes_with_views |= 1U << thread % WARP_SIZE;
    block->has_views = true;
    return &warp->lane_views[thread % WARP_SIZE];
}

static bool knows_event(const Knowledge *knowledge, Event event) {
    u64 id = event.stint->block_id;
    return knowledge && (event.time < knowledge_time(knowledge, key_of(id, WHO_BLOCK)) ||
                         event.time < knowledge_time(knowledge, key_of(id, event.thread)) ||
                         event.time < knowledge_time(knowledge, key_of(id, WHO_WARP + event.thread / WARP_SIZE)));
}

/* To hear from a launch is to know of all that came before it. */
static bool knows_operation(const Checker *checker, const Knowledge *knowledge, const Operation *earlier) {
    FOR_EACH(later, &checker->operations)
        if (knowledge && *later != earlier && knowledge_time(knowledge, key_of((*later)->start, WHO_PREDECESSORS)) &&
            operation_precedes(earlier, *later))
            return true;
    return false;
}

static bool barriers_order(Event earlier, const BlockCheck *block, u32 thread) {
    const WarpCheck *warp = &block->warps[thread / WARP_SIZE];
    if (earlier.time < block->phase || earlier.thread == thread)
        return true;
    return earlier.thread / WARP_SIZE == thread / WARP_SIZE &&
           (earlier.time < warp->synced ||
            (warp->lane_times && earlier.time < warp->lane_times[thread % WARP_SIZE][earlier.thread % WARP_SIZE]));
}

bool sync_orders(const Checker *checker, Event earlier, const BlockCheck *block, u32 thread) {
    const Operation *operation = earlier.stint->operation;
    if (earlier.stint->block_id == block->id && barriers_order(earlier, block, thread))
        return true;
    if (operation != block->operation && operation_precedes(operation, block->operation))
        return true;
    const View *views[LEVELS];
    views_of(block, thread, views);
    for (u32 level = 0; level < LEVELS; level++)
        if (knows_event(views[level]->known, earlier) ||
            (operation != block->operation && knows_operation(checker, views[level]->known, operation)))
            return true;
    return false;
}

bool sync_lacks_only_fence(Event earlier, const BlockCheck *block, u32 thread) {
    const View *views[LEVELS];
    views_of(block, thread, views);
    for (u32 level = 0; level < LEVELS; level++)
        for (u32 reach = 0; reach < REACHES; reach++)
            if (knows_event(views[level]->observed[reach], earlier))
                return true;
    return false;
}

bool sync_was_signalled(Event earlier, const BlockCheck *block, u32 thread) {
    const View *views[LEVELS];
    views_of(block, thread, views);
    for (u32 level = 0; level < LEVELS; level++)
        if (knows_event(views[level]->signalled, earlier))
            return true;
    return false;
}

static void sync_whole_warp(WarpCheck *warp, u64 now) {
    warp->synced = now;
    FOR_EACH_BIT(lane, warp->lanes_with_views)
        view_move(&warp->view, &warp->lane_views[lane]);
    warp->lanes_with_views = 0;
}

static void sync_group(Warp *warp, u32 group, u64 now) {
    WarpCheck *own = warp_check(warp);
    if (!own->lane_times)
        own->lane_times = must_calloc(WARP_SIZE, sizeof *own->lane_times);
    u64 times[WARP_SIZE] = {0};
    FOR_EACH_BIT(lane, group)
        for (u32 other = 0; other < WARP_SIZE; other++)
            times[other] = MAX(times[other], own->lane_times[lane][other]);
    FOR_EACH_BIT(lane, group)
        times[lane] = now;
    FOR_EACH_BIT(lane, group)
        memcpy(own->lane_times[lane], times, sizeof times);
    if (!(group & own->lanes_with_views))
        return;
    View all = {0};
    FOR_EACH_BIT(lane, group)
        view_join(&all, &own->lane_views[lane]);
    FOR_EACH_BIT(lane, group)
        view_join(own_view(block_check(warp), thread_of(warp, lane)), &all);
    view_clear(&all);
}

/* Lanes that have exited count as having arrived, as they do at a barrier. */
void sync_lanes(Checker *checker, Warp *warp, u32 lanes, const u32 member_masks[WARP_SIZE]) {
    u64 now = tick(checker);
    for (u32 left = lanes; left;) {
        u32 leader = lowest_bit(left), group = (member_masks[leader] & warp->launched) | 1U << leader;
        if (group == warp->launched)
            sync_whole_warp(warp_check(warp), now);
        else
            sync_group(warp, group, now);
        left &= ~group;
    }
}

void sync_arrive(Checker *checker, Warp *warp, u32 number) {
    BlockCheck *block = block_check(warp);
    WarpCheck *own = warp_check(warp);
    View *gathered = &block->gatherings[number].view;
    sync_whole_warp(own, tick(checker));
    view_join(gathered, &own->view);
    knowledge_add(&gathered->known, key_of(block->id, WHO_WARP + warp->index), own->synced);
    block->has_views = true;
}

static void sync_whole_block(Checker *checker, BlockCheck *block) {
    block->phase = tick(checker);
    for (u32 index = 0; block->has_views && index < block->block->warp_count; index++) {
        sync_whole_warp(&block->warps[index], block->phase);
        view_move(&block->view, &block->warps[index].view);
    }
    block->has_views = false;
}

void sync_pass_barrier(Checker *checker, BlockCheck *block, u32 number, u32 waiters) {
    const Block *running = block->block;
    View *gathered = &block->gatherings[number].view;
    if (!running->barriers[number].expected || bit_count(waiters) == running->warp_count) {
        sync_whole_block(checker, block);
    } else {
        FOR_EACH_BIT(index, waiters)
            view_join(&block->warps[index].view, gathered);
        block->has_views = true;
    }
    if (gathered->known)
        view_clear(gathered);
}

/* All that happens before every lane of the warp. */
static Knowledge *warp_past(const BlockCheck *block, u32 index) {
    Knowledge *past = NULL;
    knowledge_add(&past, key_of(block->operation->start, WHO_PREDECESSORS), 1);
    knowledge_add(&past, key_of(block->id, WHO_BLOCK), block->phase);
    if (block->warps[index].synced > block->phase)
        knowledge_add(&past, key_of(block->id, WHO_WARP + index), block->warps[index].synced);
    knowledge_join(&past, block->view.known);
    knowledge_join(&past, block->warps[index].view.known);
    return past;
}

/* Adds what one lane knows besides, and its own accesses before `time`. */
static void add_lane_past(Knowledge **past, const BlockCheck *block, u32 thread, u64 time) {
    const WarpCheck *warp = &block->warps[thread / WARP_SIZE];
    u32 lane = thread % WARP_SIZE;
    if (warp->lane_views)
        knowledge_join(past, warp->lane_views[lane].known);
    for (u32 other = 0; warp->lane_times && other < WARP_SIZE; other++)
        if (warp->lane_times[lane][other] > MAX(warp->synced, block->phase))
            knowledge_add(past, key_of(block->id, thread - lane + other), warp->lane_times[lane][other]);
    knowledge_add(past, key_of(block->id, thread), time);
}

static u32 reaches_of(Scope scope) {
    return scope >= SCOPE_DEVICE ? REACHES : 1;
}

static bool acquires(MemoryOrder order) {
    return order == ORDER_ACQUIRE || order > ORDER_RELEASE;
}

void sync_fence(Checker *checker, Warp *warp, const Access *fence) {
    BlockCheck *block = block_check(warp);
    u64 now = tick(checker);
    Knowledge *common = warp_past(block, warp->index);
    FOR_EACH_BIT(lane, warp->lanes) {
        u32 thread = thread_of(warp, lane), reaches = reaches_of(fence->scope);
        View *own = own_view(block, thread);
        const View *views[LEVELS];
        views_of(block, thread, views);
        for (u32 reach = 0; reach < reaches && acquires(fence->order); reach++) {
            for (u32 level = 0; level < LEVELS; level++)
                knowledge_join(&own->known, views[level]->observed[reach]);
            knowledge_clear(&own->observed[reach]);
        }
        if (fence->order < ORDER_RELEASE)
            continue;
        for (u32 reach = 0; reach < reaches; reach++)
            knowledge_clear(&own->released[reach]);
        knowledge_join(&own->released[WITHIN_BLOCK], common);
        add_lane_past(&own->released[WITHIN_BLOCK], block, thread, now);
        knowledge_join(&own->released[reaches - 1], own->released[WITHIN_BLOCK]);
    }
    knowledge_clear(&common);
}

/* One lane's strong access to one location. Shared memory has only the block's channel. */
typedef struct {
    const Visit *visit;
    const Access *access;
    u32 thread;
    u64 key;
    Store *stores[REACHES];
    Channel *channels[REACHES];
} Contact;

/* A plain store, or another block's strong one, may have cut a channel off. */
static Contact make_contact(const Visit *visit, u32 lane) {
    u32 offset = visit->request->pattern->offsets[lane];
    bool shared = visit->request->space == SPACE_SHARED;
    Contact contact = {.visit = visit,
                       .access = &op_detail(visit->warp, visit->op)->insn->access,
                       .thread = thread_of(visit->warp, lane),
                       .key = visit->request->address + offset + (shared ? SHARED_WINDOW : 0),
                       .stores = {&visit->block->channels, shared ? NULL : &visit->checker->channels}};
    u64 cut = MAX(shadow_last_plain_write(visit->shadow, visit->offset + offset), visit->block->operation->horizon);
    for (u32 reach = REACHES; reach-- > 0;) {
        Channel *channel = contact.stores[reach] ? store_find(contact.stores[reach], contact.key) : NULL;
        if (channel && channel->time < cut)
            knowledge_clear(&channel->released);
        cut = channel ? MAX(cut, channel->overwritten) : cut;
        contact.channels[reach] = channel;
    }
    return contact;
}

static void receive(const Contact *contact) {
    for (u32 reach = 0; reach < reaches_of(contact->access->scope); reach++) {
        const Channel *channel = contact->channels[reach];
        if (!channel || !channel->released)
            continue;
        View *own = own_view(contact->visit->block, contact->thread);
        knowledge_join(acquires(contact->access->order) ? &own->known : &own->observed[reach], channel->released);
        if (contact->access->atomic != ATOMIC_COMPARE_AND_SWAP && contact->visit->block->operation->plan->guards)
            knowledge_join(&own->signalled, channel->released);
    }
}

static void gather_released(const Contact *contact, Knowledge *released[REACHES]) {
    const BlockCheck *block = contact->visit->block;
    Knowledge *past = NULL;
    if (contact->access->order >= ORDER_RELEASE) {
        past = warp_past(block, contact->thread / WARP_SIZE);
        add_lane_past(&past, block, contact->thread, contact->visit->checker->now + 1);
    }
    const View *views[LEVELS];
    views_of(block, contact->thread, views);
    for (u32 reach = 0; reach < reaches_of(contact->access->scope); reach++) {
        knowledge_join(&released[reach], past);
        for (u32 level = 0; level < LEVELS && !past; level++)
            knowledge_join(&released[reach], views[level]->released[reach]);
    }
    knowledge_clear(&past);
}

/* An atomic update carries on what it found, and so does a store by the thread that wrote last. */
static void send(const Contact *contact) {
    const Visit *visit = contact->visit;
    Knowledge *released[REACHES] = {0};
    gather_released(contact, released);
    u64 writer = key_of(visit->block->id, contact->thread);
    for (u32 reach = 0; reach < REACHES && contact->stores[reach]; reach++) {
        if (!contact->channels[reach] && !released[WITHIN_BLOCK])
            continue;
        Channel *channel = store_obtain(contact->stores[reach], contact->key, sizeof(Channel));
        if (!visit->plan->class.reads && channel->writer != writer) {
            knowledge_clear(&channel->released);
            channel->overwritten = visit->checker->now;
        }
        knowledge_join(&channel->released, released[reach]);
        channel->time = visit->checker->now;
        channel->writer = writer;
    }
    for (u32 reach = 0; reach < REACHES; reach++)
        knowledge_clear(&released[reach]);
}

/* A read whose value is thrown away tells its thread nothing: in another order it would have seen less. */
void sync_strong_access(const Visit *visit) {
    AccessClass class = visit->plan->class;
    FOR_EACH_BIT(lane, visit->request->pattern->lanes) {
        Contact contact = make_contact(visit, lane);
        if (class.observes || (class.reads && acquires(contact.access->order)))
            receive(&contact);
        if (class.writes)
            send(&contact);
    }
}

void channels_free(Store *channels) {
    FOR_EACH(entry, &channels->entries)
        knowledge_clear(&((Channel *)entry->value)->released);
    store_free(channels);
}

void sync_end_block(BlockCheck *block) {
    const Plan *plan = block->operation->plan;
    if (!plan->releases && !plan->counts)
        return;
    for (WarpCheck *warp = block->warps; warp < block->warps + block->block->warp_count; warp++) {
        FOR_EACH_BIT(lane, warp->lanes_with_views)
            view_clear(&warp->lane_views[lane]);
        warp->lanes_with_views = 0;
        view_clear(&warp->view);
    }
    for (u32 number = 0; number < BARRIER_COUNT_PER_BLOCK; number++)
        view_clear(&block->gatherings[number].view);
    view_clear(&block->view);
    block->has_views = false;
    channels_free(&block->channels);
}

#include "frontend/cuda/checking.h"

#include "frontend/cuda/allocation.h"
#include "frontend/cuda/complaint.h"
#include "frontend/cuda/scheduler.h"
#include "frontend/map.h"
#include "frontend/path.h"
#include "frontend/text.h"

void checking_note_allocation(Allocation *allocation) {
    Checker *checker = session_checker(driver.session);
    if (checker && allocation->kind == MEMORY_DEVICE)
        checker_mark_uninitialised(checker, allocation);
}

void checking_note_submission(Task *task) {
    if (session_checker(driver.session) && (task->work.kind == WORK_TRANSFER || task->work.kind == WORK_FREE))
        backtrace_capture(task->submitted = NEW(Backtrace));
}

static Frontier frontier_of(const Clock *clock) {
    return (Frontier){clock->items, clock->count};
}

void checking_order_launch(const Task *task) {
    Checker *checker = session_checker(driver.session);
    if (!checker)
        return;
    const Clock *seen = scheduler_seen_by_all(&task->before);
    checker_set_precedence(checker, &(Precedence){task->moment.timeline, task->moment.tick, frontier_of(&task->before),
                                                  seen ? frontier_of(seen) : (Frontier){0}});
}

static void add_origin(Finding *finding, const void *origin, const char *role) {
    finding_add_host_line(finding, origin, role);
}

static u64 row_address(Region region, u64 y, u64 z) {
    return region.place == PLACE_MAPPED ? region_offset(region, (Extent){0, y, z}).address : 0;
}

static void check_transfer(Task *task, TransferKind kind, const Transfer *transfer) {
    Checker *checker = session_checker(driver.session);
    if (!checker || extent_is_empty(transfer->extent))
        return;
    checking_order_launch(task);
    checker_begin_transfer(checker, kind, task->submitted, add_origin);
    task->submitted = NULL;
    for (u64 z = 0; z < transfer->extent.depth; z++)
        for (u64 y = 0; y < transfer->extent.height; y++)
            checker_transfer_row(checker, row_address(transfer->to, y, z),
                                 kind == TRANSFER_COPY ? row_address(transfer->from, y, z) : 0, transfer->extent.width);
    Findings findings = {0};
    checker_end_transfer(checker, &findings);
    FOR_EACH(finding, &findings)
        finding_add_history(finding);
    session_add_findings(driver.session, NULL, &findings);
}

void checking_note_transfer(Task *task) {
    const Transfer *transfer = &task->work.transfer;
    check_transfer(task, transfer->pattern_bytes ? TRANSFER_MEMSET : TRANSFER_COPY, transfer);
}

void checking_note_free(Task *task, const Allocation *allocation) {
    Transfer whole = {.to = {.address = allocation->address, .place = PLACE_MAPPED},
                      .extent = {allocation->size, 1, 1}};
    check_transfer(task, TRANSFER_FREE, &whole);
}

typedef struct {
    u64 count, bytes;
} Leak;

static void add_leak(Map *leaks, const Allocation *allocation) {
    const Origin *origin = allocation->origin;
    if (!origin || origin->source == FROM_MANAGED_VARIABLE || origin->source == FROM_REGISTRATION)
        return;
    u32 line = 0;
    char *file = backtrace_user_line(&origin->made, &line);
    char *place = file ? must_format(" from %s:%u", path_name(file), line) : must_strdup("");
    void **slot = map_slot(leaks, place);
    Leak *leak = *slot = *slot ? *slot : NEW(Leak);
    leak->count++;
    leak->bytes += allocation->size;
    free(place);
    free(file);
}

void checking_note_leaks(void) {
    if (!session_checker(driver.session))
        return;
    Map leaks = {0};
    for (Allocation *each = memory_next(driver.memory, 0); each; each = memory_next(driver.memory, each->address + 1))
        add_leak(&leaks, each);
    FOR_EACH(entry, &leaks) {
        const Leak *leak = entry->value;
        session_add_note(driver.session, "never freed: %s bytes in %s allocation%s%s", grouped(leak->bytes).text,
                         grouped(leak->count).text, plural(leak->count), entry->key);
        free(entry->value);
    }
    map_free(&leaks);
}

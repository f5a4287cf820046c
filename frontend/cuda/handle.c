#include "frontend/cuda/handle.h"

typedef struct {
    void *object; /* NULL when the slot is vacant */
    HandleKind kind;
    u32 generation; /* from 1; the upper half of the handle */
} Slot;

static VEC(Slot) slots;
static VEC(u32) vacant;

Handle handle_create(HandleKind kind, void *object) {
    u32 index = vacant.count ? vacant.items[--vacant.count] : slots.count;
    if (index == slots.count)
        VEC_PUSH(&slots, (Slot){0});
    Slot *slot = &slots.items[index];
    *slot = (Slot){object, kind, slot->generation % INT32_MAX + 1};
    return (u64)slot->generation << 32 | index;
}

void handle_destroy(Handle handle) {
    slots.items[(u32)handle].object = NULL;
    VEC_PUSH(&vacant, (u32)handle);
}

void *handle_object(HandleKind kind, Handle handle) {
    const Slot *slot = (u32)handle < slots.count ? &slots.items[(u32)handle] : NULL;
    return slot && slot->kind == kind && slot->generation == handle >> 32 ? slot->object : NULL;
}

void *handle_next(HandleKind kind, u32 *position) {
    while (*position < slots.count) {
        const Slot *slot = &slots.items[(*position)++];
        if (slot->object && slot->kind == kind)
            return slot->object;
    }
    return NULL;
}

bool handles_contain(const Handles *handles, Handle handle) {
    FOR_EACH(other, handles)
        if (*other == handle)
            return true;
    return false;
}

void handles_merge(Handles *to, const Handle *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!handles_contain(to, from[i]))
            VEC_PUSH(to, from[i]);
}

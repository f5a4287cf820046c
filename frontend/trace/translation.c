#include "frontend/trace/translation.h"

#include <string.h>

void translation_learn(Translation *translation, u64 place, u64 recorded, u64 replayed) {
    translation->lowest = translation->values.count ? MIN(translation->lowest, recorded) : recorded;
    translation->highest = MAX(translation->highest, recorded);
    memcpy(map_slot_bytes(&translation->values, &recorded, sizeof recorded), &replayed, sizeof replayed);
    *map_slot_bytes(&translation->places, &place, sizeof place) = translation;
}

u64 translation_of(const Translation *translation, u64 recorded) {
    if (recorded < translation->lowest || recorded > translation->highest)
        return recorded;
    const void *replayed = map_get_bytes(&translation->values, &recorded, sizeof recorded);
    return replayed ? (uintptr_t)replayed : recorded;
}

void translation_apply(const Translation *translation, u64 address, u8 *bytes, size_t size) {
    u64 word;
    for (size_t offset = -address % sizeof word; translation->values.count && offset + sizeof word <= size;
         offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        u64 replayed = translation_of(translation, word), place = address + offset;
        if (replayed != word && (word > UINT32_MAX || map_get_bytes(&translation->places, &place, sizeof place)))
            memcpy(bytes + offset, &replayed, sizeof replayed);
    }
}

void translation_free(Translation *translation) {
    map_free(&translation->values);
    map_free(&translation->places);
}

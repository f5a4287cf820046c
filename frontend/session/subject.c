#include "frontend/session/subject.h"

#include <inttypes.h>
#include <string.h>

static Named name_element(const char *array, const Element *element, u64 offset, bool is_scalar, u32 bytes) {
    Named named = {.element = element && element->bytes == bytes ? element : element_of_size(ELEMENT_SIGNED, bytes)};
    if (is_scalar)
        snprintf(named.text, sizeof named.text, "%s", array);
    else if (element && element->bytes != bytes)
        snprintf(named.text, sizeof named.text, "byte %" PRIu64 " of %s", offset, array);
    else
        snprintf(named.text, sizeof named.text, "%s[%" PRIu64 "]", array, offset / bytes);
    return named;
}

static Named name_shared(const Program *program, u64 address, u32 bytes) {
    const Variable *nearest = NULL;
    for (const Variable *each = program->shared_variables;
         each < program->shared_variables + program->shared_variable_count; each++)
        if (each->offset <= address && (!nearest || each->offset > nearest->offset))
            nearest = each;
    if (!nearest)
        return name_element("shared", NULL, address, false, bytes);
    const char *scope = strrchr(nearest->name, ':');
    return name_element(scope ? scope + 1 : nearest->name, NULL, address - nearest->offset, nearest->size == bytes,
                        bytes);
}

Named subject_name_address(const Subject *subject, Space space, u64 address, u32 bytes) {
    if (space == SPACE_SHARED)
        return name_shared(kernel_program(subject->launch->kernel), address, bytes);
    if (space != SPACE_GLOBAL)
        return name_element(space == SPACE_LOCAL ? "local" : "parameters", NULL, address, false, bytes);
    const Memory *memory = subject->device->memory;
    const NamedArray *array = arrays_at(subject->arrays, memory, address);
    if (array)
        return name_element(array->name, array->element, address - array->address,
                            !array->parameter && memory_find(memory, address)->size == bytes, bytes);
    char number[32];
    snprintf(number, sizeof number, "0x%" PRIx64, address);
    return name_element(number, NULL, 0, true, bytes);
}

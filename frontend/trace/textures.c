#include "frontend/trace/textures.h"

#include "frontend/suggest.h"
#include "frontend/trace/element.h"
#include "frontend/trace/fields.h"

/* A member of Texture: `count` values, each an element of `type` or else the place of one of `names`. */
typedef struct {
    const char *key;
    size_t offset;
    const char *type;
    u32 count;
    const char *const *names;
} Member;

static const char *const CHANNEL_KINDS[] = {"unsigned", "signed", "float", NULL};
static const char *const ADDRESS_MODES[] = {"wrap", "clamp", "mirror", "border", NULL};

#define IMAGE(name, ...) \
    { #name, offsetof(Texture, image.name), __VA_ARGS__ }
#define SAMPLER(name, ...) \
    { #name, offsetof(Texture, sampler.name), __VA_ARGS__ }

/* clang-format off */
static const Member MEMBERS[] = {
    {"surface", offsetof(Texture, is_surface), .type = "bool"},
    IMAGE(kind, .type = "u32", .names = CHANNEL_KINDS),
    IMAGE(channels, .type = "u32"),
    IMAGE(channel_bytes, .type = "u32"),
    IMAGE(width, .type = "u32"),
    IMAGE(height, .type = "u32"),
    IMAGE(depth, .type = "u32"),
    IMAGE(layered, .type = "bool"),
    IMAGE(cubemap, .type = "bool"),
    IMAGE(linear_memory, .type = "bool"),
    SAMPLER(address_modes, .type = "u32", .count = 3, .names = ADDRESS_MODES),
    SAMPLER(filters, .type = "bool"),
    SAMPLER(filters_levels, .type = "bool"),
    SAMPLER(normalized_coordinates, .type = "bool"),
    SAMPLER(reads_normalized, .type = "bool"),
    SAMPLER(srgb, .type = "bool"),
    SAMPLER(seamless, .type = "bool"),
    SAMPLER(border, .type = "u32", .count = 4), /* by its bits, which integer textures use as they are */
    SAMPLER(level_bias, .type = "f32"),
    SAMPLER(min_level, .type = "f32"),
    SAMPLER(max_level, .type = "f32"),
    SAMPLER(max_anisotropy, .type = "u32"),
};
/* clang-format on */

static bool is_flag(const Member *member) {
    return strcmp(member->type, "bool") == 0;
}

static json_t *value_json(const Member *member, u64 bits) {
    const Element *element = element_named(member->type);
    if (member->names || is_flag(member))
        return member->names ? json_string(member->names[bits]) : json_boolean(bits);
    json_t *number = element_to_json(element, bits);
    return number ? number : json_string(element_text(element, bits).text);
}

json_t *texture_json(u64 handle, const Texture *texture) {
    json_t *json = json_pack("{s:I}", "handle", (json_int_t)handle), *levels = json_array();
    for (const Member *member = MEMBERS; member < MEMBERS + COUNT_OF(MEMBERS); member++) {
        const Element *element = element_named(member->type);
        json_t *values = json_array();
        u64 any = member->names != NULL;
        for (size_t i = 0; i < MAX(member->count, 1); i++) {
            u64 bits = element_load(element, (const u8 *)texture + member->offset + i * element->bytes);
            json_array_append_new(values, value_json(member, bits));
            any |= bits;
        }
        if (any)
            json_object_set(json, member->key, member->count ? values : json_array_get(values, 0));
        json_decref(values);
    }
    for (u32 i = 0; i < texture->image.level_count; i++)
        json_array_append_new(levels, json_pack("{s:o, s:I}", "address", json_address(texture->image.levels[i].address),
                                                "pitch", (json_int_t)texture->image.levels[i].pitch));
    json_object_set_new(json, "levels", levels);
    return json;
}

static GsStatus read_value(const Member *member, const json_t *value, u64 *bits, GsError *err) {
    if (is_flag(member) && !json_is_boolean(value))
        return gs_fail(err, GS_BAD_INPUT, "expected true or false");
    if (!member->names)
        return element_from_json(element_named(member->type), value, bits, err);
    const char *name = json_is_string(value) ? json_string_value(value) : "";
    for (*bits = 0; member->names[*bits]; ++*bits)
        if (strcmp(name, member->names[*bits]) == 0)
            return GS_OK;
    return fail_unknown(err, "value", name, nearest_name(name, member->names));
}

static GsStatus read_members(const json_t *json, Texture *texture, GsError *err) {
    for (const Member *member = MEMBERS; member < MEMBERS + COUNT_OF(MEMBERS); member++) {
        const Element *element = element_named(member->type);
        const json_t *value = json_object_get(json, member->key);
        if (value && member->count && json_array_size(value) != member->count)
            return gs_fail(err, GS_BAD_INPUT, "'%s' must be a list of %u", member->key, member->count);
        for (size_t i = 0; value && i < MAX(member->count, 1); i++) {
            u64 bits = 0;
            if (read_value(member, member->count ? json_array_get(value, i) : value, &bits, err) != GS_OK)
                return gs_context(err, "'%s'", member->key);
            element_store(element, (u8 *)texture + member->offset + i * element->bytes, bits);
        }
    }
    return GS_OK;
}

static GsStatus load_texture(const json_t *json, Device *device, GsError *err) {
    const char *keys[COUNT_OF(MEMBERS) + 3] = {"handle", "levels"};
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        keys[2 + i] = MEMBERS[i].key;
    Texture texture = {0};
    u64 handle = 0;
    json_t *levels = NULL;
    GS_TRY(fields_check(json, keys, KEYS("handle", "levels"), err));
    GS_TRY(field_count(json, "handle", UINT64_MAX, &handle, err));
    GS_TRY(field_of_type(json, "levels", JSON_ARRAY, &levels, err));
    GS_TRY(read_members(json, &texture, err));
    texture.image.level_count = (u32)json_array_size(levels);
    for (u32 i = 0; i < MIN(texture.image.level_count, MAX_MIP_LEVELS); i++) {
        const json_t *level = json_array_get(levels, i);
        GS_TRY(fields_check(level, KEYS("address", "pitch"), KEYS("address", "pitch"), err));
        GS_TRY(field_count(level, "address", UINT64_MAX, &texture.image.levels[i].address, err));
        GS_TRY(field_count(level, "pitch", UINT32_MAX, &texture.image.levels[i].pitch, err));
    }
    return texture_place(device, &texture, handle, err);
}

GsStatus textures_load(const json_t *entry, Device *device, GsError *err) {
    for (u64 handle = 0; (handle = texture_next(device, handle));)
        texture_destroy(device, handle);
    json_t *list = NULL;
    GS_TRY(field_of_type(entry, "textures", JSON_ARRAY, &list, err));
    for (size_t i = 0; i < json_array_size(list); i++)
        if (load_texture(json_array_get(list, i), device, err) != GS_OK)
            return gs_context(err, "textures[%zu]", i);
    return GS_OK;
}

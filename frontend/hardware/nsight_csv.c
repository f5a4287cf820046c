#include "frontend/hardware/nsight_csv.h"

#include "frontend/hardware/metrics.h"
#include "frontend/json.h"
#include "sim/base/alloc.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

typedef VEC(char *) Row;

typedef struct {
    char *rest; /* cells are cut out of the text in place */
    u32 line;
    char separator;
    Row header, units, row;
    json_t *launches;
    const char *last_id;
} Table;

static char *next_line(Table *table) {
    char *line = strsep(&table->rest, "\n");
    if (line)
        line[strcspn(line, "\r")] = '\0';
    table->line++;
    return line;
}

static void split(char *line, char separator, Row *row) {
    row->count = 0;
    for (bool more = true; more; line++) {
        char *cell = line;
        VEC_PUSH(row, cell);
        for (bool quoted = false; *line && (quoted || *line != separator); line++) {
            if (*line != '"' || (quoted && line[1] == '"' && *line++))
                *cell++ = *line;
            else
                quoted = !quoted;
        }
        more = *line != '\0';
        *cell = '\0';
    }
}

static const char *cell_at(const Row *row, u32 column) {
    return column < row->count ? row->items[column] : "";
}

static const char *cell_named(const Table *table, const char *heading) {
    for (u32 i = 0; i < table->header.count; i++)
        if (strcmp(table->header.items[i], heading) == 0)
            return cell_at(&table->row, i);
    return "";
}

static bool is_wanted(const char *name) {
    for (const Metric *metric = METRICS; metric->counter; metric++) {
        if (metric->derived && strcmp(metric->derived, name) == 0)
            return true;
        for (const char *const *each = metric->metrics; *each; each++)
            if (strcmp(*each, name) == 0)
                return true;
    }
    return false;
}

/* The wanted metrics are whole numbers, so in any locale a mark before exactly three digits groups thousands, and any
 * other starts a fraction. */
static bool parse_count(const char *text, json_int_t *out) {
    enum { MAX_DIGITS = 18 };
    size_t digits = 0, run = strspn(text, DIGITS);
    for (*out = 0; run && (digits += run) <= MAX_DIGITS;) {
        for (; run; run--)
            *out = *out * 10 + (*text++ - '0');
        size_t mark = strcspn(text, DIGITS);
        run = strspn(text + mark, DIGITS);
        if (!*text || strncmp(text, " {", 2) == 0 || strncmp(text, " (", 2) == 0) /* a count of instances may follow */
            return true;
        if (run != 3)
            return mark == 1 && strchr(".,", *text) && !text[mark + run];
        if (isalpha((u8)*text))
            return false;
        text += mark;
    }
    return false;
}

static GsStatus add_value(const Table *table, const char *metric, const char *unit, const char *text, GsError *err) {
    if (!is_wanted(metric) || !*text || strcmp(text, "n/a") == 0)
        return GS_OK;
    if (*unit && strchr("KMGT", *unit))
        return gs_fail(err, GS_BAD_INPUT, "%s is rounded to the unit %s; export it with --print-units base", metric,
                       unit);
    json_int_t value;
    if (!parse_count(text, &value))
        return gs_fail(err, GS_BAD_INPUT, "%s has the value '%.40s', which is no whole number", metric, text);
    json_t *launch = json_array_get(table->launches, json_array_size(table->launches) - 1);
    json_object_set_new(json_object_get(launch, "counters"), metric, json_pack("[I]", value));
    return GS_OK;
}

static GsStatus add_row(Table *table, GsError *err) {
    const char *id = table->row.items[0];
    if (!table->last_id || strcmp(id, table->last_id) != 0)
        json_array_append_new(table->launches, json_pack("{s:o, s:{}}", "kernel",
                                                         json_text(cell_named(table, "Kernel Name")), "counters"));
    table->last_id = id;
    GS_TRY(add_value(table, cell_named(table, "Metric Name"), cell_named(table, "Metric Unit"),
                     cell_named(table, "Metric Value"), err));
    for (u32 i = 0; i < table->header.count; i++) {
        char *heading = table->header.items[i];
        GS_TRY(add_value(table, heading, cell_at(&table->units, i), cell_at(&table->row, i), err));
    }
    return GS_OK;
}

static bool find_header(Table *table) {
    for (char *line; (line = next_line(table));) {
        size_t id_length = strncmp(line, "\"ID\"", 4) == 0 ? 4 : strncmp(line, "ID", 2) == 0 ? 2 : 0;
        if (id_length && line[id_length] && strchr(",;\t", line[id_length]) && strstr(line, "Kernel Name")) {
            split(line, table->separator = line[id_length], &table->header);
            return true;
        }
    }
    return false;
}

static GsStatus parse_table(Table *table, const char *name, GsError *err) {
    if (!find_header(table))
        return gs_fail(err, GS_BAD_INPUT, "%s has no table of `ncu --csv`, with the columns ID and Kernel Name", name);
    for (char *line; (line = next_line(table));) {
        split(line, table->separator, &table->row);
        const char *id = table->row.items[0];
        if (table->row.count < 2 || id[strspn(id, DIGITS)])
            continue;
        if (!*id && !table->last_id && !table->units.count) {
            table->units = table->row;
            table->row = (Row){0};
        } else if (*id && add_row(table, err) != GS_OK) {
            return gs_locate(err, name, table->line, 0, NULL);
        }
    }
    return GS_OK;
}

GsStatus nsight_csv_parse(const char *name, const char *text, json_t **out, GsError *err) {
    char *copy = must_strdup(text);
    Table table = {.rest = copy, .launches = json_array()};
    GsStatus status = parse_table(&table, name, err);
    *out = status == GS_OK ? json_incref(table.launches) : NULL;
    json_decref(table.launches);
    VEC_FREE(&table.header);
    VEC_FREE(&table.units);
    VEC_FREE(&table.row);
    free(copy);
    return status;
}

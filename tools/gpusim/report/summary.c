#include "tools/gpusim/report/summary.h"

#include "frontend/demangle.h"
#include "frontend/path.h"
#include "frontend/text.h"
#include "tools/gpusim/report/array_text.h"
#include "tools/gpusim/report/barrier_text.h"
#include "tools/gpusim/report/exploration_text.h"
#include "tools/gpusim/report/kernel_order.h"
#include "tools/gpusim/report/kernel_text.h"
#include "tools/gpusim/report/profile_text.h"
#include "tools/gpusim/report/steps_text.h"
#include "tools/gpusim/report/time_report.h"

#include <signal.h>
#include <string.h>

enum {
    SCREEN_ROWS = 48,
    FINDING_ROWS = 28, /* findings get at most this much of it, though the first is always whole */
    TABLE_ROWS = 10,   /* kept for the kernels that get no summary of their own */
    PLACES_SHOWN = 6,
    REMARKS_SHOWN = 3, /* of notes, and of allowed differences */
    NAME_WIDTH = 50,
};

typedef struct {
    const Simulation *simulation;
    const Report *report;
    SourceTexts *texts;
    bool all;
} Summary;

static void print_kernel_name(Page *page, const char *name) {
    page_print_cut(page, STYLE_PLAIN, name, name_length_without_parameters(name), NAME_WIDTH);
}

static void print_headline(Page *page, const Summary *summary) {
    const Report *report = summary->report;
    u64 findings = report->findings.count + report->findings_left_out;
    page_print(page, "gpusim: ");
    if (findings)
        page_print_styled(page, STYLE_ALARM, "%s finding%s", grouped(findings).text, plural(findings));
    else if (report->errors.count || summary->simulation->ending.signal)
        page_print_styled(page, STYLE_ALARM, "incomplete run");
    else
        page_print_styled(page, STYLE_GOOD, "no findings");
    page_print(page, ", %s launch%s on a simulated %s", grouped(report->launches).text,
               report->launches == 1 ? "" : "es", report->device.gpu.name);
    if (report->sessions)
        page_print(page, " (%s, %u thread%s, %.2f s)", vector_level_name(report->device.vector_level),
                   report->device.threads, plural(report->device.threads), summary->simulation->seconds);
    page_print(page, "\n");
}

static void print_ending(Page *page, const Summary *summary) {
    Ending ending = summary->simulation->ending;
    if (interruption())
        page_print(page, "The run was interrupted");
    else if (summary->simulation->target.kind == TARGET_TRACE || ending.status == 0)
        return;
    else if (ending.signal)
        page_print(page, "The program was ended by signal %d (%s)", ending.signal, strsignal(ending.signal));
    else
        page_print(page, "The program exited with status %d", ending.status);
    FOR_EACH(entry, &summary->report->kernels) {
        const KernelReport *kernel = entry->value;
        if (kernel->still_running) {
            page_print(page, " during a launch of ");
            print_kernel_name(page, kernel->name);
            page_print(page,
                       ", which is not counted.\n--timeout SECONDS shows where the warps of an endless kernel are");
            break;
        }
    }
    page_print(page, ".\n");
}

static void print_place(Page *page, const FindingPlace *place, SourceTexts *texts) {
    page_print(page, "  %s:%u", path_name(place->file), place->line);
    if (place->has_thread)
        page_print(page, ": thread (%u, %u, %u) of block (%u, %u, %u)", place->thread.x, place->thread.y,
                   place->thread.z, place->block.x, place->block.y, place->block.z);
    if (place->role)
        page_print(page, ": %s", place->role);
    page_print(page, "\n");
    const char *text = source_text(texts, (SourceLine){place->file, place->line});
    if (text) {
        page_print(page, "  %5u | ", place->line);
        page_end_line(page, STYLE_PLAIN, text);
    }
}

static void print_finding(Page *page, const FindingRecord *record, const Summary *summary) {
    const Finding *finding = &record->finding;
    page_print(page, "\n");
    page_print_styled(page, STYLE_ALARM, "%s", finding_kind_name(finding->kind));
    if (record->kernel) {
        page_print(page, " in ");
        print_kernel_name(page, record->kernel);
    }
    if (finding->count > 1)
        page_print(page, ", %s times", grouped(finding->count).text);
    page_print(page, ": %s\n", finding->message);
    u32 shown = summary->all ? finding->places.count : MIN(finding->places.count, PLACES_SHOWN);
    for (u32 i = 0; i < shown; i++)
        print_place(page, &finding->places.items[i], summary->texts);
    if (shown < finding->places.count)
        page_print(page, "  and %u more; --all shows them\n", finding->places.count - shown);
    if (finding->hint)
        page_print(page, "  hint: %s\n", finding->hint);
}

static void print_findings(Page *page, const Summary *summary) {
    const Map *findings = &summary->report->findings;
    u32 shown = 0;
    for (; shown < findings->count; shown++) {
        Page trial = {.rows = page->rows};
        print_finding(&trial, findings->items[shown].value, summary);
        if (shown > 0 && trial.rows > FINDING_ROWS && !summary->all)
            break;
        print_finding(page, findings->items[shown].value, summary);
    }
    u64 rest = findings->count - shown + summary->report->findings_left_out;
    if (rest)
        page_print(page, "\n%s more finding%s; %s\n", grouped(rest).text, plural(rest),
                   summary->all ? "gpusim keeps the first 1,000" : "--all shows them");
}

static void print_results(Page *page, const Summary *summary) {
    const ResultTally *results = summary->report->results;
    u64 identical = results[RESULT_IDENTICAL].launches, explained = results[RESULT_EXPLAINED].launches;
    u64 different = results[RESULT_DIFFERENT].launches, checked = identical + explained + different;
    if (!checked)
        return;
    page_print(page, "%sResults: ", summary->report->findings.count ? "\n" : "");
    if (identical == checked) {
        page_print_styled(page, STYLE_GOOD, "identical to the trace, bit for bit");
        page_print(page, " (%s bytes in %s launch%s)\n", grouped(results[RESULT_IDENTICAL].bytes).text,
                   grouped(checked).text, checked == 1 ? "" : "es");
        return;
    }
    page_print(page, "of %s launch%s, %s identical to the trace, %s with allowed differences, %s wrong\n",
               grouped(checked).text, checked == 1 ? "" : "es", grouped(identical).text, grouped(explained).text,
               grouped(different).text);
    u32 shown = 0;
    FOR_EACH(check, &summary->report->differences) {
        if (check->verdict == RESULT_EXPLAINED && (summary->all || shown++ < REMARKS_SHOWN)) {
            page_print(page, "  ");
            print_kernel_name(page, check->kernel);
            page_print(page, ": %s\n", check->message);
        }
    }
}

static bool lacks_source_lines(const Report *report) {
    FOR_EACH(entry, &report->kernels) {
        const KernelReport *kernel = entry->value;
        if (kernel->launches && kernel->lines.count && path_has_suffix(kernel->lines.items[0].at.file, ".ptx"))
            return true;
    }
    return false;
}

static void print_notes(Page *page, const Summary *summary) {
    const Simulation *simulation = summary->simulation;
    const Map *notes = &summary->report->notes;
    bool program = simulation->target.kind != TARGET_TRACE && summary->report->launches;
    if (notes->count || simulation->saved || program)
        page_print(page, "\n");
    u32 shown = summary->all ? notes->count : MIN(notes->count, REMARKS_SHOWN);
    for (u32 i = 0; i < shown; i++)
        page_print(page, "note: %s\n", notes->items[i].key);
    if (shown < notes->count)
        page_print(page, "note: %u more; --all shows them\n", notes->count - shown);
    if (program && lacks_source_lines(summary->report))
        page_print(page, "note: lines are those of the PTX, since the program was built without -lineinfo\n");
    if (program && summary->report->last_span_end_ns)
        time_print(page, summary->report);
    else if (program)
        page_print(page, "note: times that the program measures are the simulator's, and mean nothing about a GPU\n");
    if (simulation->saved)
        page_print(page, "%s\n", simulation->saved);
}

/* Its arrays get the rows that are left, up to `last_row`. */
static void print_kernel(Page *page, const KernelReport *kernel, const Summary *summary, u32 last_row) {
    kernel_print_summary(page, kernel, summary->report->device.burst_bytes, summary->all, summary->texts);
    if (counters_are_profiled(&kernel->total))
        profile_print(page, kernel, &summary->report->device.gpu, summary->texts);
    bool by_line = summary->simulation->request->shows_lines;
    arrays_print(page, kernel, last_row, summary->all || by_line, summary->texts);
    if (by_line)
        kernel_print_lines(page, kernel, summary->texts);
}

/* The busiest kernels get a summary each while there is room, and the others a row each. */
static void print_kernels(Page *page, const Summary *summary, u32 last_row) {
    enum { TABLE_FRAME = 3 }; /* its heading, and the row that counts what is left */
    const Request *request = summary->simulation->request;
    bool unbounded = summary->all || request->shows_lines || request->watched.count;
    KernelList kernels = kernels_by_work(summary->report);
    u32 next = 0;
    for (; next < kernels.count; next++) {
        u32 others = kernels.count - next - 1;
        u32 kept = others ? MIN(others + TABLE_FRAME, TABLE_ROWS) : 0;
        Page trial = {.rows = page->rows + kept};
        print_kernel(&trial, kernels.items[next], summary, last_row);
        if (trial.rows > last_row && !unbounded)
            break;
        print_kernel(page, kernels.items[next], summary, last_row - MIN(kept, last_row));
    }
    if (next < kernels.count) {
        kernel_print_row_heading(page);
        while (next < kernels.count && page->rows + 1 < last_row)
            kernel_print_row(page, kernels.items[next++]);
        if (next < kernels.count)
            page_print(page, "%s more kernel%s. ", grouped(kernels.count - next).text, plural(kernels.count - next));
        page_print(page, "--kernel NAME or --all gives the details.\n");
    }
    VEC_FREE(&kernels);
}

void summary_print(FILE *out, const Simulation *simulation, SourceTexts *texts) {
    const Report *report = &simulation->report;
    Summary summary = {simulation, report, texts, simulation->request->shows_all};
    Page page = page_on(out), notes = {0};
    if (simulation->request->quiet) {
        print_findings(&page, &summary);
        return;
    }
    if (report->errors.count && !report->launches && !report->findings.count)
        return; /* the errors say it all */
    if (simulation->target.kind != TARGET_TRACE)
        page_print(&page, "\n");
    print_headline(&page, &summary);
    print_ending(&page, &summary);
    print_findings(&page, &summary);
    print_results(&page, &summary);
    print_notes(&notes, &summary);
    if (json_object_get(report->study, "exploration"))
        exploration_print(&page, json_object_get(report->study, "exploration"), texts, summary.all);
    else if (simulation->request->session.audits_barriers)
        barriers_print(&page, json_object_get(report->study, "barrier_audit"));
    else if (json_object_get(report->study, "steps") && !simulation->request->graph_path)
        steps_print(&page, json_object_get(report->study, "steps"), texts, summary.all);
    else if (report->study || !options_study_one_launch(&simulation->request->session))
        print_kernels(&page, &summary, SCREEN_ROWS - MIN(notes.rows, SCREEN_ROWS));
    print_notes(&page, &summary);
}

/* One kernel's counters as text, at three lengths. */
#pragma once

#include "frontend/session/report.h"
#include "tools/gpusim/report/page.h"
#include "tools/gpusim/report/source_texts.h"

/* What starts each row of a kernel's summary. */
#define LABEL "  %-16s"

/* A row of the table that kernel_print_row_heading starts. */
void kernel_print_row_heading(Page *page);
void kernel_print_row(Page *page, const KernelReport *kernel);

/* About ten rows. With `all`, every line that diverges or wastes accesses is named, not just the worst. */
void kernel_print_summary(Page *page, const KernelReport *kernel, u32 burst_bytes, bool all, SourceTexts *texts);

/* A row for each source line. */
void kernel_print_lines(Page *page, const KernelReport *kernel, SourceTexts *texts);

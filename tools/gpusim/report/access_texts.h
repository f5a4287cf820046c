/* A census in the words of the source. */
#pragma once

#include "frontend/session/report.h"
#include "tools/gpusim/report/source_texts.h"

/* Gives the arrays of each kernel's census their "shape" and their lines a "text", or says in "text_left_out" why not.
 */
void access_texts_add(const Report *report, SourceTexts *texts);

/* Errors on standard error, as a compiler shows them. */
#pragma once

#include "frontend/session/report.h"

/* "FILE:LINE:COLUMN: error: MESSAGE", then the line and a caret. Returns the exit status for an error. */
int diagnose(const GsError *err);

/* The report's first few errors, or `all` of them. */
void diagnose_all(const Report *report, bool all);

/* What each command does once its line is parsed. main.c has the table; each returns the exit status. */
#pragma once

#include "tools/gpusim/request.h"

int command_run(Request *request);
int command_check(Request *request);
int command_profile(Request *request);
int command_explore(Request *request);
int command_steps(Request *request);
int command_graph(Request *request);
int command_record(Request *request);
int command_measure(Request *request);
int command_annotate(Request *request);
int command_compare(Request *request);
int command_gpus(Request *request);

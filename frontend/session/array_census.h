/* A launch's census, in the names of its source. */
#pragma once

#include "frontend/session/options.h"
#include "frontend/session/subject.h"
#include "sim/census/census.h"

typedef struct {
    Census *census;
    const char *watched[MAX_WATCHES]; /* as the user wrote each of its watches */
} ArrayCensus;

/* Splits NAME[INDEX]. A NAME alone is its element 0. */
GsStatus element_name_parse(const char *text, size_t *name_length, u64 *index, GsError *err);

/* Watches those of the request's elements whose arrays the launch has. The request must outlive the census. */
ArrayCensus array_census_start(const Subject *subject, const ExploreRequest *request);

/* Once the launch has ended. docs/json.md describes it. */
json_t *array_census_json(const ArrayCensus *counted, const Launch *launch, u64 launch_number);

/* Afterwards: a heat map, or null, for each array that it lists. */
json_t *array_census_heat_maps(const ArrayCensus *counted);

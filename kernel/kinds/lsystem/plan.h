/* What can be said of a fractal's run without drawing it: its file, its cost, and whether it fits. */
#ifndef BALE_KINDS_LSYSTEM_PLAN_H
#define BALE_KINDS_LSYSTEM_PLAN_H

#include "lsystem/fractal.h"

#include <bale/file.h>
#include <bale/fractal_run.h>

enum { BALE_SEGMENTS_PER_WRITE = 1 << 15 };

/* Of the whole, as far as its plan is known. The caller frees *result, even on failure. */
bale_status bale_describe_fractal(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                  bale_file_info **result);

/* In each of so many shards. */
size_t bale_parts_per_shard(const bale_fractal *fractal, const bale_fractal_run_options *options, uint64_t shards);

/* From the rules alone, since a depth that is far too great may not allow a graph to be built. */
bale_status bale_check_disk_for_depth(const bale_grammar *grammar, const bale_fractal_run_options *options);
bale_status bale_check_disk(const bale_fractal *fractal, const bale_fractal_run_options *options,
                            const bale_fractal_cost *cost);

void bale_warn_of_fields(const bale_fractal *fractal, const bale_fractal_run_options *options);
void bale_warn_of_drawing(const bale_fractal *fractal, const bale_fractal_run_options *options, const double bounds[6]);

#endif

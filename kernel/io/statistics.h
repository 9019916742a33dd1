/* /stats: a group for each statistic, with datasets that grow by a frame at a time. */
#ifndef BALE_IO_STATISTICS_H
#define BALE_IO_STATISTICS_H

#include "base/ledger.h"
#include "io/layout.h"
#include "io/series.h"

#include <bale/sink.h>

enum { BALE_MOST_SERIES_PER_STATISTIC = 7 };

extern const char *const bale_statistic_kinds[3];

/* A NULL dataset gives the group. */
bale_h5_path bale_statistic_path(const char *name, const char *dataset);

/* Estimates, in bytes. */
double bale_statistics_size(const bale_ledger_layout *layout, int64_t frames);
double bale_statistics_memory(const bale_ledger_layout *layout, int64_t frames);

/* Fills in the first of `series`, and returns how many. */
size_t bale_statistics_create(bale_h5 *h5, const bale_ledger_layout *layout, int64_t frames, bale_series *series);

/* Into the same series, which have begun the frame. */
void bale_statistics_put(bale_h5 *h5, const bale_series *series, const bale_frame *frame);

#endif

/* What can be said of a dataset's run from its sampler: its file, its size, and its warnings. */
#ifndef BALE_KINDS_DATASET_PLAN_H
#define BALE_KINDS_DATASET_PLAN_H

#include "dataset/sampler.h"

#include <bale/dataset.h>
#include <bale/file.h>

/* The caller frees *result, even on failure. */
bale_status bale_describe_dataset(const bale_sampler *sampler, const bale_job_options *options, bale_share share,
                                  uint64_t all_samples, bale_file_info **result);

/* Of one sample in the file: those that it surely takes, and a guess at them all. It may make the first sample. */
bale_status bale_estimate_sample_bytes(const bale_sampler *sampler, bool compress, double *least, double *likely);

void bale_warn_of_recipe(const bale_sampler *sampler, uint64_t all_samples, bale_warner warner);
void bale_warn_of_samples(const bale_sampler *sampler, const bale_sample_faults *faults, uint64_t clipped,
                          bale_warner warner);

#endif

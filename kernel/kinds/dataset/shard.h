/* One shard of a dataset, which may be all of it. Each thread makes whole samples. */
#ifndef BALE_KINDS_DATASET_SHARD_H
#define BALE_KINDS_DATASET_SHARD_H

#include "dataset/sampler.h"
#include "kinds/dataset/file.h"
#include "run/driver.h"

/* Only counts, so that two are added word by word. */
typedef struct {
    uint64_t samples, digest, clipped, rejected[BALE_REJECTION_COUNT];
} bale_dataset_sums;

typedef struct {
    /* Set by the owner. */
    const bale_sampler *sampler;
    const bale_dataset_options *options;
    bale_driver *driver;
    int threads;
    bale_file_info info;         /* with its share of the samples */
    bale_output *output;         /* or NULL */
    double done_before, planned; /* samples, for the progress */

    bale_dataset_sums sums;
    bale_sample_faults faults;
    bale_sample_faults *new_faults; /* by thread: since the last pause */
    uint64_t resumed_at;
    bale_dataset_file file;
    bale_request *arrays; /* by thread, and then by array */
    size_t *rooms;        /* likewise */
} bale_dataset_shard;

bale_status bale_run_dataset_shard(bale_dataset_shard *shard);

#endif

/** A whole run of a grammar, as `bale run` and `bale plan` do it. */
#ifndef BALE_FRACTAL_RUN_H
#define BALE_FRACTAL_RUN_H

#include <bale/fractal.h>
#include <bale/job.h>

/** Start from bale_fractal_run_defaults(): later versions may add members. */
typedef struct bale_fractal_run_options {
    bale_fractal_options fractal;
    const char *const *fields; /**< "index" and "parent" */
    size_t field_count;
    int64_t parts;      /**< 0 for one per 2^24 points */
    const char *output; /**< the file to write, or NULL for none */
    bool force;         /**< whether an existing file may be replaced */
    bool digest;        /**< compute the digest even with no file */
    void *context;      /**< passed to the next two, which may be NULL and run on the calling thread */
    void (*warn)(void *context, const char *warning);
    void (*progress)(void *context, double segments_done, double segments_planned);
    bale_job_options job;
    bool growth; /**< store every depth from 0, as the time steps of the file */
} bale_fractal_run_options;

/** Sizes are in bytes. */
typedef struct bale_fractal_cost {
    int64_t parts;
    double file_size, disk_free, memory_needed, memory_free;
} bale_fractal_cost;

typedef struct bale_fractal_result {
    bale_fractal_plan plan;  /**< with the counts of the shard; a line that is cut between parts counts in each */
    uint64_t segments_drawn; /**< in this call */
    bale_fractal_cost cost;
    double bounds[6];  /**< of the points as drawn; NaN if there are none */
    uint64_t digest;   /**< 0 unless a file was written or the digest was asked for */
    bool was_finished; /**< by an earlier run, which left nothing to resume */
} bale_fractal_result;

BALE_API bale_fractal_run_options bale_fractal_run_defaults(void);

/** What a run of a fractal would take. Succeeds even if it would not fit. options->fractal is not read. */
BALE_API bale_status bale_fractal_run_cost(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                           bale_fractal_cost *cost);

/** result may be NULL. The output is written as NAME.partial.vtkhdf and renamed on success. */
BALE_API bale_status bale_fractal_run(const bale_grammar *grammar, const bale_fractal_run_options *options,
                                      bale_fractal_result *result);

#endif

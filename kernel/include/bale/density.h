/** The density of an L-system or an IFS: a volume with the length of line, or the number of points, in each voxel. */
#ifndef BALE_DENSITY_H
#define BALE_DENSITY_H

#include <bale/fractal.h>
#include <bale/ifs.h>
#include <bale/job.h>

/** Start from bale_density_defaults(): later versions may add members. */
typedef struct bale_density_options {
    const bale_grammar *grammar; /**< or else the next */
    const bale_ifs *ifs;
    /** The volume covers any window. An IFS reads only that, the seed, the precision, the back end and the threads. */
    bale_fractal_options fractal;
    int64_t points;     /**< of an IFS; a million by default */
    int64_t voxels;     /**< along the longest side */
    const char *output; /**< the file to write, or NULL for none */
    bool force, digest; /**< as in bale_fractal_run_options, and so are the rest */
    void *context;
    void (*warn)(void *context, const char *warning);
    void (*progress)(void *context, double done, double planned);
    bale_job_options job;
} bale_density_options;

typedef struct bale_density_result {
    int64_t voxels[3];
    double voxel_size;
    double done; /**< about how many segments or points this call has added */
    double file_size;
    uint64_t digest;
    bool was_finished; /**< by an earlier run, which left nothing to resume */
    bale_precision precision;
    bale_backend backend;
    int threads;
} bale_density_result;

BALE_API bale_density_options bale_density_defaults(void);

/** result may be NULL. */
BALE_API bale_status bale_density_run(const bale_density_options *options, bale_density_result *result);

#endif

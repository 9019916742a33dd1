/* An output from its first byte to its final name, with its checkpoint, NAME.partial.checkpoint.
 *
 * A checkpoint has the run's identity and its prepass. Once the file has been begun, it also has a copy of HDF5's
 * metadata as they were at a flush, and then the writer's state. To resume is to put those metadata back and cut off
 * whatever came later. So data that were there at that flush must never be written again.
 *
 * A partial file that is not empty always has a checkpoint, and one that is empty has nothing to go on from. */
#ifndef BALE_STORE_OUTPUT_H
#define BALE_STORE_OUTPUT_H

#include "store/checkpoint/checkpoint.h"
#include "store/hdf5/h5.h"
#include "store/partial.h"

#include <bale/backend.h>
#include <bale/job.h>

typedef struct {
    /* Set by the owner. */
    const char *path;
    const char *input;    /* which the output must never replace */
    const char *identity; /* or NULL, for no checkpoints */
    bool force, resume;
    const char *changed_keys; /* of the identity, in which this run differs from the same one in format 1; or NULL */
    int compression_threads;  /* for a writer that runs on one thread; or 0 */
    bale_prepass prepass;
    uint64_t shard_count; /* if the work goes into shards, over which this file will be made */

    uint64_t format;   /* that the run began in */
    bool is_finished;  /* by an earlier run */
    bool is_continued; /* from a checkpoint, which gave the force and the shard count */
    bool has_file;     /* that checkpoint was made after the file was begun */
    bale_checkpoint saved;
    char *checkpoint;
    bale_partial partial;
    bale_file_store store;
    bale_h5 h5;
    bool is_open;
    bool is_ours;          /* this run wrote or resumed the partial file, and so may remove it */
    bool is_worth_keeping; /* after a failure */
} bale_output;

/* What --resume would find at a path, which may be NULL. All zeros if that is nothing. */
typedef struct {
    bale_precision precision;
    uint64_t format;
    bool has_data;
    bool has_sample_statistics; /* which a dataset of bale 0.1 lacks */
} bale_earlier_run;

bale_earlier_run bale_find_earlier_run(const char *path, const bale_job_options *options, bool force);

/* The default precision has changed since format 1, so such a run must be resumed in the one that it began in. */
static inline bale_precision bale_precision_in_format_1(bale_earlier_run run)
{
    return run.format == 1 ? run.precision : BALE_PRECISION_AUTO;
}

/* Locks the names, and looks for something to resume. End the output even if this fails. */
bale_status bale_output_claim(bale_output *output);

/* Saves it, or loads it from `saved`. */
void bale_serialize_prepass(bale_checkpoint *checkpoint, const bale_prepass *prepass);

/* A checkpoint from before the file is begun. */
bale_status bale_output_save_prepass(bale_output *output);

/* Opens `h5`, with room for so many bytes. If it has been reopened, the writer then loads its state from `saved`. */
bale_status bale_output_begin(bale_output *output, uint64_t bytes);

/* Claims disk space for the file to grow by so much. */
bale_status bale_output_reserve(bale_output *output, uint64_t more);

/* No thread may be writing. */
bale_status bale_output_checkpoint(bale_output *output, bale_serializer *serialize, void *context);

/* These two return the status that they are given, with its message, or else their own failure. The second gives the
 * file its name, or removes it if it has failed and is not worth keeping. */
bale_status bale_output_close(bale_output *output, bale_status status);
bale_status bale_output_end(bale_output *output, bale_status status);

#endif

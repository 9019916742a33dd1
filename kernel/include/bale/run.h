/** A whole run of a model, as `bale run` and `bale plan` do it. */
#ifndef BALE_RUN_H
#define BALE_RUN_H

#include <bale/job.h>
#include <bale/sink.h>
#include <bale/swarm.h>

enum { BALE_MAX_FIELDS = 128 };

/** Start from bale_run_defaults(): later versions may add members. */
typedef struct bale_run_options {
    bale_swarm_options swarm;
    const char *const *fields; /**< stored beside position and heading */
    size_t field_count;
    int64_t keep;     /**< store only the first so many turtles; 0 for all */
    int64_t parts;    /**< pieces for a parallel ParaView; 0 for one per 2^24 turtles */
    bool no_frames;   /**< store only statistics; turtles then run in batches, and every frame ends at the run's end */
    const char *init; /**< a file to read swarm.starts from, as --init does, or NULL */
    const char *output;    /**< the file to write, or NULL for none */
    bool force;            /**< whether an existing file may be replaced */
    bool digest;           /**< compute the digest even with no file */
    const bale_sink *sink; /**< also receives the frames, or NULL */
    void *context;         /**< passed to the next two, which may be NULL and run on the calling thread */
    void (*warn)(void *context, const char *warning);
    void (*progress)(void *context, double turtle_steps_done, double turtle_steps_planned);
    /** Likewise. It is given the last frame's statistics at the end, of all ranks and even if nothing
     *  was left to do. */
    void (*conclude)(void *context, const bale_statistic *statistics, size_t count);
    bale_job_options job;
} bale_run_options;

/** What a run will do. Sizes are in bytes, and are double because a plan may ask for more than 2^64. */
typedef struct bale_plan {
    int64_t turtles, steps, every, frames, kept, parts; /**< `every` is -N for `every log N` */
    int64_t first_turtle, all_turtles, all_kept;        /**< where a shard's turtles lie in the whole run */
    double timestep;
    uint64_t seed;
    bale_precision precision, store; /**< of the arithmetic, and of the rows that are stored */
    bale_backend backend;
    int threads;
    size_t field_count;
    bale_field fields[BALE_MAX_FIELDS];
    double memory_needed, memory_free;
    double file_size, disk_free; /**< disk_free is for the output's folder, or the current one */
    int64_t first_step;          /**< of frame 0, which is 0 except in a file from bale_swarm_save */
} bale_plan;

typedef struct bale_result {
    bale_plan plan;
    uint64_t turtle_steps; /**< of live turtles, in this call */
    uint64_t not_finite;   /**< turtles that end with a position or a frame that is NaN or infinite */
    uint64_t capped_moves; /**< that were cut short because they hit walls too often */
    uint64_t digest;       /**< of the stored numbers; 0 unless a file was written or the digest was asked for */
    bool was_finished;     /**< by an earlier run, which left nothing to resume */
    uint64_t running;      /**< turtles that had not stopped by the end, in a model that stops any */
    uint64_t strays;       /**< live turtles that ended on the wrong side of a wall, as after a `goto` */
    bool native;           /**< whether native code was running by the end; with MPI, on the first rank */
    uint64_t left_flow;    /**< turtles that `advect` stopped, because their flow was not finite */
} bale_result;

BALE_API bale_run_options bale_run_defaults(void);

/** Works out a run without doing it. Succeeds even if the run would not fit. */
BALE_API bale_status bale_run_plan(const bale_model *model, const bale_run_options *options, bale_plan *plan);

/** Runs a model. result may be NULL. The output is written as NAME.partial.vtkhdf and renamed on success; after a
 *  failure or a kill, that file holds the frames committed so far, and job.resume goes on with it. HDF5 may not be
 *  thread-safe, so keep other threads out of it during a run that writes. */
BALE_API bale_status bale_run(const bale_model *model, const bale_run_options *options, bale_result *result);

/** Writes the swarm as it is now, with its statistics, as a file of one frame. It has position, heading and those
 * fields. */
BALE_API bale_status bale_swarm_save(bale_swarm *swarm, const char *path, const char *const *fields, size_t field_count,
                                     bool force);

#endif

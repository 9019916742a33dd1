/** A swarm: many independent turtles that each run a model's program. Use one from one thread at a time. */
#ifndef BALE_SWARM_H
#define BALE_SWARM_H

#include <bale/batch.h>
#include <bale/model.h>
#include <bale/statistics.h>
#include <bale/table.h>
#include <stdint.h>

typedef struct bale_swarm bale_swarm;

/** Leaves a count as the model sets it. */
#define BALE_FROM_MODEL (-1)

/** A value for one of the model's `param`s. */
typedef struct bale_parameter {
    const char *name;
    int width; /**< 1 for a number, 3 for a vector */
    double value[3];
} bale_parameter;

/** Whether a model is compiled to machine code, which gives the same bits as the interpreter. */
typedef enum bale_native {
    BALE_NATIVE_AUTO, /**< in the background, once a swarm has run for a while */
    BALE_NATIVE_ON,   /**< before it starts, or else it fails */
    BALE_NATIVE_OFF
} bale_native;

/** "auto", "on" or "off"; NULL for any other number. */
BALE_API const char *bale_native_name(bale_native native);

/** Start from bale_swarm_defaults(): later versions may add members. */
typedef struct bale_swarm_options {
    int64_t turtles, steps, every; /**< each BALE_FROM_MODEL by default; steps and every are for bale_run */
    bool has_seed;                 /**< whether seed replaces the model's */
    uint64_t seed;
    bale_precision precision; /**< of the arithmetic; by default the model's, or else f64 */
    const bale_parameter *parameters;
    size_t parameter_count;
    uint64_t first_id;        /**< ids count up from here, so that a swarm can be a slice of a larger one */
    bool keep_travelled;      /**< keep `travelled` even though the model does not read it */
    bool keep_unwrapped;      /**< the same for `unwrapped` */
    const bale_table *starts; /**< first values, as for --init, which set the number of turtles; or NULL */
    bale_backend backend;
    int threads;          /**< 0 for OpenMP's default; with 1, OpenMP is never called */
    bale_precision store; /**< of what bale_run writes and gives a sink; by default the model's, or else `precision` */
    bale_native native;
} bale_swarm_options;

BALE_API bale_swarm_options bale_swarm_defaults(void);

/** Makes the turtles and runs step 0: the `var`s and `start`. options may be NULL. The caller frees *swarm. */
BALE_API bale_status bale_swarm_create(const bale_model *model, const bale_swarm_options *options, bale_swarm **swarm);

/** Accepts NULL. */
BALE_API void bale_swarm_free(bale_swarm *swarm);

/** Runs that many more steps. How the steps are divided among calls changes no bit. */
BALE_API bale_status bale_swarm_step(bale_swarm *swarm, int64_t steps);

/** The same, but it asks `should_stop` about ten times a second, on the calling thread. Once that returns true, it ends
 * the step in hand and returns BALE_STOPPED, and the swarm can go on later. Only a step that gets no further for three
 *  seconds, as in an endless loop, is given up. After that, or any other failure, the swarm takes no more steps. */
BALE_API bale_status bale_swarm_step_until(bale_swarm *swarm, int64_t steps, bool (*should_stop)(void *context),
                                           void *context);

/** Changes `param`s for the steps to come. Those that are worked out from them follow, and so do walls, shapes and
 * tables. The number of turtles and the seed stay. It refuses, and changes nothing, if that would change the timestep
 * or the bins of a statistic, or move a wall past a turtle. */
BALE_API bale_status bale_swarm_set(bale_swarm *swarm, const bale_parameter *parameters, size_t count);

/** The present value of a `param`. */
BALE_API bale_status bale_swarm_get(const bale_swarm *swarm, const char *name, bale_parameter *parameter);

/** The model's statistics now, in the order written. They last until the next such call, or the swarm is freed.
 *  The cells of a volume last only until the next step. */
BALE_API bale_status bale_swarm_statistics(bale_swarm *swarm, const bale_statistic **statistics, size_t *count);

/** Moves so far that were cut short because they hit walls too often. */
BALE_API uint64_t bale_swarm_capped_moves(const bale_swarm *swarm);

/** Turtles so far that `advect` has stopped, because their flow was not finite. */
BALE_API uint64_t bale_swarm_left_flow(const bale_swarm *swarm);

BALE_API size_t bale_swarm_size(const bale_swarm *swarm);
BALE_API int64_t bale_swarm_steps_done(const bale_swarm *swarm);

/** Numbers per turtle in a field, or 0 if there is no such field. The fields are every `var`, `position`, `heading`,
 *  `left`, `up`, `quaternion` (w, x, y, z), `stopped`, `travelled` and `unwrapped`. */
BALE_API int bale_swarm_field_width(const bale_swarm *swarm, const char *field);

/** Copies a field of turtles [first, first + count) into rows[count][width]. */
BALE_API bale_status bale_swarm_read(const bale_swarm *swarm, const char *field, size_t first, size_t count,
                                     double *rows);

/** The swarm's own columns for a field, to read with no copy. A number has only `x`. They show every later step, and
 * last until the swarm is freed. A field that is worked out when it is read, such as `quaternion`, gives
 * BALE_EUNSUPPORTED. A swarm whose turtles can stop keeps them in order from then on, and so no longer gains from those
 * that have. */
BALE_API bale_status bale_swarm_view(bale_swarm *swarm, const char *field, bale_vectors *columns);

/** Sets a field of turtles [first, first + count) from rows[count][width]. On failure nothing has changed.
 *  Frames stay orthonormal: `heading` acts as `face` does, `left` and `up` roll the turtle as near to the direction
 *  as it can get, and `quaternion` replaces the frame. A compass turtle takes only `heading` of these. */
BALE_API bale_status bale_swarm_write(bale_swarm *swarm, const char *field, size_t first, size_t count,
                                      const double *rows);

#endif

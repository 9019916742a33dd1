/* A fractal, and the interface of the methods that draw one: instancing/, batched/ (which also serves the string
 * method) and the reference. Nothing outside a method's folder knows what it keeps. */
#ifndef BALE_LSYSTEM_FRACTAL_H
#define BALE_LSYSTEM_FRACTAL_H

#include "base/members.h"
#include "base/memory.h"
#include "base/share.h"
#include "lsystem/output/writer.h"
#include "lsystem/plan/estimate.h"
#include "lsystem/selection/tasks.h"

typedef struct bale_fractal_method bale_fractal_method;

struct bale_fractal {
    bale_fractal_plan plan;
    bale_rules rules;
    bale_size_estimate estimate; /* these two, once they have been needed */
    bale_subtree_sizes sizes;
    uint64_t polygon_points;
    uint64_t seek_cost;  /* steps that it takes a cursor to get to a segment */
    bool has_one_radius; /* which is the initial one, since no symbol changes it */
    bool took_f64;       /* because f32 was too coarse, with no precision asked for */
    const bale_fractal_method *method;
    void *state; /* the method's, or NULL if the fractal has only been estimated */
};

/* How one rank among several takes part in a counting pass. All but the share may be left out. */
typedef struct {
    bale_share share; /* it takes every so many chunks */
    bale_pause pause;
    bale_status (*adopt)(void *context, const bale_prepass *prepass); /* first, to fill in what a checkpoint has */
    bale_status (*allreduce)(void *context, bale_status status);      /* at each pause, and after its share of a pass */
    void (*progress)(void *context, double segments_done);
    bale_status (*restart_in_f64)(void *context); /* before the prepass is freed, and all is done again */
    void *context;
    double room; /* for so many points of a selection; or 0 */
} bale_counting_pass;

typedef struct {
    uint64_t line;
    bool starts_line;
} bale_location;

enum { BALE_LEAST_PIECE = 4096 }; /* segments that a cursor's piece has room for */

/* A cursor can start drawing at any segment or polygon. Each thread has one, which starts as zeros. */
typedef struct {
    size_t size;
    bale_status (*open)(void *cursor, const bale_fractal *fractal);
    void (*close)(void *cursor); /* even if that fails; may be NULL */
    bale_location (*locate)(void *cursor, uint64_t segment);
    /* Segments [first, end) of one part, into a piece that has been begun. It hands that over. */
    bale_status (*draw_segments)(void *cursor, bale_piece_writer *writer, uint64_t first, uint64_t end);
    /* Adds polygons [first, end) of the range, and counts the vertices of those before them. */
    bale_status (*draw_polygons)(void *cursor, bale_piece_writer *writer, uint64_t first, uint64_t end,
                                 uint64_t *vertices_before);
} bale_cursor_type;

struct bale_fractal_method {
    size_t size; /* of its state, which starts as zeros */
    bale_status (*build)(bale_fractal *fractal, const bale_fractal_options *options);
    void (*free)(void *state);
    /* `share` is that of the first part. */
    bale_status (*divide)(const bale_fractal *fractal, bale_share share, bale_part *parts, size_t count);
    /* Until the job is done, or its pause is due. */
    bale_status (*draw)(bale_draw_job *job);

    /* The rest may be NULL. */
    const bale_cursor_type *cursor; /* with which those two are bale_divide_evenly and bale_draw_ranges */
    double (*memory)(const bale_fractal *fractal);
    const bale_string *(*string)(const bale_fractal *fractal); /* as far as it has been derived */

    /* For a method whose plan is complete only after a counting pass. That pass finds the bounds too, and the second
     * gives those of a division, or with NULL of the whole. */
    bale_status (*count)(bale_fractal *fractal, const bale_counting_pass *counting);
    void (*recall_bounds)(const bale_fractal *fractal, const bale_division *division, double bounds[6]);

    /* For a method that knows its extent without drawing. The first finds the farthest point along each direction,
     * which is finite and not zero. The second gives at least the size of any coordinate, and seldom twice that. */
    bale_status (*search_supports)(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                   double (*points)[3]);
    bale_status (*bound_coordinates)(const bale_fractal *fractal, double *largest);

    /* For a method that can skip what is not selected. The tasks come with their fractal and their selection. */
    bale_status (*plan_pruning)(bale_drawing_tasks *tasks, double most);
    bale_status (*prune)(const bale_drawing_tasks *tasks, size_t task, const bale_drawing_reader *reader);
};

void bale_free_method(const bale_fractal *fractal);

static inline bool bale_selects(const bale_fractal_options *options)
{
    return options->has_window || options->detail != 0;
}

/* These put another method in front of that of a fractal that has been built. It then draws only what the options
 * select, if that has room; or every depth up to its own. */
bale_status bale_select(bale_fractal *fractal, const bale_fractal_options *options, double room);
bale_status bale_add_growth(bale_fractal *fractal, const bale_fractal_options *options);

extern const bale_fractal_method bale_instancing_method, bale_batched_method, bale_reference_method;

/* Close it even if this fails. */
bale_status bale_open_cursor(const bale_fractal *fractal, void **cursor);
void bale_close_cursor(const bale_fractal *fractal, void *cursor);

bale_status bale_divide_evenly(const bale_fractal *fractal, bale_share share, bale_part *parts, size_t count);
bale_status bale_draw_ranges(bale_draw_job *job);

/* For a method with a cursor, whose plan has the counts of the whole: narrows its segments and lines to any range. */
bale_status bale_plan_range(bale_fractal *fractal, const bale_fractal_options *options);

/* bale_fractal_create, with a granularity. `compiled` may be the grammar's program, which must outlast the fractal. */
bale_status bale_fractal_make(const bale_grammar *grammar, const bale_rule_program *compiled,
                              const bale_fractal_options *options, bale_granularity granularity,
                              bale_fractal **fractal);

/* The same in two stages. The first binds the options, chooses the method and refuses what is too large; free *fractal
 * even if it fails. The second works in f32 unless a precision is asked for, and starts again in f64 if that proves too
 * coarse. */
bale_status bale_fractal_begin(const bale_grammar *grammar, const bale_fractal_options *options,
                               bale_fractal **fractal);
bale_status bale_fractal_build(bale_fractal *fractal, const bale_fractal_options *options,
                               const bale_counting_pass *counting);

/* Whether the numbers of a precision, within those bounds, are no further apart than a length. */
bool bale_resolves(bale_precision precision, const double bounds[6], double length);

static inline double bale_mean_length(const bale_fractal_plan *plan)
{
    return plan->all_segments ? plan->length / (double)plan->all_segments : 0;
}

/* Whether a precision is so coarse that the user must be warned. */
static inline bool bale_is_coarse(bale_precision precision, const double bounds[6], double mean_length)
{
    return !bale_resolves(precision, bounds, mean_length / 4);
}

/* The book's trees give widths in pixels and lengths near 1, so as tubes they are one lump. The widest radius is judged
 * by that of the first lines, which have the trunk. */
void bale_warn_of_widths(const bale_fractal *fractal, const double bounds[6], bale_warner warner);

/* The precision, the threads and the back end. */
bale_status bale_resolve_options(bale_fractal_plan *plan, const bale_fractal_options *options);

/* Refuses a depth that has more levels than can be followed. */
bale_status bale_check_levels(const bale_rules *rules);

/* The method and its reason. If that is batches, it may leave the estimate for later, since a small fractal needs none.
 */
bale_status bale_choose_method(bale_fractal *fractal, const bale_fractal_options *options);

/* Makes the estimate if there is none yet, and refuses a fractal that it shows to be too large. */
bale_status bale_need_estimate(bale_fractal *fractal);

static inline bale_status bale_draw(bale_draw_job *job)
{
    if (job->reached == 0)
        bale_clear_bounds(job->bounds);
    return job->fractal->method->draw(job);
}

/* bale_fractal_draw on the calling thread alone, so that lines come in order, and so do polygons. */
bale_status bale_draw_in_order(const bale_fractal *fractal, const bale_fractal_sink *sink);

/* Divides a shard into so many parts. Free the division even if this fails. */
bale_status bale_fractal_divide(const bale_fractal *fractal, bale_share shard, size_t count, bool finds_parents,
                                bale_division *division);

static inline uint64_t bale_end_segment(const bale_fractal *fractal)
{
    return fractal->plan.first_segment + fractal->plan.segments;
}

/* Of the whole fractal. */
static inline void bale_plan_counts(bale_fractal *fractal, bale_counts counts)
{
    bale_fractal_plan *plan = &fractal->plan;
    plan->segments = plan->all_segments = counts.segments;
    plan->lines = counts.lines;
    plan->polygons = counts.polygons;
    plan->points = bale_saturated_sum(counts.segments + counts.lines, counts.vertices);
    fractal->polygon_points = counts.vertices;
}

/* Of what such a method draws, which is numbered from 0. */
static inline void bale_plan_selected_counts(bale_fractal *fractal, bale_counts counts)
{
    const uint64_t all = fractal->plan.all_segments;
    bale_plan_counts(fractal, counts);
    fractal->plan.all_segments = all;
    fractal->plan.first_segment = 0;
}

/* A polygon belongs to the range in which it opens. Those after the last segment go with that. */
static inline bool bale_is_past_range(const bale_fractal *fractal, uint64_t segments_before)
{
    const bool has_last = bale_end_segment(fractal) == fractal->plan.all_segments &&
                          (fractal->plan.segments > 0 || fractal->plan.all_segments == 0);
    return segments_before >= bale_end_segment(fractal) && !has_last;
}

static inline bool bale_is_in_range(const bale_fractal *fractal, const bale_polygon *polygon)
{
    return polygon->segments_before >= fractal->plan.first_segment &&
           !bale_is_past_range(fractal, polygon->segments_before);
}

#endif

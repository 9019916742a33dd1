/* The method of a fractal's growth: the fractals of every depth, each as one part. It stands in front of the deepest.
 * The others are made again when their turn comes, so that memory does not grow with their number. */
#include "base/interrupt.h"
#include "lsystem/fractal.h"

#include <stdlib.h>

enum { STEP_SHIFT = 40 }; /* a job has reached a step, and below that a place in it */

typedef struct {
    bale_fractal deepest;
    bale_fractal_options options;
    bale_counts *counts; /* by step */
} growth_state;

static void release(void *state)
{
    growth_state *own = state;
    bale_free_method(&own->deepest);
    free(own->counts);
}

/* *made is for the caller to free. */
static bale_status make_step(const growth_state *own, int64_t depth, bale_fractal *step, bale_fractal **made)
{
    bale_fractal_options options = own->options;
    options.depth = depth;
    *made = NULL;
    BALE_TRY(bale_check_interrupt());
    if (depth < own->deepest.plan.depth)
        BALE_TRY(bale_fractal_create(own->deepest.rules.system.grammar, &options, made));
    *step = *made ? **made : own->deepest;
    return BALE_OK;
}

static bale_status divide(const bale_fractal *fractal, bale_share share, bale_part *parts, size_t count)
{
    const growth_state *own = fractal->state;
    if (share.count != count || count != (size_t)fractal->plan.depth + 1)
        return bale_fail(BALE_EUNSUPPORTED, "a growth can only be drawn with a part for each depth");
    bale_counts before = {0};
    for (size_t i = 0; i < count; before = bale_sum_of_counts(before, own->counts[i++]))
        parts[i] = (bale_part){before.segments,
                               own->counts[i].segments,
                               before.lines,
                               own->counts[i].lines,
                               .polygons = own->counts[i].polygons,
                               own->counts[i].vertices};
    return BALE_OK;
}

typedef struct {
    const bale_draw_job *job;
    size_t step;
} step_drawing;

static bale_status take_piece(void *context, const bale_piece *piece)
{
    const step_drawing *d = context;
    bale_piece shifted = bale_shift_piece(piece, d->job->division, d->step);
    shifted.first_segment += d->job->division->parts[d->step].first_segment;
    return d->job->sink->take(d->job->sink->context, &shifted);
}

static bale_status draw_step(bale_draw_job *job, size_t number, bale_fractal *step)
{
    const bale_fractal_plan *plan = &job->fractal->plan;
    const uint64_t before = job->division->parts[number].first_segment;
    step->plan.has_radius = plan->has_radius;
    step->plan.has_color = plan->has_color;
    step->plan.deepest = plan->deepest;
    bale_division division;
    const bale_fractal_sink sink = {&(step_drawing){job, number}, take_piece, job->sink->index, job->sink->parent};
    bale_draw_job own = {step,
                         &division,
                         &sink,
                         .piece_segments = job->piece_segments,
                         .finds_bounds = true,
                         .pause = job->pause,
                         job->reached - (number << STEP_SHIFT),
                         job->segments_done - before};
    bale_clear_bounds(own.bounds);
    bale_status status = bale_fractal_divide(step, bale_sole_share, 1, sink.parent, &division);
    if (status == BALE_OK)
        status = bale_draw(&own);
    bale_division_free(&division);
    bale_widen_bounds(job->bounds, own.bounds);
    job->segments_done = before + own.segments_done;
    job->reached = own.is_done ? (number + 1) << STEP_SHIFT : (number << STEP_SHIFT) + own.reached;
    return status;
}

static bale_status draw(bale_draw_job *job)
{
    do {
        const size_t number = job->reached >> STEP_SHIFT;
        bale_fractal step;
        bale_fractal *made = NULL;
        BALE_TRY(make_step(job->fractal->state, (int64_t)number, &step, &made));
        const bale_status status = draw_step(job, number, &step);
        bale_fractal_free(made);
        BALE_TRY(status);
        if (job->progress)
            job->progress(job->context, (double)job->segments_done);
        job->is_done = job->reached >> STEP_SHIFT == job->division->count;
    } while (!job->is_done && !bale_is_due(job->pause));
    return BALE_OK;
}

static const bale_fractal_method growth_method = {sizeof(growth_state), NULL, release, divide, .draw = draw};

bale_status bale_add_growth(bale_fractal *fractal, const bale_fractal_options *options)
{
    bale_fractal_plan *plan = &fractal->plan;
    growth_state *own = calloc(1, sizeof *own);
    if (!own)
        return bale_out_of_memory();
    *own = (growth_state){*fractal, *options, calloc((size_t)plan->depth + 1, sizeof *own->counts)};
    own->options.precision = plan->precision;
    fractal->state = own;
    fractal->method = &growth_method;
    bale_counts sum = {0};
    for (int64_t depth = 0; depth <= plan->depth; depth++) {
        bale_fractal step;
        bale_fractal *made = NULL;
        BALE_TRY(own->counts ? make_step(own, depth, &step, &made) : bale_out_of_memory());
        bale_fractal_free(made);
        own->counts[depth] =
            (bale_counts){step.plan.segments, step.plan.lines, step.plan.polygons, step.polygon_points};
        if (step.plan.points > INT32_MAX)
            return bale_fail(BALE_EARGUMENT,
                             "a step of --growth must have fewer than 2^31 points; the greatest depth that fits is %d, "
                             "and a larger --detail fits more",
                             (int)depth - 1);
        sum = bale_sum_of_counts(sum, own->counts[depth]);
        plan->has_radius |= step.plan.has_radius;
        plan->has_color |= step.plan.has_color;
        plan->deepest = BALE_MAX(plan->deepest, step.plan.deepest);
    }
    bale_plan_selected_counts(fractal, sum);
    return BALE_OK;
}

/* The method of a fractal with a window or a detail. It stands in front of the method that draws the whole. A counting
 * pass finds what each task selects, and each can then be drawn straight into its place. */
#include "base/text.h"
#include "lsystem/fractal.h"
#include "lsystem/selection/selector.h"

#include <stdlib.h>

#define MOST_POINTS 1e13 /* which take days to count */
enum { QUICKLY_COUNTED = 1 << 24 };

typedef struct {
    bale_counts own, before;
    double bounds[6];
} task_counts;

typedef struct {
    bale_fractal whole;
    bale_drawing_tasks tasks;
    task_counts *counts; /* by task, and one more for their sum */
} selection_state;

static void release(void *state)
{
    selection_state *own = state;
    bale_free_method(&own->whole);
    bale_tasks_free(&own->tasks);
    free(own->counts);
}

static bale_status select_into(const selection_state *own, size_t task, const bale_draw_job *job,
                               const bale_piece pieces[2], task_counts *found)
{
    bale_selector selector;
    bale_status status = bale_selector_open(&selector, &own->tasks.selection, job, pieces[0], pieces[1]);
    bale_clear_bounds(found->bounds);
    status = bale_selector_close(&selector, status == BALE_OK ? bale_select_task(&selector, &own->tasks, task) : status,
                                 found->bounds);
    found->own = selector.counts;
    return status;
}

static bale_status count_task(void *state, size_t task, int thread)
{
    (void)thread;
    const selection_state *own = state;
    return select_into(own, task, &(bale_draw_job){&own->whole, .finds_bounds = true},
                       (bale_piece[]){{0}, {.polygons = true}}, &own->counts[task]);
}

static uint64_t points_of(bale_counts counts) { return counts.segments + counts.lines + counts.vertices; }

/* The first task whose middle lies in that share of the points, or after it. */
static size_t first_task_of(const selection_state *own, bale_share share)
{
    const uint64_t start = bale_share_start(points_of(own->counts[own->tasks.count].before), share);
    size_t low = share.index < share.count ? 0 : own->tasks.count;
    for (size_t high = own->tasks.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (points_of(own->counts[middle].before) + points_of(own->counts[middle].own) / 2 < start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bale_status divide(const bale_fractal *fractal, bale_share share, bale_part *parts, size_t count)
{
    const selection_state *own = fractal->state;
    for (bale_part *part = parts; part < parts + count; part++) {
        const size_t first_task = first_task_of(own, share);
        share.index++;
        const size_t end_task = first_task_of(own, share);
        const bale_counts first = own->counts[first_task].before;
        const bale_counts end = own->counts[end_task].before;
        *part = (bale_part){first.segments,
                            end.segments - first.segments,
                            first.lines,
                            end.lines - first.lines,
                            .polygons = end.polygons - first.polygons,
                            end.vertices - first.vertices,
                            .first_chunk = first_task,
                            end_task};
    }
    return BALE_OK;
}

static void recall_bounds(const bale_fractal *fractal, const bale_division *division, double bounds[6])
{
    const selection_state *own = fractal->state;
    const size_t end = division ? division->parts[division->count - 1].end_chunk : own->tasks.count;
    bale_clear_bounds(bounds);
    for (size_t i = division ? division->parts->first_chunk : 0; i < end; i++)
        bale_widen_bounds(bounds, own->counts[i].bounds);
}

static bale_status draw_task(void *context, size_t task, int thread)
{
    const bale_draw_job *job = context;
    const selection_state *own = job->fractal->state;
    const bale_division *division = job->division;
    const bale_part *part = bale_part_of_chunk(division, task);
    const bale_counts now = own->counts[task].before;
    const bale_counts first = own->counts[part->first_chunk].before;
    const bale_piece pieces[] = {
        bale_line_piece(division, part, now.segments, now.lines - first.lines),
        bale_polygon_piece(division, part, now.polygons - first.polygons, now.vertices - first.vertices)};
    if (thread == 0 && job->progress)
        job->progress(job->context, (double)(now.segments - division->parts->first_segment));
    return points_of(own->counts[task].own) ? select_into(own, task, job, pieces, &(task_counts){.own = {0}}) : BALE_OK;
}

static bale_status draw(bale_draw_job *job)
{
    const selection_state *own = job->fractal->state;
    const bale_part *parts = job->division->parts;
    const size_t end = parts[job->division->count - 1].end_chunk;
    size_t next = parts->first_chunk + job->reached;
    BALE_TRY(bale_parallel_for_from(&next, end, job->fractal->plan.threads, draw_task, job, job->pause));
    job->reached = next - parts->first_chunk;
    job->segments_done = own->counts[next].before.segments - parts->first_segment;
    job->is_done = next == end;
    recall_bounds(job->fractal, job->division, job->bounds);
    return BALE_OK;
}

static double memory(const bale_fractal *fractal)
{
    const bale_fractal *whole = &((const selection_state *)fractal->state)->whole;
    return whole->method->memory ? whole->method->memory(whole) : 0;
}

static const bale_fractal_method selection_method = {
    sizeof(selection_state), NULL, release, divide, draw, .memory = memory, .recall_bounds = recall_bounds};

static bale_status count_all(bale_fractal *fractal, selection_state *own)
{
    if (!(own->counts = calloc(own->tasks.count + 1, sizeof *own->counts)))
        return bale_out_of_memory();
    BALE_TRY(bale_parallel_for(own->tasks.count, fractal->plan.threads, count_task, own));
    for (size_t i = 0; i < own->tasks.count; i++)
        own->counts[i + 1].before = bale_sum_of_counts(own->counts[i].before, own->counts[i].own);
    bale_plan_selected_counts(fractal, own->counts[own->tasks.count].before);
    return BALE_OK;
}

bale_status bale_select(bale_fractal *fractal, const bale_fractal_options *options, double room)
{
    const bale_fractal whole = *fractal;
    const double most = room > 0 ? fmin(room, MOST_POINTS) : MOST_POINTS;
    bale_selection selection;
    BALE_TRY(bale_make_selection(options->has_window ? options->window : NULL, options->detail, &selection));
    selection_state *own = calloc(1, sizeof *own);
    if (!own)
        return bale_out_of_memory();
    own->whole = whole;
    fractal->state = own;
    fractal->method = &selection_method;
    BALE_TRY(bale_plan_tasks(&own->whole, &selection, most, &own->tasks));
    const double points = own->tasks.points;
    if (options->may_estimate && points > QUICKLY_COUNTED) {
        bale_plan_selected_counts(fractal, (bale_counts){.segments = (uint64_t)fmin(points, 0x1p62), .lines = 1});
        fractal->plan.is_estimate = true;
        return BALE_OK;
    }
    if (points > most)
        return bale_fail(
            BALE_EARGUMENT, "with this %s, %s has about %.2g points, but only about %.2g %s; --detail %.3g would fit",
            bale_spell_options(options->detail > 0 ? "--detail" : "--window"), whole.rules.system.grammar->source.name,
            points, most, most < MOST_POINTS ? "fit on the disk" : "can be counted", own->tasks.fitting_detail);
    return count_all(fractal, own);
}

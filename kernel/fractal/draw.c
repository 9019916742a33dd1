#include "fractal/draw.h"

#include "base/memory.h"

#include <stdlib.h>

enum { STRETCHES_PER_THREAD = 16, SEGMENTS_PER_LEVEL = 1 << 10, SHORTEST_STRETCH = 1 << 14, LONGEST_STRETCH = 1 << 21 };

/* The work goes part by part, and in each a unit for every segment comes before one for every polygon. */
typedef struct {
    const bale_draw_job *job;
    uint64_t first, end, stretch; /* in units */
    bale_placer **placers;        /* by thread, once it has needed one */
    _Atomic uint64_t segments_done;
} shared_work;

static uint64_t first_unit(const bale_part *part) { return part->first_segment + part->first_polygon; }

static const bale_part *part_with(const bale_division *division, uint64_t unit)
{
    size_t low = 0;
    for (size_t high = division->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(first_unit(&division->parts[middle]) <= unit ? &low : &high) = middle;
    }
    return &division->parts[low];
}

/* Segments [first, end), which lie in one part. */
static bale_status draw_segments(bale_placer *placer, const bale_part *part, uint64_t first, uint64_t end)
{
    bale_pen *pen = &placer->pen;
    const bale_fractal *fractal = pen->job->fractal;
    const bool starts_part = first == part->first_segment;
    uint64_t lines_before = 0;
    if (!starts_part) {
        const bale_location at = bale_locate(fractal, &placer->seeker, first);
        lines_before = at.line - part->first_line + !at.starts_line;
    }
    bale_pen_begin(pen, (bale_piece){.cut = starts_part && part->cut,
                                     .part = (size_t)(part - pen->job->division->parts),
                                     .first_segment = first,
                                     .first_point = part->first_point + first - part->first_segment + lines_before,
                                     .first_cell = part->first_cell + lines_before});
    const bool by_reference = fractal->plan.backend == BALE_BACKEND_REFERENCE;
    return by_reference ? bale_copy_reference_segments(pen, first, end) : bale_place_segments(placer, first, end);
}

static bale_status prepare(const shared_work *shared, int thread)
{
    const bale_fractal *fractal = shared->job->fractal;
    bale_placer *placer = shared->placers[thread] = bale_allocate_aligned(1, sizeof *placer);
    if (!placer)
        return bale_out_of_memory();
    *placer =
        (bale_placer){.finder.fractal = fractal, .blocks = calloc(fractal->block_count + 1, sizeof(bale_point_block))};
    if (!placer->blocks)
        return bale_out_of_memory();
    BALE_TRY(bale_pen_open(&placer->pen, shared->job, BALE_LARGEST_BLOCK));
    BALE_TRY(bale_prepare_locating(fractal, &placer->walk));
    return bale_prepare_locating(fractal, &placer->seeker);
}

static void dismiss(bale_placer *placer, double bounds[6])
{
    bale_pen_close(&placer->pen, bounds);
    bale_walk_free(&placer->walk);
    bale_walk_free(&placer->seeker);
    for (size_t i = 0; placer->blocks && i < placer->finder.fractal->block_count; i++)
        free(placer->blocks[i].memory);
    free(placer->blocks);
    bale_polygon_finder_free(&placer->finder);
    free(placer);
}

static bale_status draw_stretch(void *context, size_t number, int thread)
{
    shared_work *shared = context;
    const bale_draw_job *job = shared->job;
    BALE_TRY(shared->placers[thread] ? BALE_OK : prepare(shared, thread));
    uint64_t unit = shared->first + number * shared->stretch;
    for (uint64_t left = BALE_MIN(shared->stretch, shared->end - unit), count = 0; left > 0;
         unit += count, left -= count) {
        const bale_part *part = part_with(job->division, unit);
        const uint64_t place = unit - first_unit(part);
        if (place < part->segments) {
            count = BALE_MIN(left, part->segments - place);
            BALE_TRY(draw_segments(shared->placers[thread], part, part->first_segment + place,
                                   part->first_segment + place + count));
            shared->segments_done += count;
        } else {
            const uint64_t polygon = part->first_polygon + place - part->segments;
            count = BALE_MIN(left, part->segments + part->polygons - place);
            BALE_TRY(bale_draw_polygons(shared->placers[thread], part, polygon, polygon + count));
        }
    }
    job->fractal->kernels->finish();
    if (thread == 0 && job->progress)
        job->progress(job->context, (double)shared->segments_done);
    return BALE_OK;
}

static uint64_t stretch_for(const bale_fractal *fractal, uint64_t units)
{
    const uint64_t height = fractal->graph.nodes ? fractal->graph.nodes[fractal->graph.root].height : 0;
    /* Walking to a stretch takes a step for each level, which must not outweigh drawing it. */
    const uint64_t shortest = BALE_MAX(SHORTEST_STRETCH, height * SEGMENTS_PER_LEVEL);
    const uint64_t even = BALE_MIN(units / ((uint64_t)fractal->plan.threads * STRETCHES_PER_THREAD), LONGEST_STRETCH);
    return BALE_MAX(even, shortest);
}

static bale_status draw_units(bale_draw_job *job)
{
    const int threads = job->fractal->plan.threads;
    const bale_part *last = &job->division->parts[job->division->count - 1];
    const uint64_t first = first_unit(job->division->parts) + job->reached;
    const uint64_t units = first_unit(last) + last->segments + last->polygons - first;
    shared_work shared = {job,
                          first,
                          first + units,
                          stretch_for(job->fractal, units),
                          calloc((size_t)threads, sizeof(bale_placer *)),
                          job->segments_done};
    if (!shared.placers)
        return bale_out_of_memory();
    const size_t count = BALE_DIVIDE_UP(units, shared.stretch);
    size_t next = 0;
    const bale_status status = bale_share_out_from(&next, count, threads, draw_stretch, &shared, job->pause);
    for (int thread = 0; thread < threads; thread++)
        if (shared.placers[thread])
            dismiss(shared.placers[thread], job->bounds);
    free((void *)shared.placers);
    job->is_done = next == count;
    job->reached += job->is_done ? units : next * shared.stretch;
    job->segments_done = shared.segments_done;
    return status;
}

bale_status bale_draw(bale_draw_job *job)
{
    if (job->reached == 0)
        bale_clear_bounds(job->bounds);
    return bale_has_trunk(job->fractal) ? bale_draw_stretches(job) : draw_units(job);
}

static bale_status draw_whole(bale_draw_job job)
{
    bale_division division;
    job.division = &division;
    bale_status status = bale_fractal_divide(job.fractal, bale_sole_share, 1, false, &division);
    if (status == BALE_OK)
        status = bale_draw(&job);
    bale_division_free(&division);
    return status;
}

bale_status bale_draw_in_order(const bale_fractal *fractal, const bale_fractal_sink *sink)
{
    bale_fractal alone = *fractal;
    alone.plan.threads = 1;
    return draw_whole((bale_draw_job){.fractal = &alone, .sink = sink});
}

static bale_status take_for_caller(void *context, const bale_piece *piece)
{
    const bale_fractal_sink *sink = context;
    const bale_status status = sink->take(sink->context, piece);
    return status == BALE_OK ? BALE_OK : bale_fail(status, "the sink ended the drawing");
}

bale_status bale_fractal_draw(const bale_fractal *fractal, const bale_fractal_sink *sink)
{
    if (!fractal || !sink || !sink->take)
        return bale_null_argument();
    bale_fractal_sink callers = *sink;
    const bale_fractal_sink checked = {&callers, take_for_caller, sink->index, sink->parent};
    return draw_whole((bale_draw_job){.fractal = fractal, .sink = &checked});
}

bale_status bale_fractal_fill(const bale_fractal *fractal, const bale_drawing *drawing)
{
    if (!fractal || !drawing || (!drawing->points && fractal->plan.points > 0))
        return bale_null_argument();
    if (fractal->took_f64) /* the arrays may well be of float */
        return bale_fail(BALE_EARGUMENT,
                         "f32 cannot resolve this fractal's segments; to fill arrays of double, make it "
                         "with the precision BALE_F64");
    return draw_whole((bale_draw_job){.fractal = fractal, .arrays = drawing});
}

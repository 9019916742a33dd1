#include "fractal/draw.h"

#include "base/failure.h"
#include "base/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { STRETCHES_PER_THREAD = 16, SEGMENTS_PER_LEVEL = 1 << 10, SHORTEST_STRETCH = 1 << 14, LONGEST_STRETCH = 1 << 22 };

typedef struct {
    bale_draw_job *job;
    uint64_t stretch; /* in segments */
    _Atomic uint64_t next, done;
    atomic_flag merging;
    bale_failure failure;
} shared_work;

/* Segments [first, end), which lie in one part. */
static bale_status draw_in_part(bale_placer *placer, const bale_part *part, uint64_t first, uint64_t end)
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

/* The first piece of work is the polygons, and each other a stretch. Returns false if there is no such piece. */
static bool do_work(shared_work *shared, bale_placer *placer, uint64_t number, bale_status *status)
{
    const bale_fractal *fractal = shared->job->fractal;
    if (number == 0) {
        *status = fractal->plan.polygons ? bale_draw_polygons(&placer->pen) : BALE_OK;
        return true;
    }
    if (number > BALE_DIVIDE_UP(fractal->plan.segments, shared->stretch))
        return false;
    uint64_t first = fractal->plan.first_segment + (number - 1) * shared->stretch;
    const uint64_t end = BALE_MIN(first + shared->stretch, bale_end_segment(fractal));
    atomic_fetch_add(&shared->done, end - first);
    while (first < end && *status == BALE_OK) {
        const bale_part *part = bale_part_with(shared->job->division, first);
        const uint64_t next = BALE_MIN(end, part->first_segment + part->segments);
        *status = draw_in_part(placer, part, first, next);
        first = next;
    }
    return true;
}

static bale_status prepare(bale_placer *placer, const bale_draw_job *job)
{
    BALE_TRY(bale_pen_open(&placer->pen, job, BALE_LARGEST_BLOCK));
    BALE_TRY(bale_prepare_locating(job->fractal, &placer->walk));
    return bale_prepare_locating(job->fractal, &placer->seeker);
}

static void draw_shares(shared_work *shared, int thread)
{
    bale_draw_job *job = shared->job;
    bale_placer placer = {0};
    bale_status status = prepare(&placer, job);
    while (status == BALE_OK && shared->failure.status == BALE_OK &&
           do_work(shared, &placer, atomic_fetch_add(&shared->next, 1), &status))
        if (thread == 0 && job->progress)
            job->progress(job->context, (double)shared->done);
    job->fractal->kernels->finish();
    if (status != BALE_OK)
        bale_note_failure(&shared->failure, 0, status);
    while (atomic_flag_test_and_set(&shared->merging))
        continue;
    bale_pen_close(&placer.pen, job->bounds);
    atomic_flag_clear(&shared->merging);
    bale_walk_free(&placer.walk);
    bale_walk_free(&placer.seeker);
}

bale_status bale_draw(bale_draw_job *job)
{
    const bale_fractal *fractal = job->fractal;
    const int threads = fractal->plan.threads;
    if (fractal->plan.is_estimate)
        return bale_refuse_estimate();
    if (bale_has_trunk(fractal))
        return bale_draw_stretches(job);
    const uint64_t height = fractal->graph.nodes ? fractal->graph.nodes[fractal->graph.root].height : 0;
    /* Walking to a stretch takes a step for each level, which must not outweigh drawing it. */
    const uint64_t shortest = BALE_MAX(SHORTEST_STRETCH, height * SEGMENTS_PER_LEVEL);
    const uint64_t even =
        BALE_MIN(fractal->plan.segments / ((uint64_t)threads * STRETCHES_PER_THREAD), LONGEST_STRETCH);
    shared_work shared = {
        .job = job, .stretch = BALE_MAX(even, shortest), .merging = ATOMIC_FLAG_INIT, .failure = BALE_NO_FAILURE};
    bale_clear_bounds(job->bounds);
    if (threads == 1 || fractal->plan.segments <= shared.stretch) {
        draw_shares(&shared, 0);
    } else {
#pragma omp parallel num_threads(threads)
        draw_shares(&shared, omp_get_thread_num());
    }
    return bale_failure_status(&shared.failure);
}

static bale_status draw_whole(bale_draw_job job)
{
    bale_division division;
    job.division = &division;
    bale_status status = bale_fractal_divide(job.fractal, 1, &division);
    if (status == BALE_OK)
        status = bale_draw(&job);
    free(division.parts);
    return status;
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
    return draw_whole((bale_draw_job){.fractal = fractal, .arrays = drawing});
}

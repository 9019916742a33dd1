#include "fractal/draw.h"

#include "base/failure.h"
#include "base/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE_SEGMENTS = BALE_LARGEST_BLOCK, /* so that a piece stays in the nearer caches */
    STRETCHES_PER_THREAD = 16,
    SEGMENTS_PER_LEVEL = 1 << 10,
    SHORTEST_STRETCH = 1 << 14,
    LONGEST_STRETCH = 1 << 22
};

typedef struct {
    bale_draw_job *job;
    uint64_t stretch; /* in segments */
    _Atomic uint64_t next, done;
    atomic_flag merging;
    bale_failure failure;
} shared_work;

/* The last part that starts at or before the segment, and is not empty. */
static const bale_part *part_with(const bale_division *division, uint64_t segment)
{
    size_t low = 0;
    for (size_t high = division->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(division->parts[middle].first_segment <= segment ? &low : &high) = middle;
    }
    return &division->parts[low];
}

int64_t bale_cell_of(const bale_division *division, uint64_t segment, uint64_t line)
{
    const bale_part *part = part_with(division, segment);
    return segment < part->first_segment ? -1 : (int64_t)(part->first_cell + line - part->first_line);
}

static void *moved(void *array, uint64_t count, size_t size) { return array ? (char *)array + count * size : NULL; }

void bale_pen_begin(bale_pen *pen, bale_piece piece)
{
    const bale_drawing *whole = pen->job->arrays;
    const size_t real_size = bale_real_size(pen->job->fractal->plan.precision);
    pen->piece = piece;
    pen->piece.arrays = pen->own;
    if (whole)
        pen->piece.arrays = (bale_drawing){moved(whole->points, piece.first_point, 3 * real_size),
                                           moved(whole->radius, piece.first_point, real_size),
                                           moved(whole->index, piece.first_point, sizeof(int64_t)),
                                           moved(whole->starts, piece.first_cell, sizeof(int64_t)),
                                           moved(whole->depth, piece.first_cell, sizeof(int32_t)),
                                           moved(whole->color, piece.first_cell, sizeof(int32_t)),
                                           moved(whole->parent, piece.first_cell, sizeof(int64_t))};
}

bale_status bale_pen_flush(bale_pen *pen)
{
    const bale_piece full = pen->piece;
    const bale_fractal_sink *sink = pen->job->sink;
    if (sink && full.point_count + full.cell_count > 0)
        BALE_TRY(sink->take(sink->context, &full));
    bale_pen_begin(pen, (bale_piece){.polygons = full.polygons,
                                     .part = full.part,
                                     .first_segment = full.first_segment + full.segments,
                                     .first_point = full.first_point + full.point_count,
                                     .first_cell = full.first_cell + full.cell_count});
    return BALE_OK;
}

static bale_status prepare_pen(bale_pen *pen, const bale_draw_job *job)
{
    const bale_fractal_plan *plan = &job->fractal->plan;
    *pen = (bale_pen){.job = job,
                      .capacity = SIZE_MAX / 4,
                      .bounds = {INFINITY, -INFINITY, INFINITY, -INFINITY, INFINITY, -INFINITY}};
    BALE_TRY(bale_walk_prepare(&pen->walk, &job->fractal->graph, BALE_WALK_BLOCKS));
    BALE_TRY(bale_walk_prepare(&pen->seeker, &job->fractal->graph, BALE_WALK_BLOCKS));
    if (!job->sink)
        return BALE_OK;
    const size_t cells = pen->capacity = BALE_MAX(job->piece_segments, PIECE_SEGMENTS);
    char *memory = bale_allocate_aligned(cells, 2 * (4 * sizeof(double) + sizeof(int64_t)) + 3 * sizeof(int64_t));
    if (!memory)
        return bale_out_of_memory();
    int64_t *words = (int64_t *)(memory + 8 * cells * sizeof(double));
    pen->own = (bale_drawing){.points = memory,
                              .radius = plan->has_radius ? memory + 6 * cells * sizeof(double) : NULL,
                              .index = job->sink->index ? words : NULL,
                              .starts = words + 2 * cells,
                              .parent = job->sink->parent ? words + 3 * cells : NULL,
                              .depth = plan->deepest ? (int32_t *)(words + 4 * cells) : NULL,
                              .color = plan->has_color ? (int32_t *)(words + 4 * cells) + cells : NULL};
    return BALE_OK;
}

/* Segments [first, end), which lie in one part. */
static bale_status draw_in_part(bale_pen *pen, const bale_part *part, uint64_t first, uint64_t end)
{
    const bale_fractal *fractal = pen->job->fractal;
    const bool starts_part = first == part->first_segment;
    uint64_t lines_before = 0;
    if (!starts_part) {
        const bale_location at = bale_locate(fractal, &pen->seeker, first);
        lines_before = at.line - part->first_line + !at.starts_line;
    }
    bale_pen_begin(pen, (bale_piece){.cut = starts_part && part->cut,
                                     .part = (size_t)(part - pen->job->division->parts),
                                     .first_segment = first,
                                     .first_point = part->first_point + first - part->first_segment + lines_before,
                                     .first_cell = part->first_cell + lines_before});
    const bool by_reference = fractal->plan.backend == BALE_BACKEND_REFERENCE;
    return (by_reference ? bale_copy_reference_segments : bale_place_segments)(pen, first, end);
}

/* The first piece of work is the polygons, and each other a stretch. Returns false if there is no such piece. */
static bool do_work(shared_work *shared, bale_pen *pen, uint64_t number, bale_status *status)
{
    const bale_fractal *fractal = shared->job->fractal;
    if (number == 0) {
        *status = fractal->plan.polygons ? bale_draw_polygons(pen) : BALE_OK;
        return true;
    }
    if (number > BALE_DIVIDE_UP(fractal->plan.segments, shared->stretch))
        return false;
    uint64_t first = fractal->plan.first_segment + (number - 1) * shared->stretch;
    const uint64_t end = BALE_MIN(first + shared->stretch, bale_end_segment(fractal));
    atomic_fetch_add(&shared->done, end - first);
    while (first < end && *status == BALE_OK) {
        const bale_part *part = part_with(shared->job->division, first);
        const uint64_t next = BALE_MIN(end, part->first_segment + part->segments);
        *status = draw_in_part(pen, part, first, next);
        first = next;
    }
    return true;
}

static void draw_stretches(shared_work *shared, int thread)
{
    bale_draw_job *job = shared->job;
    bale_pen pen;
    bale_status status = prepare_pen(&pen, job);
    while (status == BALE_OK && shared->failure.status == BALE_OK &&
           do_work(shared, &pen, atomic_fetch_add(&shared->next, 1), &status))
        if (thread == 0 && job->progress)
            job->progress(job->context, (double)shared->done);
    job->fractal->kernels->finish();
    if (status != BALE_OK)
        bale_note_failure(&shared->failure, 0, status);
    while (atomic_flag_test_and_set(&shared->merging))
        continue;
    for (size_t k = 0; k < BALE_COUNT_OF(pen.bounds); k++)
        job->bounds[k] = (k % 2 ? fmax : fmin)(job->bounds[k], pen.bounds[k]);
    atomic_flag_clear(&shared->merging);
    bale_walk_free(&pen.walk);
    bale_walk_free(&pen.seeker);
    free(pen.own.points);
}

bale_status bale_draw(bale_draw_job *job)
{
    const bale_fractal *fractal = job->fractal;
    const int threads = fractal->plan.threads;
    /* Walking to a stretch takes a step for each level, which must not outweigh drawing it. */
    const uint64_t shortest =
        BALE_MAX(SHORTEST_STRETCH, (uint64_t)fractal->graph.nodes[fractal->graph.root].height * SEGMENTS_PER_LEVEL);
    const uint64_t even =
        BALE_MIN(fractal->plan.segments / ((uint64_t)threads * STRETCHES_PER_THREAD), LONGEST_STRETCH);
    shared_work shared = {
        .job = job, .stretch = BALE_MAX(even, shortest), .merging = ATOMIC_FLAG_INIT, .failure = BALE_NO_FAILURE};
    for (size_t k = 0; k < BALE_COUNT_OF(job->bounds); k++)
        job->bounds[k] = k % 2 ? -INFINITY : INFINITY;
    if (threads == 1 || fractal->plan.segments <= shared.stretch) {
        draw_stretches(&shared, 0);
    } else {
#pragma omp parallel num_threads(threads)
        draw_stretches(&shared, omp_get_thread_num());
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

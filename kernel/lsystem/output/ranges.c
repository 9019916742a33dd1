/* Divides and draws a fractal whose method has a cursor. Any range of segments or polygons can then be drawn alone, so
 * parts are equal, and each thread claims the next range. */
#include "lsystem/fractal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { RANGES_PER_THREAD = 16, SEGMENTS_PER_LEVEL = 1 << 10, SHORTEST_RANGE = 1 << 14, LONGEST_RANGE = 1 << 21 };

bale_status bale_open_cursor(const bale_fractal *fractal, void **cursor)
{
    const bale_cursor_type *type = fractal->method->cursor;
    *cursor = bale_allocate_aligned(type->size + BALE_CACHE_LINE, 1);
    return *cursor ? type->open(memset(*cursor, 0, type->size), fractal) : bale_out_of_memory();
}

void bale_close_cursor(const bale_fractal *fractal, void *cursor)
{
    if (cursor && fractal->method->cursor->close)
        fractal->method->cursor->close(cursor);
    free(cursor);
}

static void find_lines(const bale_fractal *fractal, void *cursor, bale_share share, bale_part *part)
{
    part->first_segment = fractal->plan.first_segment + bale_share_start(fractal->plan.segments, share);
    part->segments = bale_share_size(fractal->plan.segments, share);
    if (part->segments == 0)
        return;
    const bale_location first = fractal->method->cursor->locate(cursor, part->first_segment);
    part->first_line = first.line;
    part->cut = !first.starts_line;
    part->lines =
        fractal->method->cursor->locate(cursor, part->first_segment + part->segments - 1).line + 1 - first.line;
}

static bale_status count_vertices_before(const bale_fractal *fractal, void *cursor, uint64_t polygon,
                                         uint64_t *vertices)
{
    *vertices = polygon ? fractal->polygon_points : 0;
    if (polygon == 0 || polygon == fractal->plan.polygons)
        return BALE_OK;
    return fractal->method->cursor->draw_polygons(cursor, NULL, polygon, polygon, vertices);
}

static bale_status find_polygons(const bale_fractal *fractal, void *cursor, bale_share share, bale_part *part)
{
    part->first_polygon = bale_share_start(fractal->plan.polygons, share);
    part->polygons = bale_share_size(fractal->plan.polygons, share);
    uint64_t end = 0;
    BALE_TRY(count_vertices_before(fractal, cursor, part->first_polygon, &part->first_vertex));
    BALE_TRY(count_vertices_before(fractal, cursor, part->first_polygon + part->polygons, &end));
    part->polygon_points = end - part->first_vertex;
    return BALE_OK;
}

bale_status bale_divide_evenly(const bale_fractal *fractal, bale_share share, bale_part *parts, size_t count)
{
    void *cursor = NULL;
    bale_status status = bale_open_cursor(fractal, &cursor);
    for (bale_part *part = parts; part < parts + count && status == BALE_OK; part++, share.index++) {
        find_lines(fractal, cursor, share, part);
        status = find_polygons(fractal, cursor, share, part);
    }
    bale_close_cursor(fractal, cursor);
    return status;
}

bale_status bale_plan_range(bale_fractal *fractal, const bale_fractal_options *options)
{
    bale_fractal_plan *plan = &fractal->plan;
    const char *name = fractal->rules.system.grammar->source.name;
    if (!options->has_range)
        return BALE_OK;
    if (options->first_segment > options->end_segment || options->end_segment > plan->all_segments)
        return bale_fail(BALE_EARGUMENT,
                         "the range %" PRIu64 ":%" PRIu64 " does not lie within the %" PRIu64 " segments of %s",
                         options->first_segment, options->end_segment, plan->all_segments, name);
    plan->first_segment = options->first_segment;
    plan->segments = options->end_segment - options->first_segment;
    bale_part whole = {0};
    const bale_status status = bale_divide_evenly(fractal, bale_sole_share, &whole, 1);
    plan->lines = whole.lines;
    return status;
}

typedef struct {
    bale_piece_writer writer;
    void *cursor;
} worker;

/* The work is counted in units: for each part in turn, one for each segment and then one for each polygon. */
typedef struct {
    const bale_draw_job *job;
    uint64_t first, end, range; /* in units */
    worker **workers;           /* by thread, once it has needed one */
    _Atomic uint64_t segments_done;
} shared_work;

static uint64_t first_unit(const bale_part *part) { return part->first_segment + part->first_polygon; }

/* Segments [first, end), which lie in one part. */
static bale_status draw_segments(worker *own, const bale_part *part, uint64_t first, uint64_t end)
{
    bale_piece_writer *writer = &own->writer;
    const bale_fractal *fractal = writer->job->fractal;
    uint64_t lines_before = 0;
    if (first != part->first_segment) {
        const bale_location at = fractal->method->cursor->locate(own->cursor, first);
        lines_before = at.line - part->first_line + !at.starts_line;
    }
    bale_writer_begin(writer, bale_line_piece(writer->job->division, part, first, lines_before));
    return fractal->method->cursor->draw_segments(own->cursor, writer, first, end);
}

static bale_status draw_polygons(worker *own, const bale_part *part, uint64_t first, uint64_t end)
{
    bale_piece_writer *writer = &own->writer;
    const bale_fractal *fractal = writer->job->fractal;
    uint64_t vertices = 0;
    BALE_TRY(count_vertices_before(fractal, own->cursor, first, &vertices));
    bale_writer_begin(writer, bale_polygon_piece(writer->job->division, part, first - part->first_polygon,
                                                 vertices - part->first_vertex));
    BALE_TRY(fractal->method->cursor->draw_polygons(own->cursor, writer, first, end, &vertices));
    return bale_writer_finish(writer);
}

static bale_status prepare(const shared_work *shared, int thread)
{
    const bale_fractal *fractal = shared->job->fractal;
    worker *own = shared->workers[thread] = bale_allocate_aligned(1, sizeof *own);
    if (!own)
        return bale_out_of_memory();
    *own = (worker){0};
    BALE_TRY(bale_writer_open(&own->writer, shared->job, BALE_LEAST_PIECE));
    return bale_open_cursor(fractal, &own->cursor);
}

static bale_status draw_range(void *context, size_t number, int thread)
{
    shared_work *shared = context;
    const bale_draw_job *job = shared->job;
    BALE_TRY(shared->workers[thread] ? BALE_OK : prepare(shared, thread));
    uint64_t unit = shared->first + number * shared->range;
    for (uint64_t left = BALE_MIN(shared->range, shared->end - unit), count = 0; left > 0;
         unit += count, left -= count) {
        const bale_part *part = bale_find_part(job->division->parts, job->division->count, first_unit, unit);
        const uint64_t place = unit - first_unit(part);
        if (place < part->segments) {
            count = BALE_MIN(left, part->segments - place);
            BALE_TRY(draw_segments(shared->workers[thread], part, part->first_segment + place,
                                   part->first_segment + place + count));
            shared->segments_done += count;
        } else {
            const uint64_t polygon = part->first_polygon + place - part->segments;
            count = BALE_MIN(left, part->segments + part->polygons - place);
            BALE_TRY(draw_polygons(shared->workers[thread], part, polygon, polygon + count));
        }
    }
    if (thread == 0 && job->progress)
        job->progress(job->context, (double)shared->segments_done);
    return BALE_OK;
}

static uint64_t range_for(const bale_fractal *fractal, uint64_t units)
{
    /* Walking to a range takes a step for each level, which must not outweigh drawing it. */
    const uint64_t shortest = BALE_MAX(SHORTEST_RANGE, fractal->seek_cost * SEGMENTS_PER_LEVEL);
    const uint64_t even = BALE_MIN(units / ((uint64_t)fractal->plan.threads * RANGES_PER_THREAD), LONGEST_RANGE);
    return BALE_MAX(even, shortest);
}

bale_status bale_draw_ranges(bale_draw_job *job)
{
    const int threads = job->fractal->plan.threads;
    const bale_part *last = &job->division->parts[job->division->count - 1];
    const uint64_t first = first_unit(job->division->parts) + job->reached;
    const uint64_t units = first_unit(last) + last->segments + last->polygons - first;
    shared_work shared = {job,
                          first,
                          first + units,
                          range_for(job->fractal, units),
                          calloc((size_t)threads, sizeof(worker *)),
                          job->segments_done};
    if (!shared.workers)
        return bale_out_of_memory();
    const size_t count = BALE_DIVIDE_UP(units, shared.range);
    size_t next = 0;
    const bale_status status = bale_parallel_for_from(&next, count, threads, draw_range, &shared, job->pause);
    for (int thread = 0; thread < threads; thread++) {
        if (!shared.workers[thread])
            continue;
        bale_writer_close(&shared.workers[thread]->writer, job->bounds);
        bale_close_cursor(job->fractal, shared.workers[thread]->cursor);
        free(shared.workers[thread]);
    }
    free((void *)shared.workers);
    job->is_done = next == count;
    job->reached += job->is_done ? units : next * shared.range;
    job->segments_done = shared.segments_done;
    return status;
}

#include "lsystem/selection/selector.h"

#include "base/interrupt.h"
#include "lsystem/fractal.h"

#include <stdlib.h>

static bool are_within(const double a[3], const double b[3], double distance)
{
    double apart[3];
    bale_subtract3(a, b, apart);
    return bale_dot3(apart, apart) <= distance * distance;
}

static bool goes_on(const bale_drawn_segment *before, const bale_drawn_segment *segment)
{
    return before->depth == segment->depth && bale_is_same_point(before->ends[1], segment->ends[0]);
}

static bale_status add_end(bale_selector *s, const bale_drawn_segment *segment, size_t end)
{
    const double *point = segment->ends[end];
    return bale_writer_add_points(&s->lines, &(bale_triple){{point[0], point[1], point[2]}}, 1, 2 * segment->radii[end],
                                  segment->indices[end]);
}

static bale_status pass_on(void *selector, const bale_drawn_segment *segment)
{
    bale_selector *s = selector;
    if (!bale_clip_segment(&s->selection.window, segment->ends[0], segment->ends[1], (double[2]){0}))
        return BALE_OK;
    if (s->counts.segments == 0 || !goes_on(&s->written, segment) || s->written.color != segment->color ||
        s->written.radii[1] != segment->radii[0] || s->written.indices[1] != segment->indices[0]) {
        BALE_TRY(bale_writer_add_cell(&s->lines, segment->depth, segment->color, -1));
        BALE_TRY(add_end(s, segment, 0));
        s->counts.lines++;
    }
    BALE_TRY(add_end(s, segment, 1));
    s->lines.piece.segments++;
    s->counts.segments++;
    s->written = *segment;
    return BALE_OK;
}

static void extend(bale_drawn_segment *chord, const bale_drawn_segment *segment)
{
    memcpy(chord->ends[1], segment->ends[1], sizeof chord->ends[1]);
    chord->radii[1] = segment->radii[1];
    chord->indices[1] = segment->indices[1];
}

/* A stream shows no subtrees, so this takes for one all that follows a point and stays within half the detail of it.
 * Its own line becomes one segment, and its branches go, but for the start of one that leaves. */
static bale_status merge(bale_selector *s, const bale_drawn_segment *segment)
{
    const double reach = s->selection.detail / 2;
    const bool follows_branch = s->has_branch && goes_on(&s->branch, segment);
    if (s->has_merged && are_within(s->merged.ends[0], segment->ends[0], reach) &&
        are_within(s->merged.ends[0], segment->ends[1], reach)) {
        const bool follows_own = goes_on(&s->merged, segment);
        if (follows_own || follows_branch)
            extend(follows_own ? &s->merged : &s->branch, segment);
        else
            s->branch = *segment;
        s->has_branch = !follows_own;
        return BALE_OK;
    }
    BALE_TRY(s->has_merged ? pass_on(s, &s->merged) : BALE_OK);
    BALE_TRY(follows_branch ? pass_on(s, &s->branch) : BALE_OK);
    s->merged = *segment;
    s->has_branch = false;
    s->has_merged = are_within(segment->ends[0], segment->ends[1], reach);
    return s->has_merged ? BALE_OK : pass_on(s, segment);
}

/* It is kept whole if its box touches the window. Of small ones that lie close together, only the first is. */
static bale_status end_polygon(bale_selector *s)
{
    const bale_polygon polygon = s->polygon;
    const double detail = s->selection.detail;
    bale_bounds box = BALE_NO_BOUNDS;
    s->polygon.vertex_count = 0;
    for (size_t i = 0; i < polygon.vertex_count; i++)
        bale_bounds_include(&box, s->vertices[i].part, s->vertices[i].part);
    for (size_t k = 0; k < 3 && polygon.vertex_count == 1; k++) {
        box.low[k] -= polygon.radius;
        box.high[k] += polygon.radius;
    }
    if (polygon.vertex_count == 0 || !bale_bounds_touch(&box, &s->selection.window))
        return BALE_OK;
    if (detail > 0 && are_within(box.low, box.high, detail / 2)) {
        if (are_within(s->small_polygon, s->vertices->part, detail / 2))
            return BALE_OK;
        memcpy(s->small_polygon, s->vertices->part, sizeof s->small_polygon);
    }
    s->counts.polygons++;
    s->counts.vertices += polygon.vertex_count;
    return bale_writer_add_polygon(&s->polygons, &polygon, s->vertices);
}

static bale_status begin_cell(bale_selector *s, const bale_piece *piece, size_t cell)
{
    const int32_t depth = piece->arrays.depth ? piece->arrays.depth[cell] : 0;
    const int32_t color = piece->arrays.color ? piece->arrays.color[cell] : 0;
    if (!piece->polygons) {
        s->read.depth = depth;
        s->read.color = color;
        return BALE_OK;
    }
    BALE_TRY(end_polygon(s));
    s->polygon = (bale_polygon){.color = color, .depth = depth};
    return BALE_OK;
}

bale_status bale_select_piece(void *selector, const bale_piece *piece)
{
    bale_selector *s = selector;
    const bale_drawing *arrays = &piece->arrays;
    for (size_t point = 0, cells = 0; point < piece->point_count; point++) {
        const size_t before = cells;
        for (; cells < piece->cell_count && (uint64_t)arrays->starts[cells] <= piece->first_point + point; cells++)
            BALE_TRY(begin_cell(s, piece, cells));
        bale_triple place;
        bale_read_point(arrays->points, s->precision, point, place.part);
        bale_subtract3(place.part, s->selection.origin, place.part);
        const double radius = arrays->radius ? bale_real_get(arrays->radius, s->precision, point) : 0;
        if (piece->polygons) {
            s->polygon.radius = radius;
            s->polygon.segments_before = arrays->index ? (uint64_t)arrays->index[point] : 0;
            BALE_APPEND(s->vertices, s->polygon.vertex_count, place);
            continue;
        }
        const bale_drawn_segment *last = &s->read;
        s->read = (bale_drawn_segment){
            {{last->ends[1][0], last->ends[1][1], last->ends[1][2]}, {place.part[0], place.part[1], place.part[2]}},
            {last->radii[1], radius},
            {last->indices[1],
             arrays->index ? (uint64_t)arrays->index[point] : piece->first_segment + point + 1 - cells},
            last->depth,
            last->color};
        if (cells == before)
            BALE_TRY(s->selection.detail > 0 ? merge(s, &s->read) : pass_on(s, &s->read));
    }
    return bale_check_interrupt();
}

bale_status bale_select_task(bale_selector *selector, const bale_drawing_tasks *tasks, size_t task)
{
    const bale_fractal_sink *sink = selector->lines.job->sink;
    const bale_drawing_reader reader = {{selector, bale_select_piece, .index = !sink || sink->index},
                                        .take_segment = tasks->selection.detail > 0 ? pass_on : NULL};
    return bale_draw_task(tasks, task, &reader);
}

bale_status bale_selector_open(bale_selector *selector, const bale_selection *selection, const bale_draw_job *job,
                               bale_piece lines, bale_piece polygons)
{
    *selector = (bale_selector){*selection, job->fractal->plan.precision, .small_polygon = {NAN}};
    BALE_TRY(bale_writer_open(&selector->lines, job, BALE_LEAST_PIECE));
    BALE_TRY(bale_writer_open(&selector->polygons, job, BALE_LEAST_PIECE));
    bale_writer_begin(&selector->lines, lines);
    bale_writer_begin(&selector->polygons, polygons);
    return BALE_OK;
}

static bale_status finish(bale_selector *s)
{
    BALE_TRY(s->has_merged ? pass_on(s, &s->merged) : BALE_OK);
    BALE_TRY(end_polygon(s));
    BALE_TRY(bale_writer_finish(&s->lines));
    return bale_writer_finish(&s->polygons);
}

bale_status bale_selector_close(bale_selector *selector, bale_status status, double bounds[6])
{
    status = status == BALE_OK ? finish(selector) : status;
    bale_writer_close(&selector->lines, bounds);
    bale_writer_close(&selector->polygons, bounds);
    free(selector->vertices);
    return status;
}

#include "lsystem/output/writer.h"

#include "base/memory.h"
#include "lsystem/fractal.h"

#include <stdlib.h>

static void *moved(void *array, uint64_t count, size_t size) { return array ? (char *)array + count * size : NULL; }

void bale_pen_begin(bale_pen *pen, bale_piece piece)
{
    const bale_drawing *whole = pen->job->arrays;
    pen->piece = piece;
    pen->piece.arrays = pen->own;
    for (bale_array which = 0; whole && which <= BALE_ARRAY_LINE_OFFSETS; which++)
        bale_set_array(&pen->piece.arrays, which,
                       moved(bale_array_in(whole, which), bale_is_by_cell(which) ? piece.first_cell : piece.first_point,
                             bale_array_row_size(which, pen->job->fractal->plan.precision)));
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

bale_status bale_pen_open(bale_pen *pen, const bale_draw_job *job, size_t least)
{
    const bale_fractal_plan *plan = &job->fractal->plan;
    *pen = (bale_pen){job, bale_bounds_kernels_for(bale_kernel_backend(plan->backend), plan->precision),
                      .capacity = SIZE_MAX / 4};
    bale_clear_bounds(pen->bounds);
    if (job->arrays)
        return BALE_OK;
    pen->capacity = BALE_MAX(job->piece_segments, least);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++) {
        if (!bale_draws_array(plan, job->sink, which))
            continue;
        void *array = bale_allocate_aligned((bale_is_by_cell(which) ? 1 : 2) * pen->capacity + 1,
                                            bale_array_row_size(which, plan->precision));
        if (!array)
            return bale_out_of_memory();
        bale_set_array(&pen->own, which, array);
    }
    return BALE_OK;
}

void bale_pen_close(bale_pen *pen, double bounds[6])
{
    if (pen->job)
        bale_widen_bounds(bounds, pen->bounds);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++)
        free(bale_array_in(&pen->own, which));
}

bale_status bale_pen_finish(bale_pen *pen)
{
    if (pen->job->finds_bounds)
        pen->kernels->enclose(pen->piece.arrays.points, pen->piece.point_count, pen->bounds);
    return bale_pen_flush(pen);
}

bale_status bale_pen_add_cell(bale_pen *pen, int32_t depth, double color, int64_t parent)
{
    if (pen->piece.cell_count == pen->capacity || pen->piece.point_count + 2 > 2 * pen->capacity)
        BALE_TRY(bale_pen_finish(pen));
    const bale_drawing *arrays = &pen->piece.arrays;
    const size_t cell = pen->piece.cell_count++;
    if (arrays->starts)
        arrays->starts[cell] = (int64_t)(pen->piece.first_point + pen->piece.point_count);
    if (arrays->depth)
        arrays->depth[cell] = depth;
    if (arrays->color)
        arrays->color[cell] = bale_color_of(color);
    if (arrays->parent)
        arrays->parent[cell] = parent;
    return BALE_OK;
}

/* Adding 0 turns -0 into 0. */
static void put_points(void *rows, bale_precision precision, const bale_triple *points, size_t count)
{
    for (size_t i = 0; precision == BALE_F32 && i < count; i++)
        for (size_t k = 0; k < 3; k++)
            ((float *)rows)[3 * i + k] = (float)(points[i].part[k] + 0);
    for (size_t i = 0; precision == BALE_F64 && i < count; i++)
        for (size_t k = 0; k < 3; k++)
            ((double *)rows)[3 * i + k] = points[i].part[k] + 0;
}

bale_status bale_pen_add_points(bale_pen *pen, const bale_triple *points, size_t count, double width, uint64_t index)
{
    const bale_precision precision = pen->job->fractal->plan.precision;
    const bale_drawing *arrays = &pen->piece.arrays;
    for (size_t done = 0, more = 0; done < count; done += more) {
        if (pen->piece.point_count == 2 * pen->capacity)
            BALE_TRY(bale_pen_finish(pen));
        const size_t first = pen->piece.point_count;
        more = BALE_MIN(count - done, 2 * pen->capacity - first);
        put_points(moved(arrays->points, first, 3 * bale_real_size(precision)), precision, points + done, more);
        for (size_t i = 0; arrays->radius && i < more; i++)
            bale_real_set(arrays->radius, precision, first + i, bale_radius_of(width));
        for (size_t i = 0; arrays->index && i < more; i++)
            arrays->index[first + i] = (int64_t)index;
        pen->piece.point_count += more;
    }
    return BALE_OK;
}

bale_status bale_pen_add_polygon(bale_pen *pen, const bale_polygon *polygon, const bale_triple *vertices)
{
    BALE_TRY(bale_pen_add_cell(pen, polygon->depth, polygon->color, -1));
    return bale_pen_add_points(pen, vertices, polygon->vertex_count, 0, polygon->segments_before);
}

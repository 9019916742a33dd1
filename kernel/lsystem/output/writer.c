#include "lsystem/output/writer.h"

#include "base/memory.h"
#include "lsystem/fractal.h"

#include <stdlib.h>

static void *moved(void *array, uint64_t count, size_t size) { return array ? (char *)array + count * size : NULL; }

void bale_writer_begin(bale_piece_writer *writer, bale_piece piece)
{
    const bale_drawing *whole = writer->job->arrays;
    writer->piece = piece;
    writer->piece.arrays = writer->own;
    for (bale_array which = 0; whole && which <= BALE_ARRAY_LINE_OFFSETS; which++)
        bale_set_array(&writer->piece.arrays, which,
                       moved(bale_array_in(whole, which), bale_is_by_cell(which) ? piece.first_cell : piece.first_point,
                             bale_array_row_size(which, writer->job->fractal->plan.precision)));
}

bale_status bale_writer_flush(bale_piece_writer *writer)
{
    const bale_piece full = writer->piece;
    const bale_fractal_sink *sink = writer->job->sink;
    if (sink && full.point_count + full.cell_count > 0)
        BALE_TRY(sink->take(sink->context, &full));
    bale_writer_begin(writer, (bale_piece){.polygons = full.polygons,
                                           .part = full.part,
                                           .first_segment = full.first_segment + full.segments,
                                           .first_point = full.first_point + full.point_count,
                                           .first_cell = full.first_cell + full.cell_count});
    return BALE_OK;
}

bale_status bale_writer_open(bale_piece_writer *writer, const bale_draw_job *job, size_t least)
{
    const bale_fractal_plan *plan = &job->fractal->plan;
    *writer = (bale_piece_writer){job, bale_bounds_kernels_for(bale_kernel_backend(plan->backend), plan->precision),
                                  .capacity = SIZE_MAX / 4};
    bale_clear_bounds(writer->bounds);
    if (job->arrays)
        return BALE_OK;
    writer->capacity = BALE_MAX(job->piece_segments, least);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++) {
        if (!job->draws_all && !bale_draws_array(plan, job->sink, which))
            continue;
        void *array = bale_allocate_aligned((bale_is_by_cell(which) ? 1 : 2) * writer->capacity + 1,
                                            bale_array_row_size(which, plan->precision));
        if (!array)
            return bale_out_of_memory();
        bale_set_array(&writer->own, which, array);
    }
    return BALE_OK;
}

void bale_writer_close(bale_piece_writer *writer, double bounds[6])
{
    if (writer->job)
        bale_widen_bounds(bounds, writer->bounds);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++)
        free(bale_array_in(&writer->own, which));
}

bale_status bale_writer_finish(bale_piece_writer *writer)
{
    if (writer->job->finds_bounds)
        writer->kernels->enclose(writer->piece.arrays.points, writer->piece.point_count, writer->bounds);
    return bale_writer_flush(writer);
}

bale_status bale_writer_add_cell(bale_piece_writer *writer, int32_t depth, double color, int64_t parent)
{
    if (writer->piece.cell_count == writer->capacity || writer->piece.point_count + 2 > 2 * writer->capacity)
        BALE_TRY(bale_writer_finish(writer));
    bale_put_cell(&writer->piece, depth, bale_color_of(color), parent);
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

bale_status bale_writer_add_points(bale_piece_writer *writer, const bale_triple *points, size_t count, double width,
                                   uint64_t index)
{
    const bale_precision precision = writer->job->fractal->plan.precision;
    const bale_drawing *arrays = &writer->piece.arrays;
    for (size_t done = 0, more = 0; done < count; done += more) {
        if (writer->piece.point_count == 2 * writer->capacity)
            BALE_TRY(bale_writer_finish(writer));
        const size_t first = writer->piece.point_count;
        more = BALE_MIN(count - done, 2 * writer->capacity - first);
        put_points(moved(arrays->points, first, 3 * bale_real_size(precision)), precision, points + done, more);
        for (size_t i = 0; arrays->radius && i < more; i++)
            bale_real_set(arrays->radius, precision, first + i, bale_radius_of(width));
        for (size_t i = 0; arrays->index && i < more; i++)
            arrays->index[first + i] = (int64_t)index;
        writer->piece.point_count += more;
    }
    return BALE_OK;
}

bale_status bale_writer_add_polygon(bale_piece_writer *writer, const bale_polygon *polygon, const bale_triple *vertices)
{
    BALE_TRY(bale_writer_add_cell(writer, polygon->depth, polygon->color, -1));
    return bale_writer_add_points(writer, vertices, polygon->vertex_count, 2 * polygon->radius,
                                  polygon->segments_before);
}

static size_t bytes_in(const bale_piece *piece, bale_array which, bale_precision precision)
{
    return (bale_is_by_cell(which) ? piece->cell_count : piece->point_count) * bale_array_row_size(which, precision);
}

bale_status bale_copy_piece(const bale_piece *piece, bale_precision precision, bale_piece *copy)
{
    size_t offsets[BALE_ARRAY_LINE_OFFSETS + 2] = {0};
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++)
        offsets[which + 1] = offsets[which] + BALE_DIVIDE_UP(bytes_in(piece, which, precision), sizeof(int64_t));
    int64_t *memory = reallocarray(NULL, offsets[BALE_ARRAY_LINE_OFFSETS + 1] + 1, sizeof *memory);
    *copy = *piece;
    copy->arrays.points = memory;
    for (bale_array which = 0; memory && which <= BALE_ARRAY_LINE_OFFSETS; which++)
        bale_set_array(
            &copy->arrays, which,
            memcpy(memory + offsets[which], bale_array_in(&piece->arrays, which), bytes_in(piece, which, precision)));
    return memory ? BALE_OK : bale_out_of_memory();
}

bale_status bale_writer_put_piece(bale_piece_writer *writer, const bale_piece *piece)
{
    bale_piece *own = &writer->piece;
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++)
        if (bale_array_in(&own->arrays, which))
            memcpy(bale_array_in(&own->arrays, which), bale_array_in(&piece->arrays, which),
                   bytes_in(piece, which, writer->job->fractal->plan.precision));
    for (size_t i = 0; own->arrays.starts && own->first_point != piece->first_point && i < piece->cell_count; i++)
        own->arrays.starts[i] += (int64_t)(own->first_point - piece->first_point);
    own->segments = piece->segments;
    own->point_count = piece->point_count;
    own->cell_count = piece->cell_count;
    return bale_writer_finish(writer);
}

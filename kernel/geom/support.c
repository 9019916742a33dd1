#include "geom/shape.h"

#include "geom/batch/call.h"

#include <math.h>

/* The columns of both kinds of query. The shape's numbers are inputs that are the same in every row. */
enum { SHAPE = 0, DIRECTION = 6, POSITION = 9, FRAME = 12, CARRIED_INPUTS = 21 };
enum { FOUND = BALE_SCRATCH, CORNER = FOUND + 3, OWN_DIRECTION = CORNER + 1, EXTENT = OWN_DIRECTION + 3 };

typedef struct {
    const bale_shape *shape;
    int64_t *indices;
    bool carried;
} query;

static void find_point(bale_chunk *chunk, uint32_t direction)
{
    const query *q = chunk->context;
    int64_t *indices = q->indices ? q->indices + chunk->first : NULL;
    if (q->shape->kind == BALE_SHAPE_HULL) {
        bale_hull_query(q->shape, chunk->backend, chunk->precision, chunk->columns,
                        (const uint32_t[]){BALE_THREE(direction), BALE_THREE(FOUND)}, chunk->count, indices);
        for (uint32_t k = 0; k < 3; k++)
            chunk->columns[FOUND + k].wrap = SIZE_MAX;
        return;
    }
    const bool box = q->shape->kind == BALE_SHAPE_BOX;
    if (box)
        BALE_APPLY(chunk, BOX_SUPPORT, BALE_THREE(SHAPE), BALE_THREE(SHAPE + 3), BALE_THREE(direction),
                   BALE_THREE(FOUND), CORNER);
    else
        BALE_APPLY(chunk, SPHERE_SUPPORT, BALE_THREE(SHAPE), SHAPE + 3, BALE_THREE(direction), BALE_THREE(FOUND));
    const bale_column corners = chunk->columns[CORNER];
    for (size_t i = 0; indices && i < chunk->count; i++)
        indices[i] = box ? (int64_t)bale_real_get(corners.data, chunk->precision, i & corners.wrap) : -1;
}

/* The outputs are written last, since they may be inputs too. */
static void support(bale_chunk *chunk)
{
    const query *q = chunk->context;
    const uint32_t outputs = q->carried ? CARRIED_INPUTS : POSITION;
    uint32_t point = FOUND;
    if (q->carried) {
        BALE_APPLY(chunk, FROM_WORLD, BALE_NINE(FRAME), BALE_THREE(DIRECTION), BALE_THREE(OWN_DIRECTION));
        find_point(chunk, OWN_DIRECTION);
        point = OWN_DIRECTION;
        BALE_APPLY(chunk, TO_WORLD, BALE_NINE(FRAME), BALE_THREE(POSITION), BALE_THREE(FOUND), BALE_THREE(point));
    } else {
        find_point(chunk, DIRECTION);
    }
    BALE_APPLY(chunk, DOT, BALE_THREE(point), BALE_THREE(DIRECTION), EXTENT);
    for (uint32_t k = 0; k < 4; k++)
        BALE_APPLY(chunk, COPY, k < 3 ? point + k : EXTENT, outputs + k);
}

static bale_status run_query(const bale_shape *shape, const bale_call *call)
{
    bale_call_settings settings;
    BALE_TRY(bale_call_check(call, &settings));
    BALE_TRY(bale_shape_check_range(shape, settings.precision));
    return bale_call_run(call);
}

#define SAME_THREE(numbers) bale_same((numbers)[0]), bale_same((numbers)[1]), bale_same((numbers)[2])
#define SHAPE_NUMBERS(shape) SAME_THREE((shape)->numbers), SAME_THREE((shape)->numbers + 3)

bale_status bale_support(bale_batch batch, const bale_shape *shape, bale_vectors direction, bale_supports found)
{
    if (!shape)
        return bale_null_argument();
    return run_query(shape, &(const bale_call){BALE_CALL_WITH(SHAPE_NUMBERS(shape), BALE_XYZ(direction),
                                                              BALE_XYZ(found.point), found.extent),
                                               .input_count = POSITION, .outputs_optional = true, .work = support,
                                               .context = &(query){shape, found.index, false}});
}

bale_status bale_support_carried(bale_batch batch, const bale_shape *shape, bale_vectors position, bale_frames frame,
                                 bale_vectors direction, bale_supports found)
{
    if (!shape)
        return bale_null_argument();
    return run_query(shape,
                     &(const bale_call){BALE_CALL_WITH(SHAPE_NUMBERS(shape), BALE_XYZ(direction), BALE_XYZ(position),
                                                       BALE_AXES(frame), BALE_XYZ(found.point), found.extent),
                                        .input_count = CARRIED_INPUTS, .outputs_optional = true, .work = support,
                                        .context = &(query){shape, found.index, true}});
}

static bool is_higher(bale_highest a, bale_highest b)
{
    return a.height > b.height || (a.height == b.height && a.row < b.row);
}

static bale_highest scan_rows(bale_call_settings settings, const bale_numbers points[3], size_t first, size_t end,
                              const double direction[3])
{
    enum { CHUNK = 512 };
    const bale_support_kernels *kernels = bale_support_kernels_for(settings.backend, settings.precision);
    if (!settings.is_strided)
        return kernels->scan((const void *[]){points[0].column, points[1].column, points[2].column}, first, end,
                             direction);
    bale_highest best = {SIZE_MAX, -INFINITY};
    double room[3][CHUNK];
    void *const packed[] = {room[0], room[1], room[2]};
    for (; first < end; first += CHUNK) {
        const size_t count = BALE_MIN(end - first, CHUNK);
        bale_column_kernels_for(settings.backend, settings.precision)->gather(points, 3, first, count, packed);
        bale_highest own = kernels->scan((const void *const *)packed, 0, count, direction);
        own.row += own.row == SIZE_MAX ? 0 : first;
        best = is_higher(own, best) ? own : best;
    }
    return best;
}

static bale_highest scan_points(bale_call_settings settings, const bale_numbers points[3], size_t count,
                                const double direction[3])
{
    if (settings.threads == 1)
        return scan_rows(settings, points, 0, count, direction);
    bale_highest best = {SIZE_MAX, -INFINITY};
#pragma omp parallel for num_threads(settings.threads)
    for (int part = 0; part < settings.threads; part++) {
        const bale_highest own = scan_rows(settings, points, bale_part_start(count, part, settings.threads),
                                           bale_part_start(count, part + 1, settings.threads), direction);
#pragma omp critical(bale_scan_points)
        if (is_higher(own, best))
            best = own;
    }
    return best;
}

bale_status bale_support_of_points(bale_batch batch, bale_vectors points, const double direction[3],
                                   bale_farthest *found)
{
    if (!direction || !found)
        return bale_null_argument();
    const bale_call call = {BALE_CALL_WITH(BALE_XYZ(points)), .input_count = 3, .columns_only = true};
    bale_call_settings settings;
    BALE_TRY(bale_call_check(&call, &settings));
    if (batch.count == 0)
        return bale_fail(BALE_EARGUMENT, "%s: there are no points", __func__);
    if (!bale_all_finite(direction, 3))
        return bale_fail(BALE_EARGUMENT, "%s: the direction is not finite", __func__);
    int exponent = 0; /* taken out here, as the direction may be too long or short for f32 */
    frexp(fmax(fabs(direction[0]), fmax(fabs(direction[1]), fabs(direction[2]))), &exponent);
    const double along[] = {ldexp(direction[0], -exponent), ldexp(direction[1], -exponent),
                            ldexp(direction[2], -exponent)};
    const size_t row = scan_points(settings, call.operands, batch.count, along).row;
    if (row == SIZE_MAX)
        return bale_fail(BALE_EARGUMENT, "%s: every point has a NaN", __func__);

    double operands[7] = {[3] = direction[0], direction[1], direction[2]};
    for (size_t k = 0; k < 3; k++)
        operands[k] = bale_numbers_get(call.operands[k], row);
    bale_operation_evaluate(BALE_OP_DOT, operands);
    *found = (bale_farthest){{operands[0], operands[1], operands[2]}, operands[6], (int64_t)row};
    return BALE_OK;
}

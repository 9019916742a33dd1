#include "geom/shape.h"

#include "geom/call.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

bool bale_all_finite(const double *numbers, size_t count)
{
    while (count > 0 && isfinite(numbers[count - 1]))
        count--;
    return count == 0;
}

static bale_status create(bale_shape contents, bale_shape **shape)
{
    bale_shape *made = malloc(sizeof *made);
    if (!made)
        return bale_out_of_memory();
    *made = contents;
    for (size_t i = 0; i < BALE_COUNT_OF(made->numbers); i++)
        made->largest = fmax(made->largest, fabs(made->numbers[i]));
    *shape = made;
    return BALE_OK;
}

bale_status bale_shape_box(const double low[3], const double high[3], bale_shape **shape)
{
    if (!low || !high || !shape)
        return bale_null_argument();
    if (!bale_all_finite(low, 3) || !bale_all_finite(high, 3))
        return bale_fail(BALE_EARGUMENT, "a box's corners must be finite");
    for (int k = 0; k < 3; k++)
        if (low[k] > high[k])
            return bale_fail(BALE_EARGUMENT, "a box's corners are reversed: its low %c is %g, and its high one %g",
                             'x' + k, low[k], high[k]);
    return create((bale_shape){.kind = BALE_SHAPE_BOX, .numbers = {low[0], low[1], low[2], high[0], high[1], high[2]}},
                  shape);
}

bale_status bale_shape_sphere(const double centre[3], double radius, bale_shape **shape)
{
    if (!centre || !shape)
        return bale_null_argument();
    if (!bale_all_finite(centre, 3) || !isfinite(radius) || radius < 0)
        return bale_fail(BALE_EARGUMENT, "a sphere needs a finite centre, and a finite radius that is not negative");
    return create((bale_shape){.kind = BALE_SHAPE_SPHERE, .numbers = {centre[0], centre[1], centre[2], radius}}, shape);
}

static bale_status check_count(size_t count)
{
    if (count == 0 || count > INT32_MAX)
        return bale_fail(BALE_EARGUMENT, "a hull needs from 1 to %d vertices, but has %zu", INT32_MAX, count);
    return BALE_OK;
}

bale_status bale_shape_from_rows(const double (*vertices)[3], size_t count, bale_shape **shape)
{
    BALE_TRY(check_count(count));
    for (size_t i = 0; i < count; i++)
        if (!bale_all_finite(vertices[i], 3))
            return bale_fail(BALE_EARGUMENT, "vertex %zu of a hull is not finite", i);
    bale_shape *made = NULL;
    BALE_TRY(create((bale_shape){.kind = BALE_SHAPE_HULL}, &made));
    for (size_t i = 0; i < 3 * count; i++)
        made->largest = fmax(made->largest, fabs(vertices[i / 3][i % 3]));
    const bale_status status = bale_hulls_prepare(made->hulls, vertices, count);
    if (status == BALE_OK)
        *shape = made;
    else
        bale_shape_free(made);
    return status;
}

bale_status bale_shape_hull(size_t count, bale_vectors vertices, bale_shape **shape)
{
    if (!shape)
        return bale_null_argument();
    const bale_batch batch = {.count = count, .threads = 1};
    BALE_TRY(check_count(count));
    BALE_TRY(
        bale_call_check(&(bale_call){BALE_CALL_WITH(BALE_XYZ(vertices)), .input_count = 3}, &(bale_call_settings){0}));
    double(*rows)[3] = calloc(count, sizeof *rows);
    if (!rows)
        return bale_out_of_memory();
    const bale_numbers parts[] = {BALE_XYZ(vertices)};
    for (size_t i = 0; i < 3 * count; i++)
        rows[i / 3][i % 3] = bale_numbers_get(parts[i % 3], i / 3);
    const bale_status status = bale_shape_from_rows((const double(*)[3])rows, count, shape);
    free(rows);
    return status;
}

bale_status bale_shape_check_range(const bale_shape *shape, bale_precision precision)
{
    if (precision == BALE_F32 && shape->largest > FLT_MAX)
        return bale_fail(BALE_EARGUMENT, "a shape reaches %g, which f32 cannot hold; use f64", shape->largest);
    return BALE_OK;
}

void bale_shape_free(bale_shape *shape)
{
    if (!shape)
        return;
    bale_hulls_free(shape->hulls);
    free(shape);
}

/* Support queries, against a plain scan. */
#include "batch_functions.h"
#include "support.h"

#include "simd/backend.h"

enum { MOST_VERTICES = 70001, QUERIES = 150 };

static double vertices[3][MOST_VERTICES];
static double directions[3][QUERIES];

typedef enum { SPHERE, LATTICE, FLAT, ONE_POINT, CLOUDS } cloud;

/* All but the sphere are full of ties. Every value is one that f32 holds. */
static void fill(cloud kind, size_t count)
{
    for (size_t i = 0; i < count + QUERIES; i++) {
        double row[3];
        random_row("u", 0, 0, row);
        for (size_t k = 0; k < 3; k++) {
            if (i >= count)
                directions[k][i - count] =
                    i % 2 ? (float)(row[k] * (i % 3 ? 1e-30 : 1e25)) : floor(random_between(-1, 2));
            else if (kind == SPHERE)
                vertices[k][i] = (float)row[k];
            else
                vertices[k][i] = kind == ONE_POINT || (kind == FLAT && k == 1) ? 2 : floor(random_between(-9, 9));
        }
    }
}

static int64_t plain_scan(size_t count, size_t query, bale_precision precision)
{
    const double scale =
        ldexp(1, -ilogb(fabs(directions[0][query]) + fabs(directions[1][query]) + fabs(directions[2][query]) + 1e-37));
    const double d[] = {scale * directions[0][query], scale * directions[1][query], scale * directions[2][query]};
    double best = -INFINITY;
    int64_t winner = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = vertices[0][i];
        const double y = vertices[1][i];
        const double z = vertices[2][i];
        const double height = precision == BALE_F64
                                  ? fma(z, d[2], fma(y, d[1], x * d[0]))
                                  : fmaf((float)z, (float)d[2], fmaf((float)y, (float)d[1], (float)x * (float)d[0]));
        winner = height > best ? (int64_t)i : winner;
        best = BALE_MAX(height, best);
    }
    return winner;
}

static bale_vectors as_columns(const double *from, size_t stride, size_t count, bale_precision precision,
                               double (*room)[MOST_VERTICES])
{
    for (size_t i = 0; i < 3 * count; i++)
        bale_real_set(room[i / count], precision, i % count, from[i / count * stride + i % count]);
    if (precision == BALE_F32)
        return bale_vectors_f32((float *)room[0], (float *)room[1], (float *)room[2]);
    return bale_vectors_f64(room[0], room[1], room[2]);
}

static void check_hull(const bale_shape *hull, size_t count, bale_precision precision)
{
    static double rooms[3][3][MOST_VERTICES];
    const bale_vectors points = as_columns((double *)vertices, MOST_VERTICES, count, precision, rooms[0]);
    const bale_vectors along = as_columns((double *)directions, QUERIES, QUERIES, precision, rooms[1]);
    const bale_vectors found = as_columns((double *)directions, QUERIES, QUERIES, precision, rooms[2]);
    int64_t wanted[QUERIES];
    for (size_t q = 0; q < QUERIES; q++)
        wanted[q] = plain_scan(count, q, precision);
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
        int64_t got[QUERIES];
        assert_ok(bale_support((bale_batch){QUERIES, backend, 0}, hull, along,
                               (bale_supports){.point = found, .index = got}));
        assert_memory_equal(got, wanted, sizeof got);
        for (size_t q = 0; q < QUERIES; q++)
            assert_true(bale_real_get(rooms[2][q % 3], precision, q) == vertices[q % 3][wanted[q]]);
        for (size_t q = 0; q < QUERIES; q += 15) {
            bale_farthest farthest;
            const double direction[] = {directions[0][q], directions[1][q], directions[2][q]};
            assert_ok(bale_support_of_points((bale_batch){count, backend, 2}, points, direction, &farthest));
            assert_int_equal(farthest.index, wanted[q]);
        }
    }
}

static void every_search_gives_the_full_scans_answer(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 2, 3, 16, 17, 64, 129, 256, 257, 1025, 4096, 4097, MOST_VERTICES};
    for (cloud kind = 0; kind < CLOUDS; kind++) {
        for (size_t i = 0; i < BALE_COUNT_OF(counts); i++) {
            fill(kind, counts[i]);
            bale_shape *hull = NULL;
            assert_ok(bale_shape_hull(counts[i], bale_vectors_f64(vertices[0], vertices[1], vertices[2]), &hull));
            EACH_PRECISION (precision)
                check_hull(hull, counts[i], precision);
            bale_shape_free(hull);
        }
    }
}

static void assert_support(const bale_shape *shape, bool carried, bale_vectors direction, const double *wanted,
                           int64_t wanted_index)
{
    double got[4] = {0};
    int64_t index = 99;
    const bale_supports found = {bale_vectors_f64(got, got + 1, got + 2), bale_f64(got + 3), &index};
    const bale_frames frame = {bale_same_vector(0, 1, 0), bale_same_vector(0, 0, 1), bale_same_vector(1, 0, 0)};
    const bale_batch one = {.count = 1};
    assert_ok(carried ? bale_support_carried(one, shape, bale_same_vector(10, 20, 30), frame, direction, found)
                      : bale_support(one, shape, direction, found));
    for (int k = 0; k < 4; k++)
        assert_true(fabs(got[k] - wanted[k]) < 1e-13);
    assert_int_equal(index, wanted_index);
}

static void boxes_spheres_and_carried_shapes(void **state)
{
    (void)state;
    bale_shape *box = NULL;
    bale_shape *sphere = NULL;
    bale_shape *hull = NULL;
    assert_ok(bale_shape_box((const double[]){-1, -2, -3}, (const double[]){4, 5, 6}, &box));
    assert_ok(bale_shape_sphere((const double[]){1, 0, 0}, 2, &sphere));
    assert_ok(bale_shape_hull(2, (bale_vectors){bale_f32((const float[]){-1, 3}), bale_same(0), bale_same(1)}, &hull));
    assert_support(box, false, bale_same_vector(-1, 2, 0), (const double[]){-1, 5, 6, 11}, 6);
    assert_support(sphere, false, bale_same_vector(0, 3, 4), (const double[]){1, 1.2, 1.6, 10}, -1);
    assert_support(sphere, false, bale_same_vector(0, 0, 0), (const double[]){1, 0, 0, 0}, -1);
    assert_support(hull, false, bale_same_vector(2, 0, 1), (const double[]){3, 0, 1, 7}, 1);
    assert_support(box, true, bale_same_vector(-1, 1, 0), (const double[]){7, 24, 35, 17}, 3);
    assert_support(sphere, true, bale_same_vector(0, 0, -1), (const double[]){10, 21, 28, -28}, -1);
    assert_support(hull, true, bale_same_vector(0, 1, 0), (const double[]){11, 23, 30, 23}, 1);
    bale_shape_free(box);
    bale_shape_free(sphere);
    bale_shape_free(hull);
}

static void bad_shapes_are_refused(void **state)
{
    (void)state;
    bale_shape *shape = NULL;
    const double low[] = {0, 0, 0};
    const double with_nan[] = {NAN, 3, 1};
    const bale_vectors points = bale_vectors_f64(with_nan, low, low);
    assert_fails(bale_shape_hull(0, points, &shape), BALE_EARGUMENT, "but has 0");
    assert_fails(bale_shape_hull(3, points, &shape), BALE_EARGUMENT, "vertex 0 of a hull is not finite");
    assert_fails(bale_shape_hull(3, bale_vectors_f64(low, NULL, low), &shape), BALE_EARGUMENT,
                 "input 2 is a null pointer");
    assert_fails(bale_shape_box(low, (const double[]){1, -1, 1}, &shape), BALE_EARGUMENT, "reversed: its low y is 0");
    assert_fails(bale_shape_sphere(low, -1, &shape), BALE_EARGUMENT, "not negative");
    assert_null(shape);
    assert_fails(bale_support((bale_batch){0}, NULL, points, (bale_supports){0}), BALE_EARGUMENT, "null pointer");

    bale_farthest found;
    const double direction[] = {-2, 0, 0};
    assert_fails(bale_support_of_points((bale_batch){0}, points, direction, &found), BALE_EARGUMENT, "no points");
    assert_fails(bale_support_of_points((bale_batch){.count = 1}, points, direction, &found), BALE_EARGUMENT,
                 "every point has a NaN");
    const bale_vectors floats = bale_vectors_f32((const float[]){1, 5, 3}, (const float[3]){0}, (const float[3]){0});
    assert_fails(bale_support_of_points((bale_batch){.count = 3}, floats, with_nan, &found), BALE_EARGUMENT,
                 "direction is not finite");
    assert_ok(bale_support_of_points((bale_batch){.count = 3}, floats, (const double[]){1e-60, 0, 0}, &found));
    assert_int_equal(found.index, 1);
    assert_ok(bale_shape_sphere(low, 1e39, &shape));
    assert_fails(bale_support((bale_batch){.count = 3}, shape, floats, (bale_supports){0}), BALE_EARGUMENT,
                 "f32 cannot hold");
    bale_shape_free(shape);
    assert_ok(bale_support_of_points((bale_batch){.count = 3}, points, direction, &found));
    assert_true(found.index == 2 && found.point[0] == 1 && found.extent == -2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_search_gives_the_full_scans_answer),
                                       cmocka_unit_test(boxes_spheres_and_carried_shapes),
                                       cmocka_unit_test(bad_shapes_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

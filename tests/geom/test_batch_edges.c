/* The edge cases of single batch functions, and what they refuse. */
#include "batch_functions.h"
#include "support.h"

static const bale_batch one = {.count = 1};
static double out[9];

#define SAME bale_same_vector
#define OUT(first) bale_vectors_f64(out + (first), out + (first) + 1, out + (first) + 2)
#define FRAME ((bale_frames){OUT(0), OUT(3), OUT(6)})
#define assert_gives(call, ...) \
    assert_ok(call); \
    for (size_t k = 0; k < BALE_COUNT_OF(((const double[]){__VA_ARGS__})); k++) \
    assert_true(out[k] == ((const double[]){__VA_ARGS__})[k])

static void reset_frame(void) { memcpy(out, (const double[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, sizeof out); }

static void degenerate_vectors_have_plain_answers(void **state)
{
    (void)state;
    assert_gives(bale_normalize(one, SAME(0, 0, 0), OUT(0)), 0, 0, 0);
    assert_gives(bale_project(one, SAME(1, 2, 3), SAME(0, 0, 0), OUT(0)), 0, 0, 0);
    assert_gives(bale_angle(one, SAME(0, 0, 0), SAME(1, 2, 3), bale_f64(out)), 0);
    assert_gives(bale_angle(one, SAME(0.1, 0.2, 0.3), SAME(0.1, 0.2, 0.3), bale_f64(out)), 0);
    assert_gives(bale_signed_angle(one, SAME(1, 2, 3), SAME(-3, -6, -9), SAME(0, 0, -1), bale_f64(out)), 180);
    assert_gives(bale_cross(one, SAME(1e200, 3e200, 0), SAME(1e200, 3e200, 0), OUT(0)), 0, 0, 0);
    assert_gives(bale_to_spherical(one, SAME(0, 0, -2), bale_f64(out), bale_f64(out + 1), bale_f64(out + 2)), 2, 0,
                 -90);
    assert_gives(bale_triangle_normal(one, SAME(0, 0, 0), SAME(1, 2, 3), SAME(3, 6, 9), OUT(0)), 0, 0, 0);
}

static void a_vector_along_an_axis_normalises_exactly(void **state)
{
    (void)state;
    enum { COUNT = 100000 };
    static float floats[COUNT];
    static double doubles[COUNT];
    static float spare_floats[COUNT];
    static double spare_doubles[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        floats[i] = (float)exp2(random_between(-149, 127.9));
        doubles[i] = exp2(random_between(-1074, 1023.9));
    }
    const bale_batch batch = {.count = COUNT};
    assert_ok(bale_normalize(batch, (bale_vectors){bale_f32(floats), bale_same(0), bale_same(0)},
                             bale_vectors_f32(floats, spare_floats, spare_floats)));
    assert_ok(bale_normalize(batch, (bale_vectors){bale_f64(doubles), bale_same(0), bale_same(0)},
                             bale_vectors_f64(doubles, spare_doubles, spare_doubles)));
    for (size_t i = 0; i < COUNT; i++)
        assert_true(floats[i] == 1 && doubles[i] == 1);
}

static void planes_and_rays(void **state)
{
    (void)state;
    assert_gives(
        bale_plane_from_coefficients(one, SAME(0, 0, 2), bale_same(-6), (bale_planes){OUT(0), bale_f64(out + 3)}), 0, 0,
        1, 3);
    const bale_planes plane = {SAME(0, 0, 1), bale_same(3)};
    assert_gives(bale_ray_hit(one, plane, SAME(0, 0, 7), SAME(1, 0, -2), bale_f64(out), OUT(1)), 2, 2, 0, 3);
    assert_gives(bale_ray_hit(one, plane, SAME(1, 2, 7), SAME(1, 0, 0), bale_f64(out), OUT(1)), INFINITY, 1, 2, 7);
    assert_gives(bale_ray_hit(one, plane, SAME(1, 2, 0), SAME(0, 0, 0), bale_f64(out), (bale_vectors){0}), INFINITY);
    assert_gives(bale_ray_hit(one, plane, SAME(1, 2, 3), SAME(1, 0, 0), bale_f64(out), OUT(1)), 0, 1, 2, 3);
}

static void rotations_follow_their_conventions(void **state)
{
    (void)state;
    const bale_numbers nought = bale_same(0);
    const bale_numbers unity = bale_same(1);
    const bale_rotations about_z = bale_as_matrix(
        (const bale_numbers[]){nought, bale_same(-1), nought, unity, nought, nought, nought, nought, unity});
    const bale_rotations about_x = bale_as_quaternion(unity, SAME(1, 0, 0));
    reset_frame();
    assert_gives(bale_rotate(one, FRAME, about_z, BALE_OWN_AXES), 0, 1, 0, -1, 0, 0, 0, 0, 1);
    assert_gives(bale_rotate(one, FRAME, about_x, BALE_OWN_AXES), 0, 1, 0, 0, 0, 1, 1, 0, 0);
    assert_gives(bale_rotate(one, FRAME, about_x, BALE_WORLD_AXES), 0, 0, 1, 0, -1, 0, 1, 0, 0);

    const bale_rotations axis_angle = bale_as_axis_angle(OUT(0), bale_f64(out + 3));
    const bale_rotations compass = bale_as_compass(bale_f64(out), bale_f64(out + 1), bale_f64(out + 2));
    assert_gives(bale_convert_rotations(one, bale_as_quaternion(bale_same(-2), SAME(0, 0, 0)), axis_angle), 1, 0, 0, 0);
    assert_gives(bale_convert_rotations(one, bale_as_axis_angle(SAME(0, 5, 0), bale_same(-90)), axis_angle), 0, -1, 0,
                 90);
    assert_gives(bale_convert_rotations(one, bale_as_compass(bale_same(180), nought, nought), axis_angle), 0, 0, 1,
                 180);
    assert_gives(bale_convert_rotations(one, about_x, compass), 0, 0, 90);
    assert_gives(bale_convert_rotations(one, bale_as_compass(bale_same(45), bale_same(90), bale_same(90)), compass),
                 135, 90, 0);
}

static void aiming_and_seeing(void **state)
{
    (void)state;
    reset_frame();
    assert_gives(bale_aim(one, SAME(1, 2, 3), FRAME, SAME(1, 2, 3), bale_same(90)), 1, 0, 0, 0, 1, 0, 0, 0, 1);
    assert_gives(bale_aim(one, SAME(0, 0, 0), FRAME, SAME(0, 0, 3), bale_same(-5)), 1, 0, 0, 0, 1, 0, 0, 0, 1);
    assert_gives(bale_aim(one, SAME(0, 0, 0), FRAME, SAME(-4, 0, 0), bale_same(90)), 0, 1, 0, -1, 0, 0, 0, 0, 1);
    assert_gives(bale_aim(one, SAME(0, 0, 0), FRAME, SAME(0, 0, 3), bale_same(INFINITY)), 0, 0, 1, -1, 0, 0, 0, -1, 0);
    assert_gives(bale_sees(one, SAME(0, 0, 0), SAME(1, 0, 0), SAME(3, 3, 0), bale_same(90), bale_f64(out)), 1);
    assert_gives(bale_sees(one, SAME(0, 0, 0), SAME(1, 0, 0), SAME(-3, 0, 0), bale_same(360), bale_f64(out)), 1);
    assert_gives(bale_sees(one, SAME(1, 1, 1), SAME(1, 0, 0), SAME(1, 1, 1), bale_same(360), bale_f64(out)), 0);
}

static void impossible_geometry_is_refused(void **state)
{
    (void)state;
    const bale_planes plane = {OUT(0), bale_f64(out + 3)};
    const bale_vectors zero = SAME(0, 0, 0);
    const bale_vectors x = SAME(1, 0, 0);
    const bale_vectors y = SAME(0, 1, 0);
    reset_frame();
    assert_fails(bale_bounce(one, x, zero, OUT(0)), BALE_EARGUMENT, "bale_bounce: in row 0, the normal is zero");
    assert_fails(bale_signed_angle(one, x, y, zero, bale_f64(out)), BALE_EARGUMENT, "the axis is zero");
    assert_fails(bale_plane_from_normal(one, x, SAME(1, NAN, 0), plane), BALE_EARGUMENT, "not finite");
    assert_fails(bale_plane_from_coefficients(one, zero, bale_same(1), plane), BALE_EARGUMENT, "the normal is zero");
    assert_fails(bale_plane_from_points(one, zero, x, SAME(5, 0, 0), plane), BALE_EARGUMENT, "on a line");
    assert_fails(bale_nearest_point(one, (bale_planes){zero, bale_same(0)}, x, OUT(0)), BALE_EARGUMENT,
                 "not a unit vector");
    const bale_frames no_rotations[] = {{x, y, SAME(0, 0, -1)},
                                        {x, y, SAME(0, 0, 1.01)},
                                        {x, x, zero},
                                        {x, y, SAME(NAN, 0, 1)},
                                        {x, SAME(0.1, 0.995, 0), SAME(0, 0, 0.995)}};
    for (size_t i = 0; i < BALE_COUNT_OF(no_rotations); i++)
        assert_fails(bale_rotate(one, FRAME, bale_as_frame(no_rotations[i]), BALE_OWN_AXES), BALE_EARGUMENT,
                     "no rotation");
    assert_fails(bale_rotate(one, FRAME, bale_as_quaternion(bale_same(0), zero), BALE_OWN_AXES), BALE_EARGUMENT,
                 "quaternion is zero");
    assert_fails(bale_rotate(one, FRAME, bale_as_axis_angle(zero, bale_same(9)), BALE_OWN_AXES), BALE_EARGUMENT,
                 "axis is zero");
    assert_fails(bale_rotate(one, FRAME, bale_as_matrix(NULL), BALE_OWN_AXES), BALE_EARGUMENT, "null pointer");
    assert_fails(bale_rotate(one, FRAME, (bale_rotations){0}, BALE_OWN_AXES), BALE_EARGUMENT, "no form");
    assert_fails(bale_orthonormalize(one, (bale_frames){OUT(0), OUT(0), OUT(6)}), BALE_EARGUMENT, "in line");
    assert_fails(bale_length(one, x, bale_same(1)), BALE_EARGUMENT, "output 1 is one number");
    assert_gives(BALE_OK, 1, 0, 0, 0, 1, 0, 0, 0, 1);
}

static void the_first_bad_row_is_named_before_any_is_written(void **state)
{
    (void)state;
    enum { COUNT = 200000 };
    static float normal[COUNT];
    static float result[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        normal[i] = i == 123457 || i == COUNT - 1 ? 0 : 1;
    const bale_vectors normals = {bale_f32(normal), bale_same(0), bale_same(0)};
    assert_fails(bale_bounce((bale_batch){.count = COUNT, .threads = 4}, SAME(1, 1, 1), normals,
                             bale_vectors_f32(result, result, result)),
                 BALE_EARGUMENT, "in row 123457,");
    for (size_t i = 0; i < COUNT; i++)
        assert_true(result[i] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(degenerate_vectors_have_plain_answers),
                                       cmocka_unit_test(a_vector_along_an_axis_normalises_exactly),
                                       cmocka_unit_test(planes_and_rays),
                                       cmocka_unit_test(rotations_follow_their_conventions),
                                       cmocka_unit_test(aiming_and_seeing),
                                       cmocka_unit_test(impossible_geometry_is_refused),
                                       cmocka_unit_test(the_first_bad_row_is_named_before_any_is_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

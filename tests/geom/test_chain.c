/* The inverse turtle. */
#include "batch_functions.h"
#include "support.h"

#include "reference/geometry.h"
#include "simd/backend.h"

#include <float.h>

enum { MOST = 100000 };

static double points[3][MOST];

typedef struct {
    double roll[MOST], bend[MOST], length[MOST];
} links;

static void find_links(bale_batch batch, bale_precision precision, links *found)
{
    static double room[6][MOST];
    bale_numbers n[6];
    for (size_t k = 0; k < 6; k++) {
        n[k] = precision == BALE_F32 ? bale_f32((float *)room[k]) : bale_f64(room[k]);
        for (size_t i = 0; k < 3 && i < batch.count; i++)
            bale_real_set(room[k], precision, i, points[k][i]);
    }
    assert_ok(bale_chain_angles(batch, (bale_vectors){n[0], n[1], n[2]}, n[3], n[4], n[5]));
    for (size_t i = 0; i + 1 < batch.count; i++) {
        found->roll[i] = bale_real_get(room[3], precision, i);
        found->bend[i] = bale_real_get(room[4], precision, i);
        found->length[i] = bale_real_get(room[5], precision, i);
    }
}

/* Links that repeat, reverse, vanish, barely bend or go anywhere. Every point is one that f32 holds. */
static void make_chain(size_t count, double run_length)
{
    double link[3] = {1, 0, 0};
    int kind = 0;
    for (size_t i = 1; i < count; i++) {
        kind = random_between(0, run_length) < 1 ? (int)random_between(0, 6) : kind;
        for (size_t k = 0; k < 3; k++) {
            const double next[] = {link[k],
                                   -link[k],
                                   link[k],
                                   link[k] + floor(random_between(-1, 2)) / 256,
                                   floor(random_between(-4, 5)) / 4,
                                   floor(random_between(-4, 5)) / 4};
            link[k] = next[kind];
            points[k][i] = (float)(points[k][i - 1] + (kind == 2 ? 0 : link[k]));
        }
    }
}

static void the_angles_retrace_their_chain(void **state)
{
    (void)state;
    static links found;
    for (size_t round = 0; round < 200; round++) {
        const size_t count = round < 40 ? round + 1 : (size_t)random_between(200, 900);
        const bale_precision precision = round % 2 ? BALE_F32 : BALE_F64;
        make_chain(count, 1 + (double)(round % 3));
        find_links((bale_batch){.count = count}, precision, &found);
        bale_pose pose = {.heading = {{1, 0, 0}}, .left = {{0, 1, 0}}, .up = {{0, 0, 1}}};
        double travelled = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            assert_true(found.bend[i] >= 0 && found.bend[i] <= 180 && fabs(found.roll[i]) <= 180);
            bale_pose_swing(&pose.left, &pose.up, found.roll[i]);
            bale_pose_swing(&pose.heading, &pose.left, found.bend[i]);
            pose.position = bale_triple_mix(1, pose.position, found.length[i], pose.heading);
            travelled += found.length[i];
            const double allowed =
                4 * sqrt((double)i + 1) * travelled * (precision == BALE_F32 ? FLT_EPSILON : DBL_EPSILON);
            for (size_t k = 0; k < 3; k++)
                if (!(fabs(pose.position.part[k] - points[k][i + 1]) <= allowed))
                    fail_msg("point %zu of round %zu is off by %g", i + 1, round,
                             pose.position.part[k] - points[k][i + 1]);
        }
    }
}

static void straight_reversed_and_repeated_links_have_no_roll(void **state)
{
    (void)state;
    static const double chain[][6] = {{0, 0, 0, 0, 0, 0}, {0, 0, 0, 90, 90, 2}, {0, 0, 2, 0, 0, 0},
                                      {0, 0, 2, 0, 0, 3}, {0, 0, 5, 0, 180, 1}, {0, 0, 4, -90, 90, 1},
                                      {0, 1, 4, 0, 0, 0}};
    static links found;
    for (size_t i = 0; i < 3 * BALE_COUNT_OF(chain); i++)
        points[i % 3][i / 3] = chain[i / 3][i % 3];
    find_links((bale_batch){.count = BALE_COUNT_OF(chain)}, BALE_F64, &found);
    for (size_t i = 0; i + 1 < BALE_COUNT_OF(chain); i++)
        if (found.roll[i] != chain[i][3] || found.bend[i] != chain[i][4] || found.length[i] != chain[i][5])
            fail_msg("link %zu is %g, %g, %g", i, found.roll[i], found.bend[i], found.length[i]);

    for (size_t i = 0; i < 1000; i++)
        for (size_t k = 0; k < 3; k++)
            points[k][i] = 7.7 + 0.1 * (double)((k + 1) * i);
    find_links((bale_batch){.count = 1000}, BALE_F64, &found);
    for (size_t i = 1; i < 999; i++)
        assert_true(found.roll[i] == 0 && found.bend[i] == 0);
}

/* Runs so long that a thread must go far back for its turtle. */
static void threads_and_back_ends_change_no_bit(void **state)
{
    (void)state;
    static links alone;
    static links shared;
    for (int round = 0; round < 6; round++) {
        const bale_precision precision = round % 2 ? BALE_F32 : BALE_F64;
        make_chain(MOST, pow(10, round));
        find_links((bale_batch){MOST, BALE_BACKEND_AUTO, 1}, precision, &alone);
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
            find_links((bale_batch){MOST, backend, 3}, precision, &shared);
            assert_memory_equal(&shared, &alone, sizeof alone);
        }
    }
}

static void bad_chains_are_refused(void **state)
{
    (void)state;
    const double x[] = {0, 1, INFINITY};
    const bale_vectors line = {bale_f64(x), bale_same(0), bale_same(0)};
    const bale_numbers none = {0};
    assert_fails(bale_chain_angles((bale_batch){0}, line, none, none, none), BALE_EARGUMENT, "at least one point");
    assert_fails(bale_chain_angles((bale_batch){.count = 3}, line, none, none, none), BALE_EARGUMENT,
                 "in row 2, the point is not finite");
    assert_fails(bale_chain_angles((bale_batch){.count = 2}, line, line.x, none, none), BALE_EARGUMENT,
                 "an output cannot be");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_angles_retrace_their_chain),
                                       cmocka_unit_test(straight_reversed_and_repeated_links_have_no_roll),
                                       cmocka_unit_test(threads_and_back_ends_change_no_bit),
                                       cmocka_unit_test(bad_chains_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

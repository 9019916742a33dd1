/* Columns at any stride give the bits of packed ones. The Python package's tests have many more layouts. */
#include "support.h"

enum { ROWS = 70001 };

/* Packed, so that no member is aligned. */
typedef struct __attribute__((packed)) {
    char tag;
    double position[3], results[3];
} particle;

static particle particles[ROWS];
static double columns[6][ROWS];

static bale_vectors members_from(size_t offset)
{
    bale_numbers parts[3];
    for (size_t k = 0; k < 3; k++)
        parts[k] =
            (bale_numbers){BALE_DOUBLES, sizeof(particle), .column = (char *)particles + offset + k * sizeof(double)};
    return (bale_vectors){parts[0], parts[1], parts[2]};
}

static int scatter_particles(void **state)
{
    (void)state;
    unsigned short random[3] = {0};
    for (size_t i = 0; i < (size_t)3 * ROWS; i++)
        particles[i / 3].position[i % 3] = columns[i % 3][i / 3] = erand48(random) - 0.5;
    return 0;
}

static void assert_same_results(size_t rows)
{
    for (size_t i = 0; i < 3 * rows; i++)
        assert_true(particles[i / 3].results[i % 3] == columns[3 + i % 3][i / 3] && particles[i / 3].tag == 0);
}

static void functions_with_loops_of_their_own_take_strides(void **state)
{
    (void)state;
    const bale_vectors in[] = {members_from(offsetof(particle, position)),
                               bale_vectors_f64(columns[0], columns[1], columns[2])};
    const bale_vectors out[] = {members_from(offsetof(particle, results)),
                                bale_vectors_f64(columns[3], columns[4], columns[5])};
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
        const bale_batch batch = {rounds(ROWS), backend, 2};
        bale_farthest found[2];
        bale_shape *hulls[2];
        for (size_t i = 0; i < 2; i++) {
            assert_ok(bale_chain_angles(batch, in[i], out[i].x, out[i].y, out[i].z));
            assert_ok(bale_support_of_points(batch, in[i], (const double[]){1, 2, -3}, &found[i]));
            assert_ok(bale_shape_hull(9, in[i], &hulls[i]));
        }
        assert_same_results(batch.count - 1);
        assert_memory_equal(&found[0], &found[1], sizeof *found);
        for (size_t i = 0; i < 2; i++) {
            assert_ok(bale_convex_distance((bale_batch){3000, backend, 2}, hulls[i], (bale_poses){.position = in[i]},
                                           hulls[i], (bale_poses){.position = bale_same_vector(0, 0, 1)},
                                           (bale_separations){.on_b = out[i]}));
            bale_shape_free(hulls[i]);
        }
        assert_same_results(3000);
    }
}

static void a_kernel_is_the_same_on_every_back_end(void **state)
{
    (void)state;
    static double rows[1001][3];
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
        bale_kernel *kernel = NULL;
        assert_ok(bale_kernel_create("r = k * cross(p, vec(0, 0, 1)); q = r", "k",
                                     getenv("BALE_EMULATED") ? BALE_NATIVE_OFF : BALE_NATIVE_ON, &kernel));
        assert_fails(bale_kernel_run(kernel), BALE_EARGUMENT, "until bale_kernel_bind");
        const bale_argument arguments[] = {
            bale_vector_argument("p", bale_vectors_f64(columns[0], columns[1], columns[2])),
            bale_vector_argument("r", members_from(offsetof(particle, results))),
            bale_vector_argument("q", bale_xyz_f64(*rows)), bale_number_argument("k", bale_same(2))};
        assert_ok(bale_kernel_bind(kernel, (bale_batch){999, backend, 1}, arguments, 4));
        assert_ok(bale_kernel_run(kernel));
        for (size_t i = 0; i < 1000; i++)
            assert_true(i == 999 ? rows[i][0] == 0
                                 : rows[i][1] == -columns[0][i] * 2 && particles[i].results[0] == columns[1][i] * 2);
        bale_kernel_free(kernel);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_with_loops_of_their_own_take_strides),
                                       cmocka_unit_test(a_kernel_is_the_same_on_every_back_end)};
    return cmocka_run_group_tests(tests, scatter_particles, NULL);
}

/* The chaos game, and the sampler as threads and forked workers use it. */
#include "support.h"

#include "simd/backend.h"
#include "simd/stream.h"
#include "store/hdf5/mask_deflate.h"

#include <libdeflate.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_MAPS = 256, POINTS = (1 << 17) + 45, CLOUD = 500, SAMPLES = 24 };

static bale_ifs *random_ifs(uint64_t seed, size_t count, int dimensions)
{
    static double rows[MOST_MAPS * 13];
    const size_t width = dimensions == 2 ? 7 : 13;
    for (size_t i = 0; i < count * width; i++)
        rows[i] = 0.6 * bale_fine_unit(bale_branch_key(seed, i)) - (i % width + 1 < width ? 0.3 : 0);
    bale_ifs *ifs = NULL;
    assert_ok(bale_ifs_create(rows, count, dimensions, &ifs));
    return ifs;
}

static void *play(const bale_ifs *ifs, bale_swarm_options options)
{
    void *points = calloc((size_t)options.turtles, 3 * bale_real_size(options.precision));
    assert_ok(bale_ifs_fill(ifs, &options, points));
    return points;
}

static void check_back_ends(const bale_ifs *ifs, bale_precision precision)
{
    const size_t count = BALE_MAX(rounds(POINTS), 1000);
    double *exact = play(ifs, options_for(BALE_BACKEND_REFERENCE, BALE_F64, (int64_t)count));
    void *wanted = play(ifs, options_for(BALE_BACKEND_AUTO, precision, (int64_t)count));
    for (size_t i = 0; i < 3 * count; i++)
        assert_true(fabs(bale_real_get(wanted, precision, i) - exact[i]) < (precision == BALE_F32 ? 1e-6 : 1e-14));
    EACH_BACKEND (backend, BALE_BACKEND_PORTABLE) {
        const size_t fewer[] = {1, 33, backend == BALE_BACKEND_PORTABLE ? 999 : count};
        for (size_t i = 0; i < BALE_COUNT_OF(fewer); i++) {
            bale_swarm_options options = options_for(backend, precision, (int64_t)fewer[i]);
            options.threads = (int)i + 1;
            void *found = play(ifs, options);
            assert_memory_equal(found, wanted, 3 * fewer[i] * bale_real_size(precision));
            free(found);
        }
    }
    free(exact);
    free(wanted);
}

/* The counts lie on both sides of each width of the table that a kernel looks its maps up in. */
static void back_ends_agree_with_each_other_and_the_reference(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 2, 4, 5, 8, 9, 16, 17, MOST_MAPS};
    for (size_t i = 0; i < BALE_COUNT_OF(counts); i++) {
        bale_ifs *ifs = random_ifs(i, counts[i], i % 2 ? 2 : 3);
        EACH_PRECISION (precision)
            check_back_ends(ifs, precision);
        bale_ifs_free(ifs);
    }
}

static void maps_are_chosen_by_their_weights(void **state)
{
    (void)state;
    const double rows[][7] = {
        {[4] = 0, [6] = 1}, {[4] = 1, [6] = 0}, {[4] = 2, [6] = 6}, {[4] = 3, [6] = 3}, {[4] = 4}};
    bale_ifs *ifs = NULL;
    assert_ok(bale_ifs_create(rows[0], BALE_COUNT_OF(rows), 2, &ifs));
    float(*points)[3] = play(ifs, options_for(BALE_BACKEND_AUTO, BALE_F32, POINTS));
    double shares[BALE_COUNT_OF(rows)] = {0};
    for (size_t i = 0; i < POINTS; i++)
        shares[(size_t)points[i][0]] += 1.0 / POINTS;
    for (size_t i = 0; i < BALE_COUNT_OF(rows); i++)
        assert_true(fabs(shares[i] - rows[i][6] / 10) <= (rows[i][6] > 0 ? 0.005 : 0));
    free((void *)points);
    bale_ifs_free(ifs);
}

static void a_system_that_grows_is_refused(void **state)
{
    (void)state;
    bale_ifs *ifs = NULL;
    assert_fails(bale_ifs_create((double[7]){NAN, [6] = 1}, 1, 2, &ifs), BALE_EARGUMENT, "not finite");
    assert_ok(bale_ifs_create((double[]){3, 0, 0, 3, 1, 1, 1}, 1, 2, &ifs));
    const bale_swarm_options options = options_for(BALE_BACKEND_AUTO, BALE_F32, CLOUD);
    assert_fails(bale_ifs_fill(ifs, &options, (float[3 * CLOUD]){0}), BALE_EFILE, "diverges");
    bale_ifs_free(ifs);
}

typedef struct {
    const bale_sampler *sampler;
    float clouds[SAMPLES][CLOUD][3];
    bool failed;
} worker;

static void *fill_all(void *context)
{
    worker *w = context;
    for (size_t i = 0; i < SAMPLES; i++)
        w->failed |= bale_sampler_fill(w->sampler, i, &(bale_request){"points", w->clouds[i], sizeof w->clouds[i]}, 1);
    return NULL;
}

static bool agree(const worker *a, const worker *b)
{
    return !a->failed && !b->failed && memcmp((const void *)a->clouds, (const void *)b->clouds, sizeof a->clouds) == 0;
}

/* The search has used OpenMP before the fork, after which a child that used it too would hang. */
static void threads_and_forked_workers_share_a_sampler(void **state)
{
    (void)state;
    static worker workers[3];
    bale_sampler *sampler = NULL;
    assert_ok(bale_sampler_create(
        NULL, (const char *[]){"search=3d", "classes=5", "points=500", "mix=0.2", "jitter=0.1", "threads=2", NULL},
        &sampler));
    pthread_t threads[2];
    for (size_t i = 0; i < BALE_COUNT_OF(workers); i++)
        workers[i].sampler = sampler;
    for (size_t i = 0; i < BALE_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, fill_all, &workers[i]), 0);
    for (size_t i = 0; i < BALE_COUNT_OF(threads); i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_true(agree(&workers[0], &workers[1]));
    const pid_t child = fork();
    if (child == 0) {
        fill_all(&workers[2]);
        _exit(!agree(&workers[0], &workers[2]));
    }
    int status = -1;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    bale_sampler_free(sampler);
}

static void a_request_learns_the_size_that_it_needs(void **state)
{
    (void)state;
    bale_sampler *sampler = NULL;
    assert_fails(bale_sampler_create(NULL, (const char *[]){"serch=2d", NULL}, &sampler), BALE_EARGUMENT, "search");
    assert_ok(bale_sampler_create(NULL, (const char *[]){"search=2d", "classes=1", "geometry", "iterations=9", NULL},
                                  &sampler));
    bale_request request = {.name = "geometry/points"};
    assert_fails(bale_sampler_fill(sampler, 0, &request, 1), BALE_EARGUMENT, "108 bytes");
    request.array = (float[9 * 3]){0};
    assert_ok(bale_sampler_fill(sampler, 0, &request, 1));
    assert_fails(bale_sampler_fill(sampler, 0, &(bale_request){.name = "images"}, 1), BALE_EARGUMENT,
                 "no array 'images'");
    bale_sampler_free(sampler);
}

static void a_mask_with_runs_of_every_length_inflates(void **state)
{
    (void)state;
    enum { LONGEST = 800, SIZE = LONGEST * (LONGEST + 1) / 2 };
    static uint8_t mask[SIZE];
    static uint8_t packed[SIZE];
    static uint8_t found[SIZE];
    for (size_t length = 1, at = 0; length <= LONGEST; at += length++)
        memset(mask + at, (int)(length % 2), length);
    const size_t size = bale_deflate_mask(mask, SIZE, packed, SIZE);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    assert_int_equal(libdeflate_zlib_decompress(inflater, packed, size, found, SIZE, NULL), LIBDEFLATE_SUCCESS);
    assert_memory_equal(found, mask, SIZE);
    assert_int_equal(bale_deflate_mask(mask, SIZE, packed, size - 1), 0);
    libdeflate_free_decompressor(inflater);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(back_ends_agree_with_each_other_and_the_reference),
                                       cmocka_unit_test(maps_are_chosen_by_their_weights),
                                       cmocka_unit_test(a_system_that_grows_is_refused),
                                       cmocka_unit_test(threads_and_forked_workers_share_a_sampler),
                                       cmocka_unit_test(a_request_learns_the_size_that_it_needs),
                                       cmocka_unit_test(a_mask_with_runs_of_every_length_inflates)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Properties of every method, on random grammars with parameters, chance and context. */
#include "picture.h"
#include "random_plant.h"

#include "kinds/lsystem/digest.h"
#include "lsystem/batched/chunks.h"

enum { PLANTS = 54 };

/* The finer ones give even a small plant many chunks, and batches that overflow. */
static const bale_granularity granularities[] = {
    {1 << 17, 800, 1 << 15, SIZE_MAX}, {300, 30, 2000, SIZE_MAX}, {40, 200, 500, 60}};

static uint64_t first_seed, end_seed, current_seed;
static subject current;

static bool can_be_drawn(subject of)
{
    bale_fractal *fractal = NULL;
    const bale_status status = bale_fractal_create(of.grammar, &of.options, &fractal);
    bale_fractal_free(fractal);
    assert_true(status == BALE_OK || strstr(bale_message(), "cannot be drawn by"));
    return status == BALE_OK;
}

static int show_failed_plant(void **state)
{
    (void)state;
    if (current_seed < end_seed)
        print_error("plant %d, by %s:\n%s", (int)current_seed, bale_method_name(current.options.method),
                    random_plant(current_seed));
    return 0;
}

typedef struct {
    bale_fractal_digest digest;
    const bale_division *division;
    uint8_t *written; /* by point */
} parts_check;

static bale_status take_part(void *context, const bale_piece *piece)
{
    parts_check *check = context;
    const bale_part *part = &check->division->parts[piece->part];
    const uint64_t line_points = part->segments + part->lines;
    assert_true(piece->first_point >= part->first_point + (piece->polygons ? line_points : 0));
    assert_true(piece->first_point + piece->point_count <=
                part->first_point + line_points + (piece->polygons ? part->polygon_points : 0));
    for (size_t i = 0; i < piece->point_count; i++)
        check->written[piece->first_point + i]++;
    bale_digest_piece(&check->digest, piece);
    return BALE_OK;
}

static bool always(void *unused)
{
    (void)unused;
    return true;
}

/* It pauses as often as it can. */
static uint64_t digest_of_shard(const picture *whole, bale_share shard, size_t parts)
{
    bale_division division;
    assert_ok(bale_fractal_divide(whole->fractal, shard, parts, true, &division));
    parts_check check = {{.precision = whole->plan.precision}, &division, zeros(division.points, 1)};
    bale_draw_job job = {whole->fractal, &division, .sink = &(bale_fractal_sink){&check, take_part, true, true},
                         .pause.is_due = always};
    while (!job.is_done)
        assert_ok(bale_draw(&job));
    for (size_t i = 0; i < division.points; i++)
        assert_int_equal(check.written[i], 1);
    free(check.written);
    bale_division_free(&division);
    return check.digest.digest;
}

static void is_the_same_in_parts(subject of, const picture *whole)
{
    (void)of;
    uint64_t digest = 0;
    for (bale_share shard = {0, 1 + current_seed % 3}; shard.index < shard.count; shard.index++)
        digest += digest_of_shard(whole, shard, 2 + current_seed % 10);
    assert_int_equal(digest_of_shard(whole, bale_sole_share, 1), digest);
}

/* With only points to fill, segments that only draw are laid out another way. */
static void fills_points_alone(subject of, const picture *whole)
{
    (void)of;
    void *points = zeros(whole->plan.points, 3 * whole->real_size);
    int64_t *starts = zeros(whole->cells, sizeof *starts);
    assert_ok(bale_fractal_fill(whole->fractal, &(bale_drawing){points, .starts = current_seed % 4 ? starts : NULL}));
    assert_memory_equal(points, whole->arrays.points, whole->plan.points * 3 * whole->real_size);
    if (current_seed % 4)
        assert_memory_equal(starts, whole->arrays.starts, whole->cells * sizeof *starts);
    free(points);
    free(starts);
}

static void every_plant_has_every_property(void **state)
{
    (void)state;
    static property *const properties[] = {
        agrees_with_the_reference,  has_the_same_bits_everywhere, streams_what_it_fills, fills_points_alone,
        shares_its_joints,          is_the_same_in_parts,         knows_its_extent,      is_filtered_by_a_window,
        stays_near_with_less_detail};
    size_t drawn[BALE_METHOD_STRING + 1] = {0};
    size_t most_chunks = 0;
    for (current_seed = first_seed; current_seed < end_seed; current_seed++) {
        bale_grammar *grammar = NULL;
        assert_ok(bale_grammar_compile(random_plant(current_seed), "random", NULL, &grammar));
        const bool in_f32 = current_seed % 5 % 2;
        current =
            (subject){grammar, bale_fractal_defaults(), granularities[current_seed % 7 % 3], in_f32 ? 2e-5 : 1e-10};
        current.options.precision = in_f32 ? BALE_F32 : BALE_F64;
        current.options.threads = 1;
        for (bale_method method = BALE_METHOD_INSTANCING; method <= BALE_METHOD_STRING; method++) {
            current.options.method = method;
            if (!can_be_drawn(current))
                continue;
            const picture whole = draw(current);
            drawn[method]++;
            most_chunks =
                BALE_MAX(most_chunks,
                         whole.fractal->method == &bale_batched_method ? bale_derivation_of(whole.fractal)->count : 0);
            for (size_t i = 0; i < BALE_COUNT_OF(properties); i++)
                properties[i](current, &whole);
            discard(whole);
        }
        bale_grammar_free(grammar);
    }
    if (end_seed - first_seed >= PLANTS)
        assert_true(drawn[BALE_METHOD_INSTANCING] > 5 && drawn[BALE_METHOD_BATCHES] > 20 && most_chunks > 100);
    assert_int_equal(drawn[BALE_METHOD_STRING], end_seed - first_seed);
}

/* For a longer search, give the first seed and the one after the last. */
int main(int argc, char **argv)
{
    end_seed = rounds(PLANTS);
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 0);
        end_seed = strtoull(argv[2], NULL, 0);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(every_plant_has_every_property, show_failed_plant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What holds for every batch function. */
#include "batch_functions.h"
#include "support.h"

#include "simd/backend.h"

#include <float.h>

/* Columns that start and end anywhere, each in an allocation of just its size. */
typedef struct {
    bale_precision precision;
    size_t count;
    char *blocks[MOST_OPERANDS];
    void *columns[MOST_OPERANDS];
    bale_numbers operands[MOST_OPERANDS];
} sheet;

static sheet sheet_create(bale_precision precision, size_t count, size_t skew)
{
    sheet s = {.precision = precision, .count = count};
    for (size_t k = 0; k < MOST_OPERANDS; k++) {
        const size_t lead = skew * (k + 1) % 16;
        s.blocks[k] = calloc(BALE_MAX(lead + count, 1), bale_real_size(precision));
        assert_non_null(s.blocks[k]);
        s.columns[k] = s.blocks[k] + lead * bale_real_size(precision);
        s.operands[k] = precision == BALE_F32 ? bale_f32(s.columns[k]) : bale_f64(s.columns[k]);
    }
    return s;
}

static void sheet_free(const sheet *s)
{
    for (size_t k = 0; k < MOST_OPERANDS; k++)
        free(s->blocks[k]);
}

static double cell(const sheet *s, size_t column, size_t row)
{
    return bale_real_get(s->columns[column], s->precision, row);
}

static sheet random_sheet(const batch_function *f, bale_precision precision, size_t count, double least_power,
                          double most_power)
{
    const sheet s = sheet_create(precision, count, 0);
    const size_t inputs = input_count_of(f->inputs);
    for (size_t i = 0; i < count; i++) {
        double row[MOST_OPERANDS];
        random_row(f->inputs, least_power, most_power, row);
        for (size_t k = 0; k < inputs; k++)
            bale_real_set(s.columns[k], precision, i, row[k]);
    }
    return s;
}

static sheet copy_of(const sheet *from, size_t count, size_t skew)
{
    const sheet s = sheet_create(from->precision, count, skew);
    for (size_t k = 0; k < MOST_OPERANDS; k++)
        memcpy(s.columns[k], from->columns[k], count * bale_real_size(s.precision));
    return s;
}

static sheet result_of(const batch_function *f, const sheet *inputs, bale_batch batch, size_t skew)
{
    const sheet s = copy_of(inputs, batch.count, skew);
    assert_ok(f->call(batch, s.operands));
    return s;
}

static size_t first_output(const batch_function *f) { return f->in_place ? 0 : input_count_of(f->inputs); }

/* Frees `part`. */
static void assert_same_cells(const batch_function *f, sheet part, const sheet *whole)
{
    for (size_t k = 0; k < MOST_OPERANDS; k++)
        if (memcmp(part.columns[k], whole->columns[k], part.count * bale_real_size(part.precision)) != 0)
            fail_msg("%s differs in column %zu, with %zu rows", f->name, k, part.count);
    sheet_free(&part);
}

static double worst_error(const batch_function *f, const sheet *before, const sheet *after)
{
    double worst = 0;
    for (size_t i = 0; i < before->count; i++) {
        long double in[MOST_OPERANDS];
        long double out[9];
        for (size_t k = 0; k < MOST_OPERANDS; k++)
            in[k] = cell(before, k, i);
        const long double scale = f->exact(in, out);
        for (size_t k = 0; k < f->output_count; k++) {
            const double got = cell(after, first_output(f) + k, i);
            const long double error = got == out[k] ? 0 : fabsl(got - out[k]) / (scale != 0 ? scale : fabsl(out[k]));
            worst = isnan(error) ? INFINITY : fmax(worst, (double)error);
        }
    }
    return worst / (before->precision == BALE_F32 ? FLT_EPSILON : DBL_EPSILON);
}

static void errors_are_within_the_manuals_bounds(void **state)
{
    (void)state;
    const char *rows = getenv("BALE_ACCURACY_ROWS");
    const bale_batch batch = {.count = rows ? strtoul(rows, NULL, 10) : rounds(5000)};
    bool within = true;
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        double worst = 0;
        EACH_PRECISION (precision) {
            const sheet before = random_sheet(f, precision, batch.count, -2, 2);
            const sheet after = result_of(f, &before, batch, 0);
            worst = fmax(worst, worst_error(f, &before, &after));
            sheet_free(&before);
            sheet_free(&after);
        }
        within = within && worst <= f->bound + 0.001;
        print_message("%-24s %5.2f of %g\n", f->name, worst, f->bound);
    }
    assert_true(within);
}

static void tiny_and_huge_vectors_give_no_nan(void **state)
{
    (void)state;
    static const double powers[][2] = {{-30, -30}, {25, 25}, {-30, 25}};
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        for (size_t range = 0; range < BALE_COUNT_OF(powers); range++) {
            const sheet s = random_sheet(f, BALE_F32, 500, powers[range][0], powers[range][1]);
            /* Beside one far corner, the other two are the same point in f32. */
            if (range == 2 && strcmp(f->name, "plane_from_points") == 0)
                assert_fails(f->call((bale_batch){.count = s.count}, s.operands), BALE_EARGUMENT, "on a line");
            else
                assert_ok(f->call((bale_batch){.count = s.count}, s.operands));
            for (size_t i = 0; i < s.count * f->output_count; i++)
                if (isnan(cell(&s, first_output(f) + i / s.count, i % s.count)))
                    fail_msg("%s gives NaN for lengths from 1e%g to 1e%g", f->name, powers[range][0], powers[range][1]);
            sheet_free(&s);
        }
    }
}

static void directions_lose_nothing_at_any_length(void **state)
{
    (void)state;
    static const char names[] =
        " length distance normalize direction_to angle signed_angle to_spherical orthonormalize aim from_quaternion ";
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        char word[40];
        snprintf(word, sizeof word, " %s ", f->name);
        for (int i = 0; i < 2 && strstr(names, word); i++) {
            const sheet before = random_sheet(f, i ? BALE_F32 : BALE_F64, 1000, i ? -33 : -300, i ? 37 : 300);
            const sheet after = result_of(f, &before, (bale_batch){.count = before.count}, 0);
            if (worst_error(f, &before, &after) > f->bound)
                fail_msg("%s is off by %g", f->name, worst_error(f, &before, &after));
            sheet_free(&before);
            sheet_free(&after);
        }
    }
}

static void back_end_length_and_alignment_change_no_bit(void **state)
{
    (void)state;
    static const size_t counts[] = {0, 1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 33, 255, 257, 1023, 1100};
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        EACH_PRECISION (precision) {
            const bool apart = strcmp(f->name, "plane_from_points") == 0;
            const sheet inputs = random_sheet(f, precision, 1100, apart ? -2 : -15, apart ? 2 : 15);
            const sheet whole = result_of(f, &inputs, (bale_batch){1100, BALE_BACKEND_PORTABLE, 1}, 0);
            EACH_BACKEND (backend, BALE_BACKEND_PORTABLE)
                for (size_t i = 0; i < BALE_COUNT_OF(counts); i++)
                    assert_same_cells(f, result_of(f, &inputs, (bale_batch){counts[i], backend, 1}, i), &whole);
            sheet_free(&inputs);
            sheet_free(&whole);
        }
    }
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    enum { COUNT = 100003 };
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f += 7) {
        const sheet inputs = random_sheet(f, BALE_F32, COUNT, -1, 1);
        const sheet alone = result_of(f, &inputs, (bale_batch){.count = COUNT, .threads = 1}, 0);
        assert_same_cells(f, result_of(f, &inputs, (bale_batch){.count = COUNT, .threads = 3}, 5), &alone);

        const sheet inside[] = {copy_of(&inputs, COUNT, 1), copy_of(&inputs, COUNT, 2)};
        bale_status statuses[2];
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 2; i++)
            statuses[i] = f->call((bale_batch){.count = COUNT}, inside[i].operands);
        for (int i = 0; i < 2; i++) {
            assert_ok(statuses[i]);
            assert_same_cells(f, inside[i], &alone);
        }
        sheet_free(&inputs);
        sheet_free(&alone);
    }
}

/* So many rows are written around the cache, where the outputs are aligned alike. */
static void columns_beyond_the_cache_change_no_bit(void **state)
{
    (void)state;
    enum { COUNT = 600011, PATTERN = 1009 };
    const batch_function *f = batch_functions + 5;
    EACH_PRECISION (precision) {
        const sheet pattern = random_sheet(f, precision, PATTERN, -1, 1);
        const sheet wanted = result_of(f, &pattern, (bale_batch){.count = PATTERN}, 0);
        const sheet s = sheet_create(precision, COUNT, 0);
        for (size_t i = 0; i < (size_t)6 * COUNT; i++)
            bale_real_set(s.columns[i / COUNT], precision, i % COUNT, cell(&pattern, i / COUNT, i % COUNT % PATTERN));
        EACH_BACKEND (backend, BALE_BACKEND_PORTABLE + 1) {
            memset(s.columns[7], 0, COUNT * bale_real_size(precision));
            assert_ok(f->call((bale_batch){COUNT, backend, 1}, s.operands));
            for (size_t i = 0; i < COUNT; i++)
                assert_true(cell(&s, 7, i) == cell(&wanted, 7, i % PATTERN));
        }
        sheet_free(&pattern);
        sheet_free(&wanted);
        sheet_free(&s);
    }
}

static void outputs_may_be_inputs(void **state)
{
    (void)state;
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        const size_t inputs = first_output(f);
        sheet s = random_sheet(f, BALE_F32, 1100, -1, 1);
        const sheet apart = result_of(f, &s, (bale_batch){.count = s.count}, 0);
        const size_t shared = BALE_MIN(inputs, f->output_count);
        for (size_t k = 0; k < shared; k++)
            s.operands[inputs + k] = s.operands[inputs - 1 - k];
        assert_ok(f->call((bale_batch){.count = s.count}, s.operands));
        for (size_t k = 0; k < shared; k++)
            assert_memory_equal(s.columns[inputs - 1 - k], apart.columns[inputs + k], s.count * sizeof(float));
        sheet_free(&s);
        sheet_free(&apart);
    }
}

static void one_number_acts_as_a_column_of_it(void **state)
{
    (void)state;
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        sheet s = random_sheet(f, BALE_F32, 700, -1, 1);
        for (size_t k = f->in_place ? f->output_count : 0; k < input_count_of(f->inputs); k++) {
            for (size_t i = 0; i < s.count; i++)
                bale_real_set(s.columns[k], BALE_F32, i, cell(&s, k, 0));
            s.operands[k] = bale_same(cell(&s, k, 0));
        }
        const sheet with_columns = result_of(f, &s, (bale_batch){.count = s.count}, 0);
        assert_ok(f->call((bale_batch){.count = s.count}, s.operands));
        assert_same_cells(f, s, &with_columns);
        sheet_free(&with_columns);
    }
}

static void bad_columns_are_refused_and_nothing_changes(void **state)
{
    (void)state;
    for (const batch_function *f = batch_functions; f < batch_functions + batch_function_count; f++) {
        sheet s = random_sheet(f, BALE_F32, 20, -1, 1);
        const sheet before = copy_of(&s, s.count, 0);
        const bale_batch batch = {.count = s.count};
        assert_fails(f->call((bale_batch){s.count, BALE_BACKEND_REFERENCE, 0}, s.operands), BALE_EUNSUPPORTED,
                     "reference");
        const size_t read = strcmp(f->name, "pitch") == 0 || strcmp(f->name, "roll") == 0 ? 6 : 0;
        s.operands[read] = bale_f32(NULL);
        assert_fails(f->call(batch, s.operands), BALE_EARGUMENT, "is a null pointer");
        s.operands[read] = bale_f64((const double[20]){0});
        assert_fails(f->call(batch, s.operands), BALE_EARGUMENT, "same precision");
        assert_same_cells(f, s, &before);
        sheet_free(&before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_are_within_the_manuals_bounds),
                                       cmocka_unit_test(tiny_and_huge_vectors_give_no_nan),
                                       cmocka_unit_test(directions_lose_nothing_at_any_length),
                                       cmocka_unit_test(back_end_length_and_alignment_change_no_bit),
                                       cmocka_unit_test(threads_change_no_bit),
                                       cmocka_unit_test(columns_beyond_the_cache_change_no_bit),
                                       cmocka_unit_test(outputs_may_be_inputs),
                                       cmocka_unit_test(one_number_acts_as_a_column_of_it),
                                       cmocka_unit_test(bad_columns_are_refused_and_nothing_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every batch function, with an item for each row. The reference is its definition in the tests, in long double. */
#include "batch_functions.h"
#include "harness.h"
#include "jobs.h"

#include "base/memory.h"
#include "simd/backend.h"

#include <stdio.h>
#include <stdlib.h>

/* Enough for bale to share the rows among threads. The gap keeps columns from sharing cache sets. */
enum { ROWS_PER_THREAD = 1 << 15, GAP = 16, PATTERN = 256, CALLS = 4 };

static double pattern[PATTERN][MOST_OPERANDS];
static char *memory;
static bale_numbers operands[MOST_OPERANDS];

static size_t rows_of(const engine *e) { return (size_t)e->threads * ROWS_PER_THREAD; }

/* Calls in place leave numbers that are still fit for more calls, so a variant's columns are filled once. */
static void fill(const void *context)
{
    static const engine *filled;
    const engine *e = context;
    if (e == filled)
        return;
    filled = e;
    const batch_function *f = e->job;
    const size_t column_size = (rows_of(e) + GAP) * bale_real_size(e->precision);
    for (size_t i = 0; i < PATTERN; i++)
        random_row(f->inputs, -1, 1, pattern[i]);
    free(memory);
    memory = aligned_alloc(64, MOST_OPERANDS * column_size);
    for (size_t k = 0; memory && k < MOST_OPERANDS; k++) {
        void *column = memory + k * column_size;
        operands[k] = e->precision == BALE_F32 ? bale_f32(column) : bale_f64(column);
        for (size_t i = 0; i < rows_of(e); i++)
            bale_real_set(column, e->precision, i, pattern[i % PATTERN][k]);
    }
}

static double run_definition(const batch_function *f)
{
    const size_t inputs = input_count_of(f->inputs);
    for (size_t i = 0; i < PATTERN; i++) {
        long double row[2][MOST_OPERANDS];
        for (size_t k = 0; k < inputs; k++)
            row[0][k] = pattern[i][k];
        f->exact(row[0], row[1]);
    }
    return PATTERN;
}

static double run(const void *context)
{
    const engine *e = context;
    const batch_function *f = e->job;
    if (e->backend == BALE_BACKEND_REFERENCE)
        return run_definition(f);
    const int calls = e->backend == BALE_BACKEND_PORTABLE ? 1 : CALLS;
    for (int call = 0; call < calls; call++) {
        if (!memory || f->call((bale_batch){rows_of(e), e->backend, e->threads}, operands) != BALE_OK) {
            fprintf(stderr, "%s\n", memory ? bale_message() : "out of memory");
            return 0;
        }
    }
    return (double)rows_of(e) * calls;
}

static bale_vectors vectors_at(const bale_numbers *n) { return (bale_vectors){n[0], n[1], n[2]}; }

static bale_status chain_angles(bale_batch batch, const bale_numbers *n)
{
    return bale_chain_angles(batch, vectors_at(n), n[3], n[4], n[5]);
}

static bale_status support_of_points(bale_batch batch, const bale_numbers *n)
{
    bale_farthest found;
    return bale_support_of_points(batch, vectors_at(n), (double[]){1, 2, 3}, &found);
}

/* Of the hull of 64 points. */
static bale_status support_carried(bale_batch batch, const bale_numbers *n)
{
    static bale_shape *hull;
    const bale_status status = hull ? BALE_OK : bale_shape_hull(64, vectors_at(n), &hull);
    const bale_frames frame = {vectors_at(n + 3), vectors_at(n + 6), vectors_at(n + 9)};
    return status != BALE_OK ? status
                             : bale_support_carried(batch, hull, vectors_at(n), frame, vectors_at(n + 12),
                                                    (bale_supports){.point = vectors_at(n + 15)});
}

/* These have no definition row by row. */
static const batch_function others[] = {{"chain_angles", "v", .call = chain_angles},
                                        {"support_of_points", "v", .call = support_of_points},
                                        {"support_carried", "vfv", .call = support_carried}};

void add_function_jobs(void)
{
    for (size_t i = 0; i < batch_function_count + BALE_COUNT_OF(others); i++) {
        const batch_function *f = i < batch_function_count ? &batch_functions[i] : &others[i - batch_function_count];
        char name[64];
        snprintf(name, sizeof name, "function_%s", f->name);
        (f->exact ? add_engines : add_back_ends)(name, f, (bench_work){.run = run, .prepare = fill, .is_brief = true});
    }
}

#include "geom/call.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1024,
    ROWS_PER_THREAD = 1 << 15, /* fewer do not repay waking a thread */
    ROWS_TO_ALIGN = 1 << 10,   /* fewer do not repay a padded start */
    MOST_THREADS = 4096
};

static const uint32_t in_order[BALE_SCRATCH] = {BALE_NINE(0), BALE_NINE(9), BALE_NINE(18)};

static bale_status check_operand(const bale_call *call, size_t index, bale_numbers_kind *kind)
{
    const bale_numbers operand = call->operands[index];
    const bool is_output = index >= call->input_count;
    const bool is_column = operand.kind == BALE_FLOATS || operand.kind == BALE_DOUBLES;
    if (is_column && (operand.of.column || call->batch.count == 0) && (*kind == operand.kind || !*kind)) {
        *kind = operand.kind;
        return BALE_OK;
    }
    if (operand.kind == BALE_SAME_NUMBER && !is_output && !call->columns_only)
        return BALE_OK;
    if (operand.kind == BALE_NO_NUMBERS && is_output && call->outputs_optional)
        return BALE_OK;
    const char *fault = operand.kind == BALE_SAME_NUMBER ? "is one number, not a column" : "is a null pointer";
    if (is_column && operand.of.column)
        fault = "is not of the same precision as the columns before it";
    return bale_fail(BALE_EARGUMENT, "%s: %s %zu %s", call->function, is_output ? "output" : "input",
                     1 + index - (is_output ? call->input_count : 0), fault);
}

static bale_status settle(const bale_call *call, bale_call_settings *settings)
{
    const bale_batch batch = call->batch;
    bale_numbers_kind kind = BALE_NO_NUMBERS;
    for (size_t i = 0; i < call->operand_count; i++)
        BALE_TRY(check_operand(call, i, &kind));
    if (batch.threads < 0 || batch.threads > MOST_THREADS)
        return bale_fail(BALE_EARGUMENT, "%s: threads must be from 0 to %d", call->function, MOST_THREADS);
    if (batch.count > PTRDIFF_MAX / sizeof(double))
        return bale_fail(BALE_EARGUMENT, "%s: no column can have %zu rows", call->function, batch.count);
    if (batch.backend == BALE_BACKEND_REFERENCE)
        return bale_fail(BALE_EUNSUPPORTED, "%s: the reference back end runs only models", call->function);
    settings->precision = kind == BALE_FLOATS ? BALE_F32 : BALE_F64;
    settings->threads = 1;
    if (batch.count / ROWS_PER_THREAD > 1 && batch.threads != 1 && !omp_in_parallel())
        settings->threads = (int)BALE_MIN(batch.count / ROWS_PER_THREAD,
                                          (size_t)(batch.threads ? batch.threads : omp_get_max_threads()));
    return bale_backend_choose(batch.backend, &settings->backend);
}

/* A result that is the same in every row is worked out for one. */
void bale_chunk_apply(bale_chunk *chunk, bale_operation operation, const uint32_t *operands)
{
    const bale_operation_type type = bale_operation_types[operation];
    size_t wrap = 0;
    for (size_t k = 0; k < (size_t)type.inputs + type.outputs; k++)
        if (k < type.inputs || operands[k] < BALE_SCRATCH)
            wrap |= chunk->columns[operands[k]].wrap;
    bale_operation_kernels_for(chunk->backend, chunk->precision)
        ->run[operation](chunk->columns, operands, wrap ? chunk->count : 1);
    for (size_t k = type.inputs; k < (size_t)type.inputs + type.outputs; k++)
        chunk->columns[operands[k]].wrap = wrap;
}

typedef struct {
    const bale_call *call;
    size_t real_size;
    bool needs_room; /* for scratch, or for outputs that are left out */
    bale_chunk chunk;
    _Alignas(BALE_WIDEST_VECTOR) char room[BALE_CALL_COLUMNS][CHUNK_BYTES + BALE_WIDEST_VECTOR];
} runner;

static char *cell_of(const runner *r, size_t operand, size_t row)
{
    const bale_numbers numbers = r->call->operands[operand];
    const bool is_column = numbers.kind == BALE_FLOATS || numbers.kind == BALE_DOUBLES;
    return is_column ? (char *)numbers.of.column + row * r->real_size : NULL;
}

static void prepare(runner *r)
{
    const bale_call *call = r->call;
    r->needs_room = call->work;
    for (size_t k = 0; k < call->operand_count; k++) {
        const bool same = call->operands[k].kind == BALE_SAME_NUMBER;
        r->chunk.columns[k] = (bale_column){r->room[k], same ? 0 : SIZE_MAX};
        r->needs_room |= call->operands[k].kind == BALE_NO_NUMBERS;
        for (size_t lane = 0; same && lane * r->real_size < BALE_WIDEST_VECTOR; lane++)
            bale_real_set(r->room[k], r->chunk.precision, lane, call->operands[k].of.number);
    }
    for (size_t k = BALE_SCRATCH; call->work && k < BALE_CALL_COLUMNS; k++)
        r->chunk.columns[k] = (bale_column){r->room[k], SIZE_MAX};
}

static void run_chunk(runner *r, size_t first, size_t count, bool padded)
{
    const bale_call *call = r->call;
    bale_chunk *chunk = &r->chunk;
    chunk->first = first;
    chunk->count = count;
    for (size_t k = 0; k < call->operand_count; k++) {
        char *cell = cell_of(r, k, first);
        chunk->columns[k].data = cell && !padded ? cell : r->room[k];
        if (cell && padded && k < call->input_count)
            memcpy(memset(r->room[k], 0, BALE_WIDEST_VECTOR), cell, count * r->real_size);
    }
    if (call->work)
        call->work(chunk);
    else
        bale_operation_kernels_for(chunk->backend, chunk->precision)
            ->run[call->operation](chunk->columns, in_order, count);
    chunk->repeated = true;
    for (size_t k = call->input_count; padded && k < call->operand_count; k++) {
        char *cell = cell_of(r, k, first);
        if (cell)
            memcpy(cell, r->room[k], count * r->real_size);
    }
}

static void run_rows(const bale_call *call, bale_call_settings settings, size_t first, size_t end)
{
    runner r;
    r.call = call;
    r.real_size = bale_real_size(settings.precision);
    r.chunk.backend = settings.backend;
    r.chunk.precision = settings.precision;
    r.chunk.context = call->context;
    r.chunk.repeated = false;
    prepare(&r);

    /* A vector that straddles two cache lines costs twice as much. Columns from one allocator tend to align alike. */
    const size_t shift = settings.precision == BALE_F32 ? 2 : 3;
    const size_t head = (-(uintptr_t)cell_of(&r, call->operand_count - 1, first) % BALE_WIDEST_VECTOR) >> shift;
    if (head > 0 && end - first >= ROWS_TO_ALIGN) {
        run_chunk(&r, first, head, true);
        first += head;
    }
    const size_t whole_end = end - ((end - first) & (((size_t)BALE_WIDEST_VECTOR >> shift) - 1));
    const size_t most = r.needs_room ? (size_t)CHUNK_BYTES >> shift : whole_end - first;
    for (; first < whole_end; first += most)
        run_chunk(&r, first, BALE_MIN(most, whole_end - first), false);
    if (whole_end < end)
        run_chunk(&r, whole_end, end - whole_end, true);
}

static void run_all_rows(const bale_call *call, bale_call_settings settings)
{
    const int threads = settings.threads;
    const size_t count = call->batch.count;
    if (threads == 1) {
        run_rows(call, settings, 0, count);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (int part = 0; part < threads; part++)
        run_rows(call, settings, bale_share_start(count, part, threads), bale_share_start(count, part + 1, threads));
}

typedef struct {
    bale_operation operation;
    atomic_size_t *first_bad;
} row_search;

static void find_bad_row(bale_chunk *chunk)
{
    static const char none[CHUNK_BYTES];
    const row_search *search = chunk->context;
    uint32_t operands[BALE_SCRATCH];
    memcpy(operands, in_order, sizeof operands);
    operands[bale_operation_types[search->operation].inputs] = BALE_SCRATCH;
    bale_chunk_apply(chunk, search->operation, operands);
    const bale_column bad = chunk->columns[BALE_SCRATCH];
    if (memcmp(bad.data, none, (bad.wrap ? chunk->count : 1) * bale_real_size(chunk->precision)) == 0)
        return;
    size_t row = chunk->first;
    while (bale_real_get(bad.data, chunk->precision, row - chunk->first) == 0)
        row++;
    size_t least = *search->first_bad;
    while (row < least && !atomic_compare_exchange_weak(search->first_bad, &least, row)) {
    }
}

static bale_status test_rows(const bale_call *call, bale_call_settings settings)
{
    if (!call->test.fault || call->batch.count == 0)
        return BALE_OK;
    atomic_size_t first_bad = SIZE_MAX;
    const row_search search = {call->test.operation, &first_bad};
    bale_call test = {.batch = call->batch, .operands = call->operands + call->test.first_input, .work = find_bad_row};
    test.operand_count = test.input_count = bale_operation_types[search.operation].inputs;
    bool all_same = true;
    for (size_t k = 0; k < test.operand_count; k++)
        all_same = all_same && test.operands[k].kind == BALE_SAME_NUMBER;
    test.batch.count = all_same ? 1 : test.batch.count;
    test.context = &search;
    settings.threads = all_same ? 1 : settings.threads;
    run_all_rows(&test, settings);
    const size_t row = first_bad;
    return row == SIZE_MAX ? BALE_OK
                           : bale_fail(BALE_EARGUMENT, "%s: in row %zu, %s", call->function, row, call->test.fault);
}

bale_status bale_call_check(const bale_call *call, bale_call_settings *settings)
{
    BALE_TRY(settle(call, settings));
    return test_rows(call, *settings);
}

bale_status bale_call_run(const bale_call *call)
{
    bale_call_settings settings;
    BALE_TRY(bale_call_check(call, &settings));
    if (call->batch.count > 0)
        run_all_rows(call, settings);
    return BALE_OK;
}

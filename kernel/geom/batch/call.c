/* A kernel does a thousand rows in the time that a careless setup would take, so the common path here is kept short. */
#include "geom/batch/call.h"

#include "base/host.h"

#include <omp.h>
#include <string.h>

enum {
    CHUNK_BYTES = 1024,
    ROWS_PER_THREAD = 1 << 15, /* fewer do not repay waking a thread */
    ROWS_TO_ALIGN = 256,
    MOST_THREADS = 4096
};

static const uint32_t in_order[BALE_SCRATCH] = {BALE_NINE(0), BALE_NINE(9), BALE_NINE(18)};

static __attribute__((cold)) bale_status refuse_operand(const bale_call *call, size_t index)
{
    const bale_numbers operand = call->operands[index];
    const bool is_output = index >= call->input_count;
    const char *fault = operand.kind == BALE_SAME_NUMBER ? "is one number, not a column" : "is a null pointer";
    if (bale_is_column(&operand) && operand.column)
        fault = "is not of the same precision as the columns before it";
    return bale_fail(BALE_EARGUMENT, "%s: %s %zu %s", call->function, is_output ? "output" : "input",
                     1 + index - (is_output ? call->input_count : 0), fault);
}

static bool may_be_other(const bale_call *call, size_t index)
{
    const bale_numbers operand = call->operands[index];
    if (bale_is_column(&operand))
        return !operand.column && call->batch.count == 0;
    if (index < call->input_count)
        return operand.kind == BALE_SAME_NUMBER && !call->columns_only;
    return operand.kind == BALE_NO_NUMBERS && call->outputs_optional;
}

static inline bale_status resolve_settings(const bale_call *call, bale_call_settings *settings)
{
    const bale_batch *batch = &call->batch;
    size_t first = 0;
    while (first + 1 < call->operand_count && !bale_is_column(&call->operands[first]))
        first++;
    const bale_numbers_kind kind = call->operands[first].kind == BALE_FLOATS ? BALE_FLOATS : BALE_DOUBLES;
    int32_t any_stride = 0;
    for (size_t i = 0; i < call->operand_count; i++) {
        if ((call->operands[i].kind != kind || !call->operands[i].column) && !may_be_other(call, i))
            return refuse_operand(call, i);
        any_stride |= call->operands[i].stride;
    }
    settings->is_strided = false;
    for (size_t i = 0; any_stride && i < call->operand_count; i++)
        settings->is_strided |= bale_is_strided(&call->operands[i]);
    if (batch->threads < 0 || batch->threads > MOST_THREADS)
        return bale_fail(BALE_EARGUMENT, "%s: threads must be from 0 to %d", call->function, MOST_THREADS);
    if (batch->count > PTRDIFF_MAX / sizeof(double))
        return bale_fail(BALE_EARGUMENT, "%s: no column can have %zu rows", call->function, batch->count);
    if (batch->backend == BALE_BACKEND_REFERENCE)
        return bale_fail(BALE_EUNSUPPORTED, "%s: the reference back end runs only models", call->function);
    settings->precision = kind == BALE_FLOATS ? BALE_F32 : BALE_F64;
    settings->threads = 1;
    const size_t shares = call->rows_per_thread ? batch->count / call->rows_per_thread : batch->count / ROWS_PER_THREAD;
    if (shares > 1 && batch->threads != 1 && !omp_in_parallel())
        settings->threads = (int)BALE_MIN(shares, (size_t)(batch->threads ? batch->threads : bale_default_threads()));
    return bale_backend_choose(batch->backend, &settings->backend);
}

/* A result for scratch that is the same in every row is worked out for one. */
void bale_chunk_apply(bale_chunk *chunk, bale_operation operation, const uint32_t *operands)
{
    const bale_operation_type type = bale_operation_types[operation];
    const uint32_t *outputs = operands + type.inputs;
    size_t wrap = SIZE_MAX;
    if (*outputs >= BALE_SCRATCH) {
        wrap = 0;
        for (size_t k = 0; k < type.inputs; k++)
            wrap |= chunk->columns[operands[k]].wrap;
        for (size_t k = 0; k < type.outputs; k++)
            chunk->columns[outputs[k]].wrap = wrap;
    }
    bale_operation_kernels_for(chunk->backend, chunk->precision)
        ->run[operation](chunk->columns, operands, wrap ? chunk->count : 1);
}

/* One thread's part of a call. */
typedef struct {
    const bale_call *call;
    unsigned shift;  /* from rows to bytes */
    bool needs_room; /* so that rows must go a chunk at a time */
    bool is_strided; /* so that every column goes through its room */
    bool diverted;   /* some of the chunk's columns are not the caller's */
    bale_chunk chunk;
    _Alignas(BALE_WIDEST_VECTOR) char same[BALE_SCRATCH][BALE_WIDEST_VECTOR];
    char ends[2][BALE_SCRATCH][BALE_WIDEST_VECTOR];
    char room[BALE_CALL_COLUMNS][CHUNK_BYTES + BALE_WIDEST_VECTOR];
} runner;

static inline void fill(char *vector, double number, bale_precision precision)
{
    const float pair[] = {(float)number, (float)number};
    uint64_t bits = 0;
    memcpy(&bits, precision == BALE_F32 ? (const void *)pair : &number, sizeof bits);
    for (size_t i = 0; i < BALE_WIDEST_VECTOR; i += sizeof bits)
        memcpy(vector + i, &bits, sizeof bits);
}

/* Leaves the chunk at row 0. */
static inline void prepare(runner *r, const bale_call *call, const bale_call_settings *settings)
{
    bale_chunk *chunk = &r->chunk;
    r->call = call;
    r->shift = settings->precision == BALE_F32 ? 2 : 3;
    r->needs_room = call->work && !call->no_row_scratch;
    r->is_strided = settings->is_strided;
    r->diverted = false;
    chunk->first = 0;
    chunk->repeated = false;
    chunk->backend = settings->backend;
    chunk->precision = settings->precision;
    chunk->context = call->context;
    const bale_numbers *operands = call->operands;
    for (size_t k = 0, count = call->operand_count; k < count; k++) {
        if (bale_is_column(&operands[k])) {
            chunk->columns[k] = (bale_column){(void *)operands[k].column, SIZE_MAX};
        } else if (operands[k].kind == BALE_SAME_NUMBER) {
            chunk->columns[k] = (bale_column){r->same[k], 0};
            fill(r->same[k], operands[k].number, settings->precision);
        } else {
            chunk->columns[k] = (bale_column){r->room[k], SIZE_MAX};
            r->needs_room = true;
        }
    }
    for (size_t k = BALE_SCRATCH; (call->work || call->test.fault) && k < BALE_CALL_COLUMNS; k++)
        chunk->columns[k] = (bale_column){r->room[k], SIZE_MAX};
}

static inline char *cell_of(const runner *r, size_t operand, size_t row)
{
    return (char *)r->call->operands[operand].column + (row << r->shift);
}

static inline void seek(runner *r, size_t first, size_t count)
{
    if (first != r->chunk.first || r->diverted)
        for (size_t k = 0; k < r->call->operand_count; k++)
            if (bale_is_column(&r->call->operands[k]))
                r->chunk.columns[k].data = cell_of(r, k, first);
    r->diverted = false;
    r->chunk.first = first;
    r->chunk.count = count;
}

/* As seek, for less than a vector of rows, whose inputs are copied to where there is padding. */
static void seek_few(runner *r, size_t first, size_t count)
{
    seek(r, first, count);
    r->diverted = true;
    for (size_t k = 0; k < r->call->input_count; k++)
        if (bale_is_column(&r->call->operands[k]))
            r->chunk.columns[k].data =
                memcpy(memset(r->same[k], 0, BALE_WIDEST_VECTOR), cell_of(r, k, first), count << r->shift);
}

/* As seek, for at most a chunk of rows at any stride. It lists where it has put the columns. */
static void seek_strided(runner *r, size_t first, size_t count, void *packed[BALE_SCRATCH])
{
    const bale_call *call = r->call;
    for (size_t k = 0; k < call->operand_count; k++)
        packed[k] = bale_is_column(&call->operands[k]) ? r->chunk.columns[k].data = r->room[k] : NULL;
    r->chunk.first = first;
    r->chunk.count = count;
    bale_column_kernels_for(r->chunk.backend, r->chunk.precision)
        ->gather(call->operands, call->input_count, first, count, packed);
}

static inline void work(runner *r)
{
    bale_chunk *chunk = &r->chunk;
    if (r->call->work)
        r->call->work(chunk);
    else
        bale_operation_kernels_for(chunk->backend, chunk->precision)
            ->run[r->call->operation](chunk->columns, in_order, chunk->count);
    chunk->repeated = true;
}

/* The results wait in `aside`, since the rows may yet be read as inputs. */
static void work_aside(runner *r, char (*aside)[BALE_WIDEST_VECTOR])
{
    for (size_t k = r->call->input_count; k < r->call->operand_count; k++)
        if (bale_is_column(&r->call->operands[k]))
            r->chunk.columns[k].data = aside[k];
    r->diverted = true;
    work(r);
}

static inline void deliver(const runner *r, char (*aside)[BALE_WIDEST_VECTOR], size_t first, size_t bytes)
{
    for (size_t k = r->call->input_count; k < r->call->operand_count; k++)
        if (bale_is_column(&r->call->operands[k]))
            memcpy(cell_of(r, k, first), aside[k], bytes);
}

static void run_strided(runner *r, size_t first, size_t end)
{
    const bale_call *call = r->call;
    for (; first < end; first += r->chunk.count) {
        void *packed[BALE_SCRATCH];
        seek_strided(r, first, BALE_MIN((size_t)CHUNK_BYTES >> r->shift, end - first), packed);
        work(r);
        bale_column_kernels_for(r->chunk.backend, r->chunk.precision)
            ->scatter(call->operands + call->input_count, call->operand_count - call->input_count, first,
                      r->chunk.count, packed + call->input_count);
    }
}

static inline void run_rows(runner *r, size_t first, size_t end)
{
    const size_t lanes = (size_t)BALE_WIDEST_VECTOR >> r->shift;
    if (r->is_strided) {
        run_strided(r, first, end);
        return;
    }
    if (end - first < lanes) {
        seek_few(r, first, end - first);
        work_aside(r, r->ends[0]);
        deliver(r, r->ends[0], first, (end - first) << r->shift);
        return;
    }
    /* A vector that straddles two cache lines costs twice as much. Columns from one allocator tend to align alike. */
    const size_t last = r->call->operand_count - 1;
    const bool align = end - first >= ROWS_TO_ALIGN && bale_is_column(&r->call->operands[last]);
    const size_t middle = first + (align ? (-(uintptr_t)cell_of(r, last, first) % BALE_WIDEST_VECTOR) >> r->shift : 0);
    const size_t middle_end = end - ((end - middle) & (lanes - 1));
    if (first < middle) {
        seek(r, first, lanes);
        work_aside(r, r->ends[0]);
    }
    if (middle_end < end) {
        seek(r, end - lanes, lanes);
        work_aside(r, r->ends[1]);
    }
    const size_t most = r->needs_room ? (size_t)CHUNK_BYTES >> r->shift : middle_end - middle;
    for (size_t row = middle; row < middle_end; row += most) {
        seek(r, row, BALE_MIN(most, middle_end - row));
        work(r);
    }
    if (first < middle)
        deliver(r, r->ends[0], first, BALE_WIDEST_VECTOR);
    if (middle_end < end)
        deliver(r, r->ends[1], end - lanes, BALE_WIDEST_VECTOR);
}

/* The first row of the chunk that the call's test refuses, or SIZE_MAX. */
static size_t test_chunk(runner *r)
{
    static const char none[CHUNK_BYTES];
    bale_chunk *chunk = &r->chunk;
    const bale_row_test *test = &r->call->test;
    uint32_t operands[BALE_MAX_INPUTS + 1];
    memcpy(operands, in_order + test->first_input, sizeof operands);
    operands[bale_operation_types[test->operation].inputs] = BALE_CALL_COLUMNS - 1;
    bale_chunk_apply(chunk, test->operation, operands);
    const bale_column bad = chunk->columns[BALE_CALL_COLUMNS - 1];
    if (bad.wrap ? memcmp(bad.data, none, chunk->count << r->shift) == 0
                 : bale_real_get(bad.data, chunk->precision, 0) == 0)
        return SIZE_MAX;
    size_t row = 0;
    while (bale_real_get(bad.data, chunk->precision, row) == 0)
        row++;
    return chunk->first + row;
}

static size_t first_bad_row(runner *r, size_t first, size_t end)
{
    const size_t lanes = (size_t)BALE_WIDEST_VECTOR >> r->shift;
    size_t bad = SIZE_MAX;
    for (size_t row = first; row < end && bad == SIZE_MAX; row += r->chunk.count) {
        if (r->is_strided)
            seek_strided(r, row, BALE_MIN((size_t)CHUNK_BYTES >> r->shift, end - row), (void *[BALE_SCRATCH]){0});
        else if (end - row < lanes)
            seek_few(r, row, end - row);
        else
            seek(r, row, BALE_MIN((size_t)CHUNK_BYTES >> r->shift, (end - row) & ~(lanes - 1)));
        bad = test_chunk(r);
        if (!r->chunk.columns[BALE_CALL_COLUMNS - 1].wrap)
            break; /* every row is the same */
    }
    return bad;
}

static bale_status refuse_row(const bale_call *call, size_t bad_row)
{
    return bad_row == SIZE_MAX
               ? BALE_OK
               : bale_fail(BALE_EARGUMENT, "%s: in row %zu, %s", call->function, bad_row, call->test.fault);
}

static __attribute__((noinline)) size_t test_share(const bale_call *call, const bale_call_settings *settings, int part)
{
    runner r;
    prepare(&r, call, settings);
    return first_bad_row(&r, bale_part_start(call->batch.count, part, settings->threads),
                         bale_part_start(call->batch.count, part + 1, settings->threads));
}

static __attribute__((noinline)) void run_share(const bale_call *call, const bale_call_settings *settings, int part)
{
    runner r;
    prepare(&r, call, settings);
    run_rows(&r, bale_part_start(call->batch.count, part, settings->threads),
             bale_part_start(call->batch.count, part + 1, settings->threads));
}

static bale_status test_rows(const bale_call *call, const bale_call_settings *settings)
{
    size_t bad = SIZE_MAX;
    if (call->test.fault && settings->threads == 1) {
        bad = test_share(call, settings, 0);
    } else if (call->test.fault) {
#pragma omp parallel for num_threads(settings->threads) reduction(min : bad)
        for (int part = 0; part < settings->threads; part++) {
            const size_t own = test_share(call, settings, part);
            bad = BALE_MIN(bad, own);
        }
    }
    return refuse_row(call, bad);
}

bale_status bale_call_check(const bale_call *call, bale_call_settings *settings)
{
    BALE_TRY(resolve_settings(call, settings));
    return test_rows(call, settings);
}

bale_status bale_call_run(const bale_call *call)
{
    bale_call_settings settings;
    BALE_TRY(resolve_settings(call, &settings));
    if (settings.threads > 1) {
        BALE_TRY(test_rows(call, &settings));
#pragma omp parallel for num_threads(settings.threads)
        for (int part = 0; part < settings.threads; part++)
            run_share(call, &settings, part);
    } else if (call->batch.count > 0) {
        runner r;
        prepare(&r, call, &settings);
        if (call->test.fault)
            BALE_TRY(refuse_row(call, first_bad_row(&r, 0, call->batch.count)));
        run_rows(&r, 0, call->batch.count);
    }
    return BALE_OK;
}

/* Runs a batch function over a caller's columns.
 *
 * Kernels work in whole vectors, so the rows before an aligned start, and after the last whole vector, are done as
 * one more vector that overlaps the rest. Everything is checked before anything is written. */
#ifndef BALE_GEOM_CALL_H
#define BALE_GEOM_CALL_H

#include "base/memory.h"
#include "geom/columns.h"
#include "geom/operations.h"

/* A call's columns are its inputs, its outputs, and from BALE_SCRATCH on, room for what lies between. */
enum { BALE_SCRATCH = 27, BALE_CALL_COLUMNS = BALE_SCRATCH + 12 };

typedef struct {
    bale_backend backend;
    bale_precision precision;
    int threads;
    bool is_strided; /* any column */
} bale_call_settings;

/* Some of a call's rows. */
typedef struct {
    bale_column columns[BALE_CALL_COLUMNS];
    size_t first, count;
    bool repeated; /* the scratch columns are as an earlier chunk of the call left them */
    bale_backend backend;
    bale_precision precision;
    const void *context;
} bale_chunk;

/* An operation that gives 1 for a row that is to be refused. */
typedef struct {
    bale_operation operation;
    uint32_t first_input;
    const char *fault; /* NULL for no test */
} bale_row_test;

typedef struct {
    const char *function;
    bale_batch batch;
    const bale_numbers *operands;
    size_t operand_count, input_count;
    bool outputs_optional, columns_only;
    size_t rows_per_thread; /* if they are slow */
    bale_row_test test;
    /* One operation from all the inputs to all the outputs, or else a function that applies several. */
    bale_operation operation;
    void (*work)(bale_chunk *chunk);
    bool no_row_scratch; /* the function keeps in scratch only what is the same in every row */
    const void *context;
} bale_call;

bale_status bale_call_run(const bale_call *call);

/* Only checks the batch, the operands and the rows, for a function that does its own looping. */
bale_status bale_call_check(const bale_call *call, bale_call_settings *settings);

/* The outputs are all scratch, or none is. */
void bale_chunk_apply(bale_chunk *chunk, bale_operation operation, const uint32_t *operands);

/* For lists of operands, and of the indices of columns. */
#define BALE_XYZ(vectors) (vectors).x, (vectors).y, (vectors).z
#define BALE_AXES(frames) BALE_XYZ((frames).heading), BALE_XYZ((frames).left), BALE_XYZ((frames).up)
#define BALE_THREE(first) (first), (first) + 1, (first) + 2
#define BALE_NINE(first) BALE_THREE(first), BALE_THREE((first) + 3), BALE_THREE((first) + 6)
#define BALE_APPLY(chunk, OPERATION, ...) \
    bale_chunk_apply((chunk), BALE_OP_##OPERATION, (const uint32_t[]){__VA_ARGS__})

/* The members of a bale_call that every batch function sets. Its batch must be called `batch`. */
#define BALE_CALL_WITH(...) \
    .function = __func__, .batch = batch, .operands = (const bale_numbers[]){__VA_ARGS__}, \
    .operand_count = BALE_COUNT_OF(((const bale_numbers[]){__VA_ARGS__}))
#define BALE_CALL_OF(OPERATION, ...) \
    BALE_CALL_WITH(__VA_ARGS__), .operation = BALE_OP_##OPERATION, \
                                 .input_count = bale_operation_types[BALE_OP_##OPERATION].inputs

#define BALE_RUN_CALL(...) bale_call_run(&(const bale_call){__VA_ARGS__})

/* Thread `part` of `parts` takes the rows from here to where the next one starts. */
static inline size_t bale_part_start(size_t count, int part, int parts)
{
    return part == parts ? count : count / (size_t)parts / 1024 * 1024 * (size_t)part;
}

#endif

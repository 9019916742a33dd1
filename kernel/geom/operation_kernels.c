/* The loop that makes a kernel of each operation. */
#include "geom/frame_operations.h"
#include "geom/number_operations.h"
#include "geom/operations.h"
#include "geom/optics_operations.h"

enum {
    FEW_OPERANDS = 10,        /* with no more, masking each index would take longer than the arithmetic */
    STREAMING_ROWS = 1 << 19, /* with as many, the columns are taken not to be in any cache */
    FETCH_AHEAD = 1024 / sizeof(real),
    STREAMING_BLOCK = 128 / sizeof(real),
    ONE_MATRIX = 0x1FF /* a bit for each of its nine inputs */
};

typedef struct {
    void (*apply)(const vreal *in, vreal *out);
    size_t input_count, output_count;
} operation;

/* What is constant in one loop. */
typedef struct {
    bool known;      /* whether the next is, or must be read from each input's wrap */
    unsigned shared; /* a bit for each input that is one vector */
    bool streaming;  /* fetch ahead, and write around the cache */
} loop_variant;

BALE_INLINE void map_lanes(operation op, const bale_column *inputs, real *const *outputs, size_t first, size_t end,
                           loop_variant variant)
{
    vreal in[BALE_MAX_INPUTS];
    BALE_UNROLL
    for (size_t k = 0; k < op.input_count; k++)
        in[k] = v_load(inputs[k].data);
    for (size_t i = first; i < end; i += LANES) {
        vreal out[BALE_MAX_OUTPUTS];
        BALE_UNROLL
        for (size_t k = 0; k < op.input_count; k++) {
            const real *lanes = (const real *)inputs[k].data + (variant.known ? i : i & inputs[k].wrap);
            if (!(variant.shared >> k & 1))
                in[k] = variant.shared ? v_in_register(v_load(lanes)) : v_load(lanes);
            if (variant.streaming)
                __builtin_prefetch(lanes + FETCH_AHEAD, 0, 2);
        }
        op.apply(in, out);
        BALE_UNROLL
        for (size_t k = 0; k < op.output_count; k++)
            if (variant.streaming)
                v_stream_store(outputs[k] + i, out[k]);
            else
                v_store(outputs[k] + i, out[k]);
    }
}

/* The processor fetches only so far ahead in each column, so two halves side by side go faster than one whole. */
BALE_INLINE void map_streaming(operation op, const bale_column *inputs, real *const *outputs, size_t count)
{
    const size_t half = BALE_DIVIDE_UP(count, (size_t)2 * STREAMING_BLOCK) * STREAMING_BLOCK;
    for (size_t turn = 0; turn < 2 * half / STREAMING_BLOCK; turn++) {
        const size_t first = turn % 2 * half + turn / 2 * STREAMING_BLOCK;
        map_lanes(op, inputs, outputs, first, BALE_MIN(count, first + STREAMING_BLOCK),
                  (loop_variant){.streaming = true});
    }
    v_finish_streaming();
}

/* An output that is also an input is in the cache by the time it is written. */
BALE_INLINE bool can_stream(operation op, const bale_column *inputs, real *const *outputs)
{
    bool can = true;
    BALE_UNROLL
    for (size_t k = 0; k < op.output_count; k++) {
        can &= (uintptr_t)outputs[k] % sizeof(vreal) == 0;
        BALE_UNROLL
        for (size_t j = 0; j < op.input_count; j++)
            can &= outputs[k] != inputs[j].data;
    }
    return can;
}

BALE_INLINE bool is_in_place(const bale_column *frame, real *const *outputs)
{
    bool same = true;
    BALE_UNROLL
    for (size_t k = 0; k < 9; k++)
        same &= frame[k].data == outputs[k];
    return same;
}

/* One rotation for many frames. With the outputs known to be inputs, all their addresses fit in registers. */
BALE_INLINE void map_frames_in_place(operation op, const bale_column *inputs, const bale_column *frame, size_t count,
                                     unsigned shared)
{
    real *outputs[9];
    BALE_UNROLL
    for (size_t k = 0; k < 9; k++)
        outputs[k] = frame[k].data;
    map_lanes(op, inputs, outputs, 0, count, (loop_variant){.known = true, .shared = shared});
}

/* Inlined with a constant operation, which leaves loops that keep everything in registers. */
BALE_INLINE void map(operation op, const bale_column *columns, const uint32_t *operands, size_t count)
{
    bale_column inputs[BALE_MAX_INPUTS];
    real *outputs[BALE_MAX_OUTPUTS];
    unsigned shared = 0;
    BALE_UNROLL
    for (size_t k = 0; k < op.input_count; k++) {
        inputs[k] = columns[operands[k]];
        shared |= (unsigned)~inputs[k].wrap & 1U << k;
    }
    BALE_UNROLL
    for (size_t k = 0; k < op.output_count; k++)
        outputs[k] = columns[operands[op.input_count + k]].data;

    const bool few = HAS_NATIVE_FMA && op.input_count + op.output_count <= FEW_OPERANDS;
    const bool two_matrices = HAS_NATIVE_FMA && op.input_count == 18;
    if (few && count >= STREAMING_ROWS && can_stream(op, inputs, outputs))
        map_streaming(op, inputs, outputs, count);
    else if (few && shared == 0)
        map_lanes(op, inputs, outputs, 0, count, (loop_variant){.known = true});
    else if (two_matrices && shared == ONE_MATRIX && is_in_place(inputs + 9, outputs))
        map_frames_in_place(op, inputs, inputs + 9, count, ONE_MATRIX);
    else if (two_matrices && shared == ONE_MATRIX << 9 && is_in_place(inputs, outputs))
        map_frames_in_place(op, inputs, inputs, count, ONE_MATRIX << 9);
    else
        map_lanes(op, inputs, outputs, 0, count, (loop_variant){0});
}

#define X(NAME, name, inputs, outputs, is_flag) \
    static void run_##name(const bale_column *columns, const uint32_t *operands, size_t count) \
    { \
        map((operation){op_##name, inputs, outputs}, columns, operands, count); \
    }
BALE_OPERATIONS(X)
#undef X

#define X(NAME, name, ...) [BALE_OP_##NAME] = run_##name,
const bale_operation_kernels BALE_BUILD_NAME(bale_operation_kernels) = {{BALE_OPERATIONS(X)}};
#undef X

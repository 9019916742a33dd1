/* The loop that makes a kernel of each operation. */
#include "geom/frame_operations.h"
#include "geom/number_operations.h"
#include "geom/operations.h"
#include "geom/rotation_operations.h"
#include "geom/shape_operations.h"
#include "geom/vector_operations.h"

/* With no more operands than this, masking each index would take longer than the arithmetic. */
enum { FEW_OPERANDS = 9 };

typedef struct {
    void (*apply)(const vreal *in, vreal *out);
    size_t input_count, output_count;
} operation;

BALE_INLINE void map_lanes(operation op, const bale_column *inputs, real *const *outputs, size_t count, bool all_full)
{
    for (size_t i = 0; i < count; i += LANES) {
        vreal in[BALE_MAX_INPUTS];
        vreal out[BALE_MAX_OUTPUTS];
        BALE_UNROLL
        for (size_t k = 0; k < op.input_count; k++)
            in[k] = v_load((const real *)inputs[k].data + (all_full ? i : i & inputs[k].wrap));
        op.apply(in, out);
        BALE_UNROLL
        for (size_t k = 0; k < op.output_count; k++)
            v_store(outputs[k] + i, out[k]);
    }
}

/* Inlined with a constant operation, which leaves loops that keep everything in registers. */
BALE_INLINE void map(operation op, const bale_column *columns, const uint32_t *operands, size_t count)
{
    bale_column inputs[BALE_MAX_INPUTS];
    real *outputs[BALE_MAX_OUTPUTS];
    size_t all_full = SIZE_MAX;
    BALE_UNROLL
    for (size_t k = 0; k < op.input_count; k++) {
        inputs[k] = columns[operands[k]];
        all_full &= inputs[k].wrap;
    }
    BALE_UNROLL
    for (size_t k = 0; k < op.output_count; k++)
        outputs[k] = columns[operands[op.input_count + k]].data;
    if (HAS_NATIVE_FMA && op.input_count + op.output_count <= FEW_OPERANDS && all_full)
        map_lanes(op, inputs, outputs, count, true);
    else
        map_lanes(op, inputs, outputs, count, false);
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

#include "geom/operations.h"

const bale_operation_type bale_operation_types[BALE_OPERATION_COUNT] = {
#define X(NAME, function, inputs, outputs, is_flag) {inputs, outputs, is_flag},
    BALE_OPERATIONS(X)
#undef X
};

void bale_operation_evaluate(bale_operation operation, double *operands)
{
    const size_t input_count = bale_operation_types[operation].inputs;
    const size_t output_count = bale_operation_types[operation].outputs;
    enum { MOST = BALE_MAX_INPUTS + BALE_MAX_OUTPUTS };
    double lanes[MOST][BALE_WIDEST_VECTOR / sizeof(double)] = {{0}};
    bale_column columns[MOST];
    uint32_t indices[MOST];
    for (uint32_t k = 0; k < MOST; k++) {
        lanes[k][0] = k < input_count ? operands[k] : 0;
        columns[k] = (bale_column){lanes[k], 0};
        indices[k] = k;
    }
    bale_operation_kernels_for(BALE_BACKEND_PORTABLE, BALE_F64)->run[operation](columns, indices, 1);
    for (size_t k = input_count; k < input_count + output_count; k++)
        operands[k] = lanes[k][0];
}

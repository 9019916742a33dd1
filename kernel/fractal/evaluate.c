#include "fractal/evaluate.h"

#include "geom/operations.h"
#include "simd/stream.h"

#include <math.h>

static double apply(bale_operation operation, double a, double b)
{
    double operands[4] = {a, b};
    bale_operation_evaluate(operation, operands);
    return operands[bale_operation_types[operation].inputs];
}

static double sine(double degrees)
{
    double operands[3] = {degrees};
    bale_operation_evaluate(BALE_OP_SINCOS, operands);
    return operands[2];
}

/* By the engine's own functions, so that every machine agrees. */
static double value_of_word(bale_word word, const double *x)
{
    const double a = x[0];
    const double b = x[1];
    switch (word) {
#define SAME_NAME(NAME) \
    case BALE_WORD_##NAME: return apply(BALE_OP_##NAME, a, b)
        SAME_NAME(NEGATE);
        SAME_NAME(ADD);
        SAME_NAME(SUBTRACT);
        SAME_NAME(MULTIPLY);
        SAME_NAME(DIVIDE);
        SAME_NAME(POWER);
        SAME_NAME(LESS);
        SAME_NAME(LESS_EQUAL);
        SAME_NAME(EQUAL);
        SAME_NAME(NOT_EQUAL);
        SAME_NAME(AND);
        SAME_NAME(OR);
        SAME_NAME(ABS);
        SAME_NAME(SQRT);
        SAME_NAME(EXP);
        SAME_NAME(LOG);
        SAME_NAME(FLOOR);
        SAME_NAME(MOD);
        SAME_NAME(MIN);
        SAME_NAME(MAX);
        SAME_NAME(ASIN);
        SAME_NAME(ACOS);
        SAME_NAME(ATAN2);
#undef SAME_NAME
    case BALE_WORD_GREATER: return a > b;
    case BALE_WORD_GREATER_EQUAL: return a >= b;
    case BALE_WORD_NOT: return a == 0;
    case BALE_WORD_PI: return M_PI;
    case BALE_WORD_SELECT: return a != 0 ? b : x[2];
    case BALE_WORD_CLAMP: return apply(BALE_OP_MIN, x[2], apply(BALE_OP_MAX, b, a));
    case BALE_WORD_DEGREES: return a * (180 / M_PI);
    case BALE_WORD_RADIANS: return a * (M_PI / 180);
    case BALE_WORD_ATAN: return apply(BALE_OP_ATAN2, a, 1);
    case BALE_WORD_SIN: return sine(a);
    case BALE_WORD_COS: return apply(BALE_OP_SINCOS, a, 0);
    case BALE_WORD_TAN: return sine(a) / apply(BALE_OP_SINCOS, a, 0);
    default: return NAN;
    }
}

static double value_of_draw(const bale_node *node, const double *x, uint64_t stream)
{
    const uint64_t bits = bale_draw_bits(stream, node->site);
    if (node->word == BALE_WORD_UNIFORM)
        return x[0] + bale_coarse_unit(bits) * (x[1] - x[0]);
    const double exponential = -apply(BALE_OP_LOG, bale_fine_unit(bits), 0);
    if (node->word == BALE_WORD_EXPONENTIAL)
        return x[0] * exponential;
    const double degrees = 360 * bale_coarse_unit(bale_draw_bits(stream, node->site + 1));
    return x[0] + x[1] * (sqrt(2 * exponential) * apply(BALE_OP_SINCOS, degrees, 0));
}

static double value_of_name(const bale_evaluator *e, const bale_node *node, double assigned)
{
    if (node->site == BALE_NAME_OF_DEFINE)
        return e->system->defines[node->symbol];
    return node->site == BALE_NAME_OF_GLOBAL ? e->globals[node->symbol] : bale_stored(assigned);
}

void bale_evaluate(const bale_evaluator *e, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const bale_node *node = &e->system->grammar->nodes[i];
        const double x[] = {e->results[node->arguments[0]], e->results[node->arguments[1]],
                            e->results[node->arguments[2]]};
        if (node->word == BALE_WORD_LITERAL || node->word == BALE_WORD_NAME)
            e->results[i] = node->word == BALE_WORD_NAME ? value_of_name(e, node, x[0]) : node->literal;
        else
            e->results[i] =
                bale_word_draws(node->word) ? value_of_draw(node, x, e->stream) : value_of_word(node->word, x);
    }
}

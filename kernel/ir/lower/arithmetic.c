#include "ir/lower/arithmetic.h"

#include <math.h>

static bale_value power(bale_builder *b, bale_value base, bale_value exponent)
{
    if (bale_builder_is(b, exponent, 2))
        return bale_build(b, MULTIPLY, base, base);
    if (bale_builder_is(b, exponent, 3))
        return bale_build(b, MULTIPLY, bale_build(b, MULTIPLY, base, base), base);
    return bale_build(b, POWER, base, exponent);
}

static bale_value trigonometric(bale_builder *b, bale_word word, bale_value degrees)
{
    bale_value angle[2];
    bale_build_apply(b, BALE_OP_SINCOS, &degrees, angle);
    return word == BALE_WORD_TAN ? bale_build(b, DIVIDE, angle[1], angle[0]) : angle[word == BALE_WORD_SIN];
}

static bale_value sign(bale_builder *b, bale_value x)
{
    const bale_value zero = bale_build_constant(b, 0);
    const bale_value is_positive = bale_build(b, LESS, zero, x);
    return bale_build(b, SUBTRACT, is_positive, bale_build(b, LESS, x, zero));
}

bale_value bale_lower_arithmetic(bale_builder *b, const bale_node *node, const bale_value *x)
{
    switch (node->word) {
#define SAME_NAME(NAME) \
    case BALE_WORD_##NAME: return bale_build_first(b, BALE_OP_##NAME, x)
        SAME_NAME(NEGATE);
        SAME_NAME(ADD);
        SAME_NAME(SUBTRACT);
        SAME_NAME(MULTIPLY);
        SAME_NAME(DIVIDE);
        SAME_NAME(LESS);
        SAME_NAME(LESS_EQUAL);
        SAME_NAME(EQUAL);
        SAME_NAME(NOT_EQUAL);
        SAME_NAME(AND);
        SAME_NAME(OR);
        SAME_NAME(SELECT);
        SAME_NAME(ABS);
        SAME_NAME(SQRT);
        SAME_NAME(EXP);
        SAME_NAME(LOG);
        SAME_NAME(FLOOR);
        SAME_NAME(ROUND);
        SAME_NAME(LOG10);
        SAME_NAME(LOG1P);
        SAME_NAME(EXPM1);
        SAME_NAME(TANH);
        SAME_NAME(ERF);
        SAME_NAME(FRESNEL);
        SAME_NAME(MOD);
        SAME_NAME(MIN);
        SAME_NAME(MAX);
        SAME_NAME(ASIN);
        SAME_NAME(ACOS);
        SAME_NAME(ATAN2);
#undef SAME_NAME
    case BALE_WORD_LITERAL: return bale_build_constant(b, node->literal);
    case BALE_WORD_PI: return bale_build_constant(b, M_PI);
    case BALE_WORD_POWER: return power(b, x[0], x[1]);
    case BALE_WORD_CEIL: return bale_build(b, NEGATE, bale_build(b, FLOOR, bale_build(b, NEGATE, x[0])));
    case BALE_WORD_SIGN: return sign(b, x[0]);
    case BALE_WORD_GREATER: return bale_build(b, LESS, x[1], x[0]);
    case BALE_WORD_GREATER_EQUAL: return bale_build(b, LESS_EQUAL, x[1], x[0]);
    case BALE_WORD_NOT: return bale_build(b, EQUAL, x[0], bale_build_constant(b, 0));
    case BALE_WORD_CLAMP: return bale_build(b, MIN, x[2], bale_build(b, MAX, x[1], x[0]));
    case BALE_WORD_SIN:
    case BALE_WORD_COS:
    case BALE_WORD_TAN: return trigonometric(b, node->word, x[0]);
    case BALE_WORD_ATAN: return bale_build(b, ATAN2, x[0], bale_build_constant(b, 1));
    case BALE_WORD_DEGREES: return bale_build(b, MULTIPLY, x[0], bale_build_constant(b, 180 / M_PI));
    case BALE_WORD_RADIANS: return bale_build(b, MULTIPLY, x[0], bale_build_constant(b, M_PI / 180));
    default: return 0;
    }
}

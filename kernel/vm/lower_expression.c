#include "vm/lowering.h"

#include <math.h>

static bale_parts spread(bale_value number) { return (bale_parts){{number, number, number}}; }

bale_parts bale_lower_load(bale_lowering *lowering, uint32_t column, int width)
{
    bale_parts parts;
    for (int i = 0; i < 3; i++)
        parts.part[i] = bale_build_load(&lowering->builder, column + (uint32_t)(i % width));
    return parts;
}

/* Bounds that never change are applied as each block of values is made, which saves a pass over the tile. */
static bale_value draw(bale_builder *b, bale_variate variate, uint32_t site, bale_value first, bale_value second)
{
    if (bale_builder_type(b, first).rate <= BALE_RATE_BOUND && bale_builder_type(b, second).rate <= BALE_RATE_BOUND)
        return bale_build_draw(b, variate, site, first, second);
    const bale_value one = bale_build_constant(b, 1);
    if (variate == BALE_EXPONENTIAL)
        return bale_build(b, MULTIPLY, first, bale_build_draw(b, variate, site, one, one));
    const bale_value standard = bale_build_draw(b, variate, site, bale_build_constant(b, 0), one);
    if (variate == BALE_UNIFORM)
        return bale_build(b, UNIFORM, standard, first, second);
    return bale_build(b, MULTIPLY_ADD, standard, second, first);
}

static bale_parts random_direction(bale_builder *b, uint32_t site)
{
    const bale_value bounds[] = {bale_build_constant(b, -1), bale_build_constant(b, 1), bale_build_constant(b, 0),
                                 bale_build_constant(b, 360)};
    const bale_value z = draw(b, BALE_UNIFORM, site, bounds[0], bounds[1]);
    const bale_value longitude = draw(b, BALE_UNIFORM, site + 1, bounds[2], bounds[3]);
    bale_parts direction;
    bale_build_apply(b, BALE_OP_SPHERE_POINT, (const bale_value[]){z, longitude}, direction.part);
    return direction;
}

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

static bale_value compare(bale_builder *b, bale_word word, const bale_parts *in, int width)
{
    const bool equal = word == BALE_WORD_EQUAL;
    bale_value all = 0;
    for (int i = 0; i < width; i++) {
        const bale_value pair[] = {in[0].part[i], in[1].part[i]};
        const bale_value one = bale_build_first(b, equal ? BALE_OP_EQUAL : BALE_OP_NOT_EQUAL, pair);
        all = i == 0 ? one : bale_build_first(b, equal ? BALE_OP_AND : BALE_OP_OR, (const bale_value[]){all, one});
    }
    return all;
}

static bale_value step_or_time(bale_lowering *lowering, bale_word word)
{
    if (!lowering->stepping)
        return bale_build_constant(&lowering->builder, 0);
    return bale_build_source(&lowering->builder, word == BALE_WORD_STEP ? BALE_OP_STEP : BALE_OP_TIME,
                             lowering->timestep);
}

/* The words that take numbers, and those that act on each part of a vector alike. */
static bale_value lower_number(bale_lowering *lowering, const bale_node *node, const bale_value *x)
{
    bale_builder *b = &lowering->builder;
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
        SAME_NAME(AND);
        SAME_NAME(OR);
        SAME_NAME(SELECT);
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
    case BALE_WORD_LITERAL: return bale_build_constant(b, node->literal);
    case BALE_WORD_PI: return bale_build_constant(b, M_PI);
    case BALE_WORD_POWER: return power(b, x[0], x[1]);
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
    case BALE_WORD_ID: return bale_build_source(b, BALE_OP_ID, 0);
    case BALE_WORD_STEP:
    case BALE_WORD_TIME: return step_or_time(lowering, node->word);
    case BALE_WORD_STOPPED:
        return lowering->syntax->stops ? bale_build_load(b, BALE_COLUMN_STOPPED) : bale_build_constant(b, 0);
    case BALE_WORD_TRAVELLED: return bale_build_load(b, BALE_COLUMN_TRAVELLED);
    case BALE_WORD_UNIFORM: return draw(b, BALE_UNIFORM, node->site, x[0], x[1]);
    case BALE_WORD_NORMAL: return draw(b, BALE_NORMAL, node->site, x[0], x[1]);
    case BALE_WORD_EXPONENTIAL: return draw(b, BALE_EXPONENTIAL, node->site, x[0], x[0]);
    default: return 0;
    }
}

static bale_parts on_vectors(bale_builder *b, bale_operation operation, const bale_parts *in, int width)
{
    const bale_value inputs[] = {in[0].part[0], in[0].part[1], in[0].part[2],
                                 in[1].part[0], in[1].part[1], in[1].part[2]};
    bale_parts result;
    bale_build_apply(b, operation, inputs, result.part);
    return width == BALE_VECTOR ? result : spread(result.part[0]);
}

static bale_parts lower_name(bale_lowering *lowering, uint32_t index)
{
    const bale_symbol *symbol = &lowering->syntax->symbols[index];
    if (!bale_has_column(symbol))
        return lowering->symbols[index];
    return bale_lower_load(lowering, bale_column_of(lowering->syntax, symbol), symbol->width);
}

static bale_parts lower_node(bale_lowering *lowering, const bale_node *node)
{
    bale_builder *b = &lowering->builder;
    bale_parts in[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < BALE_MAX_ARGUMENTS; i++)
        in[i] = lowering->nodes[node->arguments[i]];
    switch (node->word) {
    case BALE_WORD_NAME: return lower_name(lowering, node->symbol);
    case BALE_WORD_POS:
    case BALE_WORD_UNWRAPPED: return bale_lower_load(lowering, BALE_COLUMN_POSITION, BALE_VECTOR);
    case BALE_WORD_HEADING: return bale_lower_load(lowering, BALE_COLUMN_HEADING, BALE_VECTOR);
    case BALE_WORD_LEFT: return bale_lower_load(lowering, BALE_COLUMN_LEFT, BALE_VECTOR);
    case BALE_WORD_UP: return bale_lower_load(lowering, BALE_COLUMN_UP, BALE_VECTOR);
    case BALE_WORD_PART_X:
    case BALE_WORD_PART_Y:
    case BALE_WORD_PART_Z: return spread(in[0].part[node->word - BALE_WORD_PART_X]);
    case BALE_WORD_EQUAL:
    case BALE_WORD_NOT_EQUAL:
        return spread(compare(b, node->word, in, lowering->syntax->nodes[node->arguments[0]].width));
    case BALE_WORD_VEC: return (bale_parts){{in[0].part[0], in[1].part[0], in[2].part[0]}};
    case BALE_WORD_DOT: return on_vectors(b, BALE_OP_DOT, in, node->width);
    case BALE_WORD_CROSS: return on_vectors(b, BALE_OP_CROSS, in, node->width);
    case BALE_WORD_LENGTH: return on_vectors(b, BALE_OP_LENGTH, in, node->width);
    case BALE_WORD_NORMALIZE: return on_vectors(b, BALE_OP_NORMALIZE, in, node->width);
    case BALE_WORD_DISTANCE:
        for (int i = 0; i < 3; i++)
            in[0].part[i] = bale_build(b, SUBTRACT, in[0].part[i], in[1].part[i]);
        return on_vectors(b, BALE_OP_LENGTH, in, node->width);
    case BALE_WORD_RANDOM_DIRECTION: return random_direction(b, node->site);
    default: break;
    }
    bale_parts result = {{0}};
    for (int i = 0; i < 3; i++) {
        const bale_value parts[] = {in[0].part[i], in[1].part[i], in[2].part[i]};
        result.part[i] = i < node->width ? lower_number(lowering, node, parts) : result.part[0];
    }
    return result;
}

bale_parts bale_lower_expression(bale_lowering *lowering, bale_expression expression)
{
    bale_parts result = {{0}};
    for (uint32_t i = expression.first; i < expression.end; i++)
        result = lowering->nodes[i] = lower_node(lowering, &lowering->syntax->nodes[i]);
    return result;
}

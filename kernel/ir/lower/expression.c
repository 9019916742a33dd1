/* Lowers a swarm's expressions. */
#include "ir/lower/lowering.h"

#include "geom/convex.h"
#include "ir/lower/arithmetic.h"

#include <string.h>

static bale_parts spread(bale_value number) { return (bale_parts){{number, number, number}}; }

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

static bale_parts random_point(bale_swarm_lowering *s, const bale_node *node)
{
    bale_builder *b = s->builder;
    const bale_node *shape = bale_shape_of(s->syntax, node);
    bale_parts point = s->nodes[shape->arguments[0]];
    const bale_parts second = s->nodes[shape->arguments[1]];
    if (shape->word == BALE_WORD_BOX) {
        for (uint32_t k = 0; k < 3; k++)
            point.part[k] = draw(b, BALE_UNIFORM, node->site + k, point.part[k], second.part[k]);
        return point;
    }
    const bale_parts direction = random_direction(b, node->site);
    const bale_value zero = bale_build_constant(b, 0);
    const bale_value volume = draw(b, BALE_UNIFORM, node->site + 2, zero, bale_build_constant(b, 1));
    const bale_value share = bale_build(b, POWER, volume, bale_build_constant(b, 1.0 / 3));
    const bale_value radius = bale_build(b, MULTIPLY, share, second.part[0]);
    for (uint32_t k = 0; k < 3; k++)
        point.part[k] = bale_build(b, MULTIPLY_ADD, radius, direction.part[k], point.part[k]);
    return point;
}

static bale_parts unwrapped(bale_swarm_lowering *s)
{
    bale_builder *b = s->builder;
    bale_parts point = bale_lower_load(s, BALE_COLUMN_POSITION, BALE_VECTOR);
    for (uint32_t k = 0; k < 3 && s->syntax->wraps; k++)
        point.part[k] = bale_build(b, ADD, point.part[k], bale_build_load(b, BALE_COLUMN_WRAPS + k));
    return point;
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

static bale_value step_or_time(bale_swarm_lowering *s, bale_word word)
{
    bale_builder *b = s->builder;
    if (s->section == BALE_SECTION_START)
        return bale_build_constant(b, 0);
    const bool is_step = word == BALE_WORD_STEP;
    const bale_value now = bale_build_source(b, is_step ? BALE_OP_STEP : BALE_OP_TIME, 0);
    if (s->section == BALE_SECTION_STEPS || !s->syntax->stops)
        return now;
    const bale_value stopped = bale_build_load(b, BALE_COLUMN_STOPPED);
    return bale_build(b, SELECT, stopped, bale_build_load(b, is_step ? BALE_COLUMN_STOP_STEP : BALE_COLUMN_STOP_TIME),
                      now);
}

/* The words that take numbers, and those that act on each part of a vector alike. */
static bale_value lower_number(bale_swarm_lowering *s, const bale_node *node, const bale_value *x)
{
    bale_builder *b = s->builder;
    switch (node->word) {
    case BALE_WORD_ID: return bale_build_source(b, BALE_OP_ID, 0);
    case BALE_WORD_STEP:
    case BALE_WORD_TIME: return step_or_time(s, node->word);
    case BALE_WORD_STOPPED:
        return s->syntax->stops ? bale_build_load(b, BALE_COLUMN_STOPPED) : bale_build_constant(b, 0);
    case BALE_WORD_TRAVELLED: return bale_build_load(b, BALE_COLUMN_TRAVELLED);
    case BALE_WORD_HIT_INDEX: return bale_build_load(b, BALE_COLUMN_HIT_INDEX);
    case BALE_WORD_TIMESTEP:
        return s->result->settings[BALE_SETTING_TIMESTEP] ? s->result->settings[BALE_SETTING_TIMESTEP]
                                                          : bale_build_constant(b, 1);
    case BALE_WORD_HENYEY_GREENSTEIN:
        return bale_build(b, HENYEY_GREENSTEIN,
                          draw(b, BALE_UNIFORM, node->site, bale_build_constant(b, -1), bale_build_constant(b, 1)),
                          x[0]);
    case BALE_WORD_UNIFORM: return draw(b, BALE_UNIFORM, node->site, x[0], x[1]);
    case BALE_WORD_NORMAL: return draw(b, BALE_NORMAL, node->site, x[0], x[1]);
    case BALE_WORD_EXPONENTIAL: return draw(b, BALE_EXPONENTIAL, node->site, x[0], x[0]);
    default: return bale_lower_arithmetic(b, node, x);
    }
}

/* A word whose operation takes the numbers of its arguments in order, after any that are in `inputs` already. */
static bale_parts apply(bale_swarm_lowering *s, bale_operation operation, const bale_node *node, size_t first_argument,
                        bale_value *inputs, size_t count)
{
    for (size_t i = first_argument; i < bale_word_arity(node->word); i++)
        for (int k = 0; k < s->syntax->nodes[node->arguments[i]].width; k++)
            inputs[count++] = s->nodes[node->arguments[i]].part[k];
    bale_value outputs[BALE_MAX_OUTPUTS];
    bale_build_apply(s->builder, operation, inputs, outputs);
    return node->width == BALE_VECTOR ? (bale_parts){{outputs[0], outputs[1], outputs[2]}} : spread(outputs[0]);
}

static bale_parts lower_shape_query(bale_swarm_lowering *s, const bale_node *node)
{
    const bale_node *shape = bale_shape_of(s->syntax, node);
    if (shape->word == BALE_WORD_HULL) {
        bale_parts point;
        bale_build_query(s->builder, BALE_OP_HULL_SUPPORT, shape->site, s->nodes[node->arguments[1]].part, 3,
                         point.part, 3);
        return point;
    }
    bale_value inputs[BALE_MAX_INPUTS];
    memcpy(inputs, &s->nodes[shape->arguments[0]], sizeof(bale_parts));
    memcpy(inputs + 3, &s->nodes[shape->arguments[1]], sizeof(bale_parts));
    if (shape->word == BALE_WORD_BOX)
        return apply(s, BALE_OP_BOX_SUPPORT, node, 1, inputs, 6);
    if (shape->word == BALE_WORD_SPHERE)
        return apply(s, BALE_OP_SPHERE_SUPPORT, node, 1, inputs, 4);
    bale_value plane[BALE_MAX_INPUTS];
    bale_build_apply(s->builder, BALE_OP_PLANE_FROM_NORMAL, inputs, plane);
    return apply(s, BALE_OP_SIGNED_DISTANCE, node, 1, plane, 4);
}

/* As geom/convex.h has a shape. Returns a hull's number from 1, or 0. */
static uint32_t describe_shape(bale_swarm_lowering *s, const bale_node *shape, bale_value centre[3],
                               bale_value half_sides[3])
{
    bale_builder *b = s->builder;
    const bale_value zero = bale_build_constant(b, 0);
    const bale_value half = bale_build_constant(b, 0.5);
    for (size_t k = 0; k < 3; k++) {
        const bale_value first = s->nodes[shape->arguments[0]].part[k];
        const bale_value second = s->nodes[shape->arguments[1]].part[k];
        centre[k] = shape->word == BALE_WORD_HULL ? zero : first;
        half_sides[k] =
            shape->word == BALE_WORD_SPHERE && k == 0 ? bale_build(b, NEGATE, bale_build(b, ABS, second)) : zero;
        if (shape->word == BALE_WORD_BOX) {
            const bale_value halves[] = {bale_build(b, MULTIPLY, first, half), bale_build(b, MULTIPLY, second, half)};
            centre[k] = bale_build(b, ADD, halves[0], halves[1]);
            half_sides[k] = bale_build(b, ABS, bale_build(b, SUBTRACT, halves[1], halves[0]));
        }
    }
    return shape->word == BALE_WORD_HULL ? shape->site + 1 : 0;
}

static bale_parts lower_convex_distance(bale_swarm_lowering *s, const bale_node *node)
{
    bale_builder *b = s->builder;
    bale_value inputs[BALE_GJK_INPUTS];
    bale_value centres[2][3];
    uint64_t hulls = 0;
    for (size_t i = 0; i < 2; i++)
        hulls |= (uint64_t)describe_shape(s, bale_shape_behind(s->syntax, &s->syntax->nodes[node->arguments[i]]),
                                          centres[i], inputs + BALE_GJK_HALF_SIDES + 3 * i)
                 << 32 * i;
    bale_value placing[BALE_MAX_INPUTS];
    for (uint32_t k = 0; k < BALE_GJK_POSITION; k++)
        placing[k] = inputs[k] = bale_build_load(b, BALE_COLUMN_HEADING + k);
    for (uint32_t k = 0; k < 3; k++) {
        placing[BALE_GJK_POSITION + k] =
            bale_build(b, SUBTRACT, bale_build_load(b, BALE_COLUMN_POSITION + k), centres[1][k]);
        placing[BALE_GJK_POSITION + 3 + k] = centres[0][k];
    }
    bale_build_apply(b, BALE_OP_TO_WORLD, placing, inputs + BALE_GJK_POSITION);
    bale_value distance = 0;
    bale_build_query(b, BALE_OP_CONVEX_DISTANCE, hulls, inputs, BALE_GJK_INPUTS, &distance, 1);
    return spread(distance);
}

static bale_parts lower_sees(bale_swarm_lowering *s, const bale_node *node)
{
    bale_value inputs[BALE_MAX_INPUTS];
    for (uint32_t column = BALE_COLUMN_POSITION; column < BALE_COLUMN_LEFT; column++)
        inputs[column] = bale_build_load(s->builder, column);
    return apply(s, BALE_OP_SEES, node, 0, inputs, BALE_COLUMN_LEFT);
}

static bale_parts lower_name(bale_swarm_lowering *s, uint32_t index)
{
    const bale_symbol *symbol = &s->syntax->symbols[index];
    if (!bale_has_column(symbol))
        return s->symbols[index];
    return bale_lower_load(s, bale_column_of(s->syntax, symbol), symbol->width);
}

static bale_parts lower_node(bale_swarm_lowering *s, const bale_node *node)
{
    bale_builder *b = s->builder;
    bale_parts in[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < BALE_MAX_ARGUMENTS; i++)
        in[i] = s->nodes[node->arguments[i]];
    if (!bale_is_value_type(node->type))
        return spread(bale_build_constant(b, 0)); /* a shape has no value: queries look at its arguments */
    switch (node->word) {
    case BALE_WORD_NAME: return lower_name(s, node->symbol);
    case BALE_WORD_ARGUMENT: return in[0];
    case BALE_WORD_ENTRY:
    case BALE_WORD_CELL:
    case BALE_WORD_SAMPLE:
    case BALE_WORD_SAMPLE_AT:
    case BALE_WORD_ROWS:
    case BALE_WORD_COLUMNS:
    case BALE_WORD_INSIDE:
    case BALE_WORD_WHICH: return bale_lower_data(s, node);
    case BALE_WORD_UNWRAPPED: return unwrapped(s);
    case BALE_WORD_HIT_NORMAL: return bale_lower_load(s, BALE_COLUMN_HIT_NORMAL, BALE_VECTOR);
    case BALE_WORD_HIT_DIRECTION: return bale_lower_load(s, BALE_COLUMN_HIT_DIRECTION, BALE_VECTOR);
    case BALE_WORD_POS: return bale_lower_load(s, BALE_COLUMN_POSITION, BALE_VECTOR);
    case BALE_WORD_HEADING: return bale_lower_load(s, BALE_COLUMN_HEADING, BALE_VECTOR);
    case BALE_WORD_LEFT: return bale_lower_load(s, BALE_COLUMN_LEFT, BALE_VECTOR);
    case BALE_WORD_UP: return bale_lower_load(s, BALE_COLUMN_UP, BALE_VECTOR);
    case BALE_WORD_PART_X:
    case BALE_WORD_PART_Y:
    case BALE_WORD_PART_Z: return spread(in[0].part[node->word - BALE_WORD_PART_X]);
    case BALE_WORD_EQUAL:
    case BALE_WORD_NOT_EQUAL: return spread(compare(b, node->word, in, s->syntax->nodes[node->arguments[0]].width));
    case BALE_WORD_VEC: return (bale_parts){{in[0].part[0], in[1].part[0], in[2].part[0]}};
#define SAME_NAME(NAME) \
    case BALE_WORD_##NAME: return apply(s, BALE_OP_##NAME, node, 0, (bale_value[BALE_MAX_INPUTS]){0}, 0)
        SAME_NAME(DOT);
        SAME_NAME(CROSS);
        SAME_NAME(LENGTH);
        SAME_NAME(DISTANCE);
        SAME_NAME(NORMALIZE);
        SAME_NAME(DIRECTION_TO);
        SAME_NAME(ANGLE);
        SAME_NAME(SIGNED_ANGLE);
        SAME_NAME(PROJECT);
        SAME_NAME(BOUNCE);
        SAME_NAME(REFRACT);
        SAME_NAME(TRIANGLE_NORMAL);
        SAME_NAME(TRIANGLE_AREA);
#undef SAME_NAME
    case BALE_WORD_SUPPORT:
    case BALE_WORD_SIGNED_DISTANCE: return lower_shape_query(s, node);
    case BALE_WORD_CONVEX_DISTANCE: return lower_convex_distance(s, node);
    case BALE_WORD_SEES: return lower_sees(s, node);
    case BALE_WORD_RANDOM_POINT: return (node->solid ? bale_lower_data : random_point)(s, node);
    case BALE_WORD_RANDOM_DIRECTION: return random_direction(b, node->site);
    default: break;
    }
    bale_parts result = {{0}};
    for (int i = 0; i < 3; i++) {
        const bale_value parts[] = {in[0].part[i], in[1].part[i], in[2].part[i]};
        result.part[i] = i < node->width ? lower_number(s, node, parts) : result.part[0];
    }
    return result;
}

bale_parts bale_lower_expression(bale_swarm_lowering *s, bale_expression expression)
{
    bale_parts result = {{0}};
    for (uint32_t i = expression.first; i < expression.end; i = bale_next_node(s->syntax, i)) {
        const bale_node *node = &s->syntax->nodes[i];
        if (node->word == BALE_WORD_CALL)
            bale_lower_call(s, node->symbol);
        else
            result = s->nodes[i] = lower_node(s, node);
    }
    return result;
}

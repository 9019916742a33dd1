/* Lowers what reads a table, a grid or a solid. */
#include "ir/lower/lowering.h"

#include "base/memory.h"

void bale_lower_pending_checks(bale_swarm_lowering *s)
{
    for (const bale_index_check *check = s->checks; check < s->checks + s->check_count; check++)
        bale_build_effect(s->builder, BALE_OP_CHECK_INDEX, check->immediate, check->mask, &check->index, 1);
    s->check_count = 0;
}

/* The lanes whose turtles really read it. */
static bale_value readers_of(bale_swarm_lowering *s, const bale_node *node)
{
    bale_builder *b = s->builder;
    bale_value mask = bale_both_masks(b, bale_live_lanes(s), node->guard ? s->nodes[node->guard - 1].part[0] : 0);
    if (s->ignores_stops && s->syntax->stops)
        mask = bale_both_masks(
            b, mask, bale_build(b, EQUAL, bale_build_load(b, BALE_COLUMN_STOPPED), bale_build_constant(b, 0)));
    return mask;
}

/* A row's or a column's number, or NaN past the table. Checks wait for the next branch or move, so that they do not cut
 * the arithmetic into short regions. */
static bale_value lower_index(bale_swarm_lowering *s, const bale_node *node, bool is_column, size_t count)
{
    bale_builder *b = s->builder;
    const uint32_t argument = node->arguments[1 + is_column];
    const bale_value given = s->nodes[argument].part[0];
    bale_value index = given;
    if (s->syntax->nodes[argument].word == BALE_WORD_DIVIDE)
        index = bale_build(b, MIN, bale_allow_for_rounding(s, &s->syntax->nodes[argument], given),
                           bale_build(b, MAX, bale_build_constant(b, (double)count - 1), given));
    index = bale_build(b, INDEX, index, bale_build_constant(b, (double)count));
    const bale_value is_past = bale_build(b, NOT_EQUAL, index, index);
    if (node->is_bound || bale_builder_is(b, is_past, 0))
        return index;
    const bale_value mask = bale_both_masks(b, readers_of(s, node), is_past);
    if (bale_builder_type(b, mask).is_checked)
        return index;
    if (b->status == BALE_OK)
        b->ir.values[mask].is_checked = b->ir.values[mask].rate > BALE_RATE_BOUND;
    if (s->check_count == BALE_COUNT_OF(s->checks))
        bale_lower_pending_checks(s);
    s->checks[s->check_count++] = (bale_index_check){2 * (uint64_t)(node - s->syntax->nodes) + is_column, mask, given};
    return index;
}

static bale_parts lower_entry(bale_swarm_lowering *s, const bale_node *node)
{
    bale_builder *b = s->builder;
    const uint32_t input = bale_shape_of(s->syntax, node)->symbol;
    const bale_matrix *table = &s->syntax->inputs[input].table;
    const bale_value rows = bale_build_constant(b, (double)table->rows);
    const bale_value row = lower_index(s, node, false, table->rows);
    bale_parts entry;
    for (int k = 0; k < 3; k++) {
        const bale_value column = node->word == BALE_WORD_CELL ? lower_index(s, node, true, table->columns)
                                                               : bale_build_constant(b, node->columns[k % node->width]);
        const bale_value cell =
            bale_builder_is(b, column, 0) ? row : bale_build(b, ADD, bale_build(b, MULTIPLY, column, rows), row);
        entry.part[k] = bale_build_lookup(b, input, cell);
    }
    return entry;
}

static bale_parts lower_sample(bale_swarm_lowering *s, const bale_node *node)
{
    const bool has_time = node->word == BALE_WORD_SAMPLE_AT;
    const uint32_t input = bale_shape_of(s->syntax, node)->symbol;
    const int components = s->syntax->inputs[input].grid->source.components;
    const bale_value zero = bale_build_constant(s->builder, 0);
    const bale_value *p = s->nodes[node->arguments[1]].part;
    const bale_value place[] = {p[0], p[1], p[2], has_time ? s->nodes[node->arguments[2]].part[0] : zero};
    bale_parts value;
    bale_build_query(s->builder, BALE_OP_SAMPLE, 2 * (uint64_t)input + has_time, place, 4, value.part, 3);
    for (int k = components; k < 3; k++)
        value.part[k] = components == 1 ? value.part[0] : zero;
    return value;
}

static bale_value inside_simple_shape(bale_swarm_lowering *s, const bale_node *shape, const bale_value *p)
{
    bale_builder *b = s->builder;
    const bale_value *first = s->nodes[shape->arguments[0]].part;
    const bale_value *second = s->nodes[shape->arguments[1]].part;
    bale_value inside = 0;
    bale_value pair[6];
    for (size_t k = 0; k < 3; k++) {
        inside = bale_both_masks(
            b, inside,
            bale_build(b, AND, bale_build(b, LESS_EQUAL, first[k], p[k]), bale_build(b, LESS_EQUAL, p[k], second[k])));
        pair[k] = bale_build(b, SUBTRACT, p[k], first[k]);
        pair[3 + k] = second[k];
    }
    if (shape->word == BALE_WORD_BOX)
        return inside;
    if (shape->word == BALE_WORD_SPHERE)
        return bale_build(b, LESS_EQUAL, bale_build_first(b, BALE_OP_LENGTH, pair), *second);
    bale_build_apply(b, BALE_OP_NORMALIZE, second, pair + 3);
    if (shape->word == BALE_WORD_PLANE)
        return bale_build(b, LESS_EQUAL, bale_build_constant(b, 0), bale_build_first(b, BALE_OP_DOT, pair));
    bale_value across[3];
    bale_build_apply(b, BALE_OP_CROSS, pair, across);
    return bale_build(b, LESS_EQUAL, bale_build_first(b, BALE_OP_LENGTH, across),
                      s->nodes[shape->arguments[2]].part[0]);
}

static bale_value lower_number(bale_swarm_lowering *s, const bale_node *node)
{
    bale_builder *b = s->builder;
    if (node->word == BALE_WORD_ROWS || node->word == BALE_WORD_COLUMNS)
        return bale_build_constant(b, (double)bale_size_of_input(s->syntax, node));
    const bale_value *point = s->nodes[node->arguments[1]].part;
    if (!node->solid)
        return inside_simple_shape(s, bale_shape_of(s->syntax, node), point);
    bale_value row = 0;
    bale_build_query(b, BALE_OP_LOCATE, node->solid - 1, point, 3, &row, 1);
    return node->word == BALE_WORD_WHICH ? row : bale_build(b, LESS_EQUAL, bale_build_constant(b, 0), row);
}

bale_parts bale_lower_data(bale_swarm_lowering *s, const bale_node *node)
{
    if (node->word == BALE_WORD_ENTRY || node->word == BALE_WORD_CELL)
        return lower_entry(s, node);
    if (node->word == BALE_WORD_SAMPLE || node->word == BALE_WORD_SAMPLE_AT)
        return lower_sample(s, node);
    if (node->word != BALE_WORD_RANDOM_POINT) {
        const bale_value number = lower_number(s, node);
        return (bale_parts){{number, number, number}};
    }
    const bale_value mask = bale_both_masks(s->builder, bale_live_lanes(s), bale_build_constant(s->builder, 1));
    bale_parts point;
    bale_build_query(s->builder, BALE_OP_RANDOM_POINT, (uint64_t)(node - s->syntax->nodes), &mask, 1, point.part, 3);
    return point;
}

/* Checks and prepares a model's shapes and walls, once its parameters are known. */
#include "swarm/model.h"

#include "base/memory.h"
#include "swarm/walls/walls.h"

#include <stdlib.h>

static void read_value(const bale_binding *binding, uint32_t node, double value[3])
{
    for (int k = 0; k < 3; k++)
        value[k] = binding->values[binding->program->nodes[node].part[k]];
}

static bale_status make_hull(const bale_binding *binding, const bale_node *hull, bale_shape **shape)
{
    const bale_syntax *syntax = binding->syntax;
    const bale_node *last = &syntax->nodes[hull->arguments[0]];
    if (last->word == BALE_WORD_VERTEX_FILE) {
        const bale_points *points = &syntax->tables[last->site].points;
        return bale_shape_from_rows((const double(*)[3])points->rows, points->count, shape);
    }
    size_t count = 0;
    for (const bale_node *vertex = last; vertex; vertex = bale_vertex_before(syntax, vertex))
        count++;
    double(*rows)[3] = calloc(count, sizeof *rows);
    if (!rows)
        return bale_out_of_memory();
    size_t i = count;
    for (const bale_node *vertex = last; vertex; vertex = bale_vertex_before(syntax, vertex))
        read_value(binding, vertex->arguments[0], rows[--i]);
    const bale_status status = bale_shape_from_rows((const double(*)[3])rows, count, shape);
    free(rows);
    return status;
}

static bale_status make_shape(const bale_binding *binding, const bale_node *node, bale_shape **shape)
{
    if (node->word == BALE_WORD_HULL)
        return make_hull(binding, node, shape);
    double first[3];
    double second[3];
    read_value(binding, node->arguments[0], first);
    read_value(binding, node->arguments[1], second);
    if (node->word == BALE_WORD_BOX)
        return bale_shape_box(first, second, shape);
    if (node->word == BALE_WORD_SPHERE)
        return bale_shape_sphere(first, second[0], shape);
    const bool is_plane = node->word == BALE_WORD_PLANE;
    double direction_and_verdict[] = {second[0], second[1], second[2], 0};
    bale_operation_evaluate(BALE_OP_NO_DIRECTION, direction_and_verdict);
    if (direction_and_verdict[3] != 0)
        return bale_fail(BALE_EARGUMENT, "%s is zero or not finite",
                         is_plane ? "a plane's normal" : "a cylinder's axis");
    if (is_plane)
        return BALE_OK;
    read_value(binding, node->arguments[2], second);
    if (!bale_all_finite(first, 3) || !isfinite(*second) || *second < 0)
        return bale_fail(BALE_EARGUMENT, "a cylinder needs a finite point, and a finite radius that is not negative");
    return BALE_OK;
}

static bale_status make_wall(const bale_binding *binding, bale_wall *wall)
{
    const bale_node *node = bale_shape_of_wall(binding->syntax, &wall->rule);
    if (binding->shapes[node->site])
        return bale_wall_from_shape(wall, binding->shapes[node->site], binding->precision);
    double arguments[BALE_MAX_ARGUMENTS][3];
    for (size_t i = 0; i < BALE_MAX_ARGUMENTS; i++)
        read_value(binding, node->arguments[i], arguments[i]);
    if (node->word == BALE_WORD_PLANE)
        return bale_wall_from_plane(wall, arguments[0], arguments[1], binding->precision);
    return bale_wall_from_cylinder(wall, arguments[0], arguments[1], arguments[2][0], binding->precision);
}

/* Gives a refusal its place in the model. */
static bale_status placed(const bale_syntax *syntax, bale_span at, bale_status status)
{
    return status == BALE_EARGUMENT ? bale_source_fail(&syntax->source, at, "%s", bale_message()) : status;
}

static bale_status at_wall(const bale_syntax *syntax, uint32_t wall, bale_status status)
{
    return placed(syntax, syntax->statements[syntax->walls[wall].statement].arguments[0].at, status);
}

static bale_status bind_walls(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    bale_walls *walls = &binding->walls;
    for (uint32_t i = 0; i < syntax->wall_count; i++) {
        BALE_APPEND(walls->of, walls->count, ((bale_wall){syntax->walls[i], .image = 1, .first_image = i}));
        BALE_TRY(at_wall(syntax, i, make_wall(binding, &walls->of[i])));
    }
    if (syntax->wraps)
        bale_find_periodic_box(walls, binding->precision);
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i, bale_add_images(walls, i, binding->precision)));
    BALE_TRY(bale_seal_walls(walls->of, walls->count, binding->precision));
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(at_wall(syntax, i, bale_check_thickness(&walls->of[i], binding->precision)));
    return BALE_OK;
}

bale_status bale_bind_shapes(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    binding->shapes = calloc(syntax->shape_count + 1, sizeof(bale_shape *));
    if (!binding->shapes)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < syntax->node_count; i++) {
        const bale_node *node = &syntax->nodes[i];
        const bool lowered = binding->program->nodes[i].part[0] != 0; /* not in a branch that no params can turn on */
        if (bale_words[node->word].kind != BALE_SHAPE || node->varies || !lowered)
            continue;
        bale_shape **shape = &binding->shapes[node->site];
        bale_status status = make_shape(binding, node, shape);
        if (status == BALE_OK && *shape)
            status = bale_shape_check_range(*shape, binding->precision);
        BALE_TRY(placed(syntax, node->at, status));
    }
    return bind_walls(binding);
}

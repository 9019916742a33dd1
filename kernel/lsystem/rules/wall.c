#include "lsystem/rules/wall.h"

#include "swarm/input_hashes.h"
#include "swarm/sets/locate.h"

#include <stdlib.h>
#include <string.h>

static bale_status bind_shape(bale_system *system, bale_binding *binding, bale_parameter *parameters)
{
    const bale_grammar *grammar = system->grammar;
    bale_swarm_options options = bale_swarm_defaults();
    options.threads = 1;
    options.native = BALE_NATIVE_OFF;
    options.parameters = parameters;
    for (uint32_t i = 0; i < grammar->define_count; i++)
        if (bale_syntax_find_symbol(&grammar->wall->syntax, BALE_DO_PARAM, grammar->defines[i].name))
            parameters[options.parameter_count++] = (bale_parameter){grammar->defines[i].name, 1, {system->defines[i]}};
    BALE_TRY(bale_refuse_wall(grammar, bale_bind(grammar->wall, &options, binding)));
    system->wall = binding->walls.of;
    return BALE_OK;
}

/* An axiom may first jump to a point within. False if that point varies. */
static bool find_start(const bale_system *system, double start[3])
{
    const bale_grammar *grammar = system->grammar;
    bool is_in_branch = false;
    for (uint32_t i = grammar->axiom.successor.first; i < grammar->axiom.successor.end; i++) {
        const bale_module *module = &grammar->modules[i];
        const bale_meaning meaning = grammar->letters[module->letter].meaning;
        if (meaning >= BALE_DRAW && meaning <= BALE_DRAW_BACK)
            break;
        is_in_branch |= meaning == BALE_PUSH;
        if (meaning != BALE_JUMP || is_in_branch)
            continue;
        for (uint32_t k = 0; k < BALE_MIN(bale_count_of(module->arguments), 3); k++) {
            if (bale_varies(grammar, grammar->arguments[module->arguments.first + k]))
                return false;
            start[k] = system->values[module->arguments.first + k];
        }
        break;
    }
    return true;
}

bale_status bale_bind_wall(bale_system *system)
{
    const bale_grammar *grammar = system->grammar;
    if (!grammar->wall)
        return BALE_OK;
    system->wall_binding = calloc(1, sizeof(bale_binding));
    bale_parameter *parameters = calloc(grammar->define_count + 1, sizeof *parameters);
    const bale_status status = system->wall_binding && parameters ? bind_shape(system, system->wall_binding, parameters)
                                                                  : bale_out_of_memory();
    free(parameters);
    BALE_TRY(status);
    double start[3] = {0};
    if (find_start(system, start) && !bale_is_within(system->wall, start))
        return bale_source_fail(&grammar->source, grammar->wall_at,
                                "the turtle starts at %g, %g, %g, which is outside this wall; begin the axiom with an "
                                "@M(x, y, z) to a point that is inside it",
                                start[0], start[1], start[2]);
    return BALE_OK;
}

void bale_free_wall(bale_system *system)
{
    if (system->wall_binding)
        bale_binding_free(system->wall_binding);
    free(system->wall_binding);
}

char *bale_list_grammar_inputs(const bale_system *system)
{
    char *list = strdup(system->grammar->inputs);
    if (system->wall_binding)
        bale_list_swarm_inputs(system->wall_binding, &list);
    return list;
}

/* It allows for a point that was written in f32. */
bool bale_is_within(const bale_wall *wall, const double point[3])
{
    return !bale_is_past_wall(wall, point, BALE_WALL_TOLERANCE(true));
}

typedef struct {
    const double *from, *way;
    double margin, slack; /* a distance from the wall that is only rounding, and that as a share of the way */
} segment;

/* Of a plane whose normal points in, from the heights of the two ends above it. */
static double share_to_plane(const segment *s, double height, double rise)
{
    return height + rise < -s->margin && rise < -s->margin ? fmax(height, 0) / -rise : 1;
}

/* The shares between which the endless line is in a sphere or a cylinder. False if it never is. */
static bool cross_round(const segment *s, const bale_round *round, double shares[2])
{
    double offset[3];
    double way[3];
    bale_subtract3(s->from, round->centre, offset);
    const double along[] = {bale_dot3(offset, round->axis), bale_dot3(s->way, round->axis)};
    for (size_t k = 0; k < 3; k++) {
        offset[k] -= along[0] * round->axis[k];
        way[k] = s->way[k] - along[1] * round->axis[k];
    }
    const double squared = bale_dot3(way, way);
    const bool crosses = squared > s->margin * s->margin;
    const double nearest = crosses ? -bale_dot3(offset, way) / squared : 0;
    for (size_t k = 0; k < 3; k++)
        offset[k] += nearest * way[k];
    const double miss = sqrt(bale_dot3(offset, offset));
    const double half = crosses ? sqrt(fmax((round->radius - miss) * (round->radius + miss), 0) / squared) : INFINITY;
    shares[0] = nearest - half;
    shares[1] = nearest + half;
    return miss <= round->radius * (1 + BALE_WALL_TOLERANCE(true)) + s->margin;
}

/* From member to member, for as long as they overlap. */
static double share_in_set(const segment *s, const bale_set *set)
{
    double reached = 0;
    for (double before = -1; reached > before && reached < 1;) {
        before = reached;
        bale_index_search search;
        bale_index_search_along(&set->index, s->from, s->way, s->margin, &search);
        double shares[2];
        for (uint32_t i; (i = bale_index_next(&set->index, 1, &search)) != BALE_NO_ITEM;)
            if (cross_round(s, &set->rounds[i], shares) && shares[0] <= before + s->slack)
                reached = fmax(reached, shares[1]);
    }
    return reached;
}

static double share_to_triangle(const segment *s, const double corners[3][3])
{
    double normal[3];
    double offset[3];
    bale_normal_of_triangle(corners, normal);
    bale_subtract3(*corners, s->from, offset);
    const double depth = bale_dot3(offset, normal);
    const double share = depth >= -BALE_WALL_TOLERANCE(true) / BALE_ON_WALL * s->margin
                             ? share_to_plane(s, depth, -bale_dot3(s->way, normal))
                             : 1;
    for (size_t i = 0; i < 3 && share < 1; i++) {
        double edge[3];
        double inward[3];
        bale_subtract3(corners[(i + 1) % 3], corners[i], edge);
        bale_cross3(normal, edge, inward);
        bale_normalize3(inward);
        for (size_t k = 0; k < 3; k++)
            offset[k] = s->from[k] + share * s->way[k] - corners[i][k];
        if (bale_dot3(offset, inward) < -s->margin)
            return 1;
    }
    return share;
}

static double share_in_mesh(const segment *s, const bale_set *set)
{
    double share = 1;
    bale_index_search search;
    bale_index_search_along(&set->index, s->from, s->way, BALE_WALL_TOLERANCE(true) / BALE_ON_WALL * s->margin,
                            &search);
    for (uint32_t i; (i = bale_index_next(&set->index, 1, &search)) != BALE_NO_ITEM;)
        share = fmin(share, share_to_triangle(s, (const double(*)[3])set->corners[i]));
    return share;
}

static double share_in(const segment *s, const bale_wall *wall)
{
    if (bale_is_set(wall))
        return (wall->kind == BALE_WALL_MESH ? share_in_mesh : share_in_set)(s, wall->set);
    double shares[2] = {0, 1};
    if (bale_is_round(wall)) {
        const bale_round round = bale_round_of(wall);
        return cross_round(s, &round, shares) ? shares[1] : 0;
    }
    for (size_t i = 0; i < wall->face_count; i++) {
        const double *face = wall->faces[i];
        shares[1] = fmin(shares[1], share_to_plane(s, bale_dot3(face, s->from) - face[3], bale_dot3(face, s->way)));
    }
    return shares[1];
}

double bale_share_within(const bale_wall *wall, const double from[3], const double way[3])
{
    segment s = {from, way, .margin = BALE_ON_WALL * (wall->size + bale_largest3(from))};
    s.slack = s.margin / sqrt(bale_dot3(way, way));
    if (!(s.slack < 1))
        return 1;
    const double share = share_in(&s, wall);
    return share >= 1 - s.slack ? 1 : share > s.slack ? share : 0;
}

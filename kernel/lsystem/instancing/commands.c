#include "lsystem/instancing/commands.h"

#include <math.h>

enum { PALETTE = 256 };

bale_commands bale_commands_of(const bale_system *system)
{
    bale_commands commands = {.system = system};
    for (uint32_t i = 0; i < system->grammar->letter_count; i++) {
        const bale_meaning meaning = system->grammar->letters[i].meaning;
        commands.has_first_heading |= meaning >= BALE_DRAW && meaning <= BALE_DRAW_BACK;
        commands.steps_palette |= meaning == BALE_PALETTE_UP || meaning == BALE_PALETTE_DOWN;
    }
    return commands;
}

/* A command, while it is made. */
typedef struct {
    const bale_commands *commands;
    bale_meaning meaning;
    const double *argument;
    bale_circumstances *circumstances;
    bale_graph_node node;
    bale_placement low;
} command;

static void set(command *c, int index, bale_double_double value, double sign)
{
    c->node.summary.placement.of[index] = sign * value.high + 0;
    c->low.of[index] = sign * value.low;
}

/* Swings one axis toward another. */
static void swing(command *c, int from, int to, double numerator, double denominator)
{
    bale_double_double cosine;
    bale_double_double sine;
    bale_double_double_sincos(numerator, denominator, &cosine, &sine);
    if (from == BALE_SECOND_HEADING) {
        set(c, from, cosine, 1);
        set(c, from + 1, sine, 1);
        return;
    }
    set(c, from + from / 3, cosine, 1);
    set(c, from + to / 3, sine, 1);
    set(c, to + from / 3, sine, -1);
    set(c, to + to / 3, cosine, 1);
}

/* Where only Fractint's second heading is used, it takes the place of the first. */
static void turn(command *c)
{
    const bale_system *system = c->commands->system;
    const bool backward = c->meaning == BALE_TURN_RIGHT || c->meaning == BALE_TURN_DOWN ||
                          c->meaning == BALE_ROLL_RIGHT || c->meaning == BALE_SECOND_RIGHT;
    const double size = c->argument ? *c->argument : system->angle;
    const double numerator = backward != c->circumstances->reversed ? -size : size;
    const double denominator = c->argument ? 1 : system->angle_divisor;
    const bool first_heading = c->commands->has_first_heading;
    if (c->meaning >= BALE_SECOND_LEFT)
        swing(c, first_heading ? BALE_SECOND_HEADING : BALE_HEADING, BALE_LEFT, numerator, denominator);
    else if (system->grammar->dialect == BALE_DIALECT_FRACTINT && !first_heading)
        return;
    else if (c->meaning == BALE_TURN_AROUND && system->grammar->dialect == BALE_DIALECT_FRACTINT && denominator > 1)
        swing(c, BALE_HEADING, BALE_LEFT, -360 * floor(denominator / 2), denominator);
    else if (c->meaning == BALE_TURN_AROUND)
        swing(c, BALE_HEADING, BALE_LEFT, 180, 1);
    else
        swing(c, c->meaning >= BALE_ROLL_LEFT ? BALE_LEFT : BALE_HEADING,
              c->meaning >= BALE_TURN_UP ? BALE_UP : BALE_LEFT, numerator, denominator);
}

static void mark_vertex(command *c)
{
    c->node.vertices = c->circumstances->open_polygons > 0;
    c->node.role = c->node.vertices ? BALE_MARKS_VERTEX : BALE_NO_POLYGON;
}

static void forward(command *c)
{
    bale_subtree_summary *summary = &c->node.summary;
    const double distance = (c->argument ? *c->argument : 1) * (c->meaning == BALE_DRAW_BACK ? -1 : 1);
    const bool second = c->meaning >= BALE_SECOND_DRAW && c->commands->has_first_heading;
    const bool draws = bale_draws(c->meaning);
    summary->placement.of[second ? BALE_SECOND_OFFSET : BALE_OFFSET] = distance;
    summary->segments = summary->lines = summary->first_joins = draws;
    summary->joint = draws ? BALE_AT_SEGMENT : BALE_AT_LARGE;
    summary->joint_width = bale_empty_summary.width;
    c->node.length = draws ? fabs(distance) : 0;
    if (c->meaning == BALE_DRAW || c->meaning == BALE_MOVE || c->meaning == BALE_DRAW_BACK)
        mark_vertex(c);
}

/* Returns whether it changes anything. Steps are in f32, as the values that are set are, so their sums are exact. */
static bool change(const command *c, double step, double least, bale_change *changed)
{
    if (c->argument || step != 0)
        *changed = c->argument ? bale_set_to(fmax(*c->argument, least)) : (bale_change){(float)step, least};
    return c->argument || step != 0;
}

static void choose_from_palette(command *c)
{
    const unsigned amount = (unsigned)fmod(c->argument ? *c->argument : 0, PALETTE);
    const unsigned before = c->circumstances->palette;
    uint8_t color = (uint8_t)amount;
    if (c->meaning != BALE_PALETTE_SET) {
        color = (uint8_t)(c->meaning == BALE_PALETTE_UP ? before + amount : before - amount);
        if (color == 0) /* the background's */
            color = c->meaning == BALE_PALETTE_UP ? 1 : PALETTE - 1;
    }
    c->circumstances->palette = c->commands->steps_palette ? color : 0;
    c->node.summary.color = bale_set_to(color);
    c->node.summary.broken = true;
}

static bale_status open_or_close(command *c, const bale_module *module)
{
    const bale_source *source = &c->commands->system->grammar->source;
    const bool opens = c->meaning == BALE_OPEN_POLYGON;
    if (!opens && c->circumstances->open_polygons == 0)
        return bale_source_fail(source, module->at, "in the derived string, this '}' closes no '{'");
    if (opens && c->circumstances->open_polygons == BALE_MAX_NESTING * BALE_MAX_NESTING)
        return bale_source_fail(source, module->at, "polygons are nested more than a million deep");
    c->circumstances->open_polygons += opens ? 1 : UINT32_MAX;
    c->node.role = opens ? BALE_OPENS_POLYGON : BALE_CLOSES_POLYGON;
    c->node.polygons = opens;
    return BALE_OK;
}

bale_status bale_add_command(bale_graph *graph, const bale_commands *commands, const bale_module *module,
                             const double *argument, bale_circumstances *circumstances, uint32_t *node)
{
    const bale_system *system = commands->system;
    command c = {commands,
                 bale_meaning_of(system->grammar, module->form),
                 argument,
                 circumstances,
                 {.summary = bale_empty_summary},
                 {{0}}};
    bale_subtree_summary *summary = &c.node.summary;
    c.node.open_before = circumstances->open_polygons;
    *node = 0;
    switch (c.meaning) {
    case BALE_REVERSE: circumstances->reversed = !circumstances->reversed; return BALE_OK;
    case BALE_INERT:
    case BALE_SET_ELASTICITY:
    case BALE_DECORATION: return BALE_OK;
    case BALE_UNSUPPORTED: return bale_refuse_module(system, module);
    case BALE_DRAW_BACK:
    case BALE_DRAW:
    case BALE_DRAW_ONLY:
    case BALE_MOVE:
    case BALE_MOVE_ONLY:
    case BALE_SECOND_DRAW:
    case BALE_SECOND_MOVE: forward(&c); break;
    case BALE_VERTEX: mark_vertex(&c); break;
    case BALE_OPEN_POLYGON:
    case BALE_CLOSE_POLYGON: BALE_TRY(open_or_close(&c, module)); break;
    case BALE_WIDER:
    case BALE_THINNER:
        graph->has_radius |=
            change(&c, c.meaning == BALE_WIDER ? system->width_step : -system->width_step, 0, &summary->width);
        break;
    case BALE_NEXT_COLOR:
    case BALE_PREVIOUS_COLOR:
        summary->broken = change(&c, c.meaning == BALE_NEXT_COLOR ? system->color_step : -system->color_step, -INFINITY,
                                 &summary->color);
        break;
    case BALE_PALETTE_SET:
    case BALE_PALETTE_UP:
    case BALE_PALETTE_DOWN: choose_from_palette(&c); break;
    case BALE_SCALE:
        for (int i = 0; i <= BALE_SECOND_HEADING; i += 4)
            summary->placement.of[i] = c.argument ? *c.argument : 1;
        break;
    default: turn(&c); break;
    }
    c.node.open_after = circumstances->open_polygons;
    graph->has_color |= summary->broken;
    return bale_add_node(graph, &c.node, &c.low, node);
}

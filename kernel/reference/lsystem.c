#include "reference/lsystem.h"

#include "base/memory.h"
#include "reference/geometry.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_STRING = 1 << 27, PALETTE = 256 };

typedef struct {
    uint32_t *modules;
    size_t length;
} string;

static bale_status append(string *s, bale_range modules)
{
    if (s->length + bale_count_of(modules) > LONGEST_STRING)
        return bale_fail(BALE_EMEMORY, "the reference holds the whole string, and at most %d modules", LONGEST_STRING);
    for (uint32_t i = modules.first; i < modules.end; i++)
        BALE_APPEND(s->modules, s->length, i);
    return BALE_OK;
}

static bale_status rewrite(const bale_system *system, bale_rule_kind kind, string *s)
{
    string next = {0};
    bale_status status = BALE_OK;
    for (size_t i = 0; i < s->length && status == BALE_OK; i++) {
        const bale_rule *rule = bale_rule_for(system, &system->grammar->modules[s->modules[i]], kind);
        status = append(&next, rule ? rule->successor : (bale_range){s->modules[i], s->modules[i] + 1});
    }
    free(s->modules);
    *s = next;
    return status;
}

static bale_status derive(const bale_system *system, string *s)
{
    BALE_TRY(append(s, system->grammar->axiom));
    for (int64_t step = 0; step < system->depths[BALE_PRODUCTION]; step++) {
        BALE_TRY(rewrite(system, BALE_PRODUCTION, s));
        for (int64_t pass = 0; pass < system->depths[BALE_DECOMPOSITION]; pass++)
            BALE_TRY(rewrite(system, BALE_DECOMPOSITION, s));
    }
    for (int64_t pass = 0; pass < system->depths[BALE_HOMOMORPHISM]; pass++)
        BALE_TRY(rewrite(system, BALE_HOMOMORPHISM, s));
    return BALE_OK;
}

typedef struct {
    bale_pose pose;
    double second_heading, step, sense, width, color;
    int64_t joint; /* the segment at whose end it stands, or -1 */
    bool new_line;
} turtle;

typedef struct {
    const bale_system *system;
    bale_picture *picture;
    turtle now;
    turtle *saved;
    bale_polygon *open;
    bale_triple *corners; /* of the open polygons */
    size_t saved_count, open_count, corner_count;
} walker;

static bale_status mark_vertex(walker *w)
{
    if (w->open_count > 0)
        BALE_APPEND(w->corners, w->corner_count, w->now.pose.position);
    return BALE_OK;
}

static bale_status close_polygon(walker *w)
{
    if (w->open_count == 0)
        return BALE_OK;
    bale_picture *picture = w->picture;
    bale_polygon polygon = w->open[--w->open_count];
    const size_t first_corner = polygon.first_vertex;
    polygon.first_vertex = picture->vertex_count;
    polygon.vertex_count = w->corner_count - first_corner;
    for (size_t i = first_corner; i < w->corner_count; i++)
        BALE_APPEND(picture->vertices, picture->vertex_count, w->corners[i]);
    w->corner_count = first_corner;
    BALE_APPEND(picture->polygons, picture->polygon_count, polygon);
    return BALE_OK;
}

static bale_status forward(walker *w, bale_meaning meaning, double distance)
{
    turtle *t = &w->now;
    bale_picture *picture = w->picture;
    const bale_triple second = {{bale_scalar_cos(t->second_heading), bale_scalar_sin(t->second_heading), 0}};
    const bale_triple start = t->pose.position;
    t->pose.position =
        bale_triple_mix(1, start, distance * t->step, meaning >= BALE_SECOND_DRAW ? second : t->pose.heading);
    if (meaning == BALE_DRAW || meaning == BALE_MOVE)
        BALE_TRY(mark_vertex(w));
    if (meaning != BALE_DRAW && meaning != BALE_DRAW_ONLY && meaning != BALE_SECOND_DRAW) {
        t->joint = -1;
        return BALE_OK;
    }
    const int64_t count = (int64_t)picture->segment_count;
    const bool starts_line = t->new_line || t->joint < 0 || t->joint != count - 1;
    const bale_segment segment = {{start, t->pose.position},
                                  {t->joint < 0 ? t->width : picture->segments[t->joint].widths[1], t->width},
                                  t->color,
                                  (int32_t)w->saved_count,
                                  starts_line,
                                  count ? picture->segments[count - 1].line + starts_line : 0,
                                  t->joint};
    t->joint = count;
    t->new_line = false;
    BALE_APPEND(picture->segments, picture->segment_count, segment);
    return BALE_OK;
}

static void turn(const bale_system *system, turtle *t, bale_meaning meaning, const double *argument)
{
    const double degrees = t->sense * (argument ? *argument : system->angle / system->angle_divisor);
    bale_pose *pose = &t->pose;
    switch (meaning) {
    case BALE_TURN_LEFT: bale_pose_swing(&pose->heading, &pose->left, degrees); break;
    case BALE_TURN_RIGHT: bale_pose_swing(&pose->heading, &pose->left, -degrees); break;
    case BALE_TURN_UP: bale_pose_swing(&pose->heading, &pose->up, degrees); break;
    case BALE_TURN_DOWN: bale_pose_swing(&pose->heading, &pose->up, -degrees); break;
    case BALE_ROLL_LEFT: bale_pose_swing(&pose->left, &pose->up, degrees); break;
    case BALE_ROLL_RIGHT: bale_pose_swing(&pose->left, &pose->up, -degrees); break;
    case BALE_SECOND_LEFT: t->second_heading += degrees; break;
    case BALE_SECOND_RIGHT: t->second_heading -= degrees; break;
    default:
        if (system->grammar->dialect == BALE_DIALECT_FRACTINT && system->angle_divisor > 1)
            bale_pose_swing(&pose->heading, &pose->left,
                            -360 * floor(system->angle_divisor / 2) / system->angle_divisor);
        else
            bale_pose_swing(&pose->heading, &pose->left, 180);
    }
}

static void recolor(const bale_system *system, turtle *t, bale_meaning meaning, const double *argument)
{
    const double step = meaning == BALE_NEXT_COLOR ? system->color_step : -system->color_step;
    t->new_line |= argument || step != 0;
    if (!argument || meaning < BALE_PALETTE_SET) {
        t->color = argument ? *argument : t->color + step;
        return;
    }
    const double amount = fmod(floor(*argument), PALETTE);
    t->color = meaning == BALE_PALETTE_SET
                   ? amount
                   : fmod(t->color + PALETTE + (meaning == BALE_PALETTE_UP ? amount : -amount), PALETTE);
    if (t->color == 0 && meaning != BALE_PALETTE_SET)
        t->color = meaning == BALE_PALETTE_UP ? 1 : PALETTE - 1;
}

static bale_status obey(walker *w, const bale_module *module)
{
    const bale_system *system = w->system;
    const bale_meaning meaning = system->grammar->letters[module->letter].meaning;
    const double *argument = bale_count_of(module->arguments) ? &system->values[module->arguments.first] : NULL;
    turtle *t = &w->now;
    switch (meaning) {
    case BALE_DRAW:
    case BALE_DRAW_ONLY:
    case BALE_MOVE:
    case BALE_MOVE_ONLY:
    case BALE_SECOND_DRAW:
    case BALE_SECOND_MOVE: return forward(w, meaning, argument ? *argument : 1);
    case BALE_PUSH:
        BALE_APPEND(w->saved, w->saved_count, *t);
        t->new_line = true;
        break;
    case BALE_POP: *t = w->saved_count ? w->saved[--w->saved_count] : *t; break;
    case BALE_OPEN_POLYGON:
        BALE_APPEND(w->open, w->open_count,
                    ((bale_polygon){w->corner_count, 0, w->picture->segment_count, t->color, (int32_t)w->saved_count}));
        break;
    case BALE_CLOSE_POLYGON: return close_polygon(w);
    case BALE_VERTEX: return mark_vertex(w);
    case BALE_WIDER: t->width = argument ? *argument : t->width + system->width_step; break;
    case BALE_THINNER: t->width = argument ? *argument : t->width - system->width_step; break;
    case BALE_NEXT_COLOR:
    case BALE_PREVIOUS_COLOR:
    case BALE_PALETTE_SET:
    case BALE_PALETTE_UP:
    case BALE_PALETTE_DOWN: recolor(system, t, meaning, argument); break;
    case BALE_REVERSE: t->sense = -t->sense; break;
    case BALE_SCALE: t->step *= argument ? *argument : 1; break;
    case BALE_INERT:
    case BALE_DECORATION:
    case BALE_UNSUPPORTED: break;
    default: turn(system, t, meaning, argument);
    }
    return BALE_OK;
}

bale_status bale_reference_draw(const bale_system *system, bale_picture *picture)
{
    *picture = (bale_picture){0};
    const bale_pose along_x = {.heading = {{1, 0, 0}}, .left = {{0, 1, 0}}, .up = {{0, 0, 1}}};
    const bale_pose along_y = {.heading = {{0, 1, 0}}, .left = {{-1, 0, 0}}, .up = {{0, 0, 1}}};
    walker w = {.system = system,
                .picture = picture,
                .now = {.pose = system->grammar->dialect == BALE_DIALECT_CPFG ? along_y : along_x,
                        .step = 1,
                        .sense = 1,
                        .width = system->width,
                        .color = system->color,
                        .joint = -1}};
    string s = {0};
    bale_status status = derive(system, &s);
    for (size_t i = 0; i < s.length && status == BALE_OK; i++)
        status = obey(&w, &system->grammar->modules[s.modules[i]]);
    free(s.modules);
    free(w.saved);
    free(w.open);
    free(w.corners);
    return status;
}

void bale_picture_free(bale_picture *picture)
{
    free(picture->segments);
    free(picture->polygons);
    free(picture->vertices);
}

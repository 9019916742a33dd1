#include "lsystem/rules/pose.h"

#include "lsystem/rules/wall.h"

#include <string.h>

#define TANGENT_OF_HALF 0.54630248984379051326
#define PARALLEL 1e-12 /* the sine of an angle that is only rounding */

static void save_frame(const double *pose, bale_extra_state *extra)
{
    memcpy(extra->heading, pose + BALE_HEADING, sizeof extra->heading);
    memcpy(extra->up, pose + BALE_UP, sizeof extra->up);
}

bale_extra_state bale_first_extra_state(const bale_system *system)
{
    bale_extra_state extra = {.is_dropped = false};
    save_frame(bale_start_of(system).placement.of, &extra);
    for (size_t i = 0; i < BALE_MAX_TROPISMS; i++)
        extra.elasticities[i] = system->tropisms[i].elasticity;
    return extra;
}

/* Up becomes the saved one, under the shortest rotation from the saved heading to the present one. */
static void untwist(double *pose, const bale_extra_state *extra)
{
    double axis[3];
    double across[3];
    bale_plain_cross(extra->heading, pose, axis);
    const bool turns = bale_normalize3(axis) > PARALLEL;
    bale_plain_cross(axis, extra->heading, across);
    double turned[3];
    bale_plain_cross(axis, pose, turned);
    for (size_t k = 0; k < 3; k++)
        pose[BALE_UP + k] =
            turns ? bale_dot3(extra->up, axis) * axis[k] + bale_dot3(extra->up, across) * turned[k] : extra->up[k];
    bale_plain_cross(pose + BALE_UP, pose, pose + BALE_LEFT);
    bale_normalize3(pose + BALE_LEFT);
    bale_plain_cross(pose, pose + BALE_LEFT, pose + BALE_UP);
}

/* Of the angle that cpfg turns by for a pull: so many radians up to 1, and beyond that ever nearer to pi. */
static void find_turn(double pull, double *cosine, double *sine)
{
    if (fabs(pull) > 1) {
        const double inverse = 1 / (pull * TANGENT_OF_HALF);
        *cosine = (inverse * inverse - 1) / (inverse * inverse + 1);
        *sine = 2 * inverse / (inverse * inverse + 1);
        return;
    }
    double unit[BALE_POSE_NUMBERS] = {[BALE_HEADING] = 1, [BALE_LEFT + 1] = 1};
    bale_turn_heading(unit, pull, 0, pull * pull);
    *cosine = unit[0];
    *sine = unit[1];
}

static void sum_pulls(const bale_system *system, const double *pose, const bale_extra_state *extra, double pulls[2][3])
{
    for (uint32_t i = 0; i < system->grammar->tropism_count; i++) {
        const bale_tropism *tropism = &system->tropisms[i];
        double axis[3];
        double aside[3] = {0};
        if (tropism->sine != 0) {
            bale_plain_cross(pose, tropism->direction, axis);
            bale_plain_cross(tropism->direction, bale_normalize3(axis) > PARALLEL ? axis : pose + BALE_LEFT, aside);
        }
        for (size_t k = 0; k < 3; k++)
            pulls[system->grammar->tropisms[i].is_torque][k] +=
                extra->elasticities[i] * (tropism->cosine * tropism->direction[k] + tropism->sine * aside[k]);
    }
}

static void apply_tropisms(const bale_system *system, double *pose, bale_extra_state *extra)
{
    enum { ON_HEADING, TORQUE };
    double pulls[2][3] = {{0}};
    sum_pulls(system, pose, extra, pulls);
    double toward[3];
    double cosine = 1;
    double sine = 0;
    for (size_t k = 0; k < 3; k++)
        toward[k] = pulls[ON_HEADING][k] - bale_dot3(pulls[ON_HEADING], pose) * pose[k];
    const double pull = bale_normalize3(toward);
    if (pull > PARALLEL) {
        find_turn(pull, &cosine, &sine);
        bale_swing(pose, toward, cosine, sine);
        bale_normalize3(pose);
        untwist(pose, extra);
    }
    const double torque = bale_dot3(pulls[TORQUE], pose + BALE_LEFT);
    if (fabs(torque) > PARALLEL) {
        find_turn(torque, &cosine, &sine);
        bale_swing(pose + BALE_UP, pose + BALE_LEFT, cosine, sine);
        save_frame(pose, extra);
    }
}

/* Returns the share of the way that it went. */
static double move_by(const bale_system *system, double *pose, bale_extra_state *extra, const double way[3])
{
    const double share = system->wall ? bale_share_within(system->wall, pose + BALE_POSITION, way) : 1;
    for (size_t k = 0; k < 3; k++)
        pose[BALE_POSITION + k] += share * way[k];
    extra->is_dropped = share < 1;
    return share;
}

double bale_move_forward(const bale_rules *rules, double *pose, double elasticity, bale_extra_state *extra, bool draws,
                         double distance)
{
    const bale_system *system = &rules->system;
    if (rules->bends && !system->grammar->bends_after)
        bale_bend(pose, elasticity, system->tropism);
    if (rules->has_tropisms)
        apply_tropisms(system, pose, extra);
    const double share =
        move_by(system, pose, extra, (double[]){distance * pose[0], distance * pose[1], distance * pose[2]});
    if (rules->bends && system->grammar->bends_after)
        bale_lean(pose, elasticity, system->tropism);
    if (draws)
        save_frame(pose, extra);
    return share > 0 ? share * distance : NAN;
}

static void orient(const bale_system *system, const double numbers[6], double *pose, const bale_extra_state *extra)
{
    double up[3];
    for (size_t k = 0; k < 3; k++) {
        pose[k] = numbers[k];
        up[k] = bale_sign_of_up(system->grammar) * numbers[3 + k];
    }
    if (bale_normalize3(pose) == 0)
        pose[1] = 1;
    if (bale_dot3(numbers, up) == 0 && bale_normalize3(up) > 0 && fabs(bale_dot3(pose, up)) < 0.5) {
        memcpy(pose + BALE_UP, up, sizeof up);
        bale_plain_cross(up, pose, pose + BALE_LEFT);
    } else {
        untwist(pose, extra);
    }
}

static void change_tropism(const bale_system *system, bale_meaning meaning, uint32_t arity, const double *numbers,
                           bale_extra_state *extra)
{
    const bool has_number = arity > (meaning == BALE_SET_TROPISM);
    const double number = has_number ? floor(*numbers) : 1;
    if (number < 1 || number > system->grammar->tropism_count)
        return;
    double *elasticity = &extra->elasticities[(size_t)number - 1];
    const double step = arity > 1 ? numbers[1] : system->tropisms[(size_t)number - 1].step;
    if (meaning == BALE_SET_TROPISM)
        *elasticity = numbers[has_number];
    else
        *elasticity += meaning == BALE_RAISE_TROPISM ? step : -step;
}

void bale_steer(const bale_rules *rules, uint32_t signature, const float *values, double *pose, bale_extra_state *extra)
{
    const bale_system *system = &rules->system;
    const bale_meaning meaning = bale_meaning_of(system->grammar, signature);
    const uint32_t arity = rules->signatures[signature].arity;
    double numbers[BALE_MOST_READ] = {0};
    for (uint32_t k = 0; k < BALE_MIN(arity, BALE_MOST_READ); k++)
        numbers[k] = values[k];
    if (meaning == BALE_JUMP) {
        memcpy(pose + BALE_POSITION, numbers, 3 * sizeof *numbers);
        extra->is_dropped = system->wall && !bale_is_within(system->wall, numbers);
    } else if (meaning == BALE_ORIENT) {
        orient(system, numbers, pose, extra);
    } else if (meaning == BALE_SAVE_FRAME) {
        save_frame(pose, extra);
    } else {
        change_tropism(system, meaning, arity, numbers, extra);
    }
}

bool bale_move_past_surface(const bale_rules *rules, uint32_t signature, const float *values, double *pose,
                            bale_extra_state *extra)
{
    const double *end = bale_letter_of(rules->system.grammar, signature)->surface.end;
    if (bale_largest3(end) == 0)
        return false;
    const double scale = rules->signatures[signature].arity ? *values : 1;
    double way[3];
    for (size_t k = 0; k < 3; k++)
        way[k] = scale * (end[0] * pose[BALE_HEADING + k] + end[1] * pose[BALE_LEFT + k] + end[2] * pose[BALE_UP + k]);
    move_by(&rules->system, pose, extra, way);
    return true;
}

/* What turtle commands do to one pose, in f64. The later functions are for what lanes and summaries cannot follow:
 * cpfg's tropisms, its commands that read several parameters, and the wall. */
#ifndef BALE_LSYSTEM_RULES_POSE_H
#define BALE_LSYSTEM_RULES_POSE_H

#include "geom/bend.h"
#include "lsystem/rules/rules.h"
#include "spatial/bounds.h"

static inline void bale_plain_cross(const double *a, const double *b, double *product)
{
    for (int k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

static inline void bale_swing(double *restrict from, double *restrict to, double cosine, double sine)
{
    for (int k = 0; k < 3; k++) {
        const double swung = cosine * from[k] + sine * to[k];
        to[k] = cosine * to[k] - sine * from[k];
        from[k] = swung;
    }
}

/* As frame_lean does in lanes, toward up and then toward left. */
static inline void bale_lean(double *pose, double elasticity, const double tropism[3])
{
    for (int side = BALE_UP; side >= BALE_LEFT; side -= BALE_UP - BALE_LEFT) {
        const double sine = fmax(fmin(elasticity * bale_dot3(tropism, pose + side), 1), -1);
        bale_swing(pose, pose + side, sqrt(1 - sine * sine), sine);
    }
}

/* Toward left and up by those radians, whose squares add up to `square`, which is at most 1. */
static inline void bale_turn_heading(double *pose, double leftward, double upward, double square)
{
    double sine = 0;
    double versine = 0;
    for (size_t i = BALE_BEND_TERMS; i-- > 0;) {
        sine = sine * square + bale_sine_over_angle[i];
        versine = versine * square + bale_versine_over_square[i];
    }
    for (int k = 0; k < 3; k++) {
        const double side = leftward * pose[BALE_LEFT + k] + upward * pose[BALE_UP + k];
        const double lost = sine * pose[k] + versine * side;
        pose[k] += sine * side - versine * square * pose[k];
        pose[BALE_LEFT + k] -= leftward * lost;
        pose[BALE_UP + k] -= upward * lost;
    }
}

/* As frame_bend does in lanes. */
static inline void bale_bend(double *pose, double elasticity, const double tropism[3])
{
    double leftward = elasticity * bale_dot3(tropism, pose + BALE_LEFT);
    double upward = elasticity * bale_dot3(tropism, pose + BALE_UP);
    double square = leftward * leftward + upward * upward;
    if (square > 1) {
        leftward /= sqrt(square);
        upward /= sqrt(square);
        square = 1;
    }
    bale_turn_heading(pose, leftward, upward, square);
}

static inline void bale_level(double *pose, int vertical_axis)
{
    double vertical[3] = {0};
    double across[3];
    vertical[vertical_axis] = 1;
    bale_plain_cross(vertical, pose, across);
    const double sine = sqrt(bale_dot3(across, across));
    if (sine < BALE_NEARLY_VERTICAL)
        return;
    for (int k = 0; k < 3; k++)
        pose[BALE_LEFT + k] = across[k] / sine;
    bale_plain_cross(pose, pose + BALE_LEFT, pose + BALE_UP);
}

/* The rest of a turtle's state, which only such rules use. */
typedef struct {
    double heading[3], up[3]; /* as last saved, for untwisting */
    double elasticities[BALE_MAX_TROPISMS];
    uint64_t is_dropped; /* its branch has met the wall */
} bale_extra_state;

bale_extra_state bale_first_extra_state(const bale_system *system);

/* With the tropisms and the wall, for a turtle that is not dropped. It returns how far it went, or NaN if the wall let
 * it go nowhere. */
double bale_move_forward(const bale_rules *rules, double *pose, double elasticity, bale_extra_state *extra, bool draws,
                         double distance);

/* A jump, an orientation, or a change to what `extra` holds. */
void bale_steer(const bale_rules *rules, uint32_t signature, const float *values, double *pose,
                bale_extra_state *extra);

/* To the end point of a surface. False if it has none. */
bool bale_move_past_surface(const bale_rules *rules, uint32_t signature, const float *values, double *pose,
                            bale_extra_state *extra);

#endif

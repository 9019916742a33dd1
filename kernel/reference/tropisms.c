#include "reference/tropisms.h"

#include <math.h>

#define PARALLEL 1e-12

void bale_reference_bend(const bale_system *system, double elasticity, bale_pose *pose)
{
    const bale_triple tropism = {{system->tropism[0], system->tropism[1], system->tropism[2]}};
    const bale_triple axis = bale_triple_cross(pose->heading, tropism);
    const double radians = fmax(-1, fmin(1, elasticity * bale_triple_length(axis)));
    bale_pose_rotate(pose, axis, radians / M_PI * 180);
}

void bale_reference_lean(const bale_system *system, double elasticity, bale_pose *pose)
{
    const bale_triple tropism = {{system->tropism[0], system->tropism[1], system->tropism[2]}};
    for (int turn = 0; turn < 2; turn++) {
        const bale_triple side = turn ? pose->left : pose->up;
        const double radians = asin(fmax(-1, fmin(1, elasticity * bale_triple_dot(tropism, side))));
        bale_pose_rotate(pose, bale_triple_cross(pose->heading, side), radians / M_PI * 180);
    }
}

void bale_reference_untwist(bale_pose *pose, const bale_pose *saved)
{
    bale_pose turned = *saved;
    const bale_triple axis = bale_triple_cross(saved->heading, pose->heading);
    if (bale_triple_length(axis) > PARALLEL)
        bale_pose_rotate(&turned, axis, bale_triple_angle(saved->heading, pose->heading));
    pose->left = bale_triple_normalize(bale_triple_cross(turned.up, pose->heading));
    pose->up = bale_triple_cross(pose->heading, pose->left);
}

static double degrees_for(double pull) { return (fabs(pull) > 1 ? 2 * atan(pull * tan(0.5)) : pull) / M_PI * 180; }

void bale_reference_apply_tropisms(const bale_system *system, const double *elasticities, bale_pose *pose,
                                   bale_pose *saved)
{
    bale_triple pull = {{0}};
    bale_triple torque = {{0}};
    for (uint32_t i = 0; i < system->grammar->tropism_count; i++) {
        const bale_tropism *tropism = &system->tropisms[i];
        const bale_triple direction = bale_triple_of(tropism->direction);
        bale_triple axis = bale_triple_cross(pose->heading, direction);
        axis = bale_triple_length(axis) > PARALLEL ? bale_triple_normalize(axis) : pose->left;
        bale_triple *sum = system->grammar->tropisms[i].is_torque ? &torque : &pull;
        *sum = bale_triple_mix(
            1, *sum, elasticities[i],
            bale_triple_mix(tropism->cosine, direction, tropism->sine, bale_triple_cross(direction, axis)));
    }
    const bale_triple axis = bale_triple_cross(pose->heading, pull);
    if (bale_triple_length(axis) > PARALLEL) {
        bale_pose_rotate(pose, axis, degrees_for(bale_triple_length(axis)));
        pose->heading = bale_triple_normalize(pose->heading);
        bale_reference_untwist(pose, saved);
    }
    if (fabs(bale_triple_dot(torque, pose->left)) > PARALLEL) {
        bale_pose_swing(&pose->up, &pose->left, degrees_for(bale_triple_dot(torque, pose->left)));
        *saved = *pose;
    }
}

/* The reference's tropisms. */
#ifndef BALE_REFERENCE_TROPISMS_H
#define BALE_REFERENCE_TROPISMS_H

#include "lang/lsystem/grammar.h"
#include "reference/geometry.h"

/* The plain tropism, and cpfg's older one. */
void bale_reference_bend(const bale_system *system, double elasticity, bale_pose *pose);
void bale_reference_lean(const bale_system *system, double elasticity, bale_pose *pose);

/* Keeps the heading, and takes the rest from a saved pose that is turned to that heading the shortest way. */
void bale_reference_untwist(bale_pose *pose, const bale_pose *saved);

/* cpfg's newer ones, and its torques. */
void bale_reference_apply_tropisms(const bale_system *system, const double *elasticities, bale_pose *pose,
                                   bale_pose *saved);

#endif

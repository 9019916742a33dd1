/* The wall of an L-system. This is all that L-systems take from swarms, whose engine makes the shape. */
#ifndef BALE_LSYSTEM_RULES_WALL_H
#define BALE_LSYSTEM_RULES_WALL_H

#include "lang/lsystem/grammar.h"

/* For a system that has its defines and values. It refuses a turtle that starts outside. */
bale_status bale_bind_wall(bale_system *system);
void bale_free_wall(bale_system *system);

/* The hashes of the files that the grammar reads, but for its view; or NULL if memory runs out. */
char *bale_list_grammar_inputs(const bale_system *system);

bool bale_is_within(const bale_wall *wall, const double point[3]);

/* How much of a way, from a point within, comes before it first leaves. That is 0 if it leaves at once. */
double bale_share_within(const bale_wall *wall, const double from[3], const double way[3]);

#endif

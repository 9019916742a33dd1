/* Lets a branch cost in proportion to the turtles that take it.
 *
 * A branch is a mask on its effects, so every lane pays for it. When few turtles take it, the machine instead copies
 * what the branch reads of them to the first lanes of a second set of registers, runs it on those alone, and copies
 * back what it has written. A packed range is a part of a branch that can be run so. It holds no instruction that stops
 * turtles or meets walls, since the machine knows their lanes.
 *
 * One motion takes less time than a pose takes to copy. So a range also ends at a motion, which takes its operands from
 * the second set, and moves each turtle where it lies.
 *
 * An IF's `immediate` is the number of its first range, from 1, or 0. The others follow it. */
#ifndef BALE_IR_PACKING_H
#define BALE_IR_PACKING_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t first, end; /* instructions */
    uint32_t first_register, read_count,
        written_count; /* in the program's list: those that it reads, then those that it writes */
    bool has_motion;   /* at `end` */
    bool is_last;      /* of its branch */
    /* As in ir/cost.h. */
    uint64_t cost;        /* for a vector of turtles, if it is not packed */
    uint64_t packed_cost; /* the same if it is, without the motion */
    uint64_t turtle_cost; /* of the copies and the motion, for one turtle */
} bale_packed_range;

#endif

/* A summary is what a run of modules does to a turtle, whatever state the turtle is in. A turtle's state is just the
 * summary of all that came before, so one function both sums up a rule and walks through it.
 *
 * A line is a chain of segments that share their points. The turtle's joint is the end of the segment that it stands
 * on, if any. Its next segment starts from that very point, and may go on with that line. */
#ifndef BALE_LSYSTEM_RULES_SUMMARY_H
#define BALE_LSYSTEM_RULES_SUMMARY_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A placement is a turtle's motion: its heading, left and up, each times the step; its offset; and as complex numbers
 * the heading and offset of Fractint's second heading. The turtle's position is the sum of the two offsets. */
enum { BALE_OFFSET = 9, BALE_SECOND_HEADING = 12, BALE_SECOND_OFFSET = 14, BALE_MOTION_NUMBERS = 16 };

/* A point in a subtree's own frame has both offsets, which turn separately. */
enum { BALE_LOCAL_PARTS = 5 };

typedef struct {
    double of[BALE_MOTION_NUMBERS];
} bale_placement;

/* x becomes max(x + step, value). So to set x is a step of minus infinity, and `value` is then x itself. */
typedef struct {
    double step, value;
} bale_change;

#define BALE_NO_CHANGE \
    { \
        0, -INFINITY \
    }

static inline bale_change bale_set_to(double value) { return (bale_change){-INFINITY, value}; }

/* Where a run leaves the turtle: where it entered, at the end of one of its segments, or elsewhere after a move. */
typedef enum { BALE_AT_ENTRY, BALE_AT_SEGMENT, BALE_NO_JOINT } bale_joint_kind;

typedef struct {
    bale_placement placement;
    uint64_t segments, lines; /* the first segment counts as starting a line */
    bale_change width, color;
    uint64_t joint_segment, joint_line;
    bale_change joint_width;
    uint8_t joint;
    bool broken;      /* by a branch or a colour since that joint, so the next segment starts a line */
    bool branched;    /* by a branch, so it also starts with its own width */
    bool first_joins; /* its first segment can go on with a line that ends at the entry */
} bale_subtree_summary;

static const bale_subtree_summary bale_empty_summary = {
    .placement = {{[0] = 1, [4] = 1, [8] = 1, [BALE_SECOND_HEADING] = 1}},
    .width = BALE_NO_CHANGE,
    .color = BALE_NO_CHANGE};

static inline bale_change bale_change_after(bale_change first, bale_change then)
{
    const double stepped = first.value + then.step;
    return (bale_change){first.step + then.step, stepped > then.value ? stepped : then.value};
}

static inline bale_placement bale_place(const bale_placement *outer, const bale_placement *inner)
{
    const double *a = outer->of;
    const double *b = inner->of;
    bale_placement placed;
    for (int k = 0; k < BALE_SECOND_HEADING; k += 3)
        for (int j = 0; j < 3; j++)
            placed.of[k + j] = b[k] * a[j] + b[k + 1] * a[3 + j] + b[k + 2] * a[6 + j];
    for (int k = BALE_SECOND_HEADING; k < BALE_MOTION_NUMBERS; k += 2) {
        placed.of[k] = b[k] * a[BALE_SECOND_HEADING] - b[k + 1] * a[BALE_SECOND_HEADING + 1];
        placed.of[k + 1] = b[k] * a[BALE_SECOND_HEADING + 1] + b[k + 1] * a[BALE_SECOND_HEADING];
    }
    for (int j = 0; j < 3; j++)
        placed.of[BALE_OFFSET + j] += a[BALE_OFFSET + j];
    for (int j = 0; j < 2; j++)
        placed.of[BALE_SECOND_OFFSET + j] += a[BALE_SECOND_OFFSET + j];
    return placed;
}

/* Which of a placement's numbers is part k of its local point. */
static inline int bale_local_part(int k) { return k < 3 ? BALE_OFFSET + k : BALE_SECOND_OFFSET + k - 3; }

/* Adding 0 turns -0 into 0. */
static inline void bale_world_point(const bale_placement *placement, double point[3])
{
    for (int j = 0; j < 3; j++)
        point[j] = placement->of[BALE_OFFSET + j] + (j < 2 ? placement->of[BALE_SECOND_OFFSET + j] : 0) + 0;
}

/* What each part of a local point adds to x, y and z. */
static inline void bale_world_axes(const bale_placement *placement, double axes[BALE_LOCAL_PARTS][3])
{
    const double *second = placement->of + BALE_SECOND_HEADING;
    for (int k = 0; k < 9; k++)
        axes[k / 3][k % 3] = placement->of[k];
    axes[3][0] = axes[4][1] = second[0];
    axes[3][1] = second[1];
    axes[4][0] = -second[1];
    axes[3][2] = axes[4][2] = 0;
}

static inline bool bale_joins(const bale_subtree_summary *first, const bale_subtree_summary *then)
{
    return then->first_joins && first->joint == BALE_AT_SEGMENT && !first->broken &&
           first->joint_segment + 1 == first->segments;
}

/* All but the placement. */
static inline void bale_add_counts(bale_subtree_summary *sum, const bale_subtree_summary *then)
{
    const uint64_t lines = sum->lines - bale_joins(sum, then);
    if (sum->segments == 0)
        sum->first_joins = sum->joint == BALE_AT_ENTRY && !sum->broken && then->first_joins;
    if (then->joint != BALE_AT_ENTRY) {
        sum->joint = then->joint;
        sum->joint_segment = sum->segments + then->joint_segment;
        sum->joint_line = lines + then->joint_line;
        sum->joint_width = bale_change_after(sum->width, then->joint_width);
        sum->broken = sum->branched = false;
    }
    sum->broken |= then->broken;
    sum->segments += then->segments;
    sum->lines = lines + then->lines;
    sum->width = bale_change_after(sum->width, then->width);
    sum->color = bale_change_after(sum->color, then->color);
}

static inline void bale_add_summary(bale_subtree_summary *sum, const bale_subtree_summary *then)
{
    sum->placement = bale_place(&sum->placement, &then->placement);
    bale_add_counts(sum, then);
}

#endif

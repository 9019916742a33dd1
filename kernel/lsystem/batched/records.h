/* What turtles leave behind: a mark for each move, and for each command that changes the width, the colour or a
 * polygon.
 *
 * Each mark links to the last one before it in its own branch or below, and a list has them in the order of the string.
 * So lanes that draw need to know only a pose and two counts, and store their marks side by side. One pass then goes
 * down the list and follows the links, to give each segment its start, its line, its width and its colour. */
#ifndef BALE_LSYSTEM_BATCHED_RECORDS_H
#define BALE_LSYSTEM_BATCHED_RECORDS_H

#include "lsystem/output/writer.h"
#include "lsystem/rules/rule_machine.h"
#include "lsystem/rules/summary.h"
#include "lsystem/rules/turtle_command.h"

#include <string.h>

enum {
    BALE_MOST_MARKS = 1 << 17,
    BALE_LONGEST_PIECE = 1 << 13, /* the modules that are walked into one trace */
    BALE_LONGEST_RUN = 128,
    BALE_MARK_LINK = 3, /* a mark is its point, or its number, and then its link, as an int32 */
    BALE_MARK_NUMBERS,
    BALE_KIND_BITS = 4 /* a tag is the depth, and below that the kind */
};

enum {
    BALE_BROKEN = 1,     /* since its joint, so that the next segment starts a line */
    BALE_ENTRY_JOINT = 2 /* a rehearsal, which does not know how it starts, has not yet moved */
};

/* All that a turtle has, but for its pose. */
typedef struct {
    bale_change width, color, joint_width; /* in a rehearsal, since the entry */
    int64_t segment, line; /* at whose end it stands, or -1; at an entry joint, the line is the number of the entry */
    int32_t joint_depth;
    unsigned flags;
} bale_standing;

typedef struct {
    bale_standing standing;
    double point[3]; /* exactly as it was drawn */
} bale_footing;

typedef struct {
    bale_counts counts;
    uint32_t deepest;
    bool has_radius, has_color;
    /* If the first segment could go on with a line that ends at an entry: which entry, from 1, and at what depth. */
    int64_t first_entry;
    int32_t first_depth;
} bale_tally;

/* A mark that has been laid out, and that a later one may link to. */
typedef struct {
    bale_standing standing;
    int32_t mark, depth;
    int32_t place; /* the mark that has its point */
} bale_perch;

typedef struct {
    bale_precision precision;
    bool only_draws;
    const struct bale_trace_kernels *kernels;
    void *marks; /* those below 0 stand for marks of earlier traces, and have `standings` in place of tags */
    int32_t *tags;
    bale_standing *standings;
    int32_t *order;
    int32_t stored, resumed;
    int32_t count, laid;       /* of those in the order */
    bale_perch *perches, *top; /* one for each branch that the last mark is within, and then that mark */
    void *memory;

    /* The owner sets these. The counts run on from those that it gives. */
    bale_pen *pen, *polygon_pen;
    bale_tally tally;

    bale_polygon *open;
    bale_triple *corners;
    size_t open_count, corner_count;
} bale_trace;

/* Free it even if this fails. */
bale_status bale_trace_prepare(bale_trace *trace, bale_backend backend, bale_precision precision, bool only_draws);
void bale_trace_free(bale_trace *trace);

/* Returns a link to it. */
int32_t bale_trace_resume(bale_trace *trace, const bale_footing *footing);

/* Gives the pens the marks up to one, and says how a turtle stands there. It is the last that was asked for, or later,
 * or from an earlier trace. */
bale_status bale_trace_reach(bale_trace *trace, int32_t mark, bale_footing *footing);

/* Gives them the rest, and forgets all. */
bale_status bale_trace_finish(bale_trace *trace);

static inline char *bale_mark_at(const bale_trace *trace, ptrdiff_t mark)
{
    return (char *)trace->marks + mark * (ptrdiff_t)(BALE_MARK_NUMBERS * bale_real_size(trace->precision));
}

/* Makes it the next in the order, and returns a link to it. */
static inline int32_t bale_put_mark(bale_trace *trace, const double numbers[3], int32_t link, size_t depth,
                                    unsigned kind)
{
    const int32_t mark = trace->order[trace->count++] = trace->stored++;
    char *place = bale_mark_at(trace, mark);
    for (size_t k = 0; k < BALE_MARK_LINK; k++)
        bale_real_set(place, trace->precision, k, numbers[k]);
    memcpy(place + BALE_MARK_LINK * bale_real_size(trace->precision), &link, sizeof link);
    trace->tags[mark] = (int32_t)(depth << BALE_KIND_BITS | kind);
    return mark;
}

/* Lanes store whole vectors. The gap keeps the marks of one subtree from falling into a few sets of the cache. */
static inline size_t bale_room_for_marks(size_t count) { return (count + 15) / 16 * 16 + 4; }

/* Mark k of lane i is first_marks[k] + i, and its place in the order is places[i] + offset + k. */
typedef struct {
    int32_t places[BALE_TILE_MODULES], first_marks[BALE_LONGEST_RUN];
    size_t lanes, length, offset;
} bale_mark_run;

typedef struct bale_trace_kernels {
    /* Stores marks from `first` on. The columns are their three numbers, their links, and depths to add to the tag. */
    void (*put_marks)(const bale_trace *trace, const bale_column *columns, unsigned tag, size_t first, size_t count);
    void (*put_in_order)(const bale_trace *trace, const bale_mark_run *run);
    /* Lays out the next marks, if they only draw, and are not the first. Returns the largest tag that starts a line. */
    int32_t (*lay_out_draws)(const bale_trace *trace, bale_piece *piece, size_t count);
} bale_trace_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_trace_kernels)

#endif

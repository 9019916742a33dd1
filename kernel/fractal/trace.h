/* What turtles leave behind: a mark for each move, and for each command that changes the width, the colour or a
 * polygon.
 *
 * Marks lie in the order of the string, and each links to the last mark before it in its own branch or below. So lanes
 * that draw need to know only a pose and two counts, and can mark in any order. One pass then follows the links, to
 * give each segment its start, its line, its width and its colour. */
#ifndef BALE_FRACTAL_TRACE_H
#define BALE_FRACTAL_TRACE_H

#include "fractal/deed.h"
#include "fractal/pen.h"
#include "simd/backend.h"

enum {
    BALE_MOST_MARKS = 1 << 17,
    BALE_LONGEST_PIECE = 1 << 13, /* the modules that are walked into one trace */
    BALE_MARK_LINK = 3,           /* a mark is its point, or its number, and then its link */
    BALE_MARK_NUMBERS,
    BALE_KIND_BITS = 4 /* a tag is the depth, and below that the kind */
};

/* A rehearsal does not know how it starts. What it has not yet changed is then still as at the entry. */
enum { BALE_ENTRY_JOINT = 1, BALE_ENTRY_WIDTH = 2, BALE_ENTRY_JOINT_WIDTH = 4, BALE_ENTRY_COLOR = 8 };

/* All that a turtle has, but for its pose. */
typedef struct {
    double width, color, joint_width;
    int64_t segment, line; /* at whose end it stands, or -1; at an entry joint, the line is the number of the entry */
    int32_t joint_depth;
    uint8_t from_entry;
    bool broken; /* since that joint, so that the next segment starts a line */
} bale_standing;

typedef struct {
    bale_standing standing;
    double point[3]; /* exactly as it was drawn */
} bale_footing;

typedef struct {
    uint64_t segments, lines, polygons, vertices;
} bale_counts;

typedef struct {
    bale_counts counts;
    uint32_t deepest;
    bool has_radius, has_color;
    /* If the first segment could go on with a line that ends at an entry: which entry, from 1, and at what depth. */
    int64_t first_entry;
    int32_t first_depth;
} bale_tally;

typedef struct {
    bale_precision precision;
    bool only_draws;
    const struct bale_trace_kernels *kernels;
    /* Those below 0 stand for marks of earlier traces. */
    void *marks;
    int32_t *tags;
    bale_standing *standings;
    int32_t count, resumed;
    void *memory;

    /* The owner sets these. The counts run on from those that it gives. */
    bale_pen *pen, *polygon_pen;
    bale_tally tally;

    bale_polygon *open;
    bale_triple *corners;
    size_t open_count, corner_count;
    bale_piece before; /* the pen's, before the marks that only draw were laid out in it */
} bale_trace;

/* Free it even if this fails. */
bale_status bale_trace_prepare(bale_trace *trace, bale_backend backend, bale_precision precision, bool only_draws);
void bale_trace_free(bale_trace *trace);

/* Returns a link to it. */
int32_t bale_trace_resume(bale_trace *trace, const bale_footing *footing);

/* Adds the marks to the pens' pieces. */
bale_status bale_trace_lay_out(bale_trace *trace);

/* Once they have been. */
bale_footing bale_footing_at(const bale_trace *trace, int32_t mark);

/* Then forgets them, and hands over a piece that has grown large enough. */
bale_status bale_trace_clear(bale_trace *trace);

static inline void bale_put_mark(bale_trace *trace, const double numbers[3], int32_t link, size_t depth, unsigned kind)
{
    const size_t first = (size_t)trace->count * BALE_MARK_NUMBERS;
    for (size_t k = 0; k < BALE_MARK_NUMBERS; k++)
        bale_real_set(trace->marks, trace->precision, first + k, k == BALE_MARK_LINK ? link : numbers[k]);
    trace->tags[trace->count++] = (int32_t)(depth << BALE_KIND_BITS | kind);
}

typedef struct bale_trace_kernels {
    /* Lays out all marks but the first, which all draw and link to others of them or to none, and returns the largest
     * tag. */
    int32_t (*lay_out_draws)(const bale_trace *trace, bale_piece *piece);
} bale_trace_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_trace_kernels)

#endif

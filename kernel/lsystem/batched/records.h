/* A draw record is what a turtle writes for a move, or for a command that shapes a polygon. Lanes store theirs side by
 * side, and enter each at its place in a list that is in the order of the string.
 *
 * Each entry links to the record that its turtle stood on: the last move before it, in its own branch or an enclosing
 * one. A link is twice the number of that record, plus 1 if a `[` or a colour has broken the line since. One pass then
 * lays the list out, and follows the links to give each segment its start and its line. */
#ifndef BALE_LSYSTEM_BATCHED_RECORDS_H
#define BALE_LSYSTEM_BATCHED_RECORDS_H

#include "lsystem/output/writer.h"
#include "lsystem/rules/turtle_command.h"

enum {
    BALE_MOST_RECORDS = 1 << 17,
    BALE_LONGEST_PIECE = 1 << 13, /* the modules that are walked into one record list */
    BALE_SPARE_LANES = 16,        /* a widest vector of f32 */
    BALE_KIND_BITS = 3,
    BALE_NO_RADIUS = -1 /* that of a point at which no segment ends */
};

enum { BALE_BROKEN = 1, BALE_BRANCHED = 2 };

/* Where a turtle stands in the drawing. */
typedef struct {
    double point[3], radius; /* exactly as they were drawn */
    int64_t segment, line;   /* at whose end it stands, or -1 */
    uint32_t entry;     /* in a counting pass, it still stands at this entry, from 1, whose joint is not yet known */
    uint32_t is_broken; /* by what, as these bits */
} bale_joint;

typedef struct {
    bale_counts counts;
    uint32_t deepest;
    uint32_t first_entry; /* at which the first segment starts, if it could go on with a line that ends there */
    bool has_radius, has_color;
} bale_draw_totals;

/* A sphere, a disc or a surface, with the axes along which its own numbers are laid out. */
typedef struct {
    const bale_letter *letter;
    double pose[BALE_POSE_NUMBERS];
    double radius; /* or 0, for a surface */
} bale_placed_shape;

typedef struct {
    bale_precision precision;
    const struct bale_layout_kernels *kernels;
    void *memory;
    /* By record. Those below 0 are resumed from earlier lists, and have only a point, a depth and a joint. */
    void *points;             /* [4], in the list's precision: the radius comes last */
    int32_t *depths, *colors; /* the second only if the model changes them */
    bale_joint *joints;
    int32_t in_lanes, stored, resumed; /* the turtle's own come after those of its batch, and a gap */
    /* In the list's precision, each is a tag and the number of a record. A tag is a link, and below that the kind. */
    void *entries;
    int32_t count;

    /* The owner sets these. The counts run on from those that it gives. */
    bale_piece_writer *writer, *polygon_writer;
    bale_draw_totals totals;
    bool has_moves, has_colors;
    int32_t color; /* of all, if it has none */

    /* What the layout finds, counting from the start of the list. */
    bale_counts before;
    int32_t *segment_records, *line_segments; /* of each segment, and the first of each line */
    int32_t *record_lines;                    /* for the parents */
    size_t followed;                          /* the segment that a link last led to */

    bale_polygon *open;
    bale_triple *corners;
    bale_placed_shape *shapes; /* one for each record of that kind, in order */
    size_t open_count, corner_count, shape_count, shapes_put;
} bale_record_list;

/* Free it even if this fails. */
bale_status bale_record_list_init(bale_record_list *list, bale_backend backend, bale_precision precision);
void bale_record_list_free(bale_record_list *list);

/* Adds a record for a turtle that stood on one of an earlier list, and returns a link to it. `depth` is the turtle's,
 * here and below. */
int32_t bale_record_list_resume(bale_record_list *list, const bale_joint *joint, size_t depth);

/* Lays out the records, and empties the list. Until it is filled again, links can still be followed,
 * in the order of the string. */
bale_status bale_record_list_finish(bale_record_list *list);
bale_joint bale_follow_link(bale_record_list *list, int32_t link, size_t depth);

static inline void *bale_point_of_record(const bale_record_list *list, ptrdiff_t record)
{
    return (char *)list->points + record * (ptrdiff_t)(4 * bale_real_size(list->precision));
}

static inline void bale_set_record_point(const bale_record_list *list, int32_t record, const double point[3],
                                         double radius)
{
    for (size_t k = 0; k < 4; k++)
        bale_real_set(bale_point_of_record(list, record), list->precision, k, k < 3 ? point[k] : radius);
}

/* Adds one at the end, but for its point, and returns its number. */
static inline int32_t bale_add_record(bale_record_list *list, bale_record_kind kind, int32_t link, size_t depth,
                                      double color)
{
    const size_t entry = (size_t)list->count++;
    bale_real_set(list->entries, list->precision, 2 * entry, link * (1 << BALE_KIND_BITS) + (int32_t)kind);
    bale_real_set(list->entries, list->precision, 2 * entry + 1, list->stored);
    list->depths[list->stored] = (int32_t)depth;
    if (list->has_colors)
        list->colors[list->stored] = bale_color_of(color);
    return list->stored++;
}

/* For the kernels: the general way with a record that is part of a polygon. `point` is a record's, and `opened` has
 * its depth, its colour and the segments before it. */
bale_status bale_shape_polygon(bale_record_list *list, bale_record_kind kind, const void *point, bale_polygon opened);

/* The same for the next shape. */
bale_status bale_put_shape(bale_record_list *list, bale_polygon opened);

typedef struct bale_layout_kernels {
    bale_status (*lay_out)(bale_record_list *list);
} bale_layout_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_layout_kernels)

#endif

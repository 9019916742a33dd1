/* A draw record is what a turtle writes for a move, or for a command that changes the width, the colour or a polygon.
 *
 * Each links to the last one before it in its own branch or an enclosing one, and a list gives their order in the
 * string. So lanes that draw need only a pose and two counts, and store their records side by side. One pass then lays
 * them out: it goes down the list and follows the links, to give each segment its start, line, width and colour. */
#ifndef BALE_LSYSTEM_BATCHED_RECORDS_H
#define BALE_LSYSTEM_BATCHED_RECORDS_H

#include "lsystem/output/writer.h"
#include "lsystem/rules/rule_machine.h"
#include "lsystem/rules/turtle_command.h"

#include <string.h>

enum {
    BALE_MOST_RECORDS = 1 << 17,
    BALE_LONGEST_PIECE = 1 << 13, /* the modules that are walked into one record list */
    BALE_LONGEST_RUN = 128,
    BALE_RECORD_LINK = 3, /* a draw record is its point, or its number, and then its link, as an int32 */
    BALE_RECORD_NUMBERS,
    BALE_KIND_BITS = 4 /* a tag is the depth, and below that the kind */
};

enum {
    BALE_BROKEN = 1,     /* by a colour since its joint, so that the next segment starts a line */
    BALE_ENTRY_JOINT = 2 /* in a counting pass, it still stands at an entry, whose joint is not yet known */
};

/* All that a turtle has, but for its pose. */
typedef struct {
    bale_change width, color, joint_width; /* in a counting pass, since the entry */
    int64_t segment, line; /* at whose end it stands, or -1; at an entry joint, the line is the number of the entry */
    int32_t joint_depth;
    unsigned flags;
} bale_line_state;

typedef struct {
    bale_line_state line_state;
    double point[3]; /* exactly as it was drawn */
} bale_draw_state;

typedef struct {
    bale_counts counts;
    uint32_t deepest;
    bool has_radius, has_color;
    /* If the first segment could go on with a line that ends at an entry: which entry, from 1, and at what depth. */
    int64_t first_entry;
    int32_t first_depth;
} bale_draw_totals;

/* A draw record that has been laid out, and that a later one may link to. */
typedef struct {
    bale_line_state line_state;
    int32_t record, depth;
    int32_t place; /* the draw record that has its point */
} bale_stack_entry;

typedef struct {
    bale_precision precision;
    bool only_draws;
    const struct bale_record_list_kernels *kernels;
    void *records; /* those below 0 are resumed from earlier lists, and have line_states in place of tags */
    int32_t *tags;
    bale_line_state *line_states;
    int32_t *order;
    int32_t stored, resumed;
    int32_t count, laid;           /* of those in the order */
    bale_stack_entry *stack, *top; /* for each branch around the last record, and then for that record */
    void *memory;

    /* The owner sets these. The counts run on from those that it gives. */
    bale_piece_writer *writer, *polygon_writer;
    bale_draw_totals totals;

    bale_polygon *open;
    bale_triple *corners;
    size_t open_count, corner_count;
} bale_record_list;

/* Free it even if this fails. */
bale_status bale_record_list_init(bale_record_list *list, bale_backend backend, bale_precision precision,
                                  bool only_draws);
void bale_record_list_free(bale_record_list *list);

/* Adds a record for a turtle that stood on one of an earlier list, and returns a link to it. */
int32_t bale_record_list_resume(bale_record_list *list, const bale_draw_state *draw_state);

/* Lays out the records up to one, and gives the turtle's state there. That record is resumed, or else not before the
 * last that was asked for. */
bale_status bale_record_list_reach(bale_record_list *list, int32_t record, bale_draw_state *draw_state);

/* Lays out the rest, and empties the list. */
bale_status bale_record_list_finish(bale_record_list *list);

static inline char *bale_record_at(const bale_record_list *list, ptrdiff_t record)
{
    return (char *)list->records + record * (ptrdiff_t)(BALE_RECORD_NUMBERS * bale_real_size(list->precision));
}

/* Adds a record as the next in the order, and returns a link to it. */
static inline int32_t bale_put_record(bale_record_list *list, const double numbers[3], int32_t link, size_t depth,
                                      unsigned kind)
{
    const int32_t record = list->order[list->count++] = list->stored++;
    char *place = bale_record_at(list, record);
    for (size_t k = 0; k < BALE_RECORD_LINK; k++)
        bale_real_set(place, list->precision, k, numbers[k]);
    memcpy(place + BALE_RECORD_LINK * bale_real_size(list->precision), &link, sizeof link);
    list->tags[record] = (int32_t)(depth << BALE_KIND_BITS | kind);
    return record;
}

/* Lanes store whole vectors. The gap keeps one subtree's records from falling into a few sets of the cache. */
static inline size_t bale_room_for_records(size_t count) { return (count + 15) / 16 * 16 + 4; }

/* Draw record k of lane i is first_records[k] + i, and its place in the order is places[i] + offset + k. */
typedef struct {
    int32_t places[BALE_TILE_MODULES], first_records[BALE_LONGEST_RUN];
    size_t lanes, length, offset;
} bale_record_run;

typedef struct bale_record_list_kernels {
    /* From `first` on. The columns are their three numbers, their links, and depths to add to the tag. */
    void (*put_records)(const bale_record_list *list, const bale_column *columns, unsigned tag, size_t first,
                        size_t count);
    void (*put_in_order)(const bale_record_list *list, const bale_record_run *run);
    /* For records that only draw, and are not the first. Returns the largest tag that starts a line. */
    int32_t (*lay_out_draws)(const bale_record_list *list, bale_piece *piece, size_t count);
} bale_record_list_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_record_list_kernels)

#endif

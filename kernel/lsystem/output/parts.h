/* The parts that a drawing is divided into, as VTKHDF stores it, and how their points and cells are numbered. A cell is
 * a line or a polygon. A run in N shards of P parts is divided into N P, and each shard takes the next P. */
#ifndef BALE_LSYSTEM_OUTPUT_PARTS_H
#define BALE_LSYSTEM_OUTPUT_PARTS_H

#include <bale/fractal.h>

typedef struct {
    uint64_t segments, lines, polygons, vertices;
} bale_counts;

static inline bale_counts bale_sum_of_counts(bale_counts a, bale_counts b)
{
    return (bale_counts){a.segments + b.segments, a.lines + b.lines, a.polygons + b.polygons, a.vertices + b.vertices};
}

/* Its points are those of its lines and then those of its polygons, and so are its cells. */
typedef struct {
    uint64_t first_segment, segments;
    uint64_t first_line, lines; /* numbered in the whole fractal; the first has first_segment */
    bool cut;                   /* that line began in an earlier part */
    uint64_t polygons, polygon_points;
    uint64_t first_point, first_cell;     /* in its shard */
    uint64_t first_run_cell;              /* counting the cells of earlier shards */
    uint64_t first_polygon, first_vertex; /* in the whole range, for a method with a cursor */
    size_t first_chunk, end_chunk;        /* for the batched method, or the tasks of a selection */
} bale_part;

/* The parts of one shard. */
typedef struct {
    bale_part *parts;
    size_t count;
    size_t earlier; /* parts of earlier shards, which lie before them in the array */
    uint64_t points, cells;
} bale_division;

/* Gives each part its first point and cell, once it has its counts. */
void bale_division_number(bale_division *division);
void bale_division_free(bale_division *division);

/* The last part whose key is no greater than the value, or else the first. */
static inline const bale_part *bale_find_part(const bale_part *parts, size_t count, uint64_t (*key)(const bale_part *),
                                              uint64_t value)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(key(&parts[middle]) <= value ? &low : &high) = middle;
    }
    return &parts[low];
}

const bale_part *bale_part_of_chunk(const bale_division *division, size_t chunk);

/* Numbers a piece of a smaller drawing, whose first part is that one of the division. It changes the piece's starts. */
bale_piece bale_shift_piece(const bale_piece *piece, const bale_division *division, size_t first_part);

/* An empty piece of a part, which comes after so many of its lines, or of its polygons and their vertices. */
bale_piece bale_line_piece(const bale_division *division, const bale_part *part, uint64_t first_segment,
                           uint64_t lines);
bale_piece bale_polygon_piece(const bale_division *division, const bale_part *part, uint64_t polygons,
                              uint64_t vertices);

/* The cell that has a segment, given its line; or -1 if that is before the range. With no division, all is one part. */
int64_t bale_cell_of(const bale_division *division, uint64_t segment, uint64_t line);

#endif

/* The instancing method, for rules with no chance, context or tropism.
 *
 * A module with so many steps to go then always derives the same subtree, so the string is never built. graph.c makes
 * one node for each such module. block.c draws each small node once, in its own frame, as a block. place.c then puts
 * copies of the blocks where walk.c finds that they belong, with a few multiply-adds a point. */
#ifndef BALE_LSYSTEM_INSTANCING_INSTANCING_H
#define BALE_LSYSTEM_INSTANCING_INSTANCING_H

#include "lsystem/fractal.h"
#include "lsystem/instancing/graph.h"

enum { BALE_LARGEST_BLOCK = BALE_LEAST_PIECE /* segments */, BALE_NO_PARENT = -1, BALE_ENTRY_PARENT = -2 };

typedef struct {
    int32_t parent_segment, parent_line;
    bale_change color;
    bool starts_branch;
} bale_block_line;

/* A block's points include the start of every line. Segment s of line l thus ends at point s + l + 1. */
typedef struct {
    uint32_t segments, lines;
    /* The parts of a local point that are not always 0. Each has a column. */
    int part_count;
    uint8_t parts[BALE_LOCAL_PARTS];
    void *columns[BALE_LOCAL_PARTS];
    double middle[BALE_LOCAL_PARTS], reach[BALE_LOCAL_PARTS]; /* of their box */
    int32_t *starts, *depths;                                 /* by line */
    bale_block_line *details;                                 /* by line */
    bale_change *widths;                                      /* by point */
    uint32_t *entry_lines;                                    /* those that start where the block does */
    uint32_t entry_line_count;
    void *memory;
} bale_point_block;

/* Chooses the nodes that are blocks or groups of polygons, by the graph alone, and draws the blocks. Free them even if
 * this fails. */
bale_status bale_blocks_build(bale_graph *graph, bale_precision precision, bale_point_block **blocks, size_t *count);
void bale_blocks_free(bale_point_block *blocks, size_t count);

/* Whole cache lines, with room for a vector after the last point. */
static inline size_t bale_block_column_bytes(const bale_point_block *block, bale_precision precision)
{
    return (((size_t)block->segments + block->lines) * bale_real_size(precision) / BALE_CACHE_LINE + 2) *
           BALE_CACHE_LINE;
}

/* The line that has a segment. */
uint32_t bale_block_line_of(const bale_point_block *block, uint32_t segment);

/* Where a copy goes. */
typedef struct {
    double axes[BALE_LOCAL_PARTS][3], origin[3];
} bale_instance_transform;

static inline void bale_set_transform(bale_instance_transform *transform, const bale_subtree_summary *state)
{
    bale_world_axes(&state->placement, transform->axes);
    bale_world_point(&state->placement, transform->origin);
}

typedef struct {
    /* Writes rows[count][3], and nothing past them. With `streams`, the stores bypass the cache. */
    void (*place)(const bale_point_block *block, const bale_instance_transform *transform, size_t first, size_t count,
                  void *rows, bool streams);
    /* to = from + offset */
    void (*shift_starts)(int64_t *to, const int32_t *from, size_t count, int64_t offset);
    void (*shift_depths)(int32_t *to, const int32_t *from, size_t count, int32_t offset);
    /* After streaming stores. */
    void (*finish)(void);
} bale_block_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_block_kernels)

typedef struct {
    bale_graph graph;
    bale_subtree_summary start;
    bale_point_block *blocks;
    size_t block_count;
    const bale_block_kernels *kernels;
} bale_instances;

static inline const bale_instances *bale_instances_of(const bale_fractal *fractal) { return fractal->state; }

static inline void bale_walk_window(const bale_fractal *fractal, bale_walk *walk, uint64_t first, uint64_t end)
{
    bale_walk_start(walk, &bale_instances_of(fractal)->graph.root, &bale_instances_of(fractal)->start, first, end);
}

/* Of a range, without going through them. */
bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices);

/* As a cursor's draw_polygons. They are numbered in the order in which they close. Free a finder even if making it
 * fails. */
typedef struct bale_polygon_finder bale_polygon_finder;
bale_status bale_polygon_finder_create(const bale_fractal *fractal, bale_polygon_finder **finder);
void bale_polygon_finder_free(bale_polygon_finder *finder);
bale_status bale_find_polygons(bale_polygon_finder *f, bale_piece_writer *writer, uint64_t first, uint64_t end,
                               uint64_t *vertices_before);

extern const bale_cursor_type bale_instancing_cursor;

bale_status bale_search_supports(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                 double (*points)[3]);
bale_status bale_bound_coordinates(const bale_fractal *fractal, double *largest);
bale_status bale_plan_pruning(bale_drawing_tasks *tasks, double most);
bale_status bale_prune(const bale_drawing_tasks *tasks, size_t task, const bale_drawing_reader *reader);

#endif

/* Counts the boxes that a scene touches, at sizes that halve, and fits its dimension to those counts. Only a bit for
 * each of the smallest boxes is kept. */
#include "export/scene.h"

#include "base/host.h"
#include "base/tasks.h"
#include "render/traversal.h"

#include <stdlib.h>

enum {
    MOST_BOXES = 1 << 27,
    MOST_POINTS = 1 << 25, /* of a scene that can leave out detail */
    MOST_POINTS_IF_NEEDED = 1 << 30,
    DETAILS_PER_BOX = 4,
    /* The fit leaves out boxes so large that their count follows the outline, or so small that they have few points. */
    COARSEST_FITTED = 3,
    POINTS_PER_BOX = 16,
    FEWEST_FITTED = 3,
    MOST_FITTED = 9
};

typedef struct {
    const bale_scene *scene;
    bale_bounds window;
    bale_cube_grid grid;
    uint64_t *bits;
    _Atomic uint64_t dots;
} box_counter;

static inline void mark(void *bits, size_t box, double share)
{
    (void)share;
    uint64_t *word = (uint64_t *)bits + box / 64;
    if (!(__atomic_load_n(word, __ATOMIC_RELAXED) >> box % 64 & 1))
        __atomic_fetch_or(word, UINT64_C(1) << box % 64, __ATOMIC_RELAXED);
}

/* The row that a line or a polygon's outline comes from to this one. */
static const double *row_before(const bale_scene *scene, const bale_rows *rows, size_t index)
{
    const double *row = rows->numbers + index * scene->width;
    if (rows->kind != BALE_DOTS && !bale_starts_cell(scene, rows, index))
        return row - scene->width;
    return rows->kind == BALE_POLYGONS ? row + (bale_count_vertices(scene, rows, index) - 1) * scene->width : row;
}

static bale_status mark_rows(void *context, const bale_rows *rows)
{
    box_counter *c = context;
    uint64_t dots = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->numbers + i * c->scene->width;
        double ends[2][3];
        if (!bale_part_within(&c->window, row_before(c->scene, rows, i), row, ends, &(double){0}) ||
            !isfinite(bale_dot3(ends[0], ends[1])))
            continue;
        bale_traverse(&c->grid, ends[0], ends[1], mark, c->bits);
        dots += rows->kind == BALE_DOTS;
    }
    c->dots += dots;
    return BALE_OK;
}

static bale_status mark_part(void *context, size_t part, int thread)
{
    (void)thread;
    const bale_scene *scene = ((box_counter *)context)->scene;
    return scene->parts->play(scene, part, (bale_row_reader){mark_rows, context});
}

typedef struct {
    const bale_scene *scene;
    bale_bounds bounds;
    double length, segments;
} scene_size;

static bale_status size_rows(void *context, const bale_rows *rows)
{
    scene_size *s = context;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->numbers + i * s->scene->width;
        const double *before = row_before(s->scene, rows, i);
        const double step[] = {row[0] - before[0], row[1] - before[1], row[2] - before[2]};
        const double length = sqrt(bale_dot3(step, step));
        if (!isfinite(length))
            continue;
        bale_bounds_include(&s->bounds, row, row);
        s->length += length;
        s->segments += before != row;
    }
    return BALE_OK;
}

/* Random points fall just short of their set's bounds. If those are round, as is usual for an IFS, so are the edges of
 * its parts, and a grid that just missed them would count the boxes on both sides. */
static void widen_to_round_numbers(bale_bounds *bounds)
{
    const double unit = ldexp(1, ilogb(bale_longest_side(bounds)) - 3);
    for (size_t k = 0; k < 3; k++) {
        const double low = floor(bounds->low[k] / unit) * unit;
        const double high = ceil(bounds->high[k] / unit) * unit;
        bounds->low[k] = bounds->low[k] - low < unit / 8 ? low : bounds->low[k];
        bounds->high[k] = high - bounds->high[k] < unit / 8 ? high : bounds->high[k];
    }
}

static bale_cube_grid grid_at(const bale_bounds *bounds, size_t level)
{
    bale_cube_grid grid = {{bounds->low[0], bounds->low[1], bounds->low[2]},
                           .side = ldexp(bale_longest_side(bounds), -(int)level)};
    for (size_t k = 0; k < 3; k++)
        grid.size[k] = (size_t)fmax(ceil((bounds->high[k] - bounds->low[k]) / grid.side), 1);
    return grid;
}

/* In place, since no box moves to a later one. Returns how many were marked before. */
static uint64_t coarsen(box_counter *c)
{
    const bale_cube_grid fine = c->grid;
    uint64_t count = 0;
    for (size_t k = 0; k < 3; k++)
        c->grid.size[k] = BALE_DIVIDE_UP(fine.size[k], 2);
    for (size_t i = 0; i < BALE_DIVIDE_UP(bale_cube_count(&fine), 64); i++) {
        uint64_t word = c->bits[i];
        for (c->bits[i] = 0; word; word &= word - 1, count++) {
            const size_t box = 64 * i + (size_t)__builtin_ctzll(word);
            const size_t row = box / fine.size[0];
            mark(c->bits,
                 (row / fine.size[1] / 2 * c->grid.size[1] + row % fine.size[1] / 2) * c->grid.size[0] +
                     box % fine.size[0] / 2,
                 1);
        }
    }
    return count;
}

/* Libraries differ in the last bits of a logarithm, and no fit is good to more. */
static double rounded(double slope) { return round(slope * 1e4) / 1e4; }

static void fit(bale_measurement *m, uint64_t dots)
{
    size_t end = m->count;
    while (end > FEWEST_FITTED && dots && m->box_counts[end - 1] * POINTS_PER_BOX > dots)
        end--;
    const size_t first =
        end > COARSEST_FITTED + MOST_FITTED ? end - MOST_FITTED : BALE_MIN(end - FEWEST_FITTED, COARSEST_FITTED);
    double sums[2] = {0};
    double range[] = {INFINITY, -INFINITY};
    for (size_t i = first; i < end; i++) {
        const double from_middle = (double)i - (double)(first + end - 1) / 2;
        sums[0] += from_middle * log2((double)m->box_counts[i]);
        sums[1] += from_middle * from_middle;
        const double slope = i > first ? log2((double)m->box_counts[i] / (double)m->box_counts[i - 1]) : NAN;
        range[0] = fmin(range[0], slope);
        range[1] = fmax(range[1], slope);
    }
    m->dimension = rounded(sums[0] / sums[1]);
    for (size_t k = 0; k < 2; k++) {
        m->dimension_range[k] = rounded(range[k]);
        m->fitted_sizes[k] = m->box_sizes[k ? first : end - 1];
    }
}

static size_t finest_level(const bale_bounds *bounds, double least_side)
{
    size_t level = FEWEST_FITTED - 1;
    for (; level + 1 < BALE_MOST_BOX_SIZES; level++) {
        const bale_cube_grid finer = grid_at(bounds, level + 1);
        if (bale_cube_count(&finer) > MOST_BOXES || finer.side < 0.999 * least_side) /* which has been rounded */
            break;
    }
    return level;
}

static bale_status count_boxes(box_counter *c, const bale_bounds *bounds, double mean_length, int threads,
                               bale_measurement *m)
{
    const bale_scene *scene = c->scene;
    size_t parts = 0;
    double detail = 0;
    const double coarsest = grid_at(bounds, FEWEST_FITTED).side / DETAILS_PER_BOX;
    for (int attempt = 0; scene->parts && attempt < 2 && (attempt == 0 || detail > coarsest); attempt++) {
        detail = grid_at(bounds, finest_level(bounds, mean_length)).side / DETAILS_PER_BOX;
        BALE_TRY(scene->parts->divide(scene, &detail, attempt ? MOST_POINTS_IF_NEEDED : MOST_POINTS, &parts));
    }
    if (detail > coarsest)
        return bale_fail(BALE_EARGUMENT,
                         "%s has too many lines that lie close together to be measured; try a smaller depth",
                         scene->name);
    *m = (bale_measurement){.count = finest_level(bounds, fmax(mean_length, DETAILS_PER_BOX * detail)) + 1};
    c->grid = grid_at(bounds, m->count - 1);
    if (!(c->bits = calloc(BALE_DIVIDE_UP(bale_cube_count(&c->grid), 64), sizeof *c->bits)))
        return bale_out_of_memory();
    BALE_TRY(scene->parts ? bale_parallel_for(parts, threads, mark_part, c)
                          : scene->play(scene, (bale_row_reader){mark_rows, c}));
    for (size_t level = m->count; level-- > 0;) {
        m->box_sizes[level] = grid_at(bounds, level).side;
        m->box_counts[level] = coarsen(c);
    }
    if (*m->box_counts == 0)
        return bale_fail(BALE_EFILE, "%s has nothing to measure in this window", scene->name);
    fit(m, c->dots);
    return BALE_OK;
}

bale_status bale_measure_scene(const bale_scene *scene, const char *unused, const bale_export_options *options)
{
    (void)unused;
    scene_size size = {scene, .bounds = scene->has_bounds ? scene->bounds : BALE_NO_BOUNDS};
    BALE_TRY(scene->has_bounds ? BALE_OK : scene->play(scene, (bale_row_reader){size_rows, &size}));
    box_counter c = {scene, .window = bale_window_of(scene, options)};
    bale_bounds_clip(&size.bounds, c.window.low, c.window.high);
    if (!bale_bounds_touch(&size.bounds, &size.bounds) ||
        !isnormal(ldexp(bale_longest_side(&size.bounds), -BALE_MOST_BOX_SIZES)))
        return bale_fail(BALE_EFILE, "%s has nothing to measure%s: it takes two points that differ", scene->name,
                         options->has_window ? " in this window" : "");
    if (!scene->has_cells)
        widen_to_round_numbers(&size.bounds);
    const bale_status status =
        count_boxes(&c, &size.bounds, size.segments > 0 ? size.length / size.segments : scene->mean_length,
                    options->threads ? options->threads : bale_default_threads(), options->context);
    free(c.bits);
    return status;
}

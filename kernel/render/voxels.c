#include "render/voxels.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const bale_voxel_grid *grid, const double low[3], const double high[3])
{
    bool all = true;
    for (size_t k = 0; k < 3; k++)
        all &= low[k] >= grid->origin[k] - grid->spacing[k] / 2 &&
               high[k] <= grid->origin[k] + grid->spacing[k] * ((double)grid->size[k] - 0.5);
    return all;
}

static uint64_t count_clipped(const bale_figure *figure, const bale_voxel_grid *grid)
{
    uint64_t clipped = 0;
    for (size_t i = 0; figure->cell_count == 0 && i < figure->point_count; i++) {
        double p[3];
        bale_figure_point(figure, i, p);
        clipped += !holds(grid, p, p);
    }
    size_t last_clipped = SIZE_MAX;
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);) {
        const bale_cone cone = bale_cone_of(&stroke);
        const bale_bounds bounds = bale_bounds_of_cone(&cone);
        if (stroke.cell != last_clipped && !holds(grid, bounds.low, bounds.high)) {
            last_clipped = stroke.cell;
            clipped++;
        }
    }
    return clipped;
}

void bale_place_grid(const bale_figure *figure, bale_voxel_grid *grid)
{
    const bale_bounds all = bale_bounds_of_solids(figure);
    double fitting = 0;
    for (size_t k = 0; k < 3; k++)
        fitting = fmax(fitting, (all.high[k] - all.low[k]) / fmax((double)grid->size[k] - 1, 0.5));
    for (size_t k = 0; k < 3 && !grid->is_fixed; k++) {
        if (grid->spacing[k] == 0)
            grid->spacing[k] = fitting > 0 ? fitting : 1;
        grid->origin[k] = all.low[k] / 2 + all.high[k] / 2 - grid->spacing[k] * ((double)grid->size[k] - 1) / 2;
    }
    grid->clipped = holds(grid, all.low, all.high) ? 0 : count_clipped(figure, grid);
}

/* A partial volume is the share of so many points that is covered. They lie on a lattice, on which no two share a
 * coordinate. Each is a bit, so that solids that overlap count once. */
enum { SUBSAMPLES = 64, MOST_VOXELS_IN_SLAB = 1 << 22 };

typedef struct {
    const bale_voxel_grid *grid;
    uint8_t *mask;
    uint8_t value;
    double half_diagonal;
    bale_index_range slab; /* along z */
    uint64_t *covered;     /* by voxel of the slab, and set only where the mask is not 0; or NULL */
    double subsamples[3][SUBSAMPLES];
} painter;

/* In voxels, whose middles are at whole numbers. */
typedef struct {
    double from[3], step[3];
} grid_segment;

static grid_segment to_grid(const double from[3], const double step[3], const bale_voxel_grid *grid)
{
    grid_segment axis;
    for (size_t k = 0; k < 3; k++) {
        axis.from[k] = (from[k] - grid->origin[k]) / grid->spacing[k];
        axis.step[k] = step[k] / grid->spacing[k];
    }
    return axis;
}

/* Most voxels are clearly in or out. */
static uint64_t find_covered(const painter *p, const bale_cone *cone, const double offset[3])
{
    const double length = sqrt(cone->squared_length);
    const double margin = p->half_diagonal;
    const double squared = bale_dot3(offset, offset);
    const double along = cone->is_sphere ? 0 : bale_dot3(offset, cone->step) / length;
    const double slope = cone->is_sphere ? 0 : cone->growth / length;
    const double height =
        (sqrt(fmax(squared - along * along, 0)) - cone->radius - slope * along) / sqrt(1 + slope * slope);
    if (height <= -margin && (cone->is_sphere || (along >= margin && along <= length - margin)))
        return UINT64_MAX;
    const bool is_near_joint = cone->bends && along < margin && sqrt(squared) < cone->radius + margin;
    if (!is_near_joint && (height > margin || along < -margin || along > length + margin))
        return 0;
    uint64_t covered = 0;
    for (size_t i = 0; i < SUBSAMPLES; i++) {
        const double point[] = {offset[0] + p->subsamples[0][i], offset[1] + p->subsamples[1][i],
                                offset[2] + p->subsamples[2][i]};
        covered |= (uint64_t)bale_is_in_cone(cone, point) << i;
    }
    return covered;
}

static void cover(const painter *p, const bale_cone *cone, const double offset[3], size_t voxel)
{
    const uint64_t more = p->mask[voxel] == UINT8_MAX ? 0 : find_covered(p, cone, offset);
    if (more == 0)
        return;
    uint64_t *covered = &p->covered[voxel - p->slab.first * p->grid->size[0] * p->grid->size[1]];
    *covered = more | (p->mask[voxel] ? *covered : 0);
    p->mask[voxel] = (uint8_t)((__builtin_popcountll(*covered) * UINT8_MAX + SUBSAMPLES / 2) / SUBSAMPLES);
}

static void fill_cone(const painter *p, const bale_cone *cone, const grid_segment *axis)
{
    const bale_voxel_grid *grid = p->grid;
    double reach[3];
    for (size_t k = 0; k < 3; k++)
        reach[k] = bale_widest_radius(cone) / grid->spacing[k] + (p->covered ? 0.5 : 0);
    const bale_index_range zs =
        bale_indices_near((double[]){0, 1}, axis->from[2], axis->step[2], reach[2], p->slab.end);
    for (size_t z = BALE_MAX(zs.first, p->slab.first); z < zs.end; z++) {
        double in_slice[] = {0, 1};
        if (!bale_clip_range(in_slice, axis->from[2], axis->step[2], (double)z, reach[2]))
            continue;
        const bale_index_range ys = bale_indices_near(in_slice, axis->from[1], axis->step[1], reach[1], grid->size[1]);
        for (size_t y = ys.first; y < ys.end; y++) {
            double in_row[] = {in_slice[0], in_slice[1]};
            if (!bale_clip_range(in_row, axis->from[1], axis->step[1], (double)y, reach[1]))
                continue;
            const bale_index_range xs =
                bale_indices_near(in_row, axis->from[0], axis->step[0], reach[0], grid->size[0]);
            const size_t row = (z * grid->size[1] + y) * grid->size[0];
            double offset[] = {0, ((double)y - axis->from[1]) * grid->spacing[1],
                               ((double)z - axis->from[2]) * grid->spacing[2]};
            for (size_t x = xs.first; x < xs.end; x++) {
                offset[0] = ((double)x - axis->from[0]) * grid->spacing[0];
                if (p->covered)
                    cover(p, cone, offset, row + x);
                else
                    p->mask[row + x] |= bale_is_in_cone(cone, offset);
            }
        }
    }
}

/* If there is a cone, only where the voxel's middle is in that. */
static void set_voxel(const painter *p, const grid_segment *axis, double t, const bale_cone *cone)
{
    size_t place = 0;
    double offset[3];
    for (size_t k = 3; k-- > 0;) {
        const double at = axis->from[k] + t * axis->step[k] + 0.5;
        if (!(at >= 0 && at < (double)p->grid->size[k]))
            return;
        place = place * p->grid->size[k] + (size_t)at;
        offset[k] = ((double)(size_t)at - axis->from[k]) * p->grid->spacing[k];
    }
    if (!cone || bale_is_in_cone(cone, offset))
        p->mask[place] = p->value;
}

/* Its ends, and a voxel in each layer that it crosses, so that each touches the next. */
static void set_axis_voxels(const painter *p, const grid_segment *axis, const bale_cone *cone)
{
    size_t longest = 0;
    for (size_t k = 1; k < 3; k++)
        longest = fabs(axis->step[k]) > fabs(axis->step[longest]) ? k : longest;
    set_voxel(p, axis, 0, cone);
    set_voxel(p, axis, 1, cone);
    const bale_index_range layers =
        bale_indices_near((double[]){0, 1}, axis->from[longest], axis->step[longest], 0, p->grid->size[longest]);
    for (size_t layer = layers.first; axis->step[longest] != 0 && layer < layers.end; layer++)
        set_voxel(p, axis, ((double)layer - axis->from[longest]) / axis->step[longest], cone);
}

/* One voxel in each column along the axis that is nearest its normal. */
static void fill_triangle(const painter *p, double corners[3][3])
{
    double normal[3];
    for (size_t i = 0; i < 3; i++)
        memcpy(corners[i], to_grid(corners[i], (double[3]){0}, p->grid).from, sizeof *corners);
    if (!(bale_normal_of_triangle((const double(*)[3])corners, normal) > 0))
        return;
    size_t w = 0;
    for (size_t k = 1; k < 3; k++)
        w = fabs(normal[k]) > fabs(normal[w]) ? k : w;
    const size_t u = (w + 1) % 3;
    const size_t v = (w + 2) % 3;
    const double flat[3][2] = {
        {corners[0][u], corners[0][v]}, {corners[1][u], corners[1][v]}, {corners[2][u], corners[2][v]}};
    const bale_index_range rows = bale_rows_of_triangle(flat, p->grid->size[v]);
    for (size_t row = rows.first; row < rows.end; row++) {
        const bale_index_range columns = bale_columns_of_triangle(flat, row, p->grid->size[u]);
        grid_segment voxel = {.from = {0}};
        voxel.from[v] = (double)row;
        for (size_t column = columns.first; column < columns.end; column++) {
            voxel.from[u] = (double)column;
            voxel.from[w] =
                corners[0][w] -
                (normal[u] * (voxel.from[u] - flat[0][0]) + normal[v] * (voxel.from[v] - flat[0][1])) / normal[w];
            set_voxel(p, &voxel, 0, NULL);
        }
    }
}

static painter begin_mask(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask, uint8_t value)
{
    const painter p = {grid, mask, value, sqrt(bale_dot3(grid->spacing, grid->spacing)) / 2,
                       .slab = {0, grid->size[2]}};
    memset(mask, 0, grid->size[0] * grid->size[1] * grid->size[2]);
    for (size_t i = 0; figure->cell_count == 0 && i < figure->point_count; i++) {
        double point[3];
        bale_figure_point(figure, i, point);
        const grid_segment still = to_grid(point, (double[3]){0}, grid);
        set_voxel(&p, &still, 0, NULL);
    }
    return p;
}

static bool is_thin(const painter *p, const bale_cone *cone)
{
    return cone->radius + BALE_MIN(cone->growth, 0) < p->half_diagonal ||
           cone->squared_length < 4 * p->half_diagonal * p->half_diagonal;
}

static void draw_strokes(const painter *p, const bale_figure *figure)
{
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke) && !bale_is_drawing_interrupted(&stroke);) {
        const bale_cone cone = bale_cone_of(&stroke);
        const grid_segment axis = to_grid(cone.from, cone.step, p->grid);
        if (bale_widest_radius(&cone) > 0 && (cone.squared_length > 0 || cone.is_sphere))
            fill_cone(p, &cone, &axis);
        if (p->covered ? bale_widest_radius(&cone) == 0 && p->slab.first == 0 : is_thin(p, &cone))
            set_axis_voxels(p, &axis, NULL);
    }
}

static void draw_triangles(const painter *p, const bale_figure *figure)
{
    for (size_t i = 0; i < figure->triangle_count && !(i % 64 == 0 && bale_is_interrupted()); i++) {
        double corners[3][3];
        bale_figure_triangle(figure, i, corners);
        fill_triangle(p, corners);
    }
}

void bale_voxelize(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask)
{
    const painter p = begin_mask(figure, grid, mask, 1);
    draw_strokes(&p, figure);
    draw_triangles(&p, figure);
}

void bale_voxelize_centerlines(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask)
{
    const painter p = begin_mask(figure, grid, mask, 1);
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke) && stroke.cell < figure->line_count;) {
        const bale_cone cone = bale_cone_of(&stroke);
        const grid_segment axis = to_grid(cone.from, cone.step, grid);
        set_axis_voxels(&p, &axis, is_thin(&p, &cone) ? NULL : &cone);
    }
}

bale_status bale_voxelize_partial_volume(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask)
{
    static const size_t lattice[] = {1, 37, 57};
    const size_t plane = grid->size[0] * grid->size[1];
    const size_t depth = BALE_MIN(BALE_MAX(MOST_VOXELS_IN_SLAB / plane, 1), grid->size[2]);
    painter p = begin_mask(figure, grid, mask, UINT8_MAX);
    if (!(p.covered = bale_allocate_sparse(depth * plane, sizeof *p.covered)))
        return bale_out_of_memory();
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < SUBSAMPLES; i++)
            p.subsamples[k][i] = (((double)(i * lattice[k] % SUBSAMPLES) + 0.5) / SUBSAMPLES - 0.5) * grid->spacing[k];
    for (size_t first = 0; first < grid->size[2]; first += depth) {
        p.slab = (bale_index_range){first, BALE_MIN(first + depth, grid->size[2])};
        draw_strokes(&p, figure);
    }
    draw_triangles(&p, figure);
    free(p.covered);
    return BALE_OK;
}

#include "render/voxels.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

typedef struct {
    const bale_stroke *stroke;
    double step[3], squared_length;
    bool bends; /* from the stroke before, so that a wedge of a ball lies between the two */
} cylinder;

static cylinder cylinder_of(const bale_stroke *stroke)
{
    cylinder c = {.stroke = stroke};
    for (size_t k = 0; k < 3; k++)
        c.step[k] = stroke->to[k] - stroke->from[k];
    c.squared_length = bale_dot3(c.step, c.step);
    const double lengths = sqrt(c.squared_length) * sqrt(bale_dot3(stroke->incoming, stroke->incoming));
    c.bends = bale_dot3(c.step, stroke->incoming) < (1 - 1e-9) * lengths;
    return c;
}

static void enclose(const bale_stroke *stroke, double bounds[6])
{
    const cylinder c = cylinder_of(stroke);
    for (size_t k = 0; k < 3; k++) {
        const double across = c.squared_length > 0 ? 1 - c.step[k] * c.step[k] / c.squared_length : 0;
        const double rim = stroke->radius * sqrt(BALE_MAX(across, 0));
        const double joint = c.bends ? stroke->radius : rim;
        bounds[2 * k] = BALE_MIN(stroke->from[k] - joint, stroke->to[k] - rim);
        bounds[2 * k + 1] = BALE_MAX(stroke->from[k] + joint, stroke->to[k] + rim);
    }
}

static bool holds(const bale_voxel_grid *grid, const double bounds[6])
{
    bool all = true;
    for (size_t k = 0; k < 3; k++)
        all &= bounds[2 * k] >= grid->origin[k] - grid->spacing[k] / 2 &&
               bounds[2 * k + 1] <= grid->origin[k] + grid->spacing[k] * ((double)grid->size[k] - 0.5);
    return all;
}

static uint64_t count_clipped(const bale_figure *figure, const bale_voxel_grid *grid)
{
    uint64_t clipped = 0;
    for (size_t i = 0; figure->cell_count == 0 && i < figure->point_count; i++) {
        double p[3];
        bale_figure_point(figure, i, p);
        clipped += !holds(grid, (double[]){p[0], p[0], p[1], p[1], p[2], p[2]});
    }
    size_t last_clipped = SIZE_MAX;
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);) {
        double bounds[6];
        enclose(&stroke, bounds);
        if (stroke.cell != last_clipped && !holds(grid, bounds)) {
            last_clipped = stroke.cell;
            clipped++;
        }
    }
    return clipped;
}

void bale_place_grid(const bale_figure *figure, bale_voxel_grid *grid)
{
    double bounds[6];
    memcpy(bounds, figure->bounds, sizeof bounds);
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);) {
        double own[6];
        enclose(&stroke, own);
        for (size_t k = 0; k < 6; k++)
            bounds[k] = k % 2 ? BALE_MAX(bounds[k], own[k]) : BALE_MIN(bounds[k], own[k]);
    }
    double fitting = 0;
    for (size_t k = 0; k < 3; k++)
        fitting = fmax(fitting, bale_side(bounds, k) / fmax((double)grid->size[k] - 1, 0.5));
    for (size_t k = 0; k < 3; k++) {
        if (grid->spacing[k] == 0)
            grid->spacing[k] = fitting > 0 ? fitting : 1;
        grid->origin[k] = bale_middle(bounds, k) - grid->spacing[k] * ((double)grid->size[k] - 1) / 2;
    }
    grid->clipped = holds(grid, bounds) ? 0 : count_clipped(figure, grid);
}

/* `offset` is from its start. */
static bool is_within(const cylinder *c, const double offset[3])
{
    const double squared_radius = c->stroke->radius * c->stroke->radius;
    const double along = bale_dot3(offset, c->step);
    if (along < 0)
        return bale_dot3(offset, c->stroke->incoming) > 0 && bale_dot3(offset, offset) <= squared_radius;
    return along <= c->squared_length &&
           (bale_dot3(offset, offset) - squared_radius) * c->squared_length <= along * along;
}

/* In voxels, whose middles are at whole numbers. */
typedef struct {
    double from[3], step[3];
} grid_segment;

static void fill_cylinder(const cylinder *c, const grid_segment *axis, const bale_voxel_grid *grid, uint8_t *mask)
{
    double reach[3];
    for (size_t k = 0; k < 3; k++)
        reach[k] = c->stroke->radius / grid->spacing[k];
    const bale_index_range zs =
        bale_indices_near((double[]){0, 1}, axis->from[2], axis->step[2], reach[2], grid->size[2]);
    for (size_t z = zs.first; z < zs.end; z++) {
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
            uint8_t *row = mask + (z * grid->size[1] + y) * grid->size[0];
            double offset[] = {0, ((double)y - axis->from[1]) * grid->spacing[1],
                               ((double)z - axis->from[2]) * grid->spacing[2]};
            for (size_t x = xs.first; x < xs.end; x++) {
                offset[0] = ((double)x - axis->from[0]) * grid->spacing[0];
                row[x] |= is_within(c, offset);
            }
        }
    }
}

static void set_voxel(const grid_segment *axis, double t, const bale_voxel_grid *grid, uint8_t *mask)
{
    size_t place = 0;
    for (size_t k = 3; k-- > 0;) {
        const double at = axis->from[k] + t * axis->step[k] + 0.5;
        if (!(at >= 0 && at < (double)grid->size[k]))
            return;
        place = place * grid->size[k] + (size_t)at;
    }
    mask[place] = 1;
}

/* Its ends, and a voxel in each layer that it crosses, so that each touches the next. */
static void set_axis_voxels(const grid_segment *axis, const bale_voxel_grid *grid, uint8_t *mask)
{
    size_t longest = 0;
    for (size_t k = 1; k < 3; k++)
        longest = fabs(axis->step[k]) > fabs(axis->step[longest]) ? k : longest;
    set_voxel(axis, 0, grid, mask);
    set_voxel(axis, 1, grid, mask);
    const bale_index_range layers =
        bale_indices_near((double[]){0, 1}, axis->from[longest], axis->step[longest], 0, grid->size[longest]);
    for (size_t layer = layers.first; axis->step[longest] != 0 && layer < layers.end; layer++)
        set_voxel(axis, ((double)layer - axis->from[longest]) / axis->step[longest], grid, mask);
}

static grid_segment to_grid(const double from[3], const double step[3], const bale_voxel_grid *grid)
{
    grid_segment axis;
    for (size_t k = 0; k < 3; k++) {
        axis.from[k] = (from[k] - grid->origin[k]) / grid->spacing[k];
        axis.step[k] = step[k] / grid->spacing[k];
    }
    return axis;
}

void bale_voxelize(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask)
{
    memset(mask, 0, grid->size[0] * grid->size[1] * grid->size[2]);
    for (size_t i = 0; figure->cell_count == 0 && i < figure->point_count; i++) {
        double point[3];
        bale_figure_point(figure, i, point);
        const grid_segment still = to_grid(point, (double[3]){0}, grid);
        set_voxel(&still, 0, grid, mask);
    }
    const double half_diagonal = sqrt(bale_dot3(grid->spacing, grid->spacing)) / 2;
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke) && !bale_is_drawing_interrupted(&stroke);) {
        const cylinder c = cylinder_of(&stroke);
        const grid_segment axis = to_grid(stroke.from, c.step, grid);
        if (stroke.radius > 0 && c.squared_length > 0)
            fill_cylinder(&c, &axis, grid, mask);
        if (stroke.radius < half_diagonal || c.squared_length < 4 * half_diagonal * half_diagonal)
            set_axis_voxels(&axis, grid, mask);
    }
}

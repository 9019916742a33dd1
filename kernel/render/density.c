#include "render/density.h"

#include "base/interrupt.h"
#include "simd/backend.h"

#include <string.h>

static void add(const bale_density *density, size_t voxel, uint64_t amount)
{
    if (density->is_shared)
        __atomic_fetch_add(&density->sums[voxel], amount, __ATOMIC_RELAXED);
    else
        density->sums[voxel] += amount;
}

void bale_add_length(const bale_density *density, size_t voxel, double length)
{
    if (length > 0)
        add(density, voxel, (uint64_t)(int64_t)(length / density->unit + 0.5));
}

void bale_finish_lines(bale_density_cursor *cursor)
{
    bale_add_length(&cursor->density, cursor->voxel, cursor->length);
    cursor->length = 0;
}

typedef struct {
    bale_density_cursor *cursor;
    double length;
} crossing;

static inline void add_share(void *context, size_t voxel, double share)
{
    const crossing *c = context;
    if (voxel != c->cursor->voxel)
        bale_finish_lines(c->cursor);
    c->cursor->voxel = voxel;
    c->cursor->length += share * c->length;
}

/* For a segment that may leave its voxel. */
static void cross_to(bale_density_cursor *cursor, const double from[3], const double to[3], double length)
{
    const bale_density *density = &cursor->density;
    const bale_cube_grid *grid = &density->grid;
    double ends[2][3];
    double share = 1;
    const bool has_window = isfinite(density->window.low[0]);
    cursor->box = BALE_NO_BOUNDS;
    if (has_window && !bale_part_within(&density->window, from, to, ends, &share))
        return;
    bale_traverse(grid, has_window ? ends[0] : from, has_window ? ends[1] : to, add_share,
                  &(crossing){cursor, share * length});
    if (has_window && !bale_bounds_hold(&density->window, to, 0))
        return;
    for (size_t k = 0; k < 3; k++) {
        const int64_t cube = bale_cube_at(grid, k, to[k]);
        const double low = grid->low[k] + (double)cube * grid->side;
        cursor->box.low[k] = cube > 0 ? low : density->window.low[k];
        cursor->box.high[k] = (size_t)cube + 1 < grid->size[k] ? low + grid->side : density->window.high[k];
    }
}

static inline bool holds(const bale_bounds *box, const double p[3])
{
    return p[0] >= box->low[0] && p[0] < box->high[0] && p[1] >= box->low[1] && p[1] < box->high[1] &&
           p[2] >= box->low[2] && p[2] < box->high[2];
}

static inline __attribute__((always_inline)) void add_lines(bale_density_cursor *cursor, const bale_piece *piece,
                                                            bale_precision precision)
{
    double from[] = {cursor->last[0], cursor->last[1], cursor->last[2]};
    double sum = cursor->length;
    for (size_t point = 0, cell = 0, next_start = 0; point < piece->point_count; point++) {
        double to[3];
        for (size_t k = 0; k < 3; k++)
            to[k] = bale_real_get(piece->arrays.points, precision, 3 * point + k);
        if (point == next_start) {
            if (cell < piece->cell_count && (uint64_t)piece->arrays.starts[cell] == piece->first_point + point) {
                memcpy(from, to, sizeof from);
                cell++;
            }
            next_start =
                cell < piece->cell_count ? (uint64_t)piece->arrays.starts[cell] - piece->first_point : SIZE_MAX;
        }
        const double step[] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
        const double length = sqrt(bale_dot3(step, step));
        if (holds(&cursor->box, to)) {
            sum += length;
        } else {
            cursor->length = sum;
            cross_to(cursor, (double[]){from[0], from[1], from[2]}, (double[]){to[0], to[1], to[2]}, length);
            sum = cursor->length;
        }
        memcpy(from, to, sizeof from);
    }
    memcpy(cursor->last, from, sizeof from);
    cursor->length = sum;
}

bale_status bale_add_lines(void *cursor, const bale_piece *piece)
{
    if (!piece->polygons && ((bale_density_cursor *)cursor)->density.precision == BALE_F32)
        add_lines(cursor, piece, BALE_F32);
    else if (!piece->polygons)
        add_lines(cursor, piece, BALE_F64);
    return bale_check_interrupt();
}

/* They land all over the volume, so their voxels are fetched some way ahead. */
size_t bale_count_points(const bale_density *density, const void *points, size_t count)
{
    enum { AHEAD = 32 };
    size_t voxels[AHEAD];
    size_t inside = 0;
    for (size_t i = 0; i < count; i++) {
        double point[3];
        for (size_t k = 0; k < 3; k++)
            point[k] = bale_real_get(points, density->precision, 3 * i + k);
        if (!bale_bounds_hold(&density->window, point, 0))
            continue;
        if (inside >= AHEAD)
            add(density, voxels[inside % AHEAD], 1);
        voxels[inside % AHEAD] = bale_cube_of(&density->grid, point);
        __builtin_prefetch(&density->sums[voxels[inside++ % AHEAD]], 1);
    }
    for (size_t i = 0; i < BALE_MIN(inside, AHEAD); i++)
        add(density, voxels[i], 1);
    return count - inside;
}

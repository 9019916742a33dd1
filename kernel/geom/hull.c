#include "geom/hull.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double at[3];
    uint32_t index;
} vertex;

static int widest_axis(const vertex *vertices, size_t count)
{
    double low[3] = {INFINITY, INFINITY, INFINITY};
    double high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            low[k] = BALE_MIN(low[k], vertices[i].at[k]);
            high[k] = BALE_MAX(high[k], vertices[i].at[k]);
        }
    }
    int widest = 0;
    for (int k = 1; k < 3; k++)
        widest = high[k] - low[k] > high[widest] - low[widest] ? k : widest;
    return widest;
}

/* Hoare's selection: leaves no vertex before `middle` higher along the axis than any from there on. */
static void split_at(vertex *vertices, ptrdiff_t count, ptrdiff_t middle, int axis)
{
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        const uint64_t anywhere = bale_branch_key((uint64_t)first, (uint64_t)last) % (uint64_t)(last - first + 1);
        const double pivot = vertices[first + (ptrdiff_t)anywhere].at[axis];
        ptrdiff_t up = first;
        ptrdiff_t down = last;
        while (up <= down) {
            while (vertices[up].at[axis] < pivot)
                up++;
            while (vertices[down].at[axis] > pivot)
                down--;
            if (up <= down) {
                const vertex swapped = vertices[up];
                vertices[up++] = vertices[down];
                vertices[down--] = swapped;
            }
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

/* Halves the set again and again, always between two entries of the highest level that it spans. */
static void gather_neighbours(vertex *vertices, size_t count)
{
    if (count <= BALE_HULL_FAN)
        return;
    size_t entry = BALE_HULL_FAN;
    while (entry * BALE_HULL_FAN < count)
        entry *= BALE_HULL_FAN;
    const size_t middle = BALE_DIVIDE_UP(count, entry) / 2 * entry;
    split_at(vertices, (ptrdiff_t)count, (ptrdiff_t)middle, widest_axis(vertices, count));
    gather_neighbours(vertices, middle);
    gather_neighbours(vertices + middle, count - middle);
}

/* An entry of the level spans so many of the sorted vertices. */
static bale_status build_level(bale_hull_level *level, bale_precision precision, const vertex *sorted, size_t count,
                               size_t span)
{
    const size_t rows = span == 1 ? 3 : 6;
    const size_t entries = BALE_DIVIDE_UP(count, span * BALE_HULL_FAN) * BALE_HULL_FAN;
    level->groups = bale_allocate_aligned(entries, rows * bale_real_size(precision));
    level->first_vertex = bale_allocate_aligned(entries, sizeof *level->first_vertex);
    if (!level->groups || !level->first_vertex)
        return bale_out_of_memory();
    for (size_t entry = 0; entry < entries; entry++) {
        double corners[6] = {NAN, NAN, NAN, NAN, NAN, NAN};
        uint32_t first = UINT32_MAX;
        for (size_t i = entry * span; i < BALE_MIN(count, (entry + 1) * span); i++) {
            first = BALE_MIN(first, sorted[i].index);
            for (size_t k = 0; k < 3; k++) {
                corners[k] = BALE_MIN(corners[k], sorted[i].at[k]);
                corners[3 + k] = BALE_MAX(corners[3 + k], sorted[i].at[k]);
            }
        }
        level->first_vertex[entry] = first;
        for (size_t row = 0; row < rows; row++)
            bale_real_set(level->groups, precision,
                          (entry / BALE_HULL_FAN * rows + row) * BALE_HULL_FAN + entry % BALE_HULL_FAN, corners[row]);
    }
    return BALE_OK;
}

static bale_status build(bale_hull *hull, bale_precision precision, const vertex *sorted, size_t count)
{
    hull->count = count;
    hull->vertices = bale_allocate_aligned(count, 3 * bale_real_size(precision));
    if (!hull->vertices)
        return bale_out_of_memory();
    for (size_t i = 0; i < 3 * count; i++)
        bale_real_set(hull->vertices, precision, 3 * (size_t)sorted[i / 3].index + i % 3, sorted[i / 3].at[i % 3]);
    for (size_t span = 1; span == 1 || span < count; span *= BALE_HULL_FAN)
        BALE_TRY(build_level(&hull->levels[hull->level_count++], precision, sorted, count, span));
    return BALE_OK;
}

bale_status bale_hulls_prepare(bale_hull hulls[2], const double (*vertices)[3], size_t count)
{
    vertex *sorted = bale_allocate_aligned(count, sizeof *sorted);
    if (!sorted)
        return bale_out_of_memory();
    for (size_t i = 0; i < count; i++)
        sorted[i] = (vertex){{vertices[i][0], vertices[i][1], vertices[i][2]}, (uint32_t)i};
    gather_neighbours(sorted, count);
    bale_status status = build(&hulls[0], BALE_F32, sorted, count);
    if (status == BALE_OK)
        status = build(&hulls[1], BALE_F64, sorted, count);
    free(sorted);
    return status;
}

void bale_hulls_free(bale_hull hulls[2])
{
    for (bale_hull *hull = hulls; hull < hulls + 2; hull++) {
        free(hull->vertices);
        for (int i = 0; i < hull->level_count; i++) {
            free(hull->levels[i].groups);
            free(hull->levels[i].first_vertex);
        }
    }
}

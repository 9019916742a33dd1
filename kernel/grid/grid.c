#include "grid/grid.h"

#include "base/hash.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS_PER_CELL = 4, LONGEST_AXIS = 1 << 24 };
#define LARGEST_SLICE 0x1p31 /* numbers */

void bale_decode_grid_values(const bale_grid_encoding *encoding, double *values, size_t count)
{
    const bale_grid_encoding e = *encoding;
    for (size_t i = 0; i < count; i++) {
        const double stored = values[i];
        const double number = stored < 0 ? stored + e.modulus : stored;
        bool is_missing = number < e.valid[0] || number > e.valid[1];
        for (size_t k = 0; k < e.missing_count; k++)
            is_missing |= stored == e.missing[k];
        values[i] = is_missing ? (double)NAN : number * e.scale + e.offset;
    }
}

/* Of the dimensions from that one on. */
static double count_from(const bale_grid_variable *variable, int first)
{
    double count = 1;
    for (int d = first; d < variable->rank; d++)
        count *= (double)variable->dimensions[d].size;
    return count;
}

static bale_status read_arrays(const bale_grid_source *source, int component, size_t first, size_t count,
                               double *values)
{
    const size_t row = (size_t)count_from(source->variables, 1);
    memcpy(values, source->arrays[component] + first * row, count * row * sizeof *values);
    return BALE_OK;
}

static double *hashed_copy(bale_grid_source *source, const double *numbers, size_t count)
{
    double *copy = bale_allocate_aligned(count, sizeof *copy);
    if (copy)
        source->hash = bale_hash_bytes(memcpy(copy, numbers, count * sizeof *copy), count * sizeof *copy, source->hash);
    return copy;
}

static bale_status copy_arrays(bale_grid_source *source, const bale_grid *arrays)
{
    bale_grid_variable *variable = source->variables;
    if (arrays->rank < 1 || arrays->rank > BALE_MOST_GRID_RANK || !*arrays->components)
        return bale_fail(BALE_EARGUMENT, "%s needs from 1 to 4 dimensions, and a first component", source->path);
    variable->rank = arrays->rank;
    for (int d = 0; d < arrays->rank; d++)
        variable->dimensions[d] = (bale_grid_dimension){arrays->shape[d], .is_time = !d && arrays->starts_with_time};
    const double count = count_from(variable, 0);
    if (count < 1 || count > 0x1p50)
        return bale_fail(BALE_EARGUMENT, "the shape of %s is empty, or far too large", source->path);
    source->hash =
        bale_hash_bytes(arrays->shape, (size_t)arrays->rank * sizeof *arrays->shape, arrays->starts_with_time);
    for (int d = 0; d < arrays->rank; d++) {
        double **coordinates = &variable->dimensions[d].coordinates;
        *coordinates = arrays->coordinates[d] ? hashed_copy(source, arrays->coordinates[d], arrays->shape[d]) : NULL;
        if (arrays->coordinates[d] && !*coordinates)
            return bale_out_of_memory();
    }
    for (int k = 0; k < 3 && arrays->components[k]; k++) {
        source->variables[k].encoding = (bale_grid_encoding){.scale = 1, .valid = {-INFINITY, INFINITY}};
        source->arrays[source->components++] = hashed_copy(source, arrays->components[k], (size_t)count);
        if (!source->arrays[k])
            return bale_out_of_memory();
    }
    source->read = read_arrays;
    return BALE_OK;
}

static bool lie_alike(const bale_grid_variable *a, const bale_grid_variable *b)
{
    for (int d = 0; d < a->rank && a->rank == b->rank; d++) {
        const bale_grid_dimension *own = &a->dimensions[d];
        const bale_grid_dimension *other = &b->dimensions[d];
        if (own->size != other->size || !own->coordinates != !other->coordinates)
            return false;
        for (size_t i = 0; own->coordinates && i < own->size; i++)
            if (own->coordinates[i] < other->coordinates[i] || own->coordinates[i] > other->coordinates[i])
                return false;
    }
    return a->rank == b->rank;
}

bale_status bale_load_grid(const char *path, const char *const variables[3], const bale_grid *arrays,
                           bale_gridded_data **grid)
{
    *grid = calloc(1, sizeof **grid);
    if (!*grid)
        return bale_out_of_memory();
    bale_grid_source *source = &(*grid)->source;
    *source = (bale_grid_source){strdup(path), .names = variables};
    if (!source->path)
        return bale_out_of_memory();
    if (arrays)
        return copy_arrays(source, arrays);
    while (source->components < 3 && variables[source->components])
        source->components++;
    BALE_TRY(bale_open_grid_file(source));
    for (int k = 1; k < source->components; k++)
        if (!lie_alike(source->variables, &source->variables[k]))
            return bale_fail(BALE_EFILE, "in %s, '%s' and '%s' lie on different grids; declare a grid for each", path,
                             *variables, variables[k]);
    return BALE_OK;
}

void bale_gridded_data_free(bale_gridded_data *grid)
{
    if (!grid)
        return;
    for (bale_grid_view *view = grid->views; view < grid->views + 2; view++) {
        for (size_t i = 0; view->slices && i < BALE_MAX(view->axes[BALE_TIME_AXIS].size, 1); i++)
            free(view->slices[i].numbers);
        for (size_t k = 0; k < BALE_GRID_AXES; k++) {
            free(view->axes[k].nodes);
            free(view->axes[k].buckets);
        }
        free(view->slices);
    }
    for (size_t k = 0; k < 3; k++) {
        for (size_t d = 0; d < BALE_MOST_GRID_RANK; d++)
            free(grid->source.variables[k].dimensions[d].coordinates);
        free(grid->source.arrays[k]);
    }
    free(grid->source.path);
    free(grid);
}

bool bale_grid_has_time(const bale_gridded_data *grid)
{
    return grid->source.variables->rank == BALE_MOST_GRID_RANK || grid->source.variables->dimensions->is_time;
}

static bale_status make_buckets(bale_grid_axis *axis)
{
    const size_t count = BUCKETS_PER_CELL * (axis->size - 1);
    axis->per_unit *= BUCKETS_PER_CELL;
    axis->buckets = calloc(count + 1, sizeof *axis->buckets);
    if (!axis->buckets)
        return bale_out_of_memory();
    for (size_t i = 0, cell = 0; i <= count; i++) {
        while (cell + 2 < axis->size && (axis->nodes[cell + 1] - *axis->nodes) * axis->per_unit < (double)i)
            cell++;
        axis->buckets[i] = (uint32_t)cell;
    }
    return BALE_OK;
}

static bale_status make_axis(bale_grid_axis *axis, const bale_grid_dimension *dimension, const char *path, char name,
                             bool is_nearest)
{
    const double *given = dimension->coordinates;
    const size_t size = axis->size = dimension->size;
    if (size < 2)
        return BALE_OK;
    if (size > LONGEST_AXIS)
        return bale_fail(BALE_EFILE, "%s has %zu nodes along %c, and a grid may have 2^24", path, size, name);
    axis->sign = given && given[1] < given[0] ? -1 : 1;
    double *nodes = axis->nodes = calloc(size, sizeof *nodes);
    if (!nodes)
        return bale_out_of_memory();
    for (size_t i = 0; i < size; i++) {
        nodes[i] = given ? axis->sign * given[i] : (double)i;
        if (!isfinite(nodes[i] - *nodes) || (i > 0 && !(nodes[i - 1] < nodes[i])))
            return bale_fail(BALE_EFILE,
                             "%s is not rectilinear: its coordinates along %c must all rise or all fall, but number "
                             "%zu is %g",
                             path, name, i, axis->sign * nodes[i]);
    }
    axis->low = nodes[0] - (is_nearest ? (nodes[1] - nodes[0]) / 2 : dimension->margin);
    axis->high = nodes[size - 1] + (is_nearest ? (nodes[size - 1] - nodes[size - 2]) / 2 : dimension->margin);
    axis->per_unit = (double)(size - 1) / (nodes[size - 1] - nodes[0]);
    axis->is_even = true;
    for (size_t i = 0; i < size; i++)
        axis->is_even &= fabs((nodes[i] - nodes[0]) * axis->per_unit - (double)i) < 0x1p-48 * (double)size;
    return axis->is_even ? BALE_OK : make_buckets(axis);
}

/* Which axis each dimension of space is, from the last: x, y and z, unless the file names them in another order. */
static void find_axes(const bale_grid_variable *variable, int count, int axes[3])
{
    unsigned named = 0;
    bool is_sound = true;
    for (int k = 0; k < count; k++) {
        const char axis = variable->dimensions[variable->rank - 1 - k].axis;
        axes[k] = axis ? axis - 'x' : -1;
        is_sound &= axes[k] < count && !(axis && named >> axes[k] & 1);
        named |= axis ? 1U << axes[k] : 0;
    }
    for (int k = 0; k < count; k++) {
        axes[k] = !is_sound ? k : axes[k] < 0 ? __builtin_ctz(~named) : axes[k];
        named |= 1U << axes[k];
    }
}

bale_status bale_prepare_grid_view(bale_gridded_data *grid, bool with_time, bool is_nearest)
{
    bale_grid_view *view = &grid->views[with_time];
    const bale_grid_source *source = &grid->source;
    const bale_grid_variable *variable = source->variables;
    if (view->source)
        return BALE_OK;
    const size_t first_size = variable->dimensions->size;
    const int first = with_time || variable->rank == BALE_MOST_GRID_RANK; /* of space */
    if (!with_time && bale_grid_has_time(grid) && variable->rank > 1 && first_size > 1 && !source->is_volume)
        return bale_fail(BALE_EFILE, "%s changes with time, so it needs a time as well as a point", source->path);
    if (count_from(variable, first) * source->components >= LARGEST_SLICE)
        return bale_fail(BALE_EFILE, "%s has 2^31 numbers or more at one time, which is too many", source->path);
    *view = (bale_grid_view){source,
                             .first_index = first && !with_time ? first_size - 1 : 0,
                             .indices = first ? 1 : first_size,
                             .nodes = 1,
                             .is_narrow = true,
                             .is_nearest = is_nearest,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int k = 0; k < source->components; k++)
        view->is_narrow &= source->variables[k].is_narrow;
    int axes[BALE_MOST_GRID_RANK] = {0};
    find_axes(variable, variable->rank - first, axes);
    for (int k = 0; k < variable->rank - first; k++) {
        bale_grid_axis *axis = &view->axes[axes[k]];
        BALE_TRY(
            make_axis(axis, &variable->dimensions[variable->rank - 1 - k], source->path, "xyz"[axes[k]], is_nearest));
        axis->stride = view->nodes * (size_t)source->components;
        view->nodes *= axis->size;
    }
    if (with_time)
        BALE_TRY(make_axis(&view->axes[BALE_TIME_AXIS], variable->dimensions, source->path, 't', is_nearest));
    view->slices = calloc(with_time ? first_size : 1, sizeof *view->slices);
    return view->slices ? BALE_OK : bale_out_of_memory();
}

bale_grid_extent bale_extent_of_grid(const bale_grid_view *view)
{
    bale_grid_extent extent = {""};
    for (size_t k = 0, length = 0; k < BALE_GRID_AXES; k++, length = strlen(extent.text)) {
        const bale_grid_axis *axis = &view->axes[k];
        const double ends[] = {axis->sign * axis->low + 0.0, axis->sign * axis->high + 0.0};
        if (axis->size > 1)
            snprintf(extent.text + length, sizeof extent.text - length, "%s%c %.9g to %.9g", length ? ", " : "",
                     "xyzt"[k], fmin(ends[0], ends[1]), fmax(ends[0], ends[1]));
    }
    return extent;
}

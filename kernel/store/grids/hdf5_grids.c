/* Grids in HDF5 files: plain arrays, and the volumes of bale's own runs. */
#include "store/grids/formats.h"

#include "base/memory.h"
#include "base/paths.h"
#include "store/provenance.h"
#include "store/volumes.h"
#include "store/vtk_layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES_LISTED = 100 };

static bool has_attribute(bale_h5 *h5, const char *object, const char *name)
{
    return bale_h5_check(h5, H5Aexists_by_name(h5->file, object, name, H5P_DEFAULT)) > 0;
}

typedef struct {
    bale_h5 *h5;
    char *names;
    size_t count;
} search;

static herr_t visit_array(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    search *s = context;
    const hid_t object = link->type == H5L_TYPE_HARD ? bale_h5_check(s->h5, H5Oopen(root, path, H5P_DEFAULT)) : -1;
    if (object >= 0 && H5Iget_type(object) == H5I_DATASET && s->count++ < MOST_NAMES_LISTED)
        bale_extend_list(&s->names, s->count > 1 ? ", " : "", path, "");
    bale_h5_release(s->h5, object);
    return s->h5->status != BALE_OK || s->count >= MOST_NAMES_LISTED;
}

static bool is_array(const bale_h5 *h5, const char *name)
{
    const hid_t dataset = name && h5->status == BALE_OK ? H5Dopen2(h5->file, name, H5P_DEFAULT) : H5I_INVALID_HID;
    return dataset >= 0 && H5Dclose(dataset) >= 0;
}

bale_status bale_find_grid_format(const char *path, const char *name, const bale_grid_format **format)
{
    bale_h5 h5;
    *format = &bale_hdf5_grids;
    if (bale_h5_open(&h5, path) == BALE_OK && bale_h5_has(&h5, "bale"))
        *format = &bale_volume_grids;
    else if (is_array(&h5, name) && (has_attribute(&h5, name, "DIMENSION_LIST") || has_attribute(&h5, name, "CLASS")))
        *format = &bale_netcdf_grids;
    return bale_h5_close(&h5);
}

typedef struct {
    bale_h5 *h5;
    const char *name;
} array_in_file;

static size_t get_numbers(void *context, const char *name, double *values, size_t room)
{
    const array_in_file *a = context;
    return has_attribute(a->h5, a->name, name) ? bale_h5_get(a->h5, a->name, name, H5T_NATIVE_DOUBLE, room, values) : 0;
}

static void read_coordinates(bale_h5 *h5, const char *path, bale_grid_dimension *dimension)
{
    h5->status = h5->status == BALE_OK ? bale_allocate_coordinates(h5->path, dimension) : h5->status;
    if (h5->status == BALE_OK)
        bale_h5_get_slab(h5, path, H5T_NATIVE_DOUBLE, (bale_slab){.shape = {1, {dimension->size}}},
                         dimension->coordinates);
}

/* If there is an array of that name beside the variable, or else at the top. */
static bool find_coordinates(bale_h5 *h5, const char *variable, const char *name, bale_grid_dimension *dimension)
{
    bale_h5_path path;
    snprintf(path.text, sizeof path.text, "%.*s%s", (int)BALE_MIN(bale_name_of(variable) - variable, 200), variable,
             name);
    if (!is_array(h5, path.text))
        path = bale_h5_join("", name);
    if (!is_array(h5, path.text) || strcmp(bale_name_of(variable), name) == 0)
        return false;
    const bale_dims shape = bale_h5_get_shape(h5, path.text);
    if (shape.rank == 0)
        return false;
    if (h5->status == BALE_OK && shape.rank > 1)
        h5->status =
            bale_fail(BALE_EFILE, "%s is not rectilinear: its coordinate '%s' has several dimensions", h5->path, name);
    if (h5->status == BALE_OK && shape.size[0] != dimension->size)
        h5->status = bale_fail(BALE_EFILE,
                               "in %s, '%s' has %zu coordinates, but '%s' has %zu nodes that way; its dimensions must "
                               "be [t][z][y][x], or the last few",
                               h5->path, name, (size_t)shape.size[0], variable, dimension->size);
    read_coordinates(h5, path.text, dimension);
    return true;
}

static bool find_usual_coordinates(bale_h5 *h5, const char *variable, int axis, bale_grid_dimension *dimension)
{
    static const char *const names[][4] = {
        {"x", "X", "lon", "longitude"}, {"y", "Y", "lat", "latitude"}, {"z", "Z"}, {"t", "time"}};
    for (size_t i = 0; i < BALE_COUNT_OF(*names) && names[axis][i]; i++)
        if (find_coordinates(h5, variable, names[axis][i], dimension))
            return true;
    return false;
}

/* The first dimension is a time if it can be nothing else, or if it has times and no other coordinates. */
static void describe_array(bale_h5 *h5, const char *name, bale_grid_variable *variable)
{
    const bale_dims shape = bale_h5_get_shape(h5, name);
    const hid_t dataset = bale_h5_open_dataset(h5, name);
    size_t item_size = 0;
    const char kind = bale_h5_number_kind(h5, dataset, &item_size);
    bale_h5_release(h5, dataset);
    if (h5->status == BALE_OK)
        h5->status = kind ? bale_check_grid_rank(h5->path, name, shape.rank)
                          : bale_fail(BALE_EFILE, "in %s, '%s' does not hold numbers", h5->path, name);
    if (h5->status != BALE_OK)
        return;
    variable->rank = shape.rank;
    for (int d = 0; d < shape.rank; d++) {
        bale_grid_dimension *dimension = &variable->dimensions[d];
        const int axis = shape.rank - 1 - d;
        dimension->size = shape.size[d];
        if ((axis == 3 || !find_usual_coordinates(h5, name, axis, dimension)) && d == 0)
            dimension->is_time = find_usual_coordinates(h5, name, 3, dimension);
    }
    bale_read_encoding(get_numbers, &(array_in_file){h5, name}, kind == 'f', 8 * item_size, false, variable);
}

static bale_status describe(const char *path, const char *name, bale_grid_variable *variable)
{
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK && is_array(&h5, name)) {
        describe_array(&h5, name, variable);
    } else if (h5.status == BALE_OK) {
        search s = {&h5, .names = strdup("")};
        bale_h5_check(&h5, H5Lvisit(h5.file, H5_INDEX_NAME, H5_ITER_INC, visit_array, &s));
        h5.status = bale_refuse_variable(path, name, s.names);
    }
    return bale_h5_close(&h5);
}

static bale_status read_array(const char *path, const char *name, const size_t *first, const size_t *count,
                              double *values)
{
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK) {
        bale_slab slab = {.shape = bale_h5_get_shape(&h5, name)};
        slab.start[0] = *first;
        for (int d = 0; d < BALE_MIN(slab.shape.rank, BALE_MOST_GRID_RANK); d++)
            slab.shape.size[d] = count[d];
        bale_h5_get_slab(&h5, name, H5T_NATIVE_DOUBLE, slab, values);
    }
    return bale_h5_close(&h5);
}

const bale_grid_format bale_hdf5_grids = {describe, read_array};

/* A volume's nodes are the centres of its cells, and its values reach to the faces of its box. */
static void describe_cells(bale_h5 *h5, const bale_file_info *info, const char *name, bale_grid_variable *variable)
{
    bale_volume_cells cells = bale_read_volume_cells(h5, name);
    *variable = (bale_grid_variable){
        4, {{(size_t)info->frames, .is_time = true}}, .encoding = {.scale = 1, .valid = {-INFINITY, INFINITY}}};
    read_coordinates(h5, "/turtles/time", variable->dimensions);
    for (size_t k = 0; k < 3 && h5->status == BALE_OK; k++) {
        bale_grid_dimension *dimension = &variable->dimensions[3 - k];
        const double width = (cells.high[k] - cells.low[k]) / (double)cells.size[k];
        *dimension = (bale_grid_dimension){cells.size[k], .margin = width / 2};
        h5->status = bale_allocate_coordinates(h5->path, dimension);
        for (size_t i = 0; h5->status == BALE_OK && i < cells.size[k]; i++)
            dimension->coordinates[i] = cells.low[k] + ((double)i + 0.5) * width;
    }
}

static bale_status describe_volume(const char *path, const char *name, bale_grid_variable *variable)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_read_provenance(path, &info));
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK)
        h5.status = bale_check_finished(path, info);
    if (h5.status == BALE_OK && bale_require_volume(&h5, info, name))
        describe_cells(&h5, info, name, variable);
    bale_file_free_info(info);
    return bale_h5_close(&h5);
}

static bale_status read_volume(const char *path, const char *name, const size_t *first, const size_t *count,
                               double *values)
{
    return read_array(path, bale_statistic_path(name, "sum").text, first, count, values);
}

const bale_grid_format bale_volume_grids = {describe_volume, read_volume};

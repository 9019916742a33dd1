/* Opens a grid's file in whichever format it has. */
#include "store/grids/formats.h"

#include "base/hash.h"
#include "base/memory.h"
#include "store/hdf5/h5.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BYTES_PER_HASH = BALE_MEBIBYTE, MOST_COORDINATES = 1 << 24 };

void bale_read_encoding(bale_attribute_getter *get, void *context, bool is_real, size_t bits, bool has_real_range,
                        bale_grid_variable *variable)
{
    bale_grid_encoding *e = &variable->encoding;
    *e = (bale_grid_encoding){.scale = 1, .valid = {-INFINITY, INFINITY}};
    get(context, "scale_factor", &e->scale, 1);
    get(context, "add_offset", &e->offset, 1);
    get(context, "valid_min", &e->valid[0], 1);
    get(context, "valid_max", &e->valid[1], 1);
    get(context, "valid_range", e->valid, 2);
    e->missing_count = get(context, "_FillValue", e->missing, 1);
    e->missing_count += get(context, "missing_value", e->missing + e->missing_count, BALE_MOST_MISSING_VALUES - 2);
    const bool is_packed = e->scale != 1 || e->offset != 0;
    if (is_packed && !is_real &&
        (has_real_range || e->valid[0] != floor(e->valid[0]) || e->valid[1] != floor(e->valid[1]))) {
        /* Against the conventions, many files give this range in unpacked values. */
        const double ends[] = {(e->valid[0] - e->offset) / e->scale, (e->valid[1] - e->offset) / e->scale};
        e->valid[0] = floor(fmin(ends[0], ends[1]));
        e->valid[1] = ceil(fmax(ends[0], ends[1]));
    }
    for (size_t i = 0; is_real && bits == 32 && i < e->missing_count + 2; i++) { /* they may be written as doubles */
        double *number = i < 2 ? &e->valid[i] : &e->missing[i - 2];
        *number = (float)*number;
    }
    variable->is_narrow = !is_packed && bits <= (is_real ? 32 : 16);
}

bale_status bale_refuse_variable(const char *path, const char *name, char *names)
{
    if (!names)
        return bale_out_of_memory();
    if (name)
        bale_set_message("%s has no variable '%s'; it has: %s", path, name, *names ? names : "none");
    else
        bale_set_message("name a variable after the file, as in \"file\", \"u\"; %s has: %s", path, names);
    free(names);
    return BALE_EFILE;
}

bale_status bale_check_grid_rank(const char *path, const char *name, int rank)
{
    if (rank < 1 || rank > BALE_MOST_GRID_RANK)
        return bale_fail(BALE_EFILE, "in %s, '%s' has %d dimensions, but a grid has from 1 to 4", path, name, rank);
    return BALE_OK;
}

bale_status bale_allocate_coordinates(const char *path, bale_grid_dimension *dimension)
{
    if (dimension->size > MOST_COORDINATES)
        return bale_fail(BALE_EFILE, "%s has a dimension of %zu, and a grid may have 2^24", path, dimension->size);
    dimension->coordinates = calloc(dimension->size + 1, sizeof *dimension->coordinates);
    return dimension->coordinates ? BALE_OK : bale_out_of_memory();
}

static bale_status find_stamp(const char *path, uint64_t *stamp)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return bale_fail(BALE_EFILE, "%s is not a plain file", path);
    *stamp = bale_hash_bytes(&facts.st_mtim, sizeof facts.st_mtim, (uint64_t)facts.st_size);
    return BALE_OK;
}

static bale_status hash_file(bale_grid_source *source)
{
    FILE *file = fopen(source->path, "re");
    if (!file)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", source->path, strerror(errno));
    char *bytes = malloc(BYTES_PER_HASH);
    bale_status status = bytes ? BALE_OK : bale_out_of_memory();
    for (size_t count = 0; bytes && (count = fread(bytes, 1, BYTES_PER_HASH, file)) > 0;)
        source->hash = bale_hash_bytes(bytes, count, source->hash);
    if (ferror(file))
        status = bale_fail(BALE_EFILE, "cannot read %s: %s", source->path, strerror(errno));
    free(bytes);
    fclose(file);
    return status;
}

static bale_status read_part(const bale_grid_source *source, int component, size_t first, size_t count, double *values)
{
    const bale_grid_format *format = source->format;
    const bale_grid_dimension *dimensions = source->variables->dimensions;
    uint64_t stamp = 0;
    BALE_TRY(find_stamp(source->path, &stamp));
    if (stamp != source->stamp)
        return bale_fail(BALE_EFILE, "%s has changed since the model was read", source->path);
    bale_h5 library = {.path = source->path}; /* netCDF would silence HDF5 on one thread only */
    bale_h5_enter(&library);
    library.status =
        format->read(source->path, source->names[component], (const size_t[BALE_MOST_GRID_RANK]){first},
                     (const size_t[]){count, dimensions[1].size, dimensions[2].size, dimensions[3].size}, values);
    return bale_h5_leave(&library);
}

#ifndef BALE_NETCDF
static bale_status refuse_netcdf(const char *path, const char *name, bale_grid_variable *variable)
{
    (void)name, (void)variable;
    return bale_fail(BALE_EFILE, "%s is netCDF or no grid at all, and this bale was built without netCDF", path);
}

const bale_grid_format bale_netcdf_grids = {.describe = refuse_netcdf};
#endif

static bale_status describe_all(bale_grid_source *source)
{
    const bale_grid_format *format = &bale_netcdf_grids;
    BALE_TRY(bale_is_hdf5(source->path) ? bale_find_grid_format(source->path, *source->names, &format) : BALE_OK);
    source->format = format;
    source->is_volume = format == &bale_volume_grids;
    for (int k = 0; k < BALE_MAX(source->components, 1); k++) {
        const bale_grid_variable *variable = &source->variables[k];
        BALE_TRY(format->describe(source->path, source->names[k], &source->variables[k]));
        for (int d = 0; d < variable->rank; d++)
            if (variable->dimensions[d].size == 0)
                return bale_fail(BALE_EFILE, "in %s, '%s' is empty", source->path, source->names[k]);
    }
    return BALE_OK;
}

bale_status bale_open_grid_file(bale_grid_source *source)
{
    source->read = read_part;
    BALE_TRY(find_stamp(source->path, &source->stamp));
    bale_h5 library = {.path = source->path};
    bale_h5_enter(&library);
    library.status = describe_all(source);
    BALE_TRY(bale_h5_leave(&library));
    return hash_file(source);
}

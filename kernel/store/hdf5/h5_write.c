/* Making datasets, groups and attributes. None records a time, so equal runs can give equal files. */
#include "store/hdf5/h5.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

hid_t bale_h5_space(bale_h5 *h5, bale_dims shape, const hsize_t *largest)
{
    return bale_h5_check(h5, shape.rank ? H5Screate_simple(shape.rank, shape.size, largest) : H5Screate(H5S_SCALAR));
}

static hid_t timeless_properties(bale_h5 *h5, hid_t class)
{
    const hid_t properties = bale_h5_check(h5, H5Pcreate(class));
    bale_h5_check(h5, H5Pset_obj_track_times(properties, false));
    return properties;
}

hid_t bale_h5_dataset_properties(bale_h5 *h5) { return timeless_properties(h5, H5P_DATASET_CREATE); }

hid_t bale_h5_dataset(bale_h5 *h5, const char *path, hid_t type, hid_t space, hid_t properties)
{
    const hid_t dataset =
        bale_h5_check(h5, H5Dcreate2(h5->file, path, type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
    bale_h5_release(h5, space);
    bale_h5_release(h5, properties);
    return dataset;
}

hid_t bale_h5_large_array(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const hsize_t *largest,
                          bale_h5_storage storage)
{
    if (h5->is_reopened && bale_h5_has(h5, path))
        return bale_h5_open_dataset(h5, path);
    const hid_t properties = bale_h5_dataset_properties(h5);
    bale_h5_check(h5, H5Pset_fill_time(properties, storage.is_sparse ? H5D_FILL_TIME_IFSET : H5D_FILL_TIME_NEVER));
    if (storage.chunk.rank > 0)
        bale_h5_check(h5, H5Pset_chunk(properties, storage.chunk.rank, storage.chunk.size));
    if (storage.is_compressed) { /* with the only filters that every ParaView has */
        bale_h5_check(h5, H5Pset_shuffle(properties));
        bale_h5_check(h5, H5Pset_deflate(properties, BALE_DEFLATE_LEVEL));
    }
    if (storage.is_reserved)
        bale_h5_check(h5, H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
    return bale_h5_dataset(h5, path, type, bale_h5_space(h5, shape, largest), properties);
}

void bale_h5_resize(bale_h5 *h5, hid_t dataset, bale_dims shape)
{
    bale_h5_check(h5, H5Dset_extent(dataset, shape.size));
}

uint64_t bale_h5_address(bale_h5 *h5, hid_t dataset)
{
    const haddr_t address = H5Dget_offset(dataset);
    bale_h5_check(h5, address == HADDR_UNDEF ? -1 : 0);
    return address;
}

void bale_h5_copy(bale_h5 *h5, const char *from, const char *path)
{
    bale_h5 source;
    if (bale_h5_open(&source, from) == BALE_OK && bale_h5_has(&source, path))
        bale_h5_check(h5, H5Ocopy(source.file, path, h5->file, path, H5P_DEFAULT, H5P_DEFAULT));
    const bale_status status = bale_h5_close(&source);
    h5->status = h5->status == BALE_OK ? status : h5->status;
}

void bale_h5_select(bale_h5 *h5, hid_t space, bale_slab slab)
{
    bale_h5_check(h5, H5Sselect_hyperslab(space, H5S_SELECT_SET, slab.start, NULL, slab.shape.size, NULL));
}

void bale_h5_write(bale_h5 *h5, hid_t dataset, hid_t type, bale_slab slab, const void *data)
{
    const hid_t in_memory = bale_h5_space(h5, slab.shape, NULL);
    const hid_t in_file = bale_h5_check(h5, H5Dget_space(dataset));
    bale_h5_select(h5, in_file, slab);
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, data));
    bale_h5_release(h5, in_file);
    bale_h5_release(h5, in_memory);
}

void bale_h5_put_group(bale_h5 *h5, const char *path)
{
    const hid_t properties = timeless_properties(h5, H5P_GROUP_CREATE);
    bale_h5_release(h5, bale_h5_check(h5, H5Gcreate2(h5->file, path, H5P_DEFAULT, properties, H5P_DEFAULT)));
    bale_h5_release(h5, properties);
}

void bale_h5_put_link(bale_h5 *h5, const char *path, const char *target)
{
    bale_h5_check(h5, H5Lcreate_hard(h5->file, target, h5->file, path, H5P_DEFAULT, H5P_DEFAULT));
}

void bale_h5_put_array(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const void *data)
{
    const hid_t dataset =
        bale_h5_dataset(h5, path, type, bale_h5_space(h5, shape, NULL), bale_h5_dataset_properties(h5));
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    bale_h5_release(h5, dataset);
}

void bale_h5_put_constant(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const void *value)
{
    const hid_t properties = bale_h5_dataset_properties(h5);
    bale_h5_check(h5, H5Pset_fill_value(properties, type, value));
    bale_h5_release(h5, bale_h5_dataset(h5, path, type, bale_h5_space(h5, shape, NULL), properties));
}

/* In the name of a virtual dataset's source, % starts a pattern. */
static char *double_percent_signs(const char *text)
{
    char *doubled = calloc(strlen(text) + 1, 2);
    for (char *out = doubled; out && *text; text++) {
        *out++ = *text;
        if (*text == '%')
            *out++ = '%';
    }
    return doubled;
}

static void map_slab(bale_h5 *h5, hid_t properties, hid_t space, bale_slab slab, const bale_h5_source *source)
{
    char *file = double_percent_signs(source->file);
    if (!file) {
        h5->status = bale_out_of_memory();
        return;
    }
    const hid_t source_space = bale_h5_space(h5, source->shape, NULL);
    bale_h5_select(h5, space, slab);
    bale_h5_select(h5, source_space, source->slab);
    bale_h5_check(h5, H5Pset_virtual(properties, space, file, source->path, source_space));
    bale_h5_release(h5, source_space);
    free(file);
}

static hid_t virtual_properties(bale_h5 *h5, hid_t type)
{
    double missing = NAN;
    if (H5Tget_class(type) != H5T_FLOAT)
        missing = H5Tget_sign(type) == H5T_SGN_NONE ? UINT8_MAX : -1;
    const hid_t properties = bale_h5_dataset_properties(h5);
    bale_h5_check(h5, H5Pset_fill_value(properties, H5T_NATIVE_DOUBLE, &missing));
    return properties;
}

void bale_h5_put_virtual(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const bale_h5_source *source)
{
    const hid_t space = bale_h5_space(h5, shape, NULL);
    const hid_t properties = virtual_properties(h5, type);
    map_slab(h5, properties, space, (bale_slab){.shape = shape}, source);
    bale_h5_release(h5, bale_h5_dataset(h5, path, type, space, properties));
}

void bale_h5_put_joined(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, int axis, const bale_h5_span *spans,
                        size_t count)
{
    shape.size[axis] = 0;
    for (size_t i = 0; i < count; i++)
        shape.size[axis] += spans[i].count;
    const hid_t space = bale_h5_space(h5, shape, NULL);
    const hid_t properties = virtual_properties(h5, type);
    bale_slab target = {.shape = shape};
    for (const bale_h5_span *s = spans; s < spans + count; target.start[axis] += s++->count) {
        target.shape.size[axis] = s->count;
        bale_h5_source source = {s->file, s->path, shape, target};
        source.shape.size[axis] = s->first + s->count;
        source.slab.start[axis] = s->first;
        if (s->count > 0)
            map_slab(h5, properties, space, target, &source);
    }
    bale_h5_release(h5, bale_h5_dataset(h5, path, type, space, properties));
}

void bale_h5_put_external(bale_h5 *h5, const char *path, const char *file, const char *target)
{
    bale_h5_check(h5, H5Lcreate_external(file, target, h5->file, path, H5P_DEFAULT, H5P_DEFAULT));
}

void bale_h5_set(bale_h5 *h5, const char *object, const char *name, hid_t type, size_t count, const void *values)
{
    const hid_t owner = bale_h5_check(h5, H5Oopen(h5->file, object, H5P_DEFAULT));
    const hid_t space = bale_h5_space(h5, (bale_dims){count > 1, {count}}, NULL);
    const bool exists = bale_h5_check(h5, H5Aexists(owner, name)) > 0;
    const hid_t attribute = bale_h5_check(h5, exists ? H5Aopen(owner, name, H5P_DEFAULT)
                                                     : H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    bale_h5_check(h5, H5Awrite(attribute, type, values));
    bale_h5_release(h5, attribute);
    bale_h5_release(h5, space);
    bale_h5_release(h5, owner);
}

/* Fixed-length, with no NUL at the end: ParaView 5.11 takes no other kind. */
static hid_t text_type(bale_h5 *h5, const char *text)
{
    const hid_t type = bale_h5_check(h5, H5Tcopy(H5T_C_S1));
    bale_h5_check(h5, H5Tset_size(type, BALE_MAX(strlen(text), 1)));
    bale_h5_check(h5, H5Tset_strpad(type, H5T_STR_NULLPAD));
    return type;
}

void bale_h5_set_text(bale_h5 *h5, const char *object, const char *name, const char *text)
{
    const hid_t type = text_type(h5, text);
    bale_h5_set(h5, object, name, type, 1, text);
    bale_h5_release(h5, type);
}

void bale_h5_put_text(bale_h5 *h5, const char *path, const char *text)
{
    const hid_t type = text_type(h5, text);
    bale_h5_check(h5, H5Tset_cset(type, H5T_CSET_UTF8));
    bale_h5_put_array(h5, path, type, (bale_dims){0}, text);
    bale_h5_release(h5, type);
}

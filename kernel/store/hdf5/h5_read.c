/* Reading, with every size checked first: the file may be anyone's. */
#include "store/hdf5/h5.h"

#include "base/interrupt.h"
#include "base/source.h"

#include <stdlib.h>

static bool require(bale_h5 *h5, bool condition, const char *what)
{
    if (!condition && h5->status == BALE_OK)
        h5->status = bale_fail(BALE_EFILE, "cannot read %s: '%s' has the wrong type or size", h5->path, what);
    return h5->status == BALE_OK;
}

/* An attribute of an object, or with no name, the dataset itself. */
typedef struct {
    hid_t id;
    bool is_attribute;
    size_t count;
} holder;

static holder open_holder(bale_h5 *h5, const char *object, const char *name)
{
    const hid_t id = bale_h5_check(h5, name ? H5Aopen_by_name(h5->file, object, name, H5P_DEFAULT, H5P_DEFAULT)
                                            : H5Dopen2(h5->file, object, H5P_DEFAULT));
    const hid_t space = bale_h5_check(h5, name ? H5Aget_space(id) : H5Dget_space(id));
    const size_t count = (size_t)bale_h5_check(h5, H5Sget_simple_extent_npoints(space));
    bale_h5_release(h5, space);
    return (holder){id, name != NULL, count};
}

static void read_holder(bale_h5 *h5, holder from, hid_t type, void *values)
{
    bale_h5_check(h5, from.is_attribute ? H5Aread(from.id, type, values)
                                        : H5Dread(from.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

size_t bale_h5_get(bale_h5 *h5, const char *object, const char *name, hid_t type, size_t room, void *values)
{
    const holder from = open_holder(h5, object, name);
    if (require(h5, from.count >= 1 && from.count <= room, name))
        read_holder(h5, from, type, values);
    bale_h5_release(h5, from.id);
    return h5->status == BALE_OK ? from.count : 0;
}

static bool read_whole_from_shards(bale_h5 *h5, hid_t dataset, hid_t type, void *values)
{
    const hid_t space = bale_h5_check(h5, H5Dget_space(dataset));
    bale_slab whole = {.shape.rank = (int)bale_h5_check(h5, H5Sget_simple_extent_ndims(space))};
    const bool is_array = whole.shape.rank > 0 && whole.shape.rank <= BALE_MAX_RANK;
    if (is_array)
        bale_h5_check(h5, H5Sget_simple_extent_dims(space, whole.shape.size, NULL));
    bale_h5_release(h5, space);
    return is_array && bale_h5_read_shards(h5, dataset, type, whole, values);
}

void bale_h5_get_array(bale_h5 *h5, const char *path, hid_t type, size_t count, void *values)
{
    const holder from = open_holder(h5, path, NULL);
    if (require(h5, from.count == count, path) && !read_whole_from_shards(h5, from.id, type, values))
        read_holder(h5, from, type, values);
    bale_h5_release(h5, from.id);
}

void bale_h5_read(bale_h5 *h5, hid_t dataset, hid_t type, bale_slab slab, void *values)
{
    if (h5->status == BALE_OK)
        h5->status = bale_check_interrupt();
    if (h5->status != BALE_OK || bale_h5_read_shards(h5, dataset, type, slab, values))
        return;
    const hid_t in_memory = bale_h5_space(h5, slab.shape, NULL);
    const hid_t in_file = bale_h5_check(h5, H5Dget_space(dataset));
    bale_h5_select(h5, in_file, slab);
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, values));
    bale_h5_release(h5, in_file);
    bale_h5_release(h5, in_memory);
}

hid_t bale_h5_open_dataset(bale_h5 *h5, const char *path)
{
    return bale_h5_check(h5, H5Dopen2(h5->file, path, H5P_DEFAULT));
}

char bale_h5_number_kind(bale_h5 *h5, hid_t dataset, size_t *item_size)
{
    const hid_t type = bale_h5_check(h5, H5Dget_type(dataset));
    char kind = H5Tget_class(type) == H5T_FLOAT ? 'f' : '\0';
    if (H5Tget_class(type) == H5T_INTEGER)
        kind = H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
    *item_size = H5Tget_size(type);
    bale_h5_release(h5, type);
    return kind;
}

void bale_h5_get_slab(bale_h5 *h5, const char *path, hid_t type, bale_slab slab, void *values)
{
    const hid_t dataset = bale_h5_open_dataset(h5, path);
    const hid_t space = bale_h5_check(h5, H5Dget_space(dataset));
    if (require(h5, H5Sget_simple_extent_ndims(space) == slab.shape.rank, path))
        bale_h5_read(h5, dataset, type, slab, values);
    bale_h5_release(h5, space);
    bale_h5_release(h5, dataset);
}

bool bale_h5_has(bale_h5 *h5, const char *path)
{
    return bale_h5_check(h5, H5Lexists(h5->file, path, H5P_DEFAULT)) > 0;
}

char *bale_h5_get_text(bale_h5 *h5, const char *object, const char *name)
{
    const holder from = open_holder(h5, object, name);
    const hid_t type = bale_h5_check(h5, name ? H5Aget_type(from.id) : H5Dget_type(from.id));
    const size_t length = H5Tget_size(type);
    const bool is_text = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
    char *text = NULL;
    if (require(h5, is_text && from.count == 1 && length <= BALE_MAX_SOURCE_BYTES, name ? name : object)) {
        text = calloc(length + 1, 1);
        if (text)
            read_holder(h5, from, type, text);
        else
            h5->status = bale_out_of_memory();
    }
    bale_h5_release(h5, type);
    bale_h5_release(h5, from.id);
    return text;
}

bale_dims bale_h5_get_shape(bale_h5 *h5, const char *path)
{
    const hid_t dataset = bale_h5_open_dataset(h5, path);
    const hid_t space = bale_h5_check(h5, H5Dget_space(dataset));
    const hid_t rank = bale_h5_check(h5, H5Sget_simple_extent_ndims(space));
    bale_dims shape = {0};
    if (require(h5, rank >= 1 && rank <= BALE_MAX_RANK, path))
        shape.rank = (int)bale_h5_check(h5, H5Sget_simple_extent_dims(space, shape.size, NULL));
    bale_h5_release(h5, space);
    bale_h5_release(h5, dataset);
    return shape;
}

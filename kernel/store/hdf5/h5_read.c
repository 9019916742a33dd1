/* Reading, with every size checked first: the file may be anyone's.
 *
 * A merged file has virtual datasets, each a list of mappings to slabs of its shards. HDF5 would look for a shard in
 * several folders, and silently fill in for one that it cannot open or lock. So those are read here, a mapping at a
 * time: each shard has one place, and any failure is reported. */
#include "store/hdf5/h5.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/source.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_OPEN_SHARDS = 16 }; /* the last place takes all the others in turn */

struct bale_open_shard {
    char *path;
    bale_h5 h5;
};

typedef struct {
    bale_h5 *h5;
    hid_t properties, type;
    bale_slab wanted;
    void *values;
} reading;

static void close_last_shard(bale_h5 *h5)
{
    bale_open_shard *shard = &h5->shards[--h5->shard_count];
    const bale_outcome outcome = bale_keep_outcome(h5->status);
    const bale_status closed = bale_h5_close(&shard->h5);
    h5->status = h5->status == BALE_OK ? closed : bale_recall_outcome(&outcome);
    free(shard->path);
}

void bale_h5_close_shards(bale_h5 *h5)
{
    while (h5->shard_count > 0)
        close_last_shard(h5);
    free(h5->shards);
}

/* It takes the path. */
static bale_h5 *open_shard(bale_h5 *h5, char *path)
{
    for (size_t i = 0; path && i < h5->shard_count; i++) {
        if (strcmp(h5->shards[i].path, path) == 0) {
            free(path);
            return &h5->shards[i].h5;
        }
    }
    if (h5->shard_count == MOST_OPEN_SHARDS)
        close_last_shard(h5);
    if (!h5->shards)
        h5->shards = bale_h5_allocate(h5, MOST_OPEN_SHARDS, sizeof *h5->shards);
    if (!path && h5->status == BALE_OK)
        h5->status = bale_out_of_memory();
    if (h5->status != BALE_OK || !h5->shards) {
        free(path);
        return NULL;
    }
    bale_open_shard *shard = &h5->shards[h5->shard_count++];
    shard->path = path;
    h5->status = bale_h5_open(&shard->h5, path);
    return h5->status == BALE_OK ? &shard->h5 : NULL;
}

/* In a mapping, a % is written twice. */
static void halve_percent_signs(char *text)
{
    for (const char *from = text; (*text++ = *from); from++)
        from += from[0] == '%' && from[1] == '%';
}

static bale_h5 *source_of(const reading *r, size_t mapping)
{
    char link[PATH_MAX] = "";
    char own[PATH_MAX] = "";
    bale_h5_check(r->h5, H5Pget_virtual_filename(r->properties, mapping, link, sizeof link - 1));
    bale_h5_check(r->h5, H5Fget_name(r->h5->file, own, sizeof own - 1));
    if (strcmp(link, ".") == 0)
        return r->h5;
    halve_percent_signs(link);
    return open_shard(r->h5, bale_format("%.*s%s", (int)(bale_name_of(own) - own), own, link));
}

/* The box that a selection fills. Releases the space. */
static bale_slab box_of(const reading *r, hid_t space)
{
    bale_slab box = {.shape.rank = r->wanted.shape.rank};
    hsize_t last[BALE_MAX_RANK] = {0};
    if (bale_h5_require(r->h5, H5Sget_simple_extent_ndims(bale_h5_check(r->h5, space)) == box.shape.rank, "shards"))
        bale_h5_check(r->h5, H5Sget_select_bounds(space, box.start, last));
    for (int k = 0; k < box.shape.rank; k++)
        box.shape.size[k] = last[k] + 1 - box.start[k];
    bale_h5_release(r->h5, space);
    return box;
}

static void read_part(const reading *r, size_t mapping, bale_slab in_source, bale_slab in_memory)
{
    char name[PATH_MAX] = "";
    bale_h5_check(r->h5, H5Pget_virtual_dsetname(r->properties, mapping, name, sizeof name - 1));
    bale_h5 *source = source_of(r, mapping);
    if (!source)
        return;
    const hid_t dataset = bale_h5_open_dataset(source, name);
    const hid_t file_space = bale_h5_check(source, H5Dget_space(dataset));
    const hid_t memory_space = bale_h5_space(source, r->wanted.shape, NULL);
    if (bale_h5_require(source, H5Sget_simple_extent_ndims(file_space) == in_source.shape.rank, name)) {
        bale_h5_select(source, file_space, in_source);
        bale_h5_select(source, memory_space, in_memory);
    }
    if (source->status == BALE_OK)
        bale_h5_check(source, H5Dread(dataset, r->type, memory_space, file_space, H5P_DEFAULT, r->values));
    bale_h5_release(source, memory_space);
    bale_h5_release(source, file_space);
    bale_h5_release(source, dataset);
    r->h5->status = r->h5->status == BALE_OK ? source->status : r->h5->status;
}

/* Returns how many of the wanted values it has. */
static hsize_t read_mapping(const reading *r, size_t mapping)
{
    const bale_slab target = box_of(r, H5Pget_virtual_vspace(r->properties, mapping));
    bale_slab in_source = box_of(r, H5Pget_virtual_srcspace(r->properties, mapping));
    bale_slab in_memory = r->wanted;
    hsize_t count = 1;
    for (int k = 0; k < target.shape.rank; k++) {
        const hsize_t first = BALE_MAX(target.start[k], r->wanted.start[k]);
        const hsize_t end =
            BALE_MIN(target.start[k] + target.shape.size[k], r->wanted.start[k] + r->wanted.shape.size[k]);
        in_source.start[k] += first - target.start[k];
        in_memory.start[k] = first - r->wanted.start[k];
        count *= in_source.shape.size[k] = in_memory.shape.size[k] = end > first ? end - first : 0;
    }
    if (count > 0 && r->h5->status == BALE_OK)
        read_part(r, mapping, in_source, in_memory);
    return count;
}

static bool lies_before(const reading *r, size_t mapping)
{
    const bale_slab target = box_of(r, H5Pget_virtual_vspace(r->properties, mapping));
    bool is_before = false;
    for (int k = 0; k < target.shape.rank; k++)
        is_before |= target.start[k] + target.shape.size[k] <= r->wanted.start[k];
    return is_before;
}

/* The mappings follow one another along one axis. */
static void read_mappings(const reading *r, size_t count)
{
    size_t first = 0;
    for (size_t end = count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (lies_before(r, middle))
            first = middle + 1;
        else
            end = middle;
    }
    hsize_t missing = 1;
    for (int k = 0; k < r->wanted.shape.rank; k++)
        missing *= r->wanted.shape.size[k];
    for (; missing > 0 && first < count && r->h5->status == BALE_OK; first++)
        missing -= read_mapping(r, first);
    bale_h5_require(r->h5, missing == 0, "shards");
}

static bool has_other_files(const reading *r, size_t count)
{
    char link[3] = "";
    return count > 0 && bale_h5_check(r->h5, H5Pget_virtual_filename(r->properties, 0, link, sizeof link)) > 0 &&
           strcmp(link, ".") != 0;
}

static bool read_from_shards(bale_h5 *h5, hid_t dataset, hid_t type, bale_slab slab, void *values)
{
    const reading r = {h5, bale_h5_check(h5, H5Dget_create_plist(dataset)), type, slab, values};
    size_t count = 0;
    if (H5Pget_layout(r.properties) == H5D_VIRTUAL && bale_h5_has(h5, "bale"))
        bale_h5_check(h5, H5Pget_virtual_count(r.properties, &count));
    const bool is_merged = has_other_files(&r, count);
    if (is_merged)
        read_mappings(&r, count);
    bale_h5_release(h5, r.properties);
    return is_merged;
}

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
} h5_values;

static h5_values open_values(bale_h5 *h5, const char *object, const char *name)
{
    const hid_t id = bale_h5_check(h5, name ? H5Aopen_by_name(h5->file, object, name, H5P_DEFAULT, H5P_DEFAULT)
                                            : H5Dopen2(h5->file, object, H5P_DEFAULT));
    const hid_t space = bale_h5_check(h5, name ? H5Aget_space(id) : H5Dget_space(id));
    const size_t count = (size_t)bale_h5_check(h5, H5Sget_simple_extent_npoints(space));
    bale_h5_release(h5, space);
    return (h5_values){id, name != NULL, count};
}

static void read_values(bale_h5 *h5, h5_values from, hid_t type, void *values)
{
    bale_h5_check(h5, from.is_attribute ? H5Aread(from.id, type, values)
                                        : H5Dread(from.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

size_t bale_h5_get(bale_h5 *h5, const char *object, const char *name, hid_t type, size_t room, void *values)
{
    const h5_values from = open_values(h5, object, name);
    if (require(h5, from.count >= 1 && from.count <= room, name))
        read_values(h5, from, type, values);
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
    return is_array && read_from_shards(h5, dataset, type, whole, values);
}

void bale_h5_get_array(bale_h5 *h5, const char *path, hid_t type, size_t count, void *values)
{
    const h5_values from = open_values(h5, path, NULL);
    if (require(h5, from.count == count, path) && !read_whole_from_shards(h5, from.id, type, values))
        read_values(h5, from, type, values);
    bale_h5_release(h5, from.id);
}

void bale_h5_read(bale_h5 *h5, hid_t dataset, hid_t type, bale_slab slab, void *values)
{
    if (h5->status == BALE_OK)
        h5->status = bale_check_interrupt();
    if (h5->status != BALE_OK || read_from_shards(h5, dataset, type, slab, values))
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
    if (H5Tget_class(type) == H5T_ENUM && *item_size == 1) /* h5py's booleans */
        kind = 'i';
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
    const h5_values from = open_values(h5, object, name);
    const hid_t type = bale_h5_check(h5, name ? H5Aget_type(from.id) : H5Dget_type(from.id));
    const size_t length = H5Tget_size(type);
    const bool is_text = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
    char *text = NULL;
    if (require(h5, is_text && from.count == 1 && length <= BALE_MAX_SOURCE_BYTES, name ? name : object)) {
        text = calloc(length + 1, 1);
        if (text)
            read_values(h5, from, type, text);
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

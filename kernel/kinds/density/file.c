#include "kinds/density/file.h"

#include "base/host.h"
#include "base/interrupt.h"
#include "export/image_data.h"
#include "export/picture/projection.h"
#include "kinds/lsystem/kind.h"
#include "run/merge.h"
#include "simd/stream.h"

#include <stdlib.h>

enum { SPARE_BYTES = 1 << 16, VOXELS_AT_ONCE = 1 << 18 };

static const bale_attribute attributes[] = {
    BALE_ATTRIBUTE_AS("view", view_text, DOCUMENT, 0, "view"),
    BALE_ATTRIBUTE(engine, TEXT, 0, "engine"),
    BALE_ATTRIBUTE(seed, WORD, 0, "seed"),
    BALE_ATTRIBUTE(dialect, TEXT, 0, "dialect"),
    BALE_ATTRIBUTE(entry, TEXT, 0, "entry"),
    BALE_ATTRIBUTE(depth, COUNT, 0, "depth"),
    BALE_ATTRIBUTE(angle, REAL, 0, "angle"),
    BALE_ATTRIBUTE(range, COUNT, 0, "range"),
    BALE_ATTRIBUTE(method, TEXT, 0, "method"),
    BALE_ATTRIBUTE(has_window, WORD, BALE_UNLESS_ZERO, "has_window"),
    BALE_ATTRIBUTE(window, REAL, BALE_UNLESS_ZERO, "window"),
    BALE_ATTRIBUTE(detail, REAL, BALE_UNLESS_ZERO, "detail"),
    BALE_ATTRIBUTE(points, COUNT, BALE_UNLESS_ZERO, "points"),
    BALE_ATTRIBUTE(density, COUNT, 0, "density"),
    BALE_ATTRIBUTE(voxels, COUNT, 0, NULL),
    BALE_ATTRIBUTE(corner, REAL, 0, NULL),
    BALE_ATTRIBUTE(voxel_size, REAL, 0, NULL),
    BALE_ATTRIBUTE(unit, REAL, 0, NULL),
    BALE_ATTRIBUTE_AS("total", length, REAL, BALE_AT_THE_END, NULL),
    BALE_ATTRIBUTE(outside, WORD, BALE_AT_THE_END, NULL),
    {0},
};

const bale_schema bale_density_schema = {"density", attributes, 0, "", NULL};

void bale_report_density_file(bale_report *report, const bale_file_info *info)
{
    bale_report_list(report, "fields", info->fields);
    bale_report_numbers(report, "voxels",
                        (double[]){(double)info->voxels[0], (double)info->voxels[1], (double)info->voxels[2]}, 3);
    bale_report_numbers(report, "corner", info->corner, 3);
    bale_report_number(report, "voxel_size", info->voxel_size);
    bale_report_number(report, "total", info->length);
    if (!info->points) {
        bale_report_grammar(report, info);
        return;
    }
    bale_report_count(report, "points", (uint64_t)info->points);
    bale_report_count(report, "outside", info->outside);
    bale_report_count(report, "seed", info->seed);
}

static bale_cube_grid grid_of(const bale_file_info *info)
{
    return (bale_cube_grid){{info->corner[0], info->corner[1], info->corner[2]},
                            info->voxel_size,
                            {(size_t)info->voxels[0], (size_t)info->voxels[1], (size_t)info->voxels[2]}};
}

uint64_t bale_digest_density(const uint64_t *sums, size_t count)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest += sums[i] ? sums[i] * (bale_branch_key(0, i) | 1) : 0;
    return digest;
}

static hid_t type_of(const bale_file_info *info) { return info->points ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE; }

static bale_h5_path path_of(const bale_file_info *info)
{
    return bale_h5_join("/VTKHDF/PointData", info->points ? "count" : "length");
}

static bale_image_data image_of(const bale_file_info *info)
{
    bale_image_data image = {.context = NULL};
    for (size_t k = 0; k < 3; k++) {
        image.size[k] = (size_t)info->voxels[k];
        image.spacing[k] = info->voxel_size;
        image.origin[k] = info->corner[k] + info->voxel_size / 2;
    }
    return image;
}

/* So many whole rows or planes. */
static bale_dims chunk_of(bale_dims shape, size_t count)
{
    shape.size[0] = BALE_MIN(VOXELS_AT_ONCE / (count / shape.size[0]) + 1, shape.size[0]);
    return shape;
}

bale_status bale_density_file_open(bale_output *output, const bale_file_info *info, hid_t *dataset)
{
    const bale_cube_grid grid = grid_of(info);
    const bale_image_data image = image_of(info);
    const bale_dims shape = bale_image_shape(grid.size);
    BALE_TRY(bale_output_begin(output, (info->compressed ? 0 : bale_cube_count(&grid) * sizeof(double)) + SPARE_BYTES));
    if (!output->h5.is_reopened) {
        bale_put_provenance(&output->h5, info);
        bale_put_image_layout(&output->h5, &image);
    }
    *dataset = bale_h5_large_array(
        &output->h5, path_of(info).text, type_of(info), shape, NULL,
        (bale_h5_storage){info->compressed ? chunk_of(shape, bale_cube_count(&grid)) : (bale_dims){0},
                          .is_compressed = info->compressed});
    return bale_h5_flush(&output->h5);
}

/* In place. */
static void convert_to_doubles(uint64_t *sums, size_t count, double unit)
{
    for (size_t i = 0; i < count; i++)
        if (sums[i]) /* so that empty pages stay untouched */
            memcpy(&sums[i], &(double){(double)sums[i] * unit}, sizeof(double));
}

bale_status bale_density_file_close(bale_output *output, bale_file_info *info, hid_t dataset, uint64_t *sums,
                                    bale_status status)
{
    if (status != BALE_OK)
        return bale_output_close(output, status);
    const bale_cube_grid grid = grid_of(info);
    const size_t count = bale_cube_count(&grid);
    const uint64_t digest = bale_digest_density(sums, count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sums[i];
    info->length = (double)total * info->unit;
    convert_to_doubles(sums, info->points ? 0 : count, info->unit);
    bale_h5_write(&output->h5, dataset, type_of(info), (bale_slab){.shape = bale_image_shape(grid.size)}, sums);
    bale_complete_file(&output->h5, info, digest);
    return bale_output_close(output, output->h5.status);
}

/* The caller frees them. */
static bale_status allocate_sums(const char *path, const bale_file_info *info, uint64_t **sums)
{
    BALE_TRY(bale_check_finished(path, info));
    double count = 1;
    for (size_t k = 0; k < 3; k++)
        count *= info->voxels[k] > 0 ? (double)info->voxels[k] : INFINITY;
    if (!isfinite(count) || !(info->voxel_size > 0 && info->unit > 0))
        return bale_fail(BALE_EFILE, "%s is damaged: its voxels cannot have that size", path);
    if (count * sizeof **sums > bale_free_memory())
        return bale_fail(BALE_EMEMORY, "the voxels of %s need %s of memory", path,
                         bale_bytes_text(count * sizeof **sums).text);
    return (*sums = calloc((size_t)count, sizeof **sums)) ? BALE_OK : bale_out_of_memory();
}

static bale_status add_file(const char *path, const bale_file_info *info, uint64_t *sums)
{
    const bale_cube_grid grid = grid_of(info);
    const bale_dims shape = bale_image_shape(grid.size);
    const size_t row = bale_cube_count(&grid) / shape.size[0];
    bale_slab slab = {.shape = chunk_of(shape, bale_cube_count(&grid))};
    bale_h5 h5;
    bale_h5_open(&h5, path);
    union {
        double length;
        uint64_t count;
    } *values = bale_h5_allocate(&h5, slab.shape.size[0] * row, sizeof *values);
    for (; values && slab.start[0] < shape.size[0] && h5.status == BALE_OK; slab.start[0] += slab.shape.size[0]) {
        slab.shape.size[0] = BALE_MIN(slab.shape.size[0], shape.size[0] - slab.start[0]);
        bale_h5_get_slab(&h5, path_of(info).text, type_of(info), slab, values);
        for (size_t i = 0; i < slab.shape.size[0] * row; i++)
            if (values[i].count)
                sums[slab.start[0] * row + i] +=
                    info->points ? values[i].count : (uint64_t)fmin(fabs(values[i].length / info->unit), 0x1p53);
        h5.status = h5.status == BALE_OK ? bale_check_interrupt() : h5.status;
    }
    free(values);
    return bale_h5_close(&h5);
}

/* Free them even if this fails. */
static bale_status read_sums(const char *path, const bale_file_info *info, uint64_t **sums)
{
    BALE_TRY(allocate_sums(path, info, sums));
    return add_file(path, info, *sums);
}

bale_status bale_verify_density(const char *path, const bale_file_info *info, uint64_t *digest)
{
    const bale_cube_grid grid = grid_of(info);
    uint64_t *sums = NULL;
    const bale_status status = read_sums(path, info, &sums);
    *digest = status == BALE_OK ? bale_digest_density(sums, bale_cube_count(&grid)) : 0;
    free(sums);
    return status;
}

/* It frees the sums. */
static bale_status write_sums(bale_output *output, bale_file_info *info, uint64_t *sums, bale_status status)
{
    hid_t dataset = H5I_INVALID_HID;
    status = status == BALE_OK ? bale_density_file_open(output, info, &dataset) : status;
    status = bale_density_file_close(output, info, dataset, sums, status);
    free(sums);
    return status;
}

static bool has_same_voxels(const bale_file_info *a, const bale_file_info *b)
{
    bool is_same = a->voxel_size == b->voxel_size && a->unit == b->unit;
    for (size_t k = 0; k < 3; k++)
        is_same &= a->voxels[k] == b->voxels[k] && a->corner[k] == b->corner[k];
    return is_same;
}

bale_status bale_merge_density(bale_output *output, const bale_shards *shards, bale_file_info *whole)
{
    uint64_t *sums = NULL;
    bale_status status = allocate_sums(shards->of->path, whole, &sums);
    whole->outside = 0;
    for (const bale_shard *shard = shards->of; shard < shards->of + shards->count && status == BALE_OK; shard++) {
        whole->outside += shard->info->outside;
        status = has_same_voxels(shard->info, whole)
                     ? add_file(shard->path, shard->info, sums)
                     : bale_fail(BALE_EFILE, "cannot merge %s: its voxels are not those of %s", shard->path,
                                 shards->of->path);
    }
    return write_sums(output, whole, sums, status);
}

bale_status bale_copy_density(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy)
{
    bale_file_info own = *copy;
    uint64_t *sums = NULL;
    const bale_status status = read_sums(path, source, &sums);
    return write_sums(output, &own, sums, status);
}

bale_status bale_export_density(const char *path, const bale_file_info *info, const char *output,
                                const bale_export_options *options, bale_scene_writer *write)
{
    if (write != bale_write_picture)
        return bale_fail(BALE_EARGUMENT,
                         "%s holds a density, which has no points or lines; it is exported as .png, or whole as .hdf",
                         path);
    if (options->has_frame || options->all_frames || options->trails || options->color || options->radius > 0 ||
        options->detail > 0)
        return bale_fail(
            BALE_EARGUMENT,
            "the picture of a density takes no --frame, --all-frames, --trails, --color, --radius or --detail");
    const bale_cube_grid grid = grid_of(info);
    uint64_t *sums = NULL;
    bale_status status = read_sums(path, info, &sums);
    if (status == BALE_OK) {
        convert_to_doubles(sums, bale_cube_count(&grid), info->unit);
        status = bale_write_projection(&grid, (const double *)(void *)sums, output, options);
    }
    free(sums);
    return status;
}

typedef struct {
    const uint64_t *values;
    size_t size;
} planes;

static bale_status copy_plane(const void *context, const char *name, size_t z, void *plane)
{
    (void)name;
    const planes *p = context;
    memcpy(plane, p->values + z * p->size, p->size * sizeof *p->values);
    return BALE_OK;
}

/* It is a copy, since ParaView 5.11 cannot read a flat volume. */
bale_status bale_write_density_view(const char *source, bale_file_info *info, const char *path, bool force)
{
    (void)force; /* it is one file, which the caller has checked */
    uint64_t *sums = NULL;
    bale_status status = read_sums(source, info, &sums);
    bale_image_data image = image_of(info);
    const planes all = {sums, image.size[0] * image.size[1]};
    image.arrays[0] = (bale_image_array){info->points ? "count" : "length", type_of(info), sizeof *sums, copy_plane};
    image.context = &all;
    if (status == BALE_OK) {
        convert_to_doubles(sums, info->points ? 0 : all.size * image.size[2], info->unit);
        status = bale_write_image_data(&image, source, path);
    }
    free(sums);
    return status;
}

/* A merged dataset joins its shards' arrays. It stores only the ranges of the geometry, which count on through them. */
#include "run/merge.h"

#include "base/paths.h"
#include "kinds/dataset/kind.h"
#include "kinds/dataset/replay.h"
#include "store/provenance.h"

#include <bale/dataset.h>
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

enum { SPARE_BYTES = 1 << 16, RANGES_PER_WRITE = 1 << 12 };

typedef struct {
    bale_h5 *h5;
    const bale_shards *shards;
    bale_h5_span *spans[BALE_LENGTHS]; /* by shard */
    hid_t ranges[BALE_LENGTHS];
    uint64_t rows[BALE_LENGTHS]; /* in the shards so far */
} merger;

static void copy_ranges(merger *m, bale_stored_dataset *stored, bale_row_kind length, bale_h5_span *span)
{
    const uint64_t samples = (uint64_t)stored->info->samples;
    for (uint64_t first = 0; first < samples && stored->h5.status == BALE_OK; first += RANGES_PER_WRITE) {
        uint64_t ranges[RANGES_PER_WRITE][2] = {{0}};
        const bale_dims shape = {2, {BALE_MIN(samples - first, RANGES_PER_WRITE), 2}};
        bale_h5_get_slab(&stored->h5, bale_own_arrays[length].name, H5T_NATIVE_UINT64, (bale_slab){{first}, shape},
                         ranges);
        span->count = ranges[shape.size[0] - 1][1];
        for (size_t i = 0; i < 2 * shape.size[0]; i++)
            ranges[i / 2][i % 2] += m->rows[length];
        bale_h5_write(m->h5, m->ranges[length], H5T_NATIVE_UINT64, (bale_slab){{m->rows[BALE_FIXED] + first}, shape},
                      ranges);
    }
}

static bale_status add_shard(merger *m, size_t number)
{
    const bale_shard *shard = &m->shards->of[number];
    bale_stored_dataset stored;
    bale_stored_dataset_open(&stored, shard->path, shard->info);
    for (size_t length = BALE_LENGTHS; length-- > 0;) {
        bale_h5_span *span = &m->spans[length][number];
        *span = (bale_h5_span){shard->link, .count = length == BALE_FIXED ? (hsize_t)shard->info->samples : 0};
        if (length != BALE_FIXED && stored.has[length])
            copy_ranges(m, &stored, (bale_row_kind)length, span);
        m->rows[length] += span->count;
    }
    return bale_stored_dataset_close(&stored, m->h5->status);
}

static bale_status join(merger *m, const bale_stored_dataset *first, const bale_file_info *whole)
{
    bale_h5 *h5 = m->h5;
    const size_t count = m->shards->count;
    bale_put_provenance(h5, whole);
    bale_h5_copy(h5, m->shards->of->path, "classes");
    for (bale_row_kind length = BALE_BY_POINT; length <= BALE_BY_CELL && first->has[length]; length++) {
        const bale_array_info *own = &bale_own_arrays[length];
        bale_put_group_for(h5, own->name);
        m->ranges[length] = bale_h5_dataset(h5, own->name, bale_type_of(own),
                                            bale_h5_space(h5, bale_shape_with(own, (uint64_t)whole->samples), NULL),
                                            bale_h5_dataset_properties(h5));
    }
    for (size_t i = 0; i < count; i++)
        BALE_TRY(add_shard(m, i));
    for (const bale_array_info *array = first->arrays; array < first->arrays + first->array_count; array++) {
        for (size_t i = 0; i < count; i++)
            m->spans[array->length][i].path = array->name;
        bale_put_group_for(h5, array->name);
        bale_h5_put_joined(h5, array->name, bale_type_of(array), bale_shape_with(array, 0), 0, m->spans[array->length],
                           count);
    }
    return h5->status;
}

bale_status bale_merge_dataset(bale_output *output, const bale_shards *shards, bale_file_info *whole)
{
    uint64_t digest = bale_digest_of(whole);
    whole->samples = whole->all_samples;
    for (const bale_shard *shard = shards->of + 1; shard < shards->of + shards->count; shard++) {
        digest += bale_digest_of(shard->info);
        whole->clipped += shard->info->clipped;
        for (size_t k = 0; k < BALE_REJECTION_COUNT; k++)
            whole->rejected_samples[k] += shard->info->rejected_samples[k];
    }
    BALE_TRY(bale_output_begin(output, SPARE_BYTES));
    bale_h5_span *spans = calloc(shards->count, BALE_LENGTHS * sizeof *spans);
    if (!spans)
        return bale_out_of_memory();
    merger m = {&output->h5, shards, .spans = {spans, spans + shards->count, spans + 2 * shards->count}};
    bale_stored_dataset first;
    bale_status status = bale_stored_dataset_open(&first, shards->of->path, shards->of->info);
    if (status == BALE_OK)
        status = join(&m, &first, whole);
    free(spans);
    BALE_TRY(bale_stored_dataset_close(&first, status));
    bale_complete_file(&output->h5, whole, digest);
    return output->h5.status;
}

static int is_shard(const struct dirent *entry)
{
    return fnmatch("dataset.[0-9]*-of-[0-9]*.h5", entry->d_name, 0) == 0 && !strstr(entry->d_name, ".partial");
}

bale_status bale_dataset_merge(const char *folder, const char *output, const bale_merge_options *options)
{
    if (!folder)
        return bale_null_argument();
    char **paths = NULL;
    size_t count = 0;
    char *usual = bale_dataset_path(folder, &(bale_job_options){0});
    bale_status status = usual ? bale_list_folder(folder, is_shard, &paths, &count) : bale_out_of_memory();
    if (status == BALE_OK && count == 0 && output && bale_size_on_disk(usual) > 0)
        status = bale_file_merge((const char *[]){usual}, 1, output, options);
    else if (status == BALE_OK && count == 0)
        status = bale_fail(BALE_EFILE, "%s has no finished shards, with names such as dataset.0-of-8.h5", folder);
    else if (status == BALE_OK)
        status = bale_file_merge((const char *const *)paths, count, output ? output : usual, options);
    bale_free_paths(paths, count);
    free(usual);
    return status;
}

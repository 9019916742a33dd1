/* Writes a file again as one that stands alone, through the writers that a run uses. */
#include "io/merge.h"

#include "base/paths.h"
#include "base/text.h"
#include "io/classes.h"
#include "io/dataset_file.h"
#include "io/fractal_file.h"
#include "io/provenance.h"
#include "io/stored_dataset.h"
#include "io/stored_fractal.h"
#include "io/stored_swarm.h"
#include "io/swarm_file.h"

static bale_status check_copy(const bale_output *output, const bale_file_info *source, uint64_t digest)
{
    if (digest == bale_digest_of(source))
        return BALE_OK;
    return bale_fail(BALE_EFILE, "cannot write %s: its source changed while it was read", output->path);
}

static bale_status check_room(const bale_output *output, const bale_file_info *copy, double size)
{
    double room = 0;
    BALE_TRY(bale_free_disk(output->path, &room));
    if (size <= room || copy->compressed)
        return BALE_OK;
    return bale_fail(BALE_EFILE, "the copy needs %s of disk space, but only %s is free", bale_bytes_text(size).text,
                     bale_bytes_text(room).text);
}

static bale_status copy_frames(bale_stored_swarm *stored, const bale_swarm_contents *contents,
                               bale_checksums *checksums, bale_swarm_file **file)
{
    const bale_file_info *source = stored->info;
    BALE_TRY(check_room(contents->output, contents->info,
                        bale_swarm_file_size(&stored->plan, &stored->layout, source->model_text)));
    BALE_TRY(bale_checksums_create(checksums, &stored->plan, source->first_id));
    BALE_TRY(bale_swarm_file_open(contents, file));
    bale_sinks sinks = {{bale_checksums_sink(checksums), bale_swarm_file_sink(*file)}, .count = 2};
    BALE_TRY(bale_replay_swarm(stored, &sinks));
    return check_copy(contents->output, source, checksums->digest);
}

static bale_status copy_swarm(bale_output *output, const char *path, const bale_file_info *source,
                              const bale_file_info *copy)
{
    bale_stored_swarm stored;
    bale_checksums checksums = {0};
    bale_swarm_file *file = NULL;
    bale_status status = bale_stored_swarm_open(&stored, path, source);
    if (status == BALE_OK)
        status = copy_frames(&stored, &(bale_swarm_contents){output, copy, &stored.layout, &checksums, .shards = NULL},
                             &checksums, &file);
    status = bale_swarm_file_close(file, status);
    bale_checksums_free(&checksums);
    return bale_stored_swarm_close(&stored, status);
}

/* Where the shard that is being read lies in the copy. */
typedef struct {
    bale_fractal_file *file;
    size_t first_part;
} shard_copy;

static bale_status put_shifted(void *context, const bale_piece *piece)
{
    const shard_copy *copy = context;
    const bale_part *first = &copy->file->division->parts[copy->first_part];
    bale_piece shifted = *piece;
    shifted.part += copy->first_part;
    shifted.first_point += first->first_point;
    shifted.first_cell += first->first_cell;
    for (size_t i = 0; i < piece->cell_count; i++)
        shifted.arrays.starts[i] += (int64_t)first->first_point;
    return bale_fractal_file_put(copy->file, &shifted);
}

static bale_status copy_shard(void *context, const char *path, const bale_file_info *shard)
{
    shard_copy *copy = context;
    const bale_division *whole = copy->file->division;
    bale_h5 h5;
    bale_division own;
    bale_h5_open(&h5, path);
    bale_read_division(&h5, shard, &own);
    bool fits = own.count <= whole->count - copy->first_part && strcmp(shard->fields, copy->file->info->fields) == 0;
    for (size_t i = 0; fits && i < own.count; i++)
        fits = own.parts[i].first_segment == whole->parts[copy->first_part + i].first_segment &&
               own.parts[i].segments == whole->parts[copy->first_part + i].segments;
    if (bale_h5_require(&h5, fits, "parts"))
        h5.status = bale_replay_fractal(&h5, shard, &own, &(bale_fractal_sink){copy, .take = put_shifted});
    copy->first_part += own.count;
    bale_division_free(&own);
    return bale_h5_close(&h5);
}

/* Each read of a merged file takes time for every shard, so only parts that have been joined are read that way. */
static bale_status copy_pieces(bale_h5 *h5, const bale_file_info *source, bale_fractal_file *file)
{
    BALE_TRY(h5->status);
    BALE_TRY(check_room(file->output, file->info, bale_fractal_file_size(source)));
    BALE_TRY(bale_fractal_file_open(file));
    if (source->merged_shards > 0 && source->parts > 1)
        BALE_TRY(bale_each_shard(h5->path, source, copy_shard, &(shard_copy){file, 0}));
    else
        BALE_TRY(
            bale_replay_fractal(h5, source, file->division, &(bale_fractal_sink){file, .take = bale_fractal_file_put}));
    return check_copy(file->output, source, file->digest.digest);
}

static bale_status copy_fractal(bale_output *output, const char *path, const bale_file_info *source,
                                const bale_file_info *copy)
{
    bale_h5 h5;
    bale_division division;
    bale_h5_open(&h5, path);
    bale_read_division(&h5, source, &division);
    bale_fractal_file file = {output, copy, .division = &division};
    const bale_status status = bale_fractal_file_close(&file, copy_pieces(&h5, source, &file));
    bale_division_free(&division);
    return bale_h5_close_after(&h5, status);
}

static bale_status copy_samples(bale_stored_dataset *stored, bale_dataset_file *file)
{
    const uint64_t samples = (uint64_t)stored->info->samples;
    BALE_TRY(bale_dataset_file_open(file));
    bale_copy_classes(&file->output->h5, stored->h5.path);
    for (uint64_t place = 0; place < samples; place++) {
        BALE_TRY(bale_read_sample(stored, place));
        BALE_TRY(bale_dataset_file_put(file, place, stored->sample));
        BALE_TRY(bale_dataset_file_settle(file, place + 1, 1));
    }
    return check_copy(file->output, stored->info, file->digest);
}

static bale_status copy_dataset(bale_output *output, const char *path, const bale_file_info *source,
                                const bale_file_info *copy)
{
    bale_stored_dataset stored;
    bale_status status = bale_stored_dataset_open(&stored, path, source);
    bale_dataset_file file = {output, copy, stored.arrays, .array_count = stored.array_count};
    if (status == BALE_OK)
        status = copy_samples(&stored, &file);
    return bale_stored_dataset_close(&stored, bale_dataset_file_close(&file, status));
}

bale_status bale_copy_into(bale_output *output, const char *path, bool compress)
{
    static bale_status (*const copiers[])(bale_output *, const char *, const bale_file_info *,
                                          const bale_file_info *) = {copy_swarm, copy_fractal, copy_dataset};
    /* The copy gets checksums of its own, which would hide any damage. */
    BALE_TRY(bale_file_verify(path, NULL));
    bale_file_info *source = NULL;
    BALE_TRY(bale_read_provenance(path, &source));
    bale_file_info copy = *source;
    copy.shards = (char[]){""};
    copy.compressed = compress;
    const bale_status status = copiers[source->kind](output, path, source, &copy);
    bale_file_free_info(source);
    return status;
}

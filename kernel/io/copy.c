/* Writes a file again as one that stands alone, through the writers that a run uses. */
#include "io/merge.h"

#include "base/paths.h"
#include "base/text.h"
#include "io/fractal_file.h"
#include "io/provenance.h"
#include "io/stored_fractal.h"
#include "io/stored_swarm.h"
#include "io/swarm_file.h"

enum { SHARDS_PER_READ = 8 }; /* each of which takes a file descriptor */

static size_t most_rows(const bale_file_info *info, int64_t rows)
{
    return info->merged_shards ? (size_t)(rows / info->merged_shards + 1) * SHARDS_PER_READ : SIZE_MAX;
}

static bale_status check_copy(const bale_output *output, const bale_file_info *source, uint64_t digest)
{
    if (digest == bale_digest_of(source))
        return BALE_OK;
    return bale_fail(BALE_EFILE,
                     "cannot write %s: the shards did not read back whole; ulimit -n may allow too few open files",
                     output->path);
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
    BALE_TRY(bale_replay_swarm(stored, most_rows(source, source->turtles), &sinks));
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
        status = copy_frames(&stored, &(bale_swarm_contents){output, copy, &stored.layout, &checksums, NULL},
                             &checksums, &file);
    status = bale_swarm_file_close(file, status);
    bale_checksums_free(&checksums);
    return bale_stored_swarm_close(&stored, status);
}

static bale_status copy_pieces(bale_h5 *h5, const bale_file_info *source, bale_fractal_file *file)
{
    BALE_TRY(h5->status);
    BALE_TRY(check_room(file->output, file->info, bale_fractal_file_size(source)));
    BALE_TRY(bale_fractal_file_open(file));
    /* No read crosses from one part into the next, unless they have been joined. */
    const size_t rows = source->parts > 1 ? SIZE_MAX : most_rows(source, source->points);
    BALE_TRY(bale_replay_fractal(h5, source, file->division, rows,
                                 &(bale_fractal_sink){file, .take = bale_fractal_file_put}));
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

bale_status bale_copy_into(bale_output *output, const char *path, bool compress)
{
    /* The copy gets checksums of its own, which would hide any damage. */
    BALE_TRY(bale_file_verify(path, NULL));
    bale_file_info *source = NULL;
    BALE_TRY(bale_read_provenance(path, &source));
    bale_file_info copy = *source;
    copy.shards = (char[]){""};
    copy.compressed = compress;
    const bale_status status = (source->is_fractal ? copy_fractal : copy_swarm)(output, path, source, &copy);
    bale_file_free_info(source);
    return status;
}

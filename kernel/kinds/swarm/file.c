#include "kinds/swarm/file.h"

#include "base/host.h"
#include "base/memory.h"
#include "kinds/swarm/statistics.h"
#include "simd/backend.h"
#include "store/hdf5/ramp.h"
#include "store/hdf5/seal.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SECONDS_BETWEEN_COMMITS 1.0

enum { HEADER_BYTES = 1 << 15, BYTES_PER_MAPPING = 78, HDF5_MEMORY = 32 * BALE_MEBIBYTE };
enum { STEP, TIME, POINT_OFFSET, CHECKSUMS, FIRST_FIELD };

struct bale_swarm_file {
    bale_swarm_contents of;
    const bale_plan *plan;
    bale_h5 *h5;
    bale_series *series; /* as many of those named above and the fields as it has, and then the statistics */
    size_t series_count, first_statistic;
    bale_series *elapsed; /* the last, if time runs backward: ParaView needs times that rise */
    uint64_t growth;      /* the most that one frame and a commit can add to the file */
    int64_t frames_ended, frames_committed;
    uint64_t digest; /* of the frames that have ended here */
    double last_commit;
};

double bale_swarm_file_size(const bale_plan *plan, const bale_accumulator_layout *layout, const char *model_text,
                            bool is_shard)
{
    double per_frame = sizeof(int64_t) * (3 + (double)plan->field_count * (double)bale_checksum_blocks(plan));
    for (size_t i = 0; i < plan->field_count; i++)
        per_frame += (double)plan->kept * plan->fields[i].width * (double)bale_real_size(plan->store);
    const double ramp = (double)BALE_MIN(plan->kept, BALE_POINTS_PER_PART) * sizeof(int32_t) / BALE_RAMP_SHRINKS;
    const double mappings = (double)(plan->parts + BALE_MIN(plan->parts, plan->kept));
    const double ids_and_cells =
        (double)(plan->kept + plan->parts) * sizeof(int64_t) + ramp + mappings * BYTES_PER_MAPPING;
    return (double)plan->frames * per_frame + ids_and_cells + (double)strlen(model_text) +
           bale_statistics_size(layout, plan->frames, is_shard) + HEADER_BYTES;
}

double bale_swarm_file_memory(const bale_plan *plan, const bale_accumulator_layout *layout)
{
    return (double)(FIRST_FIELD + plan->field_count) * BALE_SERIES_BUFFER_SIZE +
           bale_statistics_memory(layout, plan->frames) + HDF5_MEMORY;
}

static void add_series(bale_swarm_file *file, const char *path, bale_series series)
{
    file->series[file->series_count] = series;
    bale_series_open(&file->series[file->series_count++], file->of.output, path);
}

static void add_list(bale_swarm_file *file, const char *path, hid_t type)
{
    add_series(file, path, (bale_series){type, sizeof(int64_t), .shape = {1, {(hsize_t)file->plan->frames}}});
}

static void add_fields(bale_swarm_file *file)
{
    const bale_plan *plan = file->plan;
    add_series(file, "/bale/checksums",
               (bale_series){H5T_NATIVE_UINT64, sizeof(uint64_t),
                             .shape = {3, {(hsize_t)plan->frames, plan->field_count, bale_checksum_blocks(plan)}}});
    for (size_t i = 0; i < plan->field_count; i++) {
        const bale_h5_path path = bale_field_path(plan->fields[i].name);
        add_series(file, path.text,
                   (bale_series){bale_real_type(plan->store), bale_real_size(plan->store),
                                 bale_field_shape(plan, plan->fields[i]), .compress = file->of.info->compressed});
        if (!file->h5->is_reopened)
            bale_mark_bulk(file->h5, path.text);
    }
}

static void join_shards(const bale_swarm_file *file, const char *path, hid_t type, bale_dims shape)
{
    const bale_shards *shards = file->of.shards;
    bale_h5_span *spans = bale_h5_allocate(file->h5, shards->count, sizeof *spans);
    if (!spans)
        return;
    for (size_t i = 0; i < shards->count; i++)
        spans[i] = (bale_h5_span){shards->of[i].link, path, 0, (hsize_t)shards->of[i].info->kept};
    bale_h5_put_joined(file->h5, path, type, shape, shape.rank > 1, spans, shards->count);
    free(spans);
}

/* What does not grow. */
static void lay_out_frames(const bale_swarm_file *file)
{
    const bale_plan *plan = file->plan;
    if (file->of.shards)
        join_shards(file, "/turtles/id", H5T_NATIVE_INT64, (bale_dims){.rank = 1});
    else
        bale_put_ids(file->h5, "/turtles/id", plan->kept, file->of.info->first_id);
    for (size_t i = 0; file->of.shards && i < plan->field_count; i++)
        join_shards(file, bale_field_path(plan->fields[i].name).text, bale_real_type(plan->store),
                    bale_field_shape(plan, plan->fields[i]));
    bale_put_vtk_layout(file->h5, plan);
}

static void lay_out(bale_swarm_file *file)
{
    const bale_plan *plan = file->plan;
    const bool is_new = !file->h5->is_reopened;
    if (is_new) {
        bale_put_provenance(file->h5, file->of.info);
        bale_h5_put_group(file->h5, "/turtles");
    }
    if (is_new && file->of.walls)
        bale_put_walls(file->h5, file->of.walls);
    if (is_new && file->of.walls_of)
        bale_h5_copy(file->h5, file->of.walls_of, "walls");
    add_list(file, "/turtles/step", H5T_NATIVE_INT64);
    add_list(file, "/turtles/time", H5T_NATIVE_DOUBLE);
    if (is_new && plan->kept == 0 && file->of.info->all_kept > 0)
        bale_put_empty_vtk_layout(file->h5, plan->store);
    if (plan->kept > 0) {
        if (is_new)
            lay_out_frames(file);
        add_list(file, "/VTKHDF/Steps/PointOffsets", H5T_NATIVE_INT64);
        if (!file->of.shards)
            add_fields(file);
    }
    file->first_statistic = file->series_count;
    file->series_count += bale_statistics_open(file->of.output, file->of.info, file->of.layout, plan->frames,
                                               file->series + file->series_count);
    if (plan->kept > 0 && plan->timestep < 0) {
        file->elapsed = &file->series[file->series_count];
        add_list(file, "/VTKHDF/Steps/Values", H5T_NATIVE_DOUBLE);
    }
    for (size_t i = 0; i < file->series_count; i++)
        file->growth += bale_series_growth(&file->series[i]);
    file->growth += (uint64_t)bale_size_of_cells(file->of.layout, file->of.info->shard_count > 1);
}

/* The data and their index reach the file before the count that tells ParaView of them. */
bale_status bale_swarm_file_commit(bale_swarm_file *file)
{
    bale_h5 *h5 = file->h5;
    const hsize_t frames = (hsize_t)file->frames_ended;
    for (size_t i = 0; i < file->series_count; i++)
        if (i != TIME && !(file->of.keeps_open_frame && file->series[i].frames_in_file > frames))
            bale_series_flush(&file->series[i], h5, frames);
    bale_h5_flush(h5);

    bale_series_flush(&file->series[TIME], h5, frames);
    if (file->plan->kept > 0)
        bale_h5_set(h5, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &file->frames_ended);
    bale_set_digest(h5, file->digest);
    if (bale_h5_flush(h5) == BALE_OK)
        file->frames_committed = file->frames_ended;
    file->last_commit = bale_now();
    return h5->status;
}

bale_status bale_swarm_file_open(const bale_swarm_contents *contents, bale_swarm_file **result)
{
    bale_swarm_file *file = *result = malloc(sizeof *file);
    if (!file)
        return bale_out_of_memory();
    *file = (bale_swarm_file){*contents, contents->checksums->plan, &contents->output->h5, .last_commit = bale_now()};
    file->series = calloc(FIRST_FIELD + BALE_MAX_FIELDS + 1 + BALE_MOST_ARRAYS_OF_STATISTIC * contents->layout->count,
                          sizeof *file->series);
    if (!file->series)
        return bale_out_of_memory();
    bale_plan frameless = *file->plan;
    frameless.frames = 0;
    frameless.kept = contents->shards ? BALE_MIN(frameless.kept, BALE_CHECKSUM_BLOCK) : frameless.kept;
    BALE_TRY(bale_output_begin(contents->output, (uint64_t)bale_swarm_file_size(&frameless, contents->layout,
                                                                                contents->info->model_text, false)));
    lay_out(file);
    if (file->h5->is_reopened) {
        char *digest = bale_h5_get_text(file->h5, "/bale", "digest");
        file->digest = digest ? strtoull(digest, NULL, 16) : 0;
        free(digest);
    }
    file->frames_ended = (int64_t)file->series[TIME].frames_in_file;
    return bale_swarm_file_commit(file);
}

static bale_status begin_frame(void *context, const bale_frame *frame)
{
    bale_swarm_file *file = context;
    BALE_TRY(bale_output_reserve(file->of.output, file->growth));
    for (size_t i = 0; i < file->series_count; i++)
        bale_series_begin_frame(&file->series[i], file->h5, (hsize_t)frame->index);
    return file->h5->status;
}

static bale_status write_rows(const bale_swarm_file *file, const bale_series *series, const bale_block *block,
                              const void *rows)
{
    bale_h5_enter(file->h5);
    bale_series_put(series, file->h5, (hsize_t)block->frame.index, block->first, block->count, rows);
    BALE_TRY(bale_h5_leave(file->h5));
    bale_partial_note_written(&file->of.output->partial, block->count * series->shape.size[2] * series->item_size);
    return BALE_OK;
}

static bale_status take(void *context, const bale_block *block)
{
    bale_swarm_file *file = context;
    for (size_t i = 0; i < file->plan->field_count; i++) {
        bale_series *series = &file->series[FIRST_FIELD + i];
        if (series->chunk_writer.output)
            BALE_TRY(bale_write_chunked(&series->chunk_writer, (hsize_t)block->frame.index, block->first, block->count,
                                        block->rows[i]));
        else if (series->buffer)
            bale_series_put(series, file->h5, (hsize_t)block->frame.index, block->first, block->count, block->rows[i]);
        else
            BALE_TRY(write_rows(file, series, block, block->rows[i]));
    }
    return BALE_OK;
}

static bale_status end_frame(void *context, const bale_frame *frame)
{
    bale_swarm_file *file = context;
    const hsize_t index = (hsize_t)frame->index;
    const int64_t point_offset = frame->index * file->plan->kept;
    bale_series_put(&file->series[STEP], file->h5, index, 0, 1, &frame->step);
    bale_series_put(&file->series[TIME], file->h5, index, 0, 1, &frame->time);
    if (file->elapsed)
        bale_series_put(file->elapsed, file->h5, index, 0, 1, &(double){fabs(frame->time)});
    bale_statistics_put(file->h5, file->series + file->first_statistic, frame);
    if (file->first_statistic > POINT_OFFSET)
        bale_series_put(&file->series[POINT_OFFSET], file->h5, index, 0, 1, &point_offset);
    if (file->first_statistic > CHECKSUMS)
        bale_series_put(&file->series[CHECKSUMS], file->h5, index, 0, file->plan->field_count,
                        file->of.checksums->sums);
    file->frames_ended = frame->index + 1;
    file->digest = file->of.checksums->digest;
    /* The first frame costs no steps, so its time says nothing of how long the next will take. */
    if (frame->index == 0 || bale_now() - file->last_commit >= SECONDS_BETWEEN_COMMITS)
        return bale_swarm_file_commit(file);
    return file->h5->status;
}

bale_sink bale_swarm_file_sink(bale_swarm_file *file) { return (bale_sink){file, begin_frame, take, end_frame}; }

void bale_swarm_file_serialize(bale_checkpoint *checkpoint, bale_swarm_file *file)
{
    for (size_t i = 0; i < file->series_count; i++)
        bale_chunk_writer_serialize(checkpoint, &file->series[i].chunk_writer, i);
}

bale_status bale_swarm_file_close(bale_swarm_file *file, bale_status run_status)
{
    if (!file)
        return run_status;
    bale_output *output = file->of.output;
    const bale_outcome outcome = bale_keep_outcome(run_status);
    if (output->is_open && file->h5->status == BALE_OK && bale_swarm_file_commit(file) == BALE_OK &&
        run_status == BALE_OK)
        bale_complete_file(file->h5, file->of.info, file->digest);
    const bale_status status = bale_output_close(output, bale_recall_outcome(&outcome));
    /* A model that is at fault would fail again, and its starts alone are not worth a --force. */
    if (status != BALE_OK && file->frames_committed > (status == BALE_EMODEL) && output->identity) {
        output->is_worth_keeping = true;
        bale_set_message("%s\n%s holds the first %" PRId64 " of %" PRId64 " frames", bale_message(),
                         output->partial.path, file->frames_committed, file->plan->frames);
    }
    for (size_t i = 0; i < file->series_count; i++)
        bale_series_free(&file->series[i]);
    free(file->series);
    free(file);
    return status;
}

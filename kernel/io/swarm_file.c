#include "io/swarm_file.h"

#include "base/host.h"
#include "base/memory.h"
#include "io/layout.h"
#include "io/partial.h"
#include "io/statistics.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECONDS_BETWEEN_COMMITS 1.0

enum { BYTES_BETWEEN_SYNCS = 16 * BALE_MEBIBYTE, HEADER_BYTES = 1 << 15, HDF5_MEMORY = 32 * BALE_MEBIBYTE };
enum { STEP, TIME, POINT_OFFSET, CHECKSUMS, FIRST_FIELD };

struct bale_swarm_file {
    const bale_plan *plan;
    const bale_checksums *checksums;
    bale_partial partial;
    bale_h5 h5;
    bool opened;
    bale_series
        *series; /* those named above, the fields and the statistics; with no frames, only STEP and TIME come first */
    size_t series_count, first_statistic;
    uint64_t growth; /* the most that one frame and a commit can add to the file */
    int64_t frames_ended, frames_committed;
    uint64_t digest; /* of the frames that have ended here */
    double last_commit;
    pthread_mutex_t lock; /* over HDF5, `unsynced` and `failure`, while blocks arrive */
    size_t unsynced;
    char failure[BALE_MESSAGE_SIZE];
};

double bale_swarm_file_size(const bale_plan *plan, const bale_binding *binding)
{
    double per_frame = sizeof(int64_t) * (3 + (double)plan->field_count * (double)bale_checksum_blocks(plan));
    for (size_t i = 0; i < plan->field_count; i++)
        per_frame += (double)plan->kept * plan->fields[i].width * (double)bale_real_size(plan->precision);
    const double ids_and_cells = (double)plan->kept * (sizeof(int64_t) + 2 * sizeof(int32_t)) +
                                 (double)plan->parts * (sizeof(int64_t) + sizeof(int32_t));
    return (double)plan->frames * per_frame + ids_and_cells + (double)strlen(binding->syntax->source.text) +
           bale_statistics_size(&binding->layout, plan->frames) + HEADER_BYTES;
}

double bale_swarm_file_memory(const bale_plan *plan, const bale_binding *binding)
{
    return (double)(FIRST_FIELD + plan->field_count) * BALE_SERIES_GATHERS +
           bale_statistics_memory(&binding->layout, plan->frames) + HDF5_MEMORY;
}

static void add_series(bale_swarm_file *file, const char *path, hid_t type, size_t item_size, bale_dims shape)
{
    bale_series *series = &file->series[file->series_count++];
    *series = (bale_series){.type = type, .item_size = item_size, .shape = shape};
    bale_series_create(series, &file->h5, path);
}

static void lay_out_frames(bale_swarm_file *file, const bale_binding *binding)
{
    const bale_plan *plan = file->plan;
    const bale_dims per_frame = {1, {(hsize_t)plan->frames}};
    bale_put_vtk_layout(&file->h5, plan, binding->first_id);
    add_series(file, "/VTKHDF/Steps/PointOffsets", H5T_NATIVE_INT64, sizeof(int64_t), per_frame);
    add_series(file, "/bale/checksums", H5T_NATIVE_UINT64, sizeof(uint64_t),
               (bale_dims){3, {(hsize_t)plan->frames, plan->field_count, bale_checksum_blocks(plan)}});
    for (size_t i = 0; i < plan->field_count; i++)
        add_series(file, bale_field_path(plan->fields[i].name).text, bale_real_type(plan->precision),
                   bale_real_size(plan->precision), bale_field_shape(plan, plan->fields[i]));
}

static void lay_out(bale_swarm_file *file, const bale_binding *binding)
{
    const bale_plan *plan = file->plan;
    const bale_dims per_frame = {1, {(hsize_t)plan->frames}};
    bale_put_provenance(&file->h5, plan, binding);
    bale_h5_put_group(&file->h5, "/turtles");
    add_series(file, "/turtles/step", H5T_NATIVE_INT64, sizeof(int64_t), per_frame);
    add_series(file, "/turtles/time", H5T_NATIVE_DOUBLE, sizeof(double), per_frame);
    if (plan->kept > 0)
        lay_out_frames(file, binding);
    file->first_statistic = file->series_count;
    file->series_count +=
        bale_statistics_create(&file->h5, &binding->layout, plan->frames, file->series + file->series_count);
    for (size_t i = 0; i < file->series_count; i++)
        file->growth += bale_series_growth(&file->series[i]);
}

/* The data and their index reach the file before the count that tells ParaView of them. */
static bale_status commit(bale_swarm_file *file)
{
    bale_h5 *h5 = &file->h5;
    const hsize_t frames = (hsize_t)file->frames_ended;
    for (size_t i = 0; i < file->series_count; i++)
        if (i != TIME)
            bale_series_settle(&file->series[i], h5, frames);
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Fflush(h5->file, H5F_SCOPE_LOCAL));

    bale_series_settle(&file->series[TIME], h5, frames);
    if (file->plan->kept > 0)
        bale_h5_set(h5, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &file->frames_ended);
    bale_set_digest(h5, file->digest);
    if (h5->status == BALE_OK && bale_h5_check(h5, H5Fflush(h5->file, H5F_SCOPE_LOCAL)) >= 0)
        file->frames_committed = file->frames_ended;
    file->partial.reserved = 0; /* a flush truncates the file, which gives that space back */
    file->last_commit = bale_now();
    return h5->status;
}

static bale_status reserve(bale_swarm_file *file, uint64_t more)
{
    hsize_t size = 0;
    bale_h5_check(&file->h5, H5Fget_filesize(file->h5.file, &size));
    BALE_TRY(file->h5.status);
    return bale_partial_reserve(&file->partial, size, more);
}

bale_status bale_swarm_file_create(const bale_run_options *options, const bale_binding *binding,
                                   const bale_checksums *checksums, bale_swarm_file **result)
{
    bale_swarm_file *file = *result = malloc(sizeof *file);
    if (!file)
        return bale_out_of_memory();
    *file = (bale_swarm_file){
        .plan = checksums->plan,
        .checksums = checksums,
        .partial = {.final_path = options->output, .input = binding->syntax->source.name, .force = options->force},
        .lock = PTHREAD_MUTEX_INITIALIZER};
    BALE_TRY(bale_partial_open(&file->partial));
    file->series = calloc(FIRST_FIELD + BALE_MAX_FIELDS + BALE_MOST_SERIES_PER_STATISTIC * binding->layout.count,
                          sizeof *file->series);
    if (!file->series)
        return bale_out_of_memory();
    bale_plan frameless = *file->plan;
    frameless.frames = 0;
    BALE_TRY(bale_partial_reserve(&file->partial, 0, (uint64_t)bale_swarm_file_size(&frameless, binding)));
    file->opened = true;
    BALE_TRY(bale_h5_create(&file->h5, file->partial.path));
    lay_out(file, binding);
    return commit(file);
}

static bale_status begin_frame(void *context, const bale_frame *frame)
{
    bale_swarm_file *file = context;
    BALE_TRY(reserve(file, file->growth));
    for (size_t i = 0; i < file->series_count; i++)
        bale_series_begin_frame(&file->series[i], &file->h5, (hsize_t)frame->index);
    return file->h5.status;
}

static bale_status write_rows(bale_swarm_file *file, const bale_series *series, const bale_block *block,
                              const void *rows)
{
    pthread_mutex_lock(&file->lock);
    if (file->h5.status == BALE_OK) {
        H5E_BEGIN_TRY /* each thread has its own error printer */
        {
            bale_series_put(series, &file->h5, (hsize_t)block->frame.index, block->first, block->count, rows);
        }
        H5E_END_TRY
        if (file->h5.status != BALE_OK)
            snprintf(file->failure, sizeof file->failure, "%s", bale_message());
    }
    const bale_status status = file->h5.status;
    file->unsynced += block->count * series->shape.size[2] * series->item_size;
    const bool sync = file->unsynced >= BYTES_BETWEEN_SYNCS;
    file->unsynced = sync ? 0 : file->unsynced;
    pthread_mutex_unlock(&file->lock);
    if (sync)
        bale_partial_start_sync(&file->partial);
    return status == BALE_OK ? BALE_OK : bale_fail(status, "%s", file->failure);
}

static bale_status take(void *context, const bale_block *block)
{
    bale_swarm_file *file = context;
    for (size_t i = 0; i < file->plan->field_count; i++) {
        const bale_series *series = &file->series[FIRST_FIELD + i];
        if (series->gathered)
            bale_series_put(series, &file->h5, (hsize_t)block->frame.index, block->first, block->count, block->rows[i]);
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
    bale_series_put(&file->series[STEP], &file->h5, index, 0, 1, &frame->step);
    bale_series_put(&file->series[TIME], &file->h5, index, 0, 1, &frame->time);
    bale_statistics_put(&file->h5, file->series + file->first_statistic, frame);
    if (file->plan->kept > 0) {
        bale_series_put(&file->series[POINT_OFFSET], &file->h5, index, 0, 1, &point_offset);
        bale_series_put(&file->series[CHECKSUMS], &file->h5, index, 0, file->plan->field_count, file->checksums->sums);
    }
    file->frames_ended = frame->index + 1;
    file->digest = file->checksums->digest;
    /* The first frame costs no steps, so its time says nothing of how long the next will take. */
    if (frame->index == 0 || bale_now() - file->last_commit >= SECONDS_BETWEEN_COMMITS)
        return commit(file);
    return file->h5.status;
}

bale_sink bale_swarm_file_sink(bale_swarm_file *file) { return (bale_sink){file, begin_frame, take, end_frame}; }

static bale_status close_file(bale_swarm_file *file, bale_status run_status)
{
    if (!file->opened)
        return run_status;
    char reason[BALE_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", bale_message());
    if (file->h5.status == BALE_OK)
        commit(file);
    const bale_status closed = bale_h5_close(&file->h5);
    if (run_status != BALE_OK)
        return bale_fail(run_status, "%s", reason);
    return closed == BALE_OK ? bale_partial_publish(&file->partial) : closed;
}

bale_status bale_swarm_file_finish(bale_swarm_file *file, bale_status run_status)
{
    if (!file)
        return run_status;
    const bale_status status = close_file(file, run_status);
    if (status != BALE_OK && file->frames_committed == 0)
        bale_partial_discard(&file->partial, file->opened);
    else if (status != BALE_OK)
        bale_set_message("%s\n%s holds the first %" PRId64 " of %" PRId64 " frames", bale_message(), file->partial.path,
                         file->frames_committed, file->plan->frames);
    bale_partial_close(&file->partial);
    for (size_t i = 0; i < file->series_count; i++)
        bale_series_free(&file->series[i]);
    free(file->series);
    pthread_mutex_destroy(&file->lock);
    free(file);
    return status;
}

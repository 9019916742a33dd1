/* A swarm that its caller steps, written as a file of one frame. */
#include "kinds/swarm/file.h"
#include "kinds/swarm/plan.h"
#include "kinds/swarm/walls.h"

#include <stdlib.h>

typedef struct {
    bale_swarm *swarm;
    bale_swarm_job job;
    bale_output output;
    bale_file_info *info;
    bale_wall_shapes walls;
    bale_checksums checksums;
    bale_swarm_file *file;
    char *rows;
} snapshot;

static bale_status put_rows(const snapshot *s, bale_sinks *sinks, bale_frame frame)
{
    const bale_recorder *recorder = &s->job.recorder;
    const bale_precision store = s->job.plan.store;
    for (size_t first = 0; first < s->swarm->size; first += s->job.binding.block_size) {
        const size_t count = BALE_MIN(s->swarm->size - first, s->job.binding.block_size);
        const void *rows[BALE_MAX_FIELDS];
        char *next = s->rows;
        for (size_t i = 0; i < recorder->field_count; i++) {
            bale_field_read(s->swarm, &recorder->fields[i], first, count, store, next);
            rows[i] = next;
            next += count * (size_t)recorder->fields[i].width * bale_real_size(store);
        }
        BALE_TRY(bale_sinks_take(sinks, &(bale_block){frame, first, count, rows}));
    }
    return BALE_OK;
}

static bale_status write_frame(snapshot *s)
{
    const bale_binding *binding = &s->job.binding;
    bale_frame frame = bale_frame_at(&s->job.plan, 0);
    BALE_TRY(bale_swarm_statistics(s->swarm, &frame.statistics, &frame.statistic_count));
    BALE_TRY(bale_describe_swarm(&s->job, &s->info));
    s->info->capped_moves = bale_swarm_capped_moves(s->swarm);
    s->info->left_flow = bale_swarm_left_flow(s->swarm);
    BALE_TRY(binding->walls.count ? bale_list_wall_shapes(binding, &s->walls) : BALE_OK);
    BALE_TRY(bale_checksums_create(&s->checksums, &s->job.plan, binding->first_id));
    if (!(s->rows = calloc(binding->block_size, bale_row_bytes(&s->job.recorder, binding))))
        return bale_out_of_memory();
    BALE_TRY(bale_swarm_file_open(&(bale_swarm_contents){&s->output, s->info, &binding->layout, &s->checksums,
                                                         .walls = binding->walls.count ? &s->walls : NULL},
                                  &s->file));
    bale_sinks sinks = {{bale_checksums_sink(&s->checksums), bale_swarm_file_sink(s->file)}, .count = 2};
    BALE_TRY(bale_sinks_begin(&sinks, frame));
    BALE_TRY(put_rows(s, &sinks, frame));
    return bale_sinks_end(&sinks, frame);
}

bale_status bale_swarm_save(bale_swarm *swarm, const char *path, const char *const *fields, size_t field_count,
                            bool force)
{
    if (!swarm || !path)
        return bale_null_argument();
    const bale_run_options options = {
        .swarm.first_id = swarm->binding.first_id, .fields = fields, field_count, .output = path};
    snapshot s = {swarm, .output = {path, swarm->binding.syntax->source.name, .force = force}};
    BALE_TRY(bale_job_plan_frame(&s.job, swarm, &options));
    bale_status status = bale_output_claim(&s.output);
    status = status == BALE_OK ? write_frame(&s) : status;
    status = bale_output_end(&s.output, bale_swarm_file_close(s.file, status));
    free(s.rows);
    bale_checksums_free(&s.checksums);
    bale_wall_shapes_free(&s.walls);
    bale_file_free_info(s.info);
    return status;
}

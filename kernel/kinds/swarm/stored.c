/* The file of a swarm, once it is written: what /bale says of it, and how it is described, verified and copied. */
#include "kinds/swarm/kind.h"

#include "kinds/swarm/file.h"
#include "kinds/swarm/replay.h"
#include "run/merge.h"
#include "store/hdf5/ramp.h"

#include <inttypes.h>
#include <stdlib.h>

static const bale_attribute attributes[] = {
    BALE_ATTRIBUTE(engine, TEXT, 0, "engine"),
    BALE_ATTRIBUTE(seed, WORD, 0, "seed"),
    BALE_ATTRIBUTE(parts, COUNT, 0, NULL),
    BALE_ATTRIBUTE(asked_parts, COUNT, 0, "parts"),
    BALE_ATTRIBUTE(turtles, COUNT, 0, NULL),
    BALE_ATTRIBUTE(all_turtles, COUNT, 0, "turtles"),
    BALE_ATTRIBUTE(kept, COUNT, 0, NULL),
    BALE_ATTRIBUTE(all_kept, COUNT, 0, "keep"),
    BALE_ATTRIBUTE(first_id, WORD, 0, NULL),
    BALE_ATTRIBUTE(steps, COUNT, 0, "steps"),
    BALE_ATTRIBUTE(every, COUNT, 0, "every"),
    BALE_ATTRIBUTE(timestep, REAL, 0, "timestep"),
    BALE_ATTRIBUTE(period, REAL, 0, NULL),
    BALE_ATTRIBUTE(planned_frames, COUNT, 0, NULL),
    BALE_ATTRIBUTE(not_finite, WORD, BALE_AT_THE_END, NULL),
    BALE_ATTRIBUTE(capped_moves, WORD, BALE_AT_THE_END, NULL),
    BALE_ATTRIBUTE(running, WORD, BALE_AT_THE_END | BALE_SINCE_FORMAT_2, NULL),
    BALE_ATTRIBUTE(strays, WORD, BALE_AT_THE_END | BALE_SINCE_FORMAT_2, NULL),
    BALE_ATTRIBUTE(left_flow, WORD, BALE_AT_THE_END | BALE_UNLESS_ZERO, NULL),
    BALE_ATTRIBUTE(first_step, WORD, BALE_UNLESS_ZERO, NULL),
    {0},
};

static void count_frames(bale_h5 *h5, bale_file_info *info)
{
    if (info->kept > 0)
        bale_h5_get(h5, "/VTKHDF/Steps", "NSteps", H5T_NATIVE_INT64, 1, &info->frames);
    else
        info->frames = (int64_t)bale_h5_get_shape(h5, "/turtles/time").size[0];
}

const bale_schema bale_swarm_schema = {"swarm", attributes, BALE_CHECKSUM_BLOCK, "", count_frames};

void bale_report_every(bale_report *report, int64_t every)
{
    bale_report_count(report, every > 0 ? "every" : "every_log", every > 0 ? (uint64_t)every : -(uint64_t)every);
}

void bale_report_swarm_file(bale_report *report, const bale_file_info *info)
{
    bale_report_count(report, "frames", (uint64_t)info->frames);
    bale_report_count(report, "planned_frames", (uint64_t)info->planned_frames);
    bale_report_count(report, "turtles", (uint64_t)info->turtles);
    if (report->json || info->shard_count > 1)
        bale_report_count(report, "all_turtles", (uint64_t)info->all_turtles);
    bale_report_count(report, "kept", (uint64_t)info->kept);
    bale_report_count(report, "first_id", info->first_id);
    bale_report_count(report, "parts", (uint64_t)info->parts);
    bale_report_list(report, "fields", info->fields);
    bale_report_list(report, "statistics", info->statistics);
    if (info->first_step)
        bale_report_count(report, "first_step", info->first_step);
    bale_report_count(report, "steps", (uint64_t)info->steps);
    bale_report_every(report, info->every);
    bale_report_number(report, "timestep", info->timestep);
    bale_report_count(report, "seed", info->seed);
    bale_report_parameters(report, "parameters", info->parameters, info->parameter_count);
}

typedef struct {
    bale_stored_swarm stored;
    bale_checksums checksums;
    uint64_t *wanted; /* of one frame */
} swarm_check;

static bale_status compare_frame(void *context, const bale_frame *frame)
{
    swarm_check *check = context;
    const bale_plan *plan = &check->stored.plan;
    const size_t blocks = bale_checksum_blocks(plan);
    if (plan->kept > 0)
        bale_h5_get_slab(&check->stored.h5, "/bale/checksums", H5T_NATIVE_UINT64,
                         (bale_slab){{(hsize_t)frame->index}, {3, {1, plan->field_count, blocks}}}, check->wanted);
    BALE_TRY(check->stored.h5.status);
    for (size_t i = 0; i < plan->field_count * blocks; i++)
        if (check->wanted[i] != check->checksums.sums[i])
            return bale_fail(BALE_EFILE,
                             "%s is damaged: in frame %" PRId64
                             ", '%s' does not match its checksum for the block of turtles from %zu",
                             check->stored.h5.path, frame->index, plan->fields[i / blocks].name,
                             i % blocks * BALE_CHECKSUM_BLOCK);
    return BALE_OK;
}

static bale_status check_frames(swarm_check *check, const bale_file_info *info)
{
    bale_stored_swarm *stored = &check->stored;
    if (info->kept > 0)
        bale_check_ramp(&stored->h5, "/turtles/id", info->first_id);
    check->wanted = bale_h5_allocate(&stored->h5, stored->plan.field_count * bale_checksum_blocks(&stored->plan),
                                     sizeof *check->wanted);
    BALE_TRY(stored->h5.status);
    BALE_TRY(bale_checksums_create(&check->checksums, &stored->plan, info->first_id));
    bale_sinks sinks = {{bale_checksums_sink(&check->checksums), {check, .end_frame = compare_frame}}, .count = 2};
    return bale_replay_swarm(stored, &sinks);
}

bale_status bale_verify_swarm(const char *path, const bale_file_info *info, uint64_t *digest)
{
    swarm_check check = {0};
    bale_status status = bale_stored_swarm_open(&check.stored, path, info);
    if (status == BALE_OK)
        status = check_frames(&check, info);
    *digest = check.checksums.digest;
    free(check.wanted);
    bale_checksums_free(&check.checksums);
    return bale_stored_swarm_close(&check.stored, status);
}

static bale_status copy_frames(bale_stored_swarm *stored, const bale_swarm_contents *contents,
                               bale_checksums *checksums, bale_swarm_file **file)
{
    const bale_file_info *source = stored->info;
    BALE_TRY(bale_check_room_for_copy(
        contents->output, contents->info,
        bale_swarm_file_size(&stored->plan, &stored->layout, source->model_text, source->shard_count > 1)));
    BALE_TRY(bale_checksums_create(checksums, &stored->plan, source->first_id));
    BALE_TRY(bale_swarm_file_open(contents, file));
    bale_sinks sinks = {{bale_checksums_sink(checksums), bale_swarm_file_sink(*file)}, .count = 2};
    BALE_TRY(bale_replay_swarm(stored, &sinks));
    return bale_check_copy(contents->output, source, checksums->digest);
}

bale_status bale_copy_swarm(bale_output *output, const char *path, const bale_file_info *source,
                            const bale_file_info *copy)
{
    bale_stored_swarm stored;
    bale_checksums checksums = {0};
    bale_swarm_file *file = NULL;
    bale_status status = bale_stored_swarm_open(&stored, path, source);
    if (status == BALE_OK)
        status =
            copy_frames(&stored, &(bale_swarm_contents){output, copy, &stored.layout, &checksums, .walls_of = path},
                        &checksums, &file);
    status = bale_swarm_file_close(file, status);
    bale_checksums_free(&checksums);
    return bale_stored_swarm_close(&stored, status);
}

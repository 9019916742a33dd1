#include "kinds/swarm/replay.h"

#include "simd/backend.h"
#include "swarm/schedule.h"

#include <stdlib.h>

enum { BYTES_PER_READ = 16 * BALE_MEBIBYTE };

static void read_fields(bale_stored_swarm *stored)
{
    bale_plan *plan = &stored->plan;
    for (const char *rest = stored->info->fields; plan->kept > 0 && *rest; plan->field_count++) {
        bale_name *name = &stored->names[plan->field_count];
        if (!bale_h5_require(&stored->h5, plan->field_count < BALE_MAX_FIELDS && bale_next_name(&rest, name), "fields"))
            return;
        const bale_dims shape = bale_h5_get_shape(&stored->h5, bale_field_path(name->text).text);
        const hsize_t width = shape.rank == 3 ? shape.size[2] : 1;
        if (!bale_h5_require(&stored->h5,
                             shape.rank > 1 && shape.size[0] >= (hsize_t)plan->frames &&
                                 shape.size[1] == (hsize_t)plan->kept && (shape.rank == 2 || width == 3 || width == 4),
                             name->text))
            return;
        plan->fields[plan->field_count] = (bale_field){name->text, (int)width};
    }
}

bale_status bale_stored_swarm_open(bale_stored_swarm *stored, const char *path, const bale_file_info *info)
{
    *stored = (bale_stored_swarm){.info = info,
                                  .plan = {info->turtles, info->steps, info->every, info->frames, info->kept,
                                           info->parts, .timestep = info->timestep, .precision = info->precision,
                                           .store = info->store, .first_step = (int64_t)info->first_step}};
    bale_h5 *h5 = &stored->h5;
    BALE_TRY(bale_h5_open(h5, path));
    bale_h5_require(
        h5,
        info->steps >= 0 && info->every != 0 && info->every >= -BALE_MOST_FRAMES_PER_DECADE && info->frames > 0 &&
            (info->complete ? info->frames == info->planned_frames : info->frames <= info->planned_frames) &&
            info->planned_frames - 1 == bale_last_frame(info->steps, info->every),
        "planned_frames");
    bale_h5_require(h5, info->first_step <= (uint64_t)INT64_MAX - (uint64_t)BALE_MAX(info->steps, 0), "first_step");
    bale_h5_require(h5, info->kept >= 0 && info->kept <= info->turtles && (info->kept > 0) == (info->parts > 0),
                    "kept");
    stored->names = bale_h5_allocate(h5, BALE_MAX_FIELDS + BALE_MAX_STATISTICS, sizeof *stored->names);
    if (!stored->names)
        return h5->status;
    read_fields(stored);
    bale_read_stat_slots(h5, info, stored->names + BALE_MAX_FIELDS, &stored->layout);
    BALE_TRY(h5->status);
    return bale_finalizer_prepare(&stored->finalizer, &stored->layout);
}

bale_status bale_stored_swarm_close(bale_stored_swarm *stored, bale_status status)
{
    for (size_t i = 0; i < stored->layout.count; i++)
        free(stored->layout.stat_slots[i].edges);
    free(stored->layout.stat_slots);
    bale_finalizer_free(&stored->finalizer);
    free(stored->names);
    return bale_h5_close_after(&stored->h5, status);
}

size_t bale_frames_per_read(const bale_plan *plan, double frame_bytes)
{
    return (size_t)fmax(fmin(BYTES_PER_READ / fmax(frame_bytes, 1), (double)plan->frames), 1);
}

void bale_read_field(bale_stored_swarm *stored, size_t field, int64_t first_frame, size_t frame_count, size_t first,
                     size_t count, void *rows)
{
    const bale_plan *plan = &stored->plan;
    bale_slab slab = {{(hsize_t)first_frame, first}, bale_field_shape(plan, plan->fields[field])};
    slab.shape.size[0] = frame_count;
    slab.shape.size[1] = count;
    bale_h5_get_slab(&stored->h5, bale_field_path(plan->fields[field].name).text, bale_real_type(plan->store), slab,
                     rows);
}

/* Several frames are read at once only if all their rows fit. Each block of turtles then has its own place. */
typedef struct {
    bale_stored_swarm *stored;
    bale_sinks *sinks;
    size_t frames, block_rows, rows; /* that it has room for */
    char *fields[BALE_MAX_FIELDS];
    uint64_t *accumulators;
} replay;

static size_t row_bytes_of(const bale_plan *plan, size_t field)
{
    return (size_t)plan->fields[field].width * bale_real_size(plan->store);
}

static bale_status replay_frame(const replay *r, int64_t first_frame, size_t frame_count, size_t nth)
{
    bale_stored_swarm *stored = r->stored;
    const bale_plan *plan = &stored->plan;
    const bale_frame frame = bale_frame_at(plan, first_frame + (int64_t)nth);
    BALE_TRY(bale_sinks_begin(r->sinks, frame));
    for (size_t first = 0; first < (size_t)plan->kept; first += r->block_rows) {
        const size_t count = BALE_MIN((size_t)plan->kept - first, r->block_rows);
        const void *rows[BALE_MAX_FIELDS];
        for (size_t i = 0; i < plan->field_count; i++) {
            char *place = r->fields[i] + first % r->rows * frame_count * row_bytes_of(plan, i);
            if (nth == 0)
                bale_read_field(stored, i, first_frame, frame_count, first, count, place);
            rows[i] = place + nth * count * row_bytes_of(plan, i);
        }
        BALE_TRY(stored->h5.status);
        BALE_TRY(bale_sinks_take(r->sinks, &(bale_block){frame, first, count, rows}));
    }
    return bale_sinks_end(r->sinks,
                          bale_frame_with(&stored->finalizer, frame, r->accumulators + nth * stored->layout.words));
}

static bale_status replay_frames(const replay *r)
{
    bale_stored_swarm *stored = r->stored;
    for (int64_t first = 0; first < stored->plan.frames; first += (int64_t)r->frames) {
        const size_t count = BALE_MIN((size_t)(stored->plan.frames - first), r->frames);
        bale_clear_sparse(r->accumulators, count * stored->layout.words * sizeof *r->accumulators);
        bale_read_accumulators(&stored->h5, &stored->layout, first, count, r->accumulators);
        for (size_t nth = 0; nth < count; nth++)
            bale_read_cells(&stored->h5, &stored->layout, bale_frame_at(&stored->plan, first + (int64_t)nth),
                            r->accumulators + nth * stored->layout.words);
        BALE_TRY(stored->h5.status);
        for (size_t nth = 0; nth < count; nth++)
            BALE_TRY(replay_frame(r, first, count, nth));
    }
    return BALE_OK;
}

bale_status bale_replay_swarm(bale_stored_swarm *stored, bale_sinks *sinks)
{
    const bale_plan *plan = &stored->plan;
    size_t turtle_bytes = 0;
    for (size_t i = 0; i < plan->field_count; i++)
        turtle_bytes += row_bytes_of(plan, i);
    replay r = {stored, sinks,
                bale_frames_per_read(plan, (double)plan->kept * (double)turtle_bytes +
                                               (double)stored->layout.words * sizeof(uint64_t)),
                .block_rows = BYTES_PER_READ / BALE_MAX(turtle_bytes, 1)};
    r.rows = r.frames > 1 ? (size_t)plan->kept : r.block_rows;
    for (size_t i = 0; i < plan->field_count; i++)
        r.fields[i] = bale_h5_allocate(&stored->h5, r.frames * r.rows, row_bytes_of(plan, i));
    r.accumulators = bale_h5_allocate(&stored->h5, r.frames * stored->layout.words, sizeof *r.accumulators);
    const bale_status status = r.accumulators ? replay_frames(&r) : stored->h5.status;
    for (size_t i = 0; i < plan->field_count; i++)
        free(r.fields[i]);
    free(r.accumulators);
    return status;
}

#include "swarm/tile.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <string.h>

enum { STRAY_ROUNDINGS = 4 }; /* past a wall, which no run of moves can come to */

/* A table may have been written in f32. */
static double wall_tolerance(const bale_binding *binding)
{
    return BALE_WALL_TOLERANCE(binding->starts.table || binding->precision == BALE_F32);
}

/* After an engine has run, which it may not have done to the end. */
static bale_status check_engine(const bale_swarm *swarm, const bale_worker *worker)
{
    const bale_syntax *syntax = swarm->binding.syntax;
    const bale_engine_report report = swarm->engine->report(worker->engine);
    if (report.refused)
        return bale_source_fail(&syntax->source, syntax->statements[report.refused].at,
                                "this steers by the heading, but the turtle got here by a 'move' in another direction; "
                                "hit_direction is the way that it is going, and 'bounce' or 'redirect v' steers it");
    return report.is_abandoned ? bale_stopped() : bale_check_interrupt();
}

static bale_status refuse_stray(const bale_swarm *swarm, const bale_wall *wall, size_t slot)
{
    const bale_binding *binding = &swarm->binding;
    const bale_table *table = binding->starts.table;
    double point[3];
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(swarm->columns[BALE_COLUMN_POSITION + k], swarm->storage, slot);
    const char *remedy = point[0] == 0 && point[1] == 0 && point[2] == 0
                             ? "; a goto in 'start' can place it"
                             : "; 'start' can draw another place for it, or stop it";
    const char *obstacle = wall < binding->walls.of + binding->syntax->wall_count
                               ? "inside this obstacle"
                               : "inside this obstacle, where it comes in through the other side of the box";
    return bale_source_fail(&binding->syntax->source, binding->syntax->statements[wall->rule.statement].at,
                            "turtle %" PRIu64 "%s%s%s starts %s, at (%.8g, %.8g, %.8g)%s%s", swarm->ids[slot],
                            table ? " (" : "", table ? bale_row_text(table, swarm->first + slot).text : "",
                            table ? ")" : "", wall->rule.keeps_in ? "outside this wall" : obstacle, point[0], point[1],
                            point[2], wall->face_count == 1 ? "; a plane's inside is where its normal points" : "",
                            table ? "" : remedy);
}

/* How many of a tile's turtles the engine takes at once. */
static size_t at_once(const bale_swarm *swarm, size_t count) { return swarm->engine->holds_tiles ? count : 1; }

bale_status bale_tile_start(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    const bale_engine *engine = swarm->engine;
    for (size_t i = first; i < first + count; i++)
        swarm->ids[i] = swarm->binding.first_id + swarm->first + i;
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        engine->start(worker->engine, swarm, slot, at_once(swarm, count), bale_lasting_accumulator(swarm, worker, 0));
        BALE_TRY(check_engine(swarm, worker));
        engine->store(worker->engine, swarm, slot, true);
        if (swarm->binding.walls.count == 0)
            continue;
        const bale_strays strays = engine->find_strays(worker->engine, wall_tolerance(&swarm->binding));
        if (strays.wall)
            return refuse_stray(swarm, strays.wall, slot + strays.first);
    }
    return BALE_OK;
}

/* For the turtles that the worker's engine holds. */
static bale_status run_step_range(const bale_swarm *swarm, bale_worker *worker, const bale_step_range *step_range,
                                  uint64_t *turtle_steps)
{
    const bale_engine *engine = swarm->engine;
    int64_t from = step_range->from;
    for (size_t frame = step_range->first_frame; frame < step_range->end_frame || from < step_range->to; frame++) {
        const int64_t to = frame < step_range->end_frame ? step_range->frame_steps[frame] : step_range->to;
        *turtle_steps += engine->step(worker->engine, from, to, bale_lasting_accumulator(swarm, worker, frame));
        if (engine->report(worker->engine).is_abandoned)
            break;
        from = to;
        if (step_range->measures && frame < step_range->end_frame)
            engine->measure(worker->engine, to, bale_passing_accumulator(swarm, worker, frame));
    }
    return check_engine(swarm, worker);
}

bale_status bale_tile_advance(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count,
                              const bale_step_range *step_range, uint64_t *turtle_steps)
{
    const unsigned purposes =
        (step_range->from < step_range->to ? BALE_TO_STEP : 0U) |
        (step_range->measures && step_range->first_frame < step_range->end_frame ? BALE_TO_MEASURE : 0U);
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        swarm->engine->load(worker->engine, swarm, slot, at_once(swarm, count), purposes);
        BALE_TRY(run_step_range(swarm, worker, step_range, turtle_steps));
        if (purposes & BALE_TO_STEP)
            swarm->engine->store(worker->engine, swarm, slot, false);
    }
    return BALE_OK;
}

size_t bale_tile_count_strays(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    size_t strays = 0;
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        swarm->engine->load(worker->engine, swarm, slot, at_once(swarm, count), BALE_TO_FIND_STRAYS);
        strays += swarm->engine->find_strays(worker->engine, STRAY_ROUNDINGS * wall_tolerance(&swarm->binding)).count;
    }
    return strays;
}

void bale_tile_measure(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t step,
                       uint64_t *accumulator)
{
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        swarm->engine->load(worker->engine, swarm, slot, at_once(swarm, count), BALE_TO_MEASURE);
        swarm->engine->measure(worker->engine, step, accumulator);
    }
}

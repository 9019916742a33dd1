#include "swarm/reference_engine.h"

/* Where the reference keeps a column's number. It has no place of that type for STOPPED. */
static double *reference_cell(bale_reference *reference, uint32_t column)
{
    bale_pose *pose = &reference->pose;
    bale_triple *const triples[] = {&pose->position, &pose->heading, &pose->left, &pose->up};
    switch (column) {
    case BALE_COLUMN_TRAVELLED: return &reference->travelled;
    case BALE_COLUMN_STOP_STEP: return &reference->stop_step;
    case BALE_COLUMN_STOP_TIME: return &reference->stop_time;
    default: break;
    }
    if (column < BALE_POSE_COLUMNS)
        return &triples[column / 3]->part[column % 3];
    return column < BALE_COLUMN_VARS ? &reference->wraps.part[column - BALE_COLUMN_WRAPS]
                                     : &reference->vars[column - BALE_COLUMN_VARS];
}

static void set_in_reference(bale_reference *reference, uint32_t column, double value)
{
    if (column == BALE_COLUMN_STOPPED)
        reference->stopped = value != 0;
    else
        *reference_cell(reference, column) = value;
}

void bale_load_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot)
{
    reference->id = swarm->ids[slot];
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            set_in_reference(reference, column, bale_real_get(swarm->columns[column], swarm->storage, slot));
}

void bale_reset_reference(const bale_swarm *swarm, bale_reference *reference, size_t turtle)
{
    const bale_binding *binding = &swarm->binding;
    reference->id = binding->first_id + swarm->first + turtle;
    bale_reference_reset(reference);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (binding->starts.given[column])
            set_in_reference(reference, column, binding->starts.columns[column][swarm->first + turtle]);
}

bale_reference bale_reference_of(const bale_binding *binding)
{
    return (bale_reference){.syntax = binding->syntax,
                            .params = binding->params,
                            .walls = binding->walls,
                            .data = binding->data,
                            .stat_slots = binding->layout.stat_slots,
                            .given_pose = binding->starts.given,
                            .given_vars = binding->starts.given + BALE_COLUMN_VARS,
                            .timestep = binding->timestep,
                            .seed = binding->seed,
                            .precision = binding->precision};
}

static bale_status init(void *engine, const bale_binding *binding, const bale_cell_writer *cell_writer)
{
    *(bale_reference *)engine = bale_reference_of(binding);
    ((bale_reference *)engine)->cell_writer = cell_writer;
    return bale_reference_prepare(engine);
}

static void start(void *engine, const bale_swarm *swarm, size_t slot, size_t one, uint64_t *accumulator)
{
    (void)one;
    ((bale_reference *)engine)->accumulator = accumulator;
    bale_reset_reference(swarm, engine, slot);
    bale_reference_start(engine);
}

static void load(void *engine, const bale_swarm *swarm, size_t slot, size_t one, unsigned purposes)
{
    (void)one, (void)purposes;
    bale_load_reference(swarm, engine, slot);
}

static void store(void *engine, const bale_swarm *swarm, size_t slot, bool has_started)
{
    (void)has_started;
    bale_reference *reference = engine;
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            bale_real_set(swarm->columns[column], BALE_F64, slot,
                          column == BALE_COLUMN_STOPPED ? reference->stopped : *reference_cell(reference, column));
}

static bale_wrong_side check_sides(void *engine, double tolerance)
{
    const bale_reference *reference = engine;
    const bale_wall *passed =
        reference->stopped ? NULL : bale_reference_wall_passed(&reference->walls, reference->pose.position, tolerance);
    return (bale_wrong_side){passed != NULL, 0, passed};
}

static uint64_t step(void *engine, int64_t from, int64_t to, uint64_t *accumulator)
{
    ((bale_reference *)engine)->accumulator = accumulator;
    return bale_reference_step(engine, from, to);
}

static void measure(void *engine, int64_t at, uint64_t *accumulator)
{
    ((bale_reference *)engine)->accumulator = accumulator;
    bale_reference_measure(engine, at);
}

static bale_engine_report report(const void *engine)
{
    const bale_reference *reference = engine;
    return (bale_engine_report){reference->capped_moves, reference->left_flow, reference->failure,
                                reference->is_abandoned};
}

static void release(void *engine) { bale_reference_free(engine); }

const bale_engine bale_reference_engine = {.storage = BALE_F64,
                                           .size = sizeof(bale_reference),
                                           .init = init,
                                           .free = release,
                                           .start = start,
                                           .load = load,
                                           .step = step,
                                           .measure = measure,
                                           .check_sides = check_sides,
                                           .store = store,
                                           .report = report};

/* The params of a swarm that is under way. */
#include "swarm/sweep.h"
#include "swarm/walls/walls.h"

#include <string.h>

bale_status bale_swarm_get(const bale_swarm *swarm, const char *name, bale_parameter *parameter)
{
    if (!swarm || !parameter)
        return bale_null_argument();
    const bale_symbol *symbol = NULL;
    BALE_TRY(bale_find_parameter(swarm->binding.syntax, name, &symbol));
    *parameter = (bale_parameter){symbol->name, .width = symbol->width};
    memcpy(parameter->value, swarm->binding.params + symbol->slot, (size_t)symbol->width * sizeof(double));
    return BALE_OK;
}

static bale_status check_unchanged(const bale_binding *old, const bale_binding *changed)
{
    const bale_value timestep = old->program->settings[BALE_SETTING_TIMESTEP];
    if (timestep && changed->values[timestep] != old->timestep)
        return bale_fail(BALE_EARGUMENT,
                         "that would change the timestep, which must stay, since the time is the step times it");
    for (size_t i = 0; i < old->layout.count; i++) {
        const bale_stat_slot *a = &old->layout.stat_slots[i];
        const bale_stat_slot *b = &changed->layout.stat_slots[i];
        if (a->bins != b->bins || (a->edges && a->bins && !bale_have_same_bits(a->edges, b->edges, a->bins + 1)) ||
            memcmp(a->cells.size, b->cells.size, sizeof a->cells.size) != 0 ||
            !bale_have_same_bits(a->cells.low, b->cells.low, 3) ||
            !bale_have_same_bits(a->cells.high, b->cells.high, 3))
            return bale_fail(BALE_EARGUMENT, "that would change the bins of '%s', which must stay", a->name);
    }
    return BALE_OK;
}

/* The layout stays, since the caller may still have its edges. */
static bale_status swap_binding(bale_swarm *swarm, bale_binding *other)
{
    const bale_binding old = swarm->binding;
    const bale_accumulator_layout layout = other->layout;
    swarm->binding = *other;
    swarm->binding.layout = old.layout;
    *other = old;
    other->layout = layout;
    const bale_status status = bale_swarm_restart_engines(swarm);
    swarm->has_failed |= status != BALE_OK;
    return status;
}

/* A surface that may be passed has moved with no crossing, so each turtle's side of it is found afresh. */
static bale_status move_walls(bale_swarm *swarm, bale_binding *changed)
{
    const size_t before = bale_count_strays(swarm);
    BALE_TRY(swap_binding(swarm, changed));
    const size_t after = bale_count_strays(swarm);
    if (after > before) {
        BALE_TRY(swap_binding(swarm, changed));
        return bale_fail(BALE_EARGUMENT,
                         "that would leave %zu turtle%s on the wrong side of a wall; move or stop them first",
                         after - before, bale_plural(after - before));
    }
    for (uint32_t side = 0; side < swarm->binding.syntax->side_count; side++)
        memset(swarm->columns[BALE_COLUMN_VARS + side], 0, swarm->size * bale_real_size(swarm->storage));
    return BALE_OK;
}

bale_status bale_swarm_set(bale_swarm *swarm, const bale_parameter *parameters, size_t count)
{
    if (!swarm || (count > 0 && !parameters))
        return bale_null_argument();
    bale_binding other;
    bale_status status = bale_rebind(&swarm->binding, parameters, count, &other);
    if (status == BALE_OK)
        status = check_unchanged(&swarm->binding, &other);
    if (status == BALE_OK)
        status = (bale_have_same_walls(&swarm->binding.walls, &other.walls) ? swap_binding : move_walls)(swarm, &other);
    bale_binding_free(&other);
    return status;
}

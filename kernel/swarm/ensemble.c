#include "swarm/ensemble.h"

#include "simd/stream.h"
#include "swarm/walls/walls.h"

#include <stdlib.h>
#include <string.h>

static bool have_same_values(const bale_binding *a, const bale_binding *b)
{
    return memcmp(a->values, b->values, a->program->program.value_count * sizeof *a->values) == 0;
}

/* A tally cannot tell the members apart. The others take shapes, tables or counts from the binding, of which there is
 * one, or run a wall's block on lanes that have been packed without their values. A branch or a loop has no mask unless
 * it depends on the turtle. `differs` marks the registers that do not, and yet may differ between the two. */
static bool can_be_shared(const bale_instruction *at, const bale_binding *a, const bale_binding *b, const bool *differs)
{
    switch (at->opcode) {
    case BALE_OP_RECORD: return false;
    case BALE_OP_HULL_SUPPORT:
    case BALE_OP_CONVEX_DISTANCE:
    case BALE_OP_LOOK_UP:
    case BALE_OP_LOCATE:
    case BALE_OP_RANDOM_POINT:
    case BALE_OP_HITS:
    case BALE_OP_RESUME: return have_same_values(a, b);
    case BALE_OP_IF: return !differs[at->operands[0]];
    case BALE_OP_REPEAT:
        return at->input_count > 0 ? !differs[at->operands[0]] : a->values[at->immediate] == b->values[at->immediate];
    default: return true;
    }
}

static bool can_share_steps(const bale_binding *a, const bale_binding *b, bool *differs)
{
    const bale_program *program = &a->program->program;
    for (uint32_t i = 0; i < program->register_count; i++) {
        const bale_register own = program->registers[i];
        differs[i] =
            own.kind == BALE_REGISTER_BOUND && !bale_have_same_bits(&a->values[own.value], &b->values[own.value], 1);
    }
    for (uint32_t i = program->entries[BALE_SECTION_STEPS]; i < program->entries[BALE_SECTION_STEPS + 1]; i++) {
        const bale_instruction *at = &program->code[i];
        if (!can_be_shared(at, a, b, differs))
            return false;
        bool any = false;
        for (size_t k = 0; k < at->input_count; k++)
            any |= differs[at->operands[k]];
        for (size_t k = 0; k < at->output_count; k++)
            differs[bale_outputs(at)[k]] = any && !bale_has_lanes(&program->registers[bale_outputs(at)[k]]);
    }
    return true;
}

bool bale_can_share_lanes(bale_swarm *const *members, size_t count)
{
    const bale_binding *first = &members[0]->binding;
    bool *differs = calloc(first->program->program.register_count, sizeof *differs);
    bool can = differs && members[0]->engine->holds_tiles && !first->streams_grids &&
               count * members[0]->size <= BALE_MOST_ENSEMBLE_TURTLES;
    for (size_t i = 1; can && i < count; i++) {
        const bale_binding *other = &members[i]->binding;
        can = other->turtles == first->turtles && other->steps == first->steps && other->every == first->every &&
              other->timestep == first->timestep &&
              (have_same_values(first, other) || bale_have_same_walls(&first->walls, &other->walls)) &&
              can_share_steps(first, other, differs);
    }
    free(differs);
    return can;
}

/* Into the order of its turtles, from which the swarm that is written must then be reindexed. */
static void copy_turtles(const bale_swarm *to, size_t to_first, const bale_swarm *from, size_t from_first, size_t count)
{
    for (uint32_t column = 0; column < to->column_count; column++)
        for (size_t i = 0; to->columns[column] && i < count; i++)
            memcpy(bale_swarm_cell(to, column, to_first + i),
                   bale_swarm_cell(from, column, bale_swarm_slot(from, from_first + i)), bale_real_size(to->storage));
}

bale_status bale_ensemble_begin(bale_ensemble *ensemble, const bale_model *model, bale_swarm_options options,
                                bale_swarm *const *members, size_t count)
{
    const size_t size = members[0]->size;
    *ensemble = (bale_ensemble){.members = members, .count = count};
    for (size_t i = 0; i < count * size; i++) {
        const bale_binding *own = &members[i / size]->binding;
        ensemble->ids[i] = own->first_id + i % size;
        ensemble->keys[i] = bale_branch_key(0, own->seed);
        ensemble->values[i] = own->values;
        ensemble->values_differ |= !have_same_values(own, &members[0]->binding);
    }
    options.first_id = 0;
    bale_binding binding;
    bale_status status = bale_bind(model, &options, &binding);
    if (status == BALE_OK) {
        binding.ensemble = ensemble;
        binding.native = ensemble->values_differ ? NULL : binding.native; /* which takes a bound value for one number */
        binding.end_turtle = count * size;
        bale_divide_swarm(&binding, 0, false);
        status = bale_swarm_allocate(&binding, &ensemble->joint);
    }
    bale_binding_free(&binding);
    BALE_TRY(status);
    for (size_t i = 0; i < count; i++)
        copy_turtles(ensemble->joint, i * size, members[i], 0, size);
    ensemble->joint->step = members[0]->step;
    bale_swarm_reindex(ensemble->joint);
    return BALE_OK;
}

void bale_ensemble_update_members(const bale_ensemble *ensemble)
{
    for (size_t i = 0; i < ensemble->count; i++) {
        bale_swarm *member = ensemble->members[i];
        copy_turtles(member, 0, ensemble->joint, i * member->size, member->size);
        member->step = ensemble->joint->step;
        bale_swarm_reindex(member);
    }
}

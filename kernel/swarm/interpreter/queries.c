/* The instructions that read tables, grids, hulls and solids. Those about solids go a turtle at a time. */
#include "swarm/interpreter/execution.h"

#include "geom/columns.h"
#include "geom/convex.h"
#include "simd/stream.h"
#include "swarm/sets/solids.h"

static void locate(const bale_machine *machine, const bale_instruction *instruction)
{
    const bale_binding *binding = machine->binding;
    const bale_solid *solid = &binding->data.solids[instruction->immediate];
    for (size_t i = 0; i < machine->view.count; i++) {
        double point[3];
        for (size_t k = 0; k < 3; k++) {
            const bale_column part = bale_operand(machine, instruction, k);
            point[k] = bale_real_get(part.data, machine->precision, i & part.wrap);
        }
        size_t member = 0;
        double row = -1;
        if (bale_is_in_solid(&binding->walls, solid, point, &member))
            row = solid->set && solid->set->rounds ? solid->set->rows[member] : 0;
        bale_real_set(bale_operand(machine, instruction, 3).data, machine->precision, i, row);
    }
}

static bale_status draw_points(const bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    const bale_binding *binding = machine->binding;
    const bale_node *node = &binding->syntax->nodes[instruction->immediate];
    const bale_column mask = bale_operand(machine, instruction, 0);
    for (size_t i = 0; i < machine->view.count; i++) {
        double point[3] = {0};
        if (bale_real_get(mask.data, machine->precision, i & mask.wrap) != 0)
            BALE_TRY(bale_draw_point(
                binding, node, bale_point_key(bale_key_in(e, i), node->site, e->loop->index, bale_id_in(machine, i)),
                point));
        for (size_t k = 0; k < 3; k++)
            bale_real_set(bale_operand(machine, instruction, 1 + k).data, machine->precision, i, point[k]);
    }
    return BALE_OK;
}

static void measure_distance(const bale_machine *machine, const bale_instruction *instruction)
{
    const bale_shape *hulls[2];
    for (size_t i = 0; i < 2; i++) {
        const uint32_t number = (uint32_t)(instruction->immediate >> 32 * i);
        hulls[i] = number ? machine->binding->shapes[number - 1] : NULL;
    }
    bale_convex_kernels_for(machine->binding->backend, machine->precision)
        ->separate(hulls, BALE_FIND_DISTANCE, machine->view.registers, instruction->operands, machine->view.count);
}

void bale_execute_query(const bale_execution *e, const bale_instruction *instruction)
{
    bale_machine *machine = e->machine;
    const bale_tile_view *view = &machine->view;
    switch (instruction->opcode) {
    case BALE_OP_LOOK_UP:
        bale_column_kernels_for(machine->binding->backend, machine->precision)
            ->look_up(view->registers[instruction->operands[0]], view->registers[instruction->operands[1]],
                      view->registers[instruction->operands[2]].data, bale_lanes_for(machine, instruction));
        break;
    case BALE_OP_SAMPLE: {
        bale_grid_reader *grid =
            &machine->binding->data.inputs[instruction->immediate / 2].grids[instruction->immediate % 2];
        bale_machine_fail(machine,
                          machine->data_kernels->sample(grid, view->registers, instruction->operands, view->count));
        break;
    }
    case BALE_OP_CONVEX_DISTANCE: measure_distance(machine, instruction); break;
    case BALE_OP_LOCATE: locate(machine, instruction); break;
    default: bale_machine_fail(machine, draw_points(e, instruction)); break;
    }
}

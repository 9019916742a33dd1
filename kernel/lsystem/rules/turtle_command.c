#include "lsystem/rules/turtle_command.h"

#include "ir/rule_program.h"
#include "lsystem/rules/double_double.h"

static bale_turtle_command turn(const bale_system *system, bale_meaning meaning, bool has_parameter)
{
    const bool around = meaning == BALE_TURN_AROUND;
    const bool backward = meaning == BALE_TURN_RIGHT || meaning == BALE_TURN_DOWN || meaning == BALE_ROLL_RIGHT;
    bale_turtle_command command = {.opcode = BALE_TURTLE_TURN,
                                   .from = meaning >= BALE_ROLL_LEFT && !around ? BALE_LEFT : BALE_HEADING,
                                   .to = meaning >= BALE_TURN_UP && !around ? BALE_UP : BALE_LEFT,
                                   .reads = has_parameter && !around,
                                   .value = backward ? -1 : 1};
    if (command.reads)
        return command;
    bale_double_double cosine;
    bale_double_double sine;
    bale_double_double_sincos(around ? 180 : command.value * system->angle, around ? 1 : system->angle_divisor, &cosine,
                              &sine);
    command.cosine = cosine.high;
    command.sine = sine.high;
    return command;
}

static bale_turtle_command forward(bale_meaning meaning, bool has_parameter, bool has_polygons)
{
    const bool marks_vertex = has_polygons && meaning != BALE_DRAW_ONLY && meaning != BALE_MOVE_ONLY;
    return (bale_turtle_command){
        .opcode = BALE_TURTLE_FORWARD,
        .record = (uint8_t)((bale_draws(meaning) ? BALE_RECORD_DRAW : BALE_RECORD_MOVE) + marks_vertex),
        .reads = has_parameter,
        .value = meaning == BALE_DRAW_BACK ? -1 : 1};
}

static bale_turtle_command change(bale_turtle_opcode sets, double step, bool has_parameter)
{
    if (has_parameter)
        return (bale_turtle_command){.opcode = (uint8_t)sets, .reads = true, .value = 1};
    return (bale_turtle_command){.opcode = (uint8_t)(step != 0 ? sets + 1 : BALE_TURTLE_NOTHING),
                                 .value = bale_round_f32(step)};
}

bale_turtle_command bale_turtle_command_of(const bale_system *system, uint32_t signature, bool has_polygons)
{
    const bale_meaning meaning = bale_meaning_of(system->grammar, signature);
    const uint32_t arity = system->grammar->signatures[signature].arity;
    if (meaning >= BALE_DRAW && meaning <= BALE_DRAW_BACK)
        return forward(meaning, arity, has_polygons);
    if (meaning >= BALE_TURN_LEFT && meaning <= BALE_TURN_AROUND)
        return turn(system, meaning, arity);
    if (meaning >= BALE_SPHERE && meaning <= BALE_SURFACE)
        return (bale_turtle_command){.opcode = BALE_TURTLE_SHAPE, .record = BALE_RECORD_SHAPE};
    if (meaning >= BALE_ORIENT && meaning <= BALE_LOWER_TROPISM)
        return (bale_turtle_command){.opcode = BALE_TURTLE_STEER};
    switch (meaning) {
    case BALE_JUMP: return (bale_turtle_command){.opcode = BALE_TURTLE_JUMP, .record = BALE_RECORD_MOVE};
    case BALE_PUSH: return (bale_turtle_command){.opcode = BALE_TURTLE_PUSH};
    case BALE_POP: return (bale_turtle_command){.opcode = BALE_TURTLE_POP};
    case BALE_OPEN_POLYGON: return (bale_turtle_command){.opcode = BALE_TURTLE_POLYGON, .record = BALE_RECORD_OPEN};
    case BALE_CLOSE_POLYGON: return (bale_turtle_command){.opcode = BALE_TURTLE_POLYGON, .record = BALE_RECORD_CLOSE};
    case BALE_VERTEX:
        return (bale_turtle_command){.opcode = has_polygons ? BALE_TURTLE_POLYGON : BALE_TURTLE_NOTHING,
                                     .record = BALE_RECORD_VERTEX};
    case BALE_WIDER: return change(BALE_TURTLE_SET_WIDTH, system->width_step, arity);
    case BALE_THINNER: return change(BALE_TURTLE_SET_WIDTH, -system->width_step, arity);
    case BALE_NEXT_COLOR: return change(BALE_TURTLE_SET_COLOR, system->color_step, arity);
    case BALE_PREVIOUS_COLOR: return change(BALE_TURTLE_SET_COLOR, -system->color_step, arity);
    case BALE_LEVEL: return (bale_turtle_command){.opcode = BALE_TURTLE_LEVEL};
    case BALE_SET_ELASTICITY:
        if (arity == 0)
            return (bale_turtle_command){.opcode = BALE_TURTLE_ADD_ELASTICITY,
                                         .value = bale_round_f32(system->elasticity_step)};
        return (bale_turtle_command){
            .opcode = BALE_TURTLE_ELASTICITY, .reads = true, .parameter = (uint8_t)(arity - 1), .value = 1};
    case BALE_UNSUPPORTED: return (bale_turtle_command){.opcode = BALE_TURTLE_REFUSE};
    default: return (bale_turtle_command){.opcode = BALE_TURTLE_NOTHING};
    }
}

bale_status bale_refuse_module(const bale_system *system, const bale_module *module)
{
    const bale_source *source = &system->grammar->source;
    const bale_letter *letter = &system->grammar->letters[module->letter];
    if (letter->meaning == BALE_UNSUPPORTED)
        return bale_source_fail(source, module->at, "'%s' would change the drawing, and is not supported",
                                letter->name);
    return bale_source_fail(source, module->at,
                            "in the derived string, a '%s' such as this has a parameter that is not finite",
                            letter->name);
}

/* A string does not keep where each module came from, so this names the first in the text that could be at fault. */
bale_status bale_refuse_signature(const bale_system *system, uint32_t signature)
{
    const bale_grammar *grammar = system->grammar;
    const bool unsupported = bale_meaning_of(grammar, signature) == BALE_UNSUPPORTED;
    const bale_turtle_command command = bale_turtle_command_of(system, signature, false);
    const bale_module *first = NULL;
    for (uint32_t number = 0; number <= grammar->rule_count; number++) {
        const bale_range successor = bale_rule_numbered(grammar, number)->successor;
        for (const bale_module *m = grammar->modules + successor.first; m < grammar->modules + successor.end; m++)
            if (m->signature == signature && (!first || m < first) &&
                (unsupported || bale_reads_all(&command) ||
                 bale_varies(grammar, grammar->arguments[m->arguments.first + command.parameter])))
                first = m;
    }
    return bale_refuse_module(system, first ? first : grammar->modules);
}

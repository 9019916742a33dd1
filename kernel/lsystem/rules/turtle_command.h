/* A module's meaning, decoded once for each signature. Draw records are described in batched/records.h. */
#ifndef BALE_LSYSTEM_RULES_TURTLE_COMMAND_H
#define BALE_LSYSTEM_RULES_TURTLE_COMMAND_H

#include "lsystem/rules/system.h"

typedef enum {
    BALE_TURTLE_NOTHING,
    BALE_TURTLE_TURN,
    BALE_TURTLE_LEVEL,
    BALE_TURTLE_ELASTICITY,
    BALE_TURTLE_ADD_ELASTICITY,
    BALE_TURTLE_PUSH,
    BALE_TURTLE_POP,
    /* The next two leave a draw record. */
    BALE_TURTLE_FORWARD,
    BALE_TURTLE_RECORD,
    BALE_TURTLE_REFUSE
} bale_turtle_opcode;

/* The first four have a point, and the last four a number. */
typedef enum {
    BALE_RECORD_DRAW,
    BALE_RECORD_DRAW_TO_VERTEX,
    BALE_RECORD_MOVE,
    BALE_RECORD_MOVE_TO_VERTEX,
    BALE_RECORD_VERTEX,
    BALE_RECORD_OPEN,
    BALE_RECORD_CLOSE,
    BALE_RECORD_SET_WIDTH,
    BALE_RECORD_ADD_WIDTH,
    BALE_RECORD_SET_COLOR,
    BALE_RECORD_ADD_COLOR
} bale_record_kind;

/* A pose is its heading, left and up, and then its position, as in a placement. */
enum { BALE_HEADING = 0, BALE_LEFT = 3, BALE_UP = 6, BALE_POSITION = 9, BALE_POSE_NUMBERS = 12 };

typedef struct {
    uint8_t opcode, record;
    uint8_t from, to; /* a turn swings the one axis toward the other */
    bool reads;       /* a parameter, times `value`, in place of `value` */
    uint8_t parameter;
    double value;
    double cosine, sine; /* of a turn that reads none */
} bale_turtle_command;

bale_turtle_command bale_turtle_command_of(const bale_system *system, uint32_t signature, bool has_polygons);

/* For a module that is not supported, or whose parameter is not finite. */
bale_status bale_refuse_module(const bale_system *system, const bale_module *module);
bale_status bale_refuse_signature(const bale_system *system, uint32_t signature);

/* Whether it sets, or adds to, what a kind of draw record sets. */
static inline bool bale_changes(const bale_turtle_command *command, bale_record_kind sets)
{
    return command->opcode == BALE_TURTLE_RECORD && (command->record == sets || command->record == sets + 1);
}

static inline bool bale_draws_segment(const bale_turtle_command *command)
{
    return command->opcode == BALE_TURTLE_FORWARD && command->record <= BALE_RECORD_DRAW_TO_VERTEX;
}

#endif

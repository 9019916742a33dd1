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
    BALE_TURTLE_STEER, /* this, a jump and a shape read all their parameters, and only the scalar turtle has them */
    BALE_TURTLE_PUSH,
    BALE_TURTLE_POP,
    /* The rest show in a drawing even if nothing follows them. The first four leave a draw record. */
    BALE_TURTLE_FORWARD,
    BALE_TURTLE_POLYGON,
    BALE_TURTLE_JUMP,
    BALE_TURTLE_SHAPE,
    BALE_TURTLE_SET_WIDTH,
    BALE_TURTLE_ADD_WIDTH,
    BALE_TURTLE_SET_COLOR,
    BALE_TURTLE_ADD_COLOR,
    BALE_TURTLE_REFUSE,
    BALE_TURTLE_SUBTREE /* only in a batch's script */
} bale_turtle_opcode;

/* The first four have a point. */
typedef enum {
    BALE_RECORD_DRAW,
    BALE_RECORD_DRAW_TO_VERTEX,
    BALE_RECORD_MOVE,
    BALE_RECORD_MOVE_TO_VERTEX,
    BALE_RECORD_VERTEX,
    BALE_RECORD_CLOSE,
    BALE_RECORD_OPEN,
    BALE_RECORD_SHAPE /* a sphere, a disc or a surface */
} bale_record_kind;

/* A pose is its heading, left and up, and then its position, as in a placement. */
enum { BALE_HEADING = 0, BALE_LEFT = 3, BALE_UP = 6, BALE_POSITION = 9, BALE_POSE_NUMBERS = 12 };

enum { BALE_MOST_READ = 6 }; /* of a module's parameters, by the turtle */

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

/* Whether it sets, or adds to, what that opcode sets. */
static inline bool bale_changes(const bale_turtle_command *command, bale_turtle_opcode sets)
{
    return command->opcode == sets || command->opcode == sets + 1;
}

static inline bool bale_leaves_record(const bale_turtle_command *command)
{
    return command->opcode >= BALE_TURTLE_FORWARD && command->opcode <= BALE_TURTLE_SHAPE;
}

static inline bool bale_reads_all(const bale_turtle_command *command)
{
    return command->opcode == BALE_TURTLE_STEER || command->opcode == BALE_TURTLE_JUMP ||
           command->opcode == BALE_TURTLE_SHAPE;
}

/* A vertex, which may be outside any polygon, is not known to have a depth until it is laid out. */
static inline bool bale_has_depth(const bale_turtle_command *command)
{
    return bale_leaves_record(command) && (command->record < BALE_RECORD_MOVE || command->record >= BALE_RECORD_OPEN);
}

static inline bool bale_draws_segment(const bale_turtle_command *command)
{
    return command->opcode == BALE_TURTLE_FORWARD && command->record <= BALE_RECORD_DRAW_TO_VERTEX;
}

#endif

/* The instruction set. An instruction acts on a whole tile of turtles. */
#ifndef BALE_IR_INSTRUCTION_H
#define BALE_IR_INSTRUCTION_H

#include "geom/operations.h"

/* Opcodes below BALE_OPERATION_COUNT are the operations of geom/operations.h. */
typedef enum {
    BALE_OP_NOTHING = BALE_OPERATION_COUNT,
    BALE_OP_CONSTANT,
    BALE_OP_INPUT, /* number `immediate` of those bound to the program */
    BALE_OP_ID,
    BALE_OP_STEP,
    BALE_OP_TIME,
    BALE_OP_ITERATION,       /* of the innermost loop, from 1 */
    BALE_OP_DRAW,            /* a `variate` from site `immediate`, shaped by two inputs: see bale_variate */
    BALE_OP_HULL_SUPPORT,    /* of shape `immediate` */
    BALE_OP_CONVEX_DISTANCE, /* as in geom/convex.h. Each half of `immediate` is a hull's shape from 1, or 0. */
    BALE_OP_TABLE,           /* the model's input number `immediate` */
    BALE_OP_LOOK_UP,         /* a TABLE, and the number of a cell */
    BALE_OP_SAMPLE,       /* a point and a time, in a grid: `immediate` is twice its input, plus 1 if the time counts */
    BALE_OP_LOCATE,       /* the row of solid `immediate` that a point is in, or -1 */
    BALE_OP_RANDOM_POINT, /* for the lanes of a mask, in the solid of node `immediate` */
    BALE_OP_LOAD,         /* from `column` */
    /* From here on, instructions have effects and stay where they are. */
    BALE_OP_STORE,      /* to `column` */
    BALE_OP_RECORD,     /* a mask, three numbers and a weight, for statistic `immediate` */
    BALE_OP_STOP,       /* the lanes of a mask, which if `immediate` is 1 have left a flow */
    BALE_OP_MOTION,     /* see bale_motion */
    BALE_OP_SWEPT_MOVE, /* a `move` among walls: a mask and a vector */
    /* Resumes the moves that wait at walls whose blocks draw, or if `immediate` is 0 at the other walls. It ends their
     * loop if none has to wait again. */
    BALE_OP_RESUME,
    BALE_OP_REFUSE, /* statement `immediate`, which would steer a `move` by a heading that is not along it */
    /* Refuses an index for the lanes of a mask. `immediate` is twice its node, plus 1 for a column's. */
    BALE_OP_CHECK_INDEX,
    BALE_OP_JUMPED, /* the lanes of a mask have moved with no regard to walls */
    /* From here on, they are control flow. */
    BALE_OP_IF, /* skips to its END_IF unless some lane of the input is not zero; see ir/packing.h for `immediate` */
    BALE_OP_IF_EVERY, /* the same, unless the iteration is a multiple of `immediate`, a power of two */
    BALE_OP_END_IF,
    BALE_OP_STEPS,  /* loops over the steps that the caller asks for */
    BALE_OP_REPEAT, /* loops as often as its input's largest lane says, or else bound value `immediate` */
    BALE_OP_HITS,   /* loops while any turtle waits at a wall, in move number `immediate` */
    BALE_OP_LEAVE_UNLESS,
    BALE_OP_END_LOOP, /* a loop also ends when no turtle is live */
    BALE_OP_RETURN,
    BALE_OP_NATIVE /* runs region `immediate` of ir/emit.h, in place of all up to its partner */
} bale_opcode;

/* The columns of a turtle's state. Vars follow, then the lets that are assigned to. */
enum {
    BALE_COLUMN_POSITION = 0,
    BALE_COLUMN_HEADING = 3,
    BALE_COLUMN_LEFT = 6,
    BALE_COLUMN_UP = 9,
    BALE_POSE_COLUMNS = 12,
    BALE_COLUMN_TRAVELLED = BALE_POSE_COLUMNS,
    BALE_COLUMN_WRAPS, /* `unwrapped` less the position */
    BALE_COLUMN_STOPPED = BALE_COLUMN_WRAPS + 3,
    BALE_COLUMN_STOP_STEP,
    BALE_COLUMN_STOP_TIME,
    /* The rest are the machine's own, and last only while it has the tile. */
    BALE_COLUMN_LIVE, /* 0 for stopped turtles, and for the lanes past the last */
    /* A move that waits for a wall's block. */
    BALE_COLUMN_HIT_WALL,  /* its number from 1, or 0 */
    BALE_COLUMN_HIT_BLOCK, /* the same, of the wall whose block it is */
    BALE_COLUMN_HIT_NORMAL,
    BALE_COLUMN_HIT_DIRECTION = BALE_COLUMN_HIT_NORMAL + 3,
    BALE_COLUMN_HIT_REST = BALE_COLUMN_HIT_DIRECTION + 3,
    BALE_COLUMN_HIT_SENSE,
    BALE_COLUMN_HIT_BOUNCES, /* whether the block has said so */
    BALE_COLUMN_HIT_HALTS,
    BALE_COLUMN_HIT_COUNT,
    BALE_COLUMN_HIT_STALLS,
    BALE_COLUMN_HIT_MEMBER, /* of a set, as in vhit */
    BALE_COLUMN_HIT_INDEX,
    BALE_COLUMN_VARS
};

typedef enum { BALE_NO_TURN, BALE_YAW, BALE_PITCH, BALE_ROLL } bale_turn;
typedef enum { BALE_NO_FORWARD, BALE_FORWARD_FIRST, BALE_FORWARD_LAST } bale_forward_order;

/* Up to two turns about different axes and a move along the heading, in one pass over the pose. */
typedef struct {
    uint8_t turns[2];   /* bale_turn */
    uint8_t forward;    /* bale_forward_order */
    bool in_degrees[2]; /* whether a turn's first operand is its angle, and not its cosine and sine */
    bool masked;
    bool guarded; /* its move may meet a wall */
    bool steady;  /* its loop has nothing else, but for renormalising every `immediate` iterations */
} bale_motion;

enum { BALE_MOTION_MASK, BALE_MOTION_DISTANCE, BALE_MOTION_ANGLES, BALE_MOTION_OPERANDS = BALE_MOTION_ANGLES + 4 };

/* In a swarm, a draw's inputs never change, and are: lo and hi; mean and standard deviation; mean.
 * In a rule they are a scale and an offset, which may differ between lanes. Only rules have a CHANCE, which is
 * bale_chance_unit. */
typedef enum { BALE_UNIFORM, BALE_NORMAL, BALE_EXPONENTIAL, BALE_CHANCE } bale_variate;

typedef struct {
    uint8_t opcode;
    uint8_t input_count, output_count;
    uint8_t variate;
    bool shared; /* the same in every lane, so one vector of it is enough */
    bale_motion motion;
    uint32_t column;    /* of a LOAD or a STORE; in one that can stop a turtle, how many columns there are */
    uint32_t partner;   /* the other end of an IF or a loop */
    uint32_t loop;      /* the start of the innermost loop around this, or 0 */
    uint32_t last_read; /* in a program: the last instruction that reads any of its outputs, unless they are columns */
    uint64_t immediate;
    uint32_t operands[BALE_MAX_INPUTS + BALE_MAX_OUTPUTS]; /* inputs, then outputs: values at first, then registers */
} bale_instruction;

static inline bool bale_has_effect(const bale_instruction *instruction) { return instruction->opcode >= BALE_OP_STORE; }

static inline bool bale_is_control(const bale_instruction *instruction) { return instruction->opcode >= BALE_OP_IF; }

static inline bool bale_meets_walls(const bale_instruction *instruction)
{
    return instruction->opcode == BALE_OP_SWEPT_MOVE || instruction->opcode == BALE_OP_RESUME ||
           instruction->motion.guarded;
}

/* For a column of the pose. */
static inline bool bale_motion_changes(bale_motion motion, uint32_t column)
{
    static const bale_turn turn_about[] = {BALE_NO_TURN, BALE_ROLL, BALE_PITCH, BALE_YAW};
    if (column < BALE_COLUMN_HEADING)
        return motion.forward;
    return motion.turns[1] || (motion.turns[0] && motion.turns[0] != turn_about[column / 3]);
}

typedef struct {
    uint32_t first, end;
} bale_column_range;

static inline bale_column_range bale_columns_written(const bale_instruction *instruction)
{
    if (instruction->opcode == BALE_OP_STORE)
        return (bale_column_range){instruction->column, instruction->column + 1};
    if (instruction->opcode == BALE_OP_STOP)
        return (bale_column_range){BALE_COLUMN_STOPPED, BALE_COLUMN_LIVE + 1};
    if (bale_meets_walls(instruction))
        return (bale_column_range){0, BALE_COLUMN_VARS};
    if (instruction->opcode == BALE_OP_MOTION)
        return (bale_column_range){instruction->motion.forward ? BALE_COLUMN_POSITION : BALE_COLUMN_HEADING,
                                   instruction->motion.turns[0] ? BALE_POSE_COLUMNS : BALE_COLUMN_HEADING};
    return (bale_column_range){0, 0};
}

/* The columns that it reads or writes. One that can stop a turtle reads all of them, up to `column`. */
static inline bale_column_range bale_columns_used(const bale_instruction *instruction)
{
    if (instruction->opcode == BALE_OP_LOAD)
        return (bale_column_range){instruction->column, instruction->column + 1};
    if (instruction->opcode == BALE_OP_STOP || bale_meets_walls(instruction))
        return (bale_column_range){0, instruction->column};
    if (instruction->opcode == BALE_OP_JUMPED || instruction->opcode == BALE_OP_MOTION)
        return (bale_column_range){0, BALE_POSE_COLUMNS};
    return bale_columns_written(instruction);
}

#endif

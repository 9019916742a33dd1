/* What a turtle does at a module, in the terms that the walkers of strings and of batches share. */
#ifndef BALE_LSYSTEM_RULES_TURTLE_COMMAND_H
#define BALE_LSYSTEM_RULES_TURTLE_COMMAND_H

#include "lsystem/rules/system.h"

typedef enum {
    BALE_VERB_NOTHING,
    BALE_VERB_TURN,
    BALE_VERB_LEVEL,
    BALE_VERB_ELASTICITY,
    BALE_VERB_ADD_ELASTICITY,
    BALE_VERB_PUSH,
    BALE_VERB_POP,
    /* The next two leave a mark. */
    BALE_VERB_FORWARD,
    BALE_VERB_NOTE,
    BALE_VERB_REFUSE
} bale_verb;

/* The first four have a point, and the last four a number. */
typedef enum {
    BALE_MARK_DRAW,
    BALE_MARK_DRAW_TO_VERTEX,
    BALE_MARK_MOVE,
    BALE_MARK_MOVE_TO_VERTEX,
    BALE_MARK_VERTEX,
    BALE_MARK_OPEN,
    BALE_MARK_CLOSE,
    BALE_MARK_SET_WIDTH,
    BALE_MARK_ADD_WIDTH,
    BALE_MARK_SET_COLOR,
    BALE_MARK_ADD_COLOR
} bale_mark_kind;

/* A pose is its heading, left and up, and then its position, as in a placement. */
enum { BALE_HEADING = 0, BALE_LEFT = 3, BALE_UP = 6, BALE_POSITION = 9, BALE_POSE_NUMBERS = 12 };

typedef struct {
    uint8_t verb, mark;
    uint8_t from, to; /* a turn swings the one axis toward the other */
    bool reads;       /* a parameter, times `value`, in place of `value` */
    uint8_t parameter;
    double value;
    double cosine, sine; /* of a turn that reads none */
} bale_deed;

bale_deed bale_deed_of(const bale_system *system, uint32_t form, bool has_polygons);

/* For one that is not supported, or whose parameter is not finite. */
bale_status bale_refuse_module(const bale_system *system, const bale_module *module);
bale_status bale_refuse_form(const bale_system *system, uint32_t form);

/* Whether it sets, or adds to, what a kind of mark sets. */
static inline bool bale_changes(const bale_deed *deed, bale_mark_kind sets)
{
    return deed->verb == BALE_VERB_NOTE && (deed->mark == sets || deed->mark == sets + 1);
}

static inline bool bale_draws_segment(const bale_deed *deed)
{
    return deed->verb == BALE_VERB_FORWARD && deed->mark <= BALE_MARK_DRAW_TO_VERTEX;
}

#endif

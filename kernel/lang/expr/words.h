/* The words of expressions, which are their operators, constants and functions; their types; and hints for a word that
 * bale lacks. */
#ifndef BALE_LANG_EXPR_WORDS_H
#define BALE_LANG_EXPR_WORDS_H

#include "base/source.h"
#include "base/text.h"

#include <stdbool.h>
#include <string.h>

typedef enum {
    BALE_OPERATOR,
    BALE_CONSTANT,
    BALE_STATE,
    BALE_FUNCTION,
    BALE_RANDOM, /* a function that draws */
    BALE_SENSE,  /* one that reads the turtle */
    BALE_SHAPE   /* one that makes a shape */
} bale_word_kind;

/* X(NAME, spelling, kind, signatures). A signature is arguments:result, in which n is a number, d a number that is
 * in degrees, v a vector, t a table and g a grid. The shapes are p a plane, b a box, s a sphere, c a cylinder, h a
 * hull, S spheres, C cylinders and m a mesh. l is a list of vertices, f the free space, and * anything. All the
 * signatures of one word take the same number of arguments. */
#define BALE_WORDS(X) \
    X(LITERAL, "", OPERATOR, ":n") \
    X(NAME, "", OPERATOR, ":n")       /* the user's: it has its symbol's type */ \
    X(CALL, "", OPERATOR, ":n")       /* runs an inlined function, whose nodes follow it */ \
    X(ARGUMENT, "", OPERATOR, "*:n")  /* a value of the caller's, within the function */ \
    X(RESULT, "", OPERATOR, "*:n")    /* of a CALL */ \
    X(TABULATED, "", OPERATOR, "n:n") /* that number of a grammar's table */ \
    X(NEGATE, "-", OPERATOR, "n:n v:v") \
    X(ADD, "+", OPERATOR, "nn:n vv:v") \
    X(SUBTRACT, "-", OPERATOR, "nn:n vv:v") \
    X(MULTIPLY, "*", OPERATOR, "nn:n nv:v vn:v") \
    X(DIVIDE, "/", OPERATOR, "nn:n vn:v") \
    X(POWER, "^", OPERATOR, "nn:n") \
    X(LESS, "<", OPERATOR, "nn:n") \
    X(LESS_EQUAL, "<=", OPERATOR, "nn:n") \
    X(GREATER, ">", OPERATOR, "nn:n") \
    X(GREATER_EQUAL, ">=", OPERATOR, "nn:n") \
    X(EQUAL, "==", OPERATOR, "nn:n vv:n") \
    X(NOT_EQUAL, "!=", OPERATOR, "nn:n vv:n") \
    X(AND, "and", OPERATOR, "nn:n") \
    X(OR, "or", OPERATOR, "nn:n") \
    X(NOT, "not", OPERATOR, "n:n") \
    X(PART_X, "x", OPERATOR, "v:n") \
    X(PART_Y, "y", OPERATOR, "v:n") \
    X(PART_Z, "z", OPERATOR, "v:n") \
    X(FIRST_VERTEX, "hull", OPERATOR, "v:l") \
    X(NEXT_VERTEX, "hull", OPERATOR, "vl:l") \
    X(VERTEX_FILE, "hull", OPERATOR, ":l") \
    X(TABLE, "table", OPERATOR, ":t") \
    X(COLUMN, ".", OPERATOR, "t:t") \
    X(ENTRY, "[ ]", OPERATOR, "tn:n") /* or a vector */ \
    X(CELL, "[ ]", OPERATOR, "tnn:n") \
    X(GRID, "grid", OPERATOR, ":g") \
    X(SAMPLE, "a grid", OPERATOR, "gv:n") /* or a vector, like the next two */ \
    X(SAMPLE_AT, "a grid", OPERATOR, "gvn:n") \
    X(FLOW, "a grid", OPERATOR, "gvn:n") /* one of those, by whether the grid has a time */ \
    X(TIMESTEP, "", OPERATOR, ":n") \
    X(FREE, "free", CONSTANT, ":f") \
    X(PI, "pi", CONSTANT, ":n") \
    X(POS, "pos", STATE, ":v") \
    X(HEADING, "heading", STATE, ":v") \
    X(LEFT, "left", STATE, ":v") \
    X(UP, "up", STATE, ":v") \
    X(UNWRAPPED, "unwrapped", STATE, ":v") \
    X(ID, "id", STATE, ":n") \
    X(STEP, "step", STATE, ":n") \
    X(TIME, "time", STATE, ":n") \
    X(STOPPED, "stopped", STATE, ":n") \
    X(TRAVELLED, "travelled", STATE, ":n") \
    X(HIT_NORMAL, "hit_normal", STATE, ":v") \
    X(HIT_DIRECTION, "hit_direction", STATE, ":v") \
    X(HIT_INDEX, "hit_index", STATE, ":n") \
    X(SELECT, "select", FUNCTION, "nnn:n nvv:v") \
    X(ABS, "abs", FUNCTION, "n:n") \
    X(SQRT, "sqrt", FUNCTION, "n:n") \
    X(EXP, "exp", FUNCTION, "n:n") \
    X(LOG, "log", FUNCTION, "n:n") \
    X(FLOOR, "floor", FUNCTION, "n:n") \
    X(CEIL, "ceil", FUNCTION, "n:n") \
    X(ROUND, "round", FUNCTION, "n:n") \
    X(SIGN, "sign", FUNCTION, "n:n") \
    X(LOG10, "log10", FUNCTION, "n:n") \
    X(LOG1P, "log1p", FUNCTION, "n:n") \
    X(EXPM1, "expm1", FUNCTION, "n:n") \
    X(TANH, "tanh", FUNCTION, "n:n") \
    X(ERF, "erf", FUNCTION, "n:n") \
    X(MOD, "mod", FUNCTION, "nn:n") \
    X(MIN, "min", FUNCTION, "nn:n") \
    X(MAX, "max", FUNCTION, "nn:n") \
    X(CLAMP, "clamp", FUNCTION, "nnn:n") \
    X(SIN, "sin", FUNCTION, "d:n") \
    X(COS, "cos", FUNCTION, "d:n") \
    X(TAN, "tan", FUNCTION, "d:n") \
    X(ASIN, "asin", FUNCTION, "n:d") \
    X(ACOS, "acos", FUNCTION, "n:d") \
    X(ATAN, "atan", FUNCTION, "n:d") \
    X(ATAN2, "atan2", FUNCTION, "nn:d") \
    X(DEGREES, "degrees", FUNCTION, "n:n") \
    X(RADIANS, "radians", FUNCTION, "d:n") \
    X(VEC, "vec", FUNCTION, "nnn:v") \
    X(DOT, "dot", FUNCTION, "vv:n") \
    X(CROSS, "cross", FUNCTION, "vv:v") \
    X(LENGTH, "length", FUNCTION, "v:n") \
    X(DISTANCE, "distance", FUNCTION, "vv:n") \
    X(NORMALIZE, "normalize", FUNCTION, "v:v") \
    X(DIRECTION_TO, "direction_to", FUNCTION, "vv:v") \
    X(ANGLE, "angle", FUNCTION, "vv:d") \
    X(SIGNED_ANGLE, "signed_angle", FUNCTION, "vvv:d") \
    X(PROJECT, "project", FUNCTION, "vv:v") \
    X(BOUNCE, "bounce", FUNCTION, "vv:v") \
    X(TRIANGLE_NORMAL, "triangle_normal", FUNCTION, "vvv:v") \
    X(TRIANGLE_AREA, "triangle_area", FUNCTION, "vvv:n") \
    X(FRESNEL, "fresnel", FUNCTION, "nn:n") \
    X(REFRACT, "refract", FUNCTION, "vvn:v") \
    X(ROWS, "rows", FUNCTION, "t:n S:n C:n m:n") \
    X(COLUMNS, "columns", FUNCTION, "t:n") \
    X(INSIDE, "inside", FUNCTION, "pv:n bv:n sv:n cv:n hv:n Sv:n Cv:n mv:n fv:n") \
    X(WHICH, "which", FUNCTION, "Sv:n Cv:n") \
    X(SUPPORT, "support", FUNCTION, "bv:v sv:v hv:v") \
    X(SIGNED_DISTANCE, "signed_distance", FUNCTION, "pv:n") \
    X(SEES, "sees", SENSE, "vd:n") \
    X(CONVEX_DISTANCE, "convex_distance", SENSE, "bb:n bs:n bh:n sb:n ss:n sh:n hb:n hs:n hh:n") \
    X(PLANE, "plane", SHAPE, "vv:p") \
    X(BOX, "box", SHAPE, "vv:b") \
    X(SPHERE, "sphere", SHAPE, "vn:s") \
    X(CYLINDER, "cylinder", SHAPE, "vvn:c") \
    X(HULL, "hull", SHAPE, "l:h") \
    X(SPHERES, "spheres", SHAPE, ":S") \
    X(CYLINDERS, "cylinders", SHAPE, ":C") \
    X(MESH, "mesh", SHAPE, ":m") \
    X(UNIFORM, "uniform", RANDOM, "nn:n") \
    X(NORMAL, "normal", RANDOM, "nn:n") \
    X(EXPONENTIAL, "exponential", RANDOM, "n:n") \
    X(HENYEY_GREENSTEIN, "henyey_greenstein", RANDOM, "n:n") \
    X(RANDOM_DIRECTION, "random_direction", RANDOM, ":v") \
    X(RANDOM_POINT, "random_point", RANDOM, "b:v s:v c:v h:v S:v C:v m:v f:v")

typedef enum {
#define X(NAME, ...) BALE_WORD_##NAME,
    BALE_WORDS(X)
#undef X
        BALE_WORD_COUNT
} bale_word;

enum { BALE_MAX_ARGUMENTS = 3, BALE_SITES_PER_DRAW = 2, BALE_SITES_PER_POINT = 3 };

typedef struct {
    const char *spelling;
    bale_word_kind kind;
    const char *signatures;
} bale_word_info;

extern const bale_word_info bale_words[BALE_WORD_COUNT];

static inline bool bale_is_value_type(char type) { return type == 'n' || type == 'v'; }
static inline bool bale_is_shape_type(char type) { return strchr("pbschSCm", type) != NULL; }

/* "a number", for a letter of a signature. */
const char *bale_type_name(char type);

static inline bool bale_word_draws(bale_word word) { return bale_words[word].kind == BALE_RANDOM; }

static inline bool bale_word_compares(bale_word word) { return word >= BALE_WORD_LESS && word <= BALE_WORD_NOT_EQUAL; }

size_t bale_word_arity(bale_word word);

/* The letter of the type that a shape's word makes, or of any other's first result. */
static inline char bale_shape_type(bale_word word) { return bale_words[word].signatures[bale_word_arity(word) + 1]; }

/* The function (or else the constant or state) that a span spells, or BALE_WORD_COUNT. */
bale_word bale_find_word(const bale_source *source, bale_span at, bool function);
void bale_offer_words(bale_spelling *spelling, bool functions);

/* A short name is offered only for its own letters in another order: sinh is not a misspelling of sin. */
void bale_offer_function(bale_spelling *spelling, const char *name);

typedef enum { BALE_AS_SETTING, BALE_AS_COMMAND, BALE_AS_FUNCTION, BALE_AS_NAME } bale_word_use;

/* "; " and what bale has in place of another language's word, or NULL. */
const char *bale_foreign_word_hint(const bale_source *source, bale_span at, bale_word_use use);

/* That hint, or else the nearest spelling, or else nothing. */
bale_phrase bale_word_hint(const bale_source *source, bale_span at, bale_word_use use, const bale_spelling *spelling);

#endif

/* An L-system, parsed. A rule is `left < predecessor > right : {before} condition {after} --> successor : weight`. "The
 * book" in this folder is The Algorithmic Beauty of Plants, and cpfg is the program of its authors.
 *
 * Expressions are nodes as in a swarm, so they lower to the same IR. Statements are gone: a variable stands for the
 * node that was last assigned to it, and an `if` is a SELECT of each variable that it assigns. */
#ifndef BALE_LANG_LSYSTEM_GRAMMAR_H
#define BALE_LANG_LSYSTEM_GRAMMAR_H

#include "lang/swarm/syntax.h"

#include <bale/grammar.h>

/* What the turtle does at a symbol. Several tests rely on this order. */
typedef enum {
    BALE_INERT,
    BALE_DRAW, /* and mark a polygon's vertex */
    BALE_DRAW_ONLY,
    BALE_MOVE, /* and mark a vertex */
    BALE_MOVE_ONLY,
    BALE_DRAW_BACK, /* as BALE_DRAW, by the negative of its length */
    BALE_TURN_LEFT,
    BALE_TURN_RIGHT,
    BALE_TURN_UP,
    BALE_TURN_DOWN,
    BALE_ROLL_LEFT,
    BALE_ROLL_RIGHT,
    BALE_TURN_AROUND,
    BALE_PUSH,
    BALE_POP,
    BALE_OPEN_POLYGON,
    BALE_CLOSE_POLYGON,
    BALE_VERTEX,
    BALE_WIDER, /* with an argument, these four set the value */
    BALE_THINNER,
    BALE_NEXT_COLOR,
    BALE_PREVIOUS_COLOR,
    BALE_LEVEL,          /* rolls until left is horizontal */
    BALE_SET_ELASTICITY, /* to its last argument, or with none a step higher */
    BALE_CUT,
    /* Fractint's. Its second heading turns by any angle. */
    BALE_SECOND_DRAW,
    BALE_SECOND_MOVE,
    BALE_SECOND_LEFT,
    BALE_SECOND_RIGHT,
    BALE_REVERSE,
    BALE_SCALE,
    BALE_PALETTE_SET,
    BALE_PALETTE_UP,
    BALE_PALETTE_DOWN,
    /* cpfg's that only the scalar turtle follows. */
    BALE_SPHERE,
    BALE_DISC,      /* in the plane of the heading and left */
    BALE_FLAT_DISC, /* in the plane z = 0 */
    BALE_SURFACE,
    BALE_JUMP,
    BALE_ORIENT,
    BALE_SAVE_FRAME,  /* for untwisting */
    BALE_SET_TROPISM, /* these three change the elasticity of one of the grammar's `tropisms` */
    BALE_RAISE_TROPISM,
    BALE_LOWER_TROPISM,
    BALE_QUERY_HEADING, /* in the order of a pose */
    BALE_QUERY_LEFT,
    BALE_QUERY_UP,
    BALE_QUERY_POSITION,
    /* cpfg's that bale does not draw, and those that it cannot follow. */
    BALE_DECORATION,
    BALE_UNSUPPORTED
} bale_meaning;

static inline bool bale_is_query(bale_meaning meaning)
{
    return meaning >= BALE_QUERY_HEADING && meaning <= BALE_QUERY_POSITION;
}

/* Polygons that all have as many corners. A vertex is along the turtle's heading, left and up. */
typedef struct {
    double (*vertices)[3];
    size_t vertex_count, corners;
    double end[3]; /* to which it moves the turtle */
} bale_surface;

enum { BALE_DISC_CORNERS = 32 };

typedef struct {
    char name[32];
    bale_meaning meaning;
    bool is_ignored; /* in contexts */
    bale_surface surface;
} bale_letter;

enum { BALE_MAX_PARAMETERS = 20, BALE_MAX_RULES = 30000, BALE_MAX_FORMALS = 200, BALE_MAX_GLOBALS = 200 };

/* A symbol with its number of parameters, which is what a pattern matches. */
typedef struct {
    uint32_t letter, arity;
} bale_signature;

/* Items [first, end) of one of the grammar's arrays. */
typedef struct {
    uint32_t first, end;
} bale_range;

typedef struct {
    uint32_t letter, signature;
    bale_span at;
    bale_range arguments; /* in a pattern, each is a name */
} bale_module;

typedef enum { BALE_PRODUCTION, BALE_DECOMPOSITION, BALE_HOMOMORPHISM, BALE_RULE_KINDS } bale_rule_kind;

typedef struct {
    bale_rule_kind kind;
    bale_span at;
    bale_range left, predecessor, right, successor;
    bale_expression condition, weight; /* empty if there is none */
    bale_range nodes;                  /* all of its own, each after those that it reads */
    uint32_t site;                     /* of the draw that its weight needs */
} bale_rule;

typedef enum { BALE_START, BALE_START_EACH, BALE_END_EACH, BALE_END, BALE_BLOCK_KINDS } bale_block_kind;

typedef struct {
    uint32_t global, node;
} bale_assignment;

/* Its nodes read the globals as they were before it. Each assignment then stores one, rounded to f32. */
typedef struct {
    bale_range nodes, assignments;
} bale_global_block;

/* A #define of a number, which stays a name so that it can be set after compiling. */
typedef struct {
    char *name;
    double value;
    bool is_fixed; /* an #if has read it */
} bale_define;

/* What a name stands for, which its node keeps in `site`. The node's `symbol` is the number of the define, of the
 * global, or of the formal: a parameter that the rule's pattern names. A variable is the node's first argument, rounded
 * to f32. A node `varies` if it depends on a random draw, or on any name but a define. */
enum { BALE_NAME_OF_DEFINE, BALE_NAME_OF_ARGUMENT, BALE_NAME_OF_GLOBAL, BALE_NAME_OF_VARIABLE };

/* The settings of a model. Their expressions never vary. */
typedef enum {
    BALE_KEY_DEPTH,
    BALE_KEY_DECOMPOSITION_DEPTH,
    BALE_KEY_HOMOMORPHISM_DEPTH,
    BALE_KEY_ANGLE,
    BALE_KEY_ANGLE_FACTOR,
    BALE_KEY_WIDTH,
    BALE_KEY_WIDTH_STEP,
    BALE_KEY_COLOR,
    BALE_KEY_COLOR_STEP,
    BALE_KEY_ELASTICITY,
    BALE_KEY_ELASTICITY_STEP,
    BALE_KEY_TROPISM_X,
    BALE_KEY_TROPISM_Y,
    BALE_KEY_TROPISM_Z,
    BALE_KEY_SEED,
    BALE_KEY_COUNT
} bale_key;

typedef struct {
    bale_expression value; /* empty where nothing sets it */
    const bale_source *source;
} bale_keyed_value;

enum { BALE_MAX_TROPISMS = 8 };

/* A `tropism:` or a `torque:`. */
typedef struct {
    bale_keyed_value direction[3], elasticity, angle, intensity, step;
    bool is_torque;
} bale_tropism_line;

struct bale_grammar {
    bale_source source, view; /* the view has no name if there is none */
    bale_dialect dialect;
    char *entry;
    bale_letter *letters;
    bale_signature *signatures;
    bale_module *modules;
    bale_expression *arguments;
    bale_node *nodes;
    bale_rule *rules;
    bale_define *defines;
    bale_assignment *assignments;
    double *table; /* of its functions */
    uint32_t table_size;
    char *view_with_functions; /* their files follow the view's text as comments; NULL if it has none */
    uint32_t letter_count, signature_count, module_count, argument_count, node_count, rule_count, define_count;
    uint32_t assignment_count, global_count; /* globals start at 0 */
    bale_rule axiom;                         /* it has only a successor, and nodes */
    bale_global_block blocks[BALE_BLOCK_KINDS];
    bale_keyed_value keys[BALE_KEY_COUNT];
    /* Those that act as in cpfg. One plain tropism of a model that was not written for cpfg is in the keys instead. */
    bale_tropism_line tropisms[BALE_MAX_TROPISMS];
    uint32_t tropism_count;
    bale_model *wall; /* a swarm's, which has only that wall, and a param for each define that it reads */
    bale_span wall_at;
    char *inputs;        /* the hashes of its surfaces, as /bale has them */
    bale_span bare_turn; /* the first that takes the default angle, or empty */
    bool is_ring;
    bool is_labelled;    /* by `Lsystem:`, so it was written for cpfg */
    bool in_pixels;      /* its widths are, so they are no lengths */
    bool has_width;      /* a setting or a symbol gives one that is a length */
    bool answers_late;   /* queries are filled after each step, and not before it */
    bool bends_after;    /* the tropism is cpfg's older one, which acts after each move */
    bool hides_past_cut; /* the turtle skips what a cut is about to remove */
};

typedef struct {
    double direction[3], cosine, sine; /* of its angle */
    double elasticity, step;
} bale_tropism;

/* A grammar with its numbers worked out. Every method starts from this, and so does the reference. */
typedef struct {
    const bale_grammar *grammar;
    double *values;                  /* by argument, for those that do not vary */
    double *defines;                 /* by define */
    int64_t depths[BALE_RULE_KINDS]; /* the steps, and the passes of the decomposition and of the homomorphism */
    double angle, angle_divisor; /* a turn is their quotient, which is kept apart so that 7 sevenths make a circle */
    double width, width_step, color, color_step;
    double tropism[3], elasticity, elasticity_step; /* a unit vector, or zero */
    bale_tropism tropisms[BALE_MAX_TROPISMS];
    const bale_wall *wall; /* or NULL */
    void *wall_binding;    /* which holds it */
    uint64_t seed;
} bale_system;

/* A turtle that is no further past the wall than this share of the size of the numbers is still on it. */
#define BALE_ON_WALL 0x1p-36

/* Every pass of rules over the string is a level. They count down to 1, and 0 is what the turtle reads. */
static inline int64_t bale_level_at(const bale_system *system, int64_t depth)
{
    return depth * (1 + system->depths[BALE_DECOMPOSITION]) + system->depths[BALE_HOMOMORPHISM];
}

static inline bale_rule_kind bale_kind_at(const bale_system *system, int64_t level)
{
    level -= system->depths[BALE_HOMOMORPHISM];
    if (level <= 0)
        return BALE_HOMOMORPHISM;
    return level % (1 + system->depths[BALE_DECOMPOSITION]) ? BALE_DECOMPOSITION : BALE_PRODUCTION;
}

static inline uint32_t bale_count_of(bale_range range) { return range.end - range.first; }

/* All that it has read but its own text. */
static inline const char *bale_view_text(const bale_grammar *grammar)
{
    if (grammar->view_with_functions)
        return grammar->view_with_functions;
    return grammar->view.name ? grammar->view.text : "";
}

static inline bool bale_varies(const bale_grammar *grammar, bale_expression expression)
{
    return grammar->nodes[expression.end - 1].varies;
}

/* `$` does nothing while the heading's part across the vertical is shorter than this. */
#define BALE_NEARLY_VERTICAL 1e-5

/* Which axis `$` takes to be vertical. */
static inline int bale_vertical_of(const bale_grammar *grammar)
{
    return grammar->dialect == BALE_DIALECT_LOGO ? 2 : 1;
}

/* cpfg's U points the other way from `up`. */
static inline double bale_sign_of_up(const bale_grammar *grammar)
{
    return grammar->dialect == BALE_DIALECT_LOGO ? 1 : -1;
}

/* By the name of the file. One that is neither .l nor .turtle is a swarm's, unless the options imply a grammar. */
bool bale_is_grammar_path(const char *path, bool options_imply_it);

/* For a run whose options give no angle either. */
void bale_warn_of_default_angle(const bale_grammar *grammar, bale_warner warner);

/* Moves a failure of the wall's own model to the wall's place in the grammar. */
bale_status bale_refuse_wall(const bale_grammar *grammar, bale_status status);

/* For the readers. */
bale_status bale_read_cpfg(bale_grammar *grammar, const bale_grammar_options *options); /* or logo */
bale_status bale_read_fractint(bale_grammar *grammar, const bale_grammar_options *options);

bale_status bale_grammar_add_module(bale_grammar *grammar, const char *name, bale_meaning meaning, bale_span at);
bale_status bale_grammar_add_node(bale_grammar *grammar, bale_node node);
bale_status bale_grammar_add_rule(bale_grammar *grammar, bale_rule rule);

/* To the last module. */
bale_status bale_grammar_add_argument(bale_grammar *grammar, bale_expression argument);

/* Once all the modules are there. */
bale_status bale_grammar_find_signatures(bale_grammar *grammar);

/* Refuses the modules that bale cannot follow, and warns of those that it skips and of rules that are never used. */
bale_status bale_grammar_check(bale_grammar *grammar);

/* For a plant that draws nothing within its wall. */
#define BALE_HEADING_HINT "if it starts on the wall, it must head inward, which @R(x, y, z) sets"

#endif

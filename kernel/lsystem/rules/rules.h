/* A system made ready to rewrite: its code, its globals at each step, and what follows from its rules alone.
 *
 * A module's subtree is all that it will become. A signature is inlined if its subtrees are always the same few
 * modules, whatever the parameters. A batch then applies its rules in the lanes of its parent. */
#ifndef BALE_LSYSTEM_RULES_RULES_H
#define BALE_LSYSTEM_RULES_RULES_H

#include "ir/rule_program.h"
#include "lsystem/rules/turtle_command.h"

enum { BALE_MOST_LEVELS = 1 << 22, BALE_DEEPEST_BRANCH = 1 << 22, BALE_LARGEST_INLINED = 32 /* modules */ };

typedef struct {
    bale_turtle_command command;
    uint32_t arity;
    bale_range rules[BALE_RULE_KINDS]; /* in `order`: those whose predecessor starts with it */
    bool is_rewritten, is_ignored;
    bool failure_is_final; /* a module that one pass leaves alone is left alone by all others of its kind */
    uint32_t inlined_size; /* a bound on its subtree if it is inlined, or else 0 */
    int8_t nesting;        /* 1 for a `[`, and -1 for a `]` */
    bool grows_at_tips;    /* in its subtree, nothing is drawn from where a module ends, unless that is inlined */
} bale_signature_facts;

enum { BALE_ANY_SIGNATURE = UINT16_MAX, BALE_NO_SIGNATURE = BALE_ANY_SIGNATURE - 1 };

/* A quick test of a rule, by the neighbours that its contexts need. */
typedef struct {
    uint16_t number;
    uint16_t left, right; /* the signatures that the nearest modules that are not ignored must have */
    bool always_applies;
    bool is_plain; /* its pattern asks for no more than that */
} bale_rule_filter;

/* How finely the work is divided. It decides the rounding, so only tests change it. */
typedef struct {
    size_t chunk_work, subtree_work, batch_work; /* rules applied, and commands that show in a drawing */
    size_t batch_records;                        /* at which a batch overflows, if that is sooner than it must */
} bale_granularity;

static const bale_granularity bale_usual_granularity = {1 << 18, 1 << 13, 1 << 15, SIZE_MAX};

typedef struct {
    bale_system system;
    bale_granularity granularity;
    bale_rule_program compiled;
    bool shares_program; /* so it does not free it */
    double *bound;       /* by value of the program */
    bale_signature_facts *signatures;
    bale_rule_filter *filters; /* of the rules in `order` */
    uint32_t *order;           /* numbers of rules, by signature and then by kind */
    double *globals;           /* a row for the axiom, for the homomorphism, and for each step if they change */
    uint32_t most_arity;       /* of a signature that is rewritten */
    uint32_t longest;          /* successor, in modules */
    uint32_t most_arguments;   /* of a successor */
    bool has_chance, has_context, has_long_predecessors, has_cut, has_brackets, has_queries;
    bool has_shapes;           /* spheres, discs or surfaces */
    bool has_tropisms;         /* that act as in cpfg */
    const char *scalar_reason; /* why only the scalar turtle can draw it, or NULL */
    bool checks_commands;      /* some read a parameter, or are refused */
    bool filters_by[2];        /* some rule, by its neighbour on the left, and on the right */
    bool searches_contexts;    /* for some rule, the neighbours' signatures are not enough */
    bool has_parameters;       /* or tests: what a module derives depends on more than its signature */
    bool changes_globals;
    bool failure_is_final;   /* for every signature */
    bool is_paired;          /* brackets and braces pair within each successor, and no rule rewrites them */
    bool bends, is_absolute; /* by tropism; and whether a subtree's shape depends on which way it starts */
    bool turns_axis;         /* some subtree may end with another heading or roll than it starts with */
    bool changes_width, changes_color, has_polygons;
    bool has_moves;     /* or any other record that draws no segment */
    bool grows_at_tips; /* every signature does */
} bale_rules;

/* `compiled` is the grammar's program, or NULL to compile it. Free the rules even if this fails. */
bale_status bale_rules_bind(bale_rules *rules, const bale_grammar *grammar, const bale_rule_program *compiled,
                            const bale_fractal_options *options);
void bale_rules_free(bale_rules *rules);

typedef struct {
    bale_rule_kind kind;
    uint64_t key;
    const double *globals;
} bale_pass;

/* The pass at level 0 is the one that makes the axiom. */
bale_pass bale_pass_at(const bale_rules *rules, int64_t level);

static inline int64_t bale_top_level(const bale_rules *rules)
{
    return bale_level_at(&rules->system, rules->system.depths[BALE_PRODUCTION]);
}

static inline int64_t bale_greatest_depth(const bale_system *system)
{
    return (BALE_MOST_LEVELS - system->depths[BALE_HOMOMORPHISM]) / (1 + system->depths[BALE_DECOMPOSITION]);
}

/* The highest level, up to that one, at which a signature has rules; or 0. */
int64_t bale_next_level(const bale_rules *rules, uint32_t signature, int64_t level);

/* The next level at which a rule may apply to a module that no rule took at this one: for any, and for one with that
 * signature. */
int64_t bale_level_after_failure(const bale_rules *rules, int64_t level);
int64_t bale_level_of_retry(const bale_rules *rules, uint32_t signature, int64_t level);

/* Refuses branches that are nested more deeply than a draw record can tell. */
static inline bale_status bale_check_nesting(const bale_rules *rules, size_t depth)
{
    return depth <= BALE_DEEPEST_BRANCH ? BALE_OK
                                        : bale_fail(BALE_EMEMORY, "the branches of %s are nested more than 2^22 deep",
                                                    rules->system.grammar->source.name);
}

static inline bool bale_always_applies(const bale_rule *rule) { return !rule->condition.end && !rule->weight.end; }

static inline bool bale_needs_string(const bale_rules *rules)
{
    return rules->has_context || rules->has_long_predecessors || rules->has_cut || rules->has_queries;
}

#endif

/* An L-system's rules as straight code, with a module in each lane. Each rule has a test, and a section that works out
 * those arguments of its successor that vary. All of it is in f64, whatever the precision of the geometry, and whoever
 * stores an argument rounds it to f32. */
#ifndef BALE_IR_RULE_PROGRAM_H
#define BALE_IR_RULE_PROGRAM_H

#include "ir/program.h"
#include "lang/lsystem/grammar.h"

/* A test's results. The score is 0 where the rule does not apply, and otherwise its weight or 1. */
enum { BALE_RESULT_SCORE, BALE_RESULT_DRAW };

#define BALE_NO_RESULT UINT32_MAX

/* A set of a section's results. Those 64 apart share a bit. */
typedef uint64_t bale_results;

#define BALE_ALL_RESULTS UINT64_MAX

static inline bale_results bale_result_bit(uint32_t result) { return (bale_results)1 << result % 64; }

typedef struct {
    uint32_t test, successor; /* where each starts; a RETURN ends it */
    uint32_t result_count;    /* of the successor */
} bale_rule_entries;

typedef struct {
    bale_program program;
    bale_column table;                                 /* the grammar's, with its size in place of a wrap */
    bale_rule_entries *entries;                        /* by rule, and then for the axiom */
    uint32_t *result_of;                               /* by argument */
    bale_results *feeds;                               /* by instruction: the results that need it */
    uint32_t blocks[BALE_BLOCK_KINDS];                 /* where each starts; its results are its assignments */
    uint32_t first_formal, first_global, first_result; /* columns */
} bale_rule_program;

/* Its inputs are the grammar's defines. Free it even if this fails. */
bale_status bale_rule_program_compile(bale_rule_program *compiled, const bale_grammar *grammar);
void bale_rule_program_free(bale_rule_program *compiled);

/* Computes its constant and bound values. */
void bale_rule_program_bind(const bale_program *program, const bale_grammar *grammar, const double *defines,
                            double *values);

/* Of an expression that does not vary, by the same arithmetic. `nodes` has room for all of the grammar's. */
bale_status bale_evaluate_constant(const bale_grammar *grammar, bale_expression expression, const double *defines,
                                   bale_value *nodes, double *value);

/* Whether those results of the section that starts there need a random draw. */
bool bale_section_draws(const bale_rule_program *compiled, uint32_t entry, bale_results wanted);

/* The axiom comes after the rules. */
static inline const bale_rule *bale_rule_numbered(const bale_grammar *grammar, uint32_t number)
{
    return number < grammar->rule_count ? &grammar->rules[number] : &grammar->axiom;
}

/* Consecutive modules have consecutive arguments. */
static inline bale_range bale_arguments_of(const bale_grammar *grammar, bale_range modules)
{
    if (modules.first == modules.end)
        return (bale_range){0, 0};
    return (bale_range){grammar->modules[modules.first].arguments.first,
                        grammar->modules[modules.end - 1].arguments.end};
}

static inline uint32_t bale_formal_count(const bale_grammar *grammar, const bale_rule *rule)
{
    return bale_count_of(bale_arguments_of(grammar, rule->left)) +
           bale_count_of(bale_arguments_of(grammar, rule->predecessor)) +
           bale_count_of(bale_arguments_of(grammar, rule->right));
}

#endif

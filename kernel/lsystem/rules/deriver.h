/* A deriver chooses and applies rules at one level, for a tile of modules or one alone. Each thread has its own. */
#ifndef BALE_LSYSTEM_RULES_DERIVER_H
#define BALE_LSYSTEM_RULES_DERIVER_H

#include "lsystem/rules/rule_machine.h"
#include "lsystem/rules/rules.h"

typedef struct {
    const bale_rules *rules;
    bale_rule_machine machine;
    int64_t level;
    bale_pass pass;
} bale_deriver;

/* Free it even if this fails. */
bale_status bale_deriver_prepare(bale_deriver *deriver, const bale_rules *rules, bale_backend backend);
static inline void bale_deriver_free(bale_deriver *deriver) { bale_rule_machine_free(&deriver->machine); }

/* Gives the machine the key and the globals of a level. */
void bale_deriver_enter(bale_deriver *deriver, int64_t level);

/* Clears so many lanes, and on to the end of their last vector. */
void bale_clear_choices(bale_choices *choices, size_t count);

/* Whether trying a rule can still change a module's choice, given one lane of bale_choices. The first rule to apply is
 * final unless it has a weight, and then only others with weights compete. */
static inline bool bale_may_take(const bale_rule *rule, uint32_t choice, double weights)
{
    return !choice || (rule->weight.end && weights > 0);
}

/* Tries a rule on the modules whose formals the machine has. */
void bale_try_rule(const bale_deriver *deriver, uint32_t number, size_t count, bale_choices *choices);

typedef struct {
    uint32_t signature;
    uint64_t id;
    const double *values;
} bale_single_module;

/* The rule that next rewrites a module with no regard to context, or NULL. It lowers *level to that of the rule, and
 * writes all the arguments of its successor. */
const bale_rule *bale_rewrite_module(bale_deriver *deriver, bale_single_module single, int64_t *level,
                                     double *arguments);

/* Writes all the arguments of the axiom. */
void bale_evaluate_axiom(bale_deriver *deriver, double *arguments);

#endif

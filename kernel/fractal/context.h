/* Matches a rule's pattern against a string, as the book has it. */
#ifndef BALE_FRACTAL_CONTEXT_H
#define BALE_FRACTAL_CONTEXT_H

#include "fractal/module_string.h"

#define BALE_NO_PARTNER UINT32_MAX

typedef struct {
    const bale_rules *rules;
    const bale_string *string;
    const uint32_t *partners; /* of each bracket, by module */
} bale_surround;

/* Whether the pattern stands with its predecessor at that module. If so, and `formals` is not NULL, it writes their
 * values to formals[k][lane]. */
bool bale_matches(const bale_surround *around, const bale_rule *rule, size_t at, double *const *formals, size_t lane);

/* The `]` that closes the branch that a module is in, or the string's length. */
size_t bale_branch_end(const bale_surround *around, size_t at);

/* partners[] has room for the whole string. */
bale_status bale_pair_brackets(const bale_rules *rules, const bale_string *string, int threads, uint32_t *partners);

#endif

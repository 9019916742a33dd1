/* What a pass needs to match rules with contexts, and to cut. It is found for the whole string first, on all threads.
 */
#ifndef BALE_LSYSTEM_STRING_CONTEXT_H
#define BALE_LSYSTEM_STRING_CONTEXT_H

#include "lsystem/string/module_string.h"

enum { BALE_LEFT_SIDE, BALE_RIGHT_SIDE, BALE_SIDES };

/* It starts as zeros. */
typedef struct {
    const bale_rules *rules;
    const bale_string *string;
    /* By module, and NULL unless some rule needs them: the signature of the nearest module on each side that is not
     * ignored, or BALE_NO_SIGNATURE; and the partner of a bracket, so that a search skips a branch in one jump. */
    uint16_t *neighbours[BALE_SIDES];
    uint32_t *partners;
    size_t room;
} bale_contexts;

bale_status bale_find_contexts(bale_contexts *contexts, const bale_rules *rules, const bale_string *string,
                               int threads);
void bale_contexts_free(bale_contexts *contexts);

/* Whether a rule's pattern has its predecessor at `at`. If so, any `formals` get their values, in [k][lane]. */
bool bale_matches(const bale_contexts *view, const bale_rule *rule, size_t at, double *const *formals, size_t lane);

/* The `]` that closes the branch that a module is in, or the string's length. */
size_t bale_branch_end(const bale_contexts *view, size_t at);

#endif

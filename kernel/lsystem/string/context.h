/* Matches a rule's pattern against a string, as the book has it. */
#ifndef BALE_LSYSTEM_STRING_CONTEXT_H
#define BALE_LSYSTEM_STRING_CONTEXT_H

#include "lsystem/string/module_string.h"

#define BALE_NO_PARTNER UINT32_MAX
#define BALE_NOWHERE SIZE_MAX

typedef struct {
    const bale_rules *rules;
    const bale_string *string;
    const uint32_t *partners; /* of each bracket, by module */
} bale_string_view;

/* The next module in one direction that counts, if it has that signature or any will do. Both directions pass over
 * whole branches, and to the left it climbs out of its own. */
static inline size_t bale_find_next(const bale_string_view *around, size_t at, int direction, uint32_t form)
{
    const bale_string *string = around->string;
    for (size_t steps = 0; steps < string->length; steps++) {
        at += (size_t)direction;
        if (at >= string->length && !around->rules->system.grammar->is_ring)
            break;
        if (at >= string->length)
            at = direction > 0 ? 0 : string->length - 1;
        if (string->signatures[at] == form)
            return at;
        const int nesting = bale_nesting_at(around->rules, string, at);
        if (nesting == direction) {
            if ((at = around->partners[at]) == BALE_NO_PARTNER)
                break;
        } else if (nesting < 0) {
            break;
        } else if (nesting == 0 && !around->rules->signatures[string->signatures[at]].is_ignored) {
            return form == BALE_ANY_SIGNATURE ? at : BALE_NOWHERE;
        }
    }
    return BALE_NOWHERE;
}

/* Whether the pattern stands with its predecessor at that module. If so, and `formals` is not NULL, it writes their
 * values to formals[k][lane]. */
bool bale_matches(const bale_string_view *around, const bale_rule *rule, size_t at, double *const *formals,
                  size_t lane);

/* The `]` that closes the branch that a module is in, or the string's length. */
size_t bale_branch_end(const bale_string_view *around, size_t at);

/* partners[] has room for the whole string. */
bale_status bale_pair_brackets(const bale_rules *rules, const bale_string *string, int threads, uint32_t *partners);

#endif

/* Patterns, by the rule of The Algorithmic Beauty of Plants: a module's neighbours are those along its own axis.
 *
 * A place is a gap in the string, and has the number of the module after it. Each search starts at a place, and
 * leaves it on the far side of the module that it finds. */
#include "reference/derivation.h"

static bale_meaning meaning_at(const bale_derived_string *s, size_t at) { return bale_derived_letter(s, at)->meaning; }

static bool has_signature(const bale_derived_string *s, size_t at, const bale_module *wanted)
{
    return bale_derived_origin(s, at)->form == wanted->form;
}

size_t bale_reference_branch_end(const bale_derived_string *s, size_t at)
{
    for (size_t open = 0; at < s->length; at++) {
        if (meaning_at(s, at) == BALE_PUSH)
            open++;
        else if (meaning_at(s, at) == BALE_POP && open-- == 0)
            break;
    }
    return at;
}

/* The `[` that pairs with a `]`, or else the string's length. */
static size_t branch_start(const bale_derived_string *s, size_t at)
{
    for (size_t closed = 0; at-- > 0;) {
        if (meaning_at(s, at) == BALE_POP)
            closed++;
        else if (meaning_at(s, at) == BALE_PUSH && closed-- == 0)
            return at;
    }
    return s->length;
}

static bool find_left(const bale_derived_string *s, const bale_module *wanted, size_t *place)
{
    for (size_t passed = 0; passed < s->length;) {
        if (*place == 0 && !s->grammar->is_ring)
            return false;
        const size_t at = (*place + s->length - 1) % s->length;
        *place = at;
        if (has_signature(s, at, wanted))
            return true;
        if (meaning_at(s, at) == BALE_POP)
            *place = branch_start(s, at);
        else if (meaning_at(s, at) != BALE_PUSH && !bale_derived_letter(s, at)->is_ignored)
            return false;
        if (*place == s->length)
            return false;
        passed += at + 1 - *place;
    }
    return false;
}

static bool find_right(const bale_derived_string *s, const bale_module *wanted, size_t *place)
{
    for (size_t passed = 0; passed < s->length;) {
        if (*place == s->length && !s->grammar->is_ring)
            return false;
        const size_t at = *place % s->length;
        *place = at + 1;
        if (has_signature(s, at, wanted))
            return true;
        if (meaning_at(s, at) == BALE_PUSH)
            *place = bale_reference_branch_end(s, at + 1) + 1;
        else if (!bale_derived_letter(s, at)->is_ignored)
            return false;
        if (*place > s->length)
            return false;
        passed += *place - at;
    }
    return false;
}

static bool leave_branch(const bale_derived_string *s, const bale_module *wanted, size_t *place)
{
    const size_t at = bale_reference_branch_end(s, *place);
    *place = at + 1;
    return at < s->length && (bale_count_of(wanted->arguments) == 0 || has_signature(s, at, wanted));
}

/* Formals are numbered in the order of the text. */
static void bind(const bale_derived_string *s, size_t at, const bale_rule *rule, const bale_module *wanted,
                 double *formals)
{
    const uint32_t first = bale_count_of(rule->left) ? rule->left.first : rule->predecessor.first;
    formals += wanted->arguments.first - s->grammar->modules[first].arguments.first;
    for (uint32_t k = 0; k < bale_count_of(wanted->arguments); k++)
        formals[k] = bale_derived_parameter(s, at, k);
}

bool bale_reference_match(const bale_derived_string *s, size_t at, const bale_rule *rule,
                          double formals[BALE_MAX_FORMALS])
{
    const bale_module *pattern = s->grammar->modules;
    size_t place = at;
    for (uint32_t i = rule->predecessor.first; i < rule->predecessor.end; i++, place++) {
        if (place == s->length || !has_signature(s, place, &pattern[i]))
            return false;
        bind(s, place, rule, &pattern[i], formals);
    }
    for (uint32_t i = rule->right.first; i < rule->right.end; i++) {
        const bool closes = s->grammar->letters[pattern[i].letter].meaning == BALE_POP;
        if (!(closes ? leave_branch(s, &pattern[i], &place) : find_right(s, &pattern[i], &place)))
            return false;
        bind(s, place - 1, rule, &pattern[i], formals);
    }
    place = at;
    for (uint32_t i = rule->left.end; i-- > rule->left.first;) {
        if (!find_left(s, &pattern[i], &place))
            return false;
        bind(s, place, rule, &pattern[i], formals);
    }
    return true;
}

#include "lsystem/string/context.h"

#include "base/memory.h"
#include "base/tasks.h"

#include <stdlib.h>

enum { PAIRING_BLOCK = 1 << 16 };

size_t bale_branch_end(const bale_string_view *around, size_t at)
{
    const bale_string *string = around->string;
    for (; at < string->length; at++) {
        const int nesting = bale_nesting_at(around->rules, string, at);
        if (nesting < 0)
            return at;
        if (nesting > 0 && (at = around->partners[at]) == BALE_NO_PARTNER)
            break;
    }
    return string->length;
}

typedef struct {
    const bale_string *string;
    double *const *formals;
    size_t lane;
    uint32_t first_argument;
} binding;

static inline void bind(const binding *b, const bale_module *wanted, size_t at)
{
    for (uint32_t k = 0; b->formals && k < bale_count_of(wanted->arguments); k++)
        b->formals[wanted->arguments.first + k - b->first_argument][b->lane] =
            b->string->values[b->string->starts[at] + k];
}

static bool matches_right(const bale_string_view *around, const binding *b, bale_range pattern, size_t at)
{
    const bale_module *modules = around->rules->system.grammar->modules;
    for (const bale_module *wanted = modules + pattern.first; wanted < modules + pattern.end; wanted++) {
        if (around->rules->signatures[wanted->form].command.opcode == BALE_TURTLE_POP)
            at = bale_branch_end(around, at + 1);
        else
            at = bale_find_next(around, at, 1, wanted->form);
        if (at >= around->string->length || around->string->signatures[at] != wanted->form)
            return false;
        bind(b, wanted, at);
    }
    return true;
}

bool bale_matches(const bale_string_view *around, const bale_rule *rule, size_t at, double *const *formals, size_t lane)
{
    const bale_string *string = around->string;
    const bale_module *modules = around->rules->system.grammar->modules;
    const uint32_t first = bale_count_of(rule->left) ? rule->left.first : rule->predecessor.first;
    const binding b = {string, formals, lane, modules[first].arguments.first};
    size_t end = at;
    for (uint32_t i = rule->predecessor.first; i < rule->predecessor.end; i++, end++) {
        if (end == string->length || string->signatures[end] != modules[i].form)
            return false;
        bind(&b, &modules[i], end);
    }
    for (uint32_t i = rule->left.end; i-- > rule->left.first;) {
        if ((at = bale_find_next(around, at, -1, modules[i].form)) == BALE_NOWHERE)
            return false;
        bind(&b, &modules[i], at);
    }
    return matches_right(around, &b, rule->right, end - 1);
}

/* The brackets that are still unpaired are lists through partners[], from the last back. */
typedef struct {
    uint32_t opens, closes;
} loose_ends;

static loose_ends pair_within(const bale_rules *rules, bale_slice block, uint32_t *partners)
{
    loose_ends loose = {BALE_NO_PARTNER, BALE_NO_PARTNER};
    for (uint32_t i = (uint32_t)block.first; i < block.end; i++) {
        const int nesting = bale_nesting_at(rules, block.string, i);
        if (nesting == 0)
            continue;
        uint32_t *list = nesting < 0 && loose.opens == BALE_NO_PARTNER ? &loose.closes : &loose.opens;
        const uint32_t last = partners[i] = *list;
        *list = i;
        if (nesting < 0 && list == &loose.opens) {
            loose.opens = partners[last];
            partners[last] = i;
        }
    }
    return loose;
}

/* Puts a list in front of another, in reverse. */
static uint32_t reversed_onto(uint32_t *partners, uint32_t list, uint32_t rest)
{
    while (list != BALE_NO_PARTNER) {
        const uint32_t next = partners[list];
        partners[list] = rest;
        rest = list;
        list = next;
    }
    return rest;
}

static void pair_across(const loose_ends *blocks, size_t count, uint32_t *partners)
{
    uint32_t open = BALE_NO_PARTNER;
    for (const loose_ends *block = blocks; block < blocks + count; block++) {
        for (uint32_t close = reversed_onto(partners, block->closes, BALE_NO_PARTNER); close != BALE_NO_PARTNER;) {
            const uint32_t next = partners[close];
            const uint32_t partner = partners[close] = open;
            if (partner != BALE_NO_PARTNER) {
                open = partners[partner];
                partners[partner] = close;
            }
            close = next;
        }
        open = reversed_onto(partners, reversed_onto(partners, block->opens, BALE_NO_PARTNER), open);
    }
    while (open != BALE_NO_PARTNER) {
        const uint32_t next = partners[open];
        partners[open] = BALE_NO_PARTNER;
        open = next;
    }
}

typedef struct {
    const bale_rules *rules;
    const bale_string *string;
    uint32_t *partners;
    loose_ends *blocks;
} pairing;

static bale_status pair_block(void *context, size_t block, int thread)
{
    (void)thread;
    const pairing *p = context;
    const size_t first = block * PAIRING_BLOCK;
    p->blocks[block] = pair_within(
        p->rules, (bale_slice){p->string, first, BALE_MIN(first + PAIRING_BLOCK, p->string->length)}, p->partners);
    return BALE_OK;
}

bale_status bale_pair_brackets(const bale_rules *rules, const bale_string *string, int threads, uint32_t *partners)
{
    const size_t count = BALE_DIVIDE_UP(string->length, PAIRING_BLOCK);
    pairing p = {rules, string, partners, calloc(count + 1, sizeof(loose_ends))};
    if (!p.blocks)
        return bale_out_of_memory();
    const bale_status status = bale_share_out(count, threads, pair_block, &p);
    pair_across(p.blocks, count, partners);
    free(p.blocks);
    return status;
}

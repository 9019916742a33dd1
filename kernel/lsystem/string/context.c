#include "lsystem/string/context.h"

#include "base/memory.h"
#include "base/tasks.h"

#include <stdlib.h>
#include <string.h>

enum { PAIRING_BLOCK = 1 << 16, NEIGHBOUR_BLOCK = 1 << 14 };

#define NO_PARTNER UINT32_MAX
#define NOWHERE SIZE_MAX

/* Brackets that are ignored do not nest. */
static int nesting_at(const bale_rules *rules, const bale_string *string, size_t at)
{
    const bale_signature_facts *facts = &rules->signatures[bale_signature_at(string, at)];
    return facts->is_ignored ? 0 : facts->nesting;
}

/* The nearest module in one direction that is not ignored, if it has that signature. It skips whole
 * branches, and to the left it climbs out of its own. */
static inline size_t find_next(const bale_contexts *view, size_t at, int direction, uint32_t signature)
{
    const bale_string *string = view->string;
    for (size_t steps = 0; steps < string->length; steps++) {
        at += (size_t)direction;
        if (at >= string->length && !view->rules->system.grammar->is_ring)
            break;
        if (at >= string->length)
            at = direction > 0 ? 0 : string->length - 1;
        if (string->signatures[at] == signature)
            return at;
        const int nesting = nesting_at(view->rules, string, at);
        if (nesting == direction) {
            if ((at = view->partners[at]) == NO_PARTNER)
                break;
        } else if (nesting < 0 || (nesting == 0 && !view->rules->signatures[string->signatures[at]].is_ignored)) {
            break;
        }
    }
    return NOWHERE;
}

size_t bale_branch_end(const bale_contexts *view, size_t at)
{
    const bale_string *string = view->string;
    for (; at < string->length; at++) {
        const int nesting = nesting_at(view->rules, string, at);
        if (nesting < 0)
            return at;
        if (nesting > 0 && (at = view->partners[at]) == NO_PARTNER)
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

static bool matches_right(const bale_contexts *view, const binding *b, bale_range pattern, size_t at)
{
    const bale_module *modules = view->rules->system.grammar->modules;
    for (const bale_module *wanted = modules + pattern.first; wanted < modules + pattern.end; wanted++) {
        if (view->rules->signatures[wanted->signature].command.opcode == BALE_TURTLE_POP)
            at = bale_branch_end(view, at + 1);
        else
            at = find_next(view, at, 1, wanted->signature);
        if (at >= view->string->length || view->string->signatures[at] != wanted->signature)
            return false;
        bind(b, wanted, at);
    }
    return true;
}

bool bale_matches(const bale_contexts *view, const bale_rule *rule, size_t at, double *const *formals, size_t lane)
{
    const bale_string *string = view->string;
    const bale_module *modules = view->rules->system.grammar->modules;
    const uint32_t first = bale_count_of(rule->left) ? rule->left.first : rule->predecessor.first;
    const binding b = {string, formals, lane, modules[first].arguments.first};
    size_t end = at;
    for (uint32_t i = rule->predecessor.first; i < rule->predecessor.end; i++, end++) {
        if (end == string->length || string->signatures[end] != modules[i].signature)
            return false;
        bind(&b, &modules[i], end);
    }
    for (uint32_t i = rule->left.end; i-- > rule->left.first;) {
        if ((at = find_next(view, at, -1, modules[i].signature)) == NOWHERE)
            return false;
        bind(&b, &modules[i], at);
    }
    return matches_right(view, &b, rule->right, end - 1);
}

/* The brackets that are still unpaired are lists through partners[], from the last back. */
typedef struct {
    uint32_t opens, closes;
} unpaired_brackets;

static unpaired_brackets pair_within(const bale_rules *rules, bale_slice part, uint32_t *partners)
{
    unpaired_brackets unpaired = {NO_PARTNER, NO_PARTNER};
    for (uint32_t i = (uint32_t)part.first; i < part.end; i++) {
        const int nesting = nesting_at(rules, part.string, i);
        if (nesting == 0)
            continue;
        uint32_t *list = nesting < 0 && unpaired.opens == NO_PARTNER ? &unpaired.closes : &unpaired.opens;
        const uint32_t last = partners[i] = *list;
        *list = i;
        if (nesting < 0 && list == &unpaired.opens) {
            unpaired.opens = partners[last];
            partners[last] = i;
        }
    }
    return unpaired;
}

/* Puts a list in front of another, in reverse. */
static uint32_t reversed_onto(uint32_t *partners, uint32_t list, uint32_t rest)
{
    while (list != NO_PARTNER) {
        const uint32_t next = partners[list];
        partners[list] = rest;
        rest = list;
        list = next;
    }
    return rest;
}

static void pair_across(const unpaired_brackets *blocks, size_t count, uint32_t *partners)
{
    uint32_t open = NO_PARTNER;
    for (const unpaired_brackets *part = blocks; part < blocks + count; part++) {
        for (uint32_t close = reversed_onto(partners, part->closes, NO_PARTNER); close != NO_PARTNER;) {
            const uint32_t next = partners[close];
            const uint32_t partner = partners[close] = open;
            if (partner != NO_PARTNER) {
                open = partners[partner];
                partners[partner] = close;
            }
            close = next;
        }
        open = reversed_onto(partners, reversed_onto(partners, part->opens, NO_PARTNER), open);
    }
    while (open != NO_PARTNER) {
        const uint32_t next = partners[open];
        partners[open] = NO_PARTNER;
        open = next;
    }
}

typedef struct {
    const bale_rules *rules;
    const bale_string *string;
    uint32_t *partners;
    unpaired_brackets *blocks;
} pairing;

static bale_status pair_block(void *context, size_t part, int thread)
{
    (void)thread;
    const pairing *p = context;
    const size_t first = part * PAIRING_BLOCK;
    p->blocks[part] = pair_within(
        p->rules, (bale_slice){p->string, first, BALE_MIN(first + PAIRING_BLOCK, p->string->length)}, p->partners);
    return BALE_OK;
}

static bale_status pair_brackets(const bale_rules *rules, const bale_string *string, int threads, uint32_t *partners)
{
    const size_t count = BALE_DIVIDE_UP(string->length, PAIRING_BLOCK);
    pairing p = {rules, string, partners, calloc(count + 1, sizeof(unpaired_brackets))};
    if (!p.blocks)
        return bale_out_of_memory();
    const bale_status status = bale_parallel_for(count, threads, pair_block, &p);
    pair_across(p.blocks, count, partners);
    free(p.blocks);
    return status;
}

/* Neighbours are found by going along the string with a stack, whose top has the last module that counts. A block does
 * not know the stack that it starts with. So it takes UNKNOWN + k for the entry that lies k below the top, and those
 * are filled in once the blocks have been joined. */
enum { UNKNOWN = BALE_DEFERRED };

typedef struct {
    uint16_t
        *entries; /* the `pops` + 1 that it starts with, from the top down; and then those that it leaves, upward */
    size_t pops, pushes;
} neighbour_block;

typedef struct {
    int8_t move;  /* of the top */
    uint8_t slot; /* above the top, to which it writes itself */
} stack_effect;

typedef struct {
    const bale_string *string;
    uint16_t *neighbours;
    bool goes_back;
    stack_effect *effects; /* by signature */
    neighbour_block *blocks;
} neighbour_search;

/* Blocks are numbered in the direction of the search. This is the module at which one starts. */
static size_t start_of(const neighbour_search *search, size_t number)
{
    return search->goes_back ? search->string->length - 1 - number * NEIGHBOUR_BLOCK : number * NEIGHBOUR_BLOCK;
}

/* It has no branch to mispredict. A branch inherits its left context, and has no right one past its end. */
static inline __attribute__((always_inline)) bale_status scan_block(const neighbour_search *search, size_t number,
                                                                    bool goes_back)
{
    const size_t count = BALE_MIN(search->string->length - number * NEIGHBOUR_BLOCK, NEIGHBOUR_BLOCK);
    const uint16_t *signatures = search->string->signatures;
    const stack_effect *effects = search->effects;
    uint16_t *neighbours = search->neighbours;
    uint16_t stack[2 * NEIGHBOUR_BLOCK + 3];
    uint16_t *const start = stack + NEIGHBOUR_BLOCK;
    uint16_t *top = start;
    uint16_t *lowest = start;
    neighbour_block *block = &search->blocks[number];
    *top = UNKNOWN;
    for (size_t step = 0, i = start_of(search, number); step < count; step++, i += goes_back ? SIZE_MAX : 1) {
        const uint16_t signature = signatures[i];
        const stack_effect effect = effects[signature];
        const uint16_t neighbour = neighbours[i] = *top;
        top[1] = goes_back ? BALE_NO_SIGNATURE : neighbour;
        top[effect.slot] = signature;
        top += effect.move;
        if (top < lowest)
            *(lowest = top) = (uint16_t)(UNKNOWN + (start - top));
    }
    block->pops = (size_t)(start - lowest);
    block->pushes = (size_t)(top - lowest);
    if (!(block->entries = calloc(block->pops + block->pushes + 2, sizeof *block->entries)))
        return bale_out_of_memory();
    memcpy(block->entries + block->pops + 1, lowest, (block->pushes + 1) * sizeof *lowest);
    return BALE_OK;
}

static bale_status search_block(void *context, size_t number, int thread)
{
    (void)thread;
    const neighbour_search *search = context;
    return search->goes_back ? scan_block(search, number, true) : scan_block(search, number, false);
}

static bool is_unknown(uint16_t neighbour) { return (uint16_t)(neighbour - UNKNOWN) <= NEIGHBOUR_BLOCK; }

static bale_status join_blocks(const neighbour_search *search, size_t count)
{
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        room += search->blocks[i].pushes + 1;
    uint16_t *stack = calloc(room, sizeof *stack);
    if (!stack)
        return bale_out_of_memory();
    size_t height = 0;
    for (const neighbour_block *block = search->blocks; block < search->blocks + count; block++) {
        for (size_t k = 0; k <= block->pops; k++)
            block->entries[k] = height ? stack[--height] : BALE_NO_SIGNATURE;
        for (size_t k = 0; k <= block->pushes; k++) {
            const uint16_t left = block->entries[block->pops + 1 + k];
            stack[height++] = is_unknown(left) ? block->entries[left - UNKNOWN] : left;
        }
    }
    free(stack);
    return BALE_OK;
}

/* Few are unknown, so it looks at a cache line at a time. */
static bale_status fill_in_block(void *context, size_t number, int thread)
{
    (void)thread;
    enum { RUN = BALE_CACHE_LINE / sizeof(uint16_t) };
    const neighbour_search *search = context;
    const size_t count = BALE_MIN(search->string->length - number * NEIGHBOUR_BLOCK, NEIGHBOUR_BLOCK);
    uint16_t *neighbours = search->neighbours + start_of(search, number) - (search->goes_back ? count - 1 : 0);
    for (size_t first = 0; first < count; first += RUN) {
        uint16_t any = first + RUN > count;
        for (size_t i = 0; first + RUN <= count && i < RUN; i++)
            any |= is_unknown(neighbours[first + i]);
        for (size_t i = first; any && i < BALE_MIN(first + RUN, count); i++)
            if (is_unknown(neighbours[i]))
                neighbours[i] = search->blocks[number].entries[neighbours[i] - UNKNOWN];
    }
    return BALE_OK;
}

static bale_status find_neighbours(const bale_contexts *contexts, int side, int threads)
{
    const bale_rules *rules = contexts->rules;
    const size_t count = BALE_DIVIDE_UP(contexts->string->length, NEIGHBOUR_BLOCK);
    neighbour_search search = {contexts->string, contexts->neighbours[side], side == BALE_RIGHT_SIDE,
                               calloc(rules->system.grammar->signature_count + 1, sizeof(stack_effect)),
                               calloc(count + 1, sizeof(neighbour_block))};
    bale_status status = search.effects && search.blocks ? BALE_OK : bale_out_of_memory();
    for (uint32_t i = 0; status == BALE_OK && i < rules->system.grammar->signature_count; i++) {
        const bale_signature_facts *facts = &rules->signatures[i];
        const int nesting = facts->is_ignored ? 0 : facts->nesting;
        search.effects[i] = (stack_effect){(int8_t)(search.goes_back ? -nesting : nesting),
                                           facts->nesting || facts->is_ignored ? 2 : 0};
    }
    if (status == BALE_OK)
        status = bale_parallel_for(count, threads, search_block, &search);
    if (status == BALE_OK)
        status = join_blocks(&search, count);
    if (status == BALE_OK)
        status = bale_parallel_for(count, threads, fill_in_block, &search);
    for (size_t i = 0; search.blocks && i < count; i++)
        free(search.blocks[i].entries);
    free(search.blocks);
    free(search.effects);
    return status;
}

static bale_status make_room(bale_contexts *contexts, size_t room)
{
    const bale_rules *rules = contexts->rules;
    bool has_room = true;
    for (int side = 0; side < BALE_SIDES; side++) {
        free(contexts->neighbours[side]);
        contexts->neighbours[side] = rules->filters_by[side] ? bale_allocate_aligned(room, sizeof(uint16_t)) : NULL;
        has_room &= !rules->filters_by[side] || contexts->neighbours[side];
    }
    const bool pairs = rules->has_brackets && (rules->searches_contexts || rules->has_cut);
    free(contexts->partners);
    contexts->partners = pairs ? bale_allocate_aligned(room, sizeof *contexts->partners) : NULL;
    contexts->room = has_room && (!pairs || contexts->partners) ? room : 0;
    return contexts->room ? BALE_OK : bale_out_of_memory();
}

bale_status bale_find_contexts(bale_contexts *contexts, const bale_rules *rules, const bale_string *string, int threads)
{
    contexts->rules = rules;
    contexts->string = string;
    BALE_TRY(string->length < contexts->room ? BALE_OK : make_room(contexts, bale_room_to_grow(string->length)));
    for (int side = 0; side < BALE_SIDES; side++)
        BALE_TRY(contexts->neighbours[side] ? find_neighbours(contexts, side, threads) : BALE_OK);
    return contexts->partners ? pair_brackets(rules, string, threads, contexts->partners) : BALE_OK;
}

void bale_contexts_free(bale_contexts *contexts)
{
    for (int side = 0; side < BALE_SIDES; side++)
        free(contexts->neighbours[side]);
    free(contexts->partners);
}

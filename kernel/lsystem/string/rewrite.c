/* A pass goes over blocks of the string twice: to choose each module's action, and once it knows where each block goes,
 * to write. Within a block, the modules that one rule is tried on or applied to are gathered into lanes.
 *
 * If there are contexts or cuts, brackets are paired first, so that a search skips a branch in one jump. */
#include "lsystem/string/rewrite.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/tasks.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 4096, SHORTEST_SHARED = 8 * BLOCK, PAIRING_BLOCK = 1 << 16, END_OF_LIST = UINT16_MAX };

#define NO_PARTNER UINT32_MAX
#define NOWHERE SIZE_MAX

/* The nearest module in one direction that is not ignored, if it has that signature or any will do. It skips whole
 * branches, and to the left it climbs out of its own. */
static inline size_t find_next(const bale_string_view *view, size_t at, int direction, uint32_t signature)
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
        const int nesting = bale_nesting_at(view->rules, string, at);
        if (nesting == direction) {
            if ((at = view->partners[at]) == NO_PARTNER)
                break;
        } else if (nesting < 0) {
            break;
        } else if (nesting == 0 && !view->rules->signatures[string->signatures[at]].is_ignored) {
            return signature == BALE_ANY_SIGNATURE ? at : NOWHERE;
        }
    }
    return NOWHERE;
}

/* The `]` that closes the branch that a module is in, or the string's length. */
static size_t branch_end(const bale_string_view *view, size_t at)
{
    const bale_string *string = view->string;
    for (; at < string->length; at++) {
        const int nesting = bale_nesting_at(view->rules, string, at);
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

static bool matches_right(const bale_string_view *view, const binding *b, bale_range pattern, size_t at)
{
    const bale_module *modules = view->rules->system.grammar->modules;
    for (const bale_module *wanted = modules + pattern.first; wanted < modules + pattern.end; wanted++) {
        if (view->rules->signatures[wanted->signature].command.opcode == BALE_TURTLE_POP)
            at = branch_end(view, at + 1);
        else
            at = find_next(view, at, 1, wanted->signature);
        if (at >= view->string->length || view->string->signatures[at] != wanted->signature)
            return false;
        bind(b, wanted, at);
    }
    return true;
}

/* Whether a rule's pattern has its predecessor at `at`. If so, any `formals` get their values, in [k][lane]. */
static bool matches(const bale_string_view *view, const bale_rule *rule, size_t at, double *const *formals, size_t lane)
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
        const int nesting = bale_nesting_at(rules, part.string, i);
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

/* The modules of a block, as a list for each signature or rule that any has. */
typedef struct {
    uint16_t *heads, *keys;
    size_t key_count;
    uint16_t next[BLOCK];
} lists;

/* One lane of bale_choices. */
typedef struct {
    uint32_t rule;
    double weights;
} choice;

struct bale_rewrite_scratch {
    bale_deriver deriver;
    lists by;
    double *formals[BALE_MAX_FORMALS];
    uint64_t ids[BALE_MODULE_STRIDE];
    uint16_t places[BALE_TILE_MODULES]; /* of the lanes, in the block */
    bale_choices lane_choices;
    choice choices[BLOCK];
    uint32_t first_values[BLOCK]; /* of each successor */
};

static void enlist(lists *by, uint32_t key, size_t place)
{
    by->keys[by->key_count] = (uint16_t)key;
    by->key_count += by->heads[key] == END_OF_LIST;
    by->next[place] = by->heads[key];
    by->heads[key] = (uint16_t)place;
}

static bale_status make_scratch(const bale_rewriter *rewriter, int thread)
{
    const bale_grammar *grammar = rewriter->rules->system.grammar;
    const size_t keys = BALE_MAX(grammar->signature_count, grammar->rule_count) + 1;
    if (rewriter->scratch[thread])
        return BALE_OK;
    bale_rewrite_scratch *scratch = rewriter->scratch[thread] =
        calloc(1, sizeof *scratch + 2 * keys * sizeof(uint16_t));
    if (!scratch)
        return bale_out_of_memory();
    scratch->by.heads = memset(scratch + 1, UINT8_MAX, keys * sizeof(uint16_t));
    scratch->by.keys = scratch->by.heads + keys;
    return bale_deriver_prepare(&scratch->deriver, rewriter->rules, rewriter->backend);
}

bale_status bale_rewriter_prepare(bale_rewriter *rewriter, const bale_rules *rules, bale_backend backend, int threads)
{
    *rewriter =
        (bale_rewriter){rules, backend, threads, .scratch = calloc((size_t)threads, sizeof(bale_rewrite_scratch *))};
    return rewriter->scratch ? make_scratch(rewriter, 0) : bale_out_of_memory();
}

void bale_rewriter_free(bale_rewriter *rewriter)
{
    for (int thread = 0; rewriter->scratch && thread < rewriter->threads; thread++) {
        if (rewriter->scratch[thread])
            bale_deriver_free(&rewriter->scratch[thread]->deriver);
        free(rewriter->scratch[thread]);
    }
    free((void *)rewriter->scratch);
    free(rewriter->actions);
    free(rewriter->partners);
    free(rewriter->blocks);
    bale_string_free(&rewriter->spare);
}

bale_deriver *bale_deriver_of(const bale_rewriter *rewriter) { return &rewriter->scratch[0]->deriver; }

/* A block, and the thread that has it. */
typedef struct {
    const bale_rewriter *rewriter;
    const bale_rules *rules;
    const bale_grammar *grammar;
    const bale_string *string;
    bale_rewrite_scratch *scratch;
    size_t first, count;
    uint16_t *actions;
} block;

static block block_of(const bale_rewriter *rewriter, size_t number, int thread)
{
    const size_t first = rewriter->from.first + number * BLOCK;
    return (block){rewriter,
                   rewriter->rules,
                   rewriter->rules->system.grammar,
                   rewriter->from.string,
                   rewriter->scratch[thread],
                   first,
                   BALE_MIN(rewriter->from.end - first, BLOCK),
                   rewriter->actions + number * BLOCK};
}

/* Fills the lanes with those from a list that the rule matches, and that it may still take if there are choices. */
static size_t gather(const block *b, const bale_rule *rule, const choice *choices, size_t *place)
{
    bale_rewrite_scratch *scratch = b->scratch;
    const bale_string *string = b->string;
    const uint32_t formals = choices && bale_always_applies(rule) ? 0 : bale_formal_count(b->grammar, rule);
    const bool is_alone =
        bale_count_of(rule->left) + bale_count_of(rule->predecessor) + bale_count_of(rule->right) == 1;
    for (uint32_t k = 0; k < formals; k++)
        scratch->formals[k] = bale_own_formal(&scratch->deriver.machine, k);
    scratch->deriver.machine.ids = scratch->ids;
    size_t count = 0;
    for (; *place != END_OF_LIST && count < BALE_TILE_MODULES; *place = scratch->by.next[*place]) {
        const size_t at = b->first + *place;
        if (choices && !bale_may_take(rule, choices[*place].rule, choices[*place].weights))
            continue;
        for (uint32_t k = 0; is_alone && k < formals; k++)
            scratch->formals[k][count] = string->values[string->starts[at] + k];
        scratch->ids[count] = string->ids ? string->ids[at] : 0;
        scratch->places[count] = (uint16_t)*place;
        count += is_alone || matches(&b->rewriter->view, rule, at, formals ? scratch->formals : NULL, count);
    }
    return count;
}

static void try_rule(bale_rewrite_scratch *scratch, uint32_t number, size_t count)
{
    bale_choices *lanes = &scratch->lane_choices;
    for (size_t i = 0; i < count; i++) {
        lanes->rules[i] = scratch->choices[scratch->places[i]].rule;
        lanes->weights[i] = scratch->choices[scratch->places[i]].weights;
    }
    bale_try_rule(&scratch->deriver, number, count, lanes);
    for (size_t i = 0; i < count; i++)
        scratch->choices[scratch->places[i]] = (choice){(uint32_t)lanes->rules[i], lanes->weights[i]};
}

static void choose_for_signature(const block *b, uint32_t signature)
{
    bale_rewrite_scratch *scratch = b->scratch;
    const bale_range candidates = b->rules->signatures[signature].rules[scratch->deriver.pass.kind];
    for (uint32_t i = candidates.first; i < candidates.end; i++) {
        const uint32_t number = b->rules->order[i];
        for (size_t place = scratch->by.heads[signature]; place != END_OF_LIST;) {
            const size_t count = gather(b, &b->grammar->rules[number], scratch->choices, &place);
            try_rule(scratch, number, count);
        }
    }
    for (size_t place = scratch->by.heads[signature]; place != END_OF_LIST; place = scratch->by.next[place])
        b->actions[place] = (uint16_t)scratch->choices[place].rule;
    scratch->by.heads[signature] = END_OF_LIST;
}

/* *found caches the neighbour, and starts as BALE_ANY_SIGNATURE. */
static inline bool has_neighbour(const block *b, size_t at, int direction, uint16_t wanted, uint16_t *found)
{
    if (wanted != BALE_ANY_SIGNATURE && *found == BALE_ANY_SIGNATURE) {
        at = find_next(&b->rewriter->view, at, direction, BALE_ANY_SIGNATURE);
        *found = at == NOWHERE ? BALE_NO_SIGNATURE : b->string->signatures[at];
    }
    return wanted == BALE_ANY_SIGNATURE || wanted == *found;
}

/* Takes the first of a module's rules to match. Returns false if it meets one with a condition or a weight. */
static inline bool choose_at_once(const block *b, bale_range candidates, size_t place)
{
    const size_t at = b->first + place;
    uint16_t left = BALE_ANY_SIGNATURE;
    uint16_t right = BALE_ANY_SIGNATURE;
    for (const bale_rule_filter *rule = b->rules->filters + candidates.first; rule < b->rules->filters + candidates.end;
         rule++) {
        if (!has_neighbour(b, at, -1, rule->left, &left) || !has_neighbour(b, at, 1, rule->right, &right))
            continue;
        if (!rule->always_applies)
            return false;
        if (rule->is_plain || matches(&b->rewriter->view, &b->grammar->rules[rule->number], at, NULL, 0)) {
            b->actions[place] = (uint16_t)(rule->number + 1);
            break;
        }
    }
    return true;
}

static bale_status measure(void *context, size_t number, int thread)
{
    const block b = block_of(context, number, thread);
    bale_string_size size = {0};
    for (size_t place = 0; place < b.count; place++) {
        const uint32_t action = b.actions[place];
        size.changed |= action != BALE_KEPT;
        if (action == BALE_KEPT) {
            size.modules++;
            size.values += b.rules->signatures[bale_signature_at(b.string, b.first + place)].arity;
        } else if (action != BALE_DROPPED) {
            const bale_range successor = b.grammar->rules[action - 1].successor;
            size.modules += bale_count_of(successor);
            size.values += bale_count_of(bale_arguments_of(b.grammar, successor));
        }
    }
    b.rewriter->blocks[number] = size;
    return BALE_OK;
}

static bale_status choose(void *context, size_t number, int thread)
{
    BALE_TRY(make_scratch(context, thread));
    const block b = block_of(context, number, thread);
    bale_rewrite_scratch *scratch = b.scratch;
    bale_deriver_enter(&scratch->deriver, b.rewriter->level);
    const bale_rule_kind kind = scratch->deriver.pass.kind;
    memset(b.actions, BALE_KEPT, b.count * sizeof *b.actions);
    for (size_t place = 0; place < b.count; place++) {
        const uint32_t signature = b.string->signatures[b.first + place];
        if (signature >= BALE_DEFERRED || choose_at_once(&b, b.rules->signatures[signature].rules[kind], place))
            continue;
        scratch->choices[place] = (choice){0};
        enlist(&scratch->by, signature, place);
    }
    while (scratch->by.key_count > 0)
        choose_for_signature(&b, scratch->by.keys[--scratch->by.key_count]);
    return measure(context, number, thread);
}

/* What a cut or a long predecessor removes depends on those before it, so one thread goes through the actions. */
static void drop_taken(const bale_rewriter *rewriter, bool cuts)
{
    const bale_grammar *grammar = rewriter->rules->system.grammar;
    const bale_string *string = rewriter->from.string;
    for (size_t i = 0; i < string->length;) {
        size_t end = i + 1;
        if (cuts && bale_meaning_of(grammar, string->signatures[i]) == BALE_CUT) {
            end = branch_end(&rewriter->view, i);
            rewriter->actions[i] = BALE_DROPPED;
        } else if (rewriter->actions[i] != BALE_KEPT) {
            end = i + bale_count_of(grammar->rules[rewriter->actions[i] - 1].predecessor);
        }
        while (++i < end)
            rewriter->actions[i] = BALE_DROPPED;
    }
}

/* Returns whether any argument varies, and is left for later. */
static bool write_successor(const block *b, size_t place, bale_string_size *next)
{
    const bale_string *to = b->rewriter->to;
    const uint32_t number = b->actions[place] - 1U;
    const bale_range successor = b->grammar->rules[number].successor;
    const bale_module *modules = b->grammar->modules + successor.first;
    const size_t first = next->modules;
    next->modules += bale_count_of(successor);
    for (size_t j = 0; j < bale_count_of(successor); j++)
        to->signatures[first + j] = (uint16_t)modules[j].signature;
    const uint64_t stream = to->ids ? b->string->ids[b->first + place] + b->scratch->deriver.pass.key : 0;
    for (size_t j = 0; to->ids && j < bale_count_of(successor); j++)
        to->ids[first + j] = bale_child_id(stream, j);
    if (!to->starts)
        return false;
    const bale_range arguments = bale_arguments_of(b->grammar, successor);
    b->scratch->first_values[place] = (uint32_t)next->values;
    for (size_t j = 0; j < bale_count_of(successor); j++)
        to->starts[first + j] = (uint32_t)next->values + modules[j].arguments.first - arguments.first;
    for (uint32_t i = arguments.first; i < arguments.end; i++)
        to->values[next->values++] = (float)b->rules->system.values[i];
    return b->rules->compiled.entries[number].result_count > 0;
}

static void write_arguments(const block *b, uint32_t number)
{
    bale_rewrite_scratch *scratch = b->scratch;
    const bale_rule_program *compiled = &b->rules->compiled;
    const bale_rule *rule = &b->grammar->rules[number];
    const bale_range arguments = bale_arguments_of(b->grammar, rule->successor);
    for (size_t place = scratch->by.heads[number]; place != END_OF_LIST;) {
        const size_t count = gather(b, rule, NULL, &place);
        bale_rule_machine_run(&scratch->deriver.machine, compiled->entries[number].successor, BALE_ALL_RESULTS, count);
        for (uint32_t i = arguments.first; i < arguments.end; i++) {
            if (compiled->result_of[i] == BALE_NO_RESULT)
                continue;
            const bale_column result = bale_result_column(&scratch->deriver.machine, compiled->result_of[i]);
            float *values = b->rewriter->to->values + (i - arguments.first);
            for (size_t lane = 0; lane < count; lane++)
                values[scratch->first_values[scratch->places[lane]]] = (float)bale_lane_of(result, lane);
        }
    }
    scratch->by.heads[number] = END_OF_LIST;
}

static inline void copy_module(const bale_string *from, size_t at, const bale_string *to, bale_string_size *next)
{
    to->signatures[next->modules] = from->signatures[at];
    if (to->ids)
        to->ids[next->modules] = from->ids[at];
    if (to->starts) {
        to->starts[next->modules] = (uint32_t)next->values;
        for (size_t i = from->starts[at], end = from->starts[at + 1]; i < end; i++)
            to->values[next->values++] = from->values[i];
    }
    next->modules++;
}

static bale_status write_block(void *context, size_t number, int thread)
{
    BALE_TRY(make_scratch(context, thread));
    const block b = block_of(context, number, thread);
    const bale_string from = *b.string;
    const bale_string to = *b.rewriter->to;
    bale_deriver_enter(&b.scratch->deriver, b.rewriter->level);
    bale_string_size next = b.rewriter->blocks[number];
    for (size_t place = 0; place < b.count; place++) {
        if (b.actions[place] == BALE_KEPT)
            copy_module(&from, b.first + place, &to, &next);
        else if (b.actions[place] != BALE_DROPPED && write_successor(&b, place, &next))
            enlist(&b.scratch->by, b.actions[place] - 1U, place);
    }
    while (b.scratch->by.key_count > 0)
        write_arguments(&b, b.scratch->by.keys[--b.scratch->by.key_count]);
    return BALE_OK;
}

static bale_status each_block(bale_rewriter *rewriter, bale_task *task)
{
    const size_t length = rewriter->from.end - rewriter->from.first;
    return bale_parallel_for(BALE_DIVIDE_UP(length, BLOCK), length < SHORTEST_SHARED ? 1 : rewriter->threads, task,
                             rewriter);
}

static bale_status begin_pass(bale_rewriter *rewriter, bale_slice from, bale_string *to)
{
    const bale_rules *rules = rewriter->rules;
    const size_t length = from.end - from.first;
    const bool pairs = rules->has_brackets && (rules->has_context || rules->has_cut);
    if (length >= rewriter->room) {
        const size_t room = length + length / 2 + BLOCK;
        free(rewriter->actions);
        free(rewriter->partners);
        free(rewriter->blocks);
        rewriter->actions = bale_allocate_aligned(room, sizeof *rewriter->actions);
        rewriter->partners = bale_allocate_aligned(pairs ? room : 0, sizeof *rewriter->partners);
        rewriter->blocks = calloc(room / BLOCK + 1, sizeof *rewriter->blocks);
        rewriter->room = rewriter->actions && rewriter->partners && rewriter->blocks ? room : 0;
        if (rewriter->room == 0)
            return bale_out_of_memory();
    }
    rewriter->view = (bale_string_view){rules, from.string, rewriter->partners};
    rewriter->from = from;
    rewriter->to = to;
    return pairs ? pair_brackets(rules, from.string, rewriter->threads, rewriter->partners) : BALE_OK;
}

static bale_status end_pass(bale_rewriter *rewriter, bool *changed)
{
    bale_string *to = rewriter->to;
    bale_string_size sum = {0};
    for (size_t i = 0; i < BALE_DIVIDE_UP(rewriter->from.end - rewriter->from.first, BLOCK); i++) {
        const bale_string_size size = rewriter->blocks[i];
        rewriter->blocks[i] = sum;
        sum = (bale_string_size){sum.modules + size.modules, sum.values + size.values, sum.changed || size.changed};
    }
    *changed = sum.changed;
    rewriter->has_declined = rewriter->longest && sum.modules > rewriter->longest;
    if (rewriter->has_declined)
        return BALE_OK;
    to->length = 0;
    BALE_TRY(bale_string_reserve(to, rewriter->rules, sum.modules, sum.values));
    to->length = sum.modules;
    if (to->starts)
        to->starts[sum.modules] = (uint32_t)sum.values;
    return each_block(rewriter, write_block);
}

bale_status bale_rewrite(bale_rewriter *rewriter, bale_slice from, int64_t *level, bale_string *to)
{
    const bale_rules *rules = rewriter->rules;
    const bool cuts = rules->has_cut && bale_kind_at(&rules->system, *level) == BALE_PRODUCTION;
    rewriter->level = *level;
    BALE_TRY(bale_check_interrupt());
    BALE_TRY(begin_pass(rewriter, from, to));
    BALE_TRY(each_block(rewriter, choose));
    if (cuts || rules->has_long_predecessors) {
        drop_taken(rewriter, cuts);
        BALE_TRY(each_block(rewriter, measure));
    }
    bool changed = false;
    BALE_TRY(end_pass(rewriter, &changed));
    if (!rewriter->has_declined)
        *level = changed ? *level - 1 : bale_level_after_failure(rules, *level);
    return BALE_OK;
}

static void swap(bale_string *a, bale_string *b)
{
    const bale_string first = *a;
    *a = *b;
    *b = first;
}

bale_status bale_rewrite_down(bale_rewriter *rewriter, bale_string *string, int64_t *level, int64_t lowest,
                              size_t budget)
{
    for (size_t spent = 0; *level > lowest && (spent += string->length) <= budget;) {
        BALE_TRY(bale_rewrite(rewriter, bale_whole(string), level, &rewriter->spare));
        if (rewriter->has_declined)
            break;
        swap(string, &rewriter->spare);
    }
    return BALE_OK;
}

bale_status bale_apply_cuts(bale_rewriter *rewriter, bale_string *string)
{
    rewriter->level = 0;
    BALE_TRY(begin_pass(rewriter, bale_whole(string), &rewriter->spare));
    memset(rewriter->actions, BALE_KEPT, string->length * sizeof *rewriter->actions);
    drop_taken(rewriter, true);
    BALE_TRY(each_block(rewriter, measure));
    BALE_TRY(end_pass(rewriter, &(bool){false}));
    swap(string, &rewriter->spare);
    return BALE_OK;
}

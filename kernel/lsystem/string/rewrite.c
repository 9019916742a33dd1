/* A pass goes over blocks of the string twice: to choose each module's action, and once it knows where each block goes,
 * to write. Within a block, the modules that one rule is tried on or applied to are gathered into lanes. */
#include "lsystem/string/rewrite.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/tasks.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 4096, SHORTEST_SHARED = 8 * BLOCK, END_OF_LIST = UINT16_MAX, VERDICT_BITS = 9 };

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

/* What follows from a module's signature, those of its neighbours and the kind of pass. */
typedef struct {
    uint64_t key; /* never 0 */
    uint32_t modules;
    uint16_t action;
} verdict;

#define OPEN (UINT64_C(1) << 63) /* in a key: the action depends on more than that */

/* What a module becomes. */
enum { SHORT_SUCCESSOR = 14 };
typedef struct {
    uint16_t signatures[SHORT_SUCCESSOR]; /* the first, if there are more */
    uint32_t count;
} short_successor;

struct bale_rewrite_scratch {
    bale_deriver deriver;
    verdict verdicts[1 << VERDICT_BITS]; /* the last with each hash */
    short_successor *successors;         /* by action, and then for each signature that is kept */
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

static void list_successors(const bale_grammar *grammar, short_successor *successors)
{
    for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
        *++successors = (short_successor){.count = bale_count_of(rule->successor)};
        for (uint32_t i = 0; i < BALE_MIN(successors->count, SHORT_SUCCESSOR); i++)
            successors->signatures[i] = (uint16_t)grammar->modules[rule->successor.first + i].signature;
    }
    for (uint32_t signature = 0; signature < grammar->signature_count; signature++)
        *++successors = (short_successor){{(uint16_t)signature}, 1};
}

static bale_status make_scratch(const bale_rewriter *rewriter, int thread)
{
    const bale_grammar *grammar = rewriter->rules->system.grammar;
    const size_t keys = (size_t)grammar->signature_count + grammar->rule_count + 1;
    if (rewriter->scratch[thread])
        return BALE_OK;
    bale_rewrite_scratch *scratch = rewriter->scratch[thread] =
        malloc(sizeof *scratch + keys * (sizeof(short_successor) + 2 * sizeof(uint16_t)));
    if (!scratch)
        return bale_out_of_memory();
    memset(scratch->verdicts, 0, sizeof scratch->verdicts);
    memset(&scratch->lane_choices, 0, sizeof scratch->lane_choices); /* kernels work in whole vectors */
    scratch->successors = (short_successor *)(void *)(scratch + 1);
    list_successors(grammar, scratch->successors);
    scratch->by.key_count = 0;
    scratch->by.heads = memset(scratch->successors + keys, UINT8_MAX, keys * sizeof(uint16_t));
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
    bale_contexts_free(&rewriter->contexts);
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
        count += is_alone || bale_matches(&b->rewriter->contexts, rule, at, formals ? scratch->formals : NULL, count);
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

static uint16_t neighbour_of(const block *b, int side, size_t place)
{
    const uint16_t *neighbours = b->rewriter->contexts.neighbours[side];
    return neighbours ? neighbours[b->first + place] : 0;
}

/* The first of a module's rules, from one on, that its neighbours allow; or NULL. */
static const bale_rule_filter *next_allowed(const block *b, size_t place, const bale_rule_filter *after)
{
    const uint32_t signature = b->string->signatures[b->first + place];
    if (signature >= BALE_DEFERRED)
        return NULL;
    const bale_range own = b->rules->signatures[signature].rules[b->scratch->deriver.pass.kind];
    for (const bale_rule_filter *rule = after ? after + 1 : b->rules->filters + own.first;
         rule < b->rules->filters + own.end; rule++)
        if ((rule->left == BALE_ANY_SIGNATURE || rule->left == neighbour_of(b, BALE_LEFT_SIDE, place)) &&
            (rule->right == BALE_ANY_SIGNATURE || rule->right == neighbour_of(b, BALE_RIGHT_SIDE, place)))
            return rule;
    return NULL;
}

static size_t slot_of(uint64_t key) { return key * BALE_SPLITMIX_STEP >> (64 - VERDICT_BITS); }

static verdict judge(const block *b, size_t place, uint64_t key)
{
    const bale_rule_filter *rule = next_allowed(b, place, NULL);
    if (rule && !(rule->always_applies && rule->is_plain))
        return (verdict){key | OPEN, 0, BALE_KEPT};
    return rule ? (verdict){key, bale_count_of(b->grammar->rules[rule->number].successor), (uint16_t)(rule->number + 1)}
                : (verdict){key, 1, BALE_KEPT};
}

/* Takes the first of a module's rules to match. If it meets one with a condition or a weight, it leaves that to lanes.
 */
static void choose_slowly(const block *b, size_t place)
{
    b->actions[place] = BALE_KEPT;
    for (const bale_rule_filter *rule = NULL; (rule = next_allowed(b, place, rule));) {
        if (!rule->always_applies) {
            b->scratch->choices[place] = (choice){0};
            enlist(&b->scratch->by, b->string->signatures[b->first + place], place);
            return;
        }
        if (rule->is_plain ||
            bale_matches(&b->rewriter->contexts, &b->grammar->rules[rule->number], b->first + place, NULL, 0)) {
            b->actions[place] = (uint16_t)(rule->number + 1);
            return;
        }
    }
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

/* Settles modules from one on, for as long as their verdicts are known. Returns the place that it has reached. */
static __attribute__((noinline)) size_t recall_verdicts(const block *b, size_t place, uint64_t *key,
                                                        bale_string_size *size)
{
    static const uint16_t none[BLOCK];
    uint16_t *const *neighbours = b->rewriter->contexts.neighbours;
    const uint16_t *signatures = b->string->signatures + b->first;
    const uint16_t *lefts = neighbours[BALE_LEFT_SIDE] ? neighbours[BALE_LEFT_SIDE] + b->first : none;
    const uint16_t *rights = neighbours[BALE_RIGHT_SIDE] ? neighbours[BALE_RIGHT_SIDE] + b->first : none;
    const uint64_t kind = (uint64_t)(b->scratch->deriver.pass.kind + 1) << 48;
    const verdict *verdicts = b->scratch->verdicts;
    uint16_t *actions = b->actions;
    size_t modules = 0;
    unsigned any_action = 0;
    for (const size_t count = b->count; place < count; place++) {
        const uint64_t own = kind | (uint64_t)rights[place] << 32 | (uint64_t)lefts[place] << 16 | signatures[place];
        const verdict *known = &verdicts[slot_of(own)];
        if (known->key != own) {
            *key = own;
            break;
        }
        any_action |= actions[place] = known->action;
        modules += known->modules;
    }
    size->modules += modules;
    size->changed |= any_action != BALE_KEPT;
    return place;
}

static bale_status choose(void *context, size_t number, int thread)
{
    BALE_TRY(make_scratch(context, thread));
    const block b = block_of(context, number, thread);
    bale_rewrite_scratch *scratch = b.scratch;
    bale_deriver_enter(&scratch->deriver, b.rewriter->level);
    bale_string_size size = {0};
    bool is_measured = !b.string->starts;
    uint64_t key = 0;
    for (size_t place = 0; (place = recall_verdicts(&b, place, &key, &size)) < b.count;) {
        verdict *known = &scratch->verdicts[slot_of(key)];
        if (known->key != (key | OPEN))
            *known = judge(&b, place, key);
        if (known->key & OPEN) {
            choose_slowly(&b, place++);
            is_measured = false;
        }
    }
    while (scratch->by.key_count > 0)
        choose_for_signature(&b, scratch->by.keys[--scratch->by.key_count]);
    b.rewriter->blocks[number] = size;
    return is_measured ? BALE_OK : measure(context, number, thread);
}

/* What a cut or a long predecessor removes depends on those before it, so one thread goes through the actions. */
static void drop_taken(const bale_rewriter *rewriter, bool cuts)
{
    const bale_grammar *grammar = rewriter->rules->system.grammar;
    const bale_string *string = rewriter->from.string;
    for (size_t i = 0; i < string->length;) {
        size_t end = i + 1;
        if (cuts && bale_meaning_of(grammar, string->signatures[i]) == BALE_CUT) {
            end = bale_branch_end(&rewriter->contexts, i);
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

/* For a string that has only signatures, and none dropped. It copies too much for each module, which has no branch to
 * mispredict, and so stops short of the block's end. Loads go ahead of stores, or they would wait to see where those
 * are. Returns the place that it has reached. */
static size_t write_signatures(const block *b, size_t *next, size_t end)
{
    enum { AT_ONCE = 4 };
    const uint16_t *from = b->string->signatures + b->first;
    const uint16_t *actions = b->actions;
    const short_successor *successors = b->scratch->successors;
    const size_t first_kept = (size_t)b->grammar->rule_count + 1;
    uint16_t *to = b->rewriter->to->signatures;
    size_t at = *next;
    size_t place = 0;
    for (; place + AT_ONCE <= b->count; place += AT_ONCE) {
        const short_successor *found[AT_ONCE];
        size_t starts[AT_ONCE + 1] = {at};
#pragma GCC unroll 4
        for (size_t k = 0; k < AT_ONCE; k++) {
            const size_t action = actions[place + k];
            found[k] = &successors[action + ((first_kept + from[place + k]) & -(size_t)(action == BALE_KEPT))];
            starts[k + 1] = starts[k] + found[k]->count;
        }
        if (starts[AT_ONCE] + sizeof(short_successor) > end)
            break;
#pragma GCC unroll 4
        for (size_t k = 0; k < AT_ONCE; k++) {
            memcpy(to + starts[k], found[k], sizeof *found[k] / 2);
            if (__builtin_expect(starts[k + 1] - starts[k] <= SHORT_SUCCESSOR / 2, true))
                continue;
            memcpy(to + starts[k], found[k], sizeof *found[k]);
            if (found[k]->count > SHORT_SUCCESSOR)
                write_successor(b, place + k, &(bale_string_size){.modules = starts[k]});
        }
        at = starts[AT_ONCE];
    }
    *next = at;
    return place;
}

static bale_status write_block(void *context, size_t number, int thread)
{
    BALE_TRY(make_scratch(context, thread));
    const block b = block_of(context, number, thread);
    const bale_string from = *b.string;
    const bale_string to = *b.rewriter->to;
    bale_deriver_enter(&b.scratch->deriver, b.rewriter->level);
    bale_string_size next = b.rewriter->blocks[number];
    const bool is_bare = !to.ids && !to.starts && !to.deferrals && !b.rules->has_cut && !b.rules->has_long_predecessors;
    for (size_t place = is_bare ? write_signatures(&b, &next.modules, b.rewriter->blocks[number + 1].modules) : 0;
         place < b.count; place++) {
        if (b.actions[place] == BALE_KEPT)
            bale_copy_module(&from, b.first + place, &to, &next.modules, &next.values);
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
    if (length >= rewriter->room) {
        const size_t room = bale_room_to_grow(length);
        free(rewriter->actions);
        free(rewriter->blocks);
        rewriter->actions = bale_allocate_aligned(room, sizeof *rewriter->actions);
        rewriter->blocks = calloc(room / BLOCK + 2, sizeof *rewriter->blocks);
        rewriter->room = rewriter->actions && rewriter->blocks ? room : 0;
        if (rewriter->room == 0)
            return bale_out_of_memory();
    }
    rewriter->from = from;
    rewriter->to = to;
    return bale_find_contexts(&rewriter->contexts, rules, from.string, rewriter->threads);
}

static bale_status end_pass(bale_rewriter *rewriter, bool *changed)
{
    bale_string *to = rewriter->to;
    bale_string_size sum = {0};
    const size_t count = BALE_DIVIDE_UP(rewriter->from.end - rewriter->from.first, BLOCK);
    for (size_t i = 0; i < count; i++) {
        const bale_string_size size = rewriter->blocks[i];
        rewriter->blocks[i] = sum;
        sum = (bale_string_size){sum.modules + size.modules, sum.values + size.values, sum.changed || size.changed};
    }
    rewriter->blocks[count] = sum;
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

bale_status bale_rewrite_down(bale_rewriter *rewriter, bale_string *string, int64_t *level, int64_t lowest)
{
    while (*level > lowest) {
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

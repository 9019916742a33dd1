#include "lsystem/batched/script.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_SUCCESSOR = 1024,   /* with the modules that must be inlined */
    LARGEST_WORTH_INLINING = 96 /* modules, at all levels of a subtree */
};

_Static_assert((int)LONGEST_SUCCESSOR < (int)BALE_DEEPEST_SCRIPT,
               "a script has at most 2 * LONGEST_SUCCESSOR steps, and each level of brackets takes two");

/* Lanes of f32 would not add up a fractional step of colour as the turtle does. */
bool bale_can_batch(const bale_rules *rules)
{
    const bale_grammar *grammar = rules->system.grammar;
    for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
        size_t steps = 0;
        for (uint32_t i = rule->successor.first; i < rule->successor.end; i++)
            steps += BALE_MAX(rules->signatures[grammar->modules[i].signature].inlined_size, 1);
        if (steps > LONGEST_SUCCESSOR)
            return false;
    }
    return !rules->scalar_reason && rules->system.color_step == floor(rules->system.color_step);
}

typedef struct {
    const bale_rules *rules;
    bale_arena *arena;
    bale_script *script;
    size_t room; /* for modules that are inlined only because they are small */
} compiler;

static uint32_t first_rule(const bale_rules *rules, uint32_t signature, int64_t level)
{
    return rules->order[rules->signatures[signature].rules[bale_kind_at(&rules->system, level)].first];
}

/* Takes the modules of a subtree from *room. False if they are more, or if it has a choice of rules. */
static bool is_small(const bale_rules *rules, uint32_t signature, int64_t level, size_t *room)
{
    if ((*room)-- == 0)
        return false;
    if (level == 0)
        return true;
    const bale_rule *rule = &rules->system.grammar->rules[first_rule(rules, signature, level)];
    bool fits = bale_always_applies(rule);
    for (uint32_t i = rule->successor.first; fits && i < rule->successor.end; i++) {
        const uint32_t child = rules->system.grammar->modules[i].signature;
        fits = is_small(rules, child, bale_next_level(rules, child, level - 1), room);
    }
    return fits;
}

static bool should_inline(compiler *c, const bale_step *step, const bale_step *parent)
{
    if (c->rules->signatures[step->signature].inlined_size || parent != &c->script->own)
        return true;
    const size_t given = BALE_MIN(c->room, LARGEST_WORTH_INLINING);
    size_t left = given;
    const bool fits = is_small(c->rules, step->signature, step->level, &left);
    c->room -= fits ? given - left : 0;
    return fits;
}

static uint32_t argument_of(const bale_step *step) { return step->module->arguments.first + step->command.parameter; }

static bale_status make_command(const compiler *c, bale_step *step)
{
    const bale_rules *rules = c->rules;
    bale_turtle_command *command = &step->command;
    if (command->opcode == BALE_TURTLE_REFUSE)
        return bale_refuse_signature(&rules->system, step->signature);
    if (command->reads && (!step->module || rules->compiled.result_of[argument_of(step)] != BALE_NO_RESULT)) {
        step->column = c->script->argument_count++;
    } else if (command->reads) {
        double numbers[3] = {command->value *= rules->system.values[argument_of(step)]};
        if (command->opcode == BALE_TURTLE_TURN)
            bale_operation_evaluate(BALE_OP_SINCOS, numbers);
        command->cosine = numbers[1];
        command->sine = numbers[2];
    }
    return BALE_OK;
}

/* Puts a step for one module of an inlined one's successor before *link. */
static bale_status add_step(compiler *c, bale_step *parent, bale_step wanted, bale_step **link)
{
    const bale_rules *rules = c->rules;
    bale_step *step = bale_arena_take(c->arena, sizeof *step);
    if (!step)
        return BALE_EMEMORY;
    *step = wanted;
    step->command = rules->signatures[step->signature].command;
    step->column = BALE_NO_COLUMN;
    step->rule = BALE_NO_RULE;
    step->next = *link;
    *link = step;
    if (step->level == 0) {
        BALE_TRY(make_command(c, step));
        if (step->column == BALE_NO_COLUMN)
            return BALE_OK;
    } else {
        step->command.opcode = BALE_TURTLE_SUBTREE;
        step->rule = should_inline(c, step, parent) ? first_rule(rules, step->signature, step->level) : BALE_NO_RULE;
        step->next_rewritten = parent->next_rewritten;
        parent->next_rewritten = step;
        parent->needs_ids = step->needs_ids = rules->has_chance;
    }
    step->sibling = parent->children;
    parent->children = step;
    const bale_range arguments = step->module ? step->module->arguments : (bale_range){0, 0};
    for (uint32_t i = arguments.first; i < arguments.end; i++)
        if (rules->compiled.result_of[i] != BALE_NO_RESULT && (step->level > 0 || i == argument_of(step)))
            parent->wanted |= bale_result_bit(rules->compiled.result_of[i]);
    return BALE_OK;
}

/* Whether a module changes anything that is drawn. If so, what comes before it in its branch does too. */
static bool matters(const bale_rules *rules, const bale_step *step)
{
    const bale_turtle_opcode opcode = rules->signatures[step->signature].command.opcode;
    return step->level > 0 || opcode >= BALE_TURTLE_FORWARD || (step->needs_exit && opcode != BALE_TURTLE_NOTHING);
}

/* Puts the steps of an inlined module's successor before *link, from the last back. A `]` that nothing follows is left
 * out, and so the turtle need not be saved for it. */
static bale_status add_successor(compiler *c, bale_step *parent, bale_step **link)
{
    const bale_rules *rules = c->rules;
    const bale_range successor = rules->system.grammar->rules[parent->rule].successor;
    bool is_followed[LONGEST_SUCCESSOR]; /* each branch around the module */
    size_t depth = 0;
    bool needs_exit = parent->needs_exit;
    parent->needs_ids = false;
    for (uint32_t place = bale_count_of(successor); place-- > 0;) {
        const bale_module *module = &rules->system.grammar->modules[successor.first + place];
        const bale_turtle_opcode opcode = rules->signatures[module->signature].command.opcode;
        bale_step step = {.needs_exit = needs_exit,
                          .module = module,
                          .signature = module->signature,
                          .place = place,
                          .level = bale_next_level(rules, module->signature, parent->level - 1)};
        if (opcode == BALE_TURTLE_POP) {
            is_followed[depth++] = needs_exit;
            BALE_TRY(needs_exit ? add_step(c, parent, step, link) : BALE_OK);
            needs_exit = false;
        } else if (opcode == BALE_TURTLE_PUSH && depth > 0) {
            step.needs_exit = is_followed[--depth];
            if (needs_exit)
                BALE_TRY(add_step(c, parent, step, link));
            else if (step.needs_exit)
                *link = (*link)->next; /* the `]` of a branch that is empty */
            needs_exit |= step.needs_exit;
        } else if (!(c->script->key.skips_branches && depth > 0) && matters(rules, &step)) {
            step.is_on_axis = parent->is_on_axis && depth == 0;
            BALE_TRY(add_step(c, parent, step, link));
            needs_exit = true;
        }
    }
    parent->needs_ids |=
        bale_section_draws(&rules->compiled, rules->compiled.entries[parent->rule].successor, parent->wanted);
    return BALE_OK;
}

static unsigned parts_written(const bale_rules *rules, const bale_step *step)
{
    enum { FRAME = 7, MOVED = 1 << BALE_PART_POSITION | 1 << BALE_PART_LINK };
    switch (step->command.opcode) {
    case BALE_TURTLE_TURN: return 1U << step->command.from / 3 | 1U << step->command.to / 3;
    case BALE_TURTLE_LEVEL: return 1U << BALE_PART_LEFT | 1U << BALE_PART_UP;
    case BALE_TURTLE_ELASTICITY:
    case BALE_TURTLE_ADD_ELASTICITY: return 1U << BALE_PART_ELASTICITY;
    case BALE_TURTLE_FORWARD: return rules->bends ? MOVED | FRAME : MOVED;
    case BALE_TURTLE_SET_WIDTH:
    case BALE_TURTLE_ADD_WIDTH: return 1U << BALE_PART_WIDTH;
    case BALE_TURTLE_SET_COLOR:
    case BALE_TURTLE_ADD_COLOR: return 1U << BALE_PART_COLOR;
    case BALE_TURTLE_SUBTREE:
        return step->needs_exit
                   ? MOVED | (rules->turns_axis ? FRAME : 0U) | (unsigned)rules->changes_width << BALE_PART_WIDTH |
                         (unsigned)rules->changes_color << BALE_PART_COLOR
                   : 0;
    default: return 0;
    }
}

static void take_out_brackets(const compiler *c)
{
    bale_nesting saved[BALE_DEEPEST_SCRIPT];
    bale_nesting now = {0};
    for (bale_step **link = &c->script->steps; *link;) {
        bale_step *step = *link;
        const bool is_push = step->command.opcode == BALE_TURTLE_PUSH;
        if (is_push || step->command.opcode == BALE_TURTLE_POP) {
            if (is_push && step->needs_exit) {
                saved[now.target] = now;
                now.target++;
            }
            now.depth++;
            now.is_broken = true;
            if (!is_push && now.target > 0)
                now = saved[now.target - 1];
            *link = step->next;
            continue;
        }
        step->nesting = now;
        const unsigned written = parts_written(c->rules, step);
        for (unsigned rest = written; rest; rest &= rest - 1)
            now.sources[__builtin_ctz(rest)] = now.target;
        now.is_broken = written & 1U << BALE_PART_LINK ? false : now.is_broken || written & 1U << BALE_PART_COLOR;
        link = &step->next;
    }
    c->script->ends_broken = now.is_broken;
}

static bale_status number_steps(const compiler *c)
{
    bale_script *script = c->script;
    bale_step **summed = &script->summed;
    for (bale_step *step = script->steps; step; step = step->next) {
        step->record = script->record_count;
        script->record_count += bale_leaves_record(&step->command);
        script->deepest = BALE_MAX(script->deepest, bale_has_depth(&step->command) ? step->nesting.depth : -1);
        script->changes_width |= bale_changes(&step->command, BALE_TURTLE_SET_WIDTH);
        script->changes_color |= bale_changes(&step->command, BALE_TURTLE_SET_COLOR);
        if (bale_draws_segment(&step->command) && step->column == BALE_NO_COLUMN)
            script->length += fabs(step->command.value);
        if (step->is_on_axis || step->level > 0) {
            *summed = step;
            summed = &step->next_summed;
        }
        if (step->level == 0)
            continue;
        const bale_range rules =
            c->rules->signatures[step->signature].rules[bale_kind_at(&c->rules->system, step->level)];
        const size_t bytes = (bale_count_of(rules) + 1) * sizeof(bale_script *);
        if (!(step->choices = (bale_script **)bale_arena_take(c->arena, bytes)))
            return BALE_EMEMORY;
        memset((void *)step->choices, 0, bytes);
        step->column = script->subtree_count++;
    }
    return BALE_OK;
}

static bale_status compile(compiler *c)
{
    bale_script *script = c->script;
    const bale_script_key *key = &script->key;
    const bale_step own = {.needs_exit = key->needs_exit,
                           .is_on_axis = key->needs_exit,
                           .signature = key->signature,
                           .rule = key->rule,
                           .level = key->level};
    script->own = own;
    if (key->rule != BALE_NO_RULE)
        BALE_TRY(add_successor(c, &script->own, &script->steps));
    else if (matters(c->rules, &own))
        BALE_TRY(add_step(c, &script->own, own, &script->steps));
    for (bale_step **link = &script->steps; *link;) {
        bale_step *step = *link;
        if (step->rule == BALE_NO_RULE) {
            link = &step->next;
        } else {
            *link = step->next;
            BALE_TRY(add_successor(c, step, link));
        }
    }
    take_out_brackets(c);
    return number_steps(c);
}

static bool is_same_key(bale_script_key a, bale_script_key b)
{
    return a.level == b.level && a.signature == b.signature && a.rule == b.rule && a.needs_exit == b.needs_exit &&
           a.skips_branches == b.skips_branches;
}

bale_status bale_find_script(bale_script_cache *cache, bale_script_key key, bale_script **script)
{
    const uint64_t hash = (uint64_t)key.level + 101 * (uint64_t)(key.rule == BALE_NO_RULE ? ~key.signature : key.rule);
    bale_script **bucket = &cache->buckets[hash % BALE_COUNT_OF(cache->buckets)];
    for (*script = *bucket; *script; *script = (*script)->next_in_bucket)
        if (is_same_key((*script)->key, key))
            return BALE_OK;
    compiler c = {cache->rules, &cache->arena, bale_arena_take(&cache->arena, sizeof(bale_script)), LONGEST_SUCCESSOR};
    if (!c.script)
        return BALE_EMEMORY;
    *c.script = (bale_script){key, .next_in_bucket = *bucket, .deepest = -1};
    BALE_TRY(compile(&c));
    *script = *bucket = c.script;
    return BALE_OK;
}

void bale_clear_scripts(bale_script_cache *cache)
{
    cache->arena.used = 0;
    cache->arena.overflows = false;
    memset((void *)cache->buckets, 0, sizeof cache->buckets);
}

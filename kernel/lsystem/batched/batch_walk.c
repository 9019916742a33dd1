/* Runs the scripts of a batch, with a turtle in each lane.
 *
 * A command makes new columns and never changes one, so a bracket saves only their addresses, and a module group can be
 * entered with the very columns of its parents. What all lanes agree on takes one vector, and one step of work. */
#include "lsystem/batched/batch.h"

#include "base/memory.h"

#include <string.h>

enum { WIDE_GROUP = 32 };

typedef struct {
    bale_subtree_batch *batch;
    const bale_record_list *list; /* NULL while it sums up */
    bale_column zero, one, tropism[3], vertical[4];
    bale_turtles *saved;
    int nested;
    size_t numberings;
    /* Draw records that follow each other in every lane, and are not yet in the order. */
    size_t numbering;
    bale_record_run run;
} walker;

/* A rule group's turtles, as they go through its script. */
typedef struct {
    walker *w;
    size_t count, column_size;
    bale_turtles now;
} lane_state;

static bale_column shared(const walker *w, double value)
{
    return bale_shared_column(w->batch, &w->batch->scratch, value);
}

static inline __attribute__((always_inline)) void operate(const lane_state *t, bale_operation operation,
                                                          const bale_column *inputs, size_t input_count,
                                                          bale_column *outputs)
{
    static const uint32_t in_order[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
                                        14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26};
    bale_subtree_batch *batch = t->w->batch;
    bale_column columns[BALE_MAX_INPUTS + BALE_MAX_OUTPUTS];
    size_t wrap = 0;
    for (size_t k = 0; k < input_count; k++) {
        columns[k] = inputs[k];
        wrap |= inputs[k].wrap;
    }
    const size_t size = wrap ? t->column_size : BALE_WIDEST_VECTOR;
    const size_t output_count = bale_operation_types[operation].outputs;
    char *memory = bale_arena_take(&batch->scratch, output_count * size);
    for (size_t k = 0; k < output_count; k++) {
        bale_set_column(&outputs[k], memory + k * size, wrap);
        bale_set_column(&columns[input_count + k], memory + k * size, wrap);
    }
    batch->operations->run[operation](columns, in_order, wrap ? t->count : 1);
}

#define OPERATE(t, NAME, outputs, ...) \
    operate((t), BALE_OP_##NAME, (bale_column[]){__VA_ARGS__}, BALE_COUNT_OF(((bale_column[]){__VA_ARGS__})), (outputs))
#define VECTOR(columns) (columns)[0], (columns)[1], (columns)[2]
#define FRAME(columns) VECTOR(columns), VECTOR((columns) + BALE_LEFT), VECTOR((columns) + BALE_UP)

static void add_records(lane_state *t, bale_column amount)
{
    OPERATE(t, ADD, &t->now.of[BALE_NEXT_RECORD], t->now.of[BALE_NEXT_RECORD], amount);
    t->now.numbering = ++t->w->numberings;
}

/* Puts the counts wholly in their columns. */
static void flush_counts(lane_state *t)
{
    if (t->now.more_records)
        add_records(t, shared(t->w, t->now.more_records));
    if (t->now.more_depth)
        OPERATE(t, ADD, &t->now.of[BALE_DEPTH], t->now.of[BALE_DEPTH], shared(t->w, t->now.more_depth));
    t->now.more_records = t->now.more_depth = 0;
}

static void turn(lane_state *t, const bale_step *step)
{
    const bale_turtle_command *command = step->command;
    bale_column *from = t->now.of + command->from;
    bale_column *to = t->now.of + command->to;
    bale_column swung[6];
    bale_column angle[2];
    if (step->argument.wrap) {
        OPERATE(t, SWING, swung, VECTOR(from), VECTOR(to), step->argument);
    } else {
        if (command->reads)
            OPERATE(t, SINCOS, angle, step->argument);
        else
            memcpy(angle, (bale_column[]){shared(t->w, command->cosine), shared(t->w, command->sine)}, sizeof angle);
        OPERATE(t, SWING_BY, swung, VECTOR(from), VECTOR(to), angle[0], angle[1]);
    }
    memcpy(from, swung, 3 * sizeof *swung);
    memcpy(to, swung + 3, 3 * sizeof *swung);
}

static void bend(lane_state *t, bool after)
{
    const bale_rules *rules = t->w->batch->rules;
    bale_column *now = t->now.of;
    if (!rules->bends || rules->system.grammar->bends_after != after)
        return;
    if (after)
        OPERATE(t, LEAN, now, FRAME(now), VECTOR(t->w->tropism), now[BALE_ELASTICITY]);
    else
        OPERATE(t, BEND, now, FRAME(now), VECTOR(t->w->tropism), now[BALE_ELASTICITY]);
}

static void move(lane_state *t, const bale_step *step)
{
    bale_column *now = t->now.of;
    switch (step->command->opcode) {
    case BALE_TURTLE_TURN: turn(t, step); break;
    case BALE_TURTLE_LEVEL:
        OPERATE(t, LEVEL, now + BALE_LEFT, FRAME(now), VECTOR(t->w->vertical), t->w->vertical[3]);
        break;
    case BALE_TURTLE_ELASTICITY: now[BALE_ELASTICITY] = step->argument; break;
    case BALE_TURTLE_ADD_ELASTICITY:
        OPERATE(t, ADD, now + BALE_ELASTICITY, now[BALE_ELASTICITY], step->argument);
        break;
    case BALE_TURTLE_FORWARD:
        bend(t, false);
        OPERATE(t, ADVANCE, now + BALE_POSITION, VECTOR(now + BALE_POSITION), VECTOR(now), step->argument);
        if (step->needs_exit)
            bend(t, true);
        break;
    default: break;
    }
}

static void *new_column(const lane_state *t, bale_column *column, size_t wrap)
{
    void *lanes = bale_arena_take(&t->w->batch->scratch, t->column_size);
    bale_set_column(column, lanes, wrap);
    return lanes;
}

static void put_records(const lane_state *t, const bale_step *step)
{
    const bale_record_list *list = t->w->list;
    const bale_subtree_batch *batch = t->w->batch;
    const bale_column *now = t->now.of;
    bale_column columns[] = {VECTOR(now + BALE_POSITION), now[BALE_LAST], now[BALE_DEPTH]};
    if (step->command->opcode == BALE_TURTLE_RECORD)
        columns[0] = columns[1] = columns[2] = step->argument;
    for (size_t k = 0; list->precision != batch->precision && k < BALE_COUNT_OF(columns); k++) {
        const bale_column wide = columns[k];
        float *narrow = new_column(t, &columns[k], wide.wrap);
        batch->f32_kernels->store(narrow, wide.data, 1, wide.wrap ? t->count : 1);
        for (size_t lane = 1; !wide.wrap && lane < BALE_WIDEST_VECTOR / sizeof(float); lane++)
            narrow[lane] = *narrow;
    }
    list->kernels->put_records(list, columns, t->now.more_depth << BALE_KIND_BITS | step->command->record,
                               step->first_record, t->count);
}

static void end_run(walker *w)
{
    if (w->run.length > 0)
        w->list->kernels->put_in_order(w->list, &w->run);
    w->run.length = 0;
}

static void put_in_order(const lane_state *t, const bale_step *step)
{
    walker *w = t->w;
    bale_record_run *run = &w->run;
    const bool same_places = w->numbering == t->now.numbering;
    if (!same_places || run->offset + run->length != t->now.more_records || run->length == BALE_LONGEST_RUN)
        end_run(w);
    if (!same_places)
        w->batch->kernels->to_integers(run->places, t->now.of[BALE_NEXT_RECORD], t->count);
    w->numbering = t->now.numbering;
    run->lanes = t->count;
    run->offset = t->now.more_records - run->length;
    run->first_records[run->length++] = (int32_t)step->first_record;
}

static void link_to_record(lane_state *t, const bale_step *step)
{
    t->w->batch->kernels->count_from(new_column(t, &t->now.of[BALE_LAST], SIZE_MAX), step->first_record, t->count);
}

static void *lanes_from(const bale_subtree_batch *batch, bale_column column, size_t first)
{
    return (char *)column.data + (first & column.wrap) * bale_real_size(batch->precision);
}

static void draw_group(walker *w, bale_module_group *group, const bale_turtles *entry);

/* A wide module group that has no other parents is drawn at once, while their columns are still in the cache. */
static void enter_subtrees(lane_state *t, const bale_step *step)
{
    const bale_subtree_batch *batch = t->w->batch;
    if (step->group->count == t->count && t->count >= WIDE_GROUP && t->w->nested < BALE_MOST_NESTED_SCRIPTS) {
        draw_group(t->w, step->group, &t->now);
        return;
    }
    flush_counts(t);
    for (size_t k = 0; k < (batch->rules->bends ? BALE_TURTLE_COLUMNS : BALE_ELASTICITY); k++)
        batch->kernels->spread(lanes_from(batch, step->group->entry.of[k], step->first_lane), step->stride,
                               t->now.of[k], t->count);
}

/* Adds the sums of the subtrees: their draw records, and with `moves` their motion. */
static void step_over(lane_state *t, const bale_step *step, bool moves)
{
    bale_column *now = t->now.of;
    bale_column sum[BALE_NEXT_RECORD + 1];
    for (size_t k = moves ? 0 : BALE_NEXT_RECORD; k <= BALE_NEXT_RECORD; k++) {
        const bale_column all = step->group->sum.of[k];
        void *first = lanes_from(t->w->batch, all, step->first_lane);
        if (all.wrap && step->stride > 1)
            t->w->batch->kernels->pick(new_column(t, &sum[k], SIZE_MAX), first, step->stride, t->count);
        else
            bale_set_column(&sum[k], first, all.wrap);
    }
    if (moves) {
        bale_column has_none;
        OPERATE(t, TO_WORLD, now + BALE_POSITION, FRAME(now), VECTOR(now + BALE_POSITION), VECTOR(sum + BALE_POSITION));
        OPERATE(t, COMPOSE, now, FRAME(now), FRAME(sum));
        OPERATE(t, LESS, &has_none, sum[BALE_LAST], t->w->zero);
        OPERATE(t, SELECT, now + BALE_LAST, has_none, now[BALE_LAST], sum[BALE_LAST]);
    }
    t->now.more_records += step->group->sum.more_records;
    if (sum[BALE_NEXT_RECORD].wrap)
        add_records(t, sum[BALE_NEXT_RECORD]);
}

static void return_to(lane_state *t, const bale_turtles *saved)
{
    memcpy(t->now.of, saved->of, BALE_NEXT_RECORD * sizeof *saved->of);
    t->now.of[BALE_DEPTH] = saved->of[BALE_DEPTH];
    t->now.of[BALE_ELASTICITY] = saved->of[BALE_ELASTICITY];
    t->now.more_depth = saved->more_depth;
}

static void draw_script(lane_state *t, const bale_step *step)
{
    walker *w = t->w;
    for (; step; step = step->next) {
        if (!step->command) {
            enter_subtrees(t, step);
            step_over(t, step, step->needs_exit && step->next);
        } else if (step->command->opcode == BALE_TURTLE_PUSH) {
            *w->saved++ = t->now;
            t->now.more_depth++;
        } else if (step->command->opcode == BALE_TURTLE_POP) {
            return_to(t, --w->saved);
        } else {
            move(t, step);
            if (step->command->opcode < BALE_TURTLE_FORWARD)
                continue;
            put_records(t, step);
            put_in_order(t, step);
            if (step->needs_exit && step->next)
                link_to_record(t, step);
            t->now.more_records++;
        }
    }
}

static void draw_group(walker *w, bale_module_group *group, const bale_turtles *entry)
{
    bale_subtree_batch *batch = w->batch;
    const size_t used = batch->scratch.used;
    group->is_drawn = true;
    w->nested++;
    for (const bale_rule_group *rule_group = group->rule_groups; rule_group; rule_group = rule_group->next) {
        lane_state t = {w, rule_group->count, bale_column_size(batch->precision, rule_group->count), *entry};
        for (size_t k = 0; rule_group->lanes && rule_group->script &&
                           k < (batch->rules->bends ? BALE_TURTLE_COLUMNS : BALE_ELASTICITY);
             k++) {
            if (!entry->of[k].wrap)
                continue;
            batch->kernels->gather(new_column(&t, &t.now.of[k], SIZE_MAX), entry->of[k].data, rule_group->lanes,
                                   t.count);
        }
        if (rule_group->lanes || entry == &group->entry)
            t.now.numbering = ++w->numberings;
        draw_script(&t, rule_group->script);
        batch->scratch.used = used;
    }
    w->nested--;
}

static walker start_walk(bale_subtree_batch *batch, const bale_record_list *list)
{
    const bale_system *system = &batch->rules->system;
    batch->scratch.used = 0;
    walker w = {batch, list, .saved = batch->saved};
    w.zero = shared(&w, 0);
    w.one = shared(&w, 1);
    for (int k = 0; k < 3; k++) {
        w.tropism[k] = shared(&w, system->tropism[k]);
        w.vertical[k] = k == bale_vertical_of(system->grammar) ? w.one : w.zero;
    }
    w.vertical[3] = shared(&w, BALE_NEARLY_VERTICAL);
    return w;
}

void bale_batch_draw(bale_subtree_batch *batch, const bale_record_list *list)
{
    walker w = start_walk(batch, list);
    for (bale_module_group *group = batch->first; group; group = group->after)
        if (!group->is_drawn)
            draw_group(&w, group, &group->entry);
    end_run(&w);
}

/* Only what is outside the branches moves the turtle on, and only if anything starts from there. */
static void sum_script(lane_state *t, const bale_step *step, bool needs_exit)
{
    for (size_t depth = 0; step; step = step->next) {
        const bool moves = needs_exit && depth == 0;
        if (!step->command) {
            step_over(t, step, moves);
            continue;
        }
        if (moves)
            move(t, step);
        t->now.more_records += step->command->opcode >= BALE_TURTLE_FORWARD;
        if (step->command->opcode >= BALE_TURTLE_FORWARD && moves)
            link_to_record(t, step);
        depth += (size_t)(step->command->opcode == BALE_TURTLE_PUSH) - (step->command->opcode == BALE_TURTLE_POP);
    }
}

static void keep_sum(const bale_subtree_batch *batch, bale_column *kept, bale_column sum,
                     const bale_rule_group *rule_group)
{
    if (rule_group->lanes) {
        batch->kernels->scatter(kept->data, sum, rule_group->lanes, rule_group->count);
        return;
    }
    memcpy(kept->data, sum.data, sum.wrap ? rule_group->count * bale_real_size(batch->precision) : BALE_WIDEST_VECTOR);
    kept->wrap = sum.wrap;
}

void bale_batch_sum_up(bale_subtree_batch *batch)
{
    walker w = start_walk(batch, NULL);
    bale_turtles start = {0};
    for (size_t k = 0; k < BALE_TURTLE_COLUMNS; k++)
        start.of[k] = k < BALE_POSITION && k % 4 == 0 ? w.one : w.zero;
    start.of[BALE_LAST] = shared(&w, -1);
    const size_t used = batch->scratch.used;
    for (bale_module_group *group = batch->last; group; group = group->before) {
        for (const bale_rule_group *rule_group = group->rule_groups; rule_group; rule_group = rule_group->next) {
            lane_state t = {&w, rule_group->count, bale_column_size(batch->precision, rule_group->count), start};
            sum_script(&t, rule_group->script, group->needs_exit);
            if (rule_group->lanes)
                flush_counts(&t);
            group->sum.more_records = t.now.more_records;
            for (size_t k = group->needs_exit ? 0 : BALE_NEXT_RECORD; k <= BALE_NEXT_RECORD; k++)
                keep_sum(batch, &group->sum.of[k], t.now.of[k], rule_group);
            batch->scratch.used = used;
        }
    }
}

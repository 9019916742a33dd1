/* Runs the scripts of a batch, with a turtle in each lane.
 *
 * A command makes new columns and never changes one, so a bracket saves only their addresses, and a tray can be entered
 * with the very columns of its parents. What all lanes agree on takes one vector, and one step of work. */
#include "fractal/batch.h"

#include "base/memory.h"

#include <string.h>

enum {
    MOST_NESTED = 6,       /* scripts that are being drawn at once */
    COLUMNS_PER_STEP = 18, /* the most that one makes */
    WIDE_TRAY = 32
};

size_t bale_scratch_needed(const bale_rules *rules, bale_precision precision)
{
    return MOST_NESTED * (bale_longest_script(rules) + 2) * COLUMNS_PER_STEP *
           bale_column_size(precision, BALE_TILE_MODULES);
}

size_t bale_saved_needed(const bale_rules *rules) { return MOST_NESTED * bale_longest_script(rules); }

typedef struct {
    bale_bud_batch *batch;
    const bale_trace *trace; /* NULL while it sums up */
    bale_column zero, one, tropism[3], vertical[4];
    bale_turtles *saved;
    int nested;
} walker;

/* A bunch's turtles, as they go through its script. */
typedef struct {
    walker *w;
    size_t count;
    bale_turtles now;
} troop;

static bale_column shared(const walker *w, double value)
{
    return bale_shared_column(w->batch, &w->batch->scratch, value);
}

/* columns[] has the inputs, and room for the outputs after them. */
static inline void operate(const troop *t, bale_operation operation, bale_column *columns, bale_column *outputs)
{
    static const uint32_t in_order[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
                                        14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26};
    bale_bud_batch *batch = t->w->batch;
    const bale_operation_type type = bale_operation_types[operation];
    size_t wrap = 0;
    for (size_t k = 0; k < type.inputs; k++)
        wrap |= columns[k].wrap;
    const size_t size = wrap ? bale_column_size(batch->precision, t->count) : BALE_WIDEST_VECTOR;
    for (size_t k = 0; k < type.outputs; k++)
        outputs[k] = columns[type.inputs + k] = (bale_column){bale_arena_take(&batch->scratch, size), wrap};
    batch->operations->run[operation](columns, in_order, wrap ? t->count : 1);
}

#define OPERATE(t, NAME, outputs, ...) \
    operate((t), BALE_OP_##NAME, (bale_column[BALE_MAX_INPUTS + BALE_MAX_OUTPUTS]){__VA_ARGS__}, (outputs))
#define VECTOR(columns) (columns)[0], (columns)[1], (columns)[2]
#define FRAME(columns) VECTOR(columns), VECTOR((columns) + BALE_LEFT), VECTOR((columns) + BALE_UP)

static bale_column add(const troop *t, bale_column a, bale_column b)
{
    bale_column columns[3] = {a, b};
    bale_column sum = {0};
    operate(t, BALE_OP_ADD, columns, &sum);
    return sum;
}

static void turn(troop *t, const bale_step *step)
{
    const bale_deed *deed = step->deed;
    bale_column *from = t->now.of + deed->from;
    bale_column *to = t->now.of + deed->to;
    bale_column swung[6];
    bale_column angle[2];
    if (step->argument.wrap) {
        OPERATE(t, SWING, swung, VECTOR(from), VECTOR(to), step->argument);
    } else {
        if (deed->reads)
            OPERATE(t, SINCOS, angle, step->argument);
        else
            memcpy(angle, (bale_column[]){shared(t->w, deed->cosine), shared(t->w, deed->sine)}, sizeof angle);
        OPERATE(t, SWING_BY, swung, VECTOR(from), VECTOR(to), angle[0], angle[1]);
    }
    memcpy(from, swung, 3 * sizeof *swung);
    memcpy(to, swung + 3, 3 * sizeof *swung);
}

static void bend(troop *t, bool after)
{
    const bale_rules *rules = t->w->batch->rules;
    bale_column *now = t->now.of;
    if (rules->bends && rules->system.grammar->bends_after == after)
        OPERATE(t, BEND, now, FRAME(now), VECTOR(t->w->tropism), now[BALE_ELASTICITY]);
}

static void move(troop *t, const bale_step *step)
{
    bale_column *now = t->now.of;
    switch (step->deed->verb) {
    case BALE_VERB_TURN: turn(t, step); break;
    case BALE_VERB_LEVEL:
        OPERATE(t, LEVEL, now + BALE_LEFT, FRAME(now), VECTOR(t->w->vertical), t->w->vertical[3]);
        break;
    case BALE_VERB_ELASTICITY: now[BALE_ELASTICITY] = step->argument; break;
    case BALE_VERB_FORWARD:
        bend(t, false);
        OPERATE(t, ADVANCE, now + BALE_POSITION, VECTOR(now + BALE_POSITION), VECTOR(now), step->argument);
        if (step->needs_exit)
            bend(t, true);
        break;
    default: break;
    }
}

static void mark(troop *t, const bale_step *step)
{
    bale_column *now = t->now.of;
    const bale_column number[] = {step->argument, t->w->zero, t->w->zero};
    if (t->w->trace)
        t->w->batch->kernels->put_marks(t->w->trace, &t->now,
                                        step->deed->verb == BALE_VERB_FORWARD ? now + BALE_POSITION : number,
                                        step->deed->mark, t->count);
    now[BALE_LAST] = now[BALE_NEXT_MARK];
    if (step->next || !t->w->trace)
        now[BALE_NEXT_MARK] = add(t, now[BALE_NEXT_MARK], t->w->one);
}

static bale_column lanes_from(const bale_bud_batch *batch, bale_column column, size_t first)
{
    return (bale_column){(char *)column.data + (first & column.wrap) * bale_real_size(batch->precision), column.wrap};
}

static void draw_tray(walker *w, bale_tray *tray, const bale_turtles *entry);

/* A wide tray that has no other parents is drawn at once, while their columns are still in the cache. */
static void hand_down(const troop *t, const bale_step *step)
{
    const bale_bud_batch *batch = t->w->batch;
    if (step->tray->feeders == 1 && t->count >= WIDE_TRAY && t->w->nested < MOST_NESTED) {
        draw_tray(t->w, step->tray, &t->now);
        return;
    }
    for (size_t k = 0; k < (batch->rules->bends ? BALE_TURTLE_COLUMNS : BALE_ELASTICITY); k++)
        batch->kernels->spread(lanes_from(batch, step->tray->entry.of[k], step->first_lane).data, t->now.of[k],
                               t->count);
}

/* Goes on from where the subtrees end. */
static void pass_over(troop *t, const bale_step *step, bool moves)
{
    bale_column *now = t->now.of;
    bale_column sum[BALE_NEXT_MARK + 1];
    for (size_t k = moves ? 0 : BALE_NEXT_MARK; k <= BALE_NEXT_MARK; k++)
        sum[k] = lanes_from(t->w->batch, step->tray->sum.of[k], step->first_lane);
    if (moves) {
        bale_column has_none;
        OPERATE(t, TO_WORLD, now + BALE_POSITION, FRAME(now), VECTOR(now + BALE_POSITION), VECTOR(sum + BALE_POSITION));
        OPERATE(t, COMPOSE, now, FRAME(now), FRAME(sum));
        OPERATE(t, LESS, &has_none, sum[BALE_LAST], t->w->zero);
        OPERATE(t, SELECT, now + BALE_LAST, has_none, now[BALE_LAST], add(t, now[BALE_NEXT_MARK], sum[BALE_LAST]));
    }
    now[BALE_NEXT_MARK] = add(t, now[BALE_NEXT_MARK], sum[BALE_NEXT_MARK]);
}

static void draw_script(troop *t, const bale_step *step)
{
    walker *w = t->w;
    for (; step; step = step->next) {
        if (!step->deed) {
            hand_down(t, step);
            pass_over(t, step, step->needs_exit && step->next);
        } else if (step->deed->verb == BALE_VERB_PUSH) {
            *w->saved++ = t->now;
            t->now.of[BALE_DEPTH] = add(t, t->now.of[BALE_DEPTH], w->one);
        } else if (step->deed->verb == BALE_VERB_POP) {
            (--w->saved)->of[BALE_NEXT_MARK] = t->now.of[BALE_NEXT_MARK];
            t->now = *w->saved;
        } else {
            move(t, step);
            if (step->deed->verb >= BALE_VERB_FORWARD)
                mark(t, step);
        }
    }
}

static void draw_tray(walker *w, bale_tray *tray, const bale_turtles *entry)
{
    bale_bud_batch *batch = w->batch;
    const size_t used = batch->scratch.used;
    tray->is_drawn = true;
    w->nested++;
    for (const bale_bunch *bunch = tray->bunches; bunch; bunch = bunch->next) {
        troop t = {w, bunch->count, *entry};
        for (size_t k = 0;
             bunch->lanes && bunch->script && k < (batch->rules->bends ? BALE_TURTLE_COLUMNS : BALE_ELASTICITY); k++) {
            if (!entry->of[k].wrap)
                continue;
            t.now.of[k].data = bale_arena_take(&batch->scratch, bale_column_size(batch->precision, t.count));
            batch->kernels->gather(t.now.of[k].data, entry->of[k].data, bunch->lanes, t.count);
        }
        draw_script(&t, bunch->script);
        batch->scratch.used = used;
    }
    w->nested--;
}

static walker start_walk(bale_bud_batch *batch, const bale_trace *trace)
{
    const bale_system *system = &batch->rules->system;
    batch->scratch.used = 0;
    walker w = {batch, trace, .saved = batch->saved};
    w.zero = shared(&w, 0);
    w.one = shared(&w, 1);
    for (int k = 0; k < 3; k++) {
        w.tropism[k] = shared(&w, system->tropism[k]);
        w.vertical[k] = k == bale_vertical_of(system->grammar) ? w.one : w.zero;
    }
    w.vertical[3] = shared(&w, BALE_NEARLY_VERTICAL);
    return w;
}

void bale_batch_draw(bale_bud_batch *batch, const bale_trace *trace)
{
    walker w = start_walk(batch, trace);
    for (bale_tray *tray = batch->first; tray; tray = tray->after)
        if (!tray->is_drawn)
            draw_tray(&w, tray, &tray->entry);
}

/* Only what is outside the branches moves the turtle on, and only if anything starts from there. */
static void sum_script(troop *t, const bale_step *step, bool needs_exit)
{
    bale_column last = {0};
    for (size_t depth = 0; step; step = step->next) {
        const bool moves = needs_exit && depth == 0;
        const bale_verb verb = step->deed ? step->deed->verb : BALE_VERB_NOTHING;
        if (!step->deed)
            pass_over(t, step, moves);
        else if (moves)
            move(t, step);
        if (verb >= BALE_VERB_FORWARD)
            mark(t, step);
        if (verb == BALE_VERB_PUSH && depth++ == 0)
            last = t->now.of[BALE_LAST];
        if (verb == BALE_VERB_POP && --depth == 0)
            t->now.of[BALE_LAST] = last;
    }
}

static void keep_sum(const bale_bud_batch *batch, bale_column *kept, bale_column sum, const bale_bunch *bunch)
{
    if (bunch->lanes) {
        batch->kernels->scatter(kept->data, sum, bunch->lanes, bunch->count);
        return;
    }
    memcpy(kept->data, sum.data, sum.wrap ? bunch->count * bale_real_size(batch->precision) : BALE_WIDEST_VECTOR);
    kept->wrap = sum.wrap;
}

void bale_batch_sum_up(bale_bud_batch *batch)
{
    walker w = start_walk(batch, NULL);
    bale_turtles start;
    for (size_t k = 0; k < BALE_TURTLE_COLUMNS; k++)
        start.of[k] = k < BALE_POSITION && k % 4 == 0 ? w.one : w.zero;
    start.of[BALE_LAST] = shared(&w, -1);
    const size_t used = batch->scratch.used;
    for (bale_tray *tray = batch->last; tray; tray = tray->before) {
        for (const bale_bunch *bunch = tray->bunches; bunch; bunch = bunch->next) {
            troop t = {&w, bunch->count, start};
            sum_script(&t, bunch->script, tray->needs_exit);
            for (size_t k = tray->needs_exit ? 0 : BALE_NEXT_MARK; k <= BALE_NEXT_MARK; k++)
                keep_sum(batch, &tray->sum.of[k], t.now.of[k], bunch);
            batch->scratch.used = used;
        }
    }
}

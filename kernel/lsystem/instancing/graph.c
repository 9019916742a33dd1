/* Builds the graph depth first, with a stack of its own, and memoizes what each different module derives.
 *
 * That is a list of tokens, since a symbol's brackets need not pair within it. It reduces to  a ] b ] ... c [ d [ e,
 * where each letter is one node. So such a system costs only its unpaired brackets. */
#include "lsystem/instancing/graph.h"

#include "base/interrupt.h"
#include "lsystem/rules/deriver.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NODES = 1 << 23, MOST_ITEMS = 1 << 28, MOST_TOKENS = 1 << 25, MOST_VALUES = 1 << 25 };
enum { FEW_BRACKETS = 64, SHORT_RUN = 29, RECENT_RUNS = 1 << 10, PALETTE = 256 };

static bale_status add_node(bale_graph *graph, const bale_graph_node *subtree, const bale_placement *low,
                            uint32_t *node)
{
    if (graph->node_count == MOST_NODES || graph->item_count > MOST_ITEMS)
        return bale_fail(BALE_EMEMORY,
                         "the derivation has more than %d different subtrees, or %d items in them; try a smaller depth",
                         MOST_NODES, MOST_ITEMS);
    uint32_t count = *node = graph->node_count;
    BALE_APPEND(graph->lows, count, *low);
    BALE_APPEND(graph->nodes, graph->node_count, *subtree);
    return BALE_OK;
}

void bale_graph_free(bale_graph *graph)
{
    free(graph->nodes);
    free(graph->items);
    free(graph->lows);
}

static void sum_up(const bale_graph *graph, bale_graph_node *run, bale_double_double_placement *placement)
{
    for (uint32_t i = 0; i < run->item_count; i++) {
        const uint32_t index = graph->items[run->first_item + i];
        const bale_graph_node *item = &graph->nodes[index];
        const double *axis = placement->high.of;
        run->length += item->length * sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
        run->polygons = bale_saturated_sum(run->polygons, item->polygons);
        run->vertices = bale_saturated_sum(run->vertices, item->vertices);
        run->height = BALE_MAX(run->height, item->height + 1);
        run->deepest = BALE_MAX(run->deepest, item->deepest);
        run->open_before = run->role ? run->open_before : item->open_before;
        run->open_after = item->role ? item->open_after : run->open_after;
        run->role = item->role ? BALE_HAS_POLYGONS : run->role;
        bale_add_counts(&run->summary, &item->summary);
        if (i == 0)
            *placement = (bale_double_double_placement){item->summary.placement, graph->lows[index]};
        else if (!item->is_branch)
            bale_double_double_place(placement, &item->summary.placement, &graph->lows[index]);
    }
    if (run->summary.segments > UINT64_C(1) << 36)
        bale_double_double_round_turn(placement);
    run->summary.placement = placement->high;
}

/* The node for the items from `first_item` on, which it takes or drops. */
static bale_status add_run(bale_graph *graph, uint32_t first_item, bool is_branch, uint32_t *node)
{
    bale_graph_node run = {.summary = bale_empty_summary,
                           .first_item = first_item,
                           .item_count = graph->item_count - first_item,
                           .is_branch = is_branch};
    *node = run.item_count == 1 ? graph->items[first_item] : 0;
    if (run.item_count == 0 || (run.item_count == 1 && !is_branch)) {
        graph->item_count = first_item;
        return BALE_OK;
    }
    bale_double_double_placement placement = {.high = bale_empty_summary.placement};
    sum_up(graph, &run, &placement);
    if (!bale_has_output(&run)) { /* so nothing will look inside it */
        graph->item_count = first_item;
        run.item_count = run.height = *node = 0;
        if (is_branch)
            return BALE_OK;
    }
    if (is_branch) {
        const bale_subtree_summary inside = run.summary;
        run.summary = bale_empty_summary;
        run.summary.segments = inside.segments;
        run.summary.lines = inside.lines;
        run.deepest++;
        placement.low = (bale_placement){{0}};
    }
    return add_node(graph, &run, &placement.low, node);
}

/* All that a command's summary depends on, of what came before it. A node is built once for each mode. */
typedef struct {
    uint32_t open_polygons;
    uint8_t palette; /* Fractint's colour, if any command changes it by steps */
    bool reversed;
} turtle_mode;

typedef struct {
    const bale_system *system;
    bool has_first_heading, steps_palette;
} leaf_settings;

static leaf_settings leaf_settings_of(const bale_system *system)
{
    leaf_settings settings = {.system = system};
    for (uint32_t i = 0; i < system->grammar->letter_count; i++) {
        const bale_meaning meaning = system->grammar->letters[i].meaning;
        settings.has_first_heading |= meaning >= BALE_DRAW && meaning <= BALE_DRAW_BACK;
        settings.steps_palette |= meaning == BALE_PALETTE_UP || meaning == BALE_PALETTE_DOWN;
    }
    return settings;
}

/* The node of one command, while it is made. */
typedef struct {
    const leaf_settings *settings;
    bale_meaning meaning;
    const bale_turtle_command *command;
    const double *argument;
    turtle_mode *mode;
    bale_graph_node node;
    bale_placement low;
} leaf;

static void set(leaf *c, int index, bale_double_double value, double sign)
{
    c->node.summary.placement.of[index] = sign * value.high + 0;
    c->low.of[index] = sign * value.low;
}

/* Swings one axis toward another. */
static void swing(leaf *c, int from, int to, double numerator, double denominator)
{
    bale_double_double cosine;
    bale_double_double sine;
    bale_double_double_sincos(numerator, denominator, &cosine, &sine);
    if (from == BALE_SECOND_HEADING) {
        set(c, from, cosine, 1);
        set(c, from + 1, sine, 1);
        return;
    }
    set(c, from + from / 3, cosine, 1);
    set(c, from + to / 3, sine, 1);
    set(c, to + from / 3, sine, -1);
    set(c, to + to / 3, cosine, 1);
}

/* Where only Fractint's second heading is used, it takes the place of the first. */
static void turn(leaf *c)
{
    const bale_system *system = c->settings->system;
    const bool backward = c->meaning == BALE_TURN_RIGHT || c->meaning == BALE_TURN_DOWN ||
                          c->meaning == BALE_ROLL_RIGHT || c->meaning == BALE_SECOND_RIGHT;
    const double size = c->argument ? *c->argument : system->angle;
    const double numerator = backward != c->mode->reversed ? -size : size;
    const double denominator = c->argument ? 1 : system->angle_divisor;
    const bool first_heading = c->settings->has_first_heading;
    if (c->meaning >= BALE_SECOND_LEFT)
        swing(c, first_heading ? BALE_SECOND_HEADING : BALE_HEADING, BALE_LEFT, numerator, denominator);
    else if (system->grammar->dialect == BALE_DIALECT_FRACTINT && !first_heading)
        return;
    else if (c->meaning == BALE_TURN_AROUND && system->grammar->dialect == BALE_DIALECT_FRACTINT && denominator > 1)
        swing(c, BALE_HEADING, BALE_LEFT, -360 * floor(denominator / 2), denominator);
    else if (c->meaning == BALE_TURN_AROUND)
        swing(c, BALE_HEADING, BALE_LEFT, 180, 1);
    else
        swing(c, c->meaning >= BALE_ROLL_LEFT ? BALE_LEFT : BALE_HEADING,
              c->meaning >= BALE_TURN_UP ? BALE_UP : BALE_LEFT, numerator, denominator);
}

static void mark_vertex(leaf *c)
{
    c->node.vertices = c->mode->open_polygons > 0;
    c->node.role = c->node.vertices ? BALE_MARKS_VERTEX : BALE_NO_POLYGON;
}

static void forward(leaf *c)
{
    bale_subtree_summary *summary = &c->node.summary;
    const double distance = (c->argument ? *c->argument : 1) * (c->meaning == BALE_DRAW_BACK ? -1 : 1);
    const bool second = c->meaning >= BALE_SECOND_DRAW && c->settings->has_first_heading;
    const bool draws = bale_draws(c->meaning);
    summary->placement.of[second ? BALE_SECOND_OFFSET : BALE_OFFSET] = distance;
    summary->segments = summary->lines = summary->first_joins = draws;
    summary->joint = draws ? BALE_AT_SEGMENT : BALE_NO_JOINT;
    summary->joint_width = bale_empty_summary.width;
    c->node.length = draws ? fabs(distance) : 0;
    if (c->meaning == BALE_DRAW || c->meaning == BALE_MOVE || c->meaning == BALE_DRAW_BACK)
        mark_vertex(c);
}

/* Returns whether it changes anything. Steps are in f32, as the values that are set are, so their sums are exact. */
static bool change(const leaf *c, double least, bale_change *changed)
{
    if (c->command->opcode == BALE_TURTLE_NOTHING)
        return false;
    *changed = c->argument ? bale_set_to(fmax(*c->argument, least)) : (bale_change){c->command->value, least};
    return true;
}

static void choose_from_palette(leaf *c)
{
    const unsigned amount = (unsigned)fmod(c->argument ? *c->argument : 0, PALETTE);
    const unsigned before = c->mode->palette;
    uint8_t color = (uint8_t)amount;
    if (c->meaning != BALE_PALETTE_SET) {
        color = (uint8_t)(c->meaning == BALE_PALETTE_UP ? before + amount : before - amount);
        if (color == 0) /* the background's */
            color = c->meaning == BALE_PALETTE_UP ? 1 : PALETTE - 1;
    }
    c->mode->palette = c->settings->steps_palette ? color : 0;
    c->node.summary.color = bale_set_to(color);
    c->node.summary.broken = true;
}

static bale_status open_or_close(leaf *c, const bale_module *module)
{
    const bale_source *source = &c->settings->system->grammar->source;
    const bool opens = c->meaning == BALE_OPEN_POLYGON;
    if (!opens && c->mode->open_polygons == 0)
        return bale_source_fail(source, module->at, "in the derived string, this '}' closes no '{'");
    if (opens && c->mode->open_polygons == BALE_MAX_NESTING * BALE_MAX_NESTING)
        return bale_source_fail(source, module->at, "polygons are nested more than a million deep");
    c->mode->open_polygons += opens ? 1 : UINT32_MAX;
    c->node.role = opens ? BALE_OPENS_POLYGON : BALE_CLOSES_POLYGON;
    c->node.polygons = opens;
    return BALE_OK;
}

/* Of any module but a bracket. `argument` is its first, or NULL. It may change the mode. */
static bale_status add_command(bale_graph *graph, const leaf_settings *settings, const bale_module *module,
                               const bale_turtle_command *command, const double *argument, turtle_mode *mode,
                               uint32_t *node)
{
    const bale_system *system = settings->system;
    const bale_meaning meaning = bale_meaning_of(system->grammar, module->signature);
    leaf c = {settings, meaning, command, argument, mode, .node.summary = bale_empty_summary};
    bale_subtree_summary *summary = &c.node.summary;
    c.node.open_before = mode->open_polygons;
    *node = 0;
    switch (c.meaning) {
    case BALE_REVERSE: mode->reversed = !mode->reversed; return BALE_OK;
    case BALE_INERT:
    case BALE_SET_ELASTICITY:
    case BALE_DECORATION: return BALE_OK;
    case BALE_UNSUPPORTED: return bale_refuse_module(system, module);
    case BALE_DRAW_BACK:
    case BALE_DRAW:
    case BALE_DRAW_ONLY:
    case BALE_MOVE:
    case BALE_MOVE_ONLY:
    case BALE_SECOND_DRAW:
    case BALE_SECOND_MOVE: forward(&c); break;
    case BALE_VERTEX: mark_vertex(&c); break;
    case BALE_OPEN_POLYGON:
    case BALE_CLOSE_POLYGON: BALE_TRY(open_or_close(&c, module)); break;
    case BALE_WIDER:
    case BALE_THINNER: graph->has_radius |= change(&c, 0, &summary->width); break;
    case BALE_NEXT_COLOR:
    case BALE_PREVIOUS_COLOR: summary->broken = change(&c, -INFINITY, &summary->color); break;
    case BALE_PALETTE_SET:
    case BALE_PALETTE_UP:
    case BALE_PALETTE_DOWN: choose_from_palette(&c); break;
    case BALE_SCALE:
        for (int i = 0; i <= BALE_SECOND_HEADING; i += 4)
            summary->placement.of[i] = c.argument ? *c.argument : 1;
        break;
    default: turn(&c); break;
    }
    c.node.open_after = mode->open_polygons;
    graph->has_color |= summary->broken;
    return add_node(graph, &c.node, &c.low, node);
}

typedef enum { NODE, OPEN, CLOSE } token_kind;

typedef struct {
    uint32_t index; /* of a node, or of a bracket's module */
    uint8_t kind;
    uint8_t palette; /* these two, from before an OPEN */
    bool reversed;
} token;

typedef struct {
    uint64_t hash; /* of its key; 0 for a free slot */
    int64_t level;
    uint32_t signature, first_value;
    turtle_mode before, after;
    bale_range tokens;
    bool is_uncached; /* it has been derived, but its tokens were not kept */
} memo;

typedef struct {
    memo key;
    bale_range rest;
    int64_t level; /* of those */
    size_t first_argument, next_argument;
    size_t first_token, brackets_before;
} frame;

typedef struct {
    uint32_t count, is_branch, items[SHORT_RUN];
    uint32_t node;
} recent_run;

typedef struct {
    bale_graph *graph;
    leaf_settings settings;
    turtle_mode now;
    bale_deriver deriver;
    double *successor; /* the arguments of the last rule that was applied */
    double *arguments; /* of the frames */
    double *values;    /* of the keys */
    size_t argument_count;
    uint32_t value_count;
    frame *frames;
    token *pending; /* what the frames have derived so far */
    token *kept;    /* those of the memos */
    memo *table;
    recent_run *recent;
    size_t brackets; /* among the pending tokens */
    size_t frame_count, pending_count, kept_count, table_size, table_count;
} builder;

static bool same_key(const builder *b, const memo *one, const memo *other)
{
    const size_t arity = b->deriver.rules->signatures[one->signature].arity;
    return one->hash == other->hash && one->level == other->level && one->signature == other->signature &&
           one->before.open_polygons == other->before.open_polygons && one->before.palette == other->before.palette &&
           one->before.reversed == other->before.reversed &&
           (arity == 0 ||
            memcmp(b->values + one->first_value, b->values + other->first_value, arity * sizeof(double)) == 0);
}

static memo *slot_for(const builder *b, const memo *key)
{
    size_t i = key->hash & (b->table_size - 1);
    while (b->table[i].hash && !same_key(b, &b->table[i], key))
        i = (i + 1) & (b->table_size - 1);
    return &b->table[i];
}

static bale_status make_room(builder *b)
{
    if (4 * b->table_count < 3 * b->table_size)
        return BALE_OK;
    memo *old = b->table;
    const size_t old_size = b->table_size;
    b->table_size = BALE_MAX(2 * old_size, 256);
    b->table = calloc(b->table_size, sizeof *b->table);
    for (size_t i = 0; b->table && i < old_size; i++)
        if (old[i].hash)
            *slot_for(b, &old[i]) = old[i];
    free(old);
    return b->table ? BALE_OK : bale_out_of_memory();
}

/* A short run such as [+F] is the same at every depth, and needs only one node. */
static bale_status share_run(const builder *b, uint32_t first_item, bool is_branch, uint32_t *node)
{
    bale_graph *graph = b->graph;
    recent_run run = {.count = graph->item_count - first_item, .is_branch = is_branch};
    if (run.count == 0 || run.count > SHORT_RUN)
        return add_run(graph, first_item, is_branch, node);
    uint64_t hash = is_branch;
    for (uint32_t i = 0; i < run.count; i++) {
        run.items[i] = graph->items[first_item + i];
        hash = bale_branch_key(hash, run.items[i]);
    }
    recent_run *slot = &b->recent[hash % RECENT_RUNS];
    if (memcmp(slot, &run, offsetof(recent_run, node)) == 0) {
        graph->item_count = first_item;
    } else {
        BALE_TRY(add_run(graph, first_item, is_branch, &run.node));
        *slot = run;
    }
    *node = slot->node;
    return BALE_OK;
}

/* Of tokens [first, end), which are nodes. Those in a row that have no output become one, so that a walk is shorter. */
static bale_status make_run(builder *b, size_t first, size_t end, bool is_branch, uint32_t *node)
{
    bale_graph *graph = b->graph;
    const uint32_t first_item = graph->item_count;
    while (first < end) {
        const uint32_t silent_from = graph->item_count;
        for (; first < end && !bale_has_output(&graph->nodes[b->pending[first].index]); first++)
            BALE_APPEND(graph->items, graph->item_count, b->pending[first].index);
        uint32_t item = 0;
        if (graph->item_count > silent_from)
            BALE_TRY(share_run(b, silent_from, false, &item));
        else
            item = b->pending[first++].index;
        BALE_APPEND(graph->items, graph->item_count, item);
    }
    return share_run(b, first_item, is_branch, node);
}

/* If the last bracket of the top frame before `end` is an OPEN, the index after it; or else 0. */
static size_t after_open(const builder *b, size_t end)
{
    const size_t floor = b->frames[b->frame_count - 1].first_token;
    for (; end > floor; end--)
        if (b->pending[end - 1].kind != NODE)
            return b->pending[end - 1].kind == OPEN ? end : 0;
    return 0;
}

static bale_status push(builder *b, token added)
{
    const size_t inside = added.kind == CLOSE ? after_open(b, b->pending_count) : 0;
    if (inside && b->pending) {
        b->brackets--;
        b->now.palette = b->pending[inside - 1].palette;
        b->now.reversed = b->pending[inside - 1].reversed;
        added.kind = NODE;
        BALE_TRY(make_run(b, inside, b->pending_count, true, &added.index));
        b->pending_count = inside - 1;
    }
    b->brackets += added.kind != NODE;
    if (added.kind != NODE || added.index != 0)
        BALE_APPEND(b->pending, b->pending_count, added);
    return BALE_OK;
}

static bale_status push_memo(builder *b, const memo *found)
{
    for (uint32_t i = found->tokens.first; i < found->tokens.end; i++)
        BALE_TRY(push(b, b->kept[i]));
    b->now = found->after;
    return BALE_OK;
}

static bale_status keep(builder *b, token kept)
{
    if (b->kept_count == MOST_TOKENS)
        return bale_fail(BALE_EMEMORY,
                         "the rules leave more than %d brackets unpaired, over all depths; try a smaller depth",
                         MOST_TOKENS);
    if (kept.kind != NODE || kept.index != 0)
        BALE_APPEND(b->kept, b->kept_count, kept);
    return BALE_OK;
}

/* Takes the tokens from `first` on, with one node between each two brackets, as what the key derives. */
static bale_status gather(builder *b, memo *key, size_t first)
{
    key->tokens.first = (uint32_t)b->kept_count;
    for (size_t from = first; from < b->pending_count;) {
        size_t to = from;
        while (to < b->pending_count && b->pending[to].kind == NODE)
            to++;
        token next = b->pending[from];
        if (to > from)
            BALE_TRY(make_run(b, from, to, false, &next.index));
        b->brackets -= to == from;
        BALE_TRY(keep(b, next));
        from = BALE_MAX(to, from + 1);
    }
    key->tokens.end = (uint32_t)b->kept_count;
    key->after = b->now;
    b->pending_count = first;
    return BALE_OK;
}

static bale_status store_memo(builder *b, const memo *key)
{
    BALE_TRY(make_room(b));
    memo *slot = slot_for(b, key);
    b->table_count += !slot->hash;
    *slot = *key;
    return BALE_OK;
}

static bale_status memoize(builder *b, memo *key, size_t first)
{
    key->is_uncached = false;
    BALE_TRY(gather(b, key, first));
    BALE_TRY(store_memo(b, key));
    return push_memo(b, key);
}

/* Gives what a frame derived to its parent. A long list of brackets is kept only once it recurs, or else a rule such as
 * A --> [FA  would cost the square of the depth. */
static bale_status finish_frame(builder *b, frame *done)
{
    if (done->key.is_uncached || b->brackets - done->brackets_before <= FEW_BRACKETS)
        return memoize(b, &done->key, done->first_token);
    done->key.is_uncached = true;
    BALE_TRY(store_memo(b, &done->key));
    const token *first = b->pending + done->first_token;
    while (first->kind == NODE)
        first++;
    if (first->kind == OPEN || !after_open(b, done->first_token))
        return BALE_OK;
    BALE_TRY(gather(b, &done->key, done->first_token));
    BALE_TRY(push_memo(b, &done->key));
    b->kept_count = done->key.tokens.first;
    return BALE_OK;
}

static bale_status make_key(builder *b, uint32_t signature, int64_t level, const double *values, memo *key)
{
    const uint64_t mode = (uint64_t)b->now.open_polygons << 9 | (uint64_t)b->now.palette << 1 | b->now.reversed;
    *key = (memo){bale_branch_key(bale_branch_key((uint64_t)level, signature), mode), level, signature, b->value_count,
                  .before = b->now};
    if (b->value_count > MOST_VALUES)
        return bale_fail(BALE_EMEMORY,
                         "the derivation's different modules have more than %d parameters; try a smaller depth",
                         MOST_VALUES);
    for (uint32_t k = 0; values && k < b->deriver.rules->signatures[signature].arity; k++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[k], sizeof bits);
        key->hash = bale_branch_key(key->hash, bits);
        BALE_APPEND(b->values, b->value_count, values[k]);
    }
    key->hash |= UINT64_C(1) << 63;
    return BALE_OK;
}

/* Goes into the successor of the rule that has just been applied. */
static bale_status enter(builder *b, const memo *key, const bale_rule *rule, int64_t level)
{
    const size_t first = b->argument_count;
    BALE_APPEND(b->frames, b->frame_count,
                ((frame){*key, rule->successor, level, first, first, b->pending_count, b->brackets}));
    for (uint32_t i = 0; i < bale_count_of(bale_arguments_of(b->settings.system->grammar, rule->successor)); i++)
        BALE_APPEND(b->arguments, b->argument_count, b->successor[i]);
    return BALE_OK;
}

static bale_status take_command(builder *b, memo *key, uint32_t index, const double *argument)
{
    const bale_system *system = b->settings.system;
    const bale_module *module = &system->grammar->modules[index];
    const bale_turtle_command *command = &b->deriver.rules->signatures[module->signature].command;
    if (command->opcode == BALE_TURTLE_PUSH || command->opcode == BALE_TURTLE_POP) {
        b->value_count = key->first_value;
        return push(
            b, (token){index, command->opcode == BALE_TURTLE_PUSH ? OPEN : CLOSE, b->now.palette, b->now.reversed});
    }
    if (command->reads && argument && !isfinite(*argument))
        return bale_refuse_module(system, module);
    token made = {0};
    BALE_TRY(add_command(b->graph, &b->settings, module, command, argument, &b->now, &made.index));
    BALE_APPEND(b->pending, b->pending_count, made);
    return memoize(b, key, b->pending_count - 1);
}

static bale_status take_module(builder *b, frame *top)
{
    const uint32_t index = top->rest.first++;
    const bale_module *module = &b->settings.system->grammar->modules[index];
    const double *values = bale_count_of(module->arguments) ? b->arguments + top->next_argument : NULL;
    top->next_argument += bale_count_of(module->arguments);
    int64_t level = bale_next_level(b->deriver.rules, module->signature, top->level);
    memo key;
    BALE_TRY(make_key(b, module->signature, level, values, &key));
    const memo *found = slot_for(b, &key);
    key.is_uncached = found->is_uncached;
    if (found->hash && !found->is_uncached) {
        b->value_count = key.first_value;
        return push_memo(b, found);
    }
    const bale_rule *rule =
        bale_rewrite_module(&b->deriver, (bale_single_module){module->signature, 0, values}, &level, b->successor);
    return rule ? enter(b, &key, rule, level - 1) : take_command(b, &key, index, values);
}

static bale_status check_paired(const builder *b, const memo *whole)
{
    const bale_grammar *grammar = b->settings.system->grammar;
    for (uint32_t i = whole->tokens.first; i < whole->tokens.end; i++)
        if (b->kept[i].kind != NODE)
            return bale_source_fail(&grammar->source, grammar->modules[b->kept[i].index].at,
                                    "in the derived string, this %s",
                                    b->kept[i].kind == OPEN ? "'[' is never closed" : "']' closes no '['");
    for (uint32_t i = 0; b->now.open_polygons > 0 && i < grammar->module_count; i++)
        if (grammar->letters[grammar->modules[i].letter].meaning == BALE_OPEN_POLYGON)
            return bale_source_fail(&grammar->source, grammar->modules[i].at,
                                    "in the derived string, a '{' such as this is never closed");
    return BALE_OK;
}

static bale_status build(builder *b)
{
    const bale_system *system = b->settings.system;
    BALE_TRY(
        add_node(b->graph, &(bale_graph_node){.summary = bale_empty_summary}, &(bale_placement){{0}}, &b->graph->root));
    BALE_TRY(make_room(b));
    bale_evaluate_axiom(&b->deriver, b->successor);
    BALE_TRY(enter(b, &(memo){0}, &system->grammar->axiom, bale_top_level(b->deriver.rules)));
    for (uint64_t visits = 1;; visits++) {
        BALE_TRY(bale_check_interrupt_at(visits));
        frame *top = &b->frames[b->frame_count - 1];
        if (bale_count_of(top->rest)) {
            BALE_TRY(take_module(b, top));
            continue;
        }
        b->argument_count = top->first_argument;
        if (--b->frame_count == 0) {
            BALE_TRY(gather(b, &top->key, 0));
            b->graph->root = bale_count_of(top->key.tokens) ? b->kept[top->key.tokens.first].index : 0;
            return check_paired(b, &top->key);
        }
        BALE_TRY(finish_frame(b, top));
    }
}

bale_status bale_graph_build(bale_graph *graph, const bale_rules *rules, bale_backend backend)
{
    *graph = (bale_graph){0};
    builder b = {.graph = graph,
                 .settings = leaf_settings_of(&rules->system),
                 .successor = calloc(rules->most_arguments + 1, sizeof(double)),
                 .recent = calloc(RECENT_RUNS, sizeof(recent_run))};
    b.now.palette = b.settings.steps_palette ? (uint8_t)rules->system.color : 0;
    bale_status status = bale_deriver_prepare(&b.deriver, rules, backend);
    if (status == BALE_OK)
        status = b.recent && b.successor ? build(&b) : bale_out_of_memory();
    bale_deriver_free(&b.deriver);
    free(b.successor);
    free(b.arguments);
    free(b.values);
    free(b.recent);
    free(b.frames);
    free(b.pending);
    free(b.kept);
    free(b.table);
    return status;
}

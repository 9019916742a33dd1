/* Goes through only the nodes that touch a window, and no deeper than a level of detail.
 *
 * Segments and polygons are counted together as units, so that a task is a range of those even where a fractal has only
 * one of the two. A node that is taken whole belongs to the task that has its first unit. */
#include "lsystem/instancing/volumes.h"

#include "base/interrupt.h"

#include <stdlib.h>

/* Of a node in its own frame. */
typedef struct {
    bale_node_volume volume;
    double size; /* that it fits within, with its start and its end; infinite if it is never drawn as one segment */
} extent;

static uint64_t units_of(const bale_graph_node *node) { return node->summary.segments + node->polygons; }

static double scale_of(const bale_placement *placement) { return sqrt(bale_dot3(placement->of, placement->of)); }

/* With two headings, a local point has two parts that may add up. */
static double stretch_of(const bale_node_volume *v)
{
    return v->reach.of[3] + v->reach.of[4] + fabs(v->centre.of[3]) + fabs(v->centre.of[4]) > 0 ? M_SQRT2 : 1;
}

/* A branch with one thing in it is left to that, which has a way to draw. */
static double size_of(const bale_graph *graph, const bale_graph_node *node, const bale_node_volume *v)
{
    uint32_t outputs = 0;
    for (uint32_t i = 0; node->is_branch && i < node->item_count; i++)
        outputs += bale_has_output(bale_item_of(graph, node, i));
    const bale_local_vector end = bale_local_offset(&node->summary.placement);
    bale_local_vector from_end;
    for (size_t k = 0; k < BALE_LOCAL_PARTS; k++)
        from_end.of[k] = v->centre.of[k] - end.of[k];
    const double farthest = sqrt(fmax(bale_local_dot(&v->centre, &v->centre), bale_local_dot(&from_end, &from_end)));
    const double size = fmax(fmax(farthest, v->radius) + v->radius, sqrt(bale_local_dot(&end, &end)));
    return outputs == 1 ? INFINITY : size * (end.of[3] != 0 || end.of[4] != 0 ? M_SQRT2 : stretch_of(v));
}

static bale_status find_extents(const bale_graph *graph, extent **extents)
{
    bale_node_volume *volumes = NULL;
    BALE_TRY(bale_find_volumes(graph, &volumes));
    *extents = calloc(graph->node_count, sizeof **extents);
    for (uint32_t i = 0; *extents && i < graph->node_count; i++)
        (*extents)[i] = (extent){volumes[i], size_of(graph, &graph->nodes[i], &volumes[i])};
    free(volumes);
    return *extents ? BALE_OK : bale_out_of_memory();
}

static bale_bounds box_of(const bale_placement *placement, const bale_node_volume *v)
{
    double axes[BALE_LOCAL_PARTS][3];
    double middle[3];
    bale_world_axes(placement, axes);
    bale_world_point(placement, middle);
    const double radius = v->radius * scale_of(placement) * stretch_of(v);
    bale_bounds box;
    for (size_t j = 0; j < 3; j++) {
        double reach = 0;
        for (size_t k = 0; k < BALE_LOCAL_PARTS; k++) {
            middle[j] += axes[k][j] * v->centre.of[k];
            reach += fabs(axes[k][j]) * v->reach.of[k];
        }
        box.low[j] = middle[j] - BALE_MIN(reach, radius);
        box.high[j] = middle[j] + BALE_MIN(reach, radius);
    }
    return box;
}

/* What rounding may add to a box: a share of its coordinates, and a length. */
typedef struct {
    double share, length;
} slack;

static const slack slack_in_double = {0x1p-40, 0};

static bool may_touch(bale_bounds box, const bale_bounds *window, slack by)
{
    const double margin = by.length + by.share * BALE_MAX(bale_largest3(box.low), bale_largest3(box.high));
    for (size_t k = 0; k < 3; k++) {
        box.low[k] -= margin;
        box.high[k] += margin;
    }
    return bale_bounds_touch(&box, window);
}

static bale_subtree_summary start_of(const bale_drawing_tasks *tasks)
{
    bale_subtree_summary start = bale_instances_of(tasks->fractal)->start;
    for (size_t k = 0; k < 3; k++)
        start.placement.of[BALE_OFFSET + k] -= tasks->selection.origin[k];
    return start;
}

/* The estimate follows all the nodes that are in view, from level to level, and keeps a weighted sample once there are
 * too many. Each that it opens adds its items to the count at every detail that is finer than its size. */
enum { MOST_FOLLOWED = 4096, FEWEST_FOLLOWED = 16, FULL_LEVELS = 32 };
enum { POINTS_PER_TASK = 1 << 18, SIZE_BINS = 2 * 2200 /* of half an octave */ };

typedef struct {
    bale_placement placement;
    uint32_t node;
    uint64_t unit;
    double weight, importance;
} instance;

typedef struct {
    uint64_t unit;
    double weight;
} sample;

typedef struct {
    bale_drawing_tasks *tasks;
    const bale_graph *graph;
    instance *now, *next;
    sample *finished;
    size_t now_count, next_count, finished_count;
    double finished_length;
    bool is_sampled;
    double added[SIZE_BINS];
} estimate;

static size_t bin_of(double size)
{
    int exponent = 0;
    const bool is_upper = frexp(size, &exponent) >= M_SQRT1_2;
    return isfinite(size) ? (size_t)(SIZE_BINS / 2 + 2 * exponent + is_upper) : SIZE_BINS - 1;
}

/* *count is raised if it is in view. */
static bale_status follow(estimate *e, instance met, double *count)
{
    const bale_selection *selection = &e->tasks->selection;
    const bale_graph_node *node = &e->graph->nodes[met.node];
    const extent *own = (const extent *)e->tasks->volumes + met.node;
    if (!bale_has_points(node) || !may_touch(box_of(&met.placement, &own->volume), &selection->window, slack_in_double))
        return BALE_OK;
    *count += met.weight;
    const double size = own->size * scale_of(&met.placement);
    if (node->item_count == 0 || (selection->detail > 0 && size <= selection->detail)) {
        e->tasks->points += met.weight;
        e->finished_length += node->length * scale_of(&met.placement);
        BALE_APPEND(e->finished, e->finished_count, ((sample){met.unit, met.weight}));
        return BALE_OK;
    }
    const double across = 2 * own->volume.radius * scale_of(&met.placement) / selection->detail;
    met.importance = met.weight * fmin((double)node->summary.segments + (double)node->vertices, 1 + across * across);
    BALE_APPEND(e->next, e->next_count, met);
    return BALE_OK;
}

static bale_status open_instance(estimate *e, instance opened)
{
    const bale_graph_node *node = &e->graph->nodes[opened.node];
    const double size = ((const extent *)e->tasks->volumes)[opened.node].size * scale_of(&opened.placement);
    double added = -opened.weight;
    for (uint32_t i = 0; i < node->item_count; i++) {
        opened.node = e->graph->items[node->first_item + i];
        const bale_graph_node *item = &e->graph->nodes[opened.node];
        BALE_TRY(follow(e, opened, &added));
        opened.unit += units_of(item);
        if (!item->is_branch && i + 1 < node->item_count)
            opened.placement = bale_place(&opened.placement, &item->summary.placement);
    }
    e->added[bin_of(size)] += added;
    return BALE_OK;
}

/* Takes them at even steps of their importance. */
static void thin(estimate *e, size_t most)
{
    double step = 0;
    double length = e->finished_length;
    for (const instance *met = e->next; met < e->next + e->next_count; met++) {
        step += met->importance / (double)most;
        length += e->graph->nodes[met->node].length * scale_of(&met->placement);
    }
    e->tasks->length = e->is_sampled ? e->tasks->length : length;
    e->is_sampled = true;
    size_t kept = 0;
    double due = 0.5;
    for (size_t i = 0; i < e->next_count; i++) {
        const double chance = fmin(e->next[i].importance / step, 1);
        if ((due += chance) < 1)
            continue;
        due--;
        e->next[kept] = e->next[i];
        e->next[kept++].weight /= chance;
    }
    e->next_count = kept;
}

static int by_unit(const void *first, const void *second)
{
    const sample *a = first;
    const sample *b = second;
    return a->unit != b->unit ? (a->unit > b->unit) - (a->unit < b->unit)
                              : (a->weight > b->weight) - (a->weight < b->weight);
}

static bale_status cut_tasks(const estimate *e)
{
    bale_drawing_tasks *tasks = e->tasks;
    if (!(tasks->cuts = calloc(e->finished_count + 2, sizeof *tasks->cuts)))
        return bale_out_of_memory();
    if (e->finished_count > 0)
        qsort(e->finished, e->finished_count, sizeof *e->finished, by_unit);
    double weight = 0;
    for (size_t i = 0; i < e->finished_count; i++) {
        if (weight >= POINTS_PER_TASK && e->finished[i].unit > tasks->cuts[tasks->count]) {
            tasks->cuts[++tasks->count] = e->finished[i].unit;
            weight = 0;
        }
        weight += e->finished[i].weight;
    }
    tasks->cuts[++tasks->count] = UINT64_MAX;
    return BALE_OK;
}

static bale_status follow_all(estimate *e, double most)
{
    bale_drawing_tasks *tasks = e->tasks;
    const bale_placement start = start_of(tasks).placement;
    tasks->bounds = box_of(&start, &((const extent *)tasks->volumes)[e->graph->root].volume);
    bale_bounds_clip(&tasks->bounds, tasks->selection.window.low, tasks->selection.window.high);
    double count = 0;
    BALE_TRY(follow(e, (instance){start, e->graph->root, .weight = 1}, &count));
    for (size_t level = 0; e->next_count > 0; level++) {
        const size_t allowed = BALE_MAX((size_t)MOST_FOLLOWED * FULL_LEVELS / (FULL_LEVELS + level), FEWEST_FOLLOWED);
        if (e->next_count > allowed)
            thin(e, allowed);
        instance *spare = e->now;
        e->now = e->next;
        e->now_count = e->next_count;
        e->next = spare;
        e->next_count = 0;
        for (size_t i = 0; i < e->now_count; i++)
            BALE_TRY(open_instance(e, e->now[i]));
        BALE_TRY(bale_check_interrupt_at(level));
    }
    tasks->length = e->is_sampled ? tasks->length : e->finished_length;
    tasks->fitting_detail = tasks->selection.detail;
    for (size_t bin = SIZE_BINS; bin-- > 0 && count <= most;)
        if ((count += e->added[bin]) > most) /* just above the bin, in three digits too */
            tasks->fitting_detail = ldexp(bin % 2 ? 1.01 : 1.01 * M_SQRT1_2, (int)bin / 2 - SIZE_BINS / 4);
    return cut_tasks(e);
}

bale_status bale_plan_pruning(bale_drawing_tasks *tasks, double most)
{
    const bale_graph *graph = &bale_instances_of(tasks->fractal)->graph;
    extent *extents = NULL;
    BALE_TRY(find_extents(graph, &extents));
    tasks->volumes = extents;
    estimate e = {tasks, .graph = graph};
    const bale_status status = follow_all(&e, most);
    free(e.now);
    free(e.next);
    free(e.finished);
    return status;
}

/* A node this many times the detail is followed in double-double, so that a deep zoom shows no seams. */
#define FINE_RATIO 0x1p20

typedef struct {
    bale_subtree_summary state; /* before the next item */
    bale_placement low;         /* if it is fine */
    const uint32_t *next, *end;
    uint64_t polygons; /* that have opened before that item */
    int32_t depth;
    bool wants[2]; /* its segments, and its polygons */
    bool is_fine, is_in_view;
} frame;

typedef struct {
    const bale_drawing_tasks *tasks;
    const bale_drawing_reader *reader;
    const bale_graph *graph;
    uint64_t first, end;
    slack slack;
    frame *frames;
    size_t frame_count;
    double last_end[3];
    /* Segments and polygons that the cursor is still to draw. */
    struct {
        uint64_t first, end;
    } pending[2];
    void *cursor;
    bale_draw_job job;
    bale_piece_writer writer;
} pruner;

static bale_status draw_pending(pruner *p, bool polygons)
{
    const uint64_t first = p->pending[polygons].first;
    const uint64_t end = p->pending[polygons].end;
    if (first == end)
        return BALE_OK;
    if (!p->cursor) {
        BALE_TRY(bale_open_cursor(p->tasks->fractal, &p->cursor));
        BALE_TRY(bale_writer_open(&p->writer, &p->job, BALE_LEAST_PIECE));
    }
    bale_writer_begin(&p->writer, (bale_piece){polygons, .cut = !polygons, .first_segment = first});
    BALE_TRY(polygons ? bale_instancing_cursor.draw_polygons(p->cursor, &p->writer, first, end, &(uint64_t){0})
                      : bale_instancing_cursor.draw_segments(p->cursor, &p->writer, first, end));
    return bale_writer_flush(&p->writer);
}

static bale_status add_pending(pruner *p, bool polygons, uint64_t first, uint64_t count)
{
    if (p->pending[polygons].end != first) {
        BALE_TRY(draw_pending(p, polygons));
        p->pending[polygons].first = first;
    }
    p->pending[polygons].end = first + count;
    return BALE_OK;
}

/* The polygons from one that the next item opens, up to where none is open. */
static bale_status add_open_polygons(pruner *p, const frame *at)
{
    uint64_t count = 0;
    for (const uint32_t *item = at->next; item < at->end; item++) {
        const bale_graph_node *node = &p->graph->nodes[*item];
        count += node->polygons;
        if (node->role && node->open_after == 0)
            break;
    }
    return add_pending(p, true, at->polygons, count);
}

/* From where the node starts to where it ends. */
static bale_status take_as_segment(pruner *p, const frame *at, const bale_graph_node *node, double size)
{
    const bale_subtree_summary *state = &at->state;
    const bale_subtree_summary *own = &node->summary;
    const double width =
        bale_change_after(state->width, own->joint == BALE_AT_SEGMENT ? own->joint_width : own->width).value;
    const bool tapers = state->joint == BALE_AT_SEGMENT && !state->branched && !node->is_branch;
    bale_drawn_segment segment = {
        .radii = {bale_radius_of(tapers ? state->joint_width.value : width), bale_radius_of(width)},
        {state->segments, state->segments + own->segments},
        at->depth + node->is_branch,
        bale_color_of(bale_change_after(state->color, own->color).value)};
    const bale_placement after = bale_place(&state->placement, &own->placement);
    double gap[3];
    bale_world_point(&state->placement, segment.ends[0]);
    bale_world_point(&after, segment.ends[1]);
    bale_subtract3(segment.ends[0], p->last_end, gap);
    if (bale_largest3(gap) <= size / FINE_RATIO + 0x1p-46 * bale_largest3(p->last_end)) /* so it is only rounding */
        memcpy(segment.ends[0], p->last_end, sizeof p->last_end);
    memcpy(p->last_end, segment.ends[1], sizeof p->last_end);
    return p->reader->take_segment(p->reader->sink.context, &segment);
}

/* Without a detail, the next item's lines and its polygons are each placed whole if they are a block. */
static bale_status take_blocks(pruner *p, const frame *at, const bool wants[2], bool is_ours, bool inner[2])
{
    const bale_graph_node *node = &p->graph->nodes[*at->next];
    const bool is_small[] = {node->block > 0, bale_is_polygon_group(p->graph, node)};
    for (size_t polygons = 0; polygons < 2; polygons++) {
        inner[polygons] = wants[polygons] && (p->reader->take_segment || !is_small[polygons]);
        if (wants[polygons] && !inner[polygons] && is_ours)
            BALE_TRY(polygons ? add_pending(p, true, at->polygons, node->polygons)
                              : add_pending(p, false, at->state.segments, node->summary.segments));
    }
    return BALE_OK;
}

/* Takes what it can of the next item, and leaves in `inner` what is still wanted of it. */
static bale_status visit(pruner *p, const frame *at, bool inner[2], bool *is_in_view)
{
    const bale_drawing_reader *reader = p->reader;
    const bale_selection *selection = &p->tasks->selection;
    const bale_graph_node *node = &p->graph->nodes[*at->next];
    const extent *own = (const extent *)p->tasks->volumes + *at->next;
    const uint64_t unit = at->state.segments + at->polygons;
    const bool is_ours = unit >= p->first;
    if (unit + units_of(node) <= p->first || units_of(node) == 0)
        return BALE_OK;
    if (is_ours && at->wants[1] && node->role && node->open_before == 0 && node->open_after > 0)
        BALE_TRY(add_open_polygons(p, at));
    const bool wants[] = {at->wants[0] && node->summary.segments > 0,
                          at->wants[1] && node->polygons > 0 && bale_has_own_polygons(node)};
    if (!(wants[0] || wants[1]) || !bale_has_points(node))
        return BALE_OK;
    const double scale = scale_of(&at->state.placement);
    if (reader->take_segment && (own->size * scale <= selection->detail || node->item_count == 0))
        return is_ours ? take_as_segment(p, at, node, own->size * scale) : BALE_OK;
    if (!*is_in_view || reader->take_subtree) {
        const bale_subtree subtree = {box_of(&at->state.placement, &own->volume), is_ours ? node->length * scale : 0,
                                      node->summary.segments};
        if (!may_touch(subtree.box, &selection->window, p->slack) ||
            (reader->take_subtree && reader->take_subtree(reader->sink.context, &subtree)))
            return BALE_OK;
        *is_in_view = bale_bounds_hold(&selection->window, subtree.box.low, 0) &&
                      bale_bounds_hold(&selection->window, subtree.box.high, 0);
    }
    return take_blocks(p, at, wants, is_ours, inner);
}

static void pass(const pruner *p, frame *at, uint32_t item)
{
    const bale_graph_node *node = &p->graph->nodes[item];
    if (at->is_fine && !node->is_branch) {
        bale_double_double_placement both = {at->state.placement, at->low};
        bale_double_double_place(&both, &node->summary.placement, &p->graph->lows[item]);
        at->state.placement = both.high;
        at->low = both.low;
    } else if (!node->is_branch) {
        at->state.placement = bale_place(&at->state.placement, &node->summary.placement);
    }
    bale_add_counts(&at->state, &node->summary);
    at->polygons += node->polygons;
}

/* A last item takes over its parent's frame. */
static bale_status advance(pruner *p)
{
    frame *at = &p->frames[p->frame_count - 1];
    const uint32_t item = *at->next;
    const bale_graph_node *node = &p->graph->nodes[item];
    bool wants[2] = {false, false};
    bool is_in_view = at->is_in_view;
    BALE_TRY(visit(p, at, wants, &is_in_view));
    const bool is_last = ++at->next == at->end || at->state.segments + at->polygons + units_of(node) >= p->end;
    if (!is_last && (wants[0] || wants[1]))
        BALE_APPEND(p->frames, p->frame_count, p->frames[p->frame_count - 1]);
    if (!is_last)
        pass(p, &p->frames[p->frame_count - 1 - (wants[0] || wants[1])], item);
    if (!wants[0] && !wants[1]) {
        p->frame_count -= is_last;
        return BALE_OK;
    }
    frame *inner = &p->frames[p->frame_count - 1];
    inner->next = p->graph->items + node->first_item;
    inner->end = inner->next + node->item_count;
    inner->depth += node->is_branch;
    inner->state.branched |= node->is_branch;
    inner->is_in_view = is_in_view;
    inner->is_fine =
        inner->is_fine && ((const extent *)p->tasks->volumes)[item].size * scale_of(&inner->state.placement) >
                              FINE_RATIO * p->tasks->selection.detail;
    memcpy(inner->wants, wants, sizeof wants);
    return BALE_OK;
}

static bale_status walk(pruner *p)
{
    const frame first = {start_of(p->tasks),
                         .next = &p->graph->root,
                         &p->graph->root + 1,
                         .wants = {true, !p->reader->take_subtree},
                         p->reader->take_segment != NULL,
                         !bale_has_window(&p->tasks->selection)};
    BALE_APPEND(p->frames, p->frame_count, first);
    for (uint64_t steps = 1; p->frame_count > 0; steps++) {
        BALE_TRY(advance(p));
        BALE_TRY(bale_check_interrupt_at(steps));
    }
    BALE_TRY(draw_pending(p, false));
    return draw_pending(p, true);
}

bale_status bale_prune(const bale_drawing_tasks *tasks, size_t task, const bale_drawing_reader *reader)
{
    const bale_fractal *fractal = tasks->fractal;
    const bale_graph *graph = &bale_instances_of(fractal)->graph;
    const slack of_blocks = {fractal->plan.precision == BALE_F32 ? 0x1p-17 : slack_in_double.share,
                             0x1p-46 * ((const extent *)tasks->volumes)[graph->root].volume.radius};
    pruner p = {tasks,
                reader,
                graph,
                tasks->cuts[task],
                tasks->cuts[task + 1],
                reader->take_segment ? slack_in_double : of_blocks,
                .last_end = {NAN, NAN, NAN},
                .job = {fractal, .sink = &reader->sink}};
    const bale_status status = walk(&p);
    bale_writer_close(&p.writer, (double[6]){0});
    bale_close_cursor(fractal, p.cursor);
    free(p.frames);
    return status;
}

/* Divides and draws a trunk that has been rehearsed. */
#include "lsystem/batched/workers.h"

#include <string.h>

enum { BYTES_PER_TURTLE = 8 * BALE_MEBIBYTE, BYTES_PER_MODULE = 17 };

static uint64_t points_of(const bale_counts *counts) { return counts->segments + counts->lines + counts->vertices; }

/* Each part gets whole stretches, and so depends on all the parts before it. */
static bale_status divide(const bale_fractal *fractal, bale_share first_part, bale_part *parts, size_t count)
{
    const bale_trunk *trunk = bale_trunk_of(fractal);
    const size_t all = first_part.count;
    const double share = (double)points_of(&trunk->counts) / (double)all;
    const bale_stretch *end = trunk->stretches + trunk->count;
    const bale_stretch *next = trunk->stretches;
    for (size_t i = 0; i < first_part.index + count; i++) {
        bale_part *part = &parts[i - BALE_MIN(i, first_part.index)];
        const bale_counts first = next < end ? next->before : trunk->counts;
        *part = (bale_part){.first_segment = first.segments, .first_stretch = (size_t)(next - trunk->stretches)};
        for (const bale_stretch *own = next; next < end; next++) {
            const double middle = (double)points_of(&next->before) + (double)points_of(&next->notes->tally.counts) / 2;
            if (next > own && i + 1 < all && middle >= share * (double)(i + 1))
                break;
            part->cut |= next->joins && next->before.segments == first.segments;
        }
        const bale_counts last = next < end ? next->before : trunk->counts;
        part->end_stretch = (size_t)(next - trunk->stretches);
        part->segments = last.segments - first.segments;
        part->first_line = first.lines - part->cut;
        part->lines = last.lines - part->first_line;
        part->polygons = last.polygons - first.polygons;
        part->polygon_points = last.vertices - first.vertices;
    }
    return BALE_OK;
}

static size_t part_of(const bale_division *division, size_t stretch)
{
    size_t low = 0;
    for (size_t high = division->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(division->parts[middle].first_stretch <= stretch ? &low : &high) = middle;
    }
    return low;
}

static bale_status draw(void *context, size_t number, int thread)
{
    bale_crew *c = context;
    const bale_stretch *stretch = &c->trunk->stretches[number];
    const size_t index = part_of(c->job->division, number);
    const bale_part *part = &c->job->division->parts[index];
    const bale_counts now = stretch->before;
    const bale_counts first = c->trunk->stretches[part->first_stretch].before;
    const bool starts_part = now.segments == first.segments;
    const uint64_t lines = starts_part ? 0 : now.lines - part->first_line;
    const bale_piece pieces[] = {
        {.cut = starts_part && part->cut,
         .part = index,
         .first_segment = now.segments,
         .first_point = part->first_point + now.segments - first.segments + lines,
         .first_cell = part->first_cell + lines},
        {.polygons = true,
         .part = index,
         .first_point = part->first_point + part->segments + part->lines + now.vertices - first.vertices,
         .first_cell = part->first_cell + part->lines + now.polygons - first.polygons}};
    BALE_TRY(bale_crew_hire(c, thread));
    return bale_crew_walk(c, stretch, thread, pieces, now);
}

static bale_status draw_all(bale_draw_job *job)
{
    const size_t first = job->division->parts->first_stretch;
    const size_t end = job->division->parts[job->division->count - 1].end_stretch;
    size_t next = first + job->reached;
    bale_crew crew;
    bale_status status = bale_crew_gather(&crew, job);
    if (status == BALE_OK)
        status = bale_share_out_from(&next, end, job->fractal->plan.threads, draw, &crew, job->pause);
    bale_crew_dismiss(&crew, job->bounds);
    job->reached = next - first;
    job->segments_done = crew.segments_done;
    job->is_done = next == end;
    return status;
}

static bale_status build(bale_fractal *fractal, const bale_fractal_options *options)
{
    (void)options;
    const bool in_batches = fractal->plan.method == BALE_METHOD_BATCHES;
    return bale_trunk_grow(fractal->state, &fractal->rules, in_batches ? &fractal->forecast : NULL, &fractal->plan);
}

static void release(void *trunk) { bale_trunk_free(trunk); }

static const bale_string *string_of(const bale_fractal *fractal) { return &bale_trunk_of(fractal)->string; }

/* While a string is rewritten there are two, and a few bytes more for each module. */
static double memory(const bale_fractal *fractal)
{
    const bale_string *string = fractal->state ? string_of(fractal) : &(bale_string){0};
    return (double)fractal->plan.threads * BYTES_PER_TURTLE +
           2 * ((double)string->length * BYTES_PER_MODULE +
                (double)bale_start_at(string, string->length) * sizeof(float));
}

static void recall_bounds(const bale_fractal *fractal, const bale_division *division, double bounds[6])
{
    const bale_trunk *trunk = bale_trunk_of(fractal);
    const size_t end = division ? division->parts[division->count - 1].end_stretch : trunk->count;
    bale_clear_bounds(bounds);
    for (size_t i = division ? division->parts->first_stretch : 0; i < end; i++)
        bale_widen_bounds(bounds, trunk->notes[i].bounds);
}

const bale_fractal_method bale_batched_method = {sizeof(bale_trunk),
                                                 build,
                                                 release,
                                                 divide,
                                                 draw_all,
                                                 .memory = memory,
                                                 .string = string_of,
                                                 .count = bale_rehearse,
                                                 .recall_bounds = recall_bounds};

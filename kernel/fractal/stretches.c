/* Draws a trunk that has been rehearsed. */
#include "fractal/crew.h"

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

bale_status bale_draw_stretches(bale_draw_job *job)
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

/* The statistics of a swarm's sample. They have the frames that a run of the model would, so only a first and a last
 * unless `every` says otherwise. A sample with fewer frames than the model's own repeats its last, and one with more
 * leaves out those just before it. */
#include "dataset/sampler.h"

#include "dataset/layout.h"
#include "dataset/statistic_arrays.h"

#include <stdlib.h>
#include <string.h>

/* Some of a sample's arrays, or with no sample only their shapes. */
typedef struct {
    bale_sampler *listed;
    bale_sample *sample;
    size_t frame;
    size_t array; /* the next */
} array_walk;

/* *place is where this frame's values go, or NULL. */
static bale_status take_array(array_walk *w, const char *statistic, bale_array_info info, bool has_frames, void **place)
{
    const size_t frames = (w->sample ? w->sample->sampler : w->listed)->statistic_frames;
    *place = NULL;
    if (has_frames) {
        memmove(info.shape + 1, info.shape, (size_t)info.rank++ * sizeof *info.shape);
        *info.shape = frames;
    }
    if (!w->sample) {
        char *group =
            statistic ? bale_format(BALE_STATISTICS_NAME "/%s/", statistic) : strdup(BALE_STATISTICS_NAME "_");
        const char *ending = info.name;
        info.name = group;
        const bale_status status = group ? bale_add_statistic_array(w->listed, info, ending) : bale_out_of_memory();
        free(group);
        return status;
    }
    const bale_sampler *sampler = w->sample->sampler;
    const size_t size = bale_row_size(&info);
    if (statistic && size != bale_row_size(&sampler->arrays[w->array]))
        return bale_fail(BALE_EARGUMENT,
                         "every sample must have the model's own number of bins, cells or means in '%s'", statistic);
    *place = w->sample->statistics + sampler->sources[w->array++].which + (has_frames ? w->frame * (size / frames) : 0);
    return BALE_OK;
}

static bale_status take_volume(array_walk *w, const bale_statistic *s)
{
    static const char *const edge_names[] = {"edges_x", "edges_y", "edges_z"};
    const size_t *size = s->cells.size;
    void *places[2];
    for (size_t k = 0; k < 3; k++) {
        BALE_TRY(take_array(w, s->name, (bale_array_info){edge_names[k], 'f', 8, BALE_FIXED, 1, {size[k] + 1}}, false,
                            places));
        for (size_t i = 0; *places && i <= size[k]; i++)
            ((double *)*places)[i] = bale_edge_of(s->cells.low[k], s->cells.high[k], size[k], i);
    }
    BALE_TRY(take_array(w, s->name, (bale_array_info){"counts", 'i', 8, BALE_FIXED, 3, {size[2], size[1], size[0]}},
                        true, &places[0]));
    BALE_TRY(take_array(w, s->name, (bale_array_info){"sum", 'f', 8, BALE_FIXED, 3, {size[2], size[1], size[0]}}, true,
                        &places[1]));
    return w->sample ? bale_statistic_read_cells(s, 0, size[0] * size[1] * size[2], places[0], places[1]) : BALE_OK;
}

static bale_status take_statistic(array_walk *w, const bale_statistic *s)
{
    bale_statistic_arrays list;
    bale_list_arrays_of_statistic(s, &list);
    void *place = NULL;
    for (const bale_statistic_array *a = list.of; a < list.of + list.count; a++) {
        if (a->is_for_merging)
            continue;
        BALE_TRY(take_array(w, s->name,
                            (bale_array_info){a->name, a->kind, 8, BALE_FIXED, a->rank, {a->shape[0], a->shape[1]}},
                            true, &place));
        if (place)
            memcpy(place, a->values, a->shape[0] * a->shape[1] * sizeof(double));
    }
    if (!s->edges)
        return *s->cells.size ? take_volume(w, s) : BALE_OK;
    BALE_TRY(take_array(w, s->name, (bale_array_info){"edges", 'f', 8, BALE_FIXED, 1, {s->bins + 1}}, false, &place));
    if (place)
        memcpy(place, s->edges, (s->bins + 1) * sizeof *s->edges);
    return BALE_OK;
}

static bale_status take_clock(array_walk *w, int64_t step, double timestep)
{
    void *place = NULL;
    BALE_TRY(take_array(w, NULL, (bale_array_info){"step", 'i', .item_size = 8}, true, &place));
    if (place)
        *(int64_t *)place = step;
    BALE_TRY(take_array(w, NULL, (bale_array_info){"time", 'f', .item_size = 8}, true, &place));
    if (place)
        *(double *)place = bale_time_at(step, timestep);
    return BALE_OK;
}

bale_status bale_list_statistic_arrays(bale_sampler *sampler, const bale_accumulator_layout *layout)
{
    array_walk w = {.listed = sampler};
    sampler->first_statistic_array = sampler->array_count;
    BALE_TRY(take_clock(&w, 0, 0));
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        BALE_TRY(take_statistic(&w, &(bale_statistic){slot->name, slot->kind, slot->width, .bins = slot->bins,
                                                      .edges = slot->edges, .cells = slot->cells}));
    return BALE_OK;
}

bale_status bale_keep_statistics(bale_sample *sample, bale_swarm *swarm, size_t frame)
{
    const bale_sampler *sampler = sample->sampler;
    const size_t last = sampler->statistic_frames - 1;
    const bool has_ended = swarm->step == swarm->binding.steps;
    const bale_statistic *statistics = NULL;
    size_t count = 0;
    BALE_TRY(bale_swarm_statistics(swarm, &statistics, &count));
    for (size_t own = BALE_MIN(frame, last); own <= (has_ended ? last : frame); own++) {
        array_walk w = {NULL, sample, own, sampler->first_statistic_array};
        BALE_TRY(take_clock(&w, swarm->step, swarm->binding.timestep));
        for (size_t i = 0; i < count; i++)
            BALE_TRY(take_statistic(&w, &statistics[i]));
    }
    if (sample->faults)
        bale_note_frame(&sample->faults->of_swarms, &(bale_frame){.statistics = statistics, .statistic_count = count});
    return BALE_OK;
}

#include "kinds/dataset/shard.h"

#include "kinds/dataset/classes.h"
#include "kinds/swarm/shard.h"

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(readability-non-const-parameter): the atomic writes through it
static void count(uint64_t *total, uint64_t more)
{
    if (more)
        __atomic_fetch_add(total, more, __ATOMIC_RELAXED);
}

static bale_status fill_arrays(bale_sample *sample, bale_request *arrays, size_t *rooms)
{
    for (size_t i = 0; i < sample->sampler->array_count; i++) {
        bale_request *array = &arrays[i];
        array->name = sample->sampler->arrays[i].name;
        array->size = bale_array_size(sample, i);
        if (!array->array || array->size > rooms[i]) {
            free(array->array);
            array->array = bale_allocate_aligned(array->size, 1);
            rooms[i] = array->size;
        }
        if (!array->array)
            return bale_out_of_memory();
        bale_fill_array(sample, i, array->array);
    }
    return bale_check_interrupt();
}

static bale_status make_sample(void *context, size_t place, int thread)
{
    bale_dataset_shard *shard = context;
    const size_t array_count = shard->sampler->array_count;
    const uint64_t index = (uint64_t)shard->info.first_sample + place;
    bale_request *arrays = shard->arrays + (size_t)thread * array_count;
    bale_sample sample;
    bale_status status = bale_sample_make(shard->sampler, index, &shard->new_faults[thread], &sample);
    if (status == BALE_OK)
        status = fill_arrays(&sample, arrays, shard->rooms + (size_t)thread * array_count);
    bale_sample_free(&sample);
    BALE_TRY(status);
    for (size_t k = 0; k < BALE_REJECTION_COUNT; k++)
        count(&shard->sums.rejected[k], sample.rejections[k]);
    count(&shard->sums.clipped, sample.grid.clipped);
    if (!shard->output && shard->options->digest)
        count(&shard->sums.digest, bale_hash_sample(index, arrays, array_count));
    if (thread == 0 && shard->options->progress)
        shard->options->progress(shard->options->context, shard->done_before + (double)place + 1, shard->planned);
    return shard->output ? bale_dataset_file_put(&shard->file, place, arrays) : BALE_OK;
}

static void serialize_shard(bale_checkpoint *checkpoint, void *context)
{
    bale_dataset_shard *shard = context;
    bale_begin_group(checkpoint, "dataset", 1);
    BALE_RECORD(checkpoint, "samples", shard->sums.samples);
    BALE_RECORD(checkpoint, "digest", shard->sums.digest);
    BALE_RECORD(checkpoint, "clipped", shard->sums.clipped);
    BALE_RECORD(checkpoint, "rejected", shard->sums.rejected);
    BALE_RECORD(checkpoint, "turtles", shard->faults.turtles);
    BALE_RECORD(checkpoint, "coarse_samples", shard->faults.coarse_samples);
    bale_serialize_faults(checkpoint, "sample_faults", &shard->faults.of_swarms);
    const bale_model *model = shard->sampler->model;
    bale_checkpoint_require(checkpoint, !model || bale_faults_fit(&shard->faults.of_swarms, &model->syntax));
    bale_dataset_file_serialize(checkpoint, &shard->file);
    bale_checkpoint_require(checkpoint, shard->sums.samples == shard->file.rows[BALE_FIXED]);
}

static bool should_settle(void *context)
{
    const bale_dataset_shard *shard = context;
    return bale_dataset_file_is_laden(&shard->file) || bale_is_due(bale_pause_of(shard->driver));
}

static bale_status open_file(bale_dataset_shard *shard)
{
    const bale_sampler *sampler = shard->sampler;
    bale_output *output = shard->output;
    BALE_TRY(bale_dataset_file_open(&shard->file));
    if (output->has_file) {
        serialize_shard(&output->saved, shard);
        shard->resumed_at = shard->sums.samples;
        return bale_checkpoint_close(&output->saved);
    }
    if (bale_plays_chaos(&sampler->recipe))
        bale_put_classes(&output->h5, &(bale_classes){sampler->class_count, sampler->dimensions, sampler->ifs,
                                                      bale_class_of, sampler});
    return output->h5.status;
}

/* It is not given up, since a checkpoint may follow. */
static bale_status settle(bale_dataset_shard *shard)
{
    bale_interrupt *interrupt = bale_swap_interrupt(NULL);
    const bale_status status = bale_dataset_file_settle(&shard->file, shard->sums.samples, shard->threads);
    bale_swap_interrupt(interrupt);
    return status;
}

static bale_status make_all(bale_dataset_shard *shard)
{
    const size_t end = (size_t)shard->info.samples;
    BALE_TRY(shard->output ? open_file(shard) : BALE_OK);
    for (size_t next = shard->sums.samples; next < end;) {
        BALE_TRY(bale_share_out_from(&next, BALE_MIN(end, next + BALE_MOST_UNSETTLED), shard->threads, make_sample,
                                     shard, (bale_pause){should_settle, .context = shard}));
        shard->sums.samples = next;
        for (int i = 0; i < shard->threads; i++)
            bale_add_sample_faults(&shard->faults, &shard->new_faults[i]);
        memset(shard->new_faults, 0, (size_t)shard->threads * sizeof *shard->new_faults);
        BALE_TRY(shard->output ? settle(shard) : BALE_OK);
        if (next < end && bale_is_due(bale_pause_of(shard->driver)))
            BALE_TRY(bale_make_checkpoint(shard->driver, shard->output, serialize_shard, shard));
    }
    shard->sums.digest += shard->file.digest;
    shard->info.clipped = shard->sums.clipped;
    memcpy(shard->info.rejected_samples, shard->sums.rejected, sizeof shard->sums.rejected);
    return BALE_OK;
}

bale_status bale_run_dataset_shard(bale_dataset_shard *shard)
{
    const bale_sampler *sampler = shard->sampler;
    const size_t buffers = (size_t)shard->threads * sampler->array_count;
    shard->file =
        (bale_dataset_file){shard->output, &shard->info, sampler->arrays, .array_count = sampler->array_count};
    shard->arrays = calloc(buffers, sizeof *shard->arrays);
    shard->rooms = calloc(buffers, sizeof *shard->rooms);
    shard->new_faults = calloc((size_t)shard->threads, sizeof *shard->new_faults);
    const bale_status status =
        shard->arrays && shard->rooms && shard->new_faults ? make_all(shard) : bale_out_of_memory();
    for (size_t i = 0; shard->arrays && i < buffers; i++)
        free(shard->arrays[i].array);
    free(shard->arrays);
    free(shard->rooms);
    free(shard->new_faults);
    return shard->output ? bale_dataset_file_close(&shard->file, status) : status;
}

/* What one draw gives a sample before it has a figure: its seed, its class, its split and the values of its inputs. */
#include "dataset/sampler.h"

#include "base/hash.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

static double draw_value(const bale_input *input, int part, uint64_t seed)
{
    const uint64_t place = bale_hash_bytes(input->name, strlen(input->name), (uint64_t)part);
    const double unit = bale_fine_unit(bale_branch_key(seed, place));
    const double low = input->variation.low.value[part];
    const double high = input->variation.high[part];
    if (input->variation.is_whole)
        return fmin(low + floor(unit * (high - low + 1)), high);
    const double value = low + unit * (high - low);
    return value < high ? value : low;
}

static uint8_t split_at(const bale_sampler *sampler, uint64_t place)
{
    const double *split = sampler->recipe.split;
    return (uint8_t)(((double)place >= split[0]) + ((double)place >= split[0] + split[1]));
}

uint64_t bale_hash_figure(const bale_sample *sample)
{
    const bale_figure *figure = &sample->figure;
    const size_t size = figure->point_count * bale_real_size(figure->precision);
    uint64_t hash = bale_hash_bytes(figure->arrays.points, 3 * size, 0);
    hash = bale_hash_bytes(figure->arrays.radius, figure->arrays.radius ? size : 0, hash);
    return bale_hash_bytes(sample->fields,
                           bale_width_of_fields(sample->sampler, sample->sampler->recipe.run.field_count) * size, hash);
}

uint8_t bale_split_of_figure(const bale_sample *sample)
{
    const uint64_t key = bale_key_for(sample->sampler, BALE_KEY_OF_SPLITS, bale_hash_figure(sample));
    return split_at(sample->sampler, key % BALE_SPLIT_PERIOD);
}

/* Splits are stratified: any 100 instances of a class in a row have exactly the percentages. Each moves 61 places on,
 * near the golden section of 100, which keeps a shorter run near them too. A pass through a table counts as a stride
 * that is prime to 100, so that no row stays in one split, unless its samples are all equal. */
static uint8_t split_of(const bale_sampler *sampler, uint64_t own_class, uint64_t instance)
{
    const size_t rows = sampler->table.rows;
    if (sampler->first_equal_row) {
        instance = sampler->first_equal_row[instance % rows];
        own_class = sampler->class_column ? (uint64_t)sampler->class_column[instance] : own_class;
    }
    if (rows > 0)
        instance =
            instance / rows % BALE_SPLIT_PERIOD * sampler->strides[instance % rows] + sampler->places[instance % rows];
    const uint64_t start = bale_key_for(sampler, BALE_KEY_OF_SPLITS, own_class) % BALE_SPLIT_PERIOD;
    return split_at(sampler, (start + instance % BALE_SPLIT_PERIOD * 61) % BALE_SPLIT_PERIOD);
}

void bale_draw_inputs(bale_sample *sample, uint64_t draw)
{
    const bale_sampler *sampler = sample->sampler;
    const uint64_t per_row = bale_samples_per_row(sampler);
    const uint64_t instance = sample->index / per_row;
    const size_t rows = BALE_MAX(sampler->table.rows, 1);
    /* Weights that make one class diverge would do so at every draw. */
    const uint64_t skipped = bale_plays_chaos(&sampler->recipe) && !sampler->class_column ? draw : 0;
    const size_t row = (instance % rows + skipped) % rows;
    sample->seed = bale_branch_key(bale_key_for(sampler, BALE_KEY_OF_SAMPLES, sample->index), draw);
    sample->own_class =
        sampler->class_column ? (int64_t)sampler->class_column[row] : (int64_t)(sample->index % per_row);
    sample->split = sampler->split_column ? (uint8_t)sampler->split_column[instance % rows]
                                          : split_of(sampler, (uint64_t)sample->own_class, instance);
    for (size_t i = 0; i < sampler->input_count; i++) {
        const bale_input *input = &sampler->inputs[i];
        for (int k = 0; k < input->width; k++)
            sample->values[i][k] = input->columns[k] ? input->columns[k][row] : draw_value(input, k, sample->seed);
    }
}

size_t bale_list_parameters(const bale_sample *sample, bale_parameter *parameters)
{
    const bale_sampler *sampler = sample->sampler;
    size_t count = 0;
    for (; count < sampler->recipe.run.swarm.parameter_count; count++)
        parameters[count] = sampler->recipe.run.swarm.parameters[count];
    for (size_t i = 0; i < sampler->input_count; i++) {
        const double *value = sample->values[i];
        parameters[count++] =
            (bale_parameter){sampler->inputs[i].name, sampler->inputs[i].width, {value[0], value[1], value[2]}};
    }
    if (sampler->sets_class)
        parameters[count++] = (bale_parameter){BALE_CLASS_NAME, 1, {(double)sample->own_class}};
    return count;
}

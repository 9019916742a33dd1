#include "run/describe.h"

#include "base/memory.h"
#include "store/checkpoint/checkpoint.h"

#include <stdlib.h>
#include <string.h>

bale_status bale_describe_run(const bale_source *model, bale_backend backend, const bale_job_options *options,
                              bale_share share, bale_file_info **info)
{
    *info = malloc(sizeof **info);
    if (!*info)
        return bale_out_of_memory();
    **info = (bale_file_info){.format_version = BALE_FORMAT_VERSION,
                              .program_version = strdup(bale_version()),
                              .engine = strdup(backend == BALE_BACKEND_REFERENCE ? "reference" : "simd"),
                              .model_name = strdup(model->name),
                              .model_text = strdup(model->text),
                              .inputs = strdup(""),
                              .fields = strdup(""),
                              .statistics = strdup(""),
                              .shards = strdup(""),
                              .compressed = options->compress,
                              .shard = (int64_t)share.index,
                              .shard_count = (int64_t)share.count};
    return BALE_OK;
}

bale_status bale_describe_parameter(bale_file_info *info, const char *name, const double *value, int width)
{
    bale_parameter parameter = {.width = width};
    memcpy(parameter.value, value, (size_t)width * sizeof *value);
    size_t place = 0;
    while (place < info->parameter_count && strcmp(info->parameters[place].name, name) < 0)
        place++;
    if (place == info->parameter_count || strcmp(info->parameters[place].name, name) != 0) {
        BALE_APPEND(info->parameters, info->parameter_count, parameter);
        memmove(info->parameters + place + 1, info->parameters + place,
                (info->parameter_count - 1 - place) * sizeof parameter);
        parameter.name = strdup(name);
    } else { /* a #define that has been made again */
        parameter.name = info->parameters[place].name;
    }
    info->parameters[place] = parameter;
    return parameter.name ? BALE_OK : bale_out_of_memory();
}

void bale_describe_frames(const bale_plan *plan, const bale_run_options *options, bale_file_info *info)
{
    for (size_t i = 0; i < plan->field_count; i++)
        bale_extend_list(&info->fields, i ? "," : "", plan->fields[i].name, "");
    info->precision = plan->precision;
    info->store = plan->store;
    info->seed = plan->seed;
    info->parts = plan->parts;
    info->asked_parts = options->parts;
    info->turtles = plan->turtles;
    info->all_turtles = plan->all_turtles;
    info->kept = plan->kept;
    info->all_kept = plan->all_kept;
    info->first_id = options->swarm.first_id + (uint64_t)plan->first_turtle;
    info->first_step = (uint64_t)plan->first_step;
    info->steps = plan->steps;
    info->every = plan->every;
    info->timestep = plan->timestep;
    info->planned_frames = plan->frames;
}

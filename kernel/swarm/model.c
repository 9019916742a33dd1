/* Compiles a model, and binds it: that settles a swarm's params and settings from the model and the caller's
 * options. */
#include "swarm/model.h"

#include "base/host.h"
#include "base/memory.h"
#include "swarm/native.h"
#include "swarm/schedule.h"
#include "swarm/sets/sets.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bale_status compile(bale_model *model, const bale_model_data *data, size_t data_count)
{
    BALE_TRY(bale_syntax_parse(&model->syntax, data, data_count));
    BALE_TRY(bale_set_cache_create(&model->sets));
    if (!bale_syntax_find_use(&model->syntax, BALE_WORD_TRAVELLED))
        BALE_TRY(bale_swarm_program_compile(&model->programs[false], &model->syntax, false));
    return bale_swarm_program_compile(&model->programs[true], &model->syntax, true);
}

bale_status bale_create_model(const char *text, const char *name, const bale_model_data *data, size_t data_count,
                              uint32_t kernel_length, bale_model **result)
{
    *result = NULL;
    bale_model *model = calloc(1, sizeof *model);
    if (!model)
        return bale_out_of_memory();
    model->syntax.kernel_length = kernel_length;
    bale_source *source = &model->syntax.source;
    bale_status status =
        text ? bale_source_from_text(source, name, text, strlen(text)) : bale_source_from_file(source, name);
    if (status == BALE_OK)
        status = compile(model, data, data_count);
    if (status == BALE_OK)
        *result = model;
    else
        bale_model_free(model);
    return status;
}

bale_status bale_model_compile(const char *text, const char *name, bale_model **model)
{
    return bale_model_compile_with(text, name, NULL, 0, model);
}

bale_status bale_model_compile_with(const char *text, const char *name, const bale_model_data *data, size_t data_count,
                                    bale_model **model)
{
    bool is_given = text && name && model;
    for (size_t i = 0; is_given && i < data_count; i++)
        is_given = data && data[i].name;
    return is_given ? bale_create_model(text, name, data, data_count, 0, model) : bale_null_argument();
}

bale_status bale_model_load(const char *path, bale_model **model)
{
    return path && model ? bale_create_model(NULL, path, NULL, 0, 0, model) : bale_null_argument();
}

void bale_model_free(bale_model *model)
{
    if (!model)
        return;
    bale_free_native_code(model);
    bale_set_cache_free(model->sets);
    bale_swarm_program_free(&model->programs[false]);
    bale_swarm_program_free(&model->programs[true]);
    bale_syntax_free(&model->syntax);
    free(model);
}

const char *bale_model_warning(const bale_model *model, size_t index)
{
    return model && index < model->syntax.source.warning_count ? model->syntax.source.warnings[index] : NULL;
}

bale_field bale_model_parameter(const bale_model *model, size_t index)
{
    const bale_symbol *symbol = model ? bale_syntax_nth_symbol(&model->syntax, BALE_DO_PARAM, index) : NULL;
    return symbol ? (bale_field){symbol->name, symbol->width} : (bale_field){0};
}

bale_swarm_options bale_swarm_defaults(void)
{
    return (bale_swarm_options){.turtles = BALE_FROM_MODEL, .steps = BALE_FROM_MODEL, .every = BALE_FROM_MODEL};
}

bale_status bale_find_parameter(const bale_syntax *syntax, const char *name, const bale_symbol **symbol)
{
    if (!name)
        return bale_fail(BALE_EARGUMENT, "a parameter has no name");
    if ((*symbol = bale_syntax_find_symbol(syntax, BALE_DO_PARAM, name)))
        return BALE_OK;
    if (bale_syntax_find_symbol(syntax, BALE_DO_VAR, name))
        return bale_fail(BALE_EARGUMENT, "'%s' is a var; only a param can be set", name);
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    bale_syntax_offer_symbols(syntax, BALE_DO_PARAM, &spelling);
    return bale_fail(BALE_EARGUMENT, "%s has no param '%s'%s", syntax->source.name, name,
                     bale_spelling_hint(&spelling).text);
}

static bale_status give_parameter(const bale_syntax *syntax, const bale_parameter *parameter, double *inputs)
{
    const char *name = parameter->name;
    const bale_symbol *symbol = NULL;
    BALE_TRY(bale_find_parameter(syntax, name, &symbol));
    if (parameter->width != symbol->width)
        return bale_fail(BALE_EARGUMENT, "param '%s' is %s, but was given %d number%s", name,
                         bale_type_name(syntax->nodes[symbol->node].type), parameter->width,
                         bale_plural((uint64_t)parameter->width));
    for (size_t i = 0; i < (size_t)symbol->width; i++) {
        double *slot = inputs + (symbol->slot + i) * BALE_INPUTS_PER_SLOT;
        slot[BALE_INPUT_GIVEN] = 1;
        slot[BALE_INPUT_VALUE] = parameter->value[i];
    }
    return BALE_OK;
}

bale_status bale_change_values(bale_binding *binding, const bale_parameter *parameters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        BALE_TRY(give_parameter(binding->syntax, &parameters[i], binding->inputs));
    bale_program_bind(&binding->program->program, binding->inputs, &(bale_table_reader){bale_bound_cell, binding},
                      binding->values);
    for (size_t slot = 0; slot < binding->syntax->param_slots; slot++)
        binding->params[slot] = binding->values[binding->program->params[slot]];
    return bale_check_bound_indices(binding);
}

static bale_status allocate_values(bale_binding *binding)
{
    binding->values = calloc(binding->program->program.value_count, sizeof(double));
    binding->params = calloc(binding->syntax->param_slots + 1, sizeof(double));
    binding->inputs = calloc(bale_input_of_tolerance(binding->syntax) + 1, sizeof(double));
    return binding->values && binding->params && binding->inputs ? BALE_OK : bale_out_of_memory();
}

static bale_status bind_parameters(bale_binding *binding, const bale_swarm_options *options)
{
    BALE_TRY(allocate_values(binding));
    for (uint32_t column = 0; column < BALE_COLUMN_VARS + binding->syntax->var_slots; column++)
        binding->inputs[bale_input_of_column(binding->syntax, column)] = binding->starts.given[column];
    binding->inputs[bale_input_of_tolerance(binding->syntax)] = BALE_QUOTIENT_TOLERANCE(binding->precision == BALE_F32);
    return bale_change_values(binding, options->parameters, options->parameter_count);
}

/* The caller's count, or the model's; with neither, *count stays as it is. */
static bale_status bind_count(const bale_binding *binding, bale_setting setting, int64_t given, int64_t least,
                              int64_t *count)
{
    const char *name = bale_setting_names[setting];
    if (given != BALE_FROM_MODEL) {
        *count = given;
        if (given < least)
            return bale_fail(BALE_EARGUMENT, "%s must be at least %" PRId64 ", not %" PRId64, name, least, given);
        return BALE_OK;
    }
    if (!binding->program->settings[setting])
        return BALE_OK;
    const double value = binding->values[binding->program->settings[setting]];
    if (!bale_is_count(value, least))
        return bale_source_fail(&binding->syntax->source, binding->syntax->settings[setting].at,
                                "%s must be a whole number, at least %" PRId64 " and under 2^53, but is %.15g", name,
                                least, value);
    *count = (int64_t)round(value);
    return BALE_OK;
}

static bale_status bind_settings(bale_binding *binding, const bale_swarm_options *options)
{
    binding->turtles = binding->steps = 1;
    const bale_table *table = options->starts;
    if (table && options->turtles != BALE_FROM_MODEL && options->turtles != (int64_t)table->rows)
        return bale_fail(BALE_EARGUMENT, "%" PRId64 " turtles were asked for, but the %zu rows of %s set their number",
                         options->turtles, table->rows, table->name);
    BALE_TRY(bind_count(binding, BALE_SETTING_TURTLES, table ? (int64_t)table->rows : options->turtles, 1,
                        &binding->turtles));
    BALE_TRY(bind_count(binding, BALE_SETTING_STEPS, options->steps, 0, &binding->steps));
    binding->every = BALE_MAX(binding->steps, 1);
    BALE_TRY(bind_count(binding, BALE_SETTING_EVERY, options->every, 1, &binding->every));
    if (binding->syntax->is_every_log && options->every == BALE_FROM_MODEL) {
        if (binding->every > BALE_MOST_FRAMES_PER_DECADE)
            return bale_source_fail(&binding->syntax->source, binding->syntax->settings[BALE_SETTING_EVERY].at,
                                    "a decade may have at most %d frames", BALE_MOST_FRAMES_PER_DECADE);
        binding->every = -binding->every;
    }
    int64_t seed = 0;
    if (!options->has_seed)
        BALE_TRY(bind_count(binding, BALE_SETTING_SEED, BALE_FROM_MODEL, 0, &seed));
    binding->seed = options->has_seed ? options->seed : (uint64_t)seed;

    const bale_value timestep = binding->program->settings[BALE_SETTING_TIMESTEP];
    binding->timestep = timestep ? binding->values[timestep] : 1;
    if (!isfinite(binding->timestep) || binding->timestep == 0)
        return bale_source_fail(&binding->syntax->source, binding->syntax->settings[BALE_SETTING_TIMESTEP].at,
                                "timestep must be a finite number other than 0, but is %g", binding->timestep);
    if (binding->first_id > (uint64_t)(INT64_MAX - binding->turtles))
        return bale_fail(BALE_EARGUMENT, "ids must stay below 2^63");
    return BALE_OK;
}

bale_status bale_bind(const bale_model *model, const bale_swarm_options *options, bale_binding *binding)
{
    const bool travelled = options->keep_travelled || !model->programs[false].program.code;
    *binding = (bale_binding){
        .syntax = &model->syntax,
        .program = &model->programs[travelled],
        .sets = model->sets,
        .keeps_wraps = model->syntax.wraps &&
                       (options->keep_unwrapped || bale_syntax_find_use(&model->syntax, BALE_WORD_UNWRAPPED)),
        .first_id = options->first_id,
        .precision = options->precision ? options->precision : model->syntax.precision,
        .threads = options->threads ? options->threads : bale_default_threads()};
    if (binding->precision == BALE_PRECISION_AUTO)
        binding->precision = BALE_F64;
    binding->store = options->store ? options->store : model->syntax.store;
    if (binding->store == BALE_PRECISION_AUTO)
        binding->store = binding->precision;
    BALE_TRY(bale_check_run(binding->precision, binding->threads));
    BALE_TRY(bale_check_run(binding->store, binding->threads));
    if (options->parameter_count > 0 && !options->parameters)
        return bale_fail(BALE_EARGUMENT, "parameter_count is %zu, but there are no parameters",
                         options->parameter_count);
    BALE_TRY(bale_backend_choose(options->backend, &binding->backend));
    BALE_TRY(bale_starts_prepare(&binding->starts, binding->syntax, options->starts,
                                 bale_kernel_backend(binding->backend), binding->precision));
    BALE_TRY(bind_parameters(binding, options));
    BALE_TRY(bind_settings(binding, options));
    binding->end_turtle = (size_t)binding->turtles;
    BALE_TRY(bale_bind_data(binding));
    BALE_TRY(bale_bind_shapes(binding));
    BALE_TRY(bale_bind_stat_slots(binding));
    return bale_bind_native(binding, model, options->native);
}

bale_status bale_rebind(const bale_binding *old, const bale_parameter *parameters, size_t count, bale_binding *binding)
{
    *binding = *old;
    binding->shapes = NULL;
    binding->walls = (bale_walls){0};
    binding->data = (bale_bound_data){0};
    binding->grid_memory = 0;
    binding->layout = (bale_accumulator_layout){0};
    binding->starts = (bale_starts){.table = old->starts.table};
    BALE_TRY(allocate_values(binding));
    memcpy(binding->inputs, old->inputs, (bale_input_of_tolerance(old->syntax) + 1) * sizeof *old->inputs);
    BALE_TRY(bale_change_values(binding, parameters, count));
    BALE_TRY(bale_bind_data(binding));
    BALE_TRY(bale_bind_shapes(binding));
    return bale_bind_stat_slots(binding);
}

void bale_binding_free(bale_binding *binding)
{
    bale_free_bound_shapes(binding);
    bale_free_bound_data(binding);
    for (size_t i = 0; i < binding->layout.count; i++)
        free(binding->layout.stat_slots[i].edges);
    free(binding->layout.stat_slots);
    bale_starts_free(&binding->starts);
    free(binding->inputs);
    free(binding->values);
    free(binding->params);
}

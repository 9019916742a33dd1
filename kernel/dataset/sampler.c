#include "dataset/sampler.h"

#include "base/hash.h"
#include "base/memory.h"
#include "dataset/input_hashes.h"
#include "lsystem/rules/system.h"
#include "table/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bale_status keep_source(bale_sampler *sampler, const char *name, const char *text)
{
    return bale_source_from_text(&sampler->source, name, text, strlen(text));
}

static bale_status find_fields(bale_sampler *sampler)
{
    bale_options *recipe = &sampler->recipe;
    sampler->fields = calloc(recipe->run.field_count + 1, sizeof *sampler->fields);
    if (!sampler->fields)
        return bale_out_of_memory();
    for (size_t i = 0; i < recipe->run.field_count; i++) {
        BALE_TRY(bale_find_field(&sampler->model->syntax, recipe->run.fields[i], &sampler->fields[i]));
        recipe->run.swarm.keep_travelled |= sampler->fields[i].column == BALE_COLUMN_TRAVELLED;
    }
    return BALE_OK;
}

static bale_status load_swarm(bale_sampler *sampler, const char *path)
{
    bale_swarm_options *options = &sampler->recipe.run.swarm;
    BALE_TRY(bale_model_load(path, &sampler->model));
    BALE_TRY(keep_source(sampler, path, sampler->model->syntax.source.text));
    BALE_TRY(find_fields(sampler));
    options->keep_unwrapped = true;
    if (options->every == BALE_FROM_MODEL && !sampler->model->programs[true].settings[BALE_SETTING_EVERY])
        options->every = 1;
    if (!options->precision && !sampler->model->syntax.precision)
        options->precision = sampler->precision;
    bale_swarm_options alone = *options;
    alone.threads = 1;
    bale_binding binding;
    const bale_status status = bale_bind(sampler->model, &alone, &binding);
    if (status == BALE_OK) {
        sampler->seed = binding.seed;
        sampler->precision = binding.precision;
        sampler->store = binding.store;
        sampler->turtles = (size_t)binding.turtles;
        sampler->steps = (uint64_t)binding.steps;
        sampler->frames = (size_t)BALE_DIVIDE_UP(binding.steps, binding.every) + 1;
        bale_list_swarm_inputs(&binding, &sampler->input_hashes);
    }
    bale_binding_free(&binding);
    return status;
}

static bale_status load_grammar(bale_sampler *sampler, const char *path)
{
    bale_options *recipe = &sampler->recipe;
    recipe->reading.parameters = recipe->fractal.parameters = recipe->run.swarm.parameters;
    recipe->reading.parameter_count = recipe->fractal.parameter_count = recipe->run.swarm.parameter_count;
    BALE_TRY(bale_grammar_load(path, &recipe->reading, &sampler->grammar));
    BALE_TRY(keep_source(sampler, path, sampler->grammar->source.text));
    const bale_source *view = &sampler->grammar->view;
    if (view->name)
        bale_list_input(&sampler->input_hashes, bale_hash_bytes(view->text, strlen(view->text), 0), view->name);
    bale_fractal_options any_depth = recipe->fractal;
    any_depth.depth = 0; /* which may be left to the samples */
    bale_system system;
    const bale_status status = bale_system_bind(&system, sampler->grammar, &any_depth);
    sampler->seed = recipe->run.swarm.has_seed ? recipe->run.swarm.seed : system.seed;
    bale_system_free(&system);
    return status;
}

static bale_status load_ifs(bale_sampler *sampler, const char *path)
{
    const uint64_t asked = (uint64_t)sampler->recipe.classes;
    BALE_TRY(bale_ifs_load_all(path, &sampler->recipe.reading, &sampler->ifs));
    const bale_ifs *ifs = sampler->ifs;
    if (asked > ifs->set_count)
        return bale_fail(BALE_EARGUMENT, "--classes asks for %" PRIu64 ", but %s has only %zu", asked, path,
                         ifs->set_count);
    sampler->class_count = asked ? asked : ifs->set_count;
    sampler->dimensions = ifs->dimensions;
    uint64_t hash = 0;
    for (const bale_map_set *set = ifs->sets; set < ifs->sets + sampler->class_count; set++)
        hash = bale_hash_bytes(set->maps, set->count * sizeof *set->maps, hash);
    bale_list_input(&sampler->input_hashes, hash, path);
    return keep_source(sampler, path, "");
}

static bale_status prepare_search(bale_sampler *sampler, const char *unused)
{
    (void)unused;
    sampler->dimensions = sampler->recipe.dimensions;
    sampler->searches = calloc(sampler->class_count, sizeof *sampler->searches);
    return sampler->searches ? keep_source(sampler, "the search", "") : bale_out_of_memory();
}

static bale_status set_up(bale_sampler *sampler, const bale_options *options, bale_precision precision)
{
    static bale_status (*const loaders[])(bale_sampler *, const char *) = {[BALE_OF_SWARM] = load_swarm,
                                                                           [BALE_OF_GRAMMAR] = load_grammar,
                                                                           [BALE_OF_IFS] = load_ifs,
                                                                           [BALE_OF_SEARCH] = prepare_search};
    bale_options *recipe = &sampler->recipe;
    *recipe = *options;
    BALE_TRY(bale_complete_recipe(recipe));
    BALE_TRY(bale_backend_choose(recipe->run.swarm.backend, &sampler->backend));
    if (precision && !bale_is_given(recipe, "candidate-points")) /* a run of format 1 goes on as it began */
        recipe->candidate_points = recipe->iterations;
    sampler->seed = recipe->run.swarm.seed;
    sampler->precision = recipe->run.swarm.precision ? recipe->run.swarm.precision : precision;
    sampler->dimensions = 3;
    sampler->class_count = (uint64_t)BALE_MAX(recipe->classes, 1);
    sampler->input_hashes = strdup("");
    BALE_TRY(loaders[recipe->kind](sampler, recipe->input));
    if (recipe->mix > 0 && sampler->class_count < 2)
        return bale_fail(BALE_EARGUMENT, "--mix needs at least two classes");
    BALE_TRY(bale_bind_inputs(sampler));
    sampler->recipe_text = bale_recipe_text(recipe);
    if (!sampler->input_hashes || !sampler->recipe_text)
        return bale_out_of_memory();
    if (!sampler->precision) {
        sampler->precision = BALE_F32;
        BALE_TRY(bale_choose_precision(sampler));
    }
    sampler->store = sampler->store ? sampler->store : sampler->precision;
    BALE_TRY(bale_list_arrays(sampler));
    return bale_choose_splitting(sampler);
}

bale_status bale_sampler_begin(const bale_options *options, const char *model_path, const char *const *settings,
                               bale_precision precision, bale_sampler **sampler)
{
    *sampler = calloc(1, sizeof **sampler);
    if (!*sampler)
        return bale_out_of_memory();
    BALE_TRY(options ? BALE_OK : bale_read_settings(model_path, settings, &(*sampler)->settings));
    return set_up(*sampler, options ? options : &(*sampler)->settings, precision);
}

bale_status bale_sampler_create(const char *model_path, const char *const *settings, bale_sampler **sampler)
{
    if (!sampler)
        return bale_null_argument();
    bale_status status = bale_sampler_begin(NULL, model_path, settings, BALE_PRECISION_AUTO, sampler);
    _Atomic uint64_t found = 0;
    if (status == BALE_OK && (*sampler)->searches)
        status = bale_search_classes(*sampler, bale_sole_share, BALE_MAX((*sampler)->recipe.run.swarm.threads, 1),
                                     (bale_pause){0}, &found);
    if (status != BALE_OK) {
        bale_sampler_free(*sampler);
        *sampler = NULL;
    }
    return status;
}

void bale_sampler_free(bale_sampler *sampler)
{
    if (!sampler)
        return;
    for (size_t i = 0; i < sampler->array_count; i++)
        free((void *)sampler->arrays[i].name);
    for (size_t i = 0; i < sampler->input_count; i++)
        free(sampler->inputs[i].name);
    free(sampler->arrays);
    free(sampler->sources);
    free(sampler->inputs);
    free(sampler->fields);
    free(sampler->searches);
    free(sampler->places);
    free(sampler->first_equal_row);
    free(sampler->input_hashes);
    bale_table_free(&sampler->table);
    bale_source_free(&sampler->source);
    bale_model_free(sampler->model);
    bale_grammar_free(sampler->grammar);
    bale_ifs_free(sampler->ifs);
    bale_options_free(&sampler->settings);
    free(sampler->recipe_text);
    free(sampler);
}

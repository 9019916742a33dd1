/* Makes a sampler: completes its recipe, loads its model, and decides what all its samples share. */
#include "dataset/sampler.h"

#include "base/hash.h"
#include "base/memory.h"
#include "lsystem/rules/system.h"
#include "lsystem/rules/wall.h"
#include "swarm/input_hashes.h"
#include "table/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_POINTS = 10000,
    POINTS_FOR_FILL = 100000, /* of a candidate in the plane, as FractalDB judges it */
    DEFAULT_ITERATIONS = 200000,
    MOST_ARRAY_ITEMS = 1 << 30
};

/* Such as "points=2048", up to a NULL. Free the options even if this fails. */
static bale_status read_settings(const char *model_path, const char *const *settings, bale_options *options)
{
    *options = bale_default_options(BALE_COMMAND_DATASET);
    options->input = model_path;
    for (; settings && *settings; settings++) {
        const char *equals = strchr(*settings, '=');
        const char *nearest = NULL;
        const bale_option *option = bale_find_option(*settings, strcspn(*settings, "="), true, &nearest);
        if (!option)
            return bale_fail(BALE_EARGUMENT, "there is no setting '%s'%s", *settings,
                             bale_spelling_hint(&(bale_spelling){.nearest = nearest}).text);
        if (!equals != !option->value)
            return bale_fail(BALE_EARGUMENT, "the setting '%s' %s", option->name,
                             equals ? "takes no value" : "needs '=' and a value");
        BALE_TRY(bale_set_option(options, option, equals ? equals + 1 : NULL));
    }
    return bale_complete_options(options);
}

/* The settings that shape the numbers, a line each and in a fixed order. NULL if out of memory. */
static char *recipe_text(const bale_options *recipe)
{
    char *text = strdup("");
    for (const bale_option *option = bale_option_table; option->name; option++) {
        for (size_t i = 0; option->samples && !(option->traits & BALE_NOT_IN_RECIPE) && i < recipe->given_count; i++) {
            if (recipe->given[i].option != option)
                continue;
            bale_extend_list(&text, "", option->name, option->value ? "=" : "");
            bale_extend_list(&text, "", recipe->given[i].text, "\n");
        }
    }
    return text;
}

static bale_status check_needs(const bale_options *recipe)
{
    static const char *const needs[][2] = {
        {"views", "image"},           {"pixel-size", "image"}, {"voxel-size", "voxels"},
        {"search", "classes"},        {"surface", "points"},   {"centerlines", "voxels"},
        {"partial-volume", "voxels"}, {"patch", "image"},      {"flips", "image"}};
    for (size_t i = 0; i < BALE_COUNT_OF(needs); i++)
        if (bale_is_given(recipe, needs[i][0]) && !bale_is_given(recipe, needs[i][1]))
            return bale_fail(BALE_EARGUMENT, "--%s needs --%s", needs[i][0], needs[i][1]);
    return BALE_OK;
}

/* Masks span it exactly. Images have square pixels, and show all of it in every view. */
static bale_status fix_window(bale_options *recipe)
{
    bale_image_spec *image = &recipe->image;
    bale_voxel_grid *grid = &recipe->grid;
    if (!image->width && !*grid->size)
        return bale_fail(BALE_EARGUMENT, "--window needs --image or --voxels");
    if (image->pixel_size > 0 || *grid->spacing > 0)
        return bale_fail(
            BALE_EARGUMENT,
            "--window sets the size of pixels and voxels, so --pixel-size and --voxel-size cannot go with it");
    double sides[3];
    bale_subtract3(recipe->window.high, recipe->window.low, sides);
    for (size_t k = 0; k < 3; k++) {
        if (!(sides[k] <= 1e30 && (sides[k] >= 1e-30 || (k == 2 && !*grid->size))))
            return bale_fail(BALE_EARGUMENT, "--window's side along %c must be from 1e-30 to 1e30, but is %g", "xyz"[k],
                             sides[k]);
        image->centre[k] = recipe->window.low[k] + sides[k] / 2;
        grid->spacing[k] = sides[k] / (double)BALE_MAX(grid->size[k], 1);
        grid->origin[k] = recipe->window.low[k] + grid->spacing[k] / 2;
    }
    const double across = image->views > 1 ? sqrt(sides[0] * sides[0] + sides[2] * sides[2]) : sides[0];
    image->pixel_size = image->width ? fmax(across / (double)image->width, sides[1] / (double)image->height) : 0;
    image->is_fixed = grid->is_fixed = true;
    return BALE_OK;
}

/* Fills in the defaults that depend on other options. */
static bale_status complete_recipe(bale_options *recipe)
{
    BALE_TRY(check_needs(recipe));
    BALE_TRY(bale_is_given(recipe, "window") ? fix_window(recipe) : BALE_OK);
    if (recipe->points > MOST_ARRAY_ITEMS)
        return bale_fail(BALE_EARGUMENT, "--points %" PRId64 " is too large; the most is %d", recipe->points,
                         MOST_ARRAY_ITEMS);
    const bale_image_spec *image = &recipe->image;
    const size_t *grid = recipe->grid.size;
    const bool has_form = recipe->geometry || recipe->trajectories || recipe->points || image->width || grid[0];
    if (recipe->run.no_frames && (has_form || recipe->run.field_count || recipe->normalization))
        return bale_fail(BALE_EARGUMENT,
                         "--no-frames stores only statistics, so no form, --fields or --normalize can go with it");
    if (!has_form && !recipe->run.no_frames) {
        recipe->geometry = recipe->kind == BALE_OF_GRAMMAR;
        recipe->trajectories = recipe->kind == BALE_OF_SWARM;
        if (bale_plays_chaos(recipe))
            recipe->points = recipe->iterations ? recipe->iterations : DEFAULT_POINTS;
    }
    if (!recipe->iterations)
        recipe->iterations =
            BALE_MAX(recipe->points, image->width || grid[0] || !recipe->points ? DEFAULT_ITERATIONS : 0);
    if (image->width * image->height * image->views > MOST_ARRAY_ITEMS ||
        grid[0] * grid[1] * grid[2] > MOST_ARRAY_ITEMS)
        return bale_fail(BALE_EARGUMENT, "a sample may have at most 2^30 pixels, and as many voxels");
    if (!bale_plays_chaos(recipe))
        return BALE_OK;
    if (recipe->points > recipe->iterations)
        return bale_fail(BALE_EARGUMENT, "--points cannot be more than --iterations, which they are taken from");
    if (!recipe->candidate_points)
        recipe->candidate_points = recipe->kind == BALE_OF_SEARCH && recipe->dimensions == 2 && recipe->least_fill > 0
                                       ? POINTS_FOR_FILL
                                       : recipe->iterations;
    if (recipe->least_fill * BALE_FILL_SIDE * BALE_FILL_SIDE > (double)recipe->candidate_points)
        return bale_fail(BALE_EARGUMENT,
                         "nothing can pass --min-fill %g: %" PRId64 " points light less than that share of %d x %d "
                         "pixels; --%s gives more",
                         recipe->least_fill, recipe->candidate_points, BALE_FILL_SIDE, BALE_FILL_SIDE,
                         recipe->kind == BALE_OF_SEARCH ? "candidate-points" : "iterations");
    return BALE_OK;
}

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
    BALE_TRY(bale_load_model(&sampler->recipe, &sampler->model));
    BALE_TRY(keep_source(sampler, path, sampler->model->syntax.source.text));
    BALE_TRY(find_fields(sampler));
    options->keep_unwrapped = true;
    sampler->follows_every_step = options->every == BALE_FROM_MODEL &&
                                  !sampler->model->programs[true].settings[BALE_SETTING_EVERY] &&
                                  !sampler->recipe.run.no_frames;
    if (sampler->follows_every_step)
        options->every = 1;
    if (!options->precision && !sampler->model->syntax.precision)
        options->precision = sampler->precision;
    bale_swarm_options alone = *options;
    alone.threads = 1;
    const bale_binding *binding = &sampler->binding;
    BALE_TRY(bale_bind(sampler->model, &alone, &sampler->binding));
    sampler->seed = binding->seed;
    sampler->precision = binding->precision;
    sampler->store = binding->store;
    sampler->turtles = (size_t)binding->turtles;
    sampler->steps = (uint64_t)binding->steps;
    sampler->frames = (size_t)bale_last_frame(binding->steps, binding->every) + 1;
    if (binding->layout.count > 0)
        sampler->statistic_frames = sampler->follows_every_step ? BALE_MIN(sampler->frames, 2) : sampler->frames;
    else if (sampler->recipe.run.no_frames)
        return bale_fail(BALE_EARGUMENT, "--no-frames stores only statistics, and this model has none");
    bale_list_swarm_inputs(binding, &sampler->input_hashes);
    return BALE_OK;
}

static bale_status load_grammar(bale_sampler *sampler, const char *path)
{
    bale_options *recipe = &sampler->recipe;
    recipe->fractal.parameters = recipe->run.swarm.parameters;
    recipe->fractal.parameter_count = recipe->run.swarm.parameter_count;
    BALE_TRY(bale_load_grammar(recipe, &sampler->grammar));
    BALE_TRY(keep_source(sampler, path, sampler->grammar->source.text));
    BALE_TRY(bale_rule_program_compile(&sampler->compiled, sampler->grammar));
    const bale_grammar *grammar = sampler->grammar;
    const char *view = bale_view_text(grammar);
    if (grammar->view.name || *view)
        bale_list_input(&sampler->input_hashes, bale_hash_bytes(view, strlen(view), 0),
                        grammar->view.name ? grammar->view.name : "functions");
    bale_fractal_options any_depth = recipe->fractal;
    any_depth.depth = 0; /* which may be left to the samples */
    bale_system system;
    const bale_status status = bale_system_bind(&system, sampler->grammar, &any_depth);
    sampler->seed = recipe->run.swarm.has_seed ? recipe->run.swarm.seed : system.seed;
    char *inputs = status == BALE_OK ? bale_list_grammar_inputs(&system) : strdup("");
    if (inputs)
        bale_extend_list(&sampler->input_hashes, "", inputs, "");
    free(inputs);
    bale_system_free(&system);
    return inputs ? status : bale_out_of_memory();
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

/* Points along the lines are the same whether they cross or not. */
static bool shows_widths(const bale_sampler *sampler)
{
    const bale_options *recipe = &sampler->recipe;
    return sampler->grammar && (sampler->grammar->has_width || recipe->radius > 0) &&
           (recipe->geometry || recipe->image.width || *recipe->grid.size || recipe->surface);
}

static bale_status set_up(bale_sampler *sampler, const bale_options *options, bale_earlier_run earlier)
{
    const bale_precision precision = bale_precision_in_format_1(earlier);
    static bale_status (*const loaders[])(bale_sampler *, const char *) = {[BALE_OF_SWARM] = load_swarm,
                                                                           [BALE_OF_GRAMMAR] = load_grammar,
                                                                           [BALE_OF_IFS] = load_ifs,
                                                                           [BALE_OF_SEARCH] = prepare_search};
    bale_options *recipe = &sampler->recipe;
    *recipe = *options;
    BALE_TRY(complete_recipe(recipe));
    BALE_TRY(bale_backend_choose(recipe->run.swarm.backend, &sampler->backend));
    if (precision && !bale_is_given(recipe, "candidate-points")) /* a run of format 1 goes on as it began */
        recipe->candidate_points = recipe->iterations;
    sampler->seed = recipe->run.swarm.seed;
    sampler->precision = recipe->run.swarm.precision ? recipe->run.swarm.precision : precision;
    sampler->dimensions = 3;
    sampler->class_count = (uint64_t)BALE_MAX(recipe->classes, 1);
    sampler->input_hashes = strdup("");
    BALE_TRY(loaders[recipe->kind](sampler, recipe->input));
    if (earlier.format && !earlier.has_sample_statistics && !recipe->run.no_frames)
        sampler->statistic_frames = 0;
    sampler->prunes = bale_is_given(recipe, "clearance");
    sampler->counts_crossings = sampler->prunes || (shows_widths(sampler) && earlier.format != 1);
    if (recipe->mix > 0 && sampler->class_count < 2)
        return bale_fail(BALE_EARGUMENT, "--mix needs at least two classes");
    BALE_TRY(bale_bind_inputs(sampler));
    sampler->recipe_text = recipe_text(recipe);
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
                               bale_earlier_run earlier, bale_sampler **sampler)
{
    *sampler = calloc(1, sizeof **sampler);
    if (!*sampler)
        return bale_out_of_memory();
    BALE_TRY(options ? BALE_OK : read_settings(model_path, settings, &(*sampler)->settings));
    return set_up(*sampler, options ? options : &(*sampler)->settings, earlier);
}

bale_status bale_sampler_make(const bale_options *options, const char *model_path, const char *const *settings,
                              bale_sampler **sampler)
{
    bale_status status = bale_sampler_begin(options, model_path, settings, (bale_earlier_run){0}, sampler);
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

bale_status bale_sampler_create(const char *model_path, const char *const *settings, bale_sampler **sampler)
{
    return sampler ? bale_sampler_make(NULL, model_path, settings, sampler) : bale_null_argument();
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
    bale_binding_free(&sampler->binding);
    bale_model_free(sampler->model);
    bale_rule_program_free(&sampler->compiled);
    bale_grammar_free(sampler->grammar);
    bale_ifs_free(sampler->ifs);
    bale_options_free(&sampler->settings);
    free(sampler->recipe_text);
    free(sampler);
}

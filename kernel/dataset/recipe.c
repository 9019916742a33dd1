/* A dataset's recipe: the options that shape its samples, checked and completed. */
#include "dataset/sampler.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_POINTS = 10000,
    POINTS_FOR_FILL = 100000, /* of a candidate in the plane, as FractalDB judges it */
    DEFAULT_ITERATIONS = 200000,
    MOST_ARRAY_ITEMS = 1 << 30
};

bale_status bale_read_settings(const char *model_path, const char *const *settings, bale_options *options)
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

char *bale_recipe_text(const bale_options *recipe)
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

bale_status bale_complete_recipe(bale_options *recipe)
{
    static const char *const needs[][2] = {
        {"views", "image"}, {"pixel-size", "image"}, {"voxel-size", "voxels"}, {"search", "classes"}};
    for (size_t i = 0; i < BALE_COUNT_OF(needs); i++)
        if (bale_is_given(recipe, needs[i][0]) && !bale_is_given(recipe, needs[i][1]))
            return bale_fail(BALE_EARGUMENT, "--%s needs --%s", needs[i][0], needs[i][1]);
    if (recipe->points > MOST_ARRAY_ITEMS)
        return bale_fail(BALE_EARGUMENT, "--points %" PRId64 " is too large; the most is %d", recipe->points,
                         MOST_ARRAY_ITEMS);
    const bale_image_spec *image = &recipe->image;
    const size_t *grid = recipe->grid.size;
    if (!recipe->geometry && !recipe->trajectories && !recipe->points && !image->width && !grid[0]) {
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

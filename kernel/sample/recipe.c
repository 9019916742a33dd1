#include "sample/recipe.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/values.h"
#include "model/grammar.h"
#include "model/ifs.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

enum {
    DEFAULT_POINTS = 10000,
    POINTS_FOR_FILL = 100000 /* of a candidate in the plane, as FractalDB judges it */,
    DEFAULT_ITERATIONS = 200000,
    MOST_VIEWS = 3600,
    LARGEST_FORM = 1 << 30
};

enum {
    SWARM = BALE_OF_SWARM,
    GRAMMAR = BALE_OF_GRAMMAR,
    CHAOS = BALE_OF_IFS | BALE_OF_SEARCH,
    ANY = SWARM | GRAMMAR | CHAOS,
    /* Its words are left out of the text: they say where or how, or the file has them as facts of their own. */
    UNSTATED = 16,
    FLAG = 32
};

#define SETTINGS(X) \
    X(SEED, "seed", ANY | UNSTATED) \
    X(PRECISION, "precision", ANY | UNSTATED) \
    X(STORE, "store", SWARM | UNSTATED) \
    X(BACKEND, "backend", ANY | UNSTATED) \
    X(THREADS, "threads", ANY | UNSTATED) \
    X(SET, "set", ANY) \
    X(TURTLES, "turtles", SWARM) \
    X(STEPS, "steps", SWARM) \
    X(EVERY, "every", SWARM) \
    X(DEPTH, "depth", GRAMMAR) \
    X(ANGLE, "angle", GRAMMAR) \
    X(ENTRY, "entry", GRAMMAR | BALE_OF_IFS) \
    X(VIEW, "view", GRAMMAR | UNSTATED) \
    X(DIALECT, "dialect", GRAMMAR) \
    X(METHOD, "method", GRAMMAR) \
    X(VARY, "vary", ANY) \
    X(TABLE, "table", ANY | UNSTATED) \
    X(CLASSES, "classes", ANY) \
    X(SPLIT, "split", ANY) \
    X(MIN_VARIANCE, "min-variance", ANY) \
    X(MIN_FILL, "min-fill", ANY) \
    X(SEARCH, "search", BALE_OF_SEARCH) \
    X(MAPS, "maps", BALE_OF_SEARCH) \
    X(CANDIDATE_POINTS, "candidate-points", BALE_OF_SEARCH) \
    X(ITERATIONS, "iterations", CHAOS) \
    X(JITTER, "jitter", CHAOS) \
    X(MIX, "mix", CHAOS) \
    X(GEOMETRY, "geometry", ANY | FLAG) \
    X(TRAJECTORIES, "trajectories", SWARM | FLAG) \
    X(FIELDS, "fields", SWARM) \
    X(POINTS, "points", ANY) \
    X(IMAGE, "image", ANY) \
    X(VIEWS, "views", ANY) \
    X(PIXEL_SIZE, "pixel-size", ANY) \
    X(VOXELS, "voxels", ANY) \
    X(VOXEL_SIZE, "voxel-size", ANY) \
    X(RADIUS, "radius", SWARM | GRAMMAR) \
    X(NORMALIZE, "normalize", ANY)

#define AS_NUMBER(NAME, name, traits) NAME,
#define AS_ROW(NAME, name, traits) {name, traits},

typedef enum { SETTINGS(AS_NUMBER) SETTING_COUNT } setting;

static const struct {
    const char *name;
    unsigned traits;
} known[] = {SETTINGS(AS_ROW)};

static bale_status add_fields(bale_recipe *recipe, char *list)
{
    char *rest = NULL;
    for (const char *name = strtok_r(list, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
        BALE_APPEND(recipe->fields, recipe->field_count, name);
    return BALE_OK;
}

static bale_status read_maps(bale_recipe *recipe, char *text)
{
    char *colon = strchr(text, ':');
    if (colon)
        *colon = '\0';
    BALE_TRY(bale_parse_count("maps", text, 1, BALE_MAX_MAPS, &recipe->fewest_maps));
    BALE_TRY(bale_parse_count("maps", colon ? colon + 1 : text, 1, BALE_MAX_MAPS, &recipe->most_maps));
    return recipe->fewest_maps <= recipe->most_maps ? BALE_OK
                                                    : bale_fail(BALE_EARGUMENT, "--maps: the range is reversed");
}

static bale_status apply(bale_recipe *recipe, setting which, char *value)
{
    const char *name = known[which].name;
    bale_swarm_options *swarm = &recipe->swarm;
    int64_t count = 0;
    size_t sides[2] = {0};
    switch (which) {
    case SEED: swarm->has_seed = true; return bale_parse_whole(name, value, 0, UINT64_MAX, &swarm->seed);
    case PRECISION: return bale_parse_precision(name, value, &swarm->precision);
    case STORE: return bale_parse_precision(name, value, &swarm->store);
    case BACKEND: return bale_parse_backend(value, &swarm->backend);
    case THREADS:
        BALE_TRY(bale_parse_count(name, value, 1, INT32_MAX, &count));
        swarm->threads = (int)count;
        break;
    case SET:
        BALE_APPEND(recipe->parameters, swarm->parameter_count, (bale_parameter){0});
        return bale_parse_parameter(value, &recipe->parameters[swarm->parameter_count - 1]);
    case TURTLES: return bale_parse_count(name, value, 1, INT64_MAX, &swarm->turtles);
    case STEPS: return bale_parse_count(name, value, 0, INT64_MAX, &swarm->steps);
    case EVERY: return bale_parse_count(name, value, 1, INT64_MAX, &swarm->every);
    case DEPTH: return bale_parse_count(name, value, 0, INT64_MAX, &recipe->fractal.depth);
    case ANGLE: recipe->fractal.has_angle = true; return bale_parse_numbers(name, value, 1, &recipe->fractal.angle);
    case ENTRY: recipe->reading.entry = value; break;
    case VIEW: recipe->reading.view = value; break;
    case DIALECT: return bale_parse_dialect(value, &recipe->reading.dialect);
    case METHOD: return bale_parse_method(value, &recipe->fractal.method);
    case VARY:
        BALE_APPEND(recipe->variations, recipe->variation_count, (bale_variation){0});
        return bale_parse_variation(value, &recipe->variations[recipe->variation_count - 1]);
    case TABLE: recipe->table = value; break;
    case CLASSES: return bale_parse_count(name, value, 1, BALE_MAX_CLASSES, &recipe->classes);
    case SPLIT: return bale_parse_split(value, recipe->split);
    case MIN_VARIANCE: return bale_parse_share(name, value, &recipe->least_variance);
    case MIN_FILL: return bale_parse_share(name, value, &recipe->least_fill);
    case SEARCH:
        if (!bale_same_word(value, strlen(value), "2d") && !bale_same_word(value, strlen(value), "3d"))
            return bale_fail(BALE_EARGUMENT, "--search takes 2d or 3d, not '%s'", value);
        recipe->dimensions = *value - '0';
        break;
    case MAPS: return read_maps(recipe, value);
    case CANDIDATE_POINTS: return bale_parse_count(name, value, 1, BALE_MOST_SAMPLE_POINTS, &recipe->candidate_points);
    case ITERATIONS: return bale_parse_count(name, value, 1, BALE_MOST_SAMPLE_POINTS, &recipe->iterations);
    case JITTER: return bale_parse_share(name, value, &recipe->jitter);
    case MIX: return bale_parse_share(name, value, &recipe->mix);
    case GEOMETRY: recipe->geometry = true; break;
    case TRAJECTORIES: recipe->trajectories = true; break;
    case FIELDS: return add_fields(recipe, value);
    case POINTS: return bale_parse_count(name, value, 1, LARGEST_FORM, &recipe->points);
    case IMAGE:
        BALE_TRY(bale_parse_sides(name, value, 2, sides));
        recipe->image.width = sides[0];
        recipe->image.height = sides[1];
        break;
    case VIEWS:
        BALE_TRY(bale_parse_count(name, value, 1, MOST_VIEWS, &count));
        recipe->image.views = (size_t)count;
        break;
    case PIXEL_SIZE: return bale_parse_sizes(name, value, 1, &recipe->image.pixel_size);
    case VOXELS: return bale_parse_sides(name, value, 3, recipe->grid.size);
    case VOXEL_SIZE: return bale_parse_sizes(name, value, 3, recipe->grid.spacing);
    case RADIUS: return bale_parse_sizes(name, value, 1, &recipe->radius);
    default: return bale_parse_normalization(value, &recipe->normalization);
    }
    return BALE_OK;
}

static bool is_setting(const char *words, setting which)
{
    const size_t length = strcspn(words, "=");
    return length == strlen(known[which].name) && memcmp(words, known[which].name, length) == 0;
}

/* A bit for each that is given. */
static bale_status find_settings(const char *const *settings, uint64_t *given, size_t *size)
{
    for (; *settings; settings++) {
        bale_spelling spelling = bale_spelling_of(*settings, strcspn(*settings, "="));
        setting which = 0;
        for (; which < SETTING_COUNT && !is_setting(*settings, which); which++)
            bale_spelling_offer(&spelling, known[which].name);
        if (which == SETTING_COUNT)
            return bale_fail(BALE_EARGUMENT, "there is no setting '%s'%s", *settings,
                             bale_spelling_hint(&spelling).text);
        if (!strchr(*settings, '=') != !!(known[which].traits & FLAG))
            return bale_fail(BALE_EARGUMENT, "the setting '%s' %s", known[which].name,
                             known[which].traits & FLAG ? "takes no value" : "needs '=' and a value");
        *given |= UINT64_C(1) << which;
        *size += strlen(*settings) + 1;
    }
    return BALE_OK;
}

static bale_status choose_kind(const char *path, uint64_t given, bale_source_kind *kind)
{
    static const char *const names[] = {"a swarm", "an L-system", "an IFS", "a search"};
    if (!path == !(given >> SEARCH & 1))
        return bale_fail(BALE_EARGUMENT, "%s",
                         path ? "--search makes its own classes, so it takes no model"
                              : "the model is missing; or else --search makes classes of random maps");
    bool shows_grammar = false;
    for (setting which = 0; which < SETTING_COUNT; which++)
        shows_grammar |= (given >> which & 1) && (known[which].traits & (SWARM | GRAMMAR)) == GRAMMAR;
    if (!path || bale_is_ifs_path(path) || bale_is_folder(path))
        *kind = path ? BALE_OF_IFS : BALE_OF_SEARCH;
    else
        *kind = bale_is_grammar_path(path, shows_grammar) ? BALE_OF_GRAMMAR : BALE_OF_SWARM;
    for (setting which = 0; which < SETTING_COUNT; which++)
        if ((given >> which & 1) && !(known[which].traits & *kind))
            return bale_fail(BALE_EARGUMENT, "--%s does not apply to %s", known[which].name,
                             names[__builtin_ctz(*kind)]);
    return BALE_OK;
}

static bale_status apply_all(bale_recipe *recipe, const char *const *settings)
{
    char *text = recipe->text;
    char *words = recipe->words;
    for (setting which = 0; which < SETTING_COUNT; which++) {
        for (const char *const *given = settings; *given; given++) {
            if (!is_setting(*given, which))
                continue;
            if (!(known[which].traits & UNSTATED))
                text = stpcpy(stpcpy(text, *given), "\n");
            char *value = words + strlen(known[which].name) + !(known[which].traits & FLAG);
            words = stpcpy(words, *given) + 1;
            BALE_TRY(apply(recipe, which, value));
        }
    }
    return BALE_OK;
}

static bale_status check_needs(uint64_t given)
{
    static const setting needs[][2] = {{VIEWS, IMAGE}, {PIXEL_SIZE, IMAGE}, {VOXEL_SIZE, VOXELS}, {SEARCH, CLASSES}};
    for (size_t i = 0; i < BALE_COUNT_OF(needs); i++)
        if ((given >> needs[i][0] & 1) && !(given >> needs[i][1] & 1))
            return bale_fail(BALE_EARGUMENT, "--%s needs --%s", known[needs[i][0]].name, known[needs[i][1]].name);
    return BALE_OK;
}

static bale_status complete(bale_recipe *recipe)
{
    const bale_image_form *image = &recipe->image;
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
    if (image->width * image->height * image->views > LARGEST_FORM || grid[0] * grid[1] * grid[2] > LARGEST_FORM)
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

bale_status bale_read_recipe(const char *model_path, const char *const *settings, bale_recipe *recipe)
{
    *recipe = (bale_recipe){.swarm = bale_swarm_defaults(),
                            .fractal = bale_fractal_defaults(),
                            .split = {80, 10, 10},
                            .fewest_maps = 2,
                            .most_maps = 7,
                            .image.views = 1};
    uint64_t given = 0;
    size_t size = 1;
    BALE_TRY(find_settings(settings, &given, &size));
    BALE_TRY(choose_kind(model_path, given, &recipe->kind));
    recipe->text = calloc(size, 1);
    recipe->words = calloc(size, 1);
    const locale_t c_locale = recipe->text && recipe->words ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!c_locale)
        return bale_out_of_memory();
    const locale_t callers = uselocale(c_locale);
    const bale_status status = apply_all(recipe, settings);
    freelocale(uselocale(callers));
    BALE_TRY(status);
    BALE_TRY(check_needs(given));
    return complete(recipe);
}

void bale_recipe_free(bale_recipe *recipe)
{
    free(recipe->text);
    free(recipe->words);
    free(recipe->parameters);
    free(recipe->variations);
    free((void *)recipe->fields);
}

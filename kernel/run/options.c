/* Setting options, and checking them against each other and the model's kind. */
#include "run/options.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "run/kind.h"
#include "store/hdf5/h5.h"

#include <stdlib.h>
#include <string.h>

bale_options bale_default_options(bale_command command)
{
    return (bale_options){command,
                          .run.swarm = bale_swarm_defaults(),
                          .fractal = bale_fractal_defaults(),
                          .split = {80, 10, 10},
                          .maps = {2, 7},
                          .image.views = 1};
}

void bale_options_free(bale_options *options)
{
    for (size_t i = 0; i < options->given_count; i++)
        free(options->given[i].text);
    free(options->given);
    free(options->variations);
    free((void *)options->operands);
    free((void *)options->run.fields);
    free((void *)options->run.swarm.parameters);
}

const bale_option *bale_find_option(const char *name, size_t length, bool is_setting, const char **nearest)
{
    bale_spelling spelling = bale_spelling_of(name, length);
    for (const bale_option *option = bale_option_table; option->name; option++) {
        if (is_setting && !option->samples)
            continue;
        if (strlen(option->name) == length && memcmp(option->name, name, length) == 0)
            return option;
        bale_spelling_offer(&spelling, option->name);
    }
    *nearest = spelling.nearest;
    return NULL;
}

bale_status bale_set_option(bale_options *options, const bale_option *option, const char *text)
{
    text = text ? text : "";
    BALE_APPEND(options->given, options->given_count,
                ((bale_given_option){option, bale_format("%s%c%s", text, '\0', text)}));
    char *kept = options->given[options->given_count - 1].text;
    return kept ? option->read(option, kept + strlen(text) + 1, (char *)options + option->offset)
                : bale_out_of_memory();
}

bool bale_is_given(const bale_options *options, const char *name)
{
    for (size_t i = 0; i < options->given_count; i++)
        if (strcmp(options->given[i].option->name, name) == 0)
            return true;
    return false;
}

const char *bale_picture_option(const bale_options *options)
{
    for (size_t i = 0; i < options->given_count; i++)
        if (options->given[i].option->traits & BALE_OF_PICTURES)
            return options->given[i].option->name;
    return NULL;
}

static bool writes(const bale_options *options, const char *format)
{
    const char *dot = strrchr(options->run.output, '.');
    const char *name = options->format ? options->format : dot ? dot + 1 : "";
    return bale_same_word(name, strlen(name), format);
}

bale_status bale_check_export_options(const bale_options *options)
{
    const bool is_always_mesh = writes(options, "glb") || writes(options, "obj");
    if (options->export.tubes && !is_always_mesh && !writes(options, "ply"))
        return bale_fail(BALE_EARGUMENT, "--tubes is only for PLY, whose name ends with .ply");
    const bool is_mesh = options->export.tubes || is_always_mesh;
    for (const bale_given_option *given = options->given; given < options->given + options->given_count; given++) {
        const unsigned traits = given->option->traits;
        const bool is_taken = (writes(options, "png") && !options->format) ||
                              (writes(options, "svg") && !options->export.all_frames) ||
                              (traits & BALE_OF_MESHES && is_mesh) ||
                              (strcmp(given->option->name, "radius") == 0 && writes(options, "swc"));
        if (traits & BALE_OF_PICTURES && !is_taken)
            return bale_fail(BALE_EARGUMENT, "--%s is only for a picture, whose name ends with .png%s",
                             given->option->name, traits & BALE_OF_MESHES ? ", or for a mesh" : "");
    }
    return BALE_OK;
}

unsigned bale_kinds_taking(const bale_option *option, bale_command command)
{
    const unsigned kinds = command == BALE_COMMAND_DATASET ? option->samples : option->runs;
    return kinds ? kinds : BALE_OF_ANY;
}

static unsigned kinds_taking(const bale_options *options, size_t given)
{
    return bale_kinds_taking(options->given[given].option, options->command);
}

static bale_status choose_kind(bale_options *options)
{
    const char *name = "a search";
    unsigned hints = 0;
    for (size_t i = 0; i < options->given_count; i++)
        hints |= kinds_taking(options, i) & BALE_OF_SWARM ? 0 : kinds_taking(options, i);
    options->kind = BALE_OF_SEARCH;
    for (const bale_kind *const *kind = bale_kinds; *kind && options->input && options->kind == BALE_OF_SEARCH;
         kind++) {
        const bool is_classes =
            (*kind)->model == BALE_OF_IFS && options->command == BALE_COMMAND_DATASET && bale_is_folder(options->input);
        if (is_classes || ((*kind)->is_model && (*kind)->is_model(options->input, hints & (*kind)->model))) {
            options->kind = (*kind)->model;
            name = (*kind)->name;
        }
    }
    for (size_t i = 0; i < options->given_count; i++)
        if (!(kinds_taking(options, i) & options->kind))
            return bale_fail(BALE_EARGUMENT, "--%s does not apply to %s", options->given[i].option->name, name);
    return BALE_OK;
}

static bale_status refuse_model_options(const bale_options *options)
{
    for (size_t i = 0; i < options->given_count; i++)
        if (!(options->given[i].option->commands & BALE_COMMAND_EXPORT) || options->reading.entry)
            return bale_fail(BALE_EARGUMENT, "--%s is for a model, and %s has been drawn already",
                             options->reading.entry ? "entry" : options->given[i].option->name, options->input);
    return BALE_OK;
}

bale_status bale_complete_options(bale_options *options)
{
    options->fractal.has_angle = bale_is_given(options, "angle");
    options->samples.has_first = bale_is_given(options, "sample");
    options->samples.count = (uint64_t)options->count;
    options->samples.force = options->export.force = options->run.force;
    options->run.swarm.threads = options->export.threads = (int)options->threads;
    options->export.width = (int64_t)options->image.width;
    options->export.height = (int64_t)options->image.height;
    options->export.radius = options->radius;
    options->export.has_window = options->command != BALE_COMMAND_DATASET && bale_is_given(options, "window");
    for (size_t k = 0; k < BALE_COUNT_OF(options->export.window); k++)
        options->export.window[k] = (k % 2 ? options->window.high : options->window.low)[k / 2];
    if (options->command == BALE_COMMAND_MEASURE && (bale_is_hdf5(options->input) || bale_is_folder(options->input)))
        return refuse_model_options(options);
    if (options->command == BALE_COMMAND_DATASET && !options->input != bale_is_given(options, "search"))
        return options->input
                   ? bale_fail(BALE_EARGUMENT, "--search makes its own classes, so it takes no model")
                   : bale_fail(BALE_EARGUMENT, "the model is missing; or else --search makes classes of random maps");
    return options->command & BALE_MODEL_COMMANDS ? choose_kind(options) : BALE_OK;
}

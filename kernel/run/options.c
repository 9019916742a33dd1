#include "run/options.h"

#include "base/memory.h"
#include "base/paths.h"
#include "run/kind.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUN = BALE_COMMAND_RUN | BALE_COMMAND_PLAN,
    DATASET = BALE_COMMAND_DATASET,
    EXPAND = BALE_COMMAND_EXPAND,
    EXPORT = BALE_COMMAND_EXPORT,
    MERGE = BALE_COMMAND_MERGE,
    WRITING = RUN | DATASET,
    MODELS = WRITING | EXPAND,
    PICTURE = BALE_COMMAND_RUN | EXPORT,
    ALL = 2 * DATASET - 1
};
enum {
    SWARM = BALE_OF_SWARM,
    GRAMMAR = BALE_OF_GRAMMAR,
    IFS = BALE_OF_IFS,
    SEARCH = BALE_OF_SEARCH,
    ANY = 2 * SEARCH - 1
};
enum { UNSTATED = BALE_UNSTATED, LOOK = BALE_OF_PICTURES };

#define LIST(reader, member, count) bale_parse_##reader, offsetof(bale_options, member), 0, count
#define AS(reader, member) LIST(reader, member, 0)
#define COUNT(member, least, most) bale_parse_count, offsetof(bale_options, member), least, most

const bale_option bale_option_table[] = {
    {"output", "PATH", 'o', WRITING | EXPORT | MERGE, 0, 0, 0, AS(text, run.output),
     "where to write (by default: after the model's name)"},
    {"force", NULL, 0, WRITING | EXPORT | MERGE, 0, 0, 0, AS(flag, run.force), "replace a file that exists"},
    {"no-output", NULL, 0, WRITING, 0, 0, 0, AS(flag, no_output), "do all the work, and store nothing"},
    {"no-frames", NULL, 0, RUN, SWARM, 0, 0, AS(flag, run.no_frames), "store only statistics, in little memory"},
    {"init", "FILE", 0, RUN, SWARM, 0, 0, AS(text, run.init), "start from CSV, HDF5 columns, or an earlier output"},
    {"set", "NAME=VALUE", 0, MODELS, SWARM | GRAMMAR, ANY, 0, AS(parameter, run.swarm),
     "set a param or a #define; NAME=1,2,3 for a vector"},
    {"turtles", "N", 0, WRITING, SWARM, SWARM, 0, COUNT(run.swarm.turtles, 1, INT64_MAX),
     "how many turtles; counts may be written as 1e6"},
    {"steps", "N", 0, WRITING, SWARM, SWARM, 0, COUNT(run.swarm.steps, 0, INT64_MAX), "how many steps"},
    {"every", "K", 0, WRITING, SWARM, SWARM, 0, COUNT(run.swarm.every, 1, INT64_MAX),
     "store a frame every K steps, and the last"},
    {"keep", "N", 0, RUN, SWARM, 0, 0, COUNT(run.keep, 1, INT64_MAX), "store only the first N turtles"},
    {"depth", "N", 'n', MODELS, GRAMMAR, GRAMMAR, 0, COUNT(fractal.depth, 0, INT64_MAX),
     "how often an L-system is rewritten"},
    {"angle", "DEGREES", 0, WRITING, GRAMMAR, GRAMMAR, 0, LIST(numbers, fractal.angle, 1),
     "the angle of + and -, in place of the model's"},
    {"entry", "NAME", 0, MODELS | EXPORT, GRAMMAR | IFS, GRAMMAR | IFS, 0, AS(text, reading.entry),
     "which of a Fractint collection; without it a run lists them"},
    {"view", "FILE", 0, MODELS, GRAMMAR, GRAMMAR, UNSTATED, AS(text, reading.view),
     "a cpfg view file (the model's name with .v)"},
    {"dialect", "NAME", 0, MODELS, GRAMMAR, GRAMMAR, 0, AS(dialect, reading.dialect),
     "cpfg, fractint or logo, if the text does not show it"},
    {"method", "NAME", 0, MODELS, GRAMMAR, GRAMMAR, 0, AS(method, fractal.method),
     "instancing, batches or string, in place of the fastest"},
    {"range", "A:B", 0, RUN, GRAMMAR, 0, 0, AS(range, fractal), "draw only segments A to B - 1"},
    {"support", "X,Y,Z", 0, BALE_COMMAND_PLAN, GRAMMAR, 0, 0, LIST(numbers, support, 3),
     "show a fractal's farthest point in that direction"},
    {"count", "N", 0, DATASET | EXPORT, 0, 0, 0, COUNT(count, 1, INT64_MAX),
     "how many samples, in a dataset or on a sheet"},
    {"vary", "NAME=LO:HI", 0, DATASET, 0, ANY, 0, AS(variation, command),
     "draw a parameter for each sample; LO..HI for whole numbers"},
    {"table", "FILE", 0, DATASET, 0, ANY, UNSTATED, AS(text, table),
     "take parameters, class and split from the rows of a CSV"},
    {"classes", "N", 0, DATASET, 0, ANY, 0, COUNT(classes, 1, BALE_MAX_CLASSES), "sample i is of class i mod N"},
    {"split", "A,B,C", 0, DATASET, 0, ANY, 0, AS(split, split),
     "percentages for training, validation and testing (80,10,10)"},
    {"min-variance", "V", 0, DATASET, 0, ANY, 0, AS(share, least_variance),
     "reject what varies no more than V along some axis, once scaled"},
    {"min-fill", "F", 0, DATASET, 0, ANY, 0, AS(share, least_fill), "reject what lights less of a 512 x 512 image"},
    {"search", "2d|3d", 0, DATASET, 0, SEARCH, 0, AS(search, dimensions),
     "in place of a model, find classes of random affine maps"},
    {"maps", "LO:HI", 0, DATASET, 0, SEARCH, 0, AS(maps, maps), "how many maps such a class has (2:7)"},
    {"candidate-points", "N", 0, DATASET, 0, SEARCH, 0, COUNT(candidate_points, 1, BALE_MOST_SAMPLE_POINTS),
     "points that a search judges a candidate on"},
    {"iterations", "N", 0, DATASET, 0, IFS | SEARCH, 0, COUNT(iterations, 1, BALE_MOST_SAMPLE_POINTS),
     "points in a sample of an IFS (200,000, or else just --points)"},
    {"jitter", "J", 0, DATASET, 0, IFS | SEARCH, 0, AS(share, jitter),
     "scale each column of its maps by 1 - J to 1 + J"},
    {"mix", "SHARE", 0, DATASET, 0, IFS | SEARCH, 0, AS(share, mix),
     "take that share of its points from another class"},
    {"geometry", NULL, 0, DATASET, 0, ANY, 0, AS(flag, geometry), "store the exact lines, with their branch graph"},
    {"trajectories", NULL, 0, DATASET, 0, SWARM, 0, AS(flag, trajectories), "store every turtle's path"},
    {"fields", "A,B", 0, WRITING, SWARM | GRAMMAR, SWARM, 0, AS(fields, run),
     "also store vars, up, stopped, ...; or index, parent"},
    {"points", "K", 0, WRITING, IFS, ANY, 0, COUNT(points, 1, INT64_MAX),
     "store K points: of an IFS, or evenly by length"},
    {"image", "SIZE", 0, PICTURE | DATASET, 0, ANY, LOOK, AS(image, image),
     "the size of a picture, or of a sample's projections: 224 or 320x240"},
    {"views", "N", 0, DATASET, 0, ANY, 0, AS(views, image), "from so many sides"},
    {"pixel-size", "S", 0, DATASET, 0, ANY, 0, LIST(sizes, image.pixel_size, 1),
     "at that scale, and not fitted to each sample"},
    {"voxels", "XxYxZ", 0, DATASET, 0, ANY, 0, AS(voxels, grid.size), "store masks, such as 64 or 512x512x140"},
    {"voxel-size", "S", 0, DATASET, 0, ANY, 0, LIST(sizes, grid.spacing, 3),
     "at that scale, or X,Y,Z, and not fitted to each sample"},
    {"radius", "R", 0, PICTURE | DATASET, 0, SWARM | GRAMMAR, LOOK, LIST(sizes, radius, 1),
     "of every line or turtle, in a picture or a sample"},
    {"normalize", "HOW", 0, DATASET, 0, ANY, 0, AS(normalization, normalization), "centre, box, sphere, axes or range"},
    {"sample", "I", 0, EXPORT, 0, 0, 0, COUNT(samples.first, 0, INT64_MAX),
     "which of a dataset, or the first on a sheet"},
    {"form", "NAME", 0, EXPORT, 0, 0, 0, AS(text, samples.form),
     "its geometry, trajectories, points, images or voxels"},
    {"png", "FILE", 0, BALE_COMMAND_RUN, 0, 0, 0, AS(text, png), "also draw a picture, with --no-output too"},
    {"camera", "A,E", 0, PICTURE, 0, 0, LOOK, AS(camera, export),
     "see it from so many degrees round and above, or front, side or top"},
    {"color", "NAME", 0, PICTURE, 0, 0, LOOK, AS(text, export.color),
     "colour it by a field, or by x, y, z, distance or none"},
    {"light", NULL, 0, PICTURE, 0, 0, LOOK, AS(flag, export.light), "on white"},
    {"frame", "I", 0, PICTURE, SWARM, 0, 0, AS(frame, export),
     "which of a swarm's frames to draw or export; -1 is the last"},
    {"trails", "N", 0, PICTURE, SWARM, 0, 0, COUNT(export.trails, 1, INT64_MAX),
     "in place of a frame, the paths of the first N turtles"},
    {"seed", "S", 0, MODELS, 0, ANY, UNSTATED, AS(seed, run.swarm), "the seed of all random draws"},
    {"precision", "P", 0, WRITING, 0, ANY, UNSTATED, AS(precision, run.swarm.precision),
     "f32 or f64, in place of the model's or the default"},
    {"store", "P", 0, WRITING, SWARM, SWARM, UNSTATED, AS(precision, run.swarm.store),
     "f32, to round only what a swarm writes"},
    {"parts", "P", 0, WRITING, 0, 0, 0, COUNT(run.parts, 1, INT64_MAX),
     "divide the output for a parallel ParaView, or a dataset into files"},
    {"backend", "NAME", 0, WRITING, 0, ANY, UNSTATED, AS(backend, run.swarm.backend),
     "auto, portable, avx2, avx512, neon or reference"},
    {"threads", "N", 0, WRITING | EXPORT, 0, ANY, UNSTATED, COUNT(threads, 1, INT32_MAX),
     "how many threads (OMP_NUM_THREADS, or every core)"},
    {"digest", NULL, 0, WRITING, 0, 0, 0, AS(flag, run.digest), "print a digest of the numbers, with --no-output too"},
    {"shard", "I/N", 0, WRITING, 0, 0, 0, AS(shard, run.job), "do share I of N, from 0, for bale merge"},
    {"resume", NULL, 0, WRITING, 0, 0, 0, AS(flag, run.job.resume), "go on from the checkpoint, if there is one"},
    {"checkpoint", "SECS", 0, WRITING, 0, 0, 0, AS(seconds, run.job.checkpoint_seconds),
     "how often to make one (every minute)"},
    {"compress", NULL, 0, WRITING | MERGE, 0, 0, 0, AS(flag, run.job.compress), "shuffle and deflate the data"},
    {"copy", NULL, 0, MERGE, 0, 0, 0, AS(flag, copy), "copy the shards' data, so that the file stands alone"},
    {"json", NULL, 0, ALL & ~EXPAND, 0, 0, 0, AS(flag, json), "print one JSON object on standard output"},
    {"quiet", NULL, 'q', ALL, 0, 0, 0, AS(flag, quiet), "no progress or summary; warnings and errors stay"},
    {"help", NULL, 'h', ALL, 0, 0, 0, AS(flag, help), "show this help"},
    {"version", NULL, 0, ALL, 0, 0, 0, AS(flag, version), "show the version"},
    {0}};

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
        if (options->given[i].option->traits & LOOK)
            return options->given[i].option->name;
    return NULL;
}

static unsigned kinds_taking(const bale_options *options, size_t given)
{
    const bale_option *option = options->given[given].option;
    const unsigned kinds = options->command == BALE_COMMAND_DATASET ? option->samples : option->runs;
    return kinds ? kinds : ANY;
}

static bale_status choose_kind(bale_options *options)
{
    const char *name = "a search";
    unsigned hints = 0;
    for (size_t i = 0; i < options->given_count; i++)
        hints |= kinds_taking(options, i) & SWARM ? 0 : kinds_taking(options, i);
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
    if (options->command == BALE_COMMAND_DATASET && !options->input != bale_is_given(options, "search"))
        return options->input
                   ? bale_fail(BALE_EARGUMENT, "--search makes its own classes, so it takes no model")
                   : bale_fail(BALE_EARGUMENT, "the model is missing; or else --search makes classes of random maps");
    return options->command & MODELS ? choose_kind(options) : BALE_OK;
}

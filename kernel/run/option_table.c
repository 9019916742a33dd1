/* The table of options, after a reader for each sort of value. Numbers have a decimal point in any locale. */
#include "run/options.h"

#include "base/memory.h"
#include "base/text.h"
#include "lang/ifs/ifs.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VIEWS = 3600 };

/* In digits, or as 1e6 or 2.5e3. */
static bale_status parse_whole(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *whole)
{
    char *end = NULL;
    const long double number = strtold_l(text, &end, bale_c_locale()); /* which holds any 64-bit number exactly */
    if (end == text || *end || number != floorl(number) || number < (long double)least)
        return bale_fail(BALE_EARGUMENT, "--%s takes a whole number, at least %" PRIu64 ", not '%s'", option, least,
                         text);
    if (number > (long double)most)
        return bale_fail(BALE_EARGUMENT, "--%s %s is too large; the most is %" PRIu64, option, text, most);
    *whole = (uint64_t)number;
    return BALE_OK;
}

static bale_status parse_count(const char *option, const char *text, int64_t least, int64_t most, int64_t *count)
{
    uint64_t whole = 0;
    BALE_TRY(parse_whole(option, text, (uint64_t)least, (uint64_t)most, &whole));
    *count = (int64_t)whole;
    return BALE_OK;
}

static bale_status parse_numbers(const char *option, const char *text, size_t count, double *numbers)
{
    const char *start = text;
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = bale_strtod(start, &end);
        if (end == start || !isfinite(numbers[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return bale_fail(BALE_EARGUMENT, "--%s takes %s, not '%s'", option,
                             count == 1 ? "a number" : "a vector such as 1,0,0", text);
        start = end + 1;
    }
    return BALE_OK;
}

static bale_status parse_parameter(char *text, bale_parameter *parameter)
{
    *parameter = (bale_parameter){.name = text};
    char *const equals = strchr(text, '=');
    if (!equals || equals == text)
        return bale_fail(BALE_EARGUMENT, "--set takes NAME=VALUE, not '%s'", text);
    char *end = equals;
    bool valid = true;
    do {
        const char *start = end + 1;
        const double number = bale_strtod(start, &end);
        valid = valid && end != start && !isnan(number);
        parameter->value[parameter->width++] = number;
    } while (*end == ',' && parameter->width < 3);
    if (!valid || *end || parameter->width == 2)
        return bale_fail(BALE_EARGUMENT, "--set %s: a value is a number such as 0.5, or a vector such as 1,2,3", text);
    *equals = '\0';
    return BALE_OK;
}

static bale_status parse_sides(const char *option, const char *text, size_t count, size_t *sides)
{
    enum { LONGEST_SIDE = 8192 };
    const bool has_one = !strpbrk(text, "xX");
    const char *start = text;
    for (size_t k = 0; k < count; k++) {
        char *end = NULL;
        const long side = strtol(start, &end, 10);
        if (side < 1 || side > LONGEST_SIDE || bale_lower(*end) != (has_one || k + 1 == count ? '\0' : 'x'))
            return bale_fail(BALE_EARGUMENT, "--%s takes a size such as %s, with sides from 1 to %d, not '%s'", option,
                             count == 2 ? "224 or 320x240" : "64 or 512x512x140", LONGEST_SIDE, text);
        sides[k] = (size_t)side;
        start = has_one ? start : end + 1;
    }
    return BALE_OK;
}

/* Sets an enum from its name. name_of lists the choices from `first` on, up to a NULL. */
static bale_status parse_choice(const bale_option *option, const char *text, const char *(*name_of)(int), int first,
                                void *value)
{
    bale_phrase names = {""};
    for (int number = first; name_of(number); number++) {
        if (bale_same_word(text, strlen(text), name_of(number))) {
            memcpy(value, &number, sizeof number);
            return BALE_OK;
        }
        const size_t length = strlen(names.text);
        const char *before = name_of(number + 1) ? ", " : " or ";
        snprintf(names.text + length, sizeof names.text - length, "%s%s", length ? before : "", name_of(number));
    }
    return bale_fail(BALE_EARGUMENT, "--%s takes %s, not '%s'", option->name, names.text, text);
}

#define READ_CHOICE(sort, first) \
    static const char *sort##_name(int number) { return bale_##sort##_name((bale_##sort)number); } \
    static bale_status read_##sort(const bale_option *option, char *text, void *value) \
    { \
        return parse_choice(option, text, sort##_name, (first), value); \
    }

READ_CHOICE(precision, BALE_F32)
READ_CHOICE(backend, 0)
READ_CHOICE(native, 0)
READ_CHOICE(dialect, 0)
READ_CHOICE(method, 0)
READ_CHOICE(colormap, 1)

// NOLINTBEGIN(readability-non-const-parameter): they share one type with those that cut up their text

static bale_status read_flag(const bale_option *option, char *text, void *value)
{
    (void)option, (void)text;
    *(bool *)value = true;
    return BALE_OK;
}

static bale_status read_text(const bale_option *option, char *text, void *value)
{
    (void)option;
    *(const char **)value = text;
    return BALE_OK;
}

static bale_status read_count(const bale_option *option, char *text, void *value)
{
    return parse_count(option->name, text, option->least, option->most, value);
}

static bale_status read_seed(const bale_option *option, char *text, void *value)
{
    bale_swarm_options *swarm = value;
    swarm->has_seed = true;
    return parse_whole(option->name, text, 0, UINT64_MAX, &swarm->seed);
}

static bale_status read_numbers(const bale_option *option, char *text, void *value)
{
    return parse_numbers(option->name, text, (size_t)option->most, value);
}

/* As 1,1,2.5. One number stands for all. */
static bale_status read_sizes(const bale_option *option, char *text, void *value)
{
    double *sizes = value;
    const size_t count = (size_t)option->most;
    const size_t given = strchr(text, ',') ? count : 1;
    bool is_valid = parse_numbers(option->name, text, given, sizes) == BALE_OK;
    for (size_t k = 0; k < count && is_valid; k++) {
        sizes[k] = sizes[k % given];
        is_valid = sizes[k] >= 1e-30 && sizes[k] <= 1e30;
    }
    return is_valid ? BALE_OK
                    : bale_fail(BALE_EARGUMENT, "--%s takes a length from 1e-30 to 1e30%s, not '%s'", option->name,
                                count > 1 ? ", or three such as 1,1,2.5" : "", text);
}

static bale_status read_distance(const bale_option *option, char *text, void *value)
{
    double *distance = value;
    if (parse_numbers(option->name, text, 1, distance) != BALE_OK || *distance < 0 || *distance > 1e30)
        return bale_fail(BALE_EARGUMENT, "--%s takes a distance from 0 to 1e30, not '%s'", option->name, text);
    return BALE_OK;
}

static bale_status read_window(const bale_option *option, char *text, void *value)
{
    bale_bounds *window = value;
    char *colon = strchr(text, ':');
    if (colon)
        *colon = '\0';
    if (!colon || parse_numbers(option->name, text, 3, window->low) != BALE_OK ||
        parse_numbers(option->name, colon + 1, 3, window->high) != BALE_OK)
        return bale_fail(BALE_EARGUMENT,
                         "--window takes two corners, each with x, y and z, such as -1,0,-1:1,2,1, not '%s%s%s'", text,
                         colon ? ":" : "", colon ? colon + 1 : "");
    for (size_t k = 0; k < 3; k++)
        if (window->high[k] < window->low[k])
            return bale_fail(BALE_EARGUMENT, "--window is reversed: its %c goes from %g down to %g", "xyz"[k],
                             window -> low[k], window -> high[k]);
    return BALE_OK;
}

static bale_status read_limits(const bale_option *option, char *text, void *value)
{
    double *limits = value;
    char *colon = strchr(text, ':');
    if (!colon)
        return bale_fail(BALE_EARGUMENT, "--%s takes two numbers such as 0:10, not '%s'", option->name, text);
    *colon = '\0';
    BALE_TRY(parse_numbers(option->name, text, 1, &limits[0]));
    BALE_TRY(parse_numbers(option->name, colon + 1, 1, &limits[1]));
    return limits[0] < limits[1] ? BALE_OK
                                 : bale_fail(BALE_EARGUMENT, "--%s %s:%s must rise", option->name, text, colon + 1);
}

static bale_status read_share(const bale_option *option, char *text, void *value)
{
    double *share = value;
    if (parse_numbers(option->name, text, 1, share) != BALE_OK || *share < 0 || *share >= 1)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number from 0 up to but not including 1, not '%s'", option->name,
                         text);
    return BALE_OK;
}

/* 0 is taken as the shortest time. */
static bale_status read_seconds(const bale_option *option, char *text, void *value)
{
    double *seconds = value;
    if (parse_numbers(option->name, text, 1, seconds) != BALE_OK || *seconds < 0)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number of seconds, not '%s'", option->name, text);
    *seconds = fmax(*seconds, DBL_MIN);
    return BALE_OK;
}

static bale_status read_parameter(const bale_option *option, char *text, void *value)
{
    (void)option;
    bale_swarm_options *swarm = value;
    bale_parameter *parameters = bale_grow((void *)swarm->parameters, swarm->parameter_count, sizeof *parameters);
    if (!parameters)
        return bale_out_of_memory();
    swarm->parameters = parameters;
    return parse_parameter(text, &parameters[swarm->parameter_count++]);
}

static bale_status read_fields(const bale_option *option, char *text, void *value)
{
    (void)option;
    bale_run_options *run = value;
    char *rest = NULL;
    for (const char *name = strtok_r(text, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
        const char **fields = bale_grow((void *)run->fields, run->field_count, sizeof *fields);
        if (!fields)
            return bale_out_of_memory();
        run->fields = fields;
        fields[run->field_count++] = name;
    }
    return BALE_OK;
}

static bale_status read_range(const bale_option *option, char *text, void *value)
{
    bale_fractal_options *options = value;
    char *colon = strchr(text, ':');
    if (!colon)
        return bale_fail(BALE_EARGUMENT, "--range takes A:B, for segments A to B - 1, not '%s'", text);
    *colon = '\0';
    options->has_range = true;
    BALE_TRY(parse_whole(option->name, text, 0, INT64_MAX, &options->first_segment));
    BALE_TRY(parse_whole(option->name, colon + 1, 0, INT64_MAX, &options->end_segment));
    if (options->end_segment < options->first_segment)
        return bale_fail(BALE_EARGUMENT, "--range %s:%s ends before it starts", text, colon + 1);
    return BALE_OK;
}

static bale_status read_shard(const bale_option *option, char *text, void *value)
{
    bale_job_options *options = value;
    char *slash = strchr(text, '/');
    if (!slash)
        return bale_fail(BALE_EARGUMENT, "--shard takes a number from 0 and a count, such as 0/8, not '%s'", text);
    *slash = '\0';
    BALE_TRY(parse_count(option->name, text, 0, INT64_MAX, &options->shard));
    return parse_count(option->name, slash + 1, 1, BALE_MAX_SHARDS, &options->shard_count);
}

static bale_status read_camera(const bale_option *option, char *text, void *value)
{
    bale_export_options *options = value;
    static const char *const named[][2] = {{"front", "0,0"}, {"side", "90,0"}, {"top", "0,90"}};
    for (size_t i = 0; i < BALE_COUNT_OF(named); i++)
        text = strcmp(text, named[i][0]) == 0 ? (char *)named[i][1] : text;
    options->has_camera = true;
    if (parse_numbers(option->name, text, 2, options->camera) == BALE_OK)
        return BALE_OK;
    return bale_fail(BALE_EARGUMENT,
                     "--camera takes front, side, top, or degrees round and above such as 30,20, not '%s'", text);
}

static bale_status read_frame(const bale_option *option, char *text, void *value)
{
    bale_export_options *options = value;
    const bool counts_back = *text == '-';
    options->has_frame = true;
    BALE_TRY(parse_count(option->name, text + counts_back, counts_back, INT64_MAX, &options->frame));
    options->frame *= counts_back ? -1 : 1;
    return BALE_OK;
}

/* It sets several members, so its row names the first member, whose address is that of all the options. */
static bale_status read_variation(const bale_option *option, char *text, void *value)
{
    bale_options *options = value;
    BALE_APPEND(options->variations, options->variation_count, (bale_variation){0});
    bale_variation *variation = &options->variations[options->variation_count - 1];
    char *equals = strchr(text, '=');
    char *dots = equals ? strstr(equals, "..") : NULL;
    char *middle = equals && !dots ? strchr(equals, ':') : dots;
    if (!middle || equals == text)
        return bale_fail(BALE_EARGUMENT,
                         "--vary takes NAME=LO:HI, or NAME=LO..HI for whole numbers, not '%s'; --table takes a list",
                         text);
    *equals = *middle = '\0';
    const char *low = equals + 1;
    const char *high = middle + (dots ? 2 : 1);
    const size_t width = strchr(low, ',') ? 3 : 1;
    *variation = (bale_variation){{.name = text, .width = (int)width}, .is_whole = dots != NULL};
    if (parse_numbers(option->name, low, width, variation->low.value) != BALE_OK ||
        parse_numbers(option->name, high, width, variation->high) != BALE_OK)
        return bale_fail(BALE_EARGUMENT, "--vary %s: '%s' and '%s' must both be numbers, or both vectors such as 1,0,0",
                         text, low, high);
    for (size_t k = 0; k < width; k++) {
        if (variation->high[k] < variation->low.value[k])
            return bale_fail(BALE_EARGUMENT, "--vary %s: the range is reversed, since %s is above %s", text, low, high);
        if (!isfinite(variation->high[k] - variation->low.value[k]))
            return bale_fail(BALE_EARGUMENT, "--vary %s: the range is too wide for f64", text);
    }
    return BALE_OK;
}

static bale_status read_split(const bale_option *option, char *text, void *value)
{
    double *percentages = value;
    bool is_valid = parse_numbers(option->name, text, BALE_SPLITS, percentages) == BALE_OK;
    const double scale = percentages[0] + percentages[1] + percentages[2] < 2 ? BALE_SPLIT_PERIOD : 1;
    for (size_t k = 0; k < BALE_SPLITS && is_valid; k++) {
        const double exact = scale * percentages[k];
        percentages[k] = round(exact);
        is_valid = exact >= 0 && fabs(exact - percentages[k]) < 1e-6;
    }
    if (is_valid && percentages[0] + percentages[1] + percentages[2] == BALE_SPLIT_PERIOD)
        return BALE_OK;
    return bale_fail(BALE_EARGUMENT,
                     "--split takes whole percentages for training, validation and testing that add up to 100, such as "
                     "80,10,10, not '%s'",
                     text);
}

static bale_status read_normalization(const bale_option *option, char *text, void *value)
{
    (void)option;
    bale_normalization *how = value;
    static const char *const names[] = {"none", "centre", "box", "sphere", "axes", "range"};
    for (*how = BALE_AS_DRAWN; *how < BALE_COUNT_OF(names); ++*how)
        if (bale_same_word(text, strlen(text), names[*how]) || (*how == BALE_CENTRED && strcmp(text, "center") == 0))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--normalize takes centre, box, sphere, axes or range, not '%s'", text);
}

static bale_status read_search(const bale_option *option, char *text, void *value)
{
    if (!bale_same_word(text, strlen(text), "2d") && !bale_same_word(text, strlen(text), "3d"))
        return bale_fail(BALE_EARGUMENT, "--%s takes 2d or 3d, not '%s'", option->name, text);
    *(int *)value = *text - '0';
    return BALE_OK;
}

static bale_status read_maps(const bale_option *option, char *text, void *value)
{
    int64_t *maps = value;
    char *colon = strchr(text, ':');
    if (colon)
        *colon = '\0';
    BALE_TRY(parse_count(option->name, text, 1, BALE_MAX_MAPS, &maps[0]));
    BALE_TRY(parse_count(option->name, colon ? colon + 1 : text, 1, BALE_MAX_MAPS, &maps[1]));
    return maps[0] <= maps[1] ? BALE_OK : bale_fail(BALE_EARGUMENT, "--maps: the range is reversed");
}

static bale_status read_image(const bale_option *option, char *text, void *value)
{
    bale_image_spec *image = value;
    size_t sides[2] = {0};
    BALE_TRY(parse_sides(option->name, text, 2, sides));
    image->width = sides[0];
    image->height = sides[1];
    return BALE_OK;
}

static bale_status read_views(const bale_option *option, char *text, void *value)
{
    int64_t views = 0;
    BALE_TRY(parse_count(option->name, text, 1, MOST_VIEWS, &views));
    ((bale_image_spec *)value)->views = (size_t)views;
    return BALE_OK;
}

static bale_status read_voxels(const bale_option *option, char *text, void *value)
{
    return parse_sides(option->name, text, 3, value);
}

// NOLINTEND(readability-non-const-parameter)

enum {
    RUN = BALE_COMMAND_RUN | BALE_COMMAND_PLAN,
    DATASET = BALE_COMMAND_DATASET,
    EXPAND = BALE_COMMAND_EXPAND,
    EXPORT = BALE_COMMAND_EXPORT,
    MERGE = BALE_COMMAND_MERGE,
    MEASURE = BALE_COMMAND_MEASURE,
    WRITING = RUN | DATASET,
    RUNNING = WRITING | MEASURE,
    MODELS = BALE_MODEL_COMMANDS,
    PICTURE = BALE_COMMAND_RUN | EXPORT,
    ALL = 2 * MEASURE - 1
};
enum {
    SWARM = BALE_OF_SWARM,
    GRAMMAR = BALE_OF_GRAMMAR,
    IFS = BALE_OF_IFS,
    SEARCH = BALE_OF_SEARCH,
    ANY = BALE_OF_ANY
};
enum {
    UNLISTED = BALE_NOT_IN_RECIPE,
    DRAWING = BALE_OF_PICTURES,
    MESHES = BALE_OF_MESHES,
    SAMPLES = BALE_OF_SAMPLES,
    FORMS = BALE_OF_FORMS,
    MACHINE = BALE_OF_MACHINES
};

#define LIST(reader, member, count) read_##reader, offsetof(bale_options, member), 0, count
#define AS(reader, member) LIST(reader, member, 0)
#define COUNT(member, least, most) read_count, offsetof(bale_options, member), least, most

const bale_option bale_option_table[] = {
    {"output", "PATH", 'o', WRITING | EXPORT | MERGE, 0, 0, 0, AS(text, run.output),
     "the file to write; by default the model's name with .vtkhdf"},
    {"force", NULL, 0, WRITING | EXPORT | MERGE, 0, 0, 0, AS(flag, run.force), "replace the output if it exists"},
    {"no-output", NULL, 0, WRITING, 0, 0, 0, AS(flag, no_output), "do all the work, but store nothing"},
    {"no-frames", NULL, 0, WRITING, SWARM, SWARM, 0, AS(flag, run.no_frames),
     "store only the statistics, which takes little memory"},
    {"init", "FILE", 0, RUN, SWARM, 0, 0, AS(text, run.init),
     "start the turtles from a CSV, HDF5 columns or an earlier run"},
    {"set", "NAME=VALUE", 0, MODELS, SWARM | GRAMMAR, ANY, 0, AS(parameter, run.swarm),
     "change a param or a #define; a vector is NAME=1,2,3"},
    {"turtles", "N", 0, RUNNING, SWARM, SWARM, 0, COUNT(run.swarm.turtles, 1, INT64_MAX),
     "the number of turtles, such as 500 or 1e6"},
    {"steps", "N", 0, RUNNING, SWARM, SWARM, 0, COUNT(run.swarm.steps, 0, INT64_MAX), "the number of steps"},
    {"every", "K", 0, WRITING, SWARM, SWARM, 0, COUNT(run.swarm.every, 1, INT64_MAX),
     "store a frame every K steps, and at the last"},
    {"keep", "N", 0, RUN, SWARM, 0, 0, COUNT(run.keep, 1, INT64_MAX),
     "run all the turtles, but store only the first N"},
    {"depth", "N", 'n', MODELS, GRAMMAR, GRAMMAR, 0, COUNT(fractal.depth, 0, INT64_MAX),
     "how many times the rules are applied"},
    {"angle", "DEGREES", 0, RUNNING, GRAMMAR, GRAMMAR, 0, LIST(numbers, fractal.angle, 1),
     "the angle of + and -, in place of the model's"},
    {"entry", "NAME", 0, MODELS | EXPORT, GRAMMAR | IFS, GRAMMAR | IFS, 0, AS(text, reading.entry),
     "which entry of a Fractint collection to use"},
    {"view", "FILE", 0, MODELS, GRAMMAR, GRAMMAR, UNLISTED, AS(text, reading.view),
     "the cpfg view file; by default the model's name with .v"},
    {"dialect", "cpfg|fractint|logo", 0, MODELS, GRAMMAR, GRAMMAR, 0, AS(dialect, reading.dialect),
     "the model's notation, if its text does not show it"},
    {"method", "instancing|batches|string", 0, MODELS, GRAMMAR, GRAMMAR, 0, AS(method, fractal.method),
     "how to derive it; by default the fastest way that the rules allow"},
    {"range", "A:B", 0, RUN, GRAMMAR, 0, 0, AS(range, fractal), "draw only segments A to B - 1"},
    {"detail", "SIZE", 0, RUN | EXPORT, GRAMMAR, 0, 0, LIST(sizes, export.detail, 1),
     "draw each part that is smaller than SIZE as one segment"},
    {"density", "N", 0, BALE_COMMAND_RUN, GRAMMAR | IFS, 0, 0, COUNT(density, 1, BALE_MOST_DENSITY),
     "store a volume with N voxels along its longest side, in place of the drawing"},
    {"growth", NULL, 0, RUN, GRAMMAR, 0, 0, AS(flag, growth), "store every depth from 0, as frames"},
    {"support", "X,Y,Z", 0, BALE_COMMAND_PLAN, GRAMMAR, 0, 0, LIST(numbers, support, 3),
     "show the farthest point in that direction"},
    {"count", "N", 0, DATASET | EXPORT, 0, 0, SAMPLES, COUNT(count, 1, INT64_MAX), "the number of samples"},
    {"vary", "NAME=LO:HI", 0, DATASET, 0, ANY, SAMPLES, AS(variation, command),
     "give each sample a random value of a parameter; LO..HI gives whole numbers"},
    {"table", "FILE", 0, DATASET, 0, ANY, SAMPLES | UNLISTED, AS(text, table),
     "take each sample's parameters, class and split from a row of a CSV"},
    {"classes", "N", 0, DATASET, 0, ANY, SAMPLES, COUNT(classes, 1, BALE_MAX_CLASSES),
     "the number of classes; sample i is of class i mod N"},
    {"split", "A,B,C", 0, DATASET, 0, ANY, SAMPLES, AS(split, split),
     "the percentages for training, validation and testing; by default 80,10,10"},
    {"min-variance", "V", 0, DATASET, 0, ANY, SAMPLES, AS(share, least_variance),
     "reject flat figures, whose scaled variance along an axis is V or less"},
    {"min-fill", "F", 0, DATASET, 0, ANY, SAMPLES, AS(share, least_fill),
     "reject sparse figures, which light less than this share of an image"},
    {"clearance", "D", 0, DATASET, 0, GRAMMAR, 0, AS(distance, clearance),
     "where two branches come within D, prune the thinner"},
    {"search", "2d|3d", 0, DATASET, 0, SEARCH, 0, AS(search, dimensions),
     "make each of the --classes from random affine maps"},
    {"maps", "LO:HI", 0, DATASET, 0, SEARCH, 0, AS(maps, maps), "how many maps a class has; by default 2:7"},
    {"candidate-points", "N", 0, DATASET, 0, SEARCH, 0, COUNT(candidate_points, 1, BALE_MOST_SAMPLE_POINTS),
     "how many points a candidate class is judged on"},
    {"iterations", "N", 0, DATASET, 0, IFS | SEARCH, 0, COUNT(iterations, 1, BALE_MOST_SAMPLE_POINTS),
     "how many points an image or a mask is drawn from; by default 200,000"},
    {"jitter", "J", 0, DATASET, 0, IFS | SEARCH, 0, AS(share, jitter),
     "scale each sample's coefficients by random factors from 1 - J to 1 + J"},
    {"mix", "SHARE", 0, DATASET, 0, IFS | SEARCH, 0, AS(share, mix),
     "take this share of each sample's points from another class"},
    {"geometry", NULL, 0, DATASET, 0, ANY, FORMS, AS(flag, geometry), "store the exact lines, with their branch graph"},
    {"trajectories", NULL, 0, DATASET, 0, SWARM, FORMS, AS(flag, trajectories), "store every turtle's path"},
    {"fields", "A,B", 0, WRITING, SWARM | GRAMMAR, SWARM, 0, AS(fields, run),
     "also store these: any var, left, up, quaternion, stopped, travelled or unwrapped"},
    {"points", "K", 0, RUNNING, IFS, ANY, FORMS, COUNT(points, 1, INT64_MAX), "the number of points"},
    {"surface", NULL, 0, DATASET, 0, SWARM | GRAMMAR, FORMS, AS(flag, surface),
     "spread the --points over the surface, with normals"},
    {"image", "SIZE", 0, PICTURE | DATASET, 0, ANY, DRAWING | FORMS, AS(image, image),
     "the size in pixels, such as 400 or 800x600; by default 1024"},
    {"views", "N", 0, DATASET, 0, ANY, FORMS, AS(views, image), "store an --image from each of N sides"},
    {"pixel-size", "S", 0, DATASET, 0, ANY, FORMS, LIST(sizes, image.pixel_size, 1),
     "give every --image this scale; by default each is fitted"},
    {"patch", "SIDE", 0, DATASET, 0, IFS | SEARCH, FORMS, COUNT(image.patch, 1, BALE_LARGEST_PATCH),
     "draw each point of an --image as a random pattern of SIDE x SIDE pixels"},
    {"flips", NULL, 0, DATASET, 0, ANY, FORMS, AS(flag, flips), "make four samples of each --image, by flipping it"},
    {"voxels", "XxYxZ", 0, DATASET, 0, ANY, FORMS, AS(voxels, grid.size),
     "store a mask of this size, such as 64 or 512x512x140"},
    {"voxel-size", "S", 0, DATASET, 0, ANY, FORMS, LIST(sizes, grid.spacing, 3),
     "give all --voxels this size, or X,Y,Z; by default each mask is fitted"},
    {"centerlines", NULL, 0, DATASET, 0, SWARM | GRAMMAR, FORMS, AS(flag, centerlines),
     "beside --voxels, store a mask of the lines' axes"},
    {"partial-volume", NULL, 0, DATASET, 0, SWARM | GRAMMAR, FORMS, AS(flag, partial_volume),
     "give each of the --voxels the share that is covered, from 0 to 255"},
    {"window", "X,Y,Z:X,Y,Z", 0, RUNNING | EXPORT, 0, ANY, FORMS, AS(window, window),
     "take only what touches the box between these corners"},
    {"radius", "R", 0, PICTURE | DATASET, 0, SWARM | GRAMMAR, DRAWING | MESHES | FORMS, LIST(sizes, radius, 1),
     "give every line or turtle this radius"},
    {"normalize", "centre|box|sphere|axes|range", 0, DATASET, 0, ANY, FORMS, AS(normalization, normalization),
     "move each sample to the origin, and for all but centre scale it too"},
    {"sample", "I", 0, EXPORT, 0, 0, SAMPLES, COUNT(samples.first, 0, INT64_MAX),
     "which sample to export, or with --count the first"},
    {"form", "geometry|trajectories|points|images|voxels|centerlines", 0, EXPORT, 0, 0, SAMPLES, AS(text, samples.form),
     "which of a sample's stored forms to export"},
    {"as", "png|tar|nifti|swc|ply|glb|obj", 0, EXPORT, 0, 0, SAMPLES, AS(text, format),
     "write every sample in this format, into the folder that -o names"},
    {"tubes", NULL, 0, EXPORT, 0, 0, 0, AS(flag, export.tubes), "write a .ply as a mesh of tubes, in place of lines"},
    {"png", "FILE", 0, BALE_COMMAND_RUN, 0, 0, 0, AS(text, png), "also draw a picture; with --no-output, only that"},
    {"camera", "A,E", 0, PICTURE, 0, 0, DRAWING, AS(camera, export),
     "look from A degrees round and E above; or from the front, side or top"},
    {"color", "NAME", 0, PICTURE, 0, 0, DRAWING | MESHES, AS(text, export.color),
     "colour by a stored field, or by x, y, z, distance or none"},
    {"colormap", "sunset|plant|viridis|inferno|coolwarm|gray", 0, PICTURE, 0, 0, DRAWING | MESHES,
     AS(colormap, export.colormap), "the colours to use"},
    {"color-range", "LO:HI", 0, PICTURE, 0, 0, DRAWING | MESHES, AS(limits, export.color_range),
     "the values at the two ends of the colour map"},
    {"log", NULL, 0, PICTURE, 0, 0, DRAWING | MESHES, AS(flag, export.log), "colour by the logarithm of the values"},
    {"light", NULL, 0, PICTURE, 0, 0, DRAWING, AS(flag, export.light), "use a white background"},
    {"frame", "I", 0, PICTURE | MEASURE, SWARM | GRAMMAR, 0, 0, AS(frame, export),
     "which frame to take, from 0; by default the last, which is also -1"},
    {"all-frames", NULL, 0, PICTURE, SWARM | GRAMMAR, 0, DRAWING, AS(flag, export.all_frames),
     "draw every frame with one camera, as NAME.0000.png and so on"},
    {"trails", "N", 0, PICTURE, SWARM, 0, 0, COUNT(export.trails, 1, INT64_MAX),
     "take the paths of the first N turtles, in place of a frame"},
    {"walls", NULL, 0, PICTURE, SWARM, 0, 0, AS(flag, export.walls),
     "add the walls to a picture, or export them as surfaces"},
    {"stat", "NAME", 0, EXPORT, SWARM, 0, 0, AS(text, statistic), "export the volume of that name, for ParaView"},
    {"seed", "S", 0, MODELS, 0, ANY, UNLISTED, AS(seed, run.swarm), "the seed of all random numbers"},
    {"precision", "f32|f64", 0, RUNNING, 0, ANY, UNLISTED, AS(precision, run.swarm.precision),
     "the precision of the arithmetic"},
    {"store", "f32|f64", 0, WRITING, SWARM, SWARM, UNLISTED, AS(precision, run.swarm.store),
     "the precision of the file; f32 halves its size"},
    {"parts", "P", 0, WRITING, 0, 0, MACHINE, COUNT(run.parts, 1, INT64_MAX),
     "divide the file into P parts, for a parallel ParaView"},
    {"backend", "auto|portable|avx2|avx512|neon|reference", 0, RUNNING, 0, ANY, MACHINE | UNLISTED,
     AS(backend, run.swarm.backend), "the SIMD instructions to use; by default the fastest"},
    {"native", "auto|on|off", 0, RUNNING, SWARM, SWARM, UNLISTED, AS(native, run.swarm.native),
     "whether to compile the model to machine code, with cc or $BALE_CC"},
    {"threads", "N", 0, RUNNING | EXPORT, 0, ANY, MACHINE | UNLISTED, COUNT(threads, 1, INT32_MAX),
     "the number of threads; by default OMP_NUM_THREADS, or every core"},
    {"digest", NULL, 0, WRITING, 0, 0, 0, AS(flag, run.digest), "print a hash of the results, to compare two runs"},
    {"shard", "I/N", 0, WRITING, 0, 0, MACHINE, AS(shard, run.job),
     "do only share I of N, from 0; bale merge joins the shares"},
    {"resume", NULL, 0, WRITING, 0, 0, MACHINE, AS(flag, run.job.resume), "go on from the checkpoint, if there is one"},
    {"checkpoint", "SECONDS", 0, WRITING, 0, 0, MACHINE, AS(seconds, run.job.checkpoint_seconds),
     "the time between checkpoints; by default 60"},
    {"compress", NULL, 0, WRITING | MERGE, 0, 0, 0, AS(flag, run.job.compress), "compress the data, without loss"},
    {"copy", NULL, 0, MERGE, 0, 0, 0, AS(flag, copy), "copy the shards' data, so that the file no longer needs them"},
    {"json", NULL, 0, ALL & ~EXPAND, 0, 0, 0, AS(flag, json), "print the results as one JSON object"},
    {"quiet", NULL, 'q', ALL, 0, 0, 0, AS(flag, quiet), "show no progress or summary, only warnings and errors"},
    {"help", NULL, 'h', ALL, 0, 0, 0, AS(flag, help), "show this help"},
    {"version", NULL, 0, BALE_NO_COMMAND, 0, 0, 0, AS(flag, version), "show the version"},
    {"completion", NULL, 0, BALE_NO_COMMAND, 0, 0, 0, AS(flag, completion),
     "print a script for tab completion in bash or zsh"},
    {0}};

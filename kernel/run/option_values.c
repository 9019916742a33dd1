/* Reads the value of each sort of option. Numbers have a decimal point in any locale. */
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

/* Any of the names from that number on. */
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
    bale_status bale_parse_##sort(const bale_option *option, char *text, void *value) \
    { \
        return parse_choice(option, text, sort##_name, (first), value); \
    }

READ_CHOICE(precision, BALE_F32)
READ_CHOICE(backend, 0)
READ_CHOICE(dialect, 0)
READ_CHOICE(method, 0)

// NOLINTBEGIN(readability-non-const-parameter): they share one type with those that cut up their text

bale_status bale_parse_flag(const bale_option *option, char *text, void *value)
{
    (void)option, (void)text;
    *(bool *)value = true;
    return BALE_OK;
}

bale_status bale_parse_text(const bale_option *option, char *text, void *value)
{
    (void)option;
    *(const char **)value = text;
    return BALE_OK;
}

bale_status bale_parse_count(const bale_option *option, char *text, void *value)
{
    return parse_count(option->name, text, option->least, option->most, value);
}

bale_status bale_parse_seed(const bale_option *option, char *text, void *value)
{
    bale_swarm_options *swarm = value;
    swarm->has_seed = true;
    return parse_whole(option->name, text, 0, UINT64_MAX, &swarm->seed);
}

bale_status bale_parse_numbers(const bale_option *option, char *text, void *value)
{
    return parse_numbers(option->name, text, (size_t)option->most, value);
}

/* As 1,1,2.5. One number stands for all. */
bale_status bale_parse_sizes(const bale_option *option, char *text, void *value)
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

bale_status bale_parse_share(const bale_option *option, char *text, void *value)
{
    double *share = value;
    if (parse_numbers(option->name, text, 1, share) != BALE_OK || *share < 0 || *share >= 1)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number from 0 up to but not including 1, not '%s'", option->name,
                         text);
    return BALE_OK;
}

/* 0 is taken as the shortest time. */
bale_status bale_parse_seconds(const bale_option *option, char *text, void *value)
{
    double *seconds = value;
    if (parse_numbers(option->name, text, 1, seconds) != BALE_OK || *seconds < 0)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number of seconds, not '%s'", option->name, text);
    *seconds = fmax(*seconds, DBL_MIN);
    return BALE_OK;
}

bale_status bale_parse_parameter(const bale_option *option, char *text, void *value)
{
    (void)option;
    bale_swarm_options *swarm = value;
    bale_parameter *parameters = bale_grow((void *)swarm->parameters, swarm->parameter_count, sizeof *parameters);
    if (!parameters)
        return bale_out_of_memory();
    swarm->parameters = parameters;
    return parse_parameter(text, &parameters[swarm->parameter_count++]);
}

bale_status bale_parse_fields(const bale_option *option, char *text, void *value)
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

bale_status bale_parse_range(const bale_option *option, char *text, void *value)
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

bale_status bale_parse_shard(const bale_option *option, char *text, void *value)
{
    bale_job_options *options = value;
    char *slash = strchr(text, '/');
    if (!slash)
        return bale_fail(BALE_EARGUMENT, "--shard takes a number from 0 and a count, such as 0/8, not '%s'", text);
    *slash = '\0';
    BALE_TRY(parse_count(option->name, text, 0, INT64_MAX, &options->shard));
    return parse_count(option->name, slash + 1, 1, BALE_MAX_SHARDS, &options->shard_count);
}

bale_status bale_parse_camera(const bale_option *option, char *text, void *value)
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

bale_status bale_parse_frame(const bale_option *option, char *text, void *value)
{
    bale_export_options *options = value;
    const bool counts_back = *text == '-';
    options->has_frame = true;
    BALE_TRY(parse_count(option->name, text + counts_back, counts_back, INT64_MAX, &options->frame));
    options->frame *= counts_back ? -1 : 1;
    return BALE_OK;
}

/* Its member is the first, which stands for all the options. */
bale_status bale_parse_variation(const bale_option *option, char *text, void *value)
{
    bale_options *options = value;
    BALE_APPEND(options->variations, options->variation_count, (bale_variation){0});
    bale_variation *variation = &options->variations[options->variation_count - 1];
    char *equals = strchr(text, '=');
    char *dots = equals ? strstr(equals, "..") : NULL;
    char *middle = equals && !dots ? strchr(equals, ':') : dots;
    if (!middle || equals == text)
        return bale_fail(BALE_EARGUMENT, "--vary takes NAME=LO:HI, or NAME=LO..HI for whole numbers, not '%s'", text);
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

bale_status bale_parse_split(const bale_option *option, char *text, void *value)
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

bale_status bale_parse_normalization(const bale_option *option, char *text, void *value)
{
    (void)option;
    bale_normalization *how = value;
    static const char *const names[] = {"none", "centre", "box", "sphere", "axes", "range"};
    for (*how = BALE_AS_DRAWN; *how < BALE_COUNT_OF(names); ++*how)
        if (bale_same_word(text, strlen(text), names[*how]) || (*how == BALE_CENTRED && strcmp(text, "center") == 0))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--normalize takes centre, box, sphere, axes or range, not '%s'", text);
}

bale_status bale_parse_search(const bale_option *option, char *text, void *value)
{
    if (!bale_same_word(text, strlen(text), "2d") && !bale_same_word(text, strlen(text), "3d"))
        return bale_fail(BALE_EARGUMENT, "--%s takes 2d or 3d, not '%s'", option->name, text);
    *(int *)value = *text - '0';
    return BALE_OK;
}

bale_status bale_parse_maps(const bale_option *option, char *text, void *value)
{
    int64_t *maps = value;
    char *colon = strchr(text, ':');
    if (colon)
        *colon = '\0';
    BALE_TRY(parse_count(option->name, text, 1, BALE_MAX_MAPS, &maps[0]));
    BALE_TRY(parse_count(option->name, colon ? colon + 1 : text, 1, BALE_MAX_MAPS, &maps[1]));
    return maps[0] <= maps[1] ? BALE_OK : bale_fail(BALE_EARGUMENT, "--maps: the range is reversed");
}

bale_status bale_parse_image(const bale_option *option, char *text, void *value)
{
    bale_image_form *image = value;
    size_t sides[2] = {0};
    BALE_TRY(parse_sides(option->name, text, 2, sides));
    image->width = sides[0];
    image->height = sides[1];
    return BALE_OK;
}

bale_status bale_parse_views(const bale_option *option, char *text, void *value)
{
    int64_t views = 0;
    BALE_TRY(parse_count(option->name, text, 1, MOST_VIEWS, &views));
    ((bale_image_form *)value)->views = (size_t)views;
    return BALE_OK;
}

bale_status bale_parse_voxels(const bale_option *option, char *text, void *value)
{
    return parse_sides(option->name, text, 3, value);
}

// NOLINTEND(readability-non-const-parameter)

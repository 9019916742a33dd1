#include "cli/values.h"

#include "base/status.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bale_status cli_read_whole(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *whole)
{
    char *end = NULL;
    const long double number = strtold(text, &end); /* which holds any 64-bit number exactly */
    if (end == text || *end || number != floorl(number) || number < (long double)least)
        return bale_fail(BALE_EARGUMENT, "--%s takes a whole number, at least %" PRIu64 ", not '%s'", option, least,
                         text);
    if (number > (long double)most)
        return bale_fail(BALE_EARGUMENT, "--%s %s is too large; the most is %" PRIu64, option, text, most);
    *whole = (uint64_t)number;
    return BALE_OK;
}

bale_status cli_read_count(const char *option, const char *text, int64_t least, int64_t most, int64_t *count)
{
    uint64_t whole = 0;
    BALE_TRY(cli_read_whole(option, text, (uint64_t)least, (uint64_t)most, &whole));
    *count = (int64_t)whole;
    return BALE_OK;
}

bale_status cli_read_precision(const char *text, bale_precision *precision)
{
    for (*precision = BALE_F32; bale_precision_name(*precision); ++*precision)
        if (strcasecmp(text, bale_precision_name(*precision)) == 0)
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--precision takes f32 or f64, not '%s'", text);
}

bale_status cli_read_backend(const char *text, bale_backend *backend)
{
    for (*backend = BALE_BACKEND_AUTO; bale_backend_name(*backend); ++*backend)
        if (strcasecmp(text, bale_backend_name(*backend)) == 0)
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--backend takes auto, portable, avx2, avx512, neon or reference, not '%s'", text);
}

bale_status cli_read_dialect(const char *text, bale_dialect *dialect)
{
    for (*dialect = BALE_DIALECT_AUTO; bale_dialect_name(*dialect); ++*dialect)
        if (strcasecmp(text, bale_dialect_name(*dialect)) == 0)
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--dialect takes auto, cpfg, fractint or logo, not '%s'", text);
}

bale_status cli_read_method(const char *text, bale_method *method)
{
    for (*method = BALE_METHOD_AUTO; bale_method_name(*method); ++*method)
        if (strcasecmp(text, bale_method_name(*method)) == 0)
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--method takes auto, instancing, batches or string, not '%s'", text);
}

bale_status cli_read_numbers(const char *option, const char *text, size_t count, double *numbers)
{
    const char *start = text;
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(start, &end);
        if (end == start || !isfinite(numbers[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return bale_fail(BALE_EARGUMENT, "--%s takes %s, not '%s'", option,
                             count == 1 ? "a number" : "a vector such as 1,0,0", text);
        start = end + 1;
    }
    return BALE_OK;
}

bale_status cli_read_range(char *text, bale_fractal_options *options)
{
    char *colon = strchr(text, ':');
    if (!colon)
        return bale_fail(BALE_EARGUMENT, "--range takes A:B, for segments A to B - 1, not '%s'", text);
    *colon = '\0';
    options->has_range = true;
    BALE_TRY(cli_read_whole("range", text, 0, INT64_MAX, &options->first_segment));
    BALE_TRY(cli_read_whole("range", colon + 1, 0, INT64_MAX, &options->end_segment));
    if (options->end_segment < options->first_segment)
        return bale_fail(BALE_EARGUMENT, "--range %s:%s ends before it starts", text, colon + 1);
    return BALE_OK;
}

bale_status cli_read_shard(char *text, bale_job_options *options)
{
    char *slash = strchr(text, '/');
    if (!slash)
        return bale_fail(BALE_EARGUMENT, "--shard takes a number from 0 and a count, such as 0/8, not '%s'", text);
    *slash = '\0';
    BALE_TRY(cli_read_count("shard", text, 0, INT64_MAX, &options->shard));
    return cli_read_count("shard", slash + 1, 1, BALE_MAX_SHARDS, &options->shard_count);
}

bale_status cli_read_seconds(const char *option, const char *text, double *seconds)
{
    if (cli_read_numbers(option, text, 1, seconds) != BALE_OK || *seconds < 0)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number of seconds, not '%s'", option, text);
    *seconds = fmax(*seconds, DBL_MIN);
    return BALE_OK;
}

bale_status cli_read_parameter(char *text, bale_parameter *parameter)
{
    *parameter = (bale_parameter){.name = text};
    char *const equals = strchr(text, '=');
    if (!equals || equals == text)
        return bale_fail(BALE_EARGUMENT, "--set takes NAME=VALUE, not '%s'", text);
    char *end = equals;
    bool valid = true;
    do {
        const char *start = end + 1;
        const double number = strtod(start, &end);
        valid = valid && end != start && !isnan(number);
        parameter->value[parameter->width++] = number;
    } while (*end == ',' && parameter->width < 3);
    if (!valid || *end || parameter->width == 2)
        return bale_fail(BALE_EARGUMENT, "--set %s: a value is a number such as 0.5, or a vector such as 1,2,3", text);
    *equals = '\0';
    return BALE_OK;
}

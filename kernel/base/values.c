#include "base/values.h"

#include "base/status.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bale_status bale_parse_whole(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *whole)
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

bale_status bale_parse_count(const char *option, const char *text, int64_t least, int64_t most, int64_t *count)
{
    uint64_t whole = 0;
    BALE_TRY(bale_parse_whole(option, text, (uint64_t)least, (uint64_t)most, &whole));
    *count = (int64_t)whole;
    return BALE_OK;
}

bale_status bale_parse_precision(const char *option, const char *text, bale_precision *precision)
{
    for (*precision = BALE_F32; bale_precision_name(*precision); ++*precision)
        if (bale_same_word(text, strlen(text), bale_precision_name(*precision)))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--%s takes f32 or f64, not '%s'", option, text);
}

bale_status bale_parse_backend(const char *text, bale_backend *backend)
{
    for (*backend = BALE_BACKEND_AUTO; bale_backend_name(*backend); ++*backend)
        if (bale_same_word(text, strlen(text), bale_backend_name(*backend)))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--backend takes auto, portable, avx2, avx512, neon or reference, not '%s'", text);
}

bale_status bale_parse_dialect(const char *text, bale_dialect *dialect)
{
    for (*dialect = BALE_DIALECT_AUTO; bale_dialect_name(*dialect); ++*dialect)
        if (bale_same_word(text, strlen(text), bale_dialect_name(*dialect)))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--dialect takes auto, cpfg, fractint or logo, not '%s'", text);
}

bale_status bale_parse_method(const char *text, bale_method *method)
{
    for (*method = BALE_METHOD_AUTO; bale_method_name(*method); ++*method)
        if (bale_same_word(text, strlen(text), bale_method_name(*method)))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--method takes auto, instancing, batches or string, not '%s'", text);
}

bale_status bale_parse_numbers(const char *option, const char *text, size_t count, double *numbers)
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

bale_status bale_parse_parameter(char *text, bale_parameter *parameter)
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

bale_status bale_parse_sides(const char *option, const char *text, size_t count, size_t *sides)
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

bale_status bale_parse_sizes(const char *option, const char *text, size_t count, double *sizes)
{
    const size_t given = strchr(text, ',') ? count : 1;
    bool is_valid = bale_parse_numbers(option, text, given, sizes) == BALE_OK;
    for (size_t k = 0; k < count && is_valid; k++) {
        sizes[k] = sizes[k % given];
        is_valid = sizes[k] >= 1e-30 && sizes[k] <= 1e30;
    }
    return is_valid ? BALE_OK
                    : bale_fail(BALE_EARGUMENT, "--%s takes a length from 1e-30 to 1e30%s, not '%s'", option,
                                count > 1 ? ", or three such as 1,1,2.5" : "", text);
}

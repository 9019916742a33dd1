#include "sample/recipe.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bale_status bale_parse_variation(char *text, bale_variation *variation)
{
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
    if (bale_parse_numbers("vary", low, width, variation->low.value) != BALE_OK ||
        bale_parse_numbers("vary", high, width, variation->high) != BALE_OK)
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

bale_status bale_parse_share(const char *option, const char *text, double *share)
{
    if (bale_parse_numbers(option, text, 1, share) != BALE_OK || *share < 0 || *share >= 1)
        return bale_fail(BALE_EARGUMENT, "--%s takes a number from 0 up to but not including 1, not '%s'", option,
                         text);
    return BALE_OK;
}

bale_status bale_parse_split(const char *text, double percentages[BALE_SPLITS])
{
    bool is_valid = bale_parse_numbers("split", text, BALE_SPLITS, percentages) == BALE_OK;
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

bale_status bale_parse_normalization(const char *text, bale_normalization *how)
{
    static const char *const names[] = {"none", "centre", "box", "sphere", "axes", "range"};
    for (*how = BALE_AS_DRAWN; *how < BALE_COUNT_OF(names); ++*how)
        if (bale_same_word(text, strlen(text), names[*how]) || (*how == BALE_CENTRED && strcmp(text, "center") == 0))
            return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "--normalize takes centre, box, sphere, axes or range, not '%s'", text);
}

#include "dataset/rejections.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

const char *bale_rejection_name(bale_rejection rejection)
{
    static const char *const names[] = {"diverged", "empty", "low_variance", "low_fill"};
    return (size_t)rejection < BALE_COUNT_OF(names) ? names[rejection] : NULL;
}

bale_phrase bale_rejections_text(const uint64_t rejections[BALE_REJECTION_COUNT])
{
    static const char *const reasons[] = {"diverged", "drew nothing", "failed --min-variance", "failed --min-fill"};
    bale_phrase phrase = {""};
    for (size_t i = 0; i < BALE_REJECTION_COUNT; i++) {
        const size_t length = strlen(phrase.text);
        if (rejections[i] > 0)
            snprintf(phrase.text + length, sizeof phrase.text - length, "%s%" PRIu64 " %s", length ? ", " : "",
                     rejections[i], bale_spell_options(reasons[i]));
    }
    return phrase;
}

uint64_t bale_rejections_in_all(const uint64_t rejections[BALE_REJECTION_COUNT])
{
    uint64_t total = 0;
    for (size_t i = 0; i < BALE_REJECTION_COUNT; i++)
        total += rejections[i];
    return total;
}

bale_status bale_filter(const bale_options *recipe, const bale_figure *figure, bale_rejection *verdict)
{
    *verdict = BALE_ACCEPTED;
    if (recipe->least_variance > 0 && bale_least_variance(figure) <= recipe->least_variance) {
        *verdict = BALE_LOW_VARIANCE;
    } else if (recipe->least_fill > 0) {
        double rate = 0;
        BALE_TRY(bale_fill_rate(figure, &rate));
        *verdict = rate < recipe->least_fill ? BALE_LOW_FILL : BALE_ACCEPTED;
    }
    return BALE_OK;
}

/* The filters, and counts of what they reject. */
#ifndef BALE_SAMPLE_REJECTIONS_H
#define BALE_SAMPLE_REJECTIONS_H

#include "base/text.h"
#include "sample/recipe.h"

#define BALE_ACCEPTED BALE_REJECTION_COUNT

/* Measures a figure, and says why it is rejected, if it is. */
bale_status bale_judge(const bale_recipe *recipe, bale_figure *figure, bool filters, bale_rejection *verdict);

/* "3 diverged, 997 failed --min-variance" */
bale_phrase bale_rejections_text(const uint64_t rejections[BALE_REJECTION_COUNT]);
uint64_t bale_rejections_in_all(const uint64_t rejections[BALE_REJECTION_COUNT]);

#endif

/* The filters, and counts of what they reject. */
#ifndef BALE_DATASET_REJECTIONS_H
#define BALE_DATASET_REJECTIONS_H

#include "base/text.h"
#include "run/options.h"

#define BALE_ACCEPTED BALE_REJECTION_COUNT

/* For a figure that has been measured. */
bale_status bale_filter(const bale_options *recipe, const bale_figure *figure, bale_rejection *verdict);

/* "3 diverged, 997 failed --min-variance" */
bale_phrase bale_rejections_text(const uint64_t rejections[BALE_REJECTION_COUNT]);
uint64_t bale_rejections_in_all(const uint64_t rejections[BALE_REJECTION_COUNT]);

#endif

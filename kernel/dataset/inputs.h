/* An input is a parameter that differs between samples. --vary, --jitter and --table each add some. */
#ifndef BALE_DATASET_INPUTS_H
#define BALE_DATASET_INPUTS_H

#include "dataset/sampler.h"

#include <math.h>

/* Of the parameter, and of the table's column, that has a sample's class. */
#define BALE_CLASS_NAME "class"

static inline bool bale_is_exactly_whole(double value) { return value == floor(value) && fabs(value) <= 0x1p52; }

/* 0 if the model has no such parameter. */
int bale_parameter_width(const bale_sampler *sampler, const char *name);
void bale_offer_parameters(const bale_sampler *sampler, bale_spelling *spelling);

/* NULL if there is none. */
bale_input *bale_find_input(const bale_sampler *sampler, const char *name);

/* `place` is the option or the file that gave the name, for messages. */
bale_status bale_add_input(bale_sampler *sampler, const char *place, const char *name, bale_input input);
bale_status bale_refuse_parameter(const bale_sampler *sampler, const char *place, const char *name);

bale_status bale_read_input_table(bale_sampler *sampler);

#endif

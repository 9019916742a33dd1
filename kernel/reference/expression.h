/* What the expressions of swarms and of L-systems share. */
#ifndef BALE_REFERENCE_EXPRESSION_H
#define BALE_REFERENCE_EXPRESSION_H

#include "lang/expr/words.h"

/* The value of a word that depends only on the numbers that are its arguments. Any other word gives NaN. */
double bale_scalar_word(bale_word word, const double x[BALE_MAX_ARGUMENTS]);

/* From a draw in [0, 1). */
double bale_scalar_henyey_greenstein(double unit, double g);

#endif

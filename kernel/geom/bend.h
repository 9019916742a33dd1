/* Taylor's series in the square of an angle of at most one radian. A bend by them needs no root and no division. */
#ifndef BALE_GEOM_BEND_H
#define BALE_GEOM_BEND_H

enum { BALE_BEND_TERMS = 9, BALE_BEND_TERMS_F32 = 5 };

static const double bale_sine_over_angle[BALE_BEND_TERMS] = {1,
                                                             -1 / 6.0,
                                                             1 / 120.0,
                                                             -1 / 5040.0,
                                                             1 / 362880.0,
                                                             -1 / 39916800.0,
                                                             1 / 6227020800.0,
                                                             -1 / 1307674368000.0,
                                                             1 / 355687428096000.0};

/* The versine is 1 less the cosine. */
static const double bale_versine_over_square[BALE_BEND_TERMS] = {1 / 2.0,
                                                                 -1 / 24.0,
                                                                 1 / 720.0,
                                                                 -1 / 40320.0,
                                                                 1 / 3628800.0,
                                                                 -1 / 479001600.0,
                                                                 1 / 87178291200.0,
                                                                 -1 / 20922789888000.0,
                                                                 1 / 6402373705728000.0};

#endif

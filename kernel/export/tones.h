/* A tone is a point's place on the colour ramp, from 0 to 1. It follows one of the scene's values over its range. */
#ifndef BALE_EXPORT_TONES_H
#define BALE_EXPORT_TONES_H

#include "export/scene.h"

#include <float.h>
#include <math.h>

enum { BALE_BY_DISTANCE = -1, BALE_UNCOLORED = -2 };

typedef struct {
    int at; /* in a row, or one of those two */
    bale_colormap colormap;
    double least, most;
    bool is_fixed, is_logarithmic;
    double origin[3]; /* of the scene */
} bale_tones;

static const bale_tones bale_no_tones = {.at = BALE_UNCOLORED};

/* Their range is still empty, unless the options fix it. */
bale_status bale_choose_tones(const bale_scene *scene, const bale_export_options *options, bale_tones *tones);

/* In plain arithmetic, so that every machine has the same. It is -DBL_MAX at 0 and below. */
double bale_rough_log(double value);

static inline double bale_value_for_tone(const bale_tones *tones, const double *row)
{
    double value = tones->at >= 0 ? row[tones->at] + (tones->at < 3 ? tones->origin[tones->at] : 0) : NAN;
    if (tones->at == BALE_BY_DISTANCE) {
        const double point[] = {row[0] + tones->origin[0], row[1] + tones->origin[1], row[2] + tones->origin[2]};
        value = sqrt(bale_dot3(point, point));
    }
    return tones->is_logarithmic && isfinite(value) ? bale_rough_log(value) : value;
}

static inline void bale_include_tone(bale_tones *tones, const double *row)
{
    const double value = bale_value_for_tone(tones, row);
    if (fabs(value) < DBL_MAX && !tones->is_fixed) {
        tones->least = BALE_MIN(value, tones->least);
        tones->most = BALE_MAX(value, tones->most);
    }
}

/* NaN for a value that is not finite. */
static inline double bale_tone_of(const bale_tones *tones, const double *row)
{
    const double of_a_constant = 0.6;
    const double value = bale_value_for_tone(tones, row);
    const double tone = (value - tones->least) * (1 / (tones->most - tones->least));
    return !isfinite(value) ? NAN : isnan(tone) ? of_a_constant : BALE_MIN(BALE_MAX(tone, 0), 1);
}

#endif

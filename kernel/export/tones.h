/* A tone is a point's place on the colour ramp, from 0 to 1. It follows one of the scene's values over its range. */
#ifndef BALE_EXPORT_TONES_H
#define BALE_EXPORT_TONES_H

#include "export/scene.h"

#include <math.h>

enum { BALE_BY_DISTANCE = -1, BALE_UNCOLORED = -2 };

typedef struct {
    int at; /* in a row, or one of those two */
    bool is_plant;
    double least, most;
} bale_tones;

static const bale_tones bale_no_tones = {.at = BALE_UNCOLORED};

/* By the name that --color gives, or NULL for the default. Their range is still empty. */
bale_status bale_choose_tones(const bale_scene *scene, const char *name, bale_tones *tones);

static inline double bale_value_for_tone(const bale_tones *tones, const double *row)
{
    if (tones->at == BALE_BY_DISTANCE)
        return sqrt(bale_dot3(row, row));
    return tones->at == BALE_UNCOLORED ? NAN : row[tones->at];
}

static inline void bale_include_tone(bale_tones *tones, const double *row)
{
    const double value = bale_value_for_tone(tones, row);
    tones->least = isfinite(value) ? BALE_MIN(value, tones->least) : tones->least;
    tones->most = isfinite(value) ? BALE_MAX(value, tones->most) : tones->most;
}

/* NaN for a value that is not finite. */
static inline double bale_tone_of(const bale_tones *tones, const double *row)
{
    const double of_a_constant = 0.6;
    const double value = bale_value_for_tone(tones, row);
    const double tone = (value - tones->least) * (1 / (tones->most - tones->least));
    return !isfinite(value) ? NAN : tone >= 0 ? BALE_MIN(tone, 1) : of_a_constant;
}

#endif

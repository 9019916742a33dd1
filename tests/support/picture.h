/* A fractal drawn into arrays, and the properties that every fractal has. */
#ifndef BALE_TESTS_PICTURE_H
#define BALE_TESTS_PICTURE_H

#include "lsystem/rules/rules.h"
#include "support.h"

/* What a picture is of. */
typedef struct {
    const bale_grammar *grammar;
    bale_fractal_options options;
    bale_granularity granularity;
    double tolerance; /* relative to its size */
} subject;

typedef struct {
    bale_fractal *fractal;
    bale_fractal_plan plan;
    bale_drawing arrays;
    size_t cells, real_size;
} picture;

void *zeros(size_t count, size_t size);
picture draw(subject of);
void discard(picture p);
double coordinate(const picture *p, size_t i);
const char *row(const picture *p, int64_t point);

/* `whole` is the subject's picture. */
typedef void property(subject of, const picture *whole);

property agrees_with_the_reference, has_the_same_bits_everywhere, streams_what_it_fills, shares_its_joints,
    knows_its_extent;

/* selections.c has these. */
property is_filtered_by_a_window, stays_near_with_less_detail;

#endif

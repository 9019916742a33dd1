/* The bounds and the support of a fractal that has no graph to search, found by drawing it. */
#include "fractal/draw.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    double height, point[3];
    uint64_t number; /* the lowest wins a tie, whichever thread finds it */
} farthest;

typedef struct {
    bale_precision precision;
    double direction[3];
    atomic_flag busy;
    farthest best;
} search;

static bale_status search_piece(void *context, const bale_piece *piece)
{
    search *s = context;
    farthest best = {.height = -INFINITY};
    for (size_t i = 0; i < piece->point_count; i++) {
        farthest here = {.number = piece->first_point + i};
        for (size_t k = 0; k < 3; k++) {
            here.point[k] = bale_real_get(piece->arrays.points, s->precision, 3 * i + k);
            here.height += here.point[k] * s->direction[k];
        }
        best = here.height > best.height ? here : best;
    }
    while (atomic_flag_test_and_set(&s->busy))
        continue;
    if (best.height > s->best.height || (best.height == s->best.height && best.number < s->best.number))
        s->best = best;
    atomic_flag_clear(&s->busy);
    return BALE_OK;
}

bale_status bale_drawn_support(const bale_fractal *fractal, const double direction[3], double point[3])
{
    const double size = fmax(fmax(fabs(direction[0]), fabs(direction[1])), fabs(direction[2]));
    search s = {fractal->plan.precision,
                {direction[0] / size, direction[1] / size, direction[2] / size},
                ATOMIC_FLAG_INIT,
                {-INFINITY, {NAN, NAN, NAN}, 0}};
    BALE_TRY(bale_fractal_draw(fractal, &(bale_fractal_sink){.context = &s, .take = search_piece}));
    memcpy(point, s.best.point, sizeof s.best.point);
    return BALE_OK;
}

bale_status bale_drawn_bounds(const bale_fractal *fractal, double bounds[6])
{
    for (size_t k = 0; k < 6; k++) {
        double axis[3] = {0};
        double point[3];
        axis[k / 2] = k % 2 ? 1 : -1;
        point[k / 2] = fractal->plan.points ? fractal->trunk.bounds[k] : NAN;
        if (!bale_has_trunk(fractal))
            BALE_TRY(bale_drawn_support(fractal, axis, point));
        bounds[k] = point[k / 2] + 0;
    }
    return BALE_OK;
}

/* Draws a whole fractal for a caller, and finds its bounds and its support: the farthest point along a direction. It is
 * drawn for those too, unless its method has a quicker way. */
#include "lsystem/fractal.h"

#include <stdatomic.h>
#include <string.h>

static bale_status draw_whole(bale_draw_job job)
{
    bale_division division;
    job.division = &division;
    bale_status status = bale_fractal_divide(job.fractal, bale_sole_share, 1, false, &division);
    if (status == BALE_OK)
        status = bale_draw(&job);
    bale_division_free(&division);
    return status;
}

bale_status bale_draw_in_order(const bale_fractal *fractal, const bale_fractal_sink *sink)
{
    bale_fractal alone = *fractal;
    alone.plan.threads = 1;
    return draw_whole((bale_draw_job){.fractal = &alone, .sink = sink});
}

typedef struct {
    bale_precision precision;
    double radius;
} widest_line;

static bale_status take_first_lines(void *context, const bale_piece *piece)
{
    enum { POINTS = 256 }; /* which any first piece has, if there are so many */
    widest_line *widest = context;
    for (size_t i = 0; !piece->polygons && i < BALE_MIN(piece->point_count, POINTS); i++)
        widest->radius = fmax(widest->radius, bale_real_get(piece->arrays.radius, widest->precision, i));
    return piece->polygons ? BALE_OK : BALE_STOPPED;
}

void bale_warn_of_widths(const bale_fractal *fractal, const double bounds[6], bale_warner warner)
{
    enum { FEWEST_SEGMENTS = 16 };
    widest_line widest = {fractal->plan.precision, 0};
    if (!warner.warn || !fractal->plan.has_radius || fractal->plan.segments < FEWEST_SEGMENTS)
        return;
    bale_draw_in_order(fractal, &(bale_fractal_sink){.context = &widest, .take = take_first_lines});
    const double size = fmax(fmax(bounds[1] - bounds[0], bounds[3] - bounds[2]), bounds[5] - bounds[4]);
    if (widest.radius > size / 2)
        bale_warn(warner, fractal->rules.system.grammar->source.name,
                  "a line is %.3g wide, and the whole drawing only %.3g across, so its tubes hide its shape; scale the "
                  "widths down, or write  line style: pixel  if they are no lengths",
                  2 * widest.radius, size);
}

static bale_status take_for_caller(void *context, const bale_piece *piece)
{
    const bale_fractal_sink *sink = context;
    const bale_status status = sink->take(sink->context, piece);
    return status == BALE_OK ? BALE_OK : bale_fail(status, "the sink ended the drawing");
}

bale_status bale_fractal_draw(const bale_fractal *fractal, const bale_fractal_sink *sink)
{
    if (!fractal || !sink || !sink->take)
        return bale_null_argument();
    bale_fractal_sink callers = *sink;
    const bale_fractal_sink checked = {&callers, take_for_caller, sink->index, sink->parent};
    return draw_whole((bale_draw_job){.fractal = fractal, .sink = &checked});
}

bale_status bale_fractal_fill(const bale_fractal *fractal, const bale_drawing *drawing)
{
    if (!fractal || !drawing || (!drawing->points && fractal->plan.points > 0))
        return bale_null_argument();
    if (fractal->took_f64) /* the arrays may well be of float */
        return bale_fail(BALE_EARGUMENT,
                         "f32 cannot resolve this fractal's segments; to fill arrays of double, make it "
                         "with the precision BALE_F64");
    return draw_whole((bale_draw_job){.fractal = fractal, .arrays = drawing});
}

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

static bale_status drawn_support(const bale_fractal *fractal, const double direction[3], double point[3])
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

static bale_status find_supports(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                 double (*points)[3])
{
    if (fractal->method->search_supports)
        return fractal->method->search_supports(fractal, directions, count, points);
    for (size_t i = 0; i < count; i++)
        BALE_TRY(drawn_support(fractal, directions[i], points[i]));
    return BALE_OK;
}

bale_status bale_fractal_support(const bale_fractal *fractal, const double direction[3], double point[3])
{
    if (!fractal || !direction || !point)
        return bale_null_argument();
    const double size = fabs(direction[0]) / 3 + fabs(direction[1]) / 3 + fabs(direction[2]) / 3;
    if (size == 0 || !isfinite(size))
        return bale_fail(BALE_EARGUMENT, "a support's direction must be finite, and not zero");
    return find_supports(fractal, (const double(*)[3])direction, 1, (double(*)[3])point);
}

bale_status bale_fractal_bounds(const bale_fractal *fractal, double bounds[6])
{
    if (!fractal || !bounds)
        return bale_null_argument();
    if (fractal->plan.is_estimate)
        return bale_fail(BALE_EUNSUPPORTED, "the fractal has only been estimated");
    if (fractal->method->recall_bounds) {
        fractal->method->recall_bounds(fractal, NULL, bounds);
        for (size_t i = 0; i < 6; i++)
            bounds[i] = fractal->plan.points ? bounds[i] + 0 : NAN;
        return BALE_OK;
    }
    static const double directions[6][3] = {{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    double points[6][3] = {{0}};
    BALE_TRY(find_supports(fractal, directions, 6, points));
    for (size_t i = 0; i < 6; i++)
        bounds[i] = points[i][i / 2] + 0;
    return BALE_OK;
}

/* Divides a fractal into parts, and draws it for a caller. A run in N shards of P parts is divided into N P, and each
 * shard takes the next P. */
#include "lsystem/fractal.h"

#include <stdlib.h>

bale_status bale_fractal_divide(const bale_fractal *fractal, bale_share shard, size_t count, bool finds_parents,
                                bale_division *division)
{
    *division = (bale_division){0};
    if (fractal->plan.is_estimate)
        return bale_fail(BALE_EUNSUPPORTED, "the fractal has only been estimated");
    const size_t earlier = finds_parents ? shard.index * count : 0;
    bale_part *parts = calloc(earlier + count, sizeof *parts);
    if (!parts)
        return bale_out_of_memory();
    *division = (bale_division){parts + earlier, count, earlier, 0, 0};
    BALE_TRY(fractal->method->divide(fractal, (bale_share){shard.index * count - earlier, shard.count * count}, parts,
                                     earlier + count));
    bale_division_number(division);
    return BALE_OK;
}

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

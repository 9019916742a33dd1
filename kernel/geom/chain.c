#include "geom/chain.h"

#include <bale/frames.h>

typedef struct {
    const bale_chain_kernels *kernels;
    const bale_numbers *points;
    const bale_numbers *outputs;
} chain;

static const bale_chain_turtle at_start = {.heading = {1, 0, 0}, .up = {0, 0, 1}};

static void follow(const chain *c, size_t first, size_t end, bale_chain_turtle *turtle, const bale_numbers *outputs)
{
    for (; first < end; first += BALE_CHAIN_CHUNK)
        c->kernels->follow(c->points, first, BALE_MIN(end - first, BALE_CHAIN_CHUNK), turtle, outputs);
}

/* A share that starts within the chain finds its turtle by going back as far as the last bend. */
static void follow_share(const chain *c, size_t first, size_t end)
{
    bale_chain_turtle turtle = at_start;
    for (size_t back = 0; back < first && !turtle.is_determined;) {
        back = BALE_MIN(4 * back + 16, first);
        turtle = at_start;
        follow(c, first - back, first, &turtle, NULL);
    }
    follow(c, first, end, &turtle, c->outputs);
}

bale_status bale_chain_angles(bale_batch batch, bale_vectors points, bale_numbers roll, bale_numbers bend,
                              bale_numbers length)
{
    const bale_call call = {BALE_CALL_WITH(BALE_XYZ(points), roll, bend, length), .input_count = 3,
                            .outputs_optional = true, .test = {BALE_OP_NOT_FINITE, 0, "the point is not finite"}};
    bale_call_settings settings;
    BALE_TRY(bale_call_check(&call, &settings));
    if (batch.count == 0)
        return bale_fail(BALE_EARGUMENT, "%s: a chain needs at least one point", __func__);
    const chain c = {bale_chain_kernels_for(settings.backend, settings.precision), call.operands, call.operands + 3};
    for (size_t k = 0; k < 9; k++)
        if (bale_is_column(&c.points[k % 3]) && bale_is_column(&c.outputs[k / 3]) &&
            c.points[k % 3].column == c.outputs[k / 3].column)
            return bale_fail(BALE_EARGUMENT, "%s: an output cannot be one of the points' columns", __func__);

    const size_t links = batch.count - 1;
    if (settings.threads == 1) {
        follow_share(&c, 0, links);
        return BALE_OK;
    }
#pragma omp parallel for num_threads(settings.threads)
    for (int part = 0; part < settings.threads; part++)
        follow_share(&c, bale_part_start(links, part, settings.threads),
                     bale_part_start(links, part + 1, settings.threads));
    return BALE_OK;
}

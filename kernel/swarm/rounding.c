/* Whether f32 can make a swarm's moves. The engines do not check, since that would slow every move. The reference runs
 * a few steps of a few turtles, from their starts and from where they are, and works out what rounding does to each. */
#include "swarm/faults.h"

#include "reference/geometry.h"
#include "swarm/reference_engine.h"

#include <stdlib.h>
#include <string.h>

enum {
    TURTLES = 32,
    STEPS = 16,
    MOST_ITERATIONS = 64,
    LARGEST_SET = 256,
    FEWEST_MOVES = 8 /* since one may be short by chance */
};

typedef struct {
    double error, length;
    uint64_t moves;
} move_sums;

typedef struct {
    bale_reference reference;
    move_sums *sums; /* by statement */
    bool keeps_travelled;
} probe;

static double error_of_sum(double from, double by)
{
    const double exact = bale_scalar_f32(from) + by;
    return bale_scalar_f32(exact) - exact;
}

static void observe(void *context, uint32_t statement, bale_triple from, bale_triple by)
{
    const probe *p = context;
    bale_triple errors;
    for (size_t k = 0; k < 3; k++)
        errors.part[k] = error_of_sum(from.part[k], by.part[k]);
    const double length = bale_triple_length(by);
    const bool is_travel = p->keeps_travelled && p->reference.syntax->statements[statement].kind != BALE_DO_GOTO;
    const double error =
        fmax(bale_triple_length(errors), is_travel ? fabs(error_of_sum(p->reference.travelled, length)) : 0);
    move_sums *sums = &p->sums[statement];
    if (isfinite(error + length) && length > 0)
        *sums = (move_sums){sums->error + error, sums->length + length, sums->moves + 1};
}

/* A turtle that has stopped goes on from there, since its last moves were much like those. */
static void run_turtle(probe *p, const bale_swarm *swarm, size_t turtle, bool from_start)
{
    bale_reference *reference = &p->reference;
    const int64_t from = from_start ? 0 : BALE_MAX(swarm->step - STEPS, 0);
    reference->iterations = 0;
    reference->is_abandoned = false;
    reference->failure = BALE_OK;
    reference->leaving = NULL;
    if (from_start) {
        bale_reset_reference(swarm, reference, turtle);
        bale_reference_start(reference);
    } else {
        bale_load_reference(swarm, reference, bale_swarm_slot(swarm, turtle));
        reference->stopped = false;
    }
    bale_reference_step(reference, from, swarm->step > 0 ? from + STEPS : 0);
}

static void run_turtles(probe *p, const bale_swarm *swarm, bool from_start, bale_rounding *worst)
{
    const uint32_t statement_count = swarm->binding.syntax->statement_count;
    const size_t count = BALE_MIN(swarm->size, TURTLES);
    memset(p->sums, 0, statement_count * sizeof *p->sums);
    for (size_t i = 0; i < count; i++)
        run_turtle(p, swarm, i * swarm->size / count, from_start);
    for (uint32_t i = 0; i < statement_count; i++)
        if (p->sums[i].moves >= FEWEST_MOVES && p->sums[i].error > worst->error * p->sums[i].length)
            *worst = (bale_rounding){p->sums[i].error / p->sums[i].length, i};
}

bale_status bale_measure_rounding(const bale_swarm *swarm, bale_rounding *worst)
{
    const bale_binding *binding = &swarm->binding;
    probe p = {bale_reference_of(binding), calloc(binding->syntax->statement_count, sizeof *p.sums),
               binding->program->keeps_travelled};
    p.reference.observe = observe;
    p.reference.largest_set = LARGEST_SET;
    p.reference.observer = &p;
    p.reference.most_iterations = MOST_ITERATIONS;
    const bale_status status = p.sums ? bale_reference_prepare(&p.reference) : bale_out_of_memory();
    if (status == BALE_OK) {
        run_turtles(&p, swarm, true, worst);
        run_turtles(&p, swarm, false, worst);
    }
    bale_reference_free(&p.reference);
    free(p.sums);
    return status;
}

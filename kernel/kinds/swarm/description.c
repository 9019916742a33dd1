/* What a swarm's file will say of its run. */
#include "kinds/swarm/plan.h"

#include "dataset/input_hashes.h"
#include "run/describe.h"
#include "store/provenance.h"

static void describe_period(const bale_binding *binding, double period[3])
{
    for (const bale_wall *wall = binding->walls.of; wall && wall < binding->walls.of + binding->walls.count; wall++) {
        for (size_t k = 0; k < 3 && wall->rule.action == BALE_WRAP; k++) {
            const double side = -wall->faces[2 * k + 1][3] - wall->faces[2 * k][3];
            period[k] = period[k] > 0 ? BALE_MIN(period[k], side) : side;
        }
    }
}

bale_status bale_describe_swarm(const bale_job *job, bale_file_info **result)
{
    const bale_plan *plan = &job->plan;
    const bale_syntax *syntax = job->syntax;
    BALE_TRY(bale_describe_run(&syntax->source, plan->backend, &job->options->job, job->share, result));
    bale_file_info *info = *result;
    bale_list_swarm_inputs(&job->binding, &info->inputs);
    for (size_t i = 0; i < syntax->statistic_count; i++)
        bale_extend_list(&info->statistics, i ? "," : "", syntax->statistics[i].name, "");
    bale_describe_frames(plan, job->options, info);
    describe_period(&job->binding, info->period);
    for (const bale_symbol *symbol = syntax->symbols; symbol < syntax->symbols + syntax->symbol_count; symbol++)
        if (symbol->kind == BALE_DO_PARAM)
            BALE_TRY(bale_describe_parameter(info, symbol->name, job->binding.params + symbol->slot, symbol->width));
    return bale_check_info(info);
}

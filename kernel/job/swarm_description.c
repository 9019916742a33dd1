/* What a swarm's file will say of its run. */
#include "job/plan.h"

#include "io/checksums.h"
#include "io/provenance.h"
#include "job/describe.h"

static void append_input(char **list, uint64_t hash, const char *name)
{
    bale_extend_list(list, "", bale_digest_text(hash).text, " ");
    bale_extend_list(list, "", name, "\n");
}

/* A hash is of a table's numbers, so it does not depend on how the file was saved. */
static void list_inputs(const bale_binding *binding, char **list)
{
    const bale_syntax *syntax = binding->syntax;
    for (uint32_t i = 0; i < syntax->table_count; i++) {
        const bale_points *points = &syntax->tables[i].points;
        append_input(list, bale_hash_bytes(points->rows, points->count * sizeof *points->rows, 0),
                     syntax->tables[i].name);
    }
    const bale_table *table = binding->starts.table;
    uint64_t hash = 0;
    for (size_t i = 0; table && i < table->column_count; i++) {
        uint32_t column = 0;
        bale_find_start_column(syntax, table->columns[i].name, &column);
        const uint64_t number = column < BALE_COLUMN_VARS ? column : 100 + column - BALE_COLUMN_VARS;
        hash += bale_hash_bytes(table->columns[i].values, table->rows * sizeof(double), number);
    }
    if (table)
        append_input(list, hash, table->name);
}

bale_status bale_describe_swarm(const bale_job *job, bale_file_info **result)
{
    const bale_plan *plan = &job->plan;
    const bale_syntax *syntax = job->syntax;
    BALE_TRY(bale_describe_run(&syntax->source, plan->backend, &job->options->job, job->share, result));
    bale_file_info *info = *result;
    list_inputs(&job->binding, &info->inputs);
    for (size_t i = 0; i < plan->field_count; i++)
        bale_extend_list(&info->fields, i ? "," : "", plan->fields[i].name, "");
    for (size_t i = 0; i < syntax->statistic_count; i++)
        bale_extend_list(&info->statistics, i ? "," : "", syntax->statistics[i].name, "");
    info->precision = plan->precision;
    info->seed = plan->seed;
    info->parts = plan->parts;
    info->asked_parts = job->options->parts;
    info->turtles = plan->turtles;
    info->all_turtles = plan->all_turtles;
    info->kept = plan->kept;
    info->all_kept = plan->all_kept;
    info->first_id = job->binding.first_id + (uint64_t)plan->first_turtle;
    info->steps = plan->steps;
    info->every = plan->every;
    info->timestep = plan->timestep;
    info->planned_frames = plan->frames;
    for (const bale_symbol *symbol = syntax->symbols; symbol < syntax->symbols + syntax->symbol_count; symbol++)
        if (symbol->kind == BALE_DO_PARAM)
            BALE_TRY(bale_describe_parameter(info, symbol->name, job->binding.params + symbol->slot, symbol->width));
    return bale_check_info(info);
}

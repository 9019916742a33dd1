/* Everything about a run that can be decided before it starts. */
#ifndef BALE_KINDS_SWARM_PLAN_H
#define BALE_KINDS_SWARM_PLAN_H

#include "lang/swarm/syntax.h"
#include "run/driver.h"
#include "swarm/faults.h"
#include "table/table.h"

typedef struct {
    bale_table table;
    bale_file_info *earlier; /* NULL unless it is a run's file */
} bale_init;

/* Free it even if this fails. */
bale_status bale_read_init(const char *path, const bale_syntax *syntax, bale_init *init);

typedef struct {
    const bale_run_options *options;
    const bale_syntax *syntax;
    bale_init init;
    bale_binding binding;   /* except while a swarm has it */
    bale_recorder recorder; /* with no sink or buffers yet */
    bale_share share;       /* that the binding, the recorder and the plan are for */
    bale_plan plan;
} bale_swarm_job;

/* Free the job even if this fails. */
bale_status bale_job_plan(bale_swarm_job *job, const bale_model *model, const bale_run_options *options);
void bale_job_free(bale_swarm_job *job);

/* For one frame of a swarm, whose binding the job only borrows. So it is not to be freed. */
bale_status bale_job_plan_frame(bale_swarm_job *job, const bale_swarm *swarm, const bale_run_options *options);

/* Plans another shard of the same run. */
bale_status bale_job_take_share(bale_swarm_job *job, bale_share share);

/* Refuses a run that would not fit in memory, or on the disk. */
bale_status bale_job_check_room(const bale_swarm_job *job, bool in_memory, bool on_disk);

/* The caller frees *result, even on failure. */
bale_status bale_describe_swarm(const bale_swarm_job *job, bale_file_info **result);

#endif

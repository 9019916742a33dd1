/* Everything about a run that can be settled before it starts. */
#ifndef BALE_JOB_PLAN_H
#define BALE_JOB_PLAN_H

#include "swarm/sweep.h"

typedef struct {
    const bale_run_options *options;
    bale_binding binding;
    bale_recorder recorder; /* with no sink or buffers yet */
    bale_plan plan;
} bale_job;

/* Free job->binding even if this fails. */
bale_status bale_job_plan(bale_job *job, const bale_model *model, const bale_run_options *options);

/* Refuses a run that would not fit in memory or on the disk. */
bale_status bale_job_check_room(const bale_job *job);

/* Passes bale_message() to the caller as a warning. */
void bale_job_warn(const bale_job *job);

#endif

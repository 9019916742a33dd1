/* What a run's file will say of it, as far as that is the same for every kind of run. */
#ifndef BALE_RUN_DESCRIBE_H
#define BALE_RUN_DESCRIBE_H

#include "base/share.h"
#include "base/source.h"

#include <bale/file.h>
#include <bale/run.h>

/* A new one, with empty lists. The caller frees *info, even on failure. */
bale_status bale_describe_run(const bale_source *model, bale_backend backend, const bale_job_options *options,
                              bale_share share, bale_file_info **info);

/* Parameters are kept in the order of their names. */
bale_status bale_describe_parameter(bale_file_info *info, const char *name, const double *value, int width);

/* Of a run that writes a swarm's file. */
void bale_describe_frames(const bale_plan *plan, const bale_run_options *options, bale_file_info *info);

#endif

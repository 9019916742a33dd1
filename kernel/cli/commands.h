/* The commands. Each prints its own results, and leaves a failure's message to main. */
#ifndef BALE_CLI_COMMANDS_H
#define BALE_CLI_COMMANDS_H

#include "cli/arguments.h"
#include "cli/report.h"

/* run, plan and expand. It settles the output and the callbacks, and calls one of the next two. */
bale_status cli_model_command(const cli_arguments *arguments);
bale_status cli_swarm_command(const cli_arguments *arguments, const bale_run_options *options);
bale_status cli_fractal_command(const cli_arguments *arguments, const bale_run_options *common);

/* How the work was divided, if it was. */
void cli_report_share(cli_report *report, const bale_job_options *job);

/* Accepts NULL. */
void cli_warn_of_extension(const char *output);

bale_status cli_angles(const cli_arguments *arguments);
bale_status cli_info(const cli_arguments *arguments);
bale_status cli_verify(const cli_arguments *arguments);
bale_status cli_merge(const cli_arguments *arguments);
bale_status cli_export(const cli_arguments *arguments);

#endif

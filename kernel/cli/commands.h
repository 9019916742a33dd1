/* The commands. Each prints its own results, and leaves a failure's message to main. */
#ifndef BALE_CLI_COMMANDS_H
#define BALE_CLI_COMMANDS_H

#include "cli/arguments.h"
#include "cli/report.h"

/* run, plan, expand and dataset. It settles the output and the callbacks, and calls one of the next four. */
bale_status cli_model_command(const cli_arguments *arguments);
bale_status cli_swarm_command(const cli_arguments *arguments, const bale_run_options *options);
bale_status cli_fractal_command(const cli_arguments *arguments, const bale_run_options *common);
bale_status cli_ifs_command(const cli_arguments *arguments, const bale_run_options *options);
bale_status cli_dataset_command(const cli_arguments *arguments, const bale_run_options *common);

/* A bale_grammar_options.list_entry. */
void cli_list_entry(void *unused, const char *name);

/* For what has no progress bar to erase. */
void cli_print_warning(void *unused, const char *warning);

/* By reason. */
void cli_report_rejections(cli_report *report, const char *key, const uint64_t *counts);

/* How the work was divided, if it was. */
void cli_report_share(cli_report *report, const bale_job_options *job);

/* Ends the JSON, with any digest; or else prints a digest that was asked for. */
void cli_end_run(cli_report *report, const bale_run_options *options, uint64_t digest);

/* Accepts NULL. */
void cli_warn_of_extension(const char *output);

bale_status cli_angles(const cli_arguments *arguments);
bale_status cli_merge(const cli_arguments *arguments);

/* info, verify and export. A folder stands for its dataset.h5. */
bale_status cli_file_command(const cli_arguments *arguments);
bale_status cli_export(const cli_arguments *arguments, const char *path);

/* The JSON of a command that has written a file. The digest may be NULL. */
void cli_report_output(const cli_arguments *arguments, const char *output, const char *digest);

#endif

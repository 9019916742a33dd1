/* run --png. With an output, the picture is made from that, so it serves ranks and resumed runs too. */
#ifndef BALE_CLI_PNG_OPTION_H
#define BALE_CLI_PNG_OPTION_H

#include "cli/arguments.h"

/* Before the run, so that a long one does not end in a mistake that could have been seen. */
bale_status cli_check_png(const cli_arguments *arguments, const char *output);
bale_status cli_check_swarm_png(const cli_arguments *arguments, const bale_model *model, bale_run_options options);

/* After it. With no output, the run has drawn the picture itself. */
bale_status cli_finish_png(const cli_arguments *arguments, const char *output);

static inline bool cli_draws_unstored(const cli_arguments *arguments) { return arguments->png && arguments->no_output; }

#endif

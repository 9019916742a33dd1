/* The command line, and the commands. Each writes its results to the console, and leaves any failure to main. */
#ifndef BALE_CLI_COMMANDS_H
#define BALE_CLI_COMMANDS_H

#include "run/kind.h"

typedef struct {
    bale_command command;
    const char *name, *operands, *summary, *details;
    const char *examples; /* whole lines */
} cli_command_row;

/* Up to one with no name. */
extern const cli_command_row cli_commands[];

/* The one with no name, for no command. */
const cli_command_row *cli_row_of(bale_command command);

/* For one command, or the list of them. */
void cli_print_help(FILE *out, bale_command command);

/* Goes through a command's options as its help does. One for two kinds of model comes twice. */
void cli_list_options(FILE *out, bale_command command, void (*put_heading)(FILE *, const char *title),
                      void (*put_option)(FILE *, const bale_option *, const char *help));

void cli_print_completion(FILE *out);

/* Whether the options ask only for a text about bale itself, and so have not been checked. */
static inline bool cli_only_asks(const bale_options *options)
{
    return options->help || options->version || options->completion;
}

/* Keeps pointers into argv. Free the options even if this fails. */
bale_status cli_parse(int argc, char **argv, bale_options *options);

/* For a process that has no other ranks. It also aims the options' callbacks at the console. */
void cli_open_console(bale_console *console, bale_options *options, FILE *out, FILE *log);

bool cli_reads_file(const bale_options *options);

/* Any command but angles. */
bale_status cli_run_command(const bale_options *options, bale_console *console);

/* run, plan, expand and dataset. */
bale_status cli_model_command(const bale_options *given, bale_console *console);

/* info, verify and export. A folder stands for its dataset.h5. */
bale_status cli_file_command(const bale_options *options, bale_console *console);

bale_status cli_merge(const bale_options *options, bale_console *console);
bale_status cli_angles(const bale_options *options);

/* How many processes the environment shows that a launcher has started, at least. */
long cli_launched_count(void);

/* Whether it was typed into the shell of  srun --pty,  whose other tasks will never join it. */
bool cli_is_in_slurm_shell(void);

/* Before a run that has no --shard. If there are several ranks, it sets up the console for them. A build takes this and
 * the next from either ranks_mpi.c or ranks_none.c. */
bale_status cli_join_ranks(bale_console *console);

/* After the last message has been printed. It may end every rank at once. */
void cli_leave_ranks(bale_status status);

#endif

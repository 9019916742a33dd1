/* The command line. */
#ifndef BALE_CLI_ARGUMENTS_H
#define BALE_CLI_ARGUMENTS_H

#include <bale/fractal.h>
#include <bale/run.h>
#include <stdio.h>

typedef enum {
    COMMAND_NONE = 0,
    COMMAND_RUN = 1,
    COMMAND_PLAN = 2,
    COMMAND_INFO = 4,
    COMMAND_EXPORT = 8,
    COMMAND_ANGLES = 16,
    COMMAND_EXPAND = 32,
    COMMAND_VERIFY = 64,
    COMMAND_MERGE = 128
} cli_command;

typedef struct {
    cli_command command;
    const char *input; /* the first of the operands */
    const char **operands;
    size_t operand_count;
    bale_run_options run; /* for a fractal too, where the option is the same */
    bale_grammar_options grammar;
    bale_fractal_options fractal;
    double support[3];
    bool is_fractal, has_support;
    bool no_output, copy, quiet, json, help, version;
    /* What `run` points to. */
    bale_parameter *parameters;
    const char **fields;
} cli_arguments;

/* Cuts up the strings of argv, and keeps pointers into them. Free the arguments even if this fails. */
bale_status cli_parse(int argc, char **argv, cli_arguments *arguments);
void cli_free(cli_arguments *arguments);

/* For one command, or for all. */
void cli_print_help(FILE *out, cli_command command);

#endif

/* The command line. */
#ifndef BALE_CLI_ARGUMENTS_H
#define BALE_CLI_ARGUMENTS_H

#include "cli/options.h"

#include <bale/dataset.h>
#include <bale/export.h>

typedef struct {
    cli_command command;
    cli_kind kind;     /* of the model, or 0 for a dataset */
    const char *input; /* the first of the operands */
    const char **operands;
    size_t operand_count;
    bale_run_options run; /* for a fractal too, where the option is the same */
    bale_grammar_options grammar;
    bale_fractal_options fractal;
    double support[3];
    bool has_support;
    int64_t count;
    bale_dataset_export samples;
    const char *png;
    bale_export_options export; /* for that too */
    const char *look_option;    /* one that was given, and that only a picture takes */
    char **settings;            /* of a dataset, up to a NULL */
    size_t setting_count;
    bool no_output, copy, quiet, json, help, version;
    /* What `run` points to. */
    bale_parameter *parameters;
    const char **fields;
} cli_arguments;

/* Cuts up the strings of argv, and keeps pointers into them. Free the arguments even if this fails. */
bale_status cli_parse(int argc, char **argv, cli_arguments *arguments);
void cli_free(cli_arguments *arguments);

#endif

/* The commands and their options, with their help. */
#ifndef BALE_CLI_OPTIONS_H
#define BALE_CLI_OPTIONS_H

#include <stdbool.h>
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
    COMMAND_MERGE = 128,
    COMMAND_DATASET = 256
} cli_command;

typedef enum { KIND_SWARM = 1, KIND_GRAMMAR = 2, KIND_IFS = 4 } cli_kind;

enum { COMMAND_COUNT = 9 };

typedef struct {
    cli_command command;
    const char *name, *operands, *help;
} cli_command_row;

extern const cli_command_row cli_commands[COMMAND_COUNT];

typedef enum {
    OPTION_OUTPUT,
    OPTION_FORCE,
    OPTION_NO_OUTPUT,
    OPTION_NO_FRAMES,
    OPTION_INIT,
    OPTION_TURTLES,
    OPTION_STEPS,
    OPTION_EVERY,
    OPTION_KEEP,
    OPTION_DEPTH,
    OPTION_ANGLE,
    OPTION_ENTRY,
    OPTION_VIEW,
    OPTION_DIALECT,
    OPTION_METHOD,
    OPTION_RANGE,
    OPTION_SUPPORT,
    OPTION_COUNT,
    OPTION_VARY,
    OPTION_TABLE,
    OPTION_CLASSES,
    OPTION_SPLIT,
    OPTION_MIN_VARIANCE,
    OPTION_MIN_FILL,
    OPTION_SEARCH,
    OPTION_MAPS,
    OPTION_CANDIDATE_POINTS,
    OPTION_ITERATIONS,
    OPTION_JITTER,
    OPTION_MIX,
    OPTION_GEOMETRY,
    OPTION_TRAJECTORIES,
    OPTION_POINTS,
    OPTION_IMAGE,
    OPTION_VIEWS,
    OPTION_PIXEL_SIZE,
    OPTION_VOXELS,
    OPTION_VOXEL_SIZE,
    OPTION_RADIUS,
    OPTION_NORMALIZE,
    OPTION_SAMPLE,
    OPTION_FORM,
    OPTION_PNG,
    OPTION_CAMERA,
    OPTION_COLOR,
    OPTION_LIGHT,
    OPTION_FRAME,
    OPTION_TRAILS,
    OPTION_SEED,
    OPTION_PRECISION,
    OPTION_STORE,
    OPTION_SET,
    OPTION_FIELDS,
    OPTION_PARTS,
    OPTION_BACKEND,
    OPTION_THREADS,
    OPTION_DIGEST,
    OPTION_SHARD,
    OPTION_RESUME,
    OPTION_CHECKPOINT,
    OPTION_COMPRESS,
    OPTION_COPY,
    OPTION_JSON,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTIONS_END
} cli_option;

typedef struct {
    const char *name, *value;
    char letter;
    unsigned commands;
    const char *help;
    unsigned kinds; /* of model that a run or a plan takes it for, or 0 for all */
} cli_option_row;

/* Among an option's commands: a dataset takes it as one of its settings, which the library reads. */
enum { AS_SETTING = 1 << COMMAND_COUNT };

extern const cli_option_row cli_options[OPTIONS_END];

/* For one command, or for all. */
void cli_print_help(FILE *out, cli_command command);

#endif

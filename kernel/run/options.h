/* Every option, as text and as a value. One table serves the command line, its help, man page and completion, Python,
 * and the settings that a C caller gives a dataset. To add an option, give it a member here and a row in
 * option_table.c. */
#ifndef BALE_RUN_OPTIONS_H
#define BALE_RUN_OPTIONS_H

#include "render/figure.h"
#include "render/image.h"
#include "render/voxels.h"

#include <bale/bale.h>

/* Both are bits, so that an option can name several. */
typedef enum {
    BALE_NO_COMMAND = 0,
    BALE_COMMAND_RUN = 1,
    BALE_COMMAND_PLAN = 2,
    BALE_COMMAND_INFO = 4,
    BALE_COMMAND_EXPORT = 8,
    BALE_COMMAND_ANGLES = 16,
    BALE_COMMAND_EXPAND = 32,
    BALE_COMMAND_VERIFY = 64,
    BALE_COMMAND_MERGE = 128,
    BALE_COMMAND_DATASET = 256,
    BALE_COMMAND_MEASURE = 512
} bale_command;
typedef enum { BALE_OF_SWARM = 1, BALE_OF_GRAMMAR = 2, BALE_OF_IFS = 4, BALE_OF_SEARCH = 8 } bale_model_kind;

enum {
    BALE_MODEL_COMMANDS =
        BALE_COMMAND_RUN | BALE_COMMAND_PLAN | BALE_COMMAND_EXPAND | BALE_COMMAND_DATASET | BALE_COMMAND_MEASURE,
    BALE_OF_ANY = 2 * BALE_OF_SEARCH - 1
};

enum { BALE_MOST_DENSITY = 1 << 20 };
enum { BALE_MAX_CLASSES = 1 << 24, BALE_MOST_SAMPLE_POINTS = 1 << 30, BALE_SPLITS = 3, BALE_SPLIT_PERIOD = 100 };

/* A parameter that is drawn from [low, high), or as a whole number from low to high. */
typedef struct {
    bale_parameter low;
    double high[3];
    bool is_whole;
} bale_variation;

typedef struct bale_option bale_option;

/* It may cut up the text and keep pointers into it. `value` is the option's member. */
typedef bale_status bale_option_reader(const bale_option *option, char *text, void *value);

enum {
    BALE_NOT_IN_RECIPE = 1, /* it does not shape a dataset's samples, or has an attribute of its own */
    BALE_OF_PICTURES = 2,
    BALE_OF_MESHES = 4, /* too */
    /* These only choose its heading in the help. */
    BALE_OF_SAMPLES = 8,
    BALE_OF_FORMS = 16,
    BALE_OF_MACHINES = 32
};

struct bale_option {
    const char *name, *value; /* as the help shows it, with | between choices; NULL for a flag */
    char letter;
    unsigned commands;
    unsigned runs;    /* the kinds of model whose run or plan takes it, or 0 for all */
    unsigned samples; /* if it is a dataset's setting, the kinds of model that take it there */
    unsigned traits;
    bale_option_reader *read;
    size_t offset;
    int64_t least, most; /* of a count; or `most` is how many numbers it has */
    const char *help;
};

/* Up to one with no name. Their order is that of the help, and of /bale/recipe, so it must not change. */
extern const bale_option bale_option_table[];

typedef struct {
    const bale_option *option;
    char *text; /* as it was given, and after that the copy that was read */
} bale_given_option;

typedef struct {
    bale_command command;
    const char *input; /* the first operand */
    /* From Python: a model's text, for which `input` is only a name, and arrays in place of the files that it names. */
    const char *text;
    const bale_model_data *data;
    size_t data_count;
    const char **operands;
    size_t operand_count;
    bale_model_kind kind;
    bale_given_option *given;
    size_t given_count;

    bale_run_options run; /* for every kind, where the option is the same */
    bale_grammar_options reading;
    bale_fractal_options fractal;
    bale_export_options export;
    bale_dataset_export samples;
    const char *png;
    double support[3];
    int64_t count, threads, density;
    bool growth, no_output, copy, quiet, json, help, version, completion;

    /* How a dataset's samples are drawn. */
    bale_variation *variations;
    size_t variation_count;
    const char *table;
    int64_t classes;           /* or 0 */
    double split[BALE_SPLITS]; /* percentages */
    double least_variance, least_fill;
    int dimensions; /* of a search */
    int64_t maps[2], iterations, candidate_points;
    double jitter, mix;

    const char *statistic, *format; /* to export */

    /* What is stored of each. */
    bool geometry, trajectories, surface, centerlines, partial_volume, flips;
    int64_t points;
    bale_image_spec image; /* with no width, if there is none */
    bale_voxel_grid grid;  /* likewise */
    bale_bounds window;
    double radius, clearance;
    bale_normalization normalization;
} bale_options;

bale_options bale_default_options(bale_command command);
void bale_options_free(bale_options *options);

/* Looks among all options, or only among a dataset's settings. If it returns NULL, *nearest is a name that may have
 * been meant, or NULL. */
const bale_option *bale_find_option(const char *name, size_t length, bool is_setting, const char **nearest);

/* The kinds of model, or of file, for which a command takes the option. */
unsigned bale_kinds_taking(const bale_option *option, bale_command command);

/* The text is NULL for a flag. */
bale_status bale_set_option(bale_options *options, const bale_option *option, const char *text);

/* After the last option. It finds any model's kind, and refuses options that do not apply to that. */
bale_status bale_complete_options(bale_options *options);

/* The options' model, from its file or its text. */
bale_status bale_load_model(const bale_options *options, bale_model **model);
bale_status bale_load_grammar(const bale_options *options, bale_grammar **grammar);

bool bale_is_given(const bale_options *options, const char *name);

static inline bool bale_is_picture_only(const bale_options *options) { return options->png && options->no_output; }

/* One that is given and only shapes a picture, or NULL. */
const char *bale_picture_option(const bale_options *options);

/* Refuses the options that shape what the output, by its format or its name, is not. */
bale_status bale_check_export_options(const bale_options *options);

#endif

/* A dataset's settings, read from text. The command and C callers give the same words. */
#ifndef BALE_SAMPLE_RECIPE_H
#define BALE_SAMPLE_RECIPE_H

#include "render/image.h"
#include "render/normalize.h"
#include "render/voxels.h"

#include <bale/sampler.h>

enum { BALE_MAX_CLASSES = 1 << 24, BALE_MOST_SAMPLE_POINTS = 1 << 30, BALE_SPLITS = 3, BALE_SPLIT_PERIOD = 100 };

/* Bits, so that a setting can name several. */
typedef enum { BALE_OF_SWARM = 1, BALE_OF_GRAMMAR = 2, BALE_OF_IFS = 4, BALE_OF_SEARCH = 8 } bale_source_kind;

/* A parameter that is drawn from [low, high), or as a whole number from low to high. */
typedef struct {
    bale_parameter low;
    double high[3];
    bool is_whole;
} bale_variation;

typedef struct {
    bale_source_kind kind;
    char *text;  /* the settings that shape the numbers, a line each and in a fixed order */
    char *words; /* which the names below point into */
    /* Of the model. */
    bale_swarm_options swarm; /* with the seed, the precision, the back end and the threads of any kind */
    bale_grammar_options reading;
    bale_fractal_options fractal;
    bale_parameter *parameters; /* which swarm.parameter_count counts */
    /* Of the draws. */
    bale_variation *variations;
    size_t variation_count;
    const char *table;
    int64_t classes;           /* or 0 */
    double split[BALE_SPLITS]; /* percentages */
    double least_variance, least_fill;
    /* Of an IFS. */
    int dimensions; /* of a search */
    int64_t fewest_maps, most_maps, iterations, candidate_points;
    double jitter, mix;
    /* Of the forms. */
    bool geometry, trajectories;
    const char **fields;
    size_t field_count;
    int64_t points;
    bale_image_form image; /* with no width, if there is none */
    bale_grid grid;        /* likewise */
    double radius;
    bale_normalization normalization;
} bale_recipe;

static inline bool bale_plays_chaos(const bale_recipe *recipe) { return recipe->kind >= BALE_OF_IFS; }

/* Free the recipe even if this fails. */
bale_status bale_read_recipe(const char *model_path, const char *const *settings, bale_recipe *recipe);
void bale_recipe_free(bale_recipe *recipe);

/* The values that only a recipe has. The first cuts up the text. */
bale_status bale_parse_variation(char *text, bale_variation *variation);
bale_status bale_parse_share(const char *option, const char *text, double *share);
bale_status bale_parse_split(const char *text, double percentages[BALE_SPLITS]);
bale_status bale_parse_normalization(const char *text, bale_normalization *how);

#endif

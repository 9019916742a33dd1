/* A sampler has all that is the same for every sample: a model, and a recipe, which is the options that shape samples.
 * An input is a parameter that differs between samples; --vary, --jitter and --table each add some.
 *
 * A draw is one try at a sample. Draw d of sample i has a seed that follows from the dataset's seed, i and d. Its
 * inputs and its figure come from that seed, and the sample is the first draw that no filter rejects. A searched class
 * is likewise the first of its candidates to pass. Changing how these seeds are made changes every dataset. */
#ifndef BALE_DATASET_SAMPLER_H
#define BALE_DATASET_SAMPLER_H

#include "base/share.h"
#include "base/tasks.h"
#include "base/text.h"
#include "ir/rule_program.h"
#include "lang/ifs/ifs.h"
#include "render/surface.h"
#include "run/options.h"
#include "simd/stream.h"
#include "store/output.h"
#include "swarm/faults.h"
#include "swarm/schedule.h"

/* Of the parameter, and of the table's column, that has a sample's class. */
#define BALE_CLASS_NAME "class"

typedef enum { BALE_KEY_OF_SAMPLES, BALE_KEY_OF_CLASSES, BALE_KEY_OF_SPLITS } bale_key_use;

/* A number or a vector that differs between samples: from a variation, or else from a table's columns. */
typedef struct {
    char *name;
    int width;
    bale_variation variation;
    const double *columns[3];
} bale_input;

typedef struct {
    bale_map maps[BALE_MAX_MAPS];
    size_t count;
    /* Of one that was found by a search. */
    uint64_t seed, rejections[BALE_REJECTION_COUNT];
} bale_class;

/* How many of a class's candidates failed, which is all that is needed to make it again. */
typedef struct {
    uint64_t is_found;
    uint64_t rejections[BALE_REJECTION_COUNT];
} bale_class_search;

/* What fills an array. `which` numbers its input or field, or is a statistic's first byte. */
typedef struct {
    unsigned content;
    size_t which;
} bale_array_source;

struct bale_sampler {
    bale_options recipe;   /* a copy, which points into the options that it was made from */
    bale_options settings; /* those, if the sampler has read them itself */
    char *recipe_text;
    /* One of these, or none for a search. */
    bale_model *model;
    bale_grammar *grammar;
    bale_ifs *ifs;
    bale_rule_program compiled; /* of the grammar */
    bale_source source;         /* only the model's name and text */
    char *input_hashes;         /* as /bale has them */

    uint64_t seed;
    bale_precision precision, store;
    bale_backend backend;
    int dimensions;
    bale_table table;
    const double *class_column, *split_column;
    /* For the splits. The arrays are by row of the table. */
    uint64_t *places;        /* among the rows of its class */
    uint64_t *strides;       /* that class's number of rows, raised until it is prime to 100 */
    size_t *first_equal_row; /* NULL unless a row's numbers alone decide its samples */
    bool has_duplicates;     /* different inputs or seeds give equal samples, so a split goes by the figure */
    bool are_all_alike;      /* as far as has been seen */
    bale_input *inputs;
    size_t input_count;
    bool prunes, counts_crossings;
    bool sets_class; /* the model has a parameter of that name */
    uint64_t class_count;
    bale_class_search *searches; /* by class, for a search */
    /* Of a swarm, with the model's own parameters. */
    bale_binding binding;
    size_t turtles, frames;
    bool follows_every_step; /* its paths do, and its statistics have only a first and a last frame */
    size_t statistic_frames, statistic_bytes, first_statistic_array;
    uint64_t steps;
    bale_field_source *fields;

    bale_array_info *arrays;
    bale_array_source *sources;
    size_t array_count;
};

/* What a run would have warned of. */
typedef struct {
    bale_faults of_swarms;
    uint64_t turtles;
    uint64_t coarse_samples; /* of an L-system, whose segments the precision does not resolve */
} bale_sample_faults;

static inline void bale_add_sample_faults(bale_sample_faults *faults, const bale_sample_faults *other)
{
    bale_add_faults(&faults->of_swarms, &other->of_swarms);
    faults->turtles += other->turtles;
    faults->coarse_samples += other->coarse_samples;
}

typedef struct {
    const bale_sampler *sampler;
    uint64_t index, seed;
    int64_t own_class, mixed_class;
    uint8_t split, flip;
    uint64_t rejections[BALE_REJECTION_COUNT];
    double (*values)[3]; /* by input */
    bale_figure figure;
    bale_figure own, mixed;      /* its parts; only a cloud may have points of another class, which are its last */
    char *fields;                /* each in turn, as [turtle][frame][width] */
    char *statistics;            /* each array in turn */
    void *resampled;             /* room for --points, if they are stored in another precision */
    bale_surface_point *surface; /* once they have been needed */
    bale_sample_faults *faults;  /* which it adds to, or NULL */
    uint64_t work;               /* points, and a share of the turtle-steps */
    bale_transform transform;
    bale_voxel_grid grid;
    bool is_followed; /* its swarm, for the present draw */
    bool has_grid;    /* it is placed when it is first needed */
} bale_sample;

static inline uint64_t bale_key_for(const bale_sampler *sampler, bale_key_use use, uint64_t number)
{
    return bale_branch_key(bale_branch_key(bale_branch_key(0, sampler->seed), use), number);
}

enum { BALE_FLIPS = 4 };

/* How many samples are made of one draw. They are of one class, and follow each other in it. */
static inline uint64_t bale_samples_per_draw(const bale_sampler *sampler)
{
    return sampler->recipe.flips ? BALE_FLIPS : 1;
}

/* The classes take turns at each row of a table, unless it has a column of them. */
static inline uint64_t bale_samples_per_row(const bale_sampler *sampler)
{
    return (sampler->class_column ? 1 : sampler->class_count) * bale_samples_per_draw(sampler);
}

static inline bool bale_plays_chaos(const bale_options *recipe) { return recipe->kind >= BALE_OF_IFS; }

/* bale_sampler_create, but for the search. With no options, it reads the path and the settings. It goes on as any
 * earlier run began. Free *sampler even if this fails. */
bale_status bale_sampler_begin(const bale_options *options, const char *model_path, const char *const *settings,
                               bale_earlier_run earlier, bale_sampler **sampler);

/* bale_sampler_create, from either. Any options must outlast the sampler. */
bale_status bale_sampler_make(const bale_options *options, const char *model_path, const char *const *settings,
                              bale_sampler **sampler);

/* These try a few samples, which do not depend on the count. The first is for a sampler with no precision yet. */
bale_status bale_choose_precision(bale_sampler *sampler);
bale_status bale_choose_splitting(bale_sampler *sampler);

/* As a run of the first sample would, if its widths show. */
void bale_warn_of_sample_widths(const bale_sampler *sampler, bale_warner warner);

/* Of its figure and its fields. */
uint64_t bale_hash_figure(const bale_sample *sample);

/* Finds the parameters that are varied, and reads any table. */
bale_status bale_bind_inputs(bale_sampler *sampler);
void bale_draw_inputs(bale_sample *sample, uint64_t draw);

/* NULL if there is none. */
bale_input *bale_find_input(const bale_sampler *sampler, const char *name);

/* Those that are set, then the inputs, then any class. There is room for bale_most_parameters. */
size_t bale_list_parameters(const bale_sample *sample, bale_parameter *parameters);
static inline size_t bale_most_parameters(const bale_sampler *sampler)
{
    return sampler->recipe.run.swarm.parameter_count + sampler->input_count + 1;
}

/* Numbers for each point, in a swarm's first so many fields. */
static inline size_t bale_width_of_fields(const bale_sampler *sampler, size_t count)
{
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width += (size_t)sampler->fields[i].width;
    return width;
}

/* Whether that name stands for an L-system's own depth or angle, since no #define has it. */
bool bale_names_key(const bale_sampler *sampler, const char *name, const char *key);

/* Finds the classes of a share that are still to be found, until the pause is due. It adds them to *found. */
bale_status bale_search_classes(const bale_sampler *sampler, bale_share share, int threads, bale_pause pause,
                                _Atomic uint64_t *found);
uint64_t bale_classes_found(const bale_sampler *sampler);

void bale_class_of(const bale_sampler *sampler, uint64_t number, bale_class *found);

/* A short game may not overflow even if its maps grow. So it also counts as diverging if it goes past so many times its
 * largest offset. A candidate is held closer, so that no class lies at the limit of its samples. */
#define BALE_REACH_OF_CANDIDATES 1e3
#define BALE_REACH_OF_SAMPLES 1e4

/* Plays the chaos game into a cloud that has been allocated, and finds its bounds. False if it diverges. */
bool bale_play_cloud(const bale_sampler *sampler, const bale_class *of, uint64_t seed, double reach,
                     bale_figure *cloud);

/* With no arrays yet. */
bale_figure bale_empty_figure(const bale_sampler *sampler);

/* For the sample's present draw. It has its bounds, unless *verdict becomes BALE_DIVERGED or BALE_EMPTY. */
bale_status bale_make_figure(bale_sample *sample, bale_rejection *verdict);

/* How many samples' swarms are worth following at once. If several cannot share lanes, this leaves them as they were.
 */
size_t bale_samples_per_ensemble(const bale_sampler *sampler);
bale_status bale_follow_swarms(bale_sample *samples, size_t count);

/* The L-system of the sample's present draw. The caller frees it. */
bale_status bale_make_fractal(const bale_sample *sample, bale_precision precision, bool may_estimate,
                              bale_fractal **fractal);

/* `faults` may be NULL. Free the sample even if this fails. */
bale_status bale_sample_make(const bale_sampler *sampler, uint64_t index, bale_sample_faults *faults,
                             bale_sample *sample);

/* The same in two stages, for consecutive samples: at most bale_samples_per_ensemble. They start as zeros. */
bale_status bale_samples_begin(const bale_sampler *sampler, uint64_t first, size_t count, bale_sample_faults *faults,
                               bale_sample *samples);
bale_status bale_sample_finish(bale_sample *sample);

/* Adds its number, seed and parameters to a failure's message. */
bale_status bale_name_sample(const bale_sample *sample, bale_status status);
void bale_sample_free(bale_sample *sample);

bale_status bale_list_arrays(bale_sampler *sampler);
bale_status bale_list_statistic_arrays(bale_sampler *sampler, const bale_accumulator_layout *layout);
bale_status bale_add_statistic_array(bale_sampler *sampler, bale_array_info info, const char *ending);
/* For a swarm that stands at that frame of its statistics, or at its end. */
bale_status bale_keep_statistics(bale_sample *sample, bale_swarm *swarm, size_t frame);
size_t bale_array_size(const bale_sample *sample, size_t array);
bale_status bale_fill_array(bale_sample *sample, size_t array, void *out);

#define BALE_ACCEPTED BALE_REJECTION_COUNT

/* For a figure whose bounds have been found. */
bale_status bale_filter(const bale_options *recipe, const bale_figure *figure, bale_rejection *verdict);

/* "3 diverged, 997 failed --min-variance" */
bale_phrase bale_rejections_text(const uint64_t rejections[BALE_REJECTION_COUNT]);
uint64_t bale_rejections_in_all(const uint64_t rejections[BALE_REJECTION_COUNT]);

#endif

/* Files written in the current folder and synced: a million walkers with a frame at every step, a dragon, a stochastic
 * tree, tracks of one turtle each, and a dataset in the manner of PC-FractalDB, with its search. An item is a byte. */
#include "harness.h"
#include "jobs.h"

#include <bale/bale.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TURTLES = 1000000, STEPS = 60, TURTLE_BYTES_PER_FRAME = 24, TURTLE_BYTES_ONCE = 16 };
enum { DRAGON_DEPTH = 27, MEGABYTE = 1000000 };
enum { TREE_DEPTH = 25, TREE_SEGMENT_BYTES = 29 };
enum { TRACKS = 10000, TRACK_STEPS = 1000 };
enum { CLOUDS = 100000, CLOUD_BYTES = 10000 * 12 };

static const char path[] = "bale_bench_output.vtkhdf";

static double size_of_file(void)
{
    struct stat file;
    return stat(path, &file) == 0 ? (double)file.st_size : 0;
}

static int remove_entry(const char *name, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(name);
}

void remove_outputs(void)
{
    unlink(path);
    nftw(OUTPUT_FOLDER, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    sync();
}

static double write_plainly(const void *megabytes)
{
    static char block[MEGABYTE];
    memset(block, 'b', sizeof block);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool done = descriptor >= 0;
    for (int i = 0; done && i < *(const int *)megabytes; i++)
        done = write(descriptor, block, sizeof block) == sizeof block;
    done = done && fsync(descriptor) == 0;
    if (!done)
        perror(path);
    if (descriptor >= 0)
        close(descriptor);
    return done ? size_of_file() : 0;
}

static double write_swarm(const void *threads)
{
    bale_run_options options = bale_run_defaults();
    options.swarm.turtles = TURTLES;
    options.swarm.steps = STEPS;
    options.swarm.every = 1;
    options.swarm.precision = BALE_F32;
    options.swarm.threads = *(const int *)threads;
    options.output = path;
    bale_model *model = NULL;
    const bool done =
        bale_model_compile("step { lt uniform(-30, 30); ut uniform(-30, 30); fd 1 }", "walk", &model) == BALE_OK &&
        bale_run(model, &options, NULL) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return done ? size_of_file() : 0;
}

/* It frees the grammar. */
static double write_fractal(bale_status status, bale_grammar *grammar, int depth, int threads)
{
    bale_fractal_run_options options = bale_fractal_run_defaults();
    options.fractal.depth = depth;
    options.fractal.precision = BALE_F32;
    options.fractal.threads = threads;
    options.output = path;
    const bool done = status == BALE_OK && bale_fractal_run(grammar, &options, NULL) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", bale_message());
    bale_grammar_free(grammar);
    return done ? size_of_file() : 0;
}

static double write_dragon(const void *threads)
{
    bale_grammar *grammar = NULL;
    const bale_status status = compile_lsystem(&dragon, &grammar);
    return write_fractal(status, grammar, DRAGON_DEPTH, *(const int *)threads);
}

static double write_tree(const void *threads)
{
    bale_grammar *grammar = NULL;
    const bale_status status = bale_grammar_load(MODEL_FOLDER "/tree.l", NULL, &grammar);
    return write_fractal(status, grammar, TREE_DEPTH, *(const int *)threads);
}

static double write_dataset(const char *model, const char *const *settings, int64_t count, int threads)
{
    const bale_dataset_options options = {model, settings, count, .folder = OUTPUT_FOLDER, .threads = threads};
    bale_dataset_result result;
    if (bale_dataset_run(&options, &result) == BALE_OK)
        return result.file_size;
    fprintf(stderr, "%s\n", bale_message());
    return 0;
}

static double write_clouds(const void *threads)
{
    const char *const settings[] = {
        "search=3d", "classes=1000", "points=10000", "min-variance=0.05", "mix=0.2", "normalize=range", NULL};
    return write_dataset(NULL, settings, CLOUDS, *(const int *)threads);
}

/* A swarm stores a heading beside each position, so in f32 it stores as much as the dataset does in f64. */
static double write_tracks_as_swarm(const void *unused)
{
    (void)unused;
    bale_run_options options = bale_run_defaults();
    options.swarm.turtles = TRACKS;
    options.swarm.steps = TRACK_STEPS;
    options.swarm.every = options.swarm.threads = 1;
    options.swarm.store = BALE_F32;
    options.output = path;
    bale_model *model = NULL;
    const bool done =
        bale_model_load(MODEL_FOLDER "/track.turtle", &model) == BALE_OK && bale_run(model, &options, NULL) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return done ? size_of_file() : 0;
}

static double write_tracks(const void *variation)
{
    return write_dataset(MODEL_FOLDER "/track.turtle", (const char *[]){variation, NULL}, TRACKS, 1);
}

static void add_output_job(const char *job, double (*write_file)(const void *threads), const int *megabytes)
{
    static const int all = 0;
    static const int one = 1;
    bench_add(job, "plain_write", (bench_work){.run = write_plainly, .tidy = remove_outputs, .context = megabytes});
    bench_add(job, "all_threads", (bench_work){.run = write_file, .tidy = remove_outputs, .context = &all});
    bench_add(job, "one_thread", (bench_work){.run = write_file, .tidy = remove_outputs, .context = &one});
}

void add_output_jobs(void)
{
    static const int swarm = ((STEPS + 1) * TURTLE_BYTES_PER_FRAME + TURTLE_BYTES_ONCE) * (TURTLES / MEGABYTE);
    static const int curve = (1 << DRAGON_DEPTH) * 3 / (MEGABYTE / (int)sizeof(float));
    static const int tree = (1 << TREE_DEPTH) * TREE_SEGMENT_BYTES / MEGABYTE;
    static const int clouds = (int)((int64_t)CLOUDS * CLOUD_BYTES / MEGABYTE);
    add_output_job("output", write_swarm, &swarm);
    add_output_job("dragon_file", write_dragon, &curve);
    add_output_job("tree_file", write_tree, &tree);
    bench_add("tracks_file", "one_swarm", (bench_work){.run = write_tracks_as_swarm, .tidy = remove_outputs});
    bench_add("tracks_file", "dataset", (bench_work){.run = write_tracks, .tidy = remove_outputs});
    bench_add("tracks_file", "dataset_varied",
              (bench_work){.run = write_tracks, .tidy = remove_outputs, .context = "vary=wobble=5:40"});
    add_output_job("clouds_file", write_clouds, &clouds);
}

/* A million walkers with a frame at every step, written in the current folder and synced. An item is a byte. */
#include "harness.h"
#include "jobs.h"

#include <bale/bale.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TURTLES = 1000000, STEPS = 60, TURTLE_BYTES_PER_FRAME = 24, TURTLE_BYTES_ONCE = 16 };

static const char path[] = "bale_bench_output.vtkhdf";

static double size_of_file(void)
{
    struct stat file;
    return stat(path, &file) == 0 ? (double)file.st_size : 0;
}

static void remove_file(void)
{
    unlink(path);
    sync();
}

static double write_plainly(const void *unused)
{
    (void)unused;
    static char block[TURTLES];
    memset(block, 'b', sizeof block);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool done = descriptor >= 0;
    for (int i = 0; done && i < (STEPS + 1) * TURTLE_BYTES_PER_FRAME + TURTLE_BYTES_ONCE; i++)
        done = write(descriptor, block, sizeof block) == sizeof block;
    done = done && fsync(descriptor) == 0;
    if (!done)
        perror(path);
    if (descriptor >= 0)
        close(descriptor);
    return done ? size_of_file() : 0;
}

static double write_with_bale(const void *threads)
{
    bale_run_options options = bale_run_defaults();
    options.swarm.turtles = TURTLES;
    options.swarm.steps = STEPS;
    options.swarm.every = 1;
    options.swarm.threads = *(const int *)threads;
    options.output = path;
    bale_model *model = NULL;
    const bool done =
        bale_model_load(MODEL_FOLDER "/walk.turtle", &model) == BALE_OK && bale_run(model, &options, NULL) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return done ? size_of_file() : 0;
}

void add_output_job(void)
{
    static const int all = 0;
    static const int one = 1;
    bench_add("output", "plain_write", (bench_work){write_plainly, remove_file, NULL});
    bench_add("output", "all_threads", (bench_work){write_with_bale, remove_file, &all});
    bench_add("output", "one_thread", (bench_work){write_with_bale, remove_file, &one});
}

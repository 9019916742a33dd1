/* Makes each of bale's allocations fail in turn. The linker sends them here, and leaves those of other libraries alone.
 * Work must then fail with a message, or give what it gives unharmed. Under the sanitizers it must not leak either. */
#include "sample_data.h"
#include "support.h"

#include <errno.h>
#include <unistd.h>

static uint64_t allocations, doomed;

static bool is_doomed(void)
{
    if (++allocations == doomed)
        errno = ENOMEM;
    return allocations == doomed;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names
#define WRAP(type, name, failure, parameters, arguments) \
    type __real_##name parameters; \
    type __wrap_##name parameters; \
    type __wrap_##name parameters { return is_doomed() ? failure : __real_##name arguments; }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *block, size_t size), (block, size))
WRAP(void *, reallocarray, NULL, (void *block, size_t count, size_t size), (block, count, size))
WRAP(int, posix_memalign, ENOMEM, (void **block, size_t alignment, size_t size), (block, alignment, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t length), (text, length))
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list arguments), (text, format, arguments))
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

static const char swarm[] = "turtles 40\nsteps 3\nparam rate = 2\nvar speed = uniform(1, rate)\ntally hits = 0, 9, 3\n"
                            "wall box(vec(-2, -2, -2), vec(2, 2, 2)) wrap { add hits, speed }\n"
                            "obstacle hull(vec(1, 1, 1), vec(2, 1, 1), vec(1, 2, 1), vec(1, 1, 2)) stop\n"
                            "mean far = length(pos)\nstep { lt normal(0, 30); if speed > 1.5 { fd speed } }\n";

static const char world[] =
    "turtles 9\nsteps 2\nevery log 2\ntable t = \"numbers\"\ngrid g = \"flow\"\ndef f(a) = 0.1 * a\n"
    "wall mesh(\"room\") bounce { add hits, pos, t.t[1] }\nobstacle spheres(\"balls\") bounce\n"
    "obstacle cylinders(\"straws\") bounce\ntally hits = cells(box(vec(-2, -2, -2), vec(2, 2, 2)), 3, 3, 3)\n"
    "mean m[k < 2] = f(k)\nstart { goto random_point(free) }\nstep { advect g; move random_direction() }\n";

static bale_status run_swarm(const char *text, const char *output, bale_job_options job, bale_backend backend,
                             uint64_t *digest)
{
    bale_run_options options = bale_run_defaults();
    options.swarm.threads = 1;
    options.swarm.backend = backend;
    options.output = output;
    options.force = options.digest = true;
    options.job = job;
    bale_model *model = NULL;
    bale_result result = {.digest = 0};
    BALE_TRY(text == world ? compile_with_sample_data(text, "m", &model) : bale_model_compile(text, "m", &model));
    const bale_status status = bale_run(model, &options, &result);
    bale_model_free(model);
    *digest = result.digest;
    return status;
}

static bale_status store_swarm(const void *backend, uint64_t *digest)
{
    return run_swarm(swarm, "m.vtkhdf", (bale_job_options){.compress = true}, *(const bale_backend *)backend, digest);
}

static bale_status store_world(const void *unused, uint64_t *digest)
{
    (void)unused;
    const bale_export_options options = {.force = true, .threads = 1, .walls = true};
    BALE_TRY(run_swarm(world, "m.vtkhdf", (bale_job_options){0}, BALE_BACKEND_AUTO, digest));
    BALE_TRY(bale_file_export_ply("m.vtkhdf", "m.ply", &options));
    return bale_file_export_volume("m.vtkhdf", "hits", "v.vtkhdf", &options);
}

static bale_status run_grammar(const char *text, const char *output, bale_job_options job, uint64_t *digest)
{
    bale_fractal_run_options options = bale_fractal_run_defaults();
    options.fractal.threads = 1;
    options.fractal.depth = 3;
    options.fields = (const char *[]){"parent"};
    options.field_count = 1;
    options.output = output;
    options.force = options.digest = true;
    options.job = job;
    bale_grammar *grammar = NULL;
    bale_fractal_result result = {.digest = 0};
    BALE_TRY(bale_grammar_compile(text, "m", NULL, &grammar));
    const bale_status status = bale_fractal_run(grammar, &options, &result);
    bale_grammar_free(grammar);
    *digest = result.digest;
    return status;
}

static const char *const grammars[] = {
    "#define B(x) [+x]\naxiom: A\nA --> F B(A) [{.+f.-f.}];A\n",
    "#define W 0.5\naxiom: A(1)\nA(s) : s > W --> !(s)F[+(ran(40))A(s*0.9)]{.f.}A(s)\n",
    "ignore: +\naxiom: FA\nF < A --> F[+FA]%A\n", "koch {\nangle 6\naxiom F\nF=F+F--@2F\n}\n"};

static bale_status store_fractal(const void *text, uint64_t *digest)
{
    return run_grammar(text, "m.vtkhdf", (bale_job_options){0}, digest);
}

/* A growth in a window with less detail, its frames and its box counts, and a density. */
static bale_status store_selections(const void *text, uint64_t *digest)
{
    bale_fractal_run_options options = bale_fractal_run_defaults();
    options.fractal = (bale_fractal_options){2, .threads = 1, .has_window = true, {-9, 9, 0, 9, -9, 9}, 0.5};
    options.output = "m.vtkhdf";
    options.force = options.growth = true;
    const bale_export_options picture = {true, .width = 8, .threads = 1, .all_frames = true};
    bale_grammar *grammar = NULL;
    bale_density_result result = {.digest = 0};
    bale_status status = bale_grammar_compile(text, "m", NULL, &grammar);
    status = status ? status : bale_fractal_run(grammar, &options, NULL);
    status = status ? status : bale_file_export_png("m.vtkhdf", "m.png", &picture);
    status = status ? status : bale_file_measure("m.vtkhdf", &picture, &(bale_measurement){0});
    status = status
                 ? status
                 : bale_density_run(
                       &(bale_density_options){grammar, NULL, options.fractal, .voxels = 4, "d.vtkhdf", true}, &result);
    status = status ? status
                    : bale_file_export_png("d.vtkhdf", "d.png", &(bale_export_options){true, .width = 8, .threads = 1});
    bale_grammar_free(grammar);
    *digest = result.digest;
    return status;
}

static bale_status store_dataset(const void *settings, uint64_t *digest)
{
    const char *const *words = settings;
    bale_dataset_result result = {.digest = 0};
    BALE_TRY(bale_dataset_run(&(bale_dataset_options){words[0], words + 1, 3, 2, "d", .force = true, .threads = 1},
                              &result));
    *digest = result.digest;
    BALE_TRY(bale_dataset_export_sheet("d/dataset.h5", "d.png", &(bale_dataset_export){.force = true}));
    return bale_dataset_export_tables("d/dataset.h5", "d.csv", &(bale_dataset_export){.force = true});
}

static bale_status use_shards(const void *is_swarm, uint64_t *digest)
{
    const bale_export_options options = {.force = true, .trails = is_swarm ? 2 : 0, .width = 8, .threads = 1};
    const char *const shards[] = {"0.vtkhdf", "1.vtkhdf"};
    BALE_TRY(bale_file_merge(shards, 2, "m.vtkhdf", &(bale_merge_options){.force = true}));
    BALE_TRY(bale_file_merge(shards, 2, "copy.vtkhdf", &(bale_merge_options){.force = true, .copy = true}));
    BALE_TRY(bale_file_export_png("m.vtkhdf", "m.png", &options));
    BALE_TRY(bale_file_export_view("m.vtkhdf", "m.hdf", true));
    BALE_TRY(is_swarm ? bale_file_export_trails("m.vtkhdf", "t.hdf", &options) : BALE_OK);
    BALE_TRY(is_swarm ? bale_file_export_statistics("m.vtkhdf", "m.csv", true, NULL, NULL) : BALE_OK);
    return bale_file_verify("copy.vtkhdf", digest);
}

static void starve(bale_status (*work)(const void *context, uint64_t *digest), const void *context)
{
    uint64_t wanted = 0;
    allocations = doomed = 0;
    assert_ok(work(context, &wanted));
    const uint64_t count = allocations;
    const uint64_t stride = getenv("BALE_EXHAUSTIVE") ? 1 : (count / rounds(48)) | 1;
    for (doomed = 1; doomed <= count; doomed += stride) {
        uint64_t digest = 0;
        allocations = 0;
        bale_set_message("%s", "");
        const bale_status status = work(context, &digest);
        if (status == BALE_OK ? digest != wanted : !strstr(bale_message(), "memory"))
            fail_msg("allocation %d of %d: %s", (int)doomed, (int)count, status ? bale_message() : "a wrong digest");
    }
    doomed = 0;
}

static void runs_survive(void **state)
{
    (void)state;
    starve(store_swarm, &(bale_backend){BALE_BACKEND_AUTO});
    starve(store_swarm, &(bale_backend){BALE_BACKEND_REFERENCE});
    starve(store_selections, "axiom: FA\nA --> F[+A]{.f+f}-A\n");
    starve(store_world, NULL);
    for (size_t i = 0; i < BALE_COUNT_OF(grammars); i++)
        starve(store_fractal, grammars[i]);
}

static void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bale_status steer_swarm(const void *unused, uint64_t *digest)
{
    (void)unused;
    bale_swarm_options options = bale_swarm_defaults();
    options.threads = 1;
    bale_model *model = NULL;
    bale_swarm *turtles = NULL;
    bale_status status = bale_model_compile(swarm, "m", &model);
    status = status == BALE_OK ? bale_swarm_create(model, &options, &turtles) : status;
    status = status == BALE_OK ? bale_swarm_set(turtles, &(bale_parameter){"rate", 1, {3}}, 1) : status;
    status = status == BALE_OK ? bale_swarm_step(turtles, 2) : status;
    status = status == BALE_OK ? bale_swarm_save(turtles, "m.vtkhdf", NULL, 0, true) : status;
    bale_swarm_free(turtles);
    bale_model_free(model);
    return status == BALE_OK ? bale_file_verify("m.vtkhdf", digest) : status;
}

static bale_status run_kernel(const void *unused, uint64_t *digest)
{
    (void)unused;
    double x[] = {1, 2};
    bale_kernel *kernel = NULL;
    bale_status status = bale_kernel_create("table t = [k]\nx += t[0]", "k", BALE_NATIVE_OFF, &kernel);
    for (int k = 1; status == BALE_OK && k < 3; k++) {
        const bale_argument arguments[] = {bale_number_argument("x", bale_f64(x)),
                                           bale_number_argument("k", bale_same(k))};
        status = bale_kernel_bind(kernel, (bale_batch){.count = 2}, arguments, 2);
        status = status == BALE_OK ? bale_kernel_run(kernel) : status;
    }
    bale_kernel_free(kernel);
    *digest = (uint64_t)x[1];
    return status;
}

static void callers_loops_survive(void **state)
{
    (void)state;
    starve(steer_swarm, NULL);
    starve(run_kernel, NULL);
}

static void datasets_survive(void **state)
{
    (void)state;
    save("m.l", grammars[1]);
    save("rows.csv", "W,class\n0.5,0\n0.6,1\n");
    save("m.ifs", "a { .5 0 0 .5 0 1 1\n.5 0 0 .5 1 0 1 }");
    starve(store_dataset, (const char *[]){"m.l", "depth=2", "table=rows.csv", "geometry", "voxels=4", NULL});
    starve(store_dataset, (const char *[]){"m.ifs", "points=9", "jitter=0.1", NULL});
    starve(store_dataset, (const char *[]){NULL, "search=2d", "classes=2", "iterations=9", "image=4", "mix=0.3", NULL});
}

static void merging_and_exporting_survive(void **state)
{
    (void)state;
    uint64_t digest = 0;
    for (int i = 0; i < 2; i++)
        assert_ok(run_swarm(swarm, i ? "1.vtkhdf" : "0.vtkhdf", (bale_job_options){i, .shard_count = 2},
                            BALE_BACKEND_AUTO, &digest));
    starve(use_shards, swarm);
    assert_true(remove("m.vtkhdf") == 0);
    for (int i = 0; i < 2; i++)
        assert_ok(
            run_grammar(grammars[0], i ? "1.vtkhdf" : "0.vtkhdf", (bale_job_options){i, .shard_count = 2}, &digest));
    starve(use_shards, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_survive), cmocka_unit_test(datasets_survive),
                                       cmocka_unit_test(callers_loops_survive),
                                       cmocka_unit_test(merging_and_exporting_survive)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}

/* libFuzzer's entry to every parser. BALE_PARSER names one, and scripts/fuzz runs each in a scratch folder. What is
 * accepted is also used a little, since a checker's faults show only then. */
#include "base/hash.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "lang/ifs/ifs.h"
#include "store/output.h"
#include "table/table.h"

#include <bale/bale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *save(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
    return path;
}

static void read_swarm(char *text, size_t size)
{
    bale_swarm_options options = bale_swarm_defaults();
    options.turtles = 3;
    options.threads = 1;
    options.backend = size % 2 ? BALE_BACKEND_REFERENCE : BALE_BACKEND_AUTO;
    bale_model *model = NULL;
    bale_swarm *swarm = NULL;
    const bool may_take_for_ever = strcasestr(text, "repeat") || strcasestr(text, "while");
    if (bale_model_compile(text, "m", &model) == BALE_OK && !may_take_for_ever &&
        bale_swarm_create(model, &options, &swarm) == BALE_OK)
        bale_swarm_step(swarm, 2);
    bale_swarm_free(swarm);
    bale_model_free(model);
}

static void read_mesh(char *text, size_t size)
{
    save("m.ply", text, size);
    read_swarm((char[]){"var within = inside(mesh(\"m.ply\"), random_direction())"}, size);
    read_swarm((char[]){"wall mesh(\"m.ply\") pass\nstep { move 9 * random_direction() }"}, size);
}

static bale_status drop(void *context, const bale_piece *piece)
{
    (void)context, (void)piece;
    return BALE_OK;
}

static void read_grammar(const char *text, bale_grammar_options reading)
{
    enum { MOST_DRAWN = 10000 };
    bale_fractal_options options = bale_fractal_defaults();
    options.depth = 2;
    options.threads = 1;
    options.may_estimate = true;
    bale_grammar *grammar = NULL;
    bale_fractal *fractal = NULL;
    if (bale_grammar_compile(text, "m", &reading, &grammar) == BALE_OK &&
        bale_fractal_create(grammar, &options, &fractal) == BALE_OK &&
        bale_fractal_plan_of(fractal)->points + bale_fractal_plan_of(fractal)->polygons < MOST_DRAWN)
        bale_fractal_draw(fractal, &(bale_fractal_sink){.take = drop, .index = true, .parent = true});
    bale_fractal_free(fractal);
    bale_grammar_free(grammar);
}

/* What follows a NUL is its view file. */
static void read_cpfg(char *text, size_t size)
{
    const size_t length = strlen(text);
    read_grammar(
        text, (bale_grammar_options){.view = length < size ? save("m.v", text + length + 1, size - length - 1) : NULL});
}

static void read_functions(char *text, size_t size)
{
    char model[] =
        "function set: m.fset\nderivation length: 3\naxiom: A(0.5)\nA(x) --> F(func(1, x))A(func(2 * x, x))\n";
    save("m.fset", text, size);
    read_grammar(model, (bale_grammar_options){0});
}

static void read_surface(char *text, size_t size)
{
    save("m.s", text, size);
    read_grammar("surface: s m.s 2\naxiom: ~sF~s(2)\n", (bale_grammar_options){0});
}

static void read_logo(char *text, size_t size)
{
    (void)size;
    read_grammar(text, (bale_grammar_options){.dialect = BALE_DIALECT_LOGO});
}

static void read_fractint(char *text, size_t size)
{
    read_grammar(text, (bale_grammar_options){BALE_DIALECT_FRACTINT, .entry = size % 4 ? NULL : "koch"});
}

static void read_maps(const char *path)
{
    bale_swarm_options options = bale_swarm_defaults();
    options.turtles = 1;
    options.threads = 1;
    bale_ifs *ifs = NULL;
    if (bale_ifs_load_all(path, &(bale_grammar_options){0}, &ifs) == BALE_OK)
        bale_ifs_fill(ifs, &options, (float[3]){0});
    bale_ifs_free(ifs);
}

static void read_collection(char *text, size_t size) { read_maps(save("m.ifs", text, size)); }

static void read_sampler(const char *model, const char *const *settings)
{
    bale_sampler *sampler = NULL;
    bale_sampler_create(model, settings, &sampler);
    bale_sampler_free(sampler);
}

static const char *save_model(void)
{
    static const char text[] =
        "param rate = 1\nparam wind = vec(0, 0, 0)\nparam class = 0\nvar speed = 1\nstep { fd speed }";
    return save("m.turtle", text, strlen(text));
}

/* As maps, as points, as a model's table and set, as a dataset's parameters and as starts. */
static void read_table(char *text, size_t size)
{
    const char *path = save("m.csv", text, size);
    read_maps(path);
    bale_points points = {0};
    bale_read_points(path, &points);
    free((void *)points.rows);
    read_swarm((char[]){"table t = \"m.csv\"\nstep { fd t[rows(t) - 1, 0] }"}, size);
    read_swarm((char[]){"wall cylinders(\"m.csv\") pass\nstep { fd 9 }"}, size);
    read_sampler(save_model(), (const char *[]){"table=m.csv", NULL});
    bale_run_options options = bale_run_defaults();
    options.init = path;
    options.swarm.threads = 1;
    bale_model *model = NULL;
    if (bale_model_load("m.turtle", &model) == BALE_OK)
        bale_run(model, &options, NULL);
    bale_model_free(model);
}

/* A word to a line. A dataset's settings then go to the library. */
static void read_command(char *text, size_t size)
{
    char *words[64] = {"bale"};
    int count = 1;
    for (char *rest = text; rest && count + 1 < (int)BALE_COUNT_OF(words);)
        words[count++] = strsep(&rest, "\n");
    bale_options arguments;
    if (cli_parse(count, words, &arguments) == BALE_OK && arguments.command == BALE_COMMAND_DATASET) {
        char *settings[BALE_COUNT_OF(words)] = {NULL};
        for (size_t i = 0, kept = 0; i < arguments.given_count && kept + 1 < BALE_COUNT_OF(settings); i++) {
            const bale_given_option *given = &arguments.given[i];
            if (given->option->samples)
                settings[kept++] =
                    bale_format("%s%s%s", given->option->name, given->option->value ? "=" : "", given->text);
        }
        read_sampler(size % 2 ? save_model() : save("m.csv", "1,0,0,1,0,0,1", 13), (const char *const *)settings);
        for (size_t i = 0; i < BALE_COUNT_OF(settings); i++)
            free(settings[i]);
    }
    bale_options_free(&arguments);
}

/* Up to the run's own state, which only its checksum guards. That is mended here, or nothing would get past it. */
static void read_checkpoint(char *bytes, size_t size)
{
    if (size < sizeof(uint64_t))
        return;
    const uint64_t sum = bale_hash_bytes(bytes, size - sizeof sum, 0);
    memcpy(bytes + size - sizeof sum, &sum, sizeof sum);
    save("m.partial.checkpoint", bytes, size);
    save("m.partial.vtkhdf", "m", 1);
    bale_output output = {"m.vtkhdf", "m.turtle", "model\0step { }\n\0seed\0000\0", .resume = true};
    bale_output_claim(&output);
    bale_output_end(&output, BALE_EFILE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct {
        const char *name;
        void (*read)(char *text, size_t size);
    } parsers[] = {{"swarm", read_swarm},     {"cpfg", read_cpfg},
                   {"logo", read_logo},       {"fractint", read_fractint},
                   {"ifs", read_collection},  {"table", read_table},
                   {"command", read_command}, {"checkpoint", read_checkpoint},
                   {"mesh", read_mesh},       {"functions", read_functions},
                   {"surface", read_surface}};
    const char *name = getenv("BALE_PARSER");
    char *text = calloc(size + 1, 1);
    if (!name || !text)
        abort();
    memcpy(text, bytes, size);
    for (size_t i = 0; i < BALE_COUNT_OF(parsers); i++)
        if (strcmp(parsers[i].name, name) == 0)
            parsers[i].read(text, size);
    free(text);
    return 0;
}

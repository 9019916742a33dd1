#include "cli/arguments.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/values.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    OPTION_OUTPUT,
    OPTION_FORCE,
    OPTION_NO_OUTPUT,
    /* Only for swarms. */
    OPTION_NO_FRAMES,
    OPTION_INIT,
    OPTION_TURTLES,
    OPTION_STEPS,
    OPTION_EVERY,
    OPTION_KEEP,
    /* Only for fractals. */
    OPTION_DEPTH,
    OPTION_ANGLE,
    OPTION_ENTRY,
    OPTION_VIEW,
    OPTION_DIALECT,
    OPTION_METHOD,
    OPTION_RANGE,
    OPTION_SUPPORT,
    /* For both. */
    OPTION_SEED,
    OPTION_PRECISION,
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
    OPTION_COUNT
} option_name;

enum {
    MODEL_COMMANDS = COMMAND_RUN | COMMAND_PLAN,
    GRAMMAR_COMMANDS = MODEL_COMMANDS | COMMAND_EXPAND,
    WRITING_COMMANDS = MODEL_COMMANDS | COMMAND_EXPORT | COMMAND_MERGE,
    ALL_COMMANDS = WRITING_COMMANDS | COMMAND_INFO | COMMAND_VERIFY | COMMAND_ANGLES | COMMAND_EXPAND
};

static const struct {
    const char *name, *value;
    char letter;
    unsigned commands;
    const char *help;
} options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "FILE", 'o', WRITING_COMMANDS,
                       "where to write (for a run: the model's name + .vtkhdf)"},
    [OPTION_FORCE] = {"force", NULL, 0, WRITING_COMMANDS, "replace a file that exists"},
    [OPTION_NO_OUTPUT] = {"no-output", NULL, 0, MODEL_COMMANDS, "do all the work, and store nothing"},
    [OPTION_NO_FRAMES] = {"no-frames", NULL, 0, MODEL_COMMANDS, "store only statistics, in little memory"},
    [OPTION_INIT] = {"init", "FILE", 0, MODEL_COMMANDS, "start from CSV, HDF5 columns, or an earlier output"},
    [OPTION_TURTLES] = {"turtles", "N", 0, MODEL_COMMANDS, "how many turtles; counts may be written as 1e6"},
    [OPTION_STEPS] = {"steps", "N", 0, MODEL_COMMANDS, "how many steps"},
    [OPTION_EVERY] = {"every", "K", 0, MODEL_COMMANDS, "store a frame every K steps, and the last"},
    [OPTION_DEPTH] = {"depth", "N", 'n', GRAMMAR_COMMANDS, "how often an L-system is rewritten"},
    [OPTION_ANGLE] = {"angle", "DEGREES", 0, MODEL_COMMANDS, "its turns"},
    [OPTION_ENTRY] = {"entry", "NAME", 0, GRAMMAR_COMMANDS,
                      "which of a Fractint collection; without it they are listed"},
    [OPTION_VIEW] = {"view", "FILE", 0, GRAMMAR_COMMANDS, "a cpfg view file (the model's name with .v)"},
    [OPTION_DIALECT] = {"dialect", "NAME", 0, GRAMMAR_COMMANDS, "cpfg, fractint or logo, if the text does not show it"},
    [OPTION_METHOD] = {"method", "NAME", 0, GRAMMAR_COMMANDS, "instancing, batches or string, in place of the fastest"},
    [OPTION_RANGE] = {"range", "A:B", 0, MODEL_COMMANDS, "draw only segments A to B - 1"},
    [OPTION_SUPPORT] = {"support", "X,Y,Z", 0, COMMAND_PLAN, "show a fractal's farthest point in that direction"},
    [OPTION_SEED] = {"seed", "S", 0, GRAMMAR_COMMANDS, "the seed of all random draws"},
    [OPTION_PRECISION] = {"precision", "P", 0, MODEL_COMMANDS, "f32 or f64"},
    [OPTION_SET] = {"set", "NAME=VALUE", 0, GRAMMAR_COMMANDS, "set a param or a #define; NAME=1,2,3 for a vector"},
    [OPTION_FIELDS] = {"fields", "A,B", 0, MODEL_COMMANDS, "also store vars, up, stopped, ...; or index, parent"},
    [OPTION_KEEP] = {"keep", "N", 0, MODEL_COMMANDS, "store only the first N turtles"},
    [OPTION_PARTS] = {"parts", "P", 0, MODEL_COMMANDS, "divide the output for a parallel ParaView"},
    [OPTION_BACKEND] = {"backend", "NAME", 0, MODEL_COMMANDS, "auto, portable, avx2, avx512, neon or reference"},
    [OPTION_THREADS] = {"threads", "N", 0, MODEL_COMMANDS, "how many threads (OMP_NUM_THREADS, or every core)"},
    [OPTION_DIGEST] = {"digest", NULL, 0, MODEL_COMMANDS, "print a digest of the numbers, with --no-output too"},
    [OPTION_SHARD] = {"shard", "I/N", 0, MODEL_COMMANDS, "do share I of N, from 0, for bale merge"},
    [OPTION_RESUME] = {"resume", NULL, 0, MODEL_COMMANDS, "go on from the checkpoint, if there is one"},
    [OPTION_CHECKPOINT] = {"checkpoint", "SECS", 0, MODEL_COMMANDS, "how often to make one (every minute)"},
    [OPTION_COMPRESS] = {"compress", NULL, 0, MODEL_COMMANDS | COMMAND_MERGE, "shuffle and deflate the data"},
    [OPTION_COPY] = {"copy", NULL, 0, COMMAND_MERGE, "copy the shards' data, so that the file stands alone"},
    [OPTION_JSON] = {"json", NULL, 0, ALL_COMMANDS & ~COMMAND_EXPAND, "print one JSON object on standard output"},
    [OPTION_QUIET] = {"quiet", NULL, 'q', ALL_COMMANDS, "no progress or summary; warnings and errors stay"},
    [OPTION_HELP] = {"help", NULL, 'h', ALL_COMMANDS, "show this help"},
    [OPTION_VERSION] = {"version", NULL, 0, ALL_COMMANDS, "show the version"},
};

static const struct {
    cli_command command;
    const char *name, *operands, *help;
} commands[] = {
    {COMMAND_RUN, "run", "MODEL", "run a model, and write a file that ParaView and h5py read"},
    {COMMAND_PLAN, "plan", "MODEL", "show a run's counts, file size and memory, without running"},
    {COMMAND_EXPAND, "expand", "MODEL.l", "print an L-system's string"},
    {COMMAND_INFO, "info", "FILE", "show what a file holds and how it was made"},
    {COMMAND_VERIFY, "verify", "FILE", "check that it and its shards are whole, and print its digest"},
    {COMMAND_MERGE, "merge", "-o OUT SHARD...", "make one file over the shards of a run"},
    {COMMAND_EXPORT, "export", "FILE -o OUT", "write its statistics (.csv), or a view for ParaView 5.11 (.hdf)"},
    {COMMAND_ANGLES, "angles", "POINTS.csv", "print the roll, bend and length of each link of a chain"},
};

void cli_print_help(FILE *out, cli_command command)
{
    fputs("bale moves millions of independent 3D turtles (MODEL.turtle), and draws L-systems (MODEL.l).\n\nUsage:\n",
          out);
    for (size_t i = 0; i < BALE_COUNT_OF(commands); i++)
        if (!command || command == commands[i].command)
            fprintf(out, "  bale %s %-*s %s\n", commands[i].name, 23 - (int)strlen(commands[i].name),
                    commands[i].operands, commands[i].help);
    fputs("\nOptions:\n", out);
    for (option_name i = 0; i < OPTION_COUNT; i++) {
        const char letter[] = {'-', options[i].letter, ',', '\0'};
        if (!command || (command & options[i].commands))
            fprintf(out, "  %3s --%s %-*s %s\n", options[i].letter ? letter : "", options[i].name,
                    15 - (int)strlen(options[i].name), options[i].value ? options[i].value : "", options[i].help);
    }
    fputs("\nThe exit status is 0 on success, 1 for a failure, 2 for bad usage, and 75 for a run that was stopped\nby "
          "a signal and can be resumed.\n",
          out);
}

static bale_status add_parameter(cli_arguments *arguments, char *text)
{
    bale_swarm_options *swarm = &arguments->run.swarm;
    bale_parameter *parameters = bale_grow(arguments->parameters, swarm->parameter_count, sizeof *parameters);
    if (!parameters)
        return bale_out_of_memory();
    swarm->parameters = arguments->parameters = parameters;
    return cli_read_parameter(text, &parameters[swarm->parameter_count++]);
}

static bale_status add_fields(cli_arguments *arguments, char *list)
{
    char *rest = NULL;
    for (const char *name = strtok_r(list, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
        const char **fields = bale_grow((void *)arguments->fields, arguments->run.field_count, sizeof *fields);
        if (!fields)
            return bale_out_of_memory();
        arguments->run.fields = arguments->fields = fields;
        fields[arguments->run.field_count++] = name;
    }
    return BALE_OK;
}

static bale_status apply(cli_arguments *arguments, option_name option, char *value)
{
    const char *name = options[option].name;
    bale_run_options *run = &arguments->run;
    int64_t threads = 0;
    switch (option) {
    case OPTION_TURTLES: return cli_read_count(name, value, 1, INT64_MAX, &run->swarm.turtles);
    case OPTION_STEPS: return cli_read_count(name, value, 0, INT64_MAX, &run->swarm.steps);
    case OPTION_EVERY: return cli_read_count(name, value, 1, INT64_MAX, &run->swarm.every);
    case OPTION_KEEP: return cli_read_count(name, value, 1, INT64_MAX, &run->keep);
    case OPTION_DEPTH: return cli_read_count(name, value, 0, INT64_MAX, &arguments->fractal.depth);
    case OPTION_ANGLE:
        arguments->fractal.has_angle = true;
        return cli_read_numbers(name, value, 1, &arguments->fractal.angle);
    case OPTION_SUPPORT: arguments->has_support = true; return cli_read_numbers(name, value, 3, arguments->support);
    case OPTION_RANGE: return cli_read_range(value, &arguments->fractal);
    case OPTION_DIALECT: return cli_read_dialect(value, &arguments->grammar.dialect);
    case OPTION_METHOD: return cli_read_method(value, &arguments->fractal.method);
    case OPTION_ENTRY: arguments->grammar.entry = value; break;
    case OPTION_VIEW: arguments->grammar.view = value; break;
    case OPTION_PARTS: return cli_read_count(name, value, 1, INT64_MAX, &run->parts);
    case OPTION_PRECISION: return cli_read_precision(value, &run->swarm.precision);
    case OPTION_BACKEND: return cli_read_backend(value, &run->swarm.backend);
    case OPTION_SET: return add_parameter(arguments, value);
    case OPTION_FIELDS: return add_fields(arguments, value);
    case OPTION_SEED: run->swarm.has_seed = true; return cli_read_whole(name, value, 0, UINT64_MAX, &run->swarm.seed);
    case OPTION_THREADS:
        BALE_TRY(cli_read_count(name, value, 1, INT32_MAX, &threads));
        run->swarm.threads = (int)threads;
        break;
    case OPTION_SHARD: return cli_read_shard(value, &run->job);
    case OPTION_CHECKPOINT: return cli_read_seconds(name, value, &run->job.checkpoint_seconds);
    case OPTION_RESUME: run->job.resume = true; break;
    case OPTION_COMPRESS: run->job.compress = true; break;
    case OPTION_COPY: arguments->copy = true; break;
    case OPTION_OUTPUT: run->output = value; break;
    case OPTION_INIT: run->init = value; break;
    case OPTION_NO_FRAMES: run->no_frames = true; break;
    case OPTION_FORCE: run->force = true; break;
    case OPTION_DIGEST: run->digest = true; break;
    case OPTION_NO_OUTPUT: arguments->no_output = true; break;
    case OPTION_JSON: arguments->json = true; break;
    case OPTION_QUIET: arguments->quiet = true; break;
    case OPTION_HELP: arguments->help = true; break;
    default: arguments->version = true; break;
    }
    return BALE_OK;
}

static bale_status unknown_option(const char *given)
{
    const char *name = given + strspn(given, "-");
    bale_spelling spelling = bale_spelling_of(name, strcspn(name, "="));
    for (option_name i = 0; i < OPTION_COUNT; i++)
        bale_spelling_offer(&spelling, options[i].name);
    if (!spelling.nearest)
        return bale_fail(BALE_EARGUMENT, "unknown option '%s'", given);
    return bale_fail(BALE_EARGUMENT, "unknown option '%s'; did you mean '--%s'?", given, spelling.nearest);
}

static bale_status take_command(cli_arguments *arguments, const char *word)
{
    bale_spelling spelling = bale_spelling_of(word, strlen(word));
    for (size_t i = 0; i < BALE_COUNT_OF(commands); i++) {
        if (strcmp(word, commands[i].name) == 0)
            arguments->command = commands[i].command;
        bale_spelling_offer(&spelling, commands[i].name);
    }
    arguments->help |= strcmp(word, "help") == 0;
    if (arguments->command || arguments->help)
        return BALE_OK;
    if (strchr(word, '.'))
        return bale_fail(BALE_EARGUMENT, "a command must come before '%s', as in: bale run %s", word, word);
    return bale_fail(BALE_EARGUMENT, "unknown command '%s'%s", word, bale_spelling_hint(&spelling).text);
}

static bale_status take_operand(cli_arguments *arguments, const char *word)
{
    if (!arguments->command)
        return take_command(arguments, word);
    if (arguments->input && arguments->command != COMMAND_MERGE)
        return bale_fail(BALE_EARGUMENT, "unexpected '%s' after '%s'; the output follows -o", word, arguments->input);
    BALE_APPEND(arguments->operands, arguments->operand_count, word);
    arguments->input = *arguments->operands;
    return BALE_OK;
}

static option_name option_for(int code)
{
    option_name option = 0;
    while (option < OPTION_COUNT && code != options[option].letter && code != UINT8_MAX + (int)option)
        option++;
    return option;
}

static bale_status read_words(int argc, char **argv, cli_arguments *arguments, uint64_t *given)
{
    struct option table[OPTION_COUNT + 1] = {{0}};
    for (option_name i = 0; i < OPTION_COUNT; i++)
        table[i] = (struct option){options[i].name, options[i].value != NULL, NULL, UINT8_MAX + (int)i};
    for (;;) {
        const char *word = argv[optind];
        const int code = getopt_long(argc, argv, "-:o:n:qh", table, NULL);
        if (code == -1)
            break;
        if (code == 1) {
            BALE_TRY(take_operand(arguments, optarg));
            continue;
        }
        if (code == ':')
            return bale_fail(BALE_EARGUMENT, "%s needs a value", word);
        /* An abbreviation that works today would stop working when an option is added. */
        const option_name option = option_for(code);
        if (option == OPTION_COUNT || (code >= UINT8_MAX && strcspn(word + 2, "=") != strlen(options[option].name)))
            return unknown_option(word);
        *given |= UINT64_C(1) << option;
        BALE_TRY(apply(arguments, option, optarg));
    }
    for (; optind < argc; optind++)
        BALE_TRY(take_operand(arguments, argv[optind]));
    return BALE_OK;
}

/* By the name of the file. Any other name is taken as a swarm's, unless an option shows that it is not. */
static bale_status choose_kind(cli_arguments *arguments, uint64_t given)
{
    const uint64_t swarm_only = (UINT64_C(1) << OPTION_DEPTH) - (UINT64_C(1) << OPTION_NO_FRAMES);
    const uint64_t fractal_only = (UINT64_C(1) << OPTION_SEED) - (UINT64_C(1) << OPTION_DEPTH);
    const char *input = arguments->input;
    const bool shown = (given & fractal_only) || arguments->command == COMMAND_EXPAND;
    arguments->is_fractal =
        bale_ends_with(input, ".l") || bale_ends_with(input, ".L") || (shown && !bale_ends_with(input, ".turtle"));
    const uint64_t misplaced = given & (arguments->is_fractal ? swarm_only : fractal_only);
    if (misplaced)
        return bale_fail(BALE_EARGUMENT, "--%s does not apply to %s", options[__builtin_ctzll(misplaced)].name,
                         arguments->is_fractal ? "an L-system" : "a swarm");
    if (arguments->command == COMMAND_EXPAND && !arguments->is_fractal)
        return bale_fail(BALE_EARGUMENT, "only an L-system has a string to expand");
    return BALE_OK;
}

bale_status cli_parse(int argc, char **argv, cli_arguments *arguments)
{
    *arguments = (cli_arguments){.run = bale_run_defaults(), .fractal = bale_fractal_defaults()};
    uint64_t given = 0;
    BALE_TRY(read_words(argc, argv, arguments, &given));
    if (arguments->help || arguments->version)
        return BALE_OK;
    if (!arguments->command)
        return bale_fail(BALE_EARGUMENT,
                         "a command is missing: run, plan, expand, info, verify, merge, export or angles");
    for (option_name i = 0; i < OPTION_COUNT; i++)
        if ((given >> i & 1) && !(options[i].commands & arguments->command))
            return bale_fail(BALE_EARGUMENT, "--%s does not apply to this command", options[i].name);
    if (!arguments->input)
        return bale_fail(BALE_EARGUMENT, "the %s is missing", arguments->command & GRAMMAR_COMMANDS ? "model" : "file");
    return arguments->command & GRAMMAR_COMMANDS ? choose_kind(arguments, given) : BALE_OK;
}

void cli_free(cli_arguments *arguments)
{
    free(arguments->parameters);
    free((void *)arguments->fields);
    free((void *)arguments->operands);
}

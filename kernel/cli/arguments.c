#include "cli/arguments.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/values.h"
#include "model/grammar.h"
#include "model/ifs.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static bale_status add_parameter(cli_arguments *arguments, char *text)
{
    bale_swarm_options *swarm = &arguments->run.swarm;
    bale_parameter *parameters = bale_grow(arguments->parameters, swarm->parameter_count, sizeof *parameters);
    if (!parameters)
        return bale_out_of_memory();
    swarm->parameters = arguments->parameters = parameters;
    return bale_parse_parameter(text, &parameters[swarm->parameter_count++]);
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

/* The command may be still to come, so each is kept in case it is `dataset`. */
static bale_status keep_setting(cli_arguments *arguments, cli_option option, const char *value)
{
    BALE_APPEND(arguments->settings, arguments->setting_count, NULL);
    char **setting = &arguments->settings[arguments->setting_count - 2];
    *setting = bale_format("%s%s%s", cli_options[option].name, value ? "=" : "", value ? value : "");
    return *setting ? BALE_OK : bale_out_of_memory();
}

static bale_status apply(cli_arguments *arguments, cli_option option, char *value)
{
    const char *name = cli_options[option].name;
    bale_run_options *run = &arguments->run;
    int64_t threads = 0;
    switch (option) {
    case OPTION_TURTLES:
    case OPTION_POINTS: return bale_parse_count(name, value, 1, INT64_MAX, &run->swarm.turtles);
    case OPTION_COUNT: return bale_parse_count(name, value, 1, INT64_MAX, &arguments->count);
    case OPTION_SAMPLE:
        arguments->samples.has_first = true;
        return bale_parse_whole(name, value, 0, INT64_MAX, &arguments->samples.first);
    case OPTION_FORM: arguments->samples.form = value; break;
    case OPTION_PNG: arguments->png = value; break;
    case OPTION_IMAGE: return cli_read_picture_size(value, &arguments->export);
    case OPTION_RADIUS: return bale_parse_sizes(name, value, 1, &arguments->export.radius);
    case OPTION_CAMERA: return cli_read_camera(value, &arguments->export);
    case OPTION_COLOR: arguments->export.color = value; break;
    case OPTION_LIGHT: arguments->export.light = true; break;
    case OPTION_FRAME: return cli_read_frame(value, &arguments->export);
    case OPTION_TRAILS: return bale_parse_count(name, value, 1, INT64_MAX, &arguments->export.trails);
    case OPTION_STEPS: return bale_parse_count(name, value, 0, INT64_MAX, &run->swarm.steps);
    case OPTION_EVERY: return bale_parse_count(name, value, 1, INT64_MAX, &run->swarm.every);
    case OPTION_KEEP: return bale_parse_count(name, value, 1, INT64_MAX, &run->keep);
    case OPTION_DEPTH: return bale_parse_count(name, value, 0, INT64_MAX, &arguments->fractal.depth);
    case OPTION_ANGLE:
        arguments->fractal.has_angle = true;
        return bale_parse_numbers(name, value, 1, &arguments->fractal.angle);
    case OPTION_SUPPORT: arguments->has_support = true; return bale_parse_numbers(name, value, 3, arguments->support);
    case OPTION_RANGE: return cli_read_range(value, &arguments->fractal);
    case OPTION_DIALECT: return bale_parse_dialect(value, &arguments->grammar.dialect);
    case OPTION_METHOD: return bale_parse_method(value, &arguments->fractal.method);
    case OPTION_ENTRY: arguments->grammar.entry = value; break;
    case OPTION_VIEW: arguments->grammar.view = value; break;
    case OPTION_PARTS: return bale_parse_count(name, value, 1, INT64_MAX, &run->parts);
    case OPTION_PRECISION: return bale_parse_precision(name, value, &run->swarm.precision);
    case OPTION_STORE: return bale_parse_precision(name, value, &run->swarm.store);
    case OPTION_BACKEND: return bale_parse_backend(value, &run->swarm.backend);
    case OPTION_SET: return add_parameter(arguments, value);
    case OPTION_FIELDS: return add_fields(arguments, value);
    case OPTION_SEED: run->swarm.has_seed = true; return bale_parse_whole(name, value, 0, UINT64_MAX, &run->swarm.seed);
    case OPTION_THREADS:
        BALE_TRY(bale_parse_count(name, value, 1, INT32_MAX, &threads));
        run->swarm.threads = arguments->export.threads = (int)threads;
        break;
    case OPTION_SHARD: return cli_read_shard(value, &run->job);
    case OPTION_CHECKPOINT: return cli_read_seconds(name, value, &run->job.checkpoint_seconds);
    case OPTION_RESUME: run->job.resume = true; break;
    case OPTION_COMPRESS: run->job.compress = true; break;
    case OPTION_COPY: arguments->copy = true; break;
    case OPTION_OUTPUT: run->output = value; break;
    case OPTION_INIT: run->init = value; break;
    case OPTION_NO_FRAMES: run->no_frames = true; break;
    case OPTION_FORCE: run->force = arguments->export.force = true; break;
    case OPTION_DIGEST: run->digest = true; break;
    case OPTION_NO_OUTPUT: arguments->no_output = true; break;
    case OPTION_JSON: arguments->json = true; break;
    case OPTION_QUIET: arguments->quiet = true; break;
    case OPTION_HELP: arguments->help = true; break;
    case OPTION_VERSION: arguments->version = true; break;
    default: break; /* only a setting */
    }
    return BALE_OK;
}

static bale_status unknown_option(const char *given)
{
    const char *name = given + strspn(given, "-");
    bale_spelling spelling = bale_spelling_of(name, strcspn(name, "="));
    for (cli_option i = 0; i < OPTIONS_END; i++)
        bale_spelling_offer(&spelling, cli_options[i].name);
    if (!spelling.nearest)
        return bale_fail(BALE_EARGUMENT, "unknown option '%s'", given);
    return bale_fail(BALE_EARGUMENT, "unknown option '%s'; did you mean '--%s'?", given, spelling.nearest);
}

static bale_status take_command(cli_arguments *arguments, const char *word)
{
    bale_spelling spelling = bale_spelling_of(word, strlen(word));
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(word, cli_commands[i].name) == 0)
            arguments->command = cli_commands[i].command;
        bale_spelling_offer(&spelling, cli_commands[i].name);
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

static cli_option option_for(int code)
{
    cli_option option = 0;
    while (option < OPTIONS_END && code != cli_options[option].letter && code != UINT8_MAX + (int)option)
        option++;
    return option;
}

static bale_status read_words(int argc, char **argv, cli_arguments *arguments, bool *given)
{
    struct option table[OPTIONS_END + 1] = {{0}};
    for (cli_option i = 0; i < OPTIONS_END; i++)
        table[i] = (struct option){cli_options[i].name, cli_options[i].value != NULL, NULL, UINT8_MAX + (int)i};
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
        const cli_option option = option_for(code);
        if (option == OPTIONS_END || (code >= UINT8_MAX && strcspn(word + 2, "=") != strlen(cli_options[option].name)))
            return unknown_option(word);
        given[option] = true;
        if (cli_options[option].commands & AS_SETTING)
            BALE_TRY(keep_setting(arguments, option, cli_options[option].value ? optarg : NULL));
        BALE_TRY(apply(arguments, option, optarg));
    }
    for (; optind < argc; optind++)
        BALE_TRY(take_operand(arguments, argv[optind]));
    return BALE_OK;
}

static bale_status choose_kind(cli_arguments *arguments, const bool *given)
{
    static const char *const names[] = {
        [KIND_SWARM] = "a swarm", [KIND_GRAMMAR] = "an L-system", [KIND_IFS] = "an IFS"};
    bool shows_grammar = arguments->command == COMMAND_EXPAND;
    for (cli_option i = 0; i < OPTIONS_END; i++)
        shows_grammar |= given[i] && (cli_options[i].kinds & (KIND_SWARM | KIND_GRAMMAR)) == KIND_GRAMMAR;
    arguments->kind = bale_is_grammar_path(arguments->input, shows_grammar) ? KIND_GRAMMAR : KIND_SWARM;
    if (bale_is_ifs_path(arguments->input))
        arguments->kind = KIND_IFS;
    for (cli_option i = 0; i < OPTIONS_END; i++)
        if (given[i] && cli_options[i].kinds && !(cli_options[i].kinds & arguments->kind))
            return bale_fail(BALE_EARGUMENT, "--%s does not apply to %s", cli_options[i].name, names[arguments->kind]);
    if (arguments->command == COMMAND_EXPAND && arguments->kind != KIND_GRAMMAR)
        return bale_fail(BALE_EARGUMENT, "only an L-system has a string to expand");
    return BALE_OK;
}

bale_status cli_parse(int argc, char **argv, cli_arguments *arguments)
{
    *arguments = (cli_arguments){.run = bale_run_defaults(), .fractal = bale_fractal_defaults()};
    bool given[OPTIONS_END] = {false};
    BALE_APPEND(arguments->settings, arguments->setting_count, NULL);
    BALE_TRY(read_words(argc, argv, arguments, given));
    if (arguments->help || arguments->version)
        return BALE_OK;
    if (!arguments->command)
        return bale_fail(BALE_EARGUMENT,
                         "a command is missing: run, plan, expand, dataset, info, verify, merge, export or angles");
    for (cli_option i = 0; i < OPTIONS_END; i++)
        if (given[i] && !(cli_options[i].commands & arguments->command))
            return bale_fail(BALE_EARGUMENT, "--%s does not apply to this command%s", cli_options[i].name,
                             i == OPTION_PNG && arguments->command == COMMAND_EXPORT ? "; give the name to -o" : "");
    static const cli_option looks[] = {OPTION_IMAGE, OPTION_RADIUS, OPTION_CAMERA, OPTION_COLOR, OPTION_LIGHT};
    for (size_t i = 0; i < BALE_COUNT_OF(looks); i++)
        if (given[looks[i]])
            arguments->look_option = cli_options[looks[i]].name;
    const bool takes_model = arguments->command & (COMMAND_RUN | COMMAND_PLAN | COMMAND_EXPAND);
    if (!arguments->input && arguments->command != COMMAND_DATASET)
        return bale_fail(BALE_EARGUMENT, "the %s is missing", takes_model ? "model" : "file");
    return takes_model ? choose_kind(arguments, given) : BALE_OK;
}

void cli_free(cli_arguments *arguments)
{
    for (size_t i = 0; i < arguments->setting_count; i++)
        free(arguments->settings[i]);
    free((void *)arguments->settings);
    free(arguments->parameters);
    free((void *)arguments->fields);
    free((void *)arguments->operands);
}

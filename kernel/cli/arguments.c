#include "cli/commands.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static bale_status take_command(bale_options *options, const char *word)
{
    bale_spelling spelling = bale_spelling_of(word, strlen(word));
    for (size_t i = 0; cli_commands[i].name; i++) {
        if (strcmp(word, cli_commands[i].name) == 0)
            options->command = cli_commands[i].command;
        bale_spelling_offer(&spelling, cli_commands[i].name);
    }
    options->help |= strcmp(word, "help") == 0;
    if (options->command || options->help)
        return BALE_OK;
    if (strchr(word, '.'))
        return bale_fail(BALE_EARGUMENT, "a command must come before '%s', as in: bale run %s", word, word);
    return bale_fail(BALE_EARGUMENT, "unknown command '%s'%s", word, bale_spelling_hint(&spelling).text);
}

static bale_status take_operand(bale_options *options, const char *word)
{
    if (!options->command)
        return take_command(options, word);
    if (options->input && options->command != BALE_COMMAND_MERGE)
        return bale_fail(BALE_EARGUMENT, "unexpected '%s' after '%s'; the output follows -o", word, options->input);
    BALE_APPEND(options->operands, options->operand_count, word);
    options->input = *options->operands;
    return BALE_OK;
}

static bale_status refuse_option(const char *word)
{
    const char *name = word + strspn(word, "-");
    const char *nearest = NULL;
    const bale_option *meant = bale_find_option(name, strcspn(name, "="), false, &nearest);
    if (!meant && !nearest)
        return bale_fail(BALE_EARGUMENT, "unknown option '%s'", word);
    return bale_fail(BALE_EARGUMENT, "unknown option '%s'; did you mean '--%s'?", word, meant ? meant->name : nearest);
}

/* With no value attached, one that needs a value moves *word on to it. */
static bale_status take_value(bale_options *options, const bale_option *option, const char *attached, char ***word)
{
    const char *given = **word;
    const char *value = option->value && !attached ? *++*word : attached;
    if (!option->value != !value)
        return bale_fail(BALE_EARGUMENT, value ? "%s: this option takes no value" : "%s needs a value", given);
    return bale_set_option(options, option, value);
}

/* --name, --name=value or --name value; or letters, as in -qn5 or -n 5. An abbreviation is refused, since it would stop
 * working when an option is added. */
static bale_status take_option(bale_options *options, char ***word)
{
    const char *given = **word;
    if (given[1] == '-') {
        const char *end = given + strcspn(given, "=");
        const bale_option *option =
            bale_find_option(given + 2, (size_t)(end - given - 2), false, &(const char *){NULL});
        return option ? take_value(options, option, *end ? end + 1 : NULL, word) : refuse_option(given);
    }
    for (const char *letter = given + 1; *letter; letter++) {
        const bale_option *option = bale_option_table;
        while (option->name && option->letter != *letter)
            option++;
        if (!option->name)
            return refuse_option(given);
        if (option->value)
            return take_value(options, option, letter[1] ? letter + 1 : NULL, word);
        BALE_TRY(bale_set_option(options, option, NULL));
    }
    return BALE_OK;
}

static bale_status refuse_for_command(const bale_option *option, bale_command command)
{
    if (strcmp(option->name, "png") == 0 && command == BALE_COMMAND_EXPORT)
        return bale_fail(BALE_EARGUMENT, "--png does not apply to this command; give the name to -o");
    const cli_command_row *taker = cli_commands;
    while (!(option->commands & taker->command))
        taker++;
    return bale_fail(BALE_EARGUMENT, "--%s does not apply to this command; bale %s has it", option->name, taker->name);
}

bale_status cli_parse(int argc, char **argv, bale_options *options)
{
    *options = bale_default_options(BALE_NO_COMMAND);
    bool has_options = true;
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (has_options && strcmp(*word, "--") == 0)
            has_options = false;
        else
            BALE_TRY(has_options && **word == '-' && (*word)[1] ? take_option(options, &word)
                                                                : take_operand(options, *word));
    }
    if (cli_only_asks(options))
        return BALE_OK;
    if (!options->command)
        return bale_fail(
            BALE_EARGUMENT,
            "a command is missing: run, plan, expand, dataset, measure, info, verify, merge, export or angles");
    for (size_t i = 0; i < options->given_count; i++) {
        const bale_option *option = options->given[i].option;
        if (!(option->commands & options->command))
            return refuse_for_command(option, options->command);
    }
    const bool takes_model =
        options->command & (BALE_COMMAND_RUN | BALE_COMMAND_PLAN | BALE_COMMAND_EXPAND | BALE_COMMAND_MEASURE);
    if (!options->input && options->command != BALE_COMMAND_DATASET)
        return bale_fail(BALE_EARGUMENT, "the %s is missing", takes_model ? "model" : "file");
    BALE_TRY(bale_complete_options(options));
    if (options->command == BALE_COMMAND_EXPAND && options->kind != BALE_OF_GRAMMAR)
        return bale_fail(BALE_EARGUMENT, "only an L-system has a string to expand");
    return BALE_OK;
}

/* Loads a grammar: finds its dialect and calls that reader, which fills the grammar's arrays through this file. */
#include "lang/lsystem/grammar.h"

#include "base/memory.h"
#include "base/paths.h"
#include "lang/excerpt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bale_status bale_grammar_add_module(bale_grammar *grammar, const char *name, bale_meaning meaning, bale_span at)
{
    enum { MOST_LETTERS = 1000 };
    uint32_t letter = 0;
    while (letter < grammar->letter_count &&
           (strcmp(grammar->letters[letter].name, name) != 0 || grammar->letters[letter].meaning != meaning))
        letter++;
    if (letter == MOST_LETTERS)
        return bale_source_fail(&grammar->source, at, "a model may have at most %d different symbols", MOST_LETTERS);
    if (letter == grammar->letter_count) {
        bale_letter added = {.meaning = meaning};
        snprintf(added.name, sizeof added.name, "%s", name);
        BALE_APPEND(grammar->letters, grammar->letter_count, added);
    }
    const bale_range none = {grammar->argument_count, grammar->argument_count};
    BALE_APPEND(grammar->modules, grammar->module_count,
                ((bale_module){.letter = letter, .at = at, .arguments = none}));
    return BALE_OK;
}

bale_status bale_grammar_add_argument(bale_grammar *grammar, bale_expression argument)
{
    BALE_APPEND(grammar->arguments, grammar->argument_count, argument);
    grammar->modules[grammar->module_count - 1].arguments.end++;
    return BALE_OK;
}

bale_status bale_grammar_add_node(bale_grammar *grammar, bale_node node)
{
    enum { MOST_NODES = 1 << 22 };
    if (grammar->node_count == MOST_NODES)
        return bale_fail(BALE_EMODEL, "%s:1:1: error: a model may have at most %d numbers, names and operators",
                         grammar->source.name, MOST_NODES);
    node.is_random = bale_word_draws(node.word);
    node.is_rounded = node.word == BALE_WORD_NAME && node.site != BALE_NAME_OF_DEFINE;
    for (size_t i = 0; i < bale_word_arity(node.word); i++) {
        bale_node *argument = &grammar->nodes[node.arguments[i]];
        node.is_random |= argument->is_random;
        node.is_rounded |= argument->is_rounded;
        argument->is_compared |= bale_word_compares(node.word);
    }
    node.varies = node.is_random || node.is_rounded;
    node.pi_power = bale_pi_power(&node, grammar->nodes);
    node.type = 'n';
    node.width = BALE_NUMBER;
    BALE_APPEND(grammar->nodes, grammar->node_count, node);
    return BALE_OK;
}

bale_status bale_grammar_add_rule(bale_grammar *grammar, bale_rule rule)
{
    if (grammar->rule_count == BALE_MAX_RULES)
        return bale_source_fail(&grammar->source, rule.at, "a model may have at most %d rules", BALE_MAX_RULES);
    BALE_APPEND(grammar->rules, grammar->rule_count, rule);
    return BALE_OK;
}

/* `known` holds one more than the number of each signature that has been met. */
static bale_status number_signatures(bale_grammar *grammar, uint32_t (*known)[BALE_MAX_PARAMETERS + 1])
{
    for (uint32_t i = 0; i < grammar->module_count; i++) {
        bale_module *module = &grammar->modules[i];
        const bale_signature signature = {module->letter, bale_count_of(module->arguments)};
        if (!known[signature.letter][signature.arity]) {
            BALE_APPEND(grammar->signatures, grammar->signature_count, signature);
            known[signature.letter][signature.arity] = grammar->signature_count;
        }
        module->signature = known[signature.letter][signature.arity] - 1;
    }
    return BALE_OK;
}

bale_status bale_grammar_find_signatures(bale_grammar *grammar)
{
    uint32_t(*known)[BALE_MAX_PARAMETERS + 1] = calloc(grammar->letter_count + 1, sizeof *known);
    const bale_status status = known ? number_signatures(grammar, known) : bale_out_of_memory();
    free(known);
    return status;
}

void bale_grammar_free(bale_grammar *grammar)
{
    if (!grammar)
        return;
    for (uint32_t i = 0; i < grammar->define_count; i++)
        free(grammar->defines[i].name);
    for (uint32_t i = 0; i < grammar->letter_count; i++)
        free(grammar->letters[i].surface.vertices);
    bale_model_free(grammar->wall);
    free(grammar->inputs);
    free(grammar->defines);
    free(grammar->assignments);
    free(grammar->table);
    free(grammar->view_with_functions);
    free(grammar->rules);
    free(grammar->nodes);
    free(grammar->arguments);
    free(grammar->modules);
    free(grammar->signatures);
    free(grammar->letters);
    free(grammar->entry);
    bale_source_free(&grammar->view);
    bale_source_free(&grammar->source);
    free(grammar);
}

const char *bale_grammar_warning(const bale_grammar *grammar, size_t index)
{
    return grammar && index < grammar->source.warning_count ? grammar->source.warnings[index] : NULL;
}

void bale_warn_of_default_angle(const bale_grammar *grammar, bale_warner warner)
{
    if (grammar->bare_turn.length == 0)
        return;
    bale_source_describe(&grammar->source, grammar->bare_turn, "warning",
                         "nothing sets the angle, so this turns by 45 degrees; add a line such as  angle: 90");
    bale_emit_warning(warner);
}

const char *bale_dialect_name(bale_dialect dialect)
{
    static const char *const names[] = {"auto", "cpfg", "fractint", "logo"};
    return (size_t)dialect < BALE_COUNT_OF(names) ? names[dialect] : NULL;
}

/* What follows a word that starts a line, after any blanks; or NULL. */
static const char *after_word(const char *line, const char *word)
{
    line += strspn(line, " \t");
    if (strnlen(line, strlen(word)) < strlen(word) || !bale_same_word(line, strlen(word), word))
        return NULL;
    return line + strlen(word) + strspn(line + strlen(word), " \t");
}

static bale_status named_dialect(const bale_source *source, const char *name, bale_dialect *dialect)
{
    name += strspn(name, " \t");
    const bale_span at = {(uint32_t)(name - source->text), (uint32_t)strcspn(name, " \t\n/;")};
    for (*dialect = BALE_DIALECT_CPFG; bale_dialect_name(*dialect); ++*dialect)
        if (bale_same_word(name, at.length, bale_dialect_name(*dialect)))
            return BALE_OK;
    return bale_source_fail(source, at, "the dialect '%.*s' is not one of cpfg, fractint and logo",
                            BALE_SPAN_TEXT(source, at));
}

/* Fractint's axiom takes no colon, and stands in braces. */
static bale_status find_dialect(const bale_source *source, bale_dialect *dialect)
{
    bool braces = false;
    *dialect = BALE_DIALECT_AUTO;
    for (const char *line = source->text; *line; line = bale_next_line(line)) {
        const char *name = after_word(line + (*line == ';'), "dialect");
        if (name && *name == ':')
            return named_dialect(source, name + 1, dialect);
        const size_t brace = strcspn(line, "{;\n");
        braces |= line[brace] == '{';
        const char *axiom = after_word(line[brace] == '{' ? line + brace + 1 : line, "axiom");
        if (axiom && (braces || bale_is_one_of(*axiom, ":=")) && !*dialect)
            *dialect = *axiom == ':' || !braces ? BALE_DIALECT_CPFG : BALE_DIALECT_FRACTINT;
        braces &= line[strcspn(line, "};\n")] != '}';
    }
    *dialect = *dialect ? *dialect : BALE_DIALECT_CPFG;
    return BALE_OK;
}

static bale_status load_own_view(bale_grammar *grammar)
{
    const char *model = grammar->source.name;
    const char *dot = strrchr(bale_name_of(model), '.');
    char *path = bale_format("%.*s.v", (int)(dot ? (size_t)(dot - model) : strlen(model)), model);
    if (!path)
        return bale_out_of_memory();
    const bool found = strcmp(path, model) != 0 && access(path, F_OK) == 0;
    const bale_status status = found ? bale_source_from_file(&grammar->view, path) : BALE_OK;
    free(path);
    return status;
}

bool bale_is_grammar_path(const char *path, bool options_imply_it)
{
    return bale_ends_with(path, ".l") || bale_ends_with(path, ".L") || bale_ends_with(path, ".lpy") ||
           (options_imply_it && !bale_ends_with(path, ".turtle"));
}

static bale_status read_grammar(bale_grammar *grammar, const char *text, const char *name,
                                const bale_grammar_options *options)
{
    bale_source *source = &grammar->source;
    grammar->rules = bale_grow(NULL, 0, sizeof *grammar->rules); /* C gives a null array no end to walk to */
    grammar->inputs = strdup("");
    if (!grammar->rules || !grammar->inputs)
        return bale_out_of_memory();
    BALE_TRY(text ? bale_source_from_text(source, name, text, strlen(text)) : bale_source_from_file(source, name));
    if (bale_ends_with(name, ".lpy"))
        return bale_fail(BALE_EMODEL, "%s is written for L-Py, whose models bale cannot read", name);
    source->text[strcspn(source->text, "\x1A")] = '\0'; /* how DOS ended a file */
    grammar->dialect = options->dialect;
    if (!bale_dialect_name(grammar->dialect))
        return bale_fail(BALE_EARGUMENT, "there is no dialect number %d", (int)grammar->dialect);
    if (grammar->dialect == BALE_DIALECT_AUTO)
        BALE_TRY(find_dialect(source, &grammar->dialect));
    const bool fractint = grammar->dialect == BALE_DIALECT_FRACTINT;
    if (fractint ? options->view : options->entry)
        return bale_fail(BALE_EARGUMENT, "%s is a %s %s, so it takes no --%s", name,
                         fractint ? "Fractint" : bale_dialect_name(grammar->dialect), fractint ? "collection" : "model",
                         fractint ? "view" : "entry");
    if (fractint)
        return bale_read_fractint(grammar, options);
    if (options->view)
        BALE_TRY(bale_source_from_file(&grammar->view, options->view));
    else if (!text)
        BALE_TRY(load_own_view(grammar));
    return bale_read_cpfg(grammar, options);
}

static bale_status create(const char *text, const char *name, const bale_grammar_options *options,
                          bale_grammar **result)
{
    *result = NULL;
    bale_grammar *grammar = calloc(1, sizeof *grammar);
    if (!grammar)
        return bale_out_of_memory();
    const bale_status status = read_grammar(grammar, text, name, options ? options : &(bale_grammar_options){0});
    if (status == BALE_OK)
        *result = grammar;
    else
        bale_grammar_free(grammar);
    return status;
}

bale_status bale_grammar_compile(const char *text, const char *name, const bale_grammar_options *options,
                                 bale_grammar **grammar)
{
    return text && name && grammar ? create(text, name, options, grammar) : bale_null_argument();
}

bale_status bale_grammar_load(const char *path, const bale_grammar_options *options, bale_grammar **grammar)
{
    return path && grammar ? create(NULL, path, options, grammar) : bale_null_argument();
}

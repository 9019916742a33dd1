/* Resolves the names of a parsed model and checks its types: first for expressions, then for statements. On the way it
 * notes in the tree what lowering will need, such as which values differ between turtles, and what a wall's block can
 * do. */
#include "lang/swarm/syntax.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    uint32_t *visible; /* symbols in scope, innermost last */
    uint32_t visible_count;
    bool per_turtle; /* false in params, settings, shapes and bins, which have no turtle to read or draw for */
    bool in_step;
    bool at_hit; /* in a wall's block */
} swarm_checker;

static bool same_text(const bale_source *source, bale_span a, bale_span b)
{
    return a.length == b.length && memcmp(source->text + a.offset, source->text + b.offset, a.length) == 0;
}

/* The innermost symbol of that name, or NULL. */
static bale_symbol *look_up(const swarm_checker *checker, bale_span name)
{
    for (uint32_t i = checker->visible_count; i-- > 0;) {
        bale_symbol *symbol = &checker->syntax->symbols[checker->visible[i]];
        if (strncmp(symbol->name, checker->source->text + name.offset, name.length) == 0 && !symbol->name[name.length])
            return symbol;
    }
    return NULL;
}

/* Why a name that the model declares somewhere cannot be used here, or NULL. */
static const char *why_out_of_scope(const swarm_checker *checker, bale_span name)
{
    for (uint32_t i = 0; i < checker->syntax->statement_count; i++) {
        const bale_statement *declaration = &checker->syntax->statements[i];
        if (!same_text(checker->source, declaration->at, name))
            continue;
        if (declaration->kind == BALE_DO_LET)
            return "is not known here: a let lasts from its line to the end of its block";
        if (declaration->kind == BALE_DO_VAR && !checker->per_turtle)
            return "is a var, which a param, a shape, a setting or a range of bins cannot use";
        if (declaration->kind == BALE_DO_VAR || declaration->kind == BALE_DO_PARAM)
            return "is used before it has a value";
        if (declaration->kind == BALE_DO_SHAPE)
            return "is a shape, which a param or an earlier shape cannot use";
    }
    return NULL;
}

static bale_status unknown_name(const swarm_checker *checker, bale_span name)
{
    const bale_source *source = checker->source;
    const char *reason = why_out_of_scope(checker, name);
    if (!reason && bale_find_word(source, name, true) != BALE_WORD_COUNT)
        reason = "is a function, and needs parentheses";
    if (reason)
        return bale_source_fail(source, name, "'%.*s' %s", BALE_SPAN_TEXT(source, name), reason);
    bale_spelling spelling = bale_spelling_of(source->text + name.offset, name.length);
    for (uint32_t i = checker->visible_count; i-- > 0;)
        bale_spelling_offer(&spelling, checker->syntax->symbols[checker->visible[i]].name);
    bale_offer_words(&spelling, false);
    return bale_source_fail(source, name, "unknown name '%.*s'%s", BALE_SPAN_TEXT(source, name),
                            bale_word_hint(source, name, BALE_AS_NAME, &spelling).text);
}

/* Warns if a value that is taken as degrees looks like radians. */
static bale_status check_degrees(swarm_checker *checker, const bale_node *value, bale_span at)
{
    if (value->pi_power <= 0)
        return BALE_OK;
    return bale_source_warn(checker->source, at, BALE_ANGLE_IN_RADIANS);
}

int bale_pi_power(const bale_node *node, const bale_node *nodes)
{
    int power[BALE_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < bale_word_arity(node->word); i++)
        power[i] = nodes[node->arguments[i]].pi_power;
    switch (node->word) {
    case BALE_WORD_RADIANS:
    case BALE_WORD_PI: return 1;
    case BALE_WORD_MULTIPLY: return BALE_MAX(-9, BALE_MIN(9, power[0] + power[1]));
    case BALE_WORD_DIVIDE: return BALE_MAX(-9, BALE_MIN(9, power[0] - power[1]));
    case BALE_WORD_SELECT: return BALE_MAX(power[1], power[2]);
    case BALE_WORD_NEGATE:
    case BALE_WORD_ABS:
    case BALE_WORD_EXPONENTIAL:
    case BALE_WORD_ADD:
    case BALE_WORD_SUBTRACT:
    case BALE_WORD_MOD:
    case BALE_WORD_MIN:
    case BALE_WORD_MAX:
    case BALE_WORD_CLAMP:
    case BALE_WORD_UNIFORM:
    case BALE_WORD_NORMAL: return BALE_MAX(power[0], BALE_MAX(power[1], power[2]));
    default: return 0;
    }
}

/* Appends "a number, a number and a vector". */
static void describe_types(bale_phrase *phrase, const char *before, const char *types, size_t count,
                           const char *last_joint)
{
    for (size_t i = 0; i < count; i++) {
        const char *joint = i + 1 < count ? ", " : last_joint;
        const size_t length = strlen(phrase->text);
        snprintf(phrase->text + length, sizeof phrase->text - length, "%s%s", i == 0 ? before : joint,
                 bale_type_name(types[i]));
    }
}

static bale_status not_a_shape(const swarm_checker *checker, bale_span at, char type)
{
    char types[BALE_WORD_COUNT];
    size_t count = 0;
    for (bale_word word = 0; word < BALE_WORD_COUNT; word++)
        if (bale_words[word].kind == BALE_SHAPE)
            types[count++] = bale_shape_type(word);
    bale_phrase shapes = {""};
    describe_types(&shapes, "", types, count, " or ");
    return bale_source_fail(checker->source, at, "this is %s, but a shape is %s", bale_type_name(type), shapes.text);
}

static bale_status wrong_types(const swarm_checker *checker, const bale_node *node, const char *given)
{
    if (bale_words[node->word].signatures[bale_word_arity(node->word) + 1] == 'l')
        return bale_source_fail(checker->source, node->at, "a hull's vertex must be a vector, but this is %s",
                                bale_type_name(*given));
    const size_t arity = strlen(given);
    const char *signatures = bale_words[node->word].signatures;
    bale_phrase takes = {""};
    bale_phrase has = {""};
    for (size_t at = 0; at < strlen(signatures); at += arity + strlen(":n "))
        describe_types(&takes, at == 0 ? "" : ", or ", signatures + at, arity, " and ");
    describe_types(&has, "", given, arity, " and ");
    return bale_source_fail(checker->source, node->at, "'%s' takes %s, but was given %s%s",
                            bale_words[node->word].spelling, takes.text, has.text,
                            node->word == BALE_WORD_MULTIPLY ? "; use dot or cross" : "");
}

static bool matches(const char *signature, const char *given)
{
    for (; *given; given++, signature++)
        if ((*signature == 'd' ? 'n' : *signature) != *given)
            return false;
    return true;
}

/* Hulls are prepared once, after the params, and only a running turtle can ask about them. */
static bale_status check_timing(const swarm_checker *checker, bale_node *node, const char *given)
{
    const bale_word_info *info = &bale_words[node->word];
    if (node->word == BALE_WORD_HULL && node->varies)
        return bale_source_fail(checker->source, node->at, "a hull's vertices may use only numbers and params");
    if (info->kind != BALE_STATE && info->kind != BALE_RANDOM && info->kind != BALE_SENSE && *given != 'h')
        return BALE_OK;
    if ((node->word == BALE_WORD_HIT_NORMAL || node->word == BALE_WORD_HIT_DIRECTION) && !checker->at_hit)
        return bale_source_fail(checker->source, node->at, "'%s' is known only in the block of a wall or an obstacle",
                                info->spelling);
    node->varies = true;
    node->reads_pose |= info->kind == BALE_SENSE || (info->kind == BALE_STATE && strcmp(info->signatures, ":v") == 0);
    if (checker->per_turtle)
        return BALE_OK;
    return bale_source_fail(checker->source, node->at,
                            "'%s' %sneeds a turtle, so a param, a shape, a setting or a range of bins cannot use it; "
                            "a var can",
                            info->spelling, *given == 'h' ? "of a hull " : "");
}

static bale_status check_word(swarm_checker *checker, bale_node *node)
{
    const bale_word_info *info = &bale_words[node->word];
    const bale_node *nodes = checker->syntax->nodes;
    const size_t arity = bale_word_arity(node->word);
    char given[BALE_MAX_ARGUMENTS + 1] = "";
    for (size_t i = 0; i < arity; i++) {
        given[i] = nodes[node->arguments[i]].type;
        node->varies |= nodes[node->arguments[i]].varies;
        node->reads_pose |= nodes[node->arguments[i]].reads_pose;
    }
    BALE_TRY(check_timing(checker, node, given));
    const char *signature = info->signatures;
    while (!matches(signature, given)) {
        signature = strchr(signature, ' ');
        if (!signature)
            return wrong_types(checker, node, given);
        signature++;
    }
    node->type = signature[arity + 1];
    node->width = node->type == 'v' ? BALE_VECTOR : BALE_NUMBER;
    node->pi_power = bale_pi_power(node, nodes);
    for (size_t i = 0; i < arity; i++)
        if (signature[i] == 'd')
            BALE_TRY(check_degrees(checker, &nodes[node->arguments[i]], node->at));
    return BALE_OK;
}

/* The user's names come first, so that a new built-in word never changes an old model. */
static bale_status check_name(swarm_checker *checker, bale_node *node)
{
    const bale_symbol *symbol = look_up(checker, node->at);
    if (symbol) {
        node->symbol = (uint32_t)(symbol - checker->syntax->symbols);
        node->type = checker->syntax->nodes[symbol->node].type;
        node->varies = symbol->kind == BALE_DO_VAR || symbol->kind == BALE_DO_LET;
        node->reads_pose = symbol->reads_pose;
        node->width = symbol->width;
        node->pi_power = symbol->pi_power;
        return BALE_OK;
    }
    node->word = bale_find_word(checker->source, node->at, false);
    return node->word == BALE_WORD_COUNT ? unknown_name(checker, node->at) : check_word(checker, node);
}

static bale_status check_expression(swarm_checker *checker, bale_expression expression)
{
    for (uint32_t i = expression.first; i < expression.end; i++) {
        bale_node *node = &checker->syntax->nodes[i];
        BALE_TRY(node->word == BALE_WORD_NAME ? check_name(checker, node) : check_word(checker, node));
    }
    return BALE_OK;
}

static bale_status check_number(swarm_checker *checker, bale_expression expression, const char *what, bool or_vector)
{
    if (expression.first == expression.end)
        return BALE_OK;
    BALE_TRY(check_expression(checker, expression));
    const char type = bale_result_of(checker->syntax, expression)->type;
    if (type == 'n' || (type == 'v' && or_vector))
        return BALE_OK;
    return bale_source_fail(checker->source, expression.at, "%s must be a number%s, but this is %s", what,
                            or_vector ? " or a vector" : "", bale_type_name(type));
}

static bale_status check_bins(swarm_checker *checker, const bale_statistic_rule *rule)
{
    BALE_TRY(check_number(checker, rule->low, "the low end of a range", false));
    BALE_TRY(check_number(checker, rule->high, "the high end of a range", false));
    return check_number(checker, rule->bins, "the number of bins", false);
}

static bale_status check_statistic(swarm_checker *checker, const bale_statistic_rule *rule)
{
    if (rule->kind == BALE_TALLY && !rule->added_to)
        return bale_source_warn(checker->source, rule->at, "no 'add' names this tally, so it will stay empty");
    const bool is_mean = rule->kind == BALE_MEAN;
    BALE_TRY(check_number(checker, rule->value, is_mean ? "a mean's value" : "a histogram's value", is_mean));
    BALE_TRY(check_number(checker, rule->weight, "a weight", false));
    return check_number(checker, rule->condition, "a condition", false);
}

static bale_status check_add(swarm_checker *checker, bale_statement *statement)
{
    const bale_syntax *syntax = checker->syntax;
    const bale_source *source = checker->source;
    const bale_span at = statement->tally;
    bale_statistic_rule *rule = bale_syntax_find_statistic(syntax, at);
    if (!rule) {
        bale_spelling spelling = bale_spelling_of(source->text + at.offset, at.length);
        for (uint32_t i = 0; i < syntax->statistic_count; i++)
            bale_spelling_offer(&spelling, syntax->statistics[i].name);
        return bale_source_fail(source, at, "there is no tally '%.*s'%s", BALE_SPAN_TEXT(source, at),
                                spelling.nearest ? bale_spelling_hint(&spelling).text
                                                 : "; declare it with  tally NAME = lo, hi, bins");
    }
    if (rule->kind != BALE_TALLY)
        return bale_source_fail(source, at, "'%s' is taken at each frame; only a tally can be added to", rule->name);
    rule->added_to = true;
    rule->weighted |= statement->signature[1] != '\0';
    statement->symbol = (uint32_t)(rule - syntax->statistics);
    return BALE_OK;
}

static bale_status check_wall(swarm_checker *checker, const bale_wall_rule *wall)
{
    bale_syntax *syntax = checker->syntax;
    const bale_expression shape = syntax->statements[wall->statement].arguments[0];
    BALE_TRY(check_expression(checker, shape));
    const char type = bale_result_of(syntax, shape)->type;
    if (type == 'n' || type == 'v')
        return not_a_shape(checker, shape.at, type);
    if (wall->action == BALE_WRAP && (type != 'b' || !wall->keeps_in))
        return bale_source_fail(checker->source, shape.at, "only a wall that is a box can wrap, and this is %s",
                                wall->keeps_in ? bale_type_name(type) : "an obstacle");
    syntax->stops |= wall->action == BALE_STOP;
    syntax->wraps |= wall->action == BALE_WRAP;
    syntax->may_skip_walls |= syntax->wraps && syntax->wall_count > 1;
    return BALE_OK;
}

static bool reads_frame(const bale_syntax *syntax, bale_expression expression)
{
    for (uint32_t i = expression.first; i < expression.end; i++) {
        const bale_node *node = &syntax->nodes[i];
        if (node->word == BALE_WORD_HEADING || node->word == BALE_WORD_LEFT || node->word == BALE_WORD_UP ||
            (node->word == BALE_WORD_NAME && syntax->symbols[node->symbol].from_frame))
            return true;
    }
    return false;
}

static bool steers(const bale_statement *statement)
{
    return statement->kind == BALE_DO_BOUNCE || statement->kind == BALE_DO_REDIRECT ||
           (bale_statement_turns(statement->kind) && statement->kind != BALE_DO_ROLL);
}

static bool steers_by_heading(const bale_syntax *syntax, const bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    if (kind == BALE_DO_IF) {
        const bool by_frame = reads_frame(syntax, statement->arguments[0]);
        for (const bale_statement *inner = statement + 1; by_frame && inner < &syntax->statements[statement->end];
             inner++)
            if (steers(inner))
                return true;
        return false;
    }
    if (kind == BALE_DO_FACE || kind == BALE_DO_REDIRECT || (kind == BALE_DO_AIM && !statement->signature[1]))
        return reads_frame(syntax, statement->arguments[0]);
    return steers(statement) && kind != BALE_DO_BOUNCE;
}

static bool assigns(const bale_statement *statement)
{
    return statement->kind == BALE_DO_LET || statement->kind == BALE_DO_ASSIGN;
}

/* Notes what a wall's block can do, once the block has been checked. */
static void describe_block(const bale_syntax *syntax, bale_wall_rule *wall)
{
    bale_statement *first = &syntax->statements[wall->statement + 1];
    const bale_statement *end = &syntax->statements[syntax->statements[wall->statement].end];
    for (bale_statement *statement = first; statement < end; statement++) {
        wall->turns |= bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT;
        wall->stops |= statement->kind == BALE_DO_STOP;
        wall->bounces |= statement->kind == BALE_DO_BOUNCE;
        wall->draws |= bale_expression_uses(syntax, statement->arguments[0], bale_word_draws) ||
                       bale_expression_uses(syntax, statement->arguments[1], bale_word_draws);
        statement->by_heading = steers_by_heading(syntax, statement);
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame |= reads_frame(syntax, statement->arguments[0]);
    }
    for (const bale_statement *statement = first; statement < end; statement++)
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame = false;
}

static bale_status check_statement(swarm_checker *checker, uint32_t index);

static uint32_t *slots_of(bale_syntax *syntax, bale_statement_kind kind)
{
    if (kind == BALE_DO_PARAM)
        return &syntax->param_slots;
    return kind == BALE_DO_VAR ? &syntax->var_slots : &syntax->let_slots;
}

static bale_status declare(swarm_checker *checker, bale_statement *statement)
{
    bale_syntax *syntax = checker->syntax;
    const bale_span at = statement->at;
    if (statement->kind != BALE_DO_LET && look_up(checker, at))
        return bale_source_fail(checker->source, at, "'%.*s' is declared twice", BALE_SPAN_TEXT(checker->source, at));
    if (syntax->symbol_count == BALE_MAX_NAMES)
        return bale_source_fail(checker->source, at, "a model may declare at most %d names", BALE_MAX_NAMES);
    const bale_node *value = bale_result_of(checker->syntax, statement->arguments[0]);
    uint32_t *slots = statement->kind == BALE_DO_SHAPE ? &(uint32_t){0} : slots_of(syntax, statement->kind);
    const bale_symbol symbol = {.kind = statement->kind,
                                .node = statement->arguments[0].end - 1,
                                .width = value->width,
                                .reads_pose = value->reads_pose,
                                .slot = *slots,
                                .pi_power = value->pi_power};
    statement->symbol = syntax->symbol_count;
    BALE_APPEND(syntax->symbols, syntax->symbol_count, symbol);
    *slots += (uint32_t)value->width;
    checker->visible[checker->visible_count++] = statement->symbol;
    syntax->symbols[statement->symbol].name = strndup(checker->source->text + at.offset, at.length);
    return syntax->symbols[statement->symbol].name ? BALE_OK : bale_out_of_memory();
}

static bale_status check_assignment(swarm_checker *checker, bale_statement *statement)
{
    const bale_source *source = checker->source;
    const bale_span at = statement->at;
    bale_symbol *symbol = look_up(checker, at);
    if (!symbol && bale_find_word(source, at, false) != BALE_WORD_COUNT)
        return bale_source_fail(source, at, "'%.*s' cannot be assigned; commands such as goto and face move a turtle",
                                BALE_SPAN_TEXT(source, at));
    if (!symbol)
        return unknown_name(checker, at);
    if (symbol->kind == BALE_DO_PARAM)
        return bale_source_fail(source, at, "'%s' is a param, which cannot change; make it a var", symbol->name);
    if (symbol->kind == BALE_DO_SHAPE)
        return bale_source_fail(source, at, "'%s' is a shape, which cannot change", symbol->name);
    const bale_node *value = bale_result_of(checker->syntax, statement->arguments[0]);
    if (value->width != symbol->width)
        return bale_source_fail(source, statement->arguments[0].at, "'%s' is %s, but this is %s", symbol->name,
                                bale_type_name(checker->syntax->nodes[symbol->node].type), bale_type_name(value->type));
    symbol->assigned = true;
    symbol->reads_pose |= value->reads_pose;
    symbol->pi_power = value->pi_power;
    statement->symbol = (uint32_t)(symbol - checker->syntax->symbols);
    return BALE_OK;
}

static bale_status check_arguments(swarm_checker *checker, const bale_statement *statement)
{
    for (size_t i = 0; statement->signature[i]; i++) {
        const char type = statement->signature[i];
        const bale_expression argument = statement->arguments[i];
        BALE_TRY(check_expression(checker, argument));
        const bale_node *value = bale_result_of(checker->syntax, argument);
        const bool is_shape = value->type != 'n' && value->type != 'v';
        if (type == '*' && !is_shape && statement->kind == BALE_DO_SHAPE)
            return not_a_shape(checker, argument.at, value->type);
        if (type == '*' && is_shape && statement->kind != BALE_DO_SHAPE)
            return bale_source_fail(checker->source, argument.at, "this is %s, which only 'shape' can name",
                                    bale_type_name(value->type));
        if (type != '*' && value->type != (type == 'v' ? 'v' : 'n'))
            return bale_source_fail(checker->source, argument.at, "'%.*s' needs %s here, but this is %s",
                                    BALE_SPAN_TEXT(checker->source, statement->at), bale_type_name(type),
                                    bale_type_name(value->type));
        if (type == 'd')
            BALE_TRY(check_degrees(checker, value, argument.at));
    }
    return BALE_OK;
}

static bale_status check_block(swarm_checker *checker, uint32_t first, uint32_t end)
{
    const uint32_t visible_before = checker->visible_count;
    for (uint32_t i = first; i < end; i = checker->syntax->statements[i].end)
        BALE_TRY(check_statement(checker, i));
    checker->visible_count = visible_before;
    return BALE_OK;
}

static bale_status check_statement(swarm_checker *checker, uint32_t index)
{
    bale_statement *statement = &checker->syntax->statements[index];
    BALE_TRY(check_arguments(checker, statement));
    switch (statement->kind) {
    case BALE_DO_PARAM:
    case BALE_DO_SHAPE:
    case BALE_DO_VAR:
    case BALE_DO_LET: return declare(checker, statement);
    case BALE_DO_ASSIGN: return check_assignment(checker, statement);
    case BALE_DO_ROLL:
        if (checker->syntax->compass)
            return bale_source_fail(checker->source, statement->at,
                                    "a compass turtle cannot roll; that needs 'turns local'");
        return BALE_OK;
    case BALE_DO_FORWARD:
    case BALE_DO_MOVE:
    case BALE_DO_GOTO:
        checker->syntax->may_skip_walls |=
            statement->kind == BALE_DO_GOTO && checker->in_step && checker->syntax->wall_count;
        if (checker->at_hit)
            return bale_source_fail(checker->source, statement->at,
                                    "a turtle cannot move during a hit; the block may set vars, turn, bounce, "
                                    "redirect, halt, add or stop");
        return BALE_OK;
    case BALE_DO_BOUNCE:
    case BALE_DO_REDIRECT:
    case BALE_DO_HALT:
        if (!checker->at_hit)
            return bale_source_fail(checker->source, statement->at,
                                    "'%.*s' belongs in the block of a wall or an obstacle",
                                    BALE_SPAN_TEXT(checker->source, statement->at));
        return BALE_OK;
    case BALE_DO_ADD: return check_add(checker, statement);
    case BALE_DO_STOP: checker->syntax->stops = true; return BALE_OK;
    default:
        BALE_TRY(check_block(checker, index + 1, statement->otherwise));
        return check_block(checker, statement->otherwise, statement->end);
    }
}

static bale_status check_each(swarm_checker *checker, bale_statement_kind kind, bale_statement_kind other_kind)
{
    const bale_statement *statements = checker->syntax->statements;
    for (uint32_t i = 0; i < checker->syntax->statement_count; i = statements[i].end)
        if (statements[i].kind == kind || statements[i].kind == other_kind)
            BALE_TRY(check_statement(checker, i));
    return BALE_OK;
}

/* Marks the statements of `start` that a table of starts replaces: each goto or face that always runs, and does not
 * read the pose. */
static void mark_initialisers(const bale_syntax *syntax)
{
    bale_statement *statements = syntax->statements;
    for (uint32_t i = 0; i < syntax->statement_count; i = statements[i].end)
        for (uint32_t k = i + 1; statements[i].kind == BALE_DO_START && k < statements[i].end; k = statements[k].end)
            statements[k].initialises = (statements[k].kind == BALE_DO_GOTO || statements[k].kind == BALE_DO_FACE) &&
                                        !bale_result_of(syntax, statements[k].arguments[0])->reads_pose;
}

/* In the order in which they run, so that each part sees just the names that have a value by then. */
static bale_status check_all(swarm_checker *checker)
{
    const bale_syntax *syntax = checker->syntax;
    BALE_TRY(check_each(checker, BALE_DO_PARAM, BALE_DO_PARAM));
    BALE_TRY(check_each(checker, BALE_DO_SHAPE, BALE_DO_SHAPE));
    BALE_TRY(check_each(checker, BALE_DO_SETTING, BALE_DO_SETTING));
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(check_wall(checker, &syntax->walls[i]));
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        BALE_TRY(check_bins(checker, &syntax->statistics[i]));
    checker->per_turtle = true;
    BALE_TRY(check_each(checker, BALE_DO_VAR, BALE_DO_START));
    mark_initialisers(syntax);
    checker->in_step = true;
    BALE_TRY(check_each(checker, BALE_DO_STEP, BALE_DO_STEP));
    checker->at_hit = true;
    BALE_TRY(check_each(checker, BALE_DO_WALL, BALE_DO_WALL));
    checker->at_hit = false;
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        describe_block(syntax, &syntax->walls[i]);
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        BALE_TRY(check_statistic(checker, &syntax->statistics[i]));
    return BALE_OK;
}

bale_status bale_check_swarm(bale_syntax *syntax)
{
    uint32_t *visible = calloc(syntax->statement_count, sizeof *visible);
    if (!visible)
        return bale_out_of_memory();
    const bale_status status =
        check_all(&(swarm_checker){.syntax = syntax, .source = &syntax->source, .visible = visible});
    free(visible);
    return status;
}

/* Resolves the names in expressions, checks their types, and notes which values differ between turtles. */
#include "lang/swarm/checker.h"

#include "base/memory.h"
#include "lang/excerpt.h"

#include <stdio.h>
#include <string.h>

bale_symbol *bale_look_up(const bale_checker *checker, bale_span name)
{
    for (uint32_t i = checker->visible_count; i-- > 0;) {
        bale_symbol *symbol = &checker->syntax->symbols[checker->visible[i]];
        if (symbol->kind == BALE_DO_LET && i < checker->first_visible_let)
            continue;
        if (strncmp(symbol->name, checker->source->text + name.offset, name.length) == 0 && !symbol->name[name.length])
            return symbol;
    }
    return NULL;
}

/* Why a name that the model declares somewhere cannot be used here, or NULL. */
static const char *why_out_of_scope(const bale_checker *checker, bale_span name)
{
    for (uint32_t i = 0; i < checker->syntax->statement_count; i++) {
        const bale_statement *declaration = &checker->syntax->statements[i];
        if (!bale_same_text(checker->source, declaration->at, name))
            continue;
        if (declaration->kind == BALE_DO_LET)
            return "is not known here: a let lasts from its line to the end of its block, and a def sees only its own";
        if (declaration->kind == BALE_DO_VAR && !checker->per_turtle)
            return "is a var, which a param, a shape, a setting or a range of bins cannot use";
        if (declaration->kind == BALE_DO_VAR || declaration->kind == BALE_DO_PARAM || declaration->kind == BALE_DO_DATA)
            return "is used before it has a value";
        if (declaration->kind == BALE_DO_SHAPE)
            return "is a shape, which a param or an earlier shape cannot use";
    }
    return NULL;
}

bale_status bale_unknown_name(const bale_checker *checker, bale_span name)
{
    const bale_source *source = checker->source;
    const char *reason = why_out_of_scope(checker, name);
    const bool in_kernel = checker->syntax->kernel_length > 0;
    if (!reason && !in_kernel && bale_find_word(source, name, true) != BALE_WORD_COUNT)
        reason = "is a function, and needs parentheses";
    if (reason)
        return bale_source_fail(source, name, "'%.*s' %s", BALE_SPAN_TEXT(source, name), reason);
    bale_spelling spelling = bale_spelling_of(source->text + name.offset, name.length);
    for (uint32_t i = checker->visible_count; i-- > 0;)
        bale_spelling_offer(&spelling, checker->syntax->symbols[checker->visible[i]].name);
    if (in_kernel)
        return bale_source_fail(source, name, "no argument is called '%.*s'%s", BALE_SPAN_TEXT(source, name),
                                bale_spelling_hint(&spelling).text);
    bale_offer_words(&spelling, false);
    return bale_source_fail(source, name, "unknown name '%.*s'%s", BALE_SPAN_TEXT(source, name),
                            bale_word_hint(source, name, BALE_AS_NAME, &spelling).text);
}

bale_status bale_check_degrees(bale_checker *checker, const bale_node *value, bale_span at)
{
    if (value->pi_power <= 0)
        return BALE_OK;
    return bale_source_warn(checker->source, at, BALE_ANGLE_IN_RADIANS ", and 'angles radians' changes them all");
}

/* The same for sin(pos.x), as formulas for flows have it. */
static bale_status check_coordinate(bale_checker *checker, const bale_node *call)
{
    const bale_syntax *syntax = checker->syntax;
    if (call->word < BALE_WORD_SIN || call->word > BALE_WORD_TAN || !checker->may_mean_radians)
        return BALE_OK;
    const bale_node *angle = &syntax->nodes[*call->arguments];
    if (angle->word == BALE_WORD_NAME && syntax->symbols[angle->symbol].kind == BALE_DO_LET)
        angle = bale_shape_behind(syntax, angle);
    if (angle->word < BALE_WORD_PART_X || angle->word > BALE_WORD_PART_Z)
        return BALE_OK;
    return bale_source_warn(checker->source, call->at,
                            "this takes a coordinate as degrees, in a model that uses pi; write 'angles radians', or "
                            "'angles degrees' if that is meant");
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

bale_status bale_not_a_shape(const bale_checker *checker, bale_span at, char type)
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

static bale_status wrong_types(const bale_checker *checker, const bale_node *node, const char *given)
{
    if (node->word >= BALE_WORD_COLUMN && node->word <= BALE_WORD_CELL && *given != 't')
        return bale_source_fail(checker->source, node->at, "only a table takes [ ], and this is %s%s",
                                bale_type_name(*given), *given == 'v' ? "; its parts are .x, .y and .z" : "");
    if (node->word == BALE_WORD_INSIDE)
        return bale_source_fail(checker->source, node->at,
                                "'inside' takes a shape and a vector, but was given %s and %s",
                                bale_type_name(given[0]), bale_type_name(given[1]));
    if (node->word == BALE_WORD_CONVEX_DISTANCE)
        return bale_source_fail(checker->source, node->at,
                                "'convex_distance' takes two boxes, spheres or hulls, but was given %s and %s",
                                bale_type_name(given[0]), bale_type_name(given[1]));
    if (bale_shape_type(node->word) == 'l')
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

static bool is_hit_word(bale_word word) { return word >= BALE_WORD_HIT_NORMAL && word <= BALE_WORD_HIT_INDEX; }

/* Hulls, sets, meshes and grids are prepared once, after the params, and only a running turtle can ask about them. */
static bale_status check_timing(const bale_checker *checker, bale_node *node, const char *given)
{
    const bale_word_info *info = &bale_words[node->word];
    if (node->word == BALE_WORD_HULL && node->varies)
        return bale_source_fail(checker->source, node->at, "a hull's vertices may use only numbers and params");
    if (checker->syntax->kernel_length && info->kind == BALE_STATE && node->word != BALE_WORD_ID)
        return bale_unknown_name(checker, node->at);
    if (checker->syntax->kernel_length && info->kind == BALE_SENSE)
        return bale_source_fail(checker->source, node->at, "'%s' needs a turtle, and a kernel has none",
                                info->spelling);
    const bool asks_data = bale_is_one_of(*given, "hSCmfg") && node->word != BALE_WORD_ROWS;
    if (info->kind != BALE_STATE && info->kind != BALE_RANDOM && info->kind != BALE_SENSE && !asks_data)
        return BALE_OK;
    if (is_hit_word(node->word) && !checker->at_hit)
        return bale_source_fail(checker->source, node->at, "'%s' is known only in the block of a wall or an obstacle",
                                info->spelling);
    node->varies = true;
    node->reads_pose |= info->kind == BALE_SENSE || (info->kind == BALE_STATE && strcmp(info->signatures, ":v") == 0);
    if (checker->per_turtle)
        return BALE_OK;
    return bale_source_fail(checker->source, node->at,
                            "'%.*s' %s%s%sneeds a turtle, so a param, a shape, a setting or a range of bins cannot use "
                            "it; a var can",
                            BALE_SPAN_TEXT(checker->source, node->at), asks_data ? "of " : "",
                            asks_data ? bale_type_name(*given) : "", asks_data ? " " : "");
}

static bale_status check_word(bale_checker *checker, bale_node *node)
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
    node->type = (char)(signature[arity + 1] == 'd' ? 'n' : signature[arity + 1]);
    BALE_TRY(bale_check_data(checker, node));
    node->width = node->type == 'v' ? BALE_VECTOR : BALE_NUMBER;
    node->pi_power = bale_pi_power(node, nodes);
    for (size_t i = 0; i < arity; i++)
        if (signature[i] == 'd')
            BALE_TRY(bale_check_degrees(checker, &nodes[node->arguments[i]], node->at));
    return check_coordinate(checker, node);
}

static void refer_to(const bale_checker *checker, bale_node *node, uint32_t index)
{
    const bale_symbol *symbol = &checker->syntax->symbols[index];
    const bale_node *first = &checker->syntax->nodes[symbol->node];
    node->word = BALE_WORD_NAME;
    node->symbol = index;
    node->type = first->type;
    node->varies = symbol->kind == BALE_DO_VAR || symbol->kind == BALE_DO_LET;
    if (!checker->per_turtle || !bale_is_value_type(node->type))
        node->varies = first->varies;
    node->reads_pose = symbol->reads_pose;
    node->width = symbol->width;
    node->pi_power = symbol->pi_power;
}

/* The user's names come first, so that a new built-in word never changes an old model. */
static bale_status check_name(bale_checker *checker, bale_node *node)
{
    const bale_symbol *symbol = bale_look_up(checker, node->at);
    if (symbol) {
        refer_to(checker, node, (uint32_t)(symbol - checker->syntax->symbols));
        return BALE_OK;
    }
    node->word = bale_find_word(checker->source, node->at, false);
    return node->word == BALE_WORD_COUNT ? bale_unknown_name(checker, node->at) : check_word(checker, node);
}

static bale_status check_node(bale_checker *checker, bale_node *node)
{
    const bale_syntax *syntax = checker->syntax;
    const bale_node *given = &syntax->nodes[*node->arguments];
    switch (node->word) {
    case BALE_WORD_NAME: return check_name(checker, node);
    case BALE_WORD_CALL: return bale_check_call(checker, node->symbol);
    case BALE_WORD_RESULT: refer_to(checker, node, syntax->statements[given->symbol].symbol); return BALE_OK;
    case BALE_WORD_ARGUMENT:
        *node = (bale_node){node->word,
                            node->at,
                            given->type,
                            given->width,
                            given->varies,
                            given->reads_pose,
                            .arguments = {*node->arguments},
                            .pi_power = given->pi_power};
        return BALE_OK;
    default: return check_word(checker, node);
    }
}

bale_status bale_check_expression(bale_checker *checker, bale_expression expression)
{
    for (uint32_t i = expression.first; i < expression.end; i = bale_next_node(checker->syntax, i))
        BALE_TRY(check_node(checker, &checker->syntax->nodes[i]));
    return BALE_OK;
}

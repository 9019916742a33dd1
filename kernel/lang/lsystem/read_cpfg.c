/* Divides a cpfg or logo model, and its view file, into statements, and reads those that are rules. Most of the work is
 * to find where a rule starts and ends, in all the ways that books and web pages write one. */
#include "lang/lsystem/reader.h"

#include "base/text.h"

#include <stdlib.h>

/* The parenthesis that closes the one at `open`, or NULL. */
static const char *closing(const char *open)
{
    int depth = 0;
    for (const char *at = open; *at && *at != '\n'; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            return at;
    }
    return NULL;
}

/* Past a label such as  p1:  or  1.  if there is one. */
static const char *skip_rule_label(const char *line)
{
    const size_t letters = strspn(line, BALE_LETTERS);
    const bool is_named = bale_excerpt_is_among((bale_excerpt){line, letters}, (const char *[]){"p", "r", "rule"}, 3);
    const char *number = is_named && letters > 1 ? bale_skip_blanks(line + letters) : line + letters;
    const char *after = number + strspn(number, BALE_DIGITS);
    if (after == number)
        return line;
    if (is_named && bale_is_one_of(*bale_skip_blanks(after), ":="))
        return bale_skip_blanks(bale_skip_blanks(after) + 1);
    const bool is_counted = letters == 0 && bale_is_one_of(*after, ".)") && bale_is_one_of(after[1], BALE_BLANKS);
    return is_counted && *bale_skip_blanks(after + 1) != '-' ? bale_skip_blanks(after + 1) : line;
}

/* The sign of a rule such as  F = FF,  or NULL. */
static const char *equals_arrow(const char *line)
{
    const char *after = line + (*line && *line != '\n' ? bale_utf8_length(line) : 0);
    if (after > line && *after == '(' && closing(after))
        after = closing(after) + 1;
    const char *sign = bale_skip_blanks(after);
    return after > line && *sign == '=' && sign[1] != '=' && !bale_is_header(line) ? sign : NULL;
}

/* If the rule is in parentheses, moves past the first and returns the second. */
static const char *unwrap_rule(const char **start)
{
    const char *close = **start == '(' ? closing(*start) : NULL;
    *start = close ? bale_skip_blanks(*start + 1) : *start;
    return close;
}

/* The comma or semicolon before the next rule on the line; or its arrow, if there is neither; or NULL. */
static const char *rule_separator(const char *successor)
{
    const char *separator = NULL;
    int depth = 0;
    for (const char *at = successor; *at && *at != '\n'; at++) {
        if (depth == 0 && bale_is_one_of(*at, ",;")) {
            separator = at;
            if (equals_arrow(skip_rule_label(bale_skip_blanks(at + 1))))
                return separator;
        }
        if (depth == 0 && bale_starts_with(at, "->"))
            return separator ? separator : at;
        depth += (*at == '(') - (*at == ')');
    }
    return NULL;
}

/* What has been seen of a rule, up to its arrow. */
typedef struct {
    const char *arrow, *short_arrow; /* the first of each outside a block; a short one may be a - and a > */
    const char *unclosed;            /* a block that has no end */
    bool in_condition;               /* before it, a brace is a symbol */
} rule_head;

static const char *after_arrow(const char *arrow)
{
    return *arrow == '=' ? arrow + 1 + (arrow[1] == '>') : strchr(arrow, '>') + 1;
}

static const char *arrow_of(const rule_head *head) { return head->arrow ? head->arrow : head->short_arrow; }

/* Moves to the end of a line, and on past any lines that a block spans. */
static const char *pass_line(const char *at, rule_head *head)
{
    while (*at && *at != '\n') {
        head->arrow = !head->arrow && bale_starts_with(at, "-->") ? at : head->arrow;
        head->short_arrow = !head->short_arrow && bale_starts_with(at, "->") ? at : head->short_arrow;
        head->in_condition |= *at == ':';
        const char *next = *at == '{' && head->in_condition && !arrow_of(head) ? bale_block_end(at) : at + 1;
        if (!next) {
            head->unclosed = at;
            return bale_line_end(at);
        }
        at = next;
    }
    return at;
}

static bool starts_rule(const char *line)
{
    rule_head head = {0};
    pass_line(line, &head);
    return arrow_of(&head) || head.unclosed || equals_arrow(skip_rule_label(line));
}

static bool has_block(const bale_directive *directive)
{
    return directive->kind == BALE_DIRECTIVE_BLOCK || directive->kind == BALE_DIRECTIVE_ARRAYS;
}

/* A word of the logo dialect, such as `seed`, may also name a directive. */
static const bale_directive *directive_of(const bale_reader *r, const char *line)
{
    const bale_directive *directive = bale_find_directive(line);
    if (!directive || !bale_scanner_is_logo(&r->scanner) || directive->kind == BALE_DIRECTIVE_AXIOM)
        return directive;
    rule_head head = {0};
    if (has_block(directive))
        pass_line(line, &head);
    else
        head.arrow = memmem(line, strcspn(line, "\n"), "->", 2);
    return arrow_of(&head) ? NULL : directive;
}

static bool looks_like_directive(const bale_reader *r, const char *line)
{
    const size_t length = strspn(line, BALE_LETTERS " ");
    const bool may_be_weight = bale_scanner_is_logo(&r->scanner) && length > 0 && line[length - 1] == ' ';
    return bale_find_directive(line) || bale_is_header(line) ||
           (length > 0 && line[length] == ':' && !may_be_weight && strspn(line + 1, "abcdefghijklmnopqrstuvwxyz") > 1);
}

/* A statement continues on lines that are indented further, until one can only be a new statement or a comment. For an
 * axiom, `head` is NULL. */
static const char *statement_end(const bale_reader *r, const char *start, size_t indent, rule_head *head)
{
    const char *end = head ? pass_line(start, head) : bale_line_end(start);
    for (const char *line = end; !(head && head->unclosed) && *line++;) {
        const char *next = bale_skip_blanks(line);
        if (*next == '\n') {
            line = next;
            continue;
        }
        const bool needs_arrow = head && !arrow_of(head);
        const bool must_go_on = needs_arrow && ((*next == '{' && head->in_condition) || bale_starts_with(next, "--> "));
        if ((strspn(line, " \t") <= indent && !must_go_on) || looks_like_directive(r, next) ||
            (!needs_arrow && starts_rule(next)) || (bale_starts_with(next, "// ") && bale_has_word(next)))
            break;
        line = end = needs_arrow ? pass_line(next, head) : bale_line_end(next);
    }
    return end;
}

/* A global block may open on the line after its name. */
static bale_status find_block_end(const bale_scanner *s, const char *line, const char **end)
{
    const char *colon = line + strcspn(line, ":\n");
    const char *open = *colon == ':' ? colon + 1 + strspn(colon + 1, BALE_BLANKS "\n") : colon;
    const char *close = *open == '{' ? bale_block_end(open) : colon;
    if (!close)
        return bale_scanner_fail(s, open, open, "this '{' is never closed");
    *end = bale_line_end(close);
    return BALE_OK;
}

static bale_status read_pattern(bale_scanner *s, bale_rule *rule)
{
    BALE_TRY(bale_scan_modules(s, BALE_IN_PATTERN, &rule->predecessor));
    if (bale_scanner_accept(s, "<")) {
        rule->left = rule->predecessor;
        BALE_TRY(bale_scan_modules(s, BALE_IN_PATTERN, &rule->predecessor));
    }
    if (bale_scanner_accept(s, ">"))
        BALE_TRY(bale_scan_modules(s, BALE_IN_RIGHT_CONTEXT, &rule->right));
    if (bale_count_of(rule->predecessor) == 0)
        return bale_source_fail(s->source, rule->at, "this rule has no symbol to rewrite");
    /* Other programs take a weight there, which would pass for symbols that are never made. */
    const bale_module *last = &s->grammar->modules[rule->predecessor.end - 1];
    const bool ends_in_digit = bale_is_one_of(*s->grammar->letters[last->letter].name, BALE_DIGITS);
    for (const bale_module *module = s->grammar->modules + rule->predecessor.first + 1; module < last; module++)
        if (ends_in_digit && *s->grammar->letters[module->letter].name == '.')
            return bale_source_fail(s->source, module->at,
                                    "a weight goes at the end of its rule, as in  F --> FF : 0.33");
    return BALE_OK;
}

static bale_status read_any_block(bale_scanner *s)
{
    return bale_scanner_peek(s) == '{' ? bale_scan_block(s) : BALE_OK;
}

static bale_status read_condition(bale_scanner *s, bale_rule *rule)
{
    BALE_TRY(read_any_block(s));
    if (!strchr("{", bale_scanner_peek(s)) && !bale_scanner_accept(s, "*"))
        BALE_TRY(bale_scan_condition(s, &rule->condition));
    return read_any_block(s);
}

static bale_status scan_rule(bale_reader *r, const char *arrow)
{
    bale_scanner *s = &r->scanner;
    const char *end = s->end;
    bale_rule rule = {.kind = r->section,
                      .at = bale_scanner_span(s, s->at, s->at),
                      .nodes.first = s->grammar->node_count,
                      .site = bale_scanner_take_sites(s)};
    s->end = arrow;
    BALE_TRY(read_pattern(s, &rule));
    if (bale_scanner_accept(s, ":"))
        BALE_TRY(read_condition(s, &rule));
    if (bale_scanner_peek(s))
        return bale_scanner_fail(s, s->at, s->at, "expected '-->'");
    s->at = after_arrow(arrow);
    s->end = end;
    BALE_TRY(bale_scan_modules(s, BALE_IN_SUCCESSOR, &rule.successor));
    if (bale_scanner_accept(s, ":"))
        BALE_TRY(bale_scan_expression(s, &rule.weight));
    BALE_TRY(bale_scanner_expect_end(s));
    rule.nodes.end = s->grammar->node_count;
    s->formal_count = s->variable_count = 0;
    return bale_grammar_add_rule(s->grammar, rule);
}

/* Leaves *end at the end of the line, or at the next rule on it. */
static bale_status read_rule(bale_reader *r, const char *line, size_t indent, const char **end)
{
    bale_scanner *s = &r->scanner;
    if (r->ended)
        return bale_scanner_fail(s, line, *end, "this comes after 'endlsystem'");
    s->at = skip_rule_label(line);
    const char *close = unwrap_rule(&s->at);
    rule_head head = {.arrow = equals_arrow(s->at)};
    s->end = *end = statement_end(r, s->at, indent, &head);
    if (head.unclosed)
        return bale_scanner_fail(s, head.unclosed, head.unclosed, "this '{' is never closed");
    const char *arrow = arrow_of(&head);
    if (!arrow || (close && close < arrow))
        return bale_refuse_statement(r, line);
    const char *separator = close ? close : rule_separator(after_arrow(arrow));
    if (separator && *separator == '-')
        return bale_scanner_fail(s, separator, separator + 2, "a second rule on a line needs a comma before it");
    if (separator) {
        r->lists_rules = true;
        s->end = separator;
        *end = separator + 1 + strspn(separator + 1, BALE_BLANKS ",;");
    }
    const char *last = s->end - 1;
    while (bale_is_one_of(*last, BALE_BLANKS))
        last--;
    s->end = r->lists_rules && !separator && *last == ',' ? last : s->end;
    return scan_rule(r, arrow);
}

static bale_status read_view_line(bale_reader *r, const char *line)
{
    const bale_directive *directive = bale_find_directive(line);
    if (!directive)
        return bale_is_misspelt_key(line) ? bale_refuse_statement(r, line) : BALE_OK;
    const bool counts = directive->kind <= BALE_DIRECTIVE_PAST_CUT || directive->kind == BALE_DIRECTIVE_UNSUPPORTED;
    return counts ? bale_read_directive(r, directive) : BALE_OK;
}

static bale_status read_statement(bale_reader *r, const char *start, const char **end)
{
    bale_scanner *s = &r->scanner;
    const char *line = bale_skip_blanks(start);
    const size_t indent = strspn(start, " \t");
    s->at = line;
    s->end = *end = bale_line_end(line);
    if (line == *end || bale_starts_with(line, "//"))
        return BALE_OK;
    if (bale_reads_view(r))
        return read_view_line(r, line);
    if (bale_is_header(line))
        return bale_read_header(r);
    const bale_directive *directive = directive_of(r, line);
    if (!directive)
        return read_rule(r, line, indent, end);
    if (directive->kind == BALE_DIRECTIVE_RULES) {
        r->lists_rules = true;
        *end = bale_excerpt_end(bale_key_of(line));
        *end += strspn(*end, BALE_BLANKS ":=");
        return BALE_OK;
    }
    if (directive->kind == BALE_DIRECTIVE_AXIOM)
        *end = statement_end(r, line, indent, NULL);
    if (has_block(directive))
        BALE_TRY(find_block_end(s, line, end));
    s->end = *end;
    return directive->kind == BALE_DIRECTIVE_ARRAYS ? BALE_OK : bale_read_directive(r, directive);
}

/* A rule may read a global or an array whose block comes after it. */
static bale_status find_globals(bale_reader *r)
{
    bale_scanner *s = &r->scanner;
    for (const char *line = s->input->traced.text; *line; line = s->end + (*s->end == '\n')) {
        s->at = bale_skip_blanks(line);
        s->end = bale_line_end(line);
        const bale_directive *directive = directive_of(r, s->at);
        if (directive && has_block(directive)) {
            BALE_TRY(find_block_end(s, s->at, &s->end));
            BALE_TRY(directive->kind == BALE_DIRECTIVE_ARRAYS ? bale_read_directive(r, directive)
                                                              : bale_scan_for_globals(s));
        }
    }
    return BALE_OK;
}

static bale_status warn_of_logo(const bale_scanner *s)
{
    const char *forward = strstr(s->input->traced.text, "FD(");
    const char *word = forward ? forward : strstr(s->input->traced.text, "LT(");
    if (!word || bale_scanner_is_logo(s))
        return BALE_OK;
    return bale_source_warn(&s->grammar->source, bale_scanner_span(s, word, word + 2),
                            "in cpfg these are two symbols; for Logo's words, add the line  dialect: logo");
}

static bale_status read_source(bale_reader *r, const bale_source *source, const bale_grammar_options *options,
                               bale_preprocessed *input)
{
    bale_scanner *s = &r->scanner;
    s->source = source;
    s->input = input;
    BALE_TRY(bale_preprocess(s->grammar, source, options, input));
    if (!bale_reads_view(r)) {
        BALE_TRY(warn_of_logo(s));
        BALE_TRY(find_globals(r));
    }
    for (const char *at = input->traced.text; *at; at += *at == '\n')
        BALE_TRY(read_statement(r, at, &at));
    return r->has_axiom ? BALE_OK : bale_source_fail(source, (bale_span){0}, "the model has no axiom; try  Axiom: F");
}

/* The names of globals point into the model's text, so that is kept while the view is read. */
typedef struct {
    bale_reader reader;
    bale_preprocessed model, view;
} reading;

/* It may be within a comment, which only makes a message less helpful. */
static bool has_function_set(const char *text)
{
    for (const char *line = text; *line; line = bale_next_line(line)) {
        const bale_directive *directive = bale_find_directive(bale_skip_blanks(line));
        if (directive && directive->kind == BALE_DIRECTIVE_FUNCTION && directive->which)
            return true;
    }
    return false;
}

static bool is_bracket(const bale_letter *letter)
{
    return letter->meaning == BALE_PUSH || letter->meaning == BALE_POP;
}

/* So far is_ignored marks what a list has. Brackets count, but cpfg passes over them too if `consider` lacks them. */
static void settle_ignored(bale_grammar *grammar, bool considers)
{
    bool brackets_count = !considers || !grammar->is_labelled;
    for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++)
        for (uint32_t i = rule->predecessor.first - bale_count_of(rule->left); i < rule->successor.first; i++)
            brackets_count |= is_bracket(&grammar->letters[grammar->modules[i].letter]);
    for (uint32_t i = 0; i < grammar->letter_count; i++)
        brackets_count |= is_bracket(&grammar->letters[i]) && grammar->letters[i].is_ignored;
    for (uint32_t i = 0; i < grammar->letter_count; i++) {
        bale_letter *letter = &grammar->letters[i];
        letter->is_ignored = letter->is_ignored != considers && !(brackets_count && is_bracket(letter));
    }
}

static bale_status read_files(reading *all, const bale_grammar_options *options)
{
    bale_reader *r = &all->reader;
    bale_grammar *grammar = r->scanner.grammar;
    r->scanner.has_function_set = has_function_set(grammar->source.text) || has_function_set(bale_view_text(grammar));
    BALE_TRY(read_source(r, &grammar->source, options, &all->model));
    if (r->scanner.seed.end)
        grammar->keys[BALE_KEY_SEED] = (bale_keyed_value){r->scanner.seed, &grammar->source};
    if (grammar->view.name)
        BALE_TRY(read_source(r, &grammar->view, options, &all->view));
    settle_ignored(grammar, r->has_list[BALE_CONSIDER]);
    BALE_TRY(bale_load_functions(r));
    BALE_TRY(bale_load_surfaces(r));
    BALE_TRY(bale_choose_tropism(r));
    grammar->in_pixels |= grammar->view.name && !r->line_style; /* as in cpfg, whose model it then is */
    grammar->has_width = grammar->keys[BALE_KEY_WIDTH].source && !grammar->in_pixels;
    for (uint32_t i = 0; i < grammar->letter_count; i++) {
        bale_letter *letter = &grammar->letters[i];
        if (grammar->bends_after && grammar->dialect == BALE_DIALECT_CPFG && strcmp(letter->name, "_") == 0)
            letter->meaning = BALE_SET_ELASTICITY;
        if (grammar->in_pixels && (letter->meaning == BALE_WIDER || letter->meaning == BALE_THINNER))
            letter->meaning = BALE_DECORATION;
        grammar->has_width |= letter->meaning == BALE_WIDER || letter->meaning == BALE_THINNER;
    }
    BALE_TRY(bale_grammar_find_signatures(grammar));
    return bale_grammar_check(grammar);
}

bale_status bale_read_cpfg(bale_grammar *grammar, const bale_grammar_options *options)
{
    reading *all = calloc(1, sizeof *all);
    if (!all)
        return bale_out_of_memory();
    all->reader.scanner.grammar = grammar;
    const bale_status status = read_files(all, options);
    bale_traced_free(&all->model.traced);
    bale_traced_free(&all->view.traced);
    free(all->reader.scanner.arrays);
    free(all->reader.scanner.array_entries);
    free(all->reader.scanner.function_names);
    free(all->reader.functions);
    free(all->reader.surfaces);
    free(all);
    return status;
}

/* cpfg's graphical functions. Each is a cubic B-spline in a file of its own or in a set, and becomes a table.
 *
 * The grammar's table starts with their count. Then for each, from number 0 which is all zeros, come the place of its
 * first sample and its number of intervals. The samples follow. */
#include "lang/lsystem/composer.h"
#include "lang/lsystem/reader.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEGREE = 3,
    MOST_POINTS = 1000,
    MOST_FUNCTIONS = 500,
    MOST_SAMPLES = 4097,
    HEADER = 1 + 2 * (MOST_FUNCTIONS + 1)
};

#define TOLERANCE 0.001 /* in x, at which cpfg stops its search */

void bale_compose_function(bale_composer *c, uint32_t number, uint32_t x)
{
    const uint32_t zero = bale_compose_number(c, 0);
    const uint32_t one = bale_compose_number(c, 1);
    const uint32_t count = BALE_COMPOSE(c, TABULATED, zero);
    number = BALE_COMPOSE(c, FLOOR, number);
    const uint32_t is_positive = BALE_COMPOSE(c, LESS, zero, number);
    const uint32_t is_known = BALE_COMPOSE(c, AND, is_positive, BALE_COMPOSE(c, LESS_EQUAL, number, count));
    number = BALE_COMPOSE(c, SELECT, is_known, number, zero);
    const uint32_t header = BALE_COMPOSE(c, ADD, BALE_COMPOSE(c, ADD, number, number), one);
    const uint32_t first = BALE_COMPOSE(c, TABULATED, header);
    const uint32_t intervals = BALE_COMPOSE(c, TABULATED, BALE_COMPOSE(c, ADD, header, one));

    const uint32_t place = BALE_COMPOSE(c, MULTIPLY, BALE_COMPOSE(c, CLAMP, x, zero, one), intervals);
    const uint32_t whole = BALE_COMPOSE(c, FLOOR, place);
    const uint32_t sample = BALE_COMPOSE(c, ADD, first, whole);
    const uint32_t before = BALE_COMPOSE(c, TABULATED, sample);
    const uint32_t after = BALE_COMPOSE(c, TABULATED, BALE_COMPOSE(c, ADD, sample, one));
    const uint32_t rise = BALE_COMPOSE(c, SUBTRACT, after, before);
    BALE_COMPOSE(c, ADD, before, BALE_COMPOSE(c, MULTIPLY, BALE_COMPOSE(c, SUBTRACT, place, whole), rise));
}

typedef struct {
    double points[MOST_POINTS][2];
    int count;
} spline;

/* They are uniform, and fourfold at the ends. */
static double knot(const spline *curve, int i)
{
    return fmin(fmax((double)(i - DEGREE) / (curve->count - DEGREE), 0), 1);
}

/* By de Boor's algorithm. */
static double coordinate_at(const spline *curve, int axis, double t)
{
    const int first = BALE_MIN((int)(t * (curve->count - DEGREE)), curve->count - DEGREE - 1);
    double blend[DEGREE + 1];
    for (int j = 0; j <= DEGREE; j++)
        blend[j] = curve->points[first + j][axis];
    for (int pass = 1; pass <= DEGREE; pass++) {
        for (int j = DEGREE; j >= pass; j--) {
            const double low = knot(curve, first + j);
            const double share = (t - low) / (knot(curve, first + j + DEGREE + 1 - pass) - low);
            blend[j] = (1 - share) * blend[j - 1] + share * blend[j];
        }
    }
    return blend[DEGREE];
}

static double value_at(const spline *curve, double x)
{
    double t = 0.5;
    for (int halvings = 2; halvings < 50; halvings++) {
        const double miss = coordinate_at(curve, 0, t) - x;
        if (fabs(miss) < TOLERANCE)
            break;
        t += ldexp(miss < 0 ? 1 : -1, -halvings);
    }
    return coordinate_at(curve, 1, t);
}

/* One more sample follows the last, since x = 1 reads it. */
static bale_status tabulate(bale_grammar *grammar, const spline *curve, int samples)
{
    const size_t header = 1 + 2 * (size_t)++grammar->table[0];
    grammar->table[header] = grammar->table_size;
    grammar->table[header + 1] = samples - 1;
    for (int i = 0; i <= samples; i++)
        BALE_APPEND(grammar->table, grammar->table_size, value_at(curve, fmin((double)i / (samples - 1), 1)));
    return BALE_OK;
}

typedef struct {
    bale_reader *reader;
    bale_source source;
    const char *at; /* the start of a line */
    spline curve;
} function_file;

static bale_span line_of(const function_file *file)
{
    return (bale_span){(uint32_t)(file->at - file->source.text), (uint32_t)strcspn(file->at, "\n")};
}

static void skip_empty_lines(function_file *file) { file->at += strspn(file->at, BALE_BLANKS "\n"); }

/* Returns how many there are, or -1 if the rest of the line is not at most three numbers. */
static int read_numbers(const char *at, double numbers[3])
{
    int count = 0;
    for (char *after = NULL; *(at = bale_skip_blanks(at)) && *at != '\n'; at = after) {
        if (count == 3 || !isfinite(numbers[count++] = bale_strtod(at, &after)) || after == at)
            return -1;
    }
    return count;
}

static bale_status read_count(const function_file *file, const char *at, int least, int most, int *count)
{
    double numbers[3];
    if (read_numbers(at, numbers) != 1 || *numbers != floor(*numbers) || *numbers < least || *numbers > most)
        return bale_source_fail(&file->source, line_of(file), "expected a whole number from %d to %d", least, most);
    *count = (int)*numbers;
    return BALE_OK;
}

static bale_status read_points(function_file *file, const char *count_text)
{
    const bale_span heading = line_of(file);
    int lines = 0;
    BALE_TRY(read_count(file, count_text, 1, MOST_POINTS, &lines));
    for (file->curve.count = 0; lines > 0; lines--) {
        file->at = bale_next_line(file->at);
        skip_empty_lines(file);
        double numbers[] = {0, 0, 1};
        if (read_numbers(file->at, numbers) < 2 || numbers[2] < 1 || numbers[2] != floor(numbers[2]))
            return bale_source_fail(&file->source, line_of(file),
                                    "expected a point: x, y, and perhaps how often it repeats");
        if (file->curve.count + numbers[2] > MOST_POINTS)
            return bale_source_fail(&file->source, heading, "a function may have at most %d points", MOST_POINTS);
        for (int i = 0; i < (int)numbers[2]; i++)
            memcpy(file->curve.points[file->curve.count++], numbers, sizeof *file->curve.points);
    }
    return file->curve.count > DEGREE ? BALE_OK
                                      : bale_source_fail(&file->source, heading, "a function needs at least 4 points");
}

/* The model has stood in for each name that it could not resolve. */
static void give_number(const bale_scanner *s, bale_excerpt name)
{
    for (bale_node *node = s->grammar->nodes; node < s->grammar->nodes + s->grammar->node_count; node++)
        if (bale_awaits_function(node) && bale_same_excerpt(s->function_names[node->symbol], name))
            node->literal = s->grammar->table[0];
}

static bale_status read_function(function_file *file, const bale_function_line *line)
{
    const bale_scanner *s = &file->reader->scanner;
    int samples = line->samples;
    bale_excerpt name = {"", 0};
    if (s->grammar->table[0] == MOST_FUNCTIONS)
        return bale_source_fail(line->source, line->at, "a model may have at most %d functions", MOST_FUNCTIONS);
    for (bool has_points = false; !has_points; file->at = bale_next_line(file->at)) {
        static const char *const ignored[] = {"funcgalleryver", "items", "fver", "flip", "range"};
        skip_empty_lines(file);
        const bale_excerpt key = bale_name_at(file->at);
        const char *value = bale_excerpt_end(key) + strspn(bale_excerpt_end(key), BALE_BLANKS ":");
        if ((has_points = bale_excerpt_is(key, "points")))
            BALE_TRY(read_points(file, value));
        else if (bale_excerpt_is(key, "samples"))
            BALE_TRY(read_count(file, value, 0, INT32_MAX, &samples));
        else if (bale_excerpt_is(key, "name"))
            name = bale_name_at(value);
        else if (!bale_excerpt_is_among(key, ignored, BALE_COUNT_OF(ignored)))
            return bale_source_fail(&file->source, line_of(file),
                                    "expected 'points:' and their number, as in a function of cpfg");
    }
    skip_empty_lines(file);
    BALE_TRY(tabulate(s->grammar, &file->curve, samples > 2 ? BALE_MIN(samples, MOST_SAMPLES) : MOST_SAMPLES));
    if (line->is_set)
        give_number(s, name);
    return BALE_OK;
}

static bale_status read_file(function_file *file, const bale_function_line *line, const char *path)
{
    bale_grammar *grammar = file->reader->scanner.grammar;
    if (bale_source_from_file(&file->source, path) != BALE_OK)
        return bale_source_fail(line->source, line->at, "%s", bale_message());
    file->at = file->source.text;
    do
        BALE_TRY(read_function(file, line));
    while (line->is_set && *file->at);
    if (*file->at)
        return bale_source_fail(&file->source, line_of(file),
                                "the function has ended; a file of several is a 'function set:'");
    char *joined = bale_format("%s\n/*\n%s\n*/\n", bale_view_text(grammar), file->source.text);
    free(grammar->view_with_functions);
    return (grammar->view_with_functions = joined) ? BALE_OK : bale_out_of_memory();
}

static bale_status load(bale_reader *r, const bale_function_line *line)
{
    char *path = bale_path_named_in(line->source->name, line->path.text, line->path.length);
    function_file *file = calloc(1, sizeof *file);
    bale_status status = path && file ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK) {
        file->reader = r;
        status = read_file(file, line, path);
        bale_source_free(&file->source);
    }
    free(file);
    free(path);
    return status;
}

static bale_excerpt trimmed(const char *start, const char *end)
{
    while (start < end && bale_is_one_of(*start, BALE_BLANKS "\""))
        start++;
    while (start < end && bale_is_one_of(end[-1], BALE_BLANKS "\""))
        end--;
    return (bale_excerpt){start, (size_t)(end - start)};
}

bale_status bale_note_function(bale_reader *r, bool is_set)
{
    const bale_scanner *s = &r->scanner;
    if (r->function_count > 0 && r->functions->source != s->source)
        return BALE_OK;
    bale_function_line line = {.source = s->source, .path = trimmed(s->at, s->end), .is_set = is_set};
    const char *number = bale_excerpt_end(line.path);
    while (number > line.path.text && bale_is_one_of(number[-1], BALE_DIGITS))
        number--;
    if (number > line.path.text && bale_is_one_of(number[-1], BALE_BLANKS)) {
        line.samples = (int)fmin(bale_strtod(number, NULL), MOST_SAMPLES);
        line.path = trimmed(s->at, number);
    }
    line.at = bale_scanner_span(s, line.path.text, bale_excerpt_end(line.path));
    BALE_APPEND(r->functions, r->function_count, line);
    return BALE_OK;
}

bale_status bale_load_functions(bale_reader *r)
{
    const bale_scanner *s = &r->scanner;
    bale_grammar *grammar = s->grammar;
    if (s->first_call.length == 0 && s->function_name_count == 0)
        return BALE_OK;
    if (r->function_count == 0 && s->first_call.length > 0)
        return bale_source_fail(&grammar->source, s->first_call,
                                "'func' needs a line such as  function: width.func  here or in the view file");
    for (size_t i = 0; i < HEADER + 2; i++)
        BALE_APPEND(grammar->table, grammar->table_size, 0);
    grammar->table[1] = HEADER;
    for (uint32_t i = 0; i < r->function_count; i++)
        BALE_TRY(load(r, &r->functions[i]));
    for (const bale_node *node = grammar->nodes; node < grammar->nodes + grammar->node_count; node++)
        if (bale_awaits_function(node))
            return bale_source_fail(&grammar->source, node->at,
                                    "unknown name '%.*s', which no function of the set has either",
                                    BALE_EXCERPT_TEXT(s->function_names[node->symbol]));
    return BALE_OK;
}

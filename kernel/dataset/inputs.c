/* Finds the inputs, and checks them against the model. A table's columns become inputs, or the class and split. */
#include "dataset/sampler.h"

#include "base/hash.h"
#include "base/memory.h"
#include "lang/lsystem/grammar.h"
#include "table/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CLASS_IS_A_LABEL "the class is set by --classes, or by a column of --table"

static bool is_exactly_whole(double value) { return value == floor(value) && fabs(value) <= 0x1p52; }

static const char *const letters[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};

static bool has_define(const bale_grammar *grammar, const char *name, bool only_if_fixed)
{
    for (uint32_t i = 0; i < grammar->define_count; i++)
        if (strcmp(grammar->defines[i].name, name) == 0 && (grammar->defines[i].is_fixed || !only_if_fixed))
            return true;
    return false;
}

bool bale_names_key(const bale_sampler *sampler, const char *name, const char *key)
{
    return sampler->grammar && strcmp(name, key) == 0 && !has_define(sampler->grammar, name, false);
}

/* 0 if the model has no such parameter. */
static int parameter_width(const bale_sampler *sampler, const char *name)
{
    if (sampler->grammar)
        return has_define(sampler->grammar, name, false) || strcmp(name, "depth") == 0 || strcmp(name, "angle") == 0;
    if (!sampler->model)
        return *name >= 'a' && !name[1] && (size_t)(*name - 'a') < bale_coefficient_count(sampler->dimensions);
    const bale_symbol *symbol = bale_syntax_find_symbol(&sampler->model->syntax, BALE_DO_PARAM, name);
    return symbol ? symbol->width : 0;
}

static void offer_parameters(const bale_sampler *sampler, bale_spelling *spelling)
{
    if (sampler->model)
        bale_syntax_offer_symbols(&sampler->model->syntax, BALE_DO_PARAM, spelling);
    for (uint32_t i = 0; sampler->grammar && i < sampler->grammar->define_count; i++)
        bale_spelling_offer(spelling, sampler->grammar->defines[i].name);
}

/* `place` is the option or the file that gave the name, here and below. */
static bale_status refuse_parameter(const bale_sampler *sampler, const char *place, const char *name)
{
    if (bale_plays_chaos(&sampler->recipe))
        return bale_fail(BALE_EARGUMENT,
                         "%s: an IFS has no parameter '%s'; it has a to %s, which scale the columns of its maps", place,
                         name, letters[bale_coefficient_count(sampler->dimensions) - 1]);
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    offer_parameters(sampler, &spelling);
    const char *others = sampler->grammar ? "; 'depth' and 'angle' can be varied too" : "";
    return bale_fail(BALE_EARGUMENT, "%s: %s has no %s '%s'%s", place, sampler->source.name,
                     sampler->model ? "param" : "#define of a number called", name,
                     spelling.nearest ? bale_spelling_hint(&spelling).text : others);
}

bale_input *bale_find_input(const bale_sampler *sampler, const char *name)
{
    for (size_t i = 0; i < sampler->input_count; i++)
        if (strcmp(sampler->inputs[i].name, name) == 0)
            return &sampler->inputs[i];
    return NULL;
}

static bool is_set(const bale_sampler *sampler, const char *name)
{
    const bale_options *recipe = &sampler->recipe;
    for (size_t i = 0; i < recipe->run.swarm.parameter_count; i++)
        if (strcmp(recipe->run.swarm.parameters[i].name, name) == 0)
            return true;
    return (bale_names_key(sampler, name, "depth") && recipe->fractal.depth != BALE_FROM_MODEL) ||
           (bale_names_key(sampler, name, "angle") && recipe->fractal.has_angle);
}

static bale_status check_free(const bale_sampler *sampler, const char *place, const char *name)
{
    if (sampler->grammar && has_define(sampler->grammar, name, true))
        return bale_fail(BALE_EARGUMENT,
                         "%s: an #if reads '%s', so it cannot differ between samples; a rule's condition can test it",
                         place, name);
    return BALE_OK;
}

static bale_status add_input(bale_sampler *sampler, const char *place, const char *name, bale_input input)
{
    const int width = parameter_width(sampler, name);
    if (width == 0)
        return refuse_parameter(sampler, place, name);
    if (width != input.width)
        return bale_fail(BALE_EARGUMENT, "%s: '%s' is %s", place, name,
                         width == 1 ? "one number"
                                    : "a vector, which takes LO and HI such as 0,0,0:1,1,1, or columns with _x, _y "
                                      "and _z after its name");
    if (bale_find_input(sampler, name) || is_set(sampler, name))
        return bale_fail(BALE_EARGUMENT, "%s: '%s' is given twice, or also set by another option", place, name);
    BALE_TRY(check_free(sampler, place, name));
    if (strlen(name) > BALE_MAX_STORED_NAME / 2)
        return bale_fail(BALE_EARGUMENT, "%s: a name may have at most %d characters", place, BALE_MAX_STORED_NAME / 2);
    BALE_APPEND(sampler->inputs, sampler->input_count, input);
    sampler->inputs[sampler->input_count - 1].name = strdup(name);
    return sampler->inputs[sampler->input_count - 1].name ? BALE_OK : bale_out_of_memory();
}

static bale_status add_variation(bale_sampler *sampler, bale_variation variation)
{
    const char *name = variation.low.name;
    if (strcmp(name, BALE_CLASS_NAME) == 0)
        return bale_fail(BALE_EARGUMENT, "--vary: " CLASS_IS_A_LABEL);
    variation.is_whole |= bale_names_key(sampler, name, "depth");
    for (int k = 0; variation.is_whole && k < variation.low.width; k++)
        if (!is_exactly_whole(variation.low.value[k]) || !is_exactly_whole(variation.high[k]))
            return bale_fail(BALE_EARGUMENT, "--vary %s: the ends of a range of whole numbers must be whole", name);
    return add_input(sampler, bale_spell_options("--vary"), name,
                     (bale_input){.width = variation.low.width, .variation = variation});
}

/* Each coefficient that nothing else has been said of. */
static bale_status add_jitter(bale_sampler *sampler)
{
    const double jitter = sampler->recipe.jitter;
    for (size_t i = 0; jitter > 0 && i < bale_coefficient_count(sampler->dimensions); i++)
        if (!bale_find_input(sampler, letters[i]) && !is_set(sampler, letters[i]))
            BALE_TRY(add_variation(sampler, (bale_variation){{letters[i], 1, {1 - jitter}}, .high = {1 + jitter}}));
    return BALE_OK;
}

static bale_status check_set_values(const bale_sampler *sampler)
{
    const bale_options *recipe = &sampler->recipe;
    if (is_set(sampler, BALE_CLASS_NAME))
        return bale_fail(BALE_EARGUMENT, "--set: " CLASS_IS_A_LABEL);
    for (size_t i = 0; bale_plays_chaos(recipe) && i < recipe->run.swarm.parameter_count; i++) {
        const bale_parameter *factor = &recipe->run.swarm.parameters[i];
        if (parameter_width(sampler, factor->name) != factor->width)
            return refuse_parameter(sampler, bale_spell_options("--set"), factor->name);
        for (const bale_parameter *earlier = recipe->run.swarm.parameters; earlier < factor; earlier++)
            if (strcmp(earlier->name, factor->name) == 0)
                return bale_fail(BALE_EARGUMENT, "--set: '%s' is given twice", factor->name);
    }
    return BALE_OK;
}

#define SPLIT "split"

typedef struct {
    char name[256];
    size_t part;
    bool is_part;
} column_meaning;

/* A header may be in any case, though an exact match comes first. */
static void respell(const bale_sampler *sampler, char *name)
{
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    offer_parameters(sampler, &spelling);
    if (parameter_width(sampler, name))
        return;
    if (spelling.nearest && strcasecmp(spelling.nearest, name) == 0) {
        memcpy(name, spelling.nearest, spelling.length);
        return;
    }
    for (char *letter = name; *letter; letter++)
        *letter = bale_lower(*letter);
}

static column_meaning meaning_of(const bale_sampler *sampler, const char *name)
{
    column_meaning whole = {.is_part = false};
    const size_t length = (size_t)snprintf(whole.name, sizeof whole.name, "%.255s", name);
    column_meaning part = whole;
    respell(sampler, whole.name);
    if (parameter_width(sampler, whole.name) || length < 3 || name[length - 2] != '_' ||
        !strchr("xyzXYZ", name[length - 1]))
        return whole;
    part.name[length - 2] = '\0';
    respell(sampler, part.name);
    part.part = (size_t)(bale_lower(name[length - 1]) - 'x');
    part.is_part = true;
    return parameter_width(sampler, part.name) == 3 ? part : whole;
}

static bool is_known_column(const void *sampler, const char *name)
{
    const column_meaning meaning = meaning_of(sampler, name);
    return strcmp(meaning.name, BALE_CLASS_NAME) == 0 || strcmp(meaning.name, SPLIT) == 0 ||
           parameter_width(sampler, meaning.name);
}

static bale_status take_labels(const bale_table *table, const bale_table_column *column, uint64_t count,
                               const double **labels)
{
    if (*labels)
        return bale_fail(BALE_EFILE, "%s: '%s' is given twice", table->name, column->name);
    *labels = column->values;
    for (size_t row = 0; row < table->rows; row++)
        if (!is_exactly_whole(column->values[row]) || column->values[row] < 0 || column->values[row] >= (double)count)
            return bale_fail(BALE_EFILE, "%s, row %zu: %s is %g, but must be a whole number from 0 to %" PRIu64,
                             table->name, table->lines[row], column->name, column->values[row], count - 1);
    return BALE_OK;
}

static bale_status add_column(bale_sampler *sampler, const bale_table_column *column)
{
    const bale_table *table = &sampler->table;
    const bool has_classes = sampler->recipe.classes || bale_plays_chaos(&sampler->recipe);
    const column_meaning meaning = meaning_of(sampler, column->name);
    if (strcmp(meaning.name, BALE_CLASS_NAME) == 0)
        return take_labels(table, column, has_classes ? sampler->class_count : BALE_MAX_CLASSES,
                           &sampler->class_column);
    if (strcmp(meaning.name, SPLIT) == 0 && !parameter_width(sampler, SPLIT))
        return take_labels(table, column, BALE_SPLITS, &sampler->split_column);
    bale_input *input = meaning.is_part ? bale_find_input(sampler, meaning.name) : NULL;
    if (!input || input->variation.low.name || input->columns[meaning.part]) {
        BALE_TRY(add_input(sampler, table->name, meaning.name, (bale_input){.width = meaning.is_part ? 3 : 1}));
        input = &sampler->inputs[sampler->input_count - 1];
    }
    input->columns[meaning.part] = column->values;
    return BALE_OK;
}

static size_t class_in_row(const bale_sampler *sampler, size_t row)
{
    return sampler->class_column ? (size_t)sampler->class_column[row] : 0;
}

static bale_status number_rows(bale_sampler *sampler)
{
    const size_t rows = sampler->table.rows;
    uint64_t *sizes = calloc(sampler->class_count, sizeof *sizes);
    sampler->places = calloc(rows, 2 * sizeof *sampler->places);
    sampler->strides = sampler->places ? sampler->places + rows : NULL;
    const bool has_room = sizes && sampler->places;
    for (size_t row = 0; has_room && row < rows; row++)
        sampler->places[row] = sizes[class_in_row(sampler, row)]++;
    for (size_t row = 0; has_room && row < rows; row++) {
        uint64_t *stride = &sampler->strides[row];
        for (*stride = sizes[class_in_row(sampler, row)]; *stride % 2 == 0 || *stride % 5 == 0;)
            ++*stride;
    }
    free(sizes);
    return has_room ? BALE_OK : bale_out_of_memory();
}

static bale_status read_input_table(bale_sampler *sampler)
{
    const bale_table *table = &sampler->table;
    bale_table_kind kind = {.knows = is_known_column, .context = sampler};
    if (bale_plays_chaos(&sampler->recipe))
        kind.unnamed[0] = sampler->dimensions == 2 ? "abcdef" : "abcdefghijkl";
    BALE_TRY(bale_read_table(sampler->recipe.table, kind, &sampler->table));
    const char *last = table->columns[table->column_count - 1].name;
    if (!is_known_column(sampler, last))
        return refuse_parameter(sampler, table->name, last);
    uint64_t hash = 0;
    for (const bale_table_column *column = table->columns; column < table->columns + table->column_count; column++) {
        BALE_TRY(add_column(sampler, column));
        hash = bale_hash_bytes(column->values, table->rows * sizeof(double),
                               bale_hash_bytes(column->name, strlen(column->name), hash));
    }
    for (const bale_input *input = sampler->inputs; input < sampler->inputs + sampler->input_count; input++)
        for (int k = 0; !input->variation.low.name && k < input->width; k++)
            if (!input->columns[k])
                return bale_fail(BALE_EFILE, "%s has no column %s_%c", table->name, input->name, 'x' + k);
    for (size_t row = 0; sampler->class_column && row < table->rows; row++)
        sampler->class_count = BALE_MAX(sampler->class_count, (uint64_t)sampler->class_column[row] + 1);
    bale_list_input(&sampler->input_hashes, hash, table->name);
    return number_rows(sampler);
}

bale_status bale_bind_inputs(bale_sampler *sampler)
{
    const bale_options *recipe = &sampler->recipe;
    BALE_TRY(check_set_values(sampler));
    for (size_t i = 0; i < recipe->variation_count; i++)
        BALE_TRY(add_variation(sampler, recipe->variations[i]));
    BALE_TRY(recipe->table ? read_input_table(sampler) : BALE_OK);
    sampler->sets_class = parameter_width(sampler, BALE_CLASS_NAME) == 1 && (recipe->classes || sampler->class_column);
    BALE_TRY(sampler->sets_class ? check_free(sampler, bale_spell_options("--classes"), BALE_CLASS_NAME) : BALE_OK);
    if (recipe->classes && !bale_plays_chaos(recipe) && !sampler->sets_class && !sampler->class_column)
        return bale_fail(BALE_EARGUMENT,
                         "--classes: %s has no %s called '" BALE_CLASS_NAME "', so its classes would not differ",
                         sampler->source.name, sampler->model ? "param" : "#define");
    return add_jitter(sampler);
}

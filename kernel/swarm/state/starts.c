/* Matches a table's columns to those of the state, checks their values, and makes orthonormal frames of its
 * directions. */
#include "swarm/state/starts.h"

#include "base/memory.h"
#include "base/text.h"
#include "geom/batch/call.h"
#include "ir/instruction.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME = 9, CHUNK = 256 };

/* A chunk of rows, on its way from directions to frames. */
enum { HEADING = 0, LEFT = 3, UP = 6, DIRECTION = FRAME, FLAG = DIRECTION + 3, REGISTERS };

typedef struct {
    const bale_starts *starts;
    const bale_operation_kernels *kernels;
    size_t first, count;
    bale_column columns[REGISTERS];
    double lanes[REGISTERS][CHUNK];
} chunk;

#define APPLY(c, operation, ...) (c)->kernels->run[operation]((c)->columns, (const uint32_t[]){__VA_ARGS__}, (c)->count)

/* Parts that the table lacks are 0. */
static void load_direction(chunk *c, uint32_t column)
{
    for (uint32_t k = 0; k < 3; k++)
        for (size_t i = 0; i < c->count; i++)
            c->lanes[DIRECTION + k][i] =
                c->starts->columns[column + k] ? c->starts->columns[column + k][c->first + i] : 0;
    APPLY(c, BALE_OP_NORMALIZE, BALE_THREE(DIRECTION), BALE_THREE(DIRECTION));
}

static bale_status refuse_flagged(const chunk *c, const char *problem)
{
    for (size_t i = 0; i < c->count; i++)
        if (c->lanes[FLAG][i] != 0)
            return bale_fail(BALE_EFILE, "%s: %s", bale_row_text(c->starts->table, c->first + i).text, problem);
    return BALE_OK;
}

/* With no `up` or `left`, a turtle is turned to its heading as by `face`. */
static bale_status orient(chunk *c, bool compass)
{
    for (size_t k = 0; k < FRAME; k++)
        for (size_t i = 0; i < c->count; i++)
            c->lanes[k][i] = k % 4 == 0;
    load_direction(c, BALE_COLUMN_HEADING);
    APPLY(c, BALE_OP_NO_DIRECTION, BALE_THREE(DIRECTION), FLAG);
    BALE_TRY(refuse_flagged(c, "the heading is zero"));
    APPLY(c, compass ? BALE_OP_COMPASS_FACE : BALE_OP_FACE, BALE_NINE(HEADING), BALE_THREE(DIRECTION),
          BALE_NINE(HEADING));
    const bool has_up = bale_starts_have_vector(c->starts, BALE_COLUMN_UP);
    if (!has_up && !bale_starts_have_vector(c->starts, BALE_COLUMN_LEFT))
        return BALE_OK;
    load_direction(c, has_up ? BALE_COLUMN_UP : BALE_COLUMN_LEFT);
    APPLY(c, BALE_OP_CROSS, BALE_THREE(DIRECTION), BALE_THREE(HEADING), BALE_THREE(LEFT));
    APPLY(c, BALE_OP_LENGTH, BALE_THREE(LEFT), FLAG);
    for (size_t i = 0; i < c->count; i++)
        c->lanes[FLAG][i] = c->lanes[FLAG][i] < 1e-12;
    BALE_TRY(refuse_flagged(c, has_up ? "up is zero, or along the heading" : "left is zero, or along the heading"));
    const uint32_t leftward = has_up ? LEFT : DIRECTION;
    APPLY(c, BALE_OP_ORTHONORMALIZE, BALE_THREE(HEADING), BALE_THREE(leftward), BALE_NINE(HEADING));
    return BALE_OK;
}

/* Replaces the table's heading, left and up by whole frames, if it has a heading. */
static bale_status make_frames(bale_starts *starts, bool compass, bale_backend backend)
{
    const size_t rows = starts->table->rows;
    if (!bale_starts_have_vector(starts, BALE_COLUMN_HEADING))
        return bale_starts_have_vector(starts, BALE_COLUMN_LEFT) || bale_starts_have_vector(starts, BALE_COLUMN_UP)
                   ? bale_fail(BALE_EFILE, "%s gives up or left, but no heading", starts->table->name)
                   : BALE_OK;
    starts->frames = bale_allocate_aligned(rows, FRAME * sizeof(double));
    if (!starts->frames)
        return bale_out_of_memory();
    chunk c = {.starts = starts, .kernels = bale_operation_kernels_for(backend, BALE_F64)};
    for (size_t k = 0; k < REGISTERS; k++)
        c.columns[k] = (bale_column){c.lanes[k], SIZE_MAX};
    for (; c.first < rows; c.first += CHUNK) {
        c.count = BALE_MIN(rows - c.first, CHUNK);
        BALE_TRY(orient(&c, compass));
        for (size_t k = 0; k < FRAME; k++)
            memcpy(starts->frames + k * rows + c.first, c.lanes[k], c.count * sizeof(double));
    }
    for (size_t k = 0; k < FRAME; k++)
        starts->columns[BALE_COLUMN_HEADING + k] = starts->frames + k * rows;
    return BALE_OK;
}

/* A vector's columns are its name with _x, _y and _z. */
static const struct {
    const char *name;
    int width;
    uint32_t column;
} built_in[] = {{"x", 1, BALE_COLUMN_POSITION},
                {"y", 1, BALE_COLUMN_POSITION + 1},
                {"z", 1, BALE_COLUMN_POSITION + 2},
                {"pos", 3, BALE_COLUMN_POSITION},
                {"position", 3, BALE_COLUMN_POSITION},
                {"positions", 3, BALE_COLUMN_POSITION},
                {"heading", 3, BALE_COLUMN_HEADING},
                {"left", 3, BALE_COLUMN_LEFT},
                {"up", 3, BALE_COLUMN_UP},
                {"stopped", 1, BALE_COLUMN_STOPPED},
                {"travelled", 1, BALE_COLUMN_TRAVELLED},
                {"unwrapped", 3, BALE_COLUMN_WRAPS}};

/* Which part of a value a column's name stands for, or -1. */
static int part_named(const char *name, const char *value, int width, bool any_case)
{
    for (; *value; name++, value++)
        if (any_case ? bale_lower(*name) != bale_lower(*value) : *name != *value)
            return -1;
    if (width == 1)
        return *name ? -1 : 0;
    name += *name && strchr("_. ", *name);
    return bale_lower(*name) >= 'x' && bale_lower(*name) <= 'z' && !name[1] ? bale_lower(*name) - 'x' : -1;
}

static bool find_var(const bale_syntax *syntax, const char *name, bool any_case, uint32_t *column)
{
    for (int width = BALE_NUMBER; width <= BALE_VECTOR; width += BALE_VECTOR - BALE_NUMBER) {
        for (const bale_symbol *var = syntax->symbols; var < syntax->symbols + syntax->symbol_count; var++) {
            const int part =
                var->kind == BALE_DO_VAR && var->width == width ? part_named(name, var->name, width, any_case) : -1;
            if (part >= 0) {
                *column = BALE_COLUMN_VARS + var->slot + (uint32_t)part;
                return true;
            }
        }
    }
    return false;
}

bool bale_find_start_column(const bale_syntax *syntax, const char *name, uint32_t *column)
{
    if (find_var(syntax, name, false, column))
        return true;
    for (size_t i = 0; i < BALE_COUNT_OF(built_in); i++) {
        const int part = part_named(name, built_in[i].name, built_in[i].width, true);
        if (part >= 0) {
            *column = built_in[i].column + (uint32_t)part;
            return true;
        }
    }
    return find_var(syntax, name, true, column);
}

static bale_status unknown_column(const bale_syntax *syntax, const bale_table *table, const char *name)
{
    static const char *const usual[] = {"heading_x", "heading_y", "heading_z", "up_x", "up_y", "up_z"};
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    bale_syntax_offer_symbols(syntax, BALE_DO_VAR, &spelling);
    for (size_t i = 0; i < BALE_COUNT_OF(usual); i++)
        bale_spelling_offer(&spelling, usual[i]);
    bale_phrase hint = bale_spelling_hint(&spelling);
    if (bale_syntax_find_symbol(syntax, BALE_DO_VAR, name))
        hint = (bale_phrase){"; that var is a vector, whose columns end with _x, _y and _z"};
    else if (bale_syntax_find_symbol(syntax, BALE_DO_PARAM, name))
        hint = (bale_phrase){"; that is a param, and only a var can differ between turtles"};
    else if (!spelling.nearest)
        hint = (bale_phrase){"; the columns may be x, y, z, heading_x ..., up_x ..., and the model's vars"};
    return bale_fail(BALE_EFILE, "%s has an unknown column '%s'%s", table->name, name, hint.text);
}

static bale_status take_column(bale_starts *starts, const bale_syntax *syntax, bale_table_column given, double most)
{
    const bale_table *table = starts->table;
    uint32_t column = 0;
    if (!given.name || !given.values)
        return bale_fail(BALE_EARGUMENT, "a column of %s has no name or no values", table->name);
    if (!bale_find_start_column(syntax, given.name, &column))
        return unknown_column(syntax, table, given.name);
    if (starts->columns[column])
        return bale_fail(BALE_EFILE, "%s gives '%s' twice", table->name, given.name);
    if (column == BALE_COLUMN_STOPPED && !syntax->stops)
        return bale_fail(BALE_EFILE, "%s has a column '%s', but nothing in the model stops", table->name, given.name);
    if (column >= BALE_COLUMN_LEFT && column < BALE_POSE_COLUMNS && syntax->compass)
        return bale_fail(BALE_EFILE, "%s has a column '%s', but a compass turtle has no roll", table->name, given.name);
    const bool is_direction = column >= BALE_COLUMN_HEADING && column < BALE_POSE_COLUMNS;
    for (size_t row = 0; row < table->rows; row++) {
        const double x = given.values[row];
        const bool is_sentinel = column >= BALE_COLUMN_VARS && isinf(x);
        if (!(fabs(x) <= (is_direction ? DBL_MAX : most)) && !is_sentinel)
            return bale_fail(BALE_EFILE, "%s: %s is %g, which %s", bale_row_text(table, row).text, given.name, x,
                             isfinite(x) ? "f32 cannot hold" : "is not finite");
        if (column == BALE_COLUMN_STOPPED && x != 0 && x != 1)
            return bale_fail(BALE_EFILE, "%s: %s is %g, not 0 or 1", bale_row_text(table, row).text, given.name, x);
    }
    starts->columns[column] = given.values;
    return BALE_OK;
}

static bale_status make_wraps(bale_starts *starts)
{
    const size_t rows = starts->table->rows;
    if (!bale_starts_have_vector(starts, BALE_COLUMN_WRAPS))
        return BALE_OK;
    starts->wraps = bale_allocate_aligned(rows, 3 * sizeof(double));
    if (!starts->wraps)
        return bale_out_of_memory();
    for (size_t k = 0; k < 3; k++) {
        const double *unwrapped = starts->columns[BALE_COLUMN_WRAPS + k];
        const double *position = starts->columns[BALE_COLUMN_POSITION + k];
        if (unwrapped && !position)
            return bale_fail(BALE_EFILE, "%s gives unwrapped_%c, but no %c", starts->table->name, "xyz"[k], "xyz"[k]);
        for (size_t row = 0; unwrapped && row < rows; row++)
            starts->wraps[k * rows + row] = unwrapped[row] - position[row];
        starts->columns[BALE_COLUMN_WRAPS + k] = unwrapped ? starts->wraps + k * rows : NULL;
    }
    return BALE_OK;
}

bale_status bale_starts_prepare(bale_starts *starts, const bale_syntax *syntax, const bale_table *table,
                                bale_backend backend, bale_precision precision)
{
    const size_t column_count = BALE_COLUMN_VARS + (size_t)syntax->var_slots;
    *starts = (bale_starts){
        .table = table, .columns = calloc(column_count, sizeof(double *)), .given = calloc(column_count, sizeof(bool))};
    if (!starts->columns || !starts->given)
        return bale_out_of_memory();
    if (!table)
        return BALE_OK;
    if (!table->name || !table->columns || table->rows == 0 || table->rows > INT64_MAX)
        return bale_fail(BALE_EARGUMENT, "a table of starts needs a name, columns and at least one row");
    for (size_t i = 0; i < table->column_count; i++)
        BALE_TRY(take_column(starts, syntax, table->columns[i], precision == BALE_F32 ? FLT_MAX : DBL_MAX));
    BALE_TRY(make_frames(starts, syntax->compass, backend));
    BALE_TRY(make_wraps(starts));
    for (size_t column = 0; column < column_count; column++)
        starts->given[column] = starts->columns[column] != NULL;
    return BALE_OK;
}

void bale_starts_free(bale_starts *starts)
{
    free((void *)starts->columns);
    free(starts->given);
    free(starts->frames);
    free(starts->wraps);
}

#include "swarm/field.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const bale_field_source built_in[] = {
    {"position", 3, BALE_COLUMN_POSITION},
    {"heading", 3, BALE_COLUMN_HEADING},
    {"left", 3, BALE_COLUMN_LEFT},
    {"up", 3, BALE_COLUMN_UP},
    {"quaternion", BALE_QUATERNION_WIDTH, BALE_COLUMN_HEADING},
    {"stopped", 1, BALE_COLUMN_STOPPED},
    {"travelled", 1, BALE_COLUMN_TRAVELLED},
    {"unwrapped", 3, BALE_COLUMN_POSITION},
};

bale_field_source bale_default_field(size_t index) { return built_in[index]; }

bale_status bale_find_field(const bale_syntax *syntax, const char *name, bale_field_source *field)
{
    const bale_symbol *var = bale_syntax_find_symbol(syntax, BALE_DO_VAR, name);
    if (var) {
        *field = (bale_field_source){var->name, var->width, BALE_COLUMN_VARS + var->slot};
        return BALE_OK;
    }
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    bale_syntax_offer_symbols(syntax, BALE_DO_VAR, &spelling);
    for (size_t i = 0; i < BALE_COUNT_OF(built_in); i++) {
        *field = built_in[i];
        if (strcasecmp(strcasecmp(name, "pos") == 0 ? "position" : name, field->name) == 0)
            return BALE_OK;
        bale_spelling_offer(&spelling, field->name);
    }
    return bale_fail(BALE_EARGUMENT, "there is no field '%s'%s", name,
                     spelling.nearest ? bale_spelling_hint(&spelling).text
                                      : "; a field is a var, or one of position, heading, left, up, quaternion, "
                                        "stopped, travelled and unwrapped");
}

/* (w, x, y, z) with w >= 0. Each row below is the quaternion times four times one of its own parts, and the row with
 * the largest diagonal loses no accuracy. */
static void quaternion_of(const bale_swarm *swarm, size_t turtle, double *quaternion)
{
    double frame[9];
    for (uint32_t i = 0; i < 9; i++)
        frame[i] = bale_real_get(swarm->columns[BALE_COLUMN_HEADING + i], swarm->storage, turtle);
    const double *u = frame;
    const double *v = frame + 3;
    const double *w = frame + 6;
    const double rows[4][4] = {{1 + u[0] + v[1] + w[2], v[2] - w[1], w[0] - u[2], u[1] - v[0]},
                               {v[2] - w[1], 1 + u[0] - v[1] - w[2], v[0] + u[1], w[0] + u[2]},
                               {w[0] - u[2], v[0] + u[1], 1 - u[0] + v[1] - w[2], w[1] + v[2]},
                               {u[1] - v[0], w[0] + u[2], w[1] + v[2], 1 - u[0] - v[1] + w[2]}};
    size_t best = 0;
    for (size_t i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    const double *row = rows[best];
    const double length = sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3]);
    for (size_t i = 0; i < 4; i++)
        quaternion[i] = row[i] / (row[0] < 0 ? -length : length);
}

void bale_field_read(const bale_swarm *swarm, const bale_field_source *field, size_t first, size_t count,
                     bale_precision precision, void *rows)
{
    char *const *columns = swarm->columns + field->column;
    const size_t width = (size_t)field->width;
    if (!columns[0]) {
        memset(rows, 0, count * bale_real_size(precision)); /* `stopped`, in a model that never stops */
        return;
    }
    if (precision == swarm->storage && width != BALE_QUATERNION_WIDTH) {
        bale_row_kernels_of(swarm)->interleave(columns, field->width, first, count, rows);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double row[BALE_QUATERNION_WIDTH];
        if (width == BALE_QUATERNION_WIDTH)
            quaternion_of(swarm, first + i, row);
        for (size_t k = 0; k < width; k++) {
            const double x =
                width == BALE_QUATERNION_WIDTH ? row[k] : bale_real_get(columns[k], swarm->storage, first + i);
            bale_real_set(rows, precision, i * width + k, isnan(x) ? (double)NAN : x);
        }
    }
}

bale_status bale_field_for_caller(const bale_swarm *swarm, const char *name, size_t first, size_t count,
                                  const double *rows, bale_field_source *field)
{
    if (!swarm || !name || !rows)
        return bale_fail(BALE_EARGUMENT, "a swarm, a field's name or its rows is a null pointer");
    if (first > swarm->size || count > swarm->size - first)
        return bale_fail(BALE_EARGUMENT, "%zu turtles from number %zu do not lie in a swarm of %zu", count, first,
                         swarm->size);
    BALE_TRY(bale_find_field(swarm->binding.syntax, name, field));
    if (field->column == BALE_COLUMN_TRAVELLED && !swarm->columns[field->column])
        return bale_fail(BALE_EARGUMENT, "this swarm does not keep 'travelled'; set keep_travelled in its options");
    return BALE_OK;
}

int bale_swarm_field_width(const bale_swarm *swarm, const char *field)
{
    bale_field_source source;
    return swarm && field && bale_find_field(swarm->binding.syntax, field, &source) == BALE_OK ? source.width : 0;
}

bale_status bale_swarm_read(const bale_swarm *swarm, const char *field, size_t first, size_t count, double *rows)
{
    bale_field_source source;
    BALE_TRY(bale_field_for_caller(swarm, field, first, count, rows, &source));
    bale_field_read(swarm, &source, first, count, BALE_F64, rows);
    return BALE_OK;
}

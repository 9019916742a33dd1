#include "swarm/field.h"

#include "geom/call.h"

#include <math.h>
#include <string.h>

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
    const char *full_name = bale_same_word(name, strlen(name), "pos") ? "position" : name;
    for (size_t i = 0; i < BALE_COUNT_OF(built_in); i++) {
        *field = built_in[i];
        if (bale_same_word(full_name, strlen(full_name), field->name))
            return BALE_OK;
        bale_spelling_offer(&spelling, field->name);
    }
    return bale_fail(BALE_EARGUMENT, "there is no field '%s'%s", name,
                     spelling.nearest ? bale_spelling_hint(&spelling).text
                                      : "; a field is a var, or one of position, heading, left, up, quaternion, "
                                        "stopped, travelled and unwrapped");
}

static void convert_rows(char *const *columns, bale_precision storage, size_t width, size_t first, size_t count,
                         bale_precision precision, void *rows)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < width; k++) {
            const double x = bale_real_get(columns[k], storage, first + i);
            bale_real_set(rows, precision, i * width + k, isnan(x) ? NAN : x);
        }
    }
}

static void read_quaternions(const bale_swarm *swarm, size_t first, size_t count, bale_precision precision, char *rows)
{
    enum { FRAME = 9, MOST = 256 };
    double parts[BALE_QUATERNION_WIDTH][MOST];
    char *const columns[] = {(char *)parts[0], (char *)parts[1], (char *)parts[2], (char *)parts[3]};
    for (size_t done = 0; done < count; done += MOST) {
        bale_numbers operands[FRAME + BALE_QUATERNION_WIDTH];
        for (uint32_t k = 0; k < BALE_COUNT_OF(operands); k++) {
            const void *column =
                k < FRAME ? bale_swarm_cell(swarm, BALE_COLUMN_HEADING + k, first + done) : columns[k - FRAME];
            operands[k] = swarm->storage == BALE_F32 ? bale_f32(column) : bale_f64(column);
        }
        /* Not bale_convert_rotations, which would refuse a frame that has become NaN. This call cannot fail. */
        const bale_batch batch = {BALE_MIN(count - done, MOST), bale_kernel_backend(swarm), 1};
        BALE_RUN_CALL(.batch = batch, .operands = operands, .operand_count = BALE_COUNT_OF(operands),
                      .input_count = FRAME, .operation = BALE_OP_TO_QUATERNION);
        convert_rows(columns, swarm->storage, BALE_QUATERNION_WIDTH, 0, batch.count, precision,
                     rows + done * BALE_QUATERNION_WIDTH * bale_real_size(precision));
    }
}

void bale_field_read(const bale_swarm *swarm, const bale_field_source *field, size_t first, size_t count,
                     bale_precision precision, void *rows)
{
    char *const *columns = swarm->columns + field->column;
    if (!columns[0])
        memset(rows, 0, count * bale_real_size(precision)); /* `stopped`, in a model that never stops */
    else if (field->width == BALE_QUATERNION_WIDTH)
        read_quaternions(swarm, first, count, precision, rows);
    else if (precision == swarm->storage)
        bale_row_kernels_of(swarm)->interleave(columns, field->width, first, count, rows);
    else
        convert_rows(columns, swarm->storage, (size_t)field->width, first, count, precision, rows);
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

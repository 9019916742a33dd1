#include "swarm/state/field.h"

#include "geom/batch/call.h"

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
    {"unwrapped", 3, BALE_COLUMN_WRAPS},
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
        if (field->column == BALE_COLUMN_WRAPS && !syntax->wraps)
            field->column = BALE_COLUMN_POSITION;
        if (bale_same_word(full_name, strlen(full_name), field->name))
            return BALE_OK;
        bale_spelling_offer(&spelling, field->name);
    }
    return bale_fail(BALE_EARGUMENT, "there is no field '%s'%s", name,
                     spelling.nearest ? bale_spelling_hint(&spelling).text
                                      : "; a field is a var, or one of position, heading, left, up, quaternion, "
                                        "stopped, travelled and unwrapped");
}

bale_field bale_model_field(const bale_model *model, size_t index)
{
    for (size_t i = 0; model && i < BALE_COUNT_OF(built_in); i++)
        if (!bale_syntax_find_symbol(&model->syntax, BALE_DO_VAR, built_in[i].name) && index-- == 0)
            return (bale_field){built_in[i].name, built_in[i].width};
    const bale_symbol *var = model ? bale_syntax_nth_symbol(&model->syntax, BALE_DO_VAR, index) : NULL;
    return var ? (bale_field){var->name, var->width} : (bale_field){0};
}

enum { FRAME = 9, CHUNK = 256 };

/* The columns of a field for up to a chunk of turtles, in their order. */
typedef struct {
    char *columns[FRAME];
    double room[FRAME + BALE_QUATERNION_WIDTH][CHUNK];
} field_view;

static void gather(const bale_swarm *swarm, uint32_t column, size_t width, size_t first, size_t count, field_view *view)
{
    const bale_precision storage = swarm->storage;
    const bool unwrap = column == BALE_COLUMN_WRAPS;
    if (!swarm->places && !unwrap) {
        for (uint32_t k = 0; k < width; k++)
            view->columns[k] = bale_swarm_cell(swarm, column + k, first);
        return;
    }
    size_t slots[CHUNK];
    for (size_t i = 0, block = first - first % swarm->binding.block_size; i < count; i++) {
        block = first + i - block < swarm->binding.block_size ? block : first + i;
        slots[i] = swarm->places ? block + swarm->places[first + i] : first + i;
    }
    for (uint32_t k = 0; k < width; k++) {
        view->columns[k] = (char *)view->room[k];
        for (size_t i = 0; i < count; i++) {
            double x = bale_real_get(swarm->columns[column + k], storage, slots[i]);
            if (unwrap)
                x += bale_real_get(swarm->columns[BALE_COLUMN_POSITION + k], storage, slots[i]);
            bale_real_set(view->room[k], storage, i, x);
        }
    }
}

/* Not by bale_convert_rotations, which would refuse a frame that has become NaN. This call cannot fail. */
static void make_quaternions(const bale_swarm *swarm, size_t count, field_view *view)
{
    bale_numbers operands[FRAME + BALE_QUATERNION_WIDTH];
    for (uint32_t k = 0; k < BALE_COUNT_OF(operands); k++) {
        const void *column = k < FRAME ? view->columns[k] : (char *)view->room[k];
        operands[k] = swarm->storage == BALE_F32 ? bale_f32(column) : bale_f64(column);
    }
    BALE_RUN_CALL(.batch = {count, bale_kernel_backend(swarm->binding.backend), 1}, .operands = operands,
                  .operand_count = BALE_COUNT_OF(operands), .input_count = FRAME, .operation = BALE_OP_TO_QUATERNION);
    for (size_t k = 0; k < BALE_QUATERNION_WIDTH; k++)
        view->columns[k] = (char *)view->room[FRAME + k];
}

static void convert_rows(const field_view *view, bale_precision storage, size_t width, size_t count,
                         bale_precision precision, void *rows)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < width; k++) {
            const double x = bale_real_get(view->columns[k], storage, i);
            bale_real_set(rows, precision, i * width + k, isnan(x) ? NAN : x);
        }
    }
}

void bale_field_read(const bale_swarm *swarm, const bale_field_source *field, size_t first, size_t count,
                     bale_precision precision, void *rows)
{
    const size_t width = (size_t)field->width;
    const bool is_quaternion = width == BALE_QUATERNION_WIDTH;
    if (!swarm->columns[field->column]) {
        memset(rows, 0, count * bale_real_size(precision)); /* `stopped`, in a model that never stops */
        return;
    }
    field_view view;
    for (size_t done = 0; done < count; done += CHUNK) {
        const size_t chunk = BALE_MIN(count - done, CHUNK);
        char *out = (char *)rows + done * width * bale_real_size(precision);
        gather(swarm, field->column, is_quaternion ? FRAME : width, first + done, chunk, &view);
        if (is_quaternion)
            make_quaternions(swarm, chunk, &view);
        if (precision == swarm->storage && !is_quaternion)
            bale_row_kernels_of(swarm)->interleave(view.columns, field->width, chunk, out);
        else
            convert_rows(&view, swarm->storage, width, chunk, precision, out);
    }
}

/* Finds a field for a C caller, and checks the rest of the call. */
static bale_status field_for_caller(const bale_swarm *swarm, const char *name, size_t first, size_t count,
                                    const void *rows, bale_field_source *field)
{
    if (!swarm || !name || !rows)
        return bale_fail(BALE_EARGUMENT, "a swarm, a field's name or its rows is a null pointer");
    if (first > swarm->size || count > swarm->size - first)
        return bale_fail(BALE_EARGUMENT, "%zu turtles from number %zu do not lie in a swarm of %zu", count, first,
                         swarm->size);
    BALE_TRY(bale_find_field(swarm->binding.syntax, name, field));
    if (field->column != BALE_COLUMN_STOPPED && !swarm->columns[field->column])
        return bale_fail(BALE_EARGUMENT, "this swarm does not keep '%s'; set keep_%s in its options", field->name,
                         field->name);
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
    BALE_TRY(field_for_caller(swarm, field, first, count, rows, &source));
    bale_field_read(swarm, &source, first, count, BALE_F64, rows);
    return BALE_OK;
}

bale_status bale_swarm_view(bale_swarm *swarm, const char *field, bale_vectors *columns)
{
    bale_field_source source;
    BALE_TRY(field_for_caller(swarm, field, 0, 0, columns, &source));
    if (source.width == BALE_QUATERNION_WIDTH || source.column == BALE_COLUMN_WRAPS || !swarm->columns[source.column])
        return bale_fail(BALE_EUNSUPPORTED, "this swarm has no columns for '%s'; bale_swarm_read works it out", field);
    bale_swarm_keep_order(swarm);
    bale_numbers parts[3] = {{0}};
    for (int k = 0; k < source.width; k++)
        parts[k] = (bale_numbers){swarm->storage == BALE_F32 ? BALE_FLOATS : BALE_DOUBLES,
                                  .column = swarm->columns[source.column + (uint32_t)k]};
    *columns = (bale_vectors){parts[0], parts[1], parts[2]};
    return BALE_OK;
}

/* From here on, a C caller sets fields, in such a way that frames stay orthonormal. */

static void unit_cross(const double *a, const double *b, double *result)
{
    double operands[] = {a[0], a[1], a[2], b[0], b[1], b[2], 0, 0, 0, 0, 0, 0};
    bale_operation_evaluate(BALE_OP_CROSS, operands);
    bale_operation_evaluate(BALE_OP_NORMALIZE, operands + 6);
    memcpy(result, operands + 9, 3 * sizeof *result);
}

static void face(double *frame, const double *direction, bool compass)
{
    double operands[FRAME + 3 + FRAME];
    memcpy(operands, frame, FRAME * sizeof *frame);
    memcpy(operands + FRAME, direction, 3 * sizeof *frame);
    bale_operation_evaluate(compass ? BALE_OP_COMPASS_FACE : BALE_OP_FACE, operands);
    memcpy(frame, operands + FRAME + 3, FRAME * sizeof *frame);
}

/* A direction along the heading leaves the roll as it is. */
static void roll_toward(double *frame, const double *direction, bool is_up)
{
    double left[3] = {direction[0], direction[1], direction[2]};
    double up[3];
    if (is_up)
        unit_cross(direction, frame, left);
    unit_cross(frame, left, up);
    if (up[0] == 0 && up[1] == 0 && up[2] == 0)
        return;
    unit_cross(up, frame, frame + 3);
    unit_cross(frame, frame + 3, frame + 6);
}

static double largest_part(const double *row, int width)
{
    double largest = 0;
    for (int k = 0; k < width; k++)
        largest = isfinite(row[k]) ? fmax(largest, fabs(row[k])) : (double)INFINITY;
    return largest;
}

static void set_from_quaternion(double *frame, const double *quaternion)
{
    double operands[BALE_QUATERNION_WIDTH + FRAME] = {quaternion[0], quaternion[1], quaternion[2], quaternion[3]};
    bale_operation_evaluate(BALE_OP_FROM_QUATERNION, operands);
    memcpy(frame, operands + BALE_QUATERNION_WIDTH, FRAME * sizeof *frame);
}

static void orient(const bale_swarm *swarm, const bale_field_source *field, size_t slot, const double *row)
{
    char *const *columns = swarm->columns + BALE_COLUMN_HEADING;
    double frame[FRAME];
    for (size_t k = 0; k < FRAME; k++)
        frame[k] = bale_real_get(columns[k], swarm->storage, slot);
    if (field->width == BALE_QUATERNION_WIDTH)
        set_from_quaternion(frame, row);
    else if (field->column == BALE_COLUMN_HEADING)
        face(frame, row, swarm->binding.syntax->compass);
    else
        roll_toward(frame, row, field->column == BALE_COLUMN_UP);
    for (size_t k = 0; k < FRAME; k++)
        bale_real_set(columns[k], swarm->storage, slot, frame[k]);
}

static bale_status write_frames(const bale_swarm *swarm, const bale_field_source *field, size_t first, size_t count,
                                const double *rows)
{
    const size_t width = (size_t)field->width;
    if (swarm->binding.syntax->compass && strcmp(field->name, "heading") != 0)
        return bale_fail(BALE_EARGUMENT, "a compass turtle has no roll, so '%s' cannot be set; set 'heading'",
                         field->name);
    for (size_t i = 0; i < count; i++) {
        const double size = largest_part(rows + i * width, field->width);
        if (size == 0 || isinf(size))
            return bale_fail(BALE_EARGUMENT, "the %s for turtle %zu is %s", field->name, first + i,
                             size == 0 ? "zero" : "not finite");
    }
    for (size_t i = 0; i < count; i++)
        orient(swarm, field, bale_swarm_slot(swarm, first + i), rows + i * width);
    return BALE_OK;
}

static void set_cell(const bale_swarm *swarm, uint32_t column, size_t slot, double value)
{
    if (swarm->columns[column])
        bale_real_set(swarm->columns[column], swarm->storage, slot, value);
}

static void write_stopped(const bale_swarm *swarm, size_t slot, bool stopped)
{
    bale_block_state *block = bale_block_at(swarm, slot);
    if (bale_real_get(swarm->columns[BALE_COLUMN_STOPPED], swarm->storage, slot) == 0) {
        set_cell(swarm, BALE_COLUMN_STOP_STEP, slot, (double)swarm->step);
        set_cell(swarm, BALE_COLUMN_STOP_TIME, slot, (double)swarm->step * swarm->binding.timestep);
    }
    set_cell(swarm, BALE_COLUMN_STOPPED, slot, stopped);
    block->live = BALE_MAX(block->live, (uint32_t)(slot % swarm->binding.block_size) + 1);
}

static void write_row(const bale_swarm *swarm, const bale_field_source *field, size_t slot, const double *row)
{
    if (field->column == BALE_COLUMN_STOPPED) {
        write_stopped(swarm, slot, *row != 0);
        return;
    }
    for (uint32_t k = 0; k < (uint32_t)field->width; k++) {
        const double origin =
            field->column == BALE_COLUMN_WRAPS ? bale_real_get(swarm->columns[k], swarm->storage, slot) : 0;
        set_cell(swarm, field->column + k, slot, row[k] - origin);
    }
    for (uint32_t side = 0; field->column == BALE_COLUMN_POSITION && side < swarm->binding.syntax->side_count; side++)
        set_cell(swarm, BALE_COLUMN_VARS + side, slot, 0);
}

bale_status bale_swarm_write(bale_swarm *swarm, const char *field, size_t first, size_t count, const double *rows)
{
    bale_field_source source;
    BALE_TRY(field_for_caller(swarm, field, first, count, rows, &source));
    if (source.column >= BALE_COLUMN_HEADING && source.column < BALE_POSE_COLUMNS)
        return write_frames(swarm, &source, first, count, rows);
    if (!swarm->columns[source.column])
        return bale_fail(BALE_EARGUMENT, "'stopped' can be set only if the model has a stop command or action");
    for (size_t i = 0; i < count; i++)
        write_row(swarm, &source, bale_swarm_slot(swarm, first + i), rows + i * (size_t)source.width);
    return BALE_OK;
}

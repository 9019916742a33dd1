/* Sets fields for a C caller, in such a way that frames stay orthonormal. */
#include "swarm/state/field.h"

#include <math.h>
#include <string.h>

enum { FRAME = 9 };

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
    BALE_TRY(bale_field_for_caller(swarm, field, first, count, rows, &source));
    if (source.column >= BALE_COLUMN_HEADING && source.column < BALE_POSE_COLUMNS)
        return write_frames(swarm, &source, first, count, rows);
    if (!swarm->columns[source.column])
        return bale_fail(BALE_EARGUMENT, "'stopped' can be set only if the model has a stop command or action");
    for (size_t i = 0; i < count; i++)
        write_row(swarm, &source, bale_swarm_slot(swarm, first + i), rows + i * (size_t)source.width);
    return BALE_OK;
}

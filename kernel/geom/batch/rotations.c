/* Rotations in any form. Each goes by way of its matrix, whose parts lie as a frame's do: column after column. */
#include "geom/batch/call.h"

#include <bale/frames.h>
#include <string.h>

typedef struct {
    uint32_t size;
    bale_operation to_matrix, from_matrix;
    bale_row_test test;
} form;

static const form forms[] = {
    [BALE_MATRIX] = {9,
                     BALE_OP_COPY_FRAME,
                     BALE_OP_COPY_FRAME,
                     {BALE_OP_NO_ROTATION, 0, "the matrix is no rotation: it is not orthonormal, or it mirrors"}},
    [BALE_QUATERNION] = {4,
                         BALE_OP_FROM_QUATERNION,
                         BALE_OP_TO_QUATERNION,
                         {BALE_OP_NO_QUATERNION, 0, "the quaternion is zero or not finite"}},
    [BALE_AXIS_ANGLE] = {4,
                         BALE_OP_FROM_AXIS_ANGLE,
                         BALE_OP_TO_AXIS_ANGLE,
                         {BALE_OP_NO_DIRECTION, 0, "the axis is zero or not finite"}},
    [BALE_COMPASS] = {3, BALE_OP_FROM_COMPASS, BALE_OP_TO_COMPASS, {0}},
};

bale_rotations bale_as_matrix(const bale_numbers entries[9])
{
    bale_rotations rotations = {.form = BALE_MATRIX};
    for (size_t i = 0; entries && i < 9; i++)
        rotations.part[i % 3 * 3 + i / 3] = entries[i];
    return rotations;
}

bale_rotations bale_as_frame(bale_frames frame) { return (bale_rotations){BALE_MATRIX, {BALE_AXES(frame)}}; }
bale_rotations bale_as_quaternion(bale_numbers w, bale_vectors xyz)
{
    return (bale_rotations){BALE_QUATERNION, {w, BALE_XYZ(xyz)}};
}
bale_rotations bale_as_axis_angle(bale_vectors axis, bale_numbers angle)
{
    return (bale_rotations){BALE_AXIS_ANGLE, {BALE_XYZ(axis), angle}};
}

bale_rotations bale_as_compass(bale_numbers azimuth, bale_numbers elevation, bale_numbers roll)
{
    return (bale_rotations){BALE_COMPASS, {azimuth, elevation, roll}};
}

static bale_status find_form(const char *function, const bale_rotations *rotations, const form **found)
{
    if (rotations->form < BALE_MATRIX || rotations->form > BALE_COMPASS)
        return bale_fail(BALE_EARGUMENT, "%s: a rotation has no form; make it with a bale_as_ function", function);
    *found = &forms[rotations->form];
    return BALE_OK;
}

/* An operation whose inputs lie side by side, as do its outputs. */
static void apply_to_runs(bale_chunk *chunk, bale_operation operation, uint32_t inputs, uint32_t outputs)
{
    const bale_operation_type type = bale_operation_types[operation];
    uint32_t operands[BALE_MAX_INPUTS + BALE_MAX_OUTPUTS];
    for (uint32_t k = 0; k < (uint32_t)type.inputs + type.outputs; k++)
        operands[k] = k < type.inputs ? inputs + k : outputs + k - type.inputs;
    bale_chunk_apply(chunk, operation, operands);
}

/* The first column of the matrix of the rotation that a call's operands start with. */
static uint32_t matrix_of(bale_chunk *chunk, const form *given)
{
    if (given == &forms[BALE_MATRIX])
        return 0;
    if (!chunk->repeated || chunk->columns[BALE_SCRATCH].wrap)
        apply_to_runs(chunk, given->to_matrix, 0, BALE_SCRATCH);
    return BALE_SCRATCH;
}

typedef struct {
    const form *from, *to;
    bale_axes axes;
} task;

static void convert(bale_chunk *chunk)
{
    const task *t = chunk->context;
    apply_to_runs(chunk, t->to->from_matrix, matrix_of(chunk, t->from), t->from->size);
}

static void rotate(bale_chunk *chunk)
{
    const task *t = chunk->context;
    const uint32_t matrix = matrix_of(chunk, t->from);
    const uint32_t frame = t->from->size;
    const uint32_t first = t->axes == BALE_OWN_AXES ? frame : matrix;
    const uint32_t second = t->axes == BALE_OWN_AXES ? matrix : frame;
    BALE_APPLY(chunk, COMPOSE, BALE_NINE(first), BALE_NINE(second), BALE_NINE(frame + 9));
}

bale_status bale_convert_rotations(bale_batch batch, bale_rotations from, bale_rotations to)
{
    task t = {0};
    BALE_TRY(find_form(__func__, &from, &t.from));
    BALE_TRY(find_form(__func__, &to, &t.to));
    bale_numbers operands[18];
    memcpy(operands, from.part, sizeof from.part);
    memcpy(operands + t.from->size, to.part, sizeof to.part);
    return BALE_RUN_CALL(.function = __func__, .batch = batch, .operands = operands,
                         .operand_count = t.from->size + t.to->size, .input_count = t.from->size,
                         .outputs_optional = true, .test = t.from->test, .work = convert, .context = &t);
}

static bool is_the_same_for_all(const bale_rotations *rotation, const form *given)
{
    uint32_t k = 0;
    while (k < given->size && rotation->part[k].kind == BALE_SAME_NUMBER)
        k++;
    return k == given->size;
}

bale_status bale_rotate(bale_batch batch, bale_frames frame, bale_rotations rotation, bale_axes axes)
{
    task t = {.axes = axes};
    BALE_TRY(find_form(__func__, &rotation, &t.from));
    if (axes != BALE_OWN_AXES && axes != BALE_WORLD_AXES)
        return bale_fail(BALE_EARGUMENT, "%s: the axes must be BALE_OWN_AXES or BALE_WORLD_AXES", __func__);
    const bale_numbers in_and_out[] = {BALE_AXES(frame), BALE_AXES(frame)};
    bale_numbers operands[27];
    memcpy(operands, rotation.part, sizeof rotation.part);
    memcpy(operands + t.from->size, in_and_out, sizeof in_and_out);
    return BALE_RUN_CALL(.function = __func__, .batch = batch, .operands = operands, .operand_count = t.from->size + 18,
                         .input_count = t.from->size + 9, .test = t.from->test, .work = rotate,
                         .no_row_scratch = rotation.form == BALE_MATRIX || is_the_same_for_all(&rotation, t.from),
                         .context = &t);
}

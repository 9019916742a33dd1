/* Convex distance on a caller's columns. It brings each pair into the second shape's axes, and the points back. */
#include "geom/convex.h"

#include "base/tasks.h"
#include "geom/batch/call.h"

#include <bale/convex.h>

enum { CHUNK_BYTES = 1024, ROWS_PER_THREAD = 1024, ROWS_PER_TASK = 512 };

/* The call's operands come first. */
enum {
    POSITION_A = 0,
    FRAME_A = 3,
    POSITION_B = 12,
    FRAME_B = 15,
    DISTANCE = 24,
    POINTS = 25,
    OVERLAP = 31,
    OPERANDS = 32,
    CENTRES = OPERANDS,
    HALF_SIDES = CENTRES + 6,
    ZERO = HALF_SIDES + 6,
    COLUMNS = ZERO + 1
};

typedef struct {
    const bale_shape *shapes[2];
    bale_numbers numbers[COLUMNS];
    bale_call_settings settings;
    size_t count;
    bale_gjk_goal goal;
} query;

static void describe_shape(const bale_shape *shape, bale_numbers centre[3], bale_numbers half_sides[3])
{
    const double *numbers = shape->numbers;
    const bool is_box = shape->kind == BALE_SHAPE_BOX;
    for (size_t k = 0; k < 3; k++) {
        centre[k] = bale_same(is_box ? numbers[k] / 2 + numbers[3 + k] / 2 : numbers[k]);
        half_sides[k] = bale_same(is_box ? numbers[3 + k] / 2 - numbers[k] / 2 : -numbers[3 + k]);
    }
}

/* Three of these are a frame's transpose, which undoes it. */
#define ACROSS(first) (first), (first) + 3, (first) + 6
#define APPLY(OPERATION, ...) operations->run[BALE_OP_##OPERATION](columns, (const uint32_t[]){__VA_ARGS__}, count)

static void separate(const query *q, const bale_column *columns, size_t count)
{
    const bale_operation_kernels *operations = bale_operation_kernels_for(q->settings.backend, q->settings.precision);
    APPLY(SUBTRACT_VECTORS, BALE_THREE(POSITION_A), BALE_THREE(POSITION_B), BALE_THREE(POSITION_A));
    for (uint32_t first = POSITION_A; first < POSITION_B; first += 3)
        APPLY(TO_WORLD, ACROSS(FRAME_B), ACROSS(FRAME_B + 1), ACROSS(FRAME_B + 2), ZERO, ZERO, ZERO, BALE_THREE(first),
              BALE_THREE(first));
    APPLY(SUBTRACT_VECTORS, BALE_THREE(POSITION_A), BALE_THREE(CENTRES + 3), BALE_THREE(POSITION_A));
    APPLY(TO_WORLD, BALE_NINE(FRAME_A), BALE_THREE(POSITION_A), BALE_THREE(CENTRES), BALE_THREE(POSITION_A));
    static const uint32_t operands[] = {
        BALE_NINE(FRAME_A), BALE_THREE(POSITION_A), BALE_THREE(HALF_SIDES), BALE_THREE(HALF_SIDES + 3),
        DISTANCE,           BALE_THREE(POINTS),     BALE_THREE(POINTS + 3)};
    bale_convex_kernels_for(q->settings.backend, q->settings.precision)
        ->separate(q->shapes, q->goal, columns, operands, count);
    APPLY(EQUAL, DISTANCE, ZERO, OVERLAP);
    for (uint32_t first = POINTS; first < OVERLAP && q->goal == BALE_FIND_POINTS; first += 3) {
        APPLY(ADD_VECTORS, BALE_THREE(first), BALE_THREE(CENTRES + 3), BALE_THREE(first));
        APPLY(TO_WORLD, BALE_NINE(FRAME_B), BALE_THREE(POSITION_B), BALE_THREE(first), BALE_THREE(first));
    }
}

/* Pairs differ in their cost, so threads take short tasks in turn. */
static bale_status run_task(void *context, size_t number, int thread)
{
    (void)thread;
    const query *q = context;
    const bale_column_kernels *kernels = bale_column_kernels_for(q->settings.backend, q->settings.precision);
    const size_t chunk = CHUNK_BYTES / bale_real_size(q->settings.precision);
    _Alignas(BALE_WIDEST_VECTOR) char room[COLUMNS][CHUNK_BYTES];
    bale_column columns[COLUMNS];
    void *packed[COLUMNS];
    for (size_t k = 0; k < COLUMNS; k++)
        columns[k] = (bale_column){packed[k] = room[k], k < OPERANDS ? SIZE_MAX : 0};
    kernels->gather(q->numbers + OPERANDS, COLUMNS - OPERANDS, 0, 1, packed + OPERANDS);
    const size_t end = BALE_MIN(q->count, (number + 1) * ROWS_PER_TASK);
    for (size_t first = number * ROWS_PER_TASK; first < end; first += chunk) {
        const size_t count = BALE_MIN(end - first, chunk);
        kernels->gather(q->numbers, DISTANCE, first, count, packed);
        separate(q, columns, count);
        kernels->scatter(q->numbers + DISTANCE, OPERANDS - DISTANCE, first, count, packed + DISTANCE);
    }
    return BALE_OK;
}

static bale_frames frame_of(bale_poses poses)
{
    const bale_frames unturned = {bale_same_vector(1, 0, 0), bale_same_vector(0, 1, 0), bale_same_vector(0, 0, 1)};
    return poses.frame.heading.x.kind ? poses.frame : unturned;
}

static bale_status check_frames(bale_batch batch, bale_frames frames, const char *fault)
{
    const bale_numbers axes[] = {BALE_AXES(frames)};
    bool varies = false;
    for (size_t k = 0; k < BALE_COUNT_OF(axes); k++)
        varies |= bale_is_column(&axes[k]);
    batch.count = varies ? batch.count : 1;
    return bale_call_check(&(bale_call){"bale_convex_distance", batch, axes, BALE_COUNT_OF(axes), BALE_COUNT_OF(axes),
                                        .test = {BALE_OP_NO_ROTATION, 0, fault}},
                           &(bale_call_settings){0});
}

bale_status bale_convex_distance(bale_batch batch, const bale_shape *a, bale_poses a_poses, const bale_shape *b,
                                 bale_poses b_poses, bale_separations found)
{
    if (!a || !b)
        return bale_null_argument();
    const bale_frames frames[] = {frame_of(a_poses), frame_of(b_poses)};
    query q = {{a, b},
               {BALE_XYZ(a_poses.position), BALE_AXES(frames[0]), BALE_XYZ(b_poses.position), BALE_AXES(frames[1]),
                found.distance, BALE_XYZ(found.on_a), BALE_XYZ(found.on_b), found.overlap, [ZERO] = bale_same(0)},
               .count = batch.count,
               .goal = found.distance.kind ? BALE_FIND_DISTANCE : BALE_FIND_OVERLAP};
    BALE_TRY(bale_call_check(&(bale_call){__func__, batch, q.numbers, OPERANDS, DISTANCE, .outputs_optional = true,
                                          .rows_per_thread = ROWS_PER_THREAD},
                             &q.settings));
    BALE_TRY(check_frames(batch, frames[0], "the rotation of a is not orthonormal, or it mirrors"));
    BALE_TRY(check_frames(batch, frames[1], "the rotation of b is not orthonormal, or it mirrors"));
    for (size_t i = 0; i < 2; i++) {
        BALE_TRY(bale_shape_check_range(q.shapes[i], q.settings.precision));
        describe_shape(q.shapes[i], q.numbers + CENTRES + 3 * i, q.numbers + HALF_SIDES + 3 * i);
    }
    for (size_t k = POINTS; k < OVERLAP; k++)
        q.goal = q.numbers[k].kind ? BALE_FIND_POINTS : q.goal;
    return bale_parallel_for(BALE_DIVIDE_UP(batch.count, ROWS_PER_TASK), q.settings.threads, run_task, &q);
}

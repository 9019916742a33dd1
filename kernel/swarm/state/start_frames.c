/* Makes orthonormal frames from the directions that a table gives. */
#include "swarm/state/starts.h"

#include "base/memory.h"
#include "geom/call.h"
#include "ir/instruction.h"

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

bale_status bale_starts_make_frames(bale_starts *starts, bool compass, bale_backend backend)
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

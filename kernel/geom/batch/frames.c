#include "geom/batch/call.h"

#include <bale/frames.h>

bale_status bale_forward(bale_batch batch, bale_vectors position, bale_frames frame, bale_numbers distance)
{
    return BALE_RUN_CALL(
        BALE_CALL_OF(ADVANCE, BALE_XYZ(position), BALE_XYZ(frame.heading), distance, BALE_XYZ(position)));
}

#define SWING(a, b) BALE_RUN_CALL(BALE_CALL_OF(SWING, BALE_XYZ(a), BALE_XYZ(b), angle, BALE_XYZ(a), BALE_XYZ(b)))

bale_status bale_yaw(bale_batch batch, bale_frames frame, bale_numbers angle)
{
    return SWING(frame.heading, frame.left);
}
bale_status bale_pitch(bale_batch batch, bale_frames frame, bale_numbers angle)
{
    return SWING(frame.heading, frame.up);
}
bale_status bale_roll(bale_batch batch, bale_frames frame, bale_numbers angle) { return SWING(frame.left, frame.up); }

bale_status bale_orthonormalize(bale_batch batch, bale_frames frame)
{
    return BALE_RUN_CALL(BALE_CALL_OF(ORTHONORMALIZE, BALE_XYZ(frame.heading), BALE_XYZ(frame.left), BALE_AXES(frame)),
                         .test = {BALE_OP_NO_FRAME, 0, "heading and left are zero, in line or not finite"});
}

static void aim(bale_chunk *chunk)
{
    enum { POSITION = 0, FRAME = 3, TARGET = 12, MOST = 15, TURNED = 16 };
    BALE_APPLY(chunk, SUBTRACT_VECTORS, BALE_THREE(TARGET), BALE_THREE(POSITION), BALE_THREE(BALE_SCRATCH));
    BALE_APPLY(chunk, AIM, BALE_NINE(FRAME), BALE_THREE(BALE_SCRATCH), MOST, BALE_NINE(TURNED));
}

bale_status bale_aim(bale_batch batch, bale_vectors position, bale_frames frame, bale_vectors target, bale_numbers most)
{
    return BALE_RUN_CALL(BALE_CALL_WITH(BALE_XYZ(position), BALE_AXES(frame), BALE_XYZ(target), most, BALE_AXES(frame)),
                         .input_count = 16, .work = aim);
}

bale_status bale_sees(bale_batch batch, bale_vectors position, bale_vectors heading, bale_vectors target,
                      bale_numbers field_of_view, bale_numbers seen)
{
    return BALE_RUN_CALL(
        BALE_CALL_OF(SEES, BALE_XYZ(position), BALE_XYZ(heading), BALE_XYZ(target), field_of_view, seen));
}

#include "geom/batch/call.h"

#include <bale/planes.h>

#define PLANE(planes) BALE_XYZ((planes).normal), (planes).offset

static const bale_row_test unit_normal = {
    BALE_OP_NOT_UNIT, 0, "the plane's normal is not a unit vector; bale_plane_from_normal makes it one"};

bale_status bale_triangle_normal(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors c, bale_vectors normal)
{
    return BALE_RUN_CALL(BALE_CALL_OF(TRIANGLE_NORMAL, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(c), BALE_XYZ(normal)));
}

bale_status bale_triangle_area(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors c, bale_numbers area)
{
    return BALE_RUN_CALL(BALE_CALL_OF(TRIANGLE_AREA, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(c), area));
}

bale_status bale_plane_from_normal(bale_batch batch, bale_vectors point, bale_vectors normal, bale_planes plane)
{
    return BALE_RUN_CALL(BALE_CALL_OF(PLANE_FROM_NORMAL, BALE_XYZ(point), BALE_XYZ(normal), PLANE(plane)),
                         .test = {BALE_OP_NO_DIRECTION, 3, "the normal is zero or not finite"});
}

bale_status bale_plane_from_points(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors c, bale_planes plane)
{
    return BALE_RUN_CALL(
        BALE_CALL_OF(PLANE_FROM_POINTS, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(c), PLANE(plane)),
        .test = {BALE_OP_NO_TRIANGLE, 0, "the points lie on a line or are not finite, so there is no normal"});
}

bale_status bale_plane_from_coefficients(bale_batch batch, bale_vectors abc, bale_numbers d, bale_planes plane)
{
    return BALE_RUN_CALL(BALE_CALL_OF(PLANE_FROM_COEFFICIENTS, BALE_XYZ(abc), d, PLANE(plane)),
                         .test = {BALE_OP_NO_DIRECTION, 0, "the normal is zero or not finite"});
}

bale_status bale_signed_distance(bale_batch batch, bale_planes plane, bale_vectors point, bale_numbers distance)
{
    return BALE_RUN_CALL(BALE_CALL_OF(SIGNED_DISTANCE, PLANE(plane), BALE_XYZ(point), distance), .test = unit_normal);
}

bale_status bale_nearest_point(bale_batch batch, bale_planes plane, bale_vectors point, bale_vectors nearest)
{
    return BALE_RUN_CALL(BALE_CALL_OF(NEAREST_POINT, PLANE(plane), BALE_XYZ(point), BALE_XYZ(nearest)),
                         .test = unit_normal);
}

bale_status bale_ray_hit(bale_batch batch, bale_planes plane, bale_vectors origin, bale_vectors direction,
                         bale_numbers t, bale_vectors hit)
{
    return BALE_RUN_CALL(BALE_CALL_OF(RAY_HIT, PLANE(plane), BALE_XYZ(origin), BALE_XYZ(direction), t, BALE_XYZ(hit)),
                         .test = unit_normal, .outputs_optional = true);
}

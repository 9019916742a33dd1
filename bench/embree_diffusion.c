/* Diffusion in a closed mesh, as a plain C loop over Embree's ray queries. */
#include "jobs.h"

#include <embree3/rtcore.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static RTCScene scene;

void prepare_embree(const bale_mesh *mesh)
{
    if (scene)
        return;
    RTCDevice device = rtcNewDevice("threads=1");
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float),
                                              mesh->vertex_count);
    uint32_t *triangles = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                  3 * sizeof(uint32_t), mesh->triangle_count);
    if (!vertices || !triangles)
        abort();
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        vertices[i] = (float)mesh->vertices[i];
    memcpy(triangles, mesh->triangles, 3 * mesh->triangle_count * sizeof *triangles);
    rtcCommitGeometry(geometry);
    scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
}

static float next_signed_unit(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(int32_t)(*state >> 32) * 0x1p-31F;
}

/* Marsaglia's method. */
static void draw_direction(uint64_t *state, float direction[3])
{
    float square = 1;
    while (square >= 1) {
        direction[0] = next_signed_unit(state);
        direction[1] = next_signed_unit(state);
        square = direction[0] * direction[0] + direction[1] * direction[1];
    }
    direction[0] *= 2 * sqrtf(1 - square);
    direction[1] *= 2 * sqrtf(1 - square);
    direction[2] = 1 - 2 * square;
}

/* It stops a little short of each hit, so as to stay inside. */
static void move(struct RTCIntersectContext *context, float p[3], float d[3], float rest)
{
    for (;;) {
        struct RTCRayHit query;
        query.ray = (struct RTCRay){p[0], p[1], p[2], 0, d[0], d[1], d[2], 0, rest, .mask = UINT32_MAX};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, context, &query);
        const bool hits = query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
        for (int k = 0; k < 3; k++)
            p[k] += (hits ? query.ray.tfar - 1e-5F : rest) * d[k];
        if (!hits)
            return;
        const float n[] = {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z};
        const float twice = 2 * (d[0] * n[0] + d[1] * n[1] + d[2] * n[2]) / (n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
        for (int k = 0; k < 3; k++)
            d[k] -= twice * n[k];
        rest -= query.ray.tfar;
    }
}

double embree_diffusion(int turtles, int steps, float stride)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    uint64_t state = 1;
    double sum = 0;
    for (int turtle = 0; turtle < turtles; turtle++) {
        float first[3];
        float p[3];
        draw_direction(&state, first);
        const float radius = 0.999F * cbrtf(fabsf(next_signed_unit(&state)));
        for (int k = 0; k < 3; k++)
            p[k] = first[k] *= radius;
        for (int step = 0; step < steps; step++) {
            float direction[3];
            draw_direction(&state, direction);
            move(&context, p, direction, stride);
        }
        for (int k = 0; k < 3; k++)
            sum += (double)((p[k] - first[k]) * (p[k] - first[k]));
    }
    return sum / turtles;
}

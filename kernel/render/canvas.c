#include "render/canvas.h"

#include "base/memory.h"
#include "base/tasks.h"
#include "render/figure.h"

#include <math.h>
#include <stdlib.h>

/* The light is above the eye and to its left. */
static const double to_light[] = {-0.42, -0.58, 0.698};

static double clamp(double x, double low, double high) { return x > low ? BALE_MIN(x, high) : low; }

static void put(const bale_canvas *canvas, size_t column, size_t row, double z, double tone, double light)
{
    if (canvas->is_sheer && (column + row) % canvas->supersampling != 0)
        return;
    const uint64_t wanted = (uint64_t)clamp(z * BALE_DEPTH_UNITS, 1, UINT32_MAX) << 32 |
                            (uint64_t)(isnan(tone) ? BALE_NO_TONE : tone * (BALE_NO_TONE - 1)) << 16 |
                            (uint64_t)(clamp(light, 0, 1) * UINT16_MAX);
    uint64_t *sample = &canvas->samples[row * canvas->width + column];
    for (uint64_t old = __atomic_load_n(sample, __ATOMIC_RELAXED); old < wanted;)
        if (__atomic_compare_exchange_n(sample, &old, wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            break;
}

/* A tube is the balls along it. This is how far along lies the one that comes nearest to the eye over a sample. */
static double nearest_ball(const double step[3], double squared, double radius, const double offset[2])
{
    if (squared < 0x1p-20)
        return step[2] > 0;
    const double along = offset[0] * step[0] + offset[1] * step[1];
    const double aside = offset[0] * step[1] - offset[1] * step[0];
    const double height = BALE_MAX(radius * radius * squared - aside * aside, 0) / (squared + step[2] * step[2]);
    return clamp((along + step[2] * sqrt(height)) / squared, 0, 1);
}

typedef struct {
    double axis[3], length, radius, slope;
} cone;

typedef struct {
    double z, along, light; /* from its start, and as a share of its length */
} cone_hit;

static cone cone_between(const bale_vertex *from, const bale_vertex *to, const double step[3])
{
    cone c = {{step[0], step[1], step[2]}, .radius = from->radius};
    c.length = bale_normalize3(c.axis);
    c.slope = (to->radius - from->radius) / c.length;
    return c;
}

/* Where the ray from the eye through a sample first meets it: on the end that faces the eye, or else on its side. */
static cone_hit hit_cone(const cone *c, const double offset[2])
{
    const double tilt = c->axis[2];
    const double squared = offset[0] * offset[0] + offset[1] * offset[1];
    const double level = offset[0] * c->axis[0] + offset[1] * c->axis[1]; /* how far along it the ray is at z = 0 */
    const double end = tilt > 0 ? c->length : 0;
    const double end_z = (end - level) / tilt;
    const double end_radius = c->radius + c->slope * end;
    if (squared + end_z * end_z - end * end <= end_radius * end_radius)
        return (cone_hit){end_z, tilt > 0, (tilt > 0 ? 1 : -1) * bale_dot3(c->axis, to_light)};
    const double radius = c->radius + c->slope * level;
    const double a = 1 - tilt * tilt * (1 + c->slope * c->slope);
    const double b = tilt * (level + radius * c->slope);
    const double z = (b + sqrt(b * b - a * (squared - level * level - radius * radius))) / a;
    const double along = level + z * tilt;
    if (!(along >= 0 && along <= c->length))
        return (cone_hit){.z = -INFINITY};
    const double back = along + c->slope * (c->radius + c->slope * along);
    const double normal[] = {offset[0] - back * c->axis[0], offset[1] - back * c->axis[1], z - back * tilt};
    return (cone_hit){z, along / c->length, bale_dot3(normal, to_light) / sqrt(bale_dot3(normal, normal))};
}

static void put_hit(const bale_canvas *canvas, size_t column, size_t row, const bale_vertex *from,
                    const bale_vertex *to, cone_hit hit)
{
    if (hit.z > -INFINITY)
        put(canvas, column, row, from->z + hit.z, from->tone + hit.along * (to->tone - from->tone), hit.light);
}

/* A `light` above 0 is used in place of the tube's own. */
static void draw_tube(const bale_canvas *canvas, const bale_vertex *from, const bale_vertex *to, double light,
                      bool is_cone)
{
    const double step[] = {to->x - from->x, to->y - from->y, to->z - from->z};
    const double squared = step[0] * step[0] + step[1] * step[1];
    const double radius = is_cone ? BALE_MAX(from->radius, to->radius) : to->radius;
    const cone solid = is_cone ? cone_between(from, to, step) : (cone){.length = 0};
    const double nearest = BALE_MAX(from->z, to->z) + radius;
    const bale_index_range rows = bale_indices_near((double[]){0, 1}, from->y, step[1], radius, canvas->height);
    for (size_t row = rows.first; row < rows.end; row++) {
        double t[] = {0, 1};
        if (squared > radius * radius && !bale_clip_range(t, from->y, step[1], (double)row, radius))
            continue;
        const bale_index_range columns = bale_indices_near(t, from->x, step[0], radius, canvas->width);
        for (size_t column = columns.first; column < columns.end; column++) {
            if (bale_depth_in(__atomic_load_n(&canvas->samples[row * canvas->width + column], __ATOMIC_RELAXED)) >
                nearest + 1)
                continue;
            const double offset[] = {(double)column - from->x, (double)row - from->y};
            if (is_cone) {
                put_hit(canvas, column, row, from, to, hit_cone(&solid, offset));
                continue;
            }
            const double along = nearest_ball(step, squared, radius, offset);
            double normal[] = {offset[0] - along * step[0], offset[1] - along * step[1], 0};
            const double left = radius * radius - bale_dot3(normal, normal);
            if (left < 0)
                continue;
            normal[2] = sqrt(left);
            const double own = radius < BALE_LEAST_ROUND_RADIUS ? to_light[2] : bale_dot3(normal, to_light) / radius;
            put(canvas, column, row, from->z + along * step[2] + normal[2],
                from->tone + along * (to->tone - from->tone), light > 0 ? light : own);
        }
    }
}

void bale_draw_tube(const bale_canvas *canvas, const bale_vertex *from, const bale_vertex *to)
{
    draw_tube(canvas, from, to, 0, false);
}

void bale_draw_cone(const bale_canvas *canvas, const bale_vertex *from, const bale_vertex *to)
{
    draw_tube(canvas, from, to, 0, true);
}

typedef struct {
    size_t row;
    double x, z;
} crossing;

typedef struct {
    crossing *of;
    size_t count;
} crossings;

static int compare_crossings(const void *first, const void *second)
{
    const crossing *a = first;
    const crossing *b = second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->z > b->z) - (a->z < b->z);
}

/* An edge has the row of its top, and not that of its bottom, so that each row is crossed an even number of times. */
static bale_status cross_rows(const bale_canvas *canvas, const bale_vertex *a, const bale_vertex *b, crossings *found)
{
    const double rise = b->y - a->y;
    const double height = (double)canvas->height;
    const size_t end = (size_t)ceil(clamp(BALE_MAX(a->y, b->y), 0, height));
    for (size_t row = (size_t)ceil(clamp(BALE_MIN(a->y, b->y), 0, height)); row < end; row++) {
        const double t = ((double)row - a->y) / rise;
        BALE_APPEND(found->of, found->count, ((crossing){row, a->x + t * (b->x - a->x), a->z + t * (b->z - a->z)}));
    }
    return BALE_OK;
}

/* Both of its sides are lit. */
static double light_of(const bale_vertex *vertices, size_t count)
{
    double normal[3] = {0};
    for (size_t i = 0; i < count; i++) {
        const bale_vertex *a = &vertices[i];
        const bale_vertex *b = &vertices[(i + 1) % count];
        normal[0] += (a->y - b->y) * (a->z + b->z);
        normal[1] += (a->z - b->z) * (a->x + b->x);
        normal[2] += (a->x - b->x) * (a->y + b->y);
    }
    const double size = sqrt(bale_dot3(normal, normal));
    return size > 0 ? 0.15 + 0.75 * fabs(bale_dot3(normal, to_light)) / size : to_light[2];
}

bale_status bale_fill_polygon(const bale_canvas *canvas, const bale_vertex *vertices, size_t count)
{
    const double light = light_of(vertices, count);
    crossings found = {0};
    bale_status status = BALE_OK;
    for (size_t i = 0; i < count && status == BALE_OK; i++) {
        draw_tube(canvas, &vertices[i], &vertices[(i + 1) % count], light, false);
        status = cross_rows(canvas, &vertices[i], &vertices[(i + 1) % count], &found);
    }
    if (found.count > 0)
        qsort(found.of, found.count, sizeof *found.of, compare_crossings);
    for (size_t i = 1; i < found.count && status == BALE_OK; i += 2) {
        const crossing *left = &found.of[i - 1];
        const double span = found.of[i].x - left->x;
        const double slope = span > 0 ? (found.of[i].z - left->z) / span : 0;
        const bale_index_range columns = bale_indices_near((double[]){0, 1}, left->x, span, 0, canvas->width);
        for (size_t column = columns.first; column < columns.end; column++)
            put(canvas, column, left->row, left->z + slope * ((double)column - left->x), vertices->tone, light);
    }
    free(found.of);
    return status;
}

/* Shading turns the samples into colours. Light is summed as the squares of pixel values, which is near enough to sRGB
 * and needs only exact operations. Shadows come from comparing each depth with a blurred copy of the depths. */
enum { STOPS = 5, SHADOWS_ACROSS = 90 /* how many times a shadow's reach goes into the picture */ };

static const struct {
    const char *name;
    double stops[STOPS][3];
} colormaps[] = {{"auto", {{0}}},
                 {"sunset", {{56, 110, 235}, {142, 92, 230}, {232, 84, 160}, {252, 146, 84}, {255, 222, 110}}},
                 {"plant", {{150, 104, 66}, {140, 128, 62}, {84, 150, 62}, {112, 190, 74}, {186, 226, 108}}},
                 {"viridis", {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}},
                 {"inferno", {{0, 0, 4}, {87, 16, 110}, {188, 55, 84}, {249, 142, 9}, {252, 255, 164}}},
                 {"coolwarm", {{59, 76, 192}, {141, 176, 254}, {221, 221, 221}, {244, 152, 122}, {180, 4, 38}}},
                 {"gray", {{0, 0, 0}, {64, 64, 64}, {128, 128, 128}, {191, 191, 191}, {255, 255, 255}}}};
static const double backgrounds[2][3] = {{16, 18, 27}, {255, 255, 255}};
static const double greys[2] = {215, 70};

const char *bale_colormap_name(bale_colormap colormap)
{
    return (size_t)colormap < BALE_COUNT_OF(colormaps) ? colormaps[colormap].name : NULL;
}

const double *bale_background_of(const bale_shading *shading) { return backgrounds[shading->is_light]; }

/* The depths in each pixel, and how many of its samples have one. */
typedef struct {
    float depths, count;
} depth_sum;

static void blur_line(depth_sum *line, size_t length, size_t stride, size_t reach, depth_sum *copy)
{
    for (size_t i = 0; i < length; i++)
        copy[i] = line[i * stride];
    double sums[2] = {0};
    for (size_t i = 0; i < length + reach; i++) {
        const depth_sum entering = i < length ? copy[i] : (depth_sum){0};
        const depth_sum leaving = i > 2 * reach ? copy[i - 2 * reach - 1] : (depth_sum){0};
        sums[0] += (double)entering.depths - leaving.depths;
        sums[1] += (double)entering.count - leaving.count;
        const double size = (double)(2 * reach + 1);
        if (i >= reach)
            line[(i - reach) * stride] = (depth_sum){(float)(sums[0] / size), (float)(sums[1] / size)};
    }
}

static void blur_depths(const bale_canvas *canvas, size_t reach, depth_sum *around)
{
    const size_t width = canvas->width / canvas->supersampling;
    const size_t height = canvas->height / canvas->supersampling;
    for (size_t row = 0; row < canvas->height; row++) {
        for (size_t column = 0; column < canvas->width; column++) {
            const uint64_t sample = canvas->samples[row * canvas->width + column];
            depth_sum *pixel = &around[row / canvas->supersampling * width + column / canvas->supersampling];
            pixel->depths += (float)bale_depth_in(sample);
            pixel->count += sample ? 1 : 0;
        }
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t row = 0; row < height; row++)
            blur_line(around + row * width, width, 1, reach, around + width * height);
        for (size_t column = 0; column < width; column++)
            blur_line(around + column, height, width, reach, around + width * height);
    }
}

void bale_color_of_tone(const bale_shading *shading, double tone, double color[3])
{
    const double place = isnan(tone) ? 0 : tone * (STOPS - 1);
    const size_t stop = BALE_MIN((size_t)place, STOPS - 2);
    const double(*ramp)[3] = colormaps[shading->colormap].stops;
    for (size_t k = 0; k < 3; k++)
        color[k] = isnan(tone) ? greys[shading->is_light]
                               : ramp[stop][k] + (place - (double)stop) * (ramp[stop + 1][k] - ramp[stop][k]);
}

static void add_surface(const bale_shading *shading, uint64_t sample, double shadow, double sum[3])
{
    double own[3];
    bale_color_of_tone(shading,
                       bale_tone_in(sample) == BALE_NO_TONE ? NAN : (double)bale_tone_in(sample) / BALE_NO_TONE, own);
    const double light = bale_light_in(sample);
    double specular = light;
    for (int i = 0; i < 5; i++)
        specular *= specular;
    const double fog = 0.4 * BALE_MAX(1 - bale_depth_in(sample) / shading->depth, 0);
    for (size_t k = 0; k < 3; k++) {
        const double lit =
            (own[k] * sqrt(0.2 + (shading->is_light ? 0.8 : 1.1) * light) + 50 * specular) * (1 - 0.6 * shadow);
        const double seen = BALE_MIN(lit + fog * (backgrounds[shading->is_light][k] - lit), UINT8_MAX);
        sum[k] += seen * seen;
    }
}

static void shade_pixel(const bale_canvas *canvas, const bale_shading *shading, const uint64_t *corner,
                        depth_sum around, double reach, uint8_t pixel[3])
{
    const size_t count = canvas->supersampling * canvas->supersampling;
    const double *background = backgrounds[shading->is_light];
    double sum[3] = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t sample = corner[i / canvas->supersampling * canvas->width + i % canvas->supersampling];
        const double behind = BALE_MAX((around.depths - around.count * bale_depth_in(sample)) / (double)count, 0);
        if (sample)
            add_surface(shading, sample, behind / (behind + reach), sum);
        for (size_t k = 0; k < 3 && !sample; k++)
            sum[k] += background[k] * background[k];
    }
    for (size_t k = 0; k < 3; k++)
        pixel[k] = (uint8_t)(sqrt(sum[k] / (double)count) + 0.5);
}

typedef struct {
    const bale_canvas *canvas;
    const bale_shading *shading;
    const depth_sum *around;
    double reach;
    uint8_t *pixels;
} shading_job;

static bale_status shade_row(void *context, size_t row, int thread)
{
    (void)thread;
    const shading_job *job = context;
    const bale_canvas *canvas = job->canvas;
    const size_t width = canvas->width / canvas->supersampling;
    for (size_t column = 0; column < width; column++)
        shade_pixel(canvas, job->shading, canvas->samples + (row * canvas->width + column) * canvas->supersampling,
                    job->around[row * width + column], job->reach, job->pixels + 3 * (row * width + column));
    return BALE_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the job writes them
bale_status bale_shade(const bale_canvas *canvas, const bale_shading *shading, int threads, uint8_t *pixels)
{
    const size_t supersampling = canvas->supersampling;
    const size_t width = canvas->width / supersampling;
    const size_t height = canvas->height / supersampling;
    const size_t reach = BALE_MAX(width, height) / SHADOWS_ACROSS + 1;
    depth_sum *around = calloc(width * height + BALE_MAX(width, height), sizeof *around); /* and a line to work in */
    if (!around)
        return bale_out_of_memory();
    blur_depths(canvas, reach, around);
    const bale_status status =
        bale_parallel_for(height, threads, shade_row,
                          &(shading_job){canvas, shading, around, 2.5 * (double)(reach * supersampling), pixels});
    free(around);
    return status;
}

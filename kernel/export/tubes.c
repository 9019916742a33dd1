/* A tube is rings of vertices, each joined to the one before. A ring at a bend lies in the plane that halves it, as a
 * mitre does, and a sharp bend has several. The same mirror carries the frame on, so that a tube never twists. */
#include "export/tubes.h"

#include "export/forks.h"
#include "render/canvas.h"
#include "render/figure.h"

#include <stdlib.h>

enum { SIDES = 16, SPHERE_RINGS = SIDES / 2 };

/* Corners lie so much outside the true surface that areas and volumes are both within 1% of the truth. */
#define TUBE_SWELL 1.0095
#define SPHERE_SWELL 1.021
#define SHARP 0.7             /* the cosine of a bend that is too much for one mitre */
#define RADIUS_PER_LENGTH 0.1 /* for lines with no width */

static const double cosines[SIDES] = {1,  0.92387953251128674,  M_SQRT1_2,  0.38268343236508977,
                                      0,  -0.38268343236508977, -M_SQRT1_2, -0.92387953251128674,
                                      -1, -0.92387953251128674, -M_SQRT1_2, -0.38268343236508977,
                                      0,  0.38268343236508977,  M_SQRT1_2,  0.92387953251128674};

static double sine_at(size_t step) { return cosines[(step + 3 * SIDES / 4) % SIDES]; }

typedef struct {
    const bale_tube_mesh *mesh;
    bale_mesh_sink sink;
    size_t radius_at;
    uint64_t vertex_count;
    bale_forks forks;
    bale_polygon_cutter cutter;
} mesher;

/* The end of a tube that is being made. */
typedef struct {
    double centre[3], axis[3], across[2][3];
    double radius, slope;
    uint8_t color[3];
    uint32_t ring, ring_size; /* the last: its first vertex, and SIDES, or 1 for a tip, or 0 before the first */
} tube_end;

typedef struct {
    mesher m;
    tube_end tube;
    double next_radius; /* which differs from the tube's after a segment with no length */
} line_mesher;

static void find_color(const bale_tube_mesh *mesh, const double *row, uint8_t color[3])
{
    double exact[3];
    bale_color_of_tone(&(bale_shading){.colormap = mesh->tones.colormap}, bale_tone_of(&mesh->tones, row), exact);
    for (size_t k = 0; k < 3; k++)
        color[k] = (uint8_t)(exact[k] + 0.5);
}

static void add_triangle(const mesher *m, uint32_t a, uint32_t b, uint32_t c)
{
    if (m->sink.triangle && a != b && b != c && c != a)
        m->sink.triangle(m->sink.context, (uint32_t[]){a, b, c});
}

static void add_vertex(mesher *m, const bale_mesh_vertex *vertex)
{
    m->vertex_count++;
    if (m->sink.vertex)
        m->sink.vertex(m->sink.context, vertex);
}

/* In the plane that is square to `plane`. With no radius it is a tip, whose normal is `plane`. */
static void add_ring(mesher *m, tube_end *t, double radius, const double plane[3])
{
    const uint32_t first = (uint32_t)m->vertex_count;
    const uint32_t size = radius > 0 ? SIDES : 1;
    const double upright = 1 / sqrt(1 + t->slope * t->slope);
    for (uint32_t i = 0; i < size; i++) {
        bale_mesh_vertex vertex = {.color = {t->color[0], t->color[1], t->color[2]}};
        double out[3];
        for (size_t k = 0; k < 3; k++)
            out[k] = cosines[i] * t->across[0][k] + sine_at(i) * t->across[1][k];
        const double shift = bale_dot3(out, plane) / bale_dot3(t->axis, plane);
        for (size_t k = 0; k < 3; k++) {
            vertex.position[k] = t->centre[k] + radius * (out[k] - shift * t->axis[k]);
            vertex.normal[k] = size > 1 ? (out[k] - t->slope * t->axis[k]) * upright : plane[k];
        }
        add_vertex(m, &vertex);
    }
    for (uint32_t i = 0; i < SIDES && t->ring_size > 0; i++) {
        add_triangle(m, t->ring + i % t->ring_size, t->ring + (i + 1) % t->ring_size, first + (i + 1) % size);
        add_triangle(m, t->ring + i % t->ring_size, first + (i + 1) % size, first + i % size);
    }
    t->ring = first;
    t->ring_size = size;
}

static void begin_tube(mesher *m, tube_end *t, const double axis[3])
{
    memcpy(t->axis, axis, sizeof t->axis);
    bale_axes_across(axis, t->across[0], t->across[1]);
    t->ring_size = 0;
    add_ring(m, t, 0, (double[]){-axis[0], -axis[1], -axis[2]});
}

static void add_sphere(mesher *m, const double *row, double radius)
{
    tube_end t = {{row[0], row[1] - SPHERE_SWELL * radius, row[2]}, .radius = 0};
    find_color(m->mesh, row, t.color);
    begin_tube(m, &t, (double[]){0, 1, 0});
    for (size_t i = 1; i <= SPHERE_RINGS; i++) {
        t.centre[1] = row[1] - SPHERE_SWELL * radius * cosines[i];
        t.slope = i < SPHERE_RINGS ? cosines[i] / sine_at(i) : 0;
        add_ring(m, &t, SPHERE_SWELL * radius * sine_at(i), t.axis);
    }
}

static void turn_to(mesher *m, tube_end *t, const double axis[3])
{
    double plane[3];
    for (size_t k = 0; k < 3; k++)
        plane[k] = t->axis[k] + axis[k];
    if (bale_normalize3(plane) < 1e-6)
        memcpy(plane, t->across[0], sizeof plane);
    if (bale_dot3(t->axis, axis) < SHARP) {
        turn_to(m, t, plane);
        turn_to(m, t, axis);
        return;
    }
    if (t->radius > 0 || t->ring_size > 1)
        add_ring(m, t, t->radius, plane);
    const double height = 2 * bale_dot3(t->across[0], plane);
    for (size_t k = 0; k < 3; k++)
        t->across[0][k] -= height * plane[k];
    memcpy(t->axis, axis, sizeof t->axis);
    bale_cross3(axis, t->across[0], t->across[1]);
    bale_normalize3(t->across[1]);
    bale_cross3(t->across[1], axis, t->across[0]);
}

static void end_tube(line_mesher *l)
{
    tube_end *t = &l->tube;
    if (t->ring_size > 0 && t->radius > 0)
        add_ring(&l->m, t, t->radius, t->axis);
    if (t->ring_size > 0)
        add_ring(&l->m, t, 0, t->axis);
    t->ring_size = 0;
}

/* A line that grows from another begins along that one, and so fills the gap at its fork. */
static void add_segment(line_mesher *l, double radius, double length)
{
    tube_end *t = &l->tube;
    const double *axis = l->m.forks.now.direction;
    const double *incoming = l->m.forks.before.direction;
    const bool bends = bale_largest3(incoming) > 0 && bale_dot3(incoming, axis) < BALE_STRAIGHT;
    if (t->radius != l->next_radius || t->radius == 0)
        end_tube(l);
    if (l->next_radius == 0 && radius == 0)
        return;
    const bool is_first = t->ring_size == 0;
    t->radius = l->next_radius;
    t->slope = fmax(fmin((radius - t->radius) / length, 1e6), -1e6);
    if (is_first)
        begin_tube(&l->m, t, bends ? incoming : axis);
    if (is_first && bends && t->radius > 0)
        add_ring(&l->m, t, t->radius, t->axis);
    turn_to(&l->m, t, axis);
}

static bale_status add_line_point(line_mesher *l, const bale_rows *rows, size_t index)
{
    mesher *m = &l->m;
    const double *row = rows->numbers + index * m->mesh->scene->width;
    const double radius =
        TUBE_SWELL * (m->mesh->radius > 0 ? m->mesh->radius : fmin(fmax(row[m->radius_at], 0), 1e300));
    BALE_TRY(bale_follow_lines(&m->forks, m->mesh->scene, rows, index));
    double step[3];
    bale_subtract3(row, m->forks.before.point, step);
    const double length = sqrt(bale_dot3(step, step));
    const bool starts = bale_starts_cell(m->mesh->scene, rows, index) || !isfinite(length);
    if (starts)
        end_tube(l);
    else if (isnormal(length))
        add_segment(l, radius, length);
    l->next_radius = radius;
    if (starts || isnormal(length)) {
        memcpy(l->tube.centre, row, sizeof l->tube.centre);
        l->tube.radius = radius;
        find_color(m->mesh, row, l->tube.color);
    }
    return BALE_OK;
}

static bale_status add_polygon(mesher *m, const double *rows, size_t count)
{
    const bale_polygon_cutter *cutter = &m->cutter;
    const uint32_t first = (uint32_t)m->vertex_count;
    bale_mesh_vertex vertex = {.normal = {0}};
    BALE_TRY(bale_cut_polygon(&m->cutter, m->mesh->scene, rows, count));
    for (size_t i = 2; i < count; i++) {
        double edges[2][3];
        double area[3];
        bale_subtract3(cutter->corners[i - 1], *cutter->corners, edges[0]);
        bale_subtract3(cutter->corners[i], *cutter->corners, edges[1]);
        bale_cross3(edges[0], edges[1], area);
        for (size_t k = 0; k < 3; k++)
            vertex.normal[k] += area[k];
    }
    if (!isfinite(bale_dot3(vertex.normal, vertex.normal)))
        return BALE_OK;
    if (bale_normalize3(vertex.normal) == 0)
        vertex.normal[2] = 1;
    find_color(m->mesh, rows, vertex.color);
    for (size_t i = 0; i < count; i++) {
        memcpy(vertex.position, cutter->corners[i], sizeof vertex.position);
        add_vertex(m, &vertex);
    }
    for (size_t i = 0; i < count - 2; i++)
        add_triangle(m, first + cutter->triangles[i][0], first + cutter->triangles[i][1],
                     first + cutter->triangles[i][2]);
    return BALE_OK;
}

static void add_dot(mesher *m, const double *row, double radius)
{
    bale_mesh_vertex vertex = {{row[0], row[1], row[2]}, .normal = {0, 0, 1}};
    const bale_scene_field *normal = bale_scene_field_named(m->mesh->scene, "nx");
    if (normal && bale_scene_field_named(m->mesh->scene, "nz") == normal + 2)
        memcpy(vertex.normal, row + normal->at, sizeof vertex.normal);
    find_color(m->mesh, row, vertex.color);
    if (isfinite(row[0] + row[1] + row[2] + radius) && radius > 0)
        add_sphere(m, row, radius);
    else if (isfinite(row[0] + row[1] + row[2]) && !m->mesh->scene->has_cells)
        add_vertex(m, &vertex);
}

static bale_status take_rows(void *context, const bale_rows *rows)
{
    line_mesher *l = context;
    mesher *m = &l->m;
    const bale_scene *scene = m->mesh->scene;
    for (size_t i = 0, count = 0; i < rows->count; i += count) {
        const double *row = rows->numbers + i * scene->width;
        count = rows->kind == BALE_POLYGONS ? bale_count_vertices(scene, rows, i) : 1;
        if (rows->kind == BALE_LINES)
            BALE_TRY(add_line_point(l, rows, i));
        else if (count == 1)
            add_dot(m, row, rows->kind == BALE_DOTS ? m->mesh->radius : m->radius_at ? row[m->radius_at] : 0);
        else if (count > 2)
            BALE_TRY(add_polygon(m, row, count));
    }
    return m->vertex_count < INT32_MAX - 2 * SIDES
               ? BALE_OK
               : bale_fail(BALE_EFILE, "the mesh of %s would have over 2^31 vertices", scene->name);
}

bale_status bale_play_tubes(const bale_tube_mesh *mesh, bale_mesh_sink sink)
{
    line_mesher l = {.m = {mesh, sink, .radius_at = bale_radius_in_row(mesh->scene)}};
    const bale_status status = mesh->scene->play(mesh->scene, (bale_row_reader){take_rows, &l});
    end_tube(&l);
    bale_forks_free(&l.m.forks);
    free(l.m.cutter.corners);
    free(l.m.cutter.triangles);
    return status;
}

typedef struct {
    bale_tube_mesh *mesh;
    double length, segments;
    bool has_widths;
} line_sizes;

static bale_status measure_rows(void *context, const bale_rows *rows)
{
    line_sizes *sizes = context;
    const bale_scene *scene = sizes->mesh->scene;
    const size_t radius_at = bale_radius_in_row(scene);
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->numbers + i * scene->width;
        bale_include_tone(&sizes->mesh->tones, row);
        sizes->has_widths |= rows->kind == BALE_LINES && radius_at && row[radius_at] > 0;
        if (rows->kind != BALE_LINES || bale_starts_cell(scene, rows, i))
            continue;
        double step[3];
        bale_subtract3(row, row - scene->width, step);
        const double length = sqrt(bale_dot3(step, step));
        sizes->length += isfinite(length) ? length : 0;
        sizes->segments++;
    }
    return BALE_OK;
}

static void count_vertex(void *context, const bale_mesh_vertex *vertex)
{
    bale_tube_mesh *mesh = context;
    mesh->vertex_count++;
    bale_bounds_include(&mesh->bounds, vertex->position, vertex->position);
}

static void count_triangle(void *context, const uint32_t corners[3])
{
    (void)corners;
    ((bale_tube_mesh *)context)->triangle_count++;
}

bale_status bale_measure_tubes(bale_tube_mesh *mesh, const bale_scene *scene, const bale_export_options *options)
{
    *mesh = (bale_tube_mesh){scene, .radius = options->radius, .bounds = BALE_NO_BOUNDS};
    line_sizes sizes = {.mesh = mesh};
    BALE_TRY(bale_choose_tones(scene, options, &mesh->tones));
    BALE_TRY(scene->play(scene, (bale_row_reader){measure_rows, &sizes}));
    if (mesh->radius == 0 && !sizes.has_widths && sizes.segments > 0)
        mesh->radius = RADIUS_PER_LENGTH * sizes.length / sizes.segments;
    BALE_TRY(bale_play_tubes(mesh, (bale_mesh_sink){count_vertex, count_triangle, mesh}));
    return mesh->vertex_count > 0 ? BALE_OK : bale_fail(BALE_EFILE, "%s has nothing to make a mesh of", scene->name);
}

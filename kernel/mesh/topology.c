/* Finds how a mesh's triangles join. Vertices are matched by their place, since STL shares none, and other formats
 * repeat them along creases and seams. */
#include "mesh/mesh.h"

#include "base/hash.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SEAM_WIDTH 0x1p-21 /* as a share of the mesh's size: what f32, or a sine of 2 pi, may leave */
enum { MOST_NEIGHBOURS = 64 };

static bale_status weld(bale_triangle_mesh *mesh)
{
    const size_t size = 2 * mesh->vertex_count;
    uint32_t *table = calloc(size, sizeof *table); /* vertices, from 1 */
    if (!table)
        return bale_out_of_memory();
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t *corner = &mesh->triangles[i / 3][i % 3];
        const double *p = mesh->vertices[*corner];
        size_t at = bale_hash_bytes(p, sizeof *mesh->vertices, 0) % size;
        for (const double *q;
             table[at] && (q = mesh->vertices[table[at] - 1], p[0] != q[0] || p[1] != q[1] || p[2] != q[2]);)
            at = (at + 1) % size;
        table[at] = table[at] ? table[at] : *corner + 1;
        *corner = table[at] - 1;
    }
    free(table);
    return BALE_OK;
}

/* One triangle's use of an edge, filed under the lower of its vertices. */
typedef struct {
    uint32_t higher;
    uint32_t use; /* twice the triangle, plus 1 if it goes from the higher */
} edge_use;

typedef struct {
    bale_triangle_mesh *mesh;
    uint32_t *firsts; /* by vertex */
    edge_use *uses;
    bool *is_on_border;  /* by vertex */
    uint8_t *is_flipped; /* by triangle: against the one that `patches` links it to */
} edge_list;

static bool is_collapsed(const uint32_t t[3]) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; }

static int compare_uses(const void *a, const void *b)
{
    const edge_use *first = a;
    const edge_use *second = b;
    if (first->higher != second->higher)
        return first->higher < second->higher ? -1 : 1;
    return (first->use > second->use) - (first->use < second->use);
}

static void list_edges(const edge_list *e)
{
    const bale_triangle_mesh *mesh = e->mesh;
    memset(e->firsts, 0, (mesh->vertex_count + 2) * sizeof *e->firsts);
    for (int is_filing = 0; is_filing < 2; is_filing++) {
        for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
            const uint32_t *triangle = mesh->triangles[i / 3];
            const uint32_t from = triangle[i % 3];
            const uint32_t to = triangle[(i + 1) % 3];
            if (is_collapsed(triangle))
                continue;
            if (is_filing)
                e->uses[e->firsts[BALE_MIN(from, to) + 1]++] =
                    (edge_use){BALE_MAX(from, to), (uint32_t)(i / 3 * 2) + (from > to)};
            else
                e->firsts[BALE_MIN(from, to) + 2]++;
        }
        for (size_t i = 2; !is_filing && i < mesh->vertex_count + 2; i++)
            e->firsts[i] += e->firsts[i - 1];
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        qsort(e->uses + e->firsts[i], e->firsts[i + 1] - e->firsts[i], sizeof *e->uses, compare_uses);
}

/* Union-find. Returns the first triangle of a set, and adds to *flip whether this one faces the other way. */
static uint32_t find_root(uint32_t *links, uint8_t *flips, uint32_t at, unsigned *flip)
{
    for (; links[at] != at; at = links[at]) {
        if (flips) {
            flips[at] ^= flips[links[at]];
            *flip ^= flips[at];
        }
        links[at] = links[links[at]];
    }
    return at;
}

static void join(uint32_t *links, uint8_t *flips, edge_use a, edge_use b)
{
    unsigned flip = a.use % 2 == b.use % 2;
    const uint32_t first = find_root(links, flips, a.use / 2, &flip);
    const uint32_t second = find_root(links, flips, b.use / 2, &flip);
    links[BALE_MAX(first, second)] = BALE_MIN(first, second);
    if (flips && first != second)
        flips[BALE_MAX(first, second)] = (uint8_t)flip;
}

/* A mesh is closed if an even number of triangles meet at every edge. */
static void follow_edges(const edge_list *e)
{
    bale_triangle_mesh *mesh = e->mesh;
    list_edges(e);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        mesh->bodies[i] = mesh->patches[i] = i;
    memset(e->is_flipped, 0, mesh->triangle_count);
    mesh->is_closed = true;
    for (uint32_t lower = 0; lower < mesh->vertex_count; lower++) {
        for (size_t first = e->firsts[lower], end = first; first < e->firsts[lower + 1]; first = end) {
            const edge_use *uses = e->uses + first;
            for (end++; end < e->firsts[lower + 1] && e->uses[end].higher == uses->higher; end++)
                join(mesh->bodies, NULL, *uses, e->uses[end]);
            if (end - first == 2)
                join(mesh->patches, e->is_flipped, uses[0], uses[1]);
            if ((end - first) % 2 == 0)
                continue;
            e->is_on_border[lower] = e->is_on_border[uses->higher] = true;
            mesh->is_closed = false;
            mesh->open_triangle = uses->use / 2;
            mesh->open_edge[0] = lower;
            mesh->open_edge[1] = uses->higher;
        }
    }
}

/* Turns links, which always lead to an earlier triangle, into numbers. Returns how many sets there are. */
static size_t number_sets(uint32_t *links, uint8_t *flips, size_t count)
{
    uint32_t sets = 0;
    for (size_t i = 0; i < count; i++) {
        if (flips && links[i] != i)
            flips[i] ^= flips[links[i]];
        links[i] = links[i] == i ? sets++ : links[links[i]];
    }
    return sets;
}

typedef struct {
    double key; /* its height along a direction that no usual face is square to */
    uint32_t vertex;
} border_vertex;

static int compare_keys(const void *a, const void *b)
{
    const border_vertex *first = a;
    const border_vertex *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->vertex > second->vertex) - (first->vertex < second->vertex);
}

static double size_of(const bale_triangle_mesh *mesh)
{
    double size = 0;
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        size = fmax(size, fabs(mesh->vertices[i / 3][i % 3] - mesh->vertices[0][i % 3]));
    return size;
}

/* Gives one number to the vertices of the border that differ only by rounding. `same` has room for all. */
static void close_seams(const edge_list *e, border_vertex *border, uint32_t *same)
{
    const bale_triangle_mesh *mesh = e->mesh;
    const double width = SEAM_WIDTH * size_of(mesh);
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const double *p = mesh->vertices[i];
        same[i] = i;
        if (e->is_on_border[i])
            border[count++] = (border_vertex){0.4817 * p[0] + 0.3119 * p[1] + 0.2063 * p[2], i};
    }
    qsort(border, count, sizeof *border, compare_keys);
    for (size_t i = 0; i < count; i++) {
        const double *p = mesh->vertices[border[i].vertex];
        for (size_t k = i; k-- > 0 && i - k < MOST_NEIGHBOURS && border[i].key - border[k].key <= width;) {
            const double *q = mesh->vertices[border[k].vertex];
            if (fabs(p[0] - q[0]) <= width && fabs(p[1] - q[1]) <= width && fabs(p[2] - q[2]) <= width)
                same[border[i].vertex] = same[border[k].vertex];
        }
    }
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        mesh->triangles[i / 3][i % 3] = same[mesh->triangles[i / 3][i % 3]];
}

static bale_status find_joints(const edge_list *e)
{
    bale_triangle_mesh *mesh = e->mesh;
    BALE_TRY(weld(mesh));
    follow_edges(e);
    if (!mesh->is_closed) {
        border_vertex *border = calloc(mesh->vertex_count, sizeof *border);
        if (!border)
            return bale_out_of_memory();
        close_seams(e, border, e->firsts);
        free(border);
        follow_edges(e);
    }
    mesh->body_count = number_sets(mesh->bodies, NULL, mesh->triangle_count);
    mesh->patch_count = number_sets(mesh->patches, e->is_flipped, mesh->triangle_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *t = mesh->triangles[i];
        if (e->is_flipped[i])
            memcpy(t, (const uint32_t[]){t[0], t[2], t[1]}, sizeof *mesh->triangles);
    }
    return BALE_OK;
}

bale_status bale_find_topology(bale_triangle_mesh *mesh)
{
    const size_t count = mesh->triangle_count;
    mesh->bodies = calloc(count, sizeof *mesh->bodies);
    mesh->patches = calloc(count, sizeof *mesh->patches);
    const edge_list e = {mesh, calloc(mesh->vertex_count + 2, sizeof(uint32_t)), calloc(3 * count, sizeof(edge_use)),
                         calloc(mesh->vertex_count, sizeof(bool)), calloc(count, 1)};
    const bool is_allocated = mesh->bodies && mesh->patches && e.firsts && e.uses && e.is_on_border && e.is_flipped;
    const bale_status status = is_allocated ? find_joints(&e) : bale_out_of_memory();
    free(e.firsts);
    free(e.uses);
    free(e.is_on_border);
    free(e.is_flipped);
    return status;
}

/* Reads a mesh in whichever format its bytes have. */
#include "mesh/polygons.h"
#include "mesh/triangulate.h"

#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_CORNERS = 3 * BALE_MOST_TRIANGLES, LARGEST_POLYGON = 1 << 12 };
#define LARGEST_FILE (INT64_C(1) << 32)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

void bale_place_failure(const bale_polygons *file)
{
    size_t line = 1;
    for (const char *at = file->bytes; at < file->at; at++)
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    if (file->at == file->bytes || memchr(file->bytes, '\0', (size_t)(file->end - file->bytes)))
        bale_set_message("%s: %s", file->path, bale_message());
    else
        bale_set_message("%s, line %zu: %s", file->path, line, bale_message());
}

bale_mesh_word bale_next_mesh_word(bale_polygons *file, bool crosses_lines)
{
    file->at += strspn(file->at, crosses_lines ? " \t\r\n" : " \t");
    while (*file->at == '\\' && (file->at[1] == '\r' || file->at[1] == '\n')) /* the line goes on */
        file->at += 1 + strspn(file->at + 1, " \t\r\n");
    const bale_mesh_word word = {file->at, strcspn(file->at, " \t\r\n")};
    file->at += word.length;
    return word;
}

bale_status bale_next_mesh_number(bale_polygons *file, bool crosses_lines, double *number)
{
    const bale_mesh_word word = bale_next_mesh_word(file, crosses_lines);
    if (word.length == 0)
        return bale_mesh_fail(file, "a number is missing%s", file->at == file->end ? "; is the file cut short?" : "");
    char *end = NULL;
    *number = bale_strtod(word.text, &end);
    if (end != file->at)
        return bale_mesh_fail(file, "'%.*s' is not a number", (int)BALE_MIN(word.length, 40), word.text);
    return BALE_OK;
}

void bale_skip_mesh_line(bale_polygons *file) { file->at += strcspn(file->at, "\r\n"); }

bale_status bale_add_vertex(bale_polygons *file, const double vertex[3])
{
    if (!isfinite(vertex[0]) || !isfinite(vertex[1]) || !isfinite(vertex[2]))
        return bale_mesh_fail(file, "vertex %zu is not finite", file->vertex_count);
    if (file->vertex_count == MOST_CORNERS)
        return bale_mesh_fail(file, "a mesh may have at most 2^24 triangles, and three times as many vertices");
    double(*vertices)[3] = bale_grow(file->vertices, file->vertex_count, sizeof *vertices);
    if (!vertices)
        return bale_out_of_memory();
    file->vertices = vertices;
    for (size_t k = 0; k < 3; k++)
        vertices[file->vertex_count][k] = vertex[k] + 0.0; /* so that -0 is the same place as 0 */
    file->vertex_count++;
    return BALE_OK;
}

bale_status bale_add_corner(bale_polygons *file, double vertex)
{
    if (!(vertex >= 0 && vertex < MOST_CORNERS) || vertex != floor(vertex))
        return bale_mesh_fail(file, "face %zu has a vertex that does not exist", file->polygon_count);
    if (file->corner_count - 2 * file->polygon_count > BALE_MOST_TRIANGLES + 1)
        return bale_mesh_fail(file, "a mesh may have at most 2^24 triangles");
    BALE_APPEND(file->corners, file->corner_count, (uint32_t)vertex);
    return BALE_OK;
}

bale_status bale_end_polygon(bale_polygons *file, size_t corners)
{
    if (corners < 3 || corners > LARGEST_POLYGON)
        return bale_mesh_fail(file, "face %zu has %zu corners, but needs from 3 to %d", file->polygon_count, corners,
                              LARGEST_POLYGON);
    BALE_APPEND(file->sizes, file->polygon_count, (uint32_t)corners);
    return BALE_OK;
}

static bale_status read_bytes(bale_polygons *file, char **bytes)
{
    FILE *in = fopen(file->path, "re");
    if (!in)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", file->path, strerror(errno));
    struct stat facts;
    const bool fits = fstat(fileno(in), &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size <= LARGEST_FILE;
    *bytes = fits ? malloc((size_t)facts.st_size + 1) : NULL;
    const size_t size = *bytes ? fread(*bytes, 1, (size_t)facts.st_size, in) : 0;
    const int error = ferror(in) ? errno : 0;
    fclose(in);
    if (!fits)
        return bale_fail(BALE_EFILE, "%s must be a plain file of at most 4 GiB", file->path);
    if (!*bytes)
        return bale_out_of_memory();
    (*bytes)[size] = '\0';
    file->bytes = file->at = *bytes;
    file->end = *bytes + size;
    return error ? bale_fail(BALE_EFILE, "cannot read %s: %s", file->path, strerror(error)) : BALE_OK;
}

/* A binary STL may start with "solid" too, but its count always has a NUL. */
static bale_status read_polygons(bale_polygons *file)
{
    if (strncmp(file->bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        file->at = file->bytes += strlen(BYTE_ORDER_MARK);
    const bale_mesh_word first = bale_next_mesh_word(file, true);
    file->at = file->bytes;
    if (bale_same_word(first.text, first.length, "ply"))
        return bale_read_ply(file);
    if (memchr(file->bytes, '\0', (size_t)(file->end - file->bytes)))
        return bale_read_binary_stl(file);
    return bale_same_word(first.text, BALE_MIN(first.length, strlen("solid")), "solid") ? bale_read_text_stl(file)
                                                                                        : bale_read_obj(file);
}

/* It takes the vertices. */
static bale_status make_mesh(bale_polygons *file, bale_triangle_mesh *mesh)
{
    if (file->polygon_count == 0)
        return bale_fail(BALE_EFILE, "%s has no faces; a mesh is PLY, STL or OBJ", file->path);
    for (size_t i = 0, face = 0, end = *file->sizes; i < file->corner_count; i++) {
        end += i == end ? file->sizes[++face] : 0;
        if (file->corners[i] >= file->vertex_count)
            return bale_fail(BALE_EFILE, "%s: face %zu has a vertex that does not exist, as there are only %zu",
                             file->path, face, file->vertex_count);
    }
    mesh->triangles = calloc(file->corner_count - 2 * file->polygon_count, sizeof *mesh->triangles);
    if (!mesh->triangles)
        return bale_out_of_memory();
    const uint32_t *corners = file->corners;
    for (size_t i = 0; i < file->polygon_count; corners += file->sizes[i++]) {
        BALE_TRY(bale_triangulate((const double(*)[3])file->vertices, corners, file->sizes[i],
                                  mesh->triangles + mesh->triangle_count));
        mesh->triangle_count += file->sizes[i] - 2;
    }
    mesh->vertices = file->vertices;
    mesh->vertex_count = file->vertex_count;
    file->vertices = NULL;
    return bale_find_topology(mesh);
}

static bale_status finish(bale_polygons *file, bale_status status, bale_triangle_mesh *mesh)
{
    status = status == BALE_OK ? make_mesh(file, mesh) : status;
    free(file->vertices);
    free(file->corners);
    free(file->sizes);
    return status;
}

bale_status bale_read_mesh(const char *path, bale_triangle_mesh *mesh)
{
    bale_polygons file = {.path = path};
    char *bytes = NULL;
    bale_status status = read_bytes(&file, &bytes);
    if (status == BALE_OK)
        status = read_polygons(&file);
    free(bytes);
    return finish(&file, status, mesh);
}

static bale_status copy_arrays(bale_polygons *file, const bale_mesh *arrays)
{
    if (!arrays->vertices || !arrays->triangles)
        return bale_fail(BALE_EARGUMENT, "%s needs vertices and triangles", file->path);
    for (size_t i = 0; i < arrays->vertex_count; i++)
        BALE_TRY(bale_add_vertex(file, arrays->vertices + 3 * i));
    for (size_t i = 0; i < arrays->triangle_count; i++) {
        for (size_t k = 0; k < 3; k++)
            BALE_TRY(bale_add_corner(file, arrays->triangles[3 * i + k]));
        BALE_TRY(bale_end_polygon(file, 3));
    }
    return BALE_OK;
}

bale_status bale_mesh_from_arrays(const char *name, const bale_mesh *arrays, bale_triangle_mesh *mesh)
{
    bale_polygons file = {.path = name};
    return finish(&file, copy_arrays(&file, arrays), mesh);
}

void bale_triangle_mesh_free(bale_triangle_mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
    free(mesh->bodies);
    free(mesh->patches);
}

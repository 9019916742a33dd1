/* A scene's mesh as PLY, OBJ and binary glTF. */
#include "export/tubes.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    FILE *out;
    bale_precision precision;
    double origin[3]; /* for glTF */
} mesh_file;

static void put_floats(FILE *out, const double numbers[3])
{
    const float rounded[] = {(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    fwrite_unlocked(rounded, sizeof rounded, 1, out);
}

/* All the vertices, and then all the triangles. */
static bale_status put_in_turn(const bale_tube_mesh *mesh, bale_mesh_sink sink)
{
    BALE_TRY(bale_play_tubes(mesh, (bale_mesh_sink){sink.vertex, NULL, sink.context}));
    return bale_play_tubes(mesh, (bale_mesh_sink){NULL, sink.triangle, sink.context});
}

static void put_ply_vertex(void *context, const bale_mesh_vertex *vertex)
{
    const mesh_file *file = context;
    if (file->precision == BALE_F64)
        fwrite_unlocked(vertex->position, sizeof vertex->position, 1, file->out);
    else
        put_floats(file->out, vertex->position);
    put_floats(file->out, vertex->normal);
    fwrite_unlocked(vertex->color, sizeof vertex->color, 1, file->out);
}

static void put_indices(void *context, const uint32_t corners[3])
{
    fwrite_unlocked(corners, 3 * sizeof *corners, 1, ((mesh_file *)context)->out);
}

static void put_ply_face(void *context, const uint32_t corners[3])
{
    fputc_unlocked(3, ((mesh_file *)context)->out);
    put_indices(context, corners);
}

bale_status bale_print_ply_mesh(FILE *out, const bale_scene *scene, const bale_export_options *options)
{
    bale_tube_mesh mesh;
    BALE_TRY(bale_measure_tubes(&mesh, scene, options));
    const char *real = scene->precision == BALE_F64 ? "double" : "float";
    fprintf(out,
            "ply\nformat binary_little_endian 1.0\nelement vertex %" PRIu64 "\n"
            "property %s x\nproperty %s y\nproperty %s z\n"
            "property float nx\nproperty float ny\nproperty float nz\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\n"
            "element face %" PRIu64 "\nproperty list uchar int vertex_indices\nend_header\n",
            mesh.vertex_count, real, real, real, mesh.triangle_count);
    return put_in_turn(
        &mesh, (bale_mesh_sink){put_ply_vertex, put_ply_face, &(mesh_file){out, .precision = scene->precision}});
}

static void print_obj_vertex(void *context, const bale_mesh_vertex *vertex)
{
    const mesh_file *file = context;
    const int digits = file->precision == BALE_F64 ? 17 : 9;
    const double *p = vertex->position;
    fprintf(file->out, "v %.*g %.*g %.*g %.3f %.3f %.3f\nvn %.4f %.4f %.4f\n", digits, p[0], digits, p[1], digits, p[2],
            vertex->color[0] / 255.0, vertex->color[1] / 255.0, vertex->color[2] / 255.0, vertex->normal[0],
            vertex->normal[1], vertex->normal[2]);
}

static void print_obj_face(void *context, const uint32_t corners[3])
{
    const unsigned long a = corners[0] + 1UL;
    const unsigned long b = corners[1] + 1UL;
    const unsigned long c = corners[2] + 1UL;
    fprintf(((mesh_file *)context)->out, "f %lu//%lu %lu//%lu %lu//%lu\n", a, a, b, b, c, c);
}

bale_status bale_print_obj(FILE *out, const bale_scene *scene, const bale_export_options *options)
{
    bale_tube_mesh mesh;
    BALE_TRY(bale_measure_tubes(&mesh, scene, options));
    return put_in_turn(
        &mesh, (bale_mesh_sink){print_obj_vertex, print_obj_face, &(mesh_file){out, .precision = scene->precision}});
}

enum { GLB_VERTEX_BYTES = 28, GLB_HEADER_BYTES = 28 };

/* glTF's colours are linear, and a square is near enough to sRGB's curve. */
static void put_glb_vertex(void *context, const bale_mesh_vertex *vertex)
{
    const mesh_file *file = context;
    FILE *out = file->out;
    const double *p = vertex->position;
    put_floats(out, (double[]){p[0] - file->origin[0], p[1] - file->origin[1], p[2] - file->origin[2]});
    put_floats(out, vertex->normal);
    for (size_t k = 0; k < 3; k++)
        fputc_unlocked((vertex->color[k] * vertex->color[k] + UINT8_MAX / 2) / UINT8_MAX, out);
    fputc_unlocked(UINT8_MAX, out);
}

/* glTF has y up, so a scene that stands on z is turned by its node. The numbers are glTF's codes for arrays of vertices
 * and of indices, and for float, unsigned byte and unsigned int. */
static char *glb_json(const bale_tube_mesh *mesh, const double origin[3])
{
    const uint64_t vertices = mesh->vertex_count;
    const uint64_t vertex_bytes = GLB_VERTEX_BYTES * vertices;
    const uint64_t indices = 3 * mesh->triangle_count;
    double box[6];
    for (size_t k = 0; k < 6; k++) {
        const volatile float rounded = (float)((k < 3 ? mesh->bounds.low : mesh->bounds.high)[k % 3] - origin[k % 3]);
        box[k] = rounded;
    }
    const bool is_turned = mesh->scene->stands_on_z;
    char view[128] = "";
    char accessor[128] = "";
    if (indices > 0) {
        snprintf(view, sizeof view,
                 ",{\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%" PRIu64 ",\"target\":34963}", vertex_bytes,
                 4 * indices);
        snprintf(accessor, sizeof accessor,
                 ",{\"bufferView\":1,\"componentType\":5125,\"count\":%" PRIu64 ",\"type\":\"SCALAR\"}", indices);
    }
    return bale_format(
        "{\"asset\":{\"version\":\"2.0\",\"generator\":\"bale\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0,\"translation\":[%.17g,%.17g,%.17g]%s}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":1,\"COLOR_0\":2},%s,\"material\":0}]}]"
        ","
        "\"materials\":[{\"pbrMetallicRoughness\":{\"metallicFactor\":0,\"roughnessFactor\":0.7},\"doubleSided\":true}]"
        ","
        "\"buffers\":[{\"byteLength\":%" PRIu64 "}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":%" PRIu64 ",\"byteStride\":%d,\"target\":34962}%s],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":%" PRIu64 ",\"type\":\"VEC3\","
        "\"min\":[%.17g,%.17g,%.17g],\"max\":[%.17g,%.17g,%.17g]},"
        "{\"bufferView\":0,\"byteOffset\":12,\"componentType\":5126,\"count\":%" PRIu64 ",\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":24,\"componentType\":5121,\"normalized\":true,\"count\":%" PRIu64
        ",\"type\":\"VEC4\"}%s]}",
        origin[0], origin[is_turned ? 2 : 1], is_turned ? 0 - origin[1] : origin[2],
        is_turned ? ",\"rotation\":[-0.70710678,0,0,0.70710678]" : "", indices > 0 ? "\"indices\":3" : "\"mode\":0",
        vertex_bytes + 4 * indices, vertex_bytes, GLB_VERTEX_BYTES, view, vertices, box[0], box[1], box[2], box[3],
        box[4], box[5], vertices, vertices, accessor);
}

bale_status bale_print_glb(FILE *out, const bale_scene *scene, const bale_export_options *options)
{
    bale_tube_mesh mesh;
    BALE_TRY(bale_measure_tubes(&mesh, scene, options));
    const double reach = fmax(bale_largest3(mesh.bounds.low), bale_largest3(mesh.bounds.high));
    if (reach > 1e38)
        return bale_fail(BALE_EFILE, "%s is too far out for glTF, which has only f32; a .ply with --tubes can hold it",
                         scene->name);
    /* f32 would blur a mesh that is far out for its size, so its node takes it there. */
    mesh_file file = {out, .precision = BALE_F32};
    for (size_t k = 0; k < 3 && reach > 16 * bale_longest_side(&mesh.bounds); k++)
        file.origin[k] = (mesh.bounds.low[k] + mesh.bounds.high[k]) / 2;
    char *json = glb_json(&mesh, file.origin);
    if (!json)
        return bale_out_of_memory();
    const uint64_t text = BALE_DIVIDE_UP(strlen(json), 4) * 4;
    const uint64_t data = GLB_VERTEX_BYTES * mesh.vertex_count + 12 * mesh.triangle_count;
    const uint64_t all = GLB_HEADER_BYTES + text + data;
    fwrite("glTF", 4, 1, out);
    fwrite((uint32_t[]){2, (uint32_t)all, (uint32_t)text}, sizeof(uint32_t), 3, out);
    fprintf(out, "JSON%-*s", (int)text, json);
    fwrite(&(uint32_t){(uint32_t)data}, sizeof(uint32_t), 1, out);
    fwrite("BIN", 4, 1, out);
    free(json);
    if (all > UINT32_MAX)
        return bale_fail(BALE_EFILE,
                         "the mesh of %s takes %s, and a .glb holds at most 4 GB; a .ply with --tubes holds more",
                         scene->name, bale_bytes_text((double)all).text);
    return put_in_turn(&mesh, (bale_mesh_sink){put_glb_vertex, put_indices, &file});
}

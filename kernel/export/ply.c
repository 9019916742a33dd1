/* A scene as binary PLY. That has its counts first, and each kind of element together, so the scene is gone through
 * once to count and once for each kind that it has. */
#include "export/scene.h"

#include "store/temporary_file.h"

#include <inttypes.h>

typedef enum { COUNTS, VERTICES, FACES, EDGES, STAGES } stage;

typedef struct {
    const bale_scene *scene;
    FILE *out;
    stage now;
    uint64_t counts[STAGES];
    uint64_t vertex, last_of_lines;
} ply_writer;

static bale_number_type stored_type(const bale_scene *scene, bale_number_type type)
{
    return type == BALE_AS_REAL && scene->precision == BALE_F64 ? BALE_AS_DOUBLE : type;
}

static void put_numbers(const ply_writer *w, bale_number_type type, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        switch (stored_type(w->scene, type)) {
        case BALE_AS_REAL: fwrite_unlocked(&(float){(float)numbers[i]}, sizeof(float), 1, w->out); break;
        case BALE_AS_INT32: fwrite_unlocked(&(int32_t){(int32_t)numbers[i]}, sizeof(int32_t), 1, w->out); break;
        default: fwrite_unlocked(&numbers[i], sizeof(double), 1, w->out);
        }
    }
}

static void put_face(const ply_writer *w, const bale_rows *rows, size_t start)
{
    const size_t count = bale_count_vertices(w->scene, rows, start);
    put_numbers(w, BALE_AS_INT32, &(double){(double)count}, 1);
    for (size_t i = 0; i < count; i++)
        put_numbers(w, BALE_AS_INT32, &(double){(double)(w->vertex + i)}, 1);
}

static bale_status take_rows(void *context, const bale_rows *rows)
{
    ply_writer *w = context;
    const bale_scene *scene = w->scene;
    for (size_t i = 0; i < rows->count; i++, w->vertex++) {
        const double *row = rows->numbers + i * scene->width;
        const bool ends_edge = rows->kind == BALE_LINES && !bale_starts_cell(scene, rows, i);
        const bool starts_face = rows->kind == BALE_POLYGONS && bale_starts_cell(scene, rows, i);
        if (w->now == COUNTS) {
            w->counts[EDGES] += ends_edge;
            w->counts[FACES] += starts_face;
        } else if (w->now == VERTICES) {
            put_numbers(w, BALE_AS_REAL, row, 3);
            for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++)
                put_numbers(w, field->type, row + field->at, field->width);
        } else if (w->now == EDGES && ends_edge) {
            put_numbers(w, BALE_AS_INT32, (double[]){(double)w->last_of_lines, (double)w->vertex}, 2);
        } else if (w->now == FACES && starts_face) {
            put_face(w, rows, i);
        }
        w->last_of_lines = rows->kind == BALE_LINES ? w->vertex : w->last_of_lines;
    }
    return w->vertex <= INT32_MAX
               ? BALE_OK
               : bale_fail(BALE_EFILE, "%s has over 2^31 points, which is too many for PLY", scene->name);
}

static void put_header(const ply_writer *w)
{
    static const char *const types[] = {"float", "int", "double"};
    const bale_scene *scene = w->scene;
    fprintf(w->out, "ply\nformat binary_little_endian 1.0\nelement vertex %" PRIu64 "\n", w->counts[VERTICES]);
    for (size_t k = 0; k < 3; k++)
        fprintf(w->out, "property %s %c\n", types[stored_type(scene, BALE_AS_REAL)], "xyz"[k]);
    for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++)
        for (size_t k = 0; k < field->width; k++)
            fprintf(w->out, "property %s %s\n", types[stored_type(scene, field->type)],
                    bale_part_name(scene, field, k).text);
    fprintf(w->out, "element face %" PRIu64 "\nproperty list int int vertex_indices\n", w->counts[FACES]);
    if (w->counts[EDGES] > 0)
        fprintf(w->out, "element edge %" PRIu64 "\nproperty int vertex1\nproperty int vertex2\n", w->counts[EDGES]);
    fputs("end_header\n", w->out);
}

static bale_status write_elements(FILE *out, void *context)
{
    ply_writer *w = context;
    const bale_row_reader reader = {take_rows, w};
    w->out = out;
    BALE_TRY(w->scene->play(w->scene, reader));
    w->counts[VERTICES] = w->vertex;
    put_header(w);
    for (w->now = VERTICES; w->now < STAGES && !ferror(out); w->now++) {
        w->vertex = 0;
        BALE_TRY(w->counts[w->now] > 0 ? w->scene->play(w->scene, reader) : BALE_OK);
    }
    return BALE_OK;
}

bale_status bale_write_ply(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    (void)options;
    return bale_write_stream(NULL, output, write_elements, &(ply_writer){.scene = scene});
}

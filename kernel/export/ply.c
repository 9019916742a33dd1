/* A scene as binary PLY. That has its counts first, and each kind of element together, so the scene is gone through
 * once to count and once for each kind that it has. */
#include "export/scene.h"

#include "export/forks.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum { COUNTS, VERTICES, FACES, EDGES, STAGES } stage;

typedef struct {
    const bale_scene *scene;
    FILE *out;
    stage now;
    uint64_t counts[STAGES];
    bale_forks forks; /* it counts the vertices */
    bale_polygon_cutter cutter;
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

static void put_face(const ply_writer *w, const uint32_t *corners, size_t count)
{
    fputc_unlocked((int)count, w->out);
    for (size_t i = 0; i < count; i++)
        put_numbers(w, BALE_AS_INT32, &(double){(double)(w->forks.vertex_count + (corners ? corners[i] : i))}, 1);
}

/* Readers take a face's count as one byte, so a larger polygon becomes triangles. */
static bale_status add_polygon(ply_writer *w, const bale_rows *rows, size_t start)
{
    const size_t count = bale_count_vertices(w->scene, rows, start);
    if (w->now == COUNTS)
        w->counts[FACES] += count > UINT8_MAX ? count - 2 : (size_t)(count >= 3);
    if (w->now != FACES || count < 3)
        return BALE_OK;
    if (count <= UINT8_MAX) {
        put_face(w, NULL, count);
        return BALE_OK;
    }
    BALE_TRY(bale_cut_polygon(&w->cutter, w->scene, rows->numbers + start * w->scene->width, count));
    for (size_t i = 0; i < count - 2; i++)
        put_face(w, w->cutter.triangles[i], 3);
    return BALE_OK;
}

/* It has only its two ends, since trimesh refuses an edge with more. */
static void add_edge(ply_writer *w)
{
    w->counts[EDGES] += w->now == COUNTS;
    if (w->now == EDGES)
        put_numbers(w, BALE_AS_INT32, (double[]){(double)w->forks.before.vertex, (double)w->forks.now.vertex}, 2);
}

static bale_status take_rows(void *context, const bale_rows *rows)
{
    ply_writer *w = context;
    const bale_scene *scene = w->scene;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->numbers + i * scene->width;
        const bool starts_cell = bale_starts_cell(scene, rows, i);
        BALE_TRY(rows->kind == BALE_POLYGONS && starts_cell ? add_polygon(w, rows, i) : BALE_OK);
        BALE_TRY(rows->kind == BALE_LINES ? bale_follow_lines(&w->forks, scene, rows, i) : BALE_OK);
        w->forks.vertex_count += rows->kind != BALE_LINES;
        if (rows->kind == BALE_LINES && !starts_cell)
            add_edge(w);
        if (w->now != VERTICES || (rows->kind == BALE_LINES && !w->forks.is_new))
            continue;
        put_numbers(w, BALE_AS_REAL, row, 3);
        for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++)
            put_numbers(w, field->type, row + field->at, field->width);
    }
    return w->forks.vertex_count <= INT32_MAX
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
    fprintf(w->out, "element face %" PRIu64 "\nproperty list uchar int vertex_indices\n", w->counts[FACES]);
    if (w->counts[EDGES] > 0)
        fprintf(w->out, "element edge %" PRIu64 "\nproperty int vertex1\nproperty int vertex2\n", w->counts[EDGES]);
    fputs("end_header\n", w->out);
}

static bale_status write_elements(ply_writer *w)
{
    const bale_row_reader reader = {take_rows, w};
    BALE_TRY(w->scene->play(w->scene, reader));
    w->counts[VERTICES] = w->forks.vertex_count;
    put_header(w);
    for (w->now = VERTICES; w->now < STAGES && !ferror(w->out); w->now++) {
        bale_forks_free(&w->forks);
        BALE_TRY(w->counts[w->now] > 0 ? w->scene->play(w->scene, reader) : BALE_OK);
    }
    return BALE_OK;
}

bale_status bale_print_ply(FILE *out, const bale_scene *scene, const bale_export_options *options)
{
    if (options->tubes)
        return bale_print_ply_mesh(out, scene, options);
    ply_writer w = {.scene = scene, .out = out};
    const bale_status status = write_elements(&w);
    bale_forks_free(&w.forks);
    free(w.cutter.corners);
    free(w.cutter.triangles);
    return status;
}

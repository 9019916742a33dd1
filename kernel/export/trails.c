/* A scene of lines and polygons as VTKHDF. It is held whole, as ParaView will have to hold it. */
#include "export/scene.h"

#include "base/host.h"
#include "export/view.h"

#include <stdlib.h>

typedef struct {
    const bale_scene *scene;
    bale_figure figure;
    double *rows;
    size_t points[2], cells[2]; /* so far, of lines and of polygons */
    double room;                /* in bytes */
} trails;

static bale_status count_rows(void *context, const bale_rows *rows)
{
    trails *t = context;
    t->points[rows->kind == BALE_POLYGONS] += rows->count;
    for (size_t i = 0; i < rows->count; i++)
        t->cells[rows->kind == BALE_POLYGONS] += bale_starts_cell(t->scene, rows, i);
    if ((double)(t->points[0] + t->points[1]) * (double)(t->scene->width + 8) * sizeof(double) <= t->room)
        return BALE_OK;
    return bale_fail(BALE_EMEMORY, "%s",
                     bale_spell_options(t->scene->is_fractal
                                            ? "so many points do not fit in memory; give a larger --detail"
                                        : rows->kind == BALE_LINES
                                            ? "so many trails do not fit in memory; give --trails a smaller number"
                                            : "so many walls do not fit in memory; a .ply file needs little"));
}

static bale_status keep_rows(void *context, const bale_rows *rows)
{
    trails *t = context;
    const size_t width = t->scene->width;
    size_t *point = &t->points[rows->kind == BALE_POLYGONS];
    size_t *cell = &t->cells[rows->kind == BALE_POLYGONS];
    for (size_t i = 0; i < rows->count; i++, ++*point) {
        const double *row = rows->numbers + i * width;
        const bool starts_cell = bale_starts_cell(t->scene, rows, i);
        if (*point >= t->figure.point_count || *cell + starts_cell > t->figure.cell_count)
            return bale_fail(BALE_EFILE, "%s changed while it was read", t->scene->name);
        memcpy(t->rows + *point * width, row, width * sizeof *row);
        for (size_t k = 0; k < 3; k++)
            bale_real_set(t->figure.arrays.points, t->figure.precision, 3 * *point + k, row[k]);
        if (starts_cell)
            t->figure.arrays.starts[(*cell)++] = (int64_t)*point;
    }
    return BALE_OK;
}

static void put_trails(bale_h5 *h5, const char *unused, const void *context)
{
    (void)unused;
    const trails *t = context;
    const bale_scene *scene = t->scene;
    const size_t count = t->figure.point_count;
    bale_put_grid(h5, &t->figure);
    for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++) {
        if (field != bale_scene_field_named(scene, field->name))
            continue;
        const bale_precision precision = field->type == BALE_AS_REAL ? scene->precision : BALE_F64;
        void *values = bale_h5_allocate(h5, count, field->width * bale_real_size(precision));
        for (size_t i = 0; values && i < count * field->width; i++)
            bale_real_set(values, precision, i,
                          t->rows[i / field->width * scene->width + field->at + i % field->width]);
        if (values)
            bale_h5_put_array(h5, bale_h5_join("/VTKHDF/PointData", field->name).text, bale_real_type(precision),
                              (bale_dims){field->width > 1 ? 2 : 1, {count, field->width}}, values);
        free(values);
    }
}

static bale_status gather(trails *t)
{
    BALE_TRY(t->scene->play(t->scene, (bale_row_reader){count_rows, t}));
    t->figure.point_count = t->points[0] + t->points[1];
    t->figure.cell_count = t->cells[0] + t->cells[1];
    t->figure.line_count = t->cells[0];
    t->points[1] = t->points[0];
    t->cells[1] = t->cells[0];
    t->points[0] = t->cells[0] = 0;
    BALE_TRY(bale_figure_allocate(&t->figure));
    t->rows = calloc(t->figure.point_count + 1, t->scene->width * sizeof *t->rows);
    return t->rows ? t->scene->play(t->scene, (bale_row_reader){keep_rows, t}) : bale_out_of_memory();
}

bale_status bale_write_grid(bale_temporaries *temporaries, const bale_scene *scene, const char *output)
{
    trails t = {scene, .figure.precision = scene->precision, .room = bale_free_memory()};
    bale_status status = gather(&t);
    if (status == BALE_OK)
        status = bale_write_view_file(temporaries, scene->name, output, put_trails, &t);
    bale_figure_free(&t.figure);
    free(t.rows);
    return status;
}

bale_status bale_write_trails(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    (void)options;
    return bale_write_grid(NULL, scene, output);
}

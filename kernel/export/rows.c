/* A scene as CSV, with a row for each point. */
#include "export/scene.h"

#include "base/paths.h"
#include "base/text.h"
#include "store/temporary_file.h"

#include <errno.h>
#include <locale.h>

typedef struct {
    const bale_scene *scene;
    const char *path;
    FILE *out;
} csv_writer;

static bale_status print_rows(void *context, const bale_rows *rows)
{
    const csv_writer *w = context;
    const bale_scene *scene = w->scene;
    const int digits = scene->precision == BALE_F64 ? 17 : 9;
    for (const double *row = rows->numbers; row < rows->numbers + rows->count * scene->width; row += scene->width) {
        if (scene->has_cells)
            fprintf(w->out, "%.0f,", row[BALE_CELL_IN_ROW]);
        if (scene->is_fractal)
            fprintf(w->out, "%d,", rows->kind == BALE_POLYGONS);
        fprintf(w->out, "%.*g,%.*g,%.*g", digits, row[0], digits, row[1], digits, row[2]);
        for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++)
            for (size_t k = 0; k < field->width; k++)
                fprintf(w->out, ",%.*g", field->type == BALE_AS_REAL ? digits : 17, row[field->at + k]);
        fputc('\n', w->out);
    }
    return ferror(w->out) ? bale_write_failure(w->path, errno) : BALE_OK;
}

static bale_status print_table(FILE *out, void *context)
{
    csv_writer *w = context;
    const bale_scene *scene = w->scene;
    w->out = out;
    fprintf(out, "%s%sx,y,z", scene->has_cells ? "cell," : "", scene->is_fractal ? "closed," : "");
    for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++)
        for (size_t k = 0; k < field->width; k++)
            fprintf(out, ",%s", bale_part_name(scene, field, k).text);
    fputc('\n', out);
    return scene->play(scene, (bale_row_reader){print_rows, w});
}

bale_status bale_write_rows(const bale_scene *scene, const char *output, const bale_export_options *options)
{
    (void)options;
    const locale_t callers = uselocale(bale_c_locale());
    const bale_status status = bale_write_stream(NULL, output, print_table, &(csv_writer){scene, .path = output});
    uselocale(callers);
    return status;
}

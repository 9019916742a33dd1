#include "export/scene.h"

#include "base/text.h"
#include "lsystem/selection/tasks.h"
#include "mesh/triangulate.h"
#include "store/temporary_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void bale_add_scene_field(bale_scene *scene, const char *name, size_t width, bale_number_type type)
{
    scene->fields[scene->field_count++] = (bale_scene_field){name, width, scene->width, type};
    scene->width += width;
}

bale_bounds bale_window_of(const bale_scene *scene, const bale_export_options *options)
{
    bale_bounds window = options->has_window ? bale_bounds_from(options->window) : BALE_ALL_SPACE;
    bale_subtract3(window.low, scene->origin, window.low);
    bale_subtract3(window.high, scene->origin, window.high);
    return window;
}

typedef struct {
    size_t width;
    bale_bounds bounds;
} bounds_so_far;

static bale_status include_rows(void *context, const bale_rows *rows)
{
    bounds_so_far *found = context;
    for (const double *row = rows->numbers; row < rows->numbers + rows->count * found->width; row += found->width)
        if (isfinite(row[0] + row[1] + row[2]))
            bale_bounds_include(&found->bounds, row, row);
    return BALE_OK;
}

bale_status bale_find_scene_bounds(const bale_scene *scene, bale_bounds *bounds)
{
    bounds_so_far found = {scene->width, BALE_NO_BOUNDS};
    const bale_status status = scene->play(scene, (bale_row_reader){include_rows, &found});
    *bounds = found.bounds;
    return status;
}

const bale_scene_field *bale_scene_field_named(const bale_scene *scene, const char *name)
{
    for (size_t i = scene->field_count; i-- > 0;) /* a var hides what is built in */
        if (strcmp(scene->fields[i].name, name) == 0)
            return &scene->fields[i];
    return NULL;
}

static bale_h5_path part_name(const char *prefix, const bale_scene_field *field, size_t part)
{
    bale_h5_path name;
    const char ending[] = {'_', "wxyz"[part + (field->width < 4)], '\0'};
    snprintf(name.text, sizeof name.text, "%s%s%s", prefix, field->name, field->width > 1 ? ending : "");
    return name;
}

bale_h5_path bale_part_name(const bale_scene *scene, const bale_scene_field *field, size_t part)
{
    const bale_h5_path name = part_name("", field, part);
    bool is_taken = bale_has_name("x,y,z,cell", name.text);
    for (const bale_scene_field *earlier = scene->fields; earlier < field; earlier++)
        for (size_t k = 0; k < earlier->width; k++)
            is_taken |= strcmp(part_name("", earlier, k).text, name.text) == 0;
    return part_name(is_taken ? "var_" : "", field, part);
}

bale_status bale_check_export(const bale_export_options *options)
{
    if ((uint64_t)options->width > BALE_LONGEST_PICTURE_SIDE || (uint64_t)options->height > BALE_LONGEST_PICTURE_SIDE)
        return bale_fail(BALE_EARGUMENT, "a picture's sides must be from 1 to %d", BALE_LONGEST_PICTURE_SIDE);
    if (!isfinite(options->camera[0] + options->camera[1] + options->radius) || options->radius < 0)
        return bale_fail(BALE_EARGUMENT, "a picture's camera and radius must be finite, and the radius not negative");
    if (options->trails < 0 || (options->has_frame && options->trails))
        return bale_fail(BALE_EARGUMENT, "--trails takes a count of turtles, and no --frame");
    if (options->all_frames && (options->has_frame || options->trails))
        return bale_fail(BALE_EARGUMENT, "--all-frames takes no --frame or --trails");
    const double *range = options->color_range;
    if ((range[0] != 0 || range[1] != 0) &&
        !(range[0] < range[1] && isfinite(range[1] - range[0]) && (range[0] > 0 || !options->log)))
        return bale_fail(BALE_EARGUMENT, "--color-range must rise, and with --log it must start above 0");
    if (!bale_colormap_name(options->colormap))
        return bale_fail(BALE_EARGUMENT, "there is no colour map number %d", (int)options->colormap);
    return bale_make_selection(options->has_window ? options->window : NULL, options->detail,
                               &(bale_selection){.detail = 0});
}

void bale_add_swarm_fields(bale_scene *scene, const bale_plan *plan, bool has_trails)
{
    scene->precision = plan->store;
    scene->has_cells = has_trails;
    scene->stands_on_z = plan->field_count > 1; /* an IFS has no heading */
    scene->width = BALE_FIRST_FIELD_IN_ROW;
    bale_add_scene_field(scene, "id", 1, BALE_AS_DOUBLE);
    if (has_trails)
        bale_add_scene_field(scene, "time", 1, BALE_AS_DOUBLE);
    for (size_t i = 1; i < plan->field_count; i++)
        bale_add_scene_field(scene, plan->fields[i].name, (size_t)plan->fields[i].width, BALE_AS_REAL);
}

bale_status bale_choose_frame(const bale_export_options *options, int64_t frames, int64_t *frame)
{
    *frame = options->has_frame ? options->frame : -1;
    *frame += *frame < 0 ? frames : 0;
    if (*frame < 0 || *frame >= frames)
        return bale_fail(BALE_EARGUMENT, "there is no frame %" PRId64 ": they go from 0 to %" PRId64, options->frame,
                         frames - 1);
    return BALE_OK;
}

bale_status bale_cut_polygon(bale_polygon_cutter *cutter, const bale_scene *scene, const double *first_row,
                             size_t count)
{
    if (count > cutter->room) {
        free(cutter->corners);
        free(cutter->triangles);
        cutter->corners = reallocarray(NULL, count, sizeof *cutter->corners);
        cutter->triangles = reallocarray(NULL, count, sizeof *cutter->triangles);
        cutter->room = cutter->corners && cutter->triangles ? count : 0;
        if (cutter->room == 0)
            return bale_out_of_memory();
    }
    for (size_t i = 0; i < count; i++)
        memcpy(cutter->corners[i], first_row + i * scene->width, sizeof *cutter->corners);
    return bale_triangulate((const double(*)[3])cutter->corners, NULL, count, cutter->triangles);
}

bale_status bale_print_scene(FILE *out, const bale_scene *scene, const bale_export_options *options,
                             bale_scene_printer *print)
{
    const locale_t callers = uselocale(bale_c_locale());
    const bale_status status = print(out, scene, options);
    uselocale(callers);
    return status;
}

typedef struct {
    const bale_scene *scene;
    const bale_export_options *options;
    bale_scene_printer *print;
} print_job;

static bale_status run_print_job(FILE *out, void *context)
{
    const print_job *job = context;
    return bale_print_scene(out, job->scene, job->options, job->print);
}

#define DEFINE_WRITER(format) \
    bale_status bale_write_##format(const bale_scene *scene, const char *output, const bale_export_options *options) \
    { \
        return bale_write_stream(NULL, output, run_print_job, &(print_job){scene, options, bale_print_##format}); \
    }

DEFINE_WRITER(ply)
DEFINE_WRITER(glb)
DEFINE_WRITER(obj)
DEFINE_WRITER(swc)
DEFINE_WRITER(svg)

/* A scene is a run's points as rows of numbers. Its `play` hands them all to a reader, as often as it is called. Every
 * export reads a scene, and so serves every kind of run. */
#ifndef BALE_EXPORT_SCENE_H
#define BALE_EXPORT_SCENE_H

#include "store/vtk_layout.h"
#include "store/walls.h"

#include <bale/export.h>
#include <bale/file.h>
#include <stdio.h>
#include <string.h>

/* A row starts with its position, and the number of its cell: the line or polygon that it is a point of. */
enum { BALE_CELL_IN_ROW = 3, BALE_FIRST_FIELD_IN_ROW, BALE_ROWS_AT_ONCE = 1 << 15 };

typedef enum { BALE_DOTS, BALE_LINES, BALE_POLYGONS } bale_cell_kind;

/* How a field is best stored. */
typedef enum { BALE_AS_REAL, BALE_AS_INT32, BALE_AS_DOUBLE } bale_number_type;

typedef struct {
    const char *name;
    size_t width, at; /* in a row */
    bale_number_type type;
} bale_scene_field;

/* Polygons come whole, but a line may go on from the last call. So for lines, the row before `numbers` can be read too:
 * it has the last point so far. */
typedef struct {
    bale_cell_kind kind;
    size_t count;
    const double *numbers;
} bale_rows;

/* It is never called from two threads at once. */
typedef struct {
    bale_status (*take)(void *context, const bale_rows *rows);
    void *context;
} bale_row_reader;

typedef struct bale_scene bale_scene;

/* For a scene that is drawn on demand, and may be huge. */
typedef struct {
    /* Plays a few rows that have the extent of the whole, or fall short of it by no more than a length. */
    bale_status (*outline)(const bale_scene *scene, bale_row_reader reader, double *shortfall);
    /* Into parts. It may leave out what is smaller than the detail, and more if it would have over `most` points. It
     * sets the detail that it has taken, or 0. */
    bale_status (*divide)(const bale_scene *scene, double *detail, double most, size_t *count);
    bale_status (*play)(const bale_scene *scene, size_t part, bale_row_reader reader); /* on any thread */
} bale_scene_parts;

struct bale_scene {
    const char *name;
    bale_precision precision;
    bool is_fractal, has_cells, stands_on_z;
    size_t width, field_count;
    bale_scene_field fields[BALE_MAX_FIELDS + 2];
    bale_status (*play)(const bale_scene *scene, bale_row_reader reader);
    void *source;
    const bale_wall_shapes *walls; /* to draw with it, or NULL */

    /* The rest may be left out. */
    const bale_scene_parts *parts;
    double origin[3]; /* from which its rows give their positions */
    bool has_bounds;
    bale_bounds bounds;
    double mean_length;          /* of a segment, if it has bounds */
    int64_t frame_count, *frame; /* the one that it plays */
};

/* From the scene's origin; or all of space. */
bale_bounds bale_window_of(const bale_scene *scene, const bale_export_options *options);

void bale_add_scene_field(bale_scene *scene, const char *name, size_t width, bale_number_type type);

/* Of its finite points. */
bale_status bale_find_scene_bounds(const bale_scene *scene, bale_bounds *bounds);

/* NULL if it has none. */
const bale_scene_field *bale_scene_field_named(const bale_scene *scene, const char *name);

/* Such as heading_x. A var whose name another column has gets var_ before it. */
bale_h5_path bale_part_name(const bale_scene *scene, const bale_scene_field *field, size_t part);

static inline bool bale_starts_cell(const bale_scene *scene, const bale_rows *rows, size_t index)
{
    const double *cell = rows->numbers + index * scene->width + BALE_CELL_IN_ROW;
    return (index == 0 && rows->kind != BALE_LINES) || *cell != *(cell - scene->width);
}

/* Of the polygon that starts at that row. */
static inline size_t bale_count_vertices(const bale_scene *scene, const bale_rows *rows, size_t start)
{
    size_t count = 1;
    while (start + count < rows->count && !bale_starts_cell(scene, rows, start + count))
        count++;
    return count;
}

/* Where a fractal's rows have their radius, or 0. */
static inline size_t bale_radius_in_row(const bale_scene *scene)
{
    const bale_scene_field *field = scene->is_fractal ? bale_scene_field_named(scene, "radius") : NULL;
    return field ? field->at : 0;
}

/* A polygon of one vertex is a sphere, if it has a radius. */
static inline bool bale_is_sphere(const bale_scene *scene, const bale_rows *rows, size_t index)
{
    return rows->kind == BALE_POLYGONS && bale_starts_cell(scene, rows, index) &&
           (index + 1 == rows->count || bale_starts_cell(scene, rows, index + 1));
}

/* Cuts the polygons among some rows into triangles, one polygon after another. Start with zeros, and free both arrays.
 */
typedef struct {
    double (*corners)[3];
    uint32_t (*triangles)[3];
    size_t room;
} bale_polygon_cutter;

bale_status bale_cut_polygon(bale_polygon_cutter *cutter, const bale_scene *scene, const double *first_row,
                             size_t count);

/* The caller checks the stream. */
typedef bale_status bale_scene_printer(FILE *out, const bale_scene *scene, const bale_export_options *options);

/* The first has lines as edges, unless the options ask for tubes. */
bale_scene_printer bale_print_ply, bale_print_ply_mesh, bale_print_glb, bale_print_obj, bale_print_swc, bale_print_svg;

/* With numbers as in the C locale. */
bale_status bale_print_scene(FILE *out, const bale_scene *scene, const bale_export_options *options,
                             bale_scene_printer *print);

typedef bale_status bale_scene_writer(const bale_scene *scene, const char *output, const bale_export_options *options);

bale_scene_writer bale_write_picture, bale_write_ply, bale_write_glb, bale_write_obj, bale_write_swc, bale_write_rows,
    bale_write_trails, bale_write_svg;

/* It writes no file, but fills the bale_measurement that is the options' context. */
bale_scene_writer bale_measure_scene;

static inline bale_export_options bale_options_to_measure(const bale_export_options *options,
                                                          bale_measurement *measurement)
{
    bale_export_options own = options ? *options : (bale_export_options){0};
    own.context = measurement;
    own.warn = NULL;
    return own;
}

/* Gives a scene the fields of a swarm's plan. It has an `id`, and for trails a `time`. */
void bale_add_swarm_fields(bale_scene *scene, const bale_plan *plan, bool has_trails);

/* Puts row `index` of the plan's fields into such a scene's row. */
void bale_fill_swarm_row(const bale_scene *scene, const bale_plan *plan, const void *const *fields, size_t index,
                         double *row);

/* The frame that the options ask for. */
bale_status bale_choose_frame(const bale_export_options *options, int64_t frames, int64_t *frame);

#define bale_refuse_frames() \
    bale_fail(BALE_EARGUMENT, "--frame and --trails are only for a swarm, and --frame for a run with --growth")

/* These find the mistakes that show before there are any points. */
bale_status bale_check_export(const bale_export_options *options);
bale_status bale_check_swarm_picture(const bale_plan *plan, const bale_export_options *options);
bale_status bale_check_fractal_color(const char *color, bool is_ifs);

#endif

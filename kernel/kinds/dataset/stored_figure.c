/* A stored sample as a figure, and as a scene. */
#include "kinds/dataset/export.h"

#include <stdlib.h>

const void *bale_read_exactly(bale_stored_dataset *stored, const char *name, uint64_t place, size_t count,
                              size_t item_size)
{
    const bale_array_info *array = bale_stored_array(stored, name);
    const bale_request found = array ? bale_read_array(stored, array, place) : (bale_request){0};
    const bool fits = array && array->item_size == item_size && found.size == count * item_size;
    return bale_h5_require(&stored->h5, fits, name) ? found.array : NULL;
}

static bale_status read_cells(bale_stored_dataset *stored, uint64_t place, bale_figure *figure)
{
    const size_t cells = figure->cell_count;
    const size_t real_size = bale_real_size(figure->precision);
    const bale_drawing *arrays = &figure->arrays;
    const void *radius = bale_read_exactly(stored, "geometry/radius", place, figure->point_count, real_size);
    const int32_t *starts = bale_read_exactly(stored, "geometry/starts", place, cells, sizeof *starts);
    const int32_t *parent = bale_read_exactly(stored, "geometry/parent", place, cells, sizeof *parent);
    const int32_t *depth = bale_read_exactly(stored, "geometry/depth", place, cells, sizeof *depth);
    const int32_t *color = bale_read_exactly(stored, "geometry/color", place, cells, sizeof *color);
    const uint8_t *closed = bale_read_exactly(stored, "geometry/closed", place, cells, sizeof *closed);
    if (!radius || !starts || !parent || !depth || !color || !closed)
        return stored->h5.status;
    memcpy(arrays->radius, radius, figure->point_count * real_size);
    memcpy(arrays->depth, depth, cells * sizeof *depth);
    memcpy(arrays->color, color, cells * sizeof *color);
    for (figure->line_count = 0; figure->line_count < cells && !closed[figure->line_count];)
        figure->line_count++;
    bool is_whole = *starts == 0;
    for (size_t i = 0; i < cells; i++) {
        const int64_t end = i + 1 < cells ? starts[i + 1] : (int64_t)figure->point_count;
        is_whole &= end - starts[i] >= (i < figure->line_count ? 2 : 0) && parent[i] < (int64_t)figure->line_count;
        arrays->starts[i] = starts[i];
        arrays->parent[i] = parent[i];
    }
    bale_h5_require(&stored->h5, is_whole, "geometry");
    return stored->h5.status;
}

bale_status bale_read_figure(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                             bale_figure *figure)
{
    const bale_array_info *starts = form->length == BALE_FIXED ? NULL : bale_stored_array(stored, "geometry/starts");
    const bale_request points = bale_read_array(stored, form, place);
    *figure = (bale_figure){BALE_BACKEND_PORTABLE, form->item_size == sizeof(double) ? BALE_F64 : BALE_F32,
                            .point_count = points.size / (3 * form->item_size)};
    if (starts)
        figure->cell_count = bale_read_array(stored, starts, place).size / sizeof(int32_t);
    else if (form->rank == 3 && form->shape[1] > 1)
        figure->line_count = figure->cell_count = form->shape[0];
    BALE_TRY(stored->h5.status);
    BALE_TRY(bale_figure_allocate(figure));
    memcpy(figure->arrays.points, points.array, points.size);
    for (size_t i = 0; i < figure->line_count; i++)
        figure->arrays.starts[i] = (int64_t)(i * form->shape[1]);
    BALE_TRY(starts && figure->cell_count > 0 ? read_cells(stored, place, figure) : BALE_OK);
    bale_h5_require(&stored->h5, bale_find_bounds(figure), form->name);
    return stored->h5.status;
}

bale_status bale_read_grid(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                           bale_voxel_grid *grid)
{
    *grid = (bale_voxel_grid){.size = {form->shape[2], form->shape[1], form->shape[0]}};
    const double *origin = bale_read_exactly(stored, "origin", place, 3, sizeof *origin);
    const double *spacing = bale_read_exactly(stored, "spacing", place, 3, sizeof *spacing);
    for (size_t k = 0; origin && spacing && k < 3; k++) {
        grid->origin[k] = origin[k];
        grid->spacing[k] = spacing[k];
    }
    return stored->h5.status;
}

typedef struct {
    bale_figure figure;
    double *rows; /* after one spare, which comes before the first line */
} figure_rows;

static bale_status play(const bale_scene *scene, bale_row_reader reader)
{
    const figure_rows *source = scene->source;
    const bale_figure *figure = &source->figure;
    const size_t of_lines = figure->line_count ? bale_cell_end(figure, figure->line_count - 1) : 0;
    const bale_rows rows[] = {{BALE_LINES, of_lines, source->rows + scene->width},
                              {figure->cell_count ? BALE_POLYGONS : BALE_DOTS, figure->point_count - of_lines,
                               source->rows + (1 + of_lines) * scene->width}};
    for (size_t i = 0; i < BALE_COUNT_OF(rows); i++)
        BALE_TRY(rows[i].count > 0 ? reader.take(reader.context, &rows[i]) : BALE_OK);
    return BALE_OK;
}

/* Returns the field to colour it by. */
static const char *fill_cells(const bale_figure *figure, size_t width, double *row)
{
    const bale_drawing *arrays = &figure->arrays;
    bool has_colors = false;
    bool has_branches = false;
    for (size_t cell = 0, point = 0; cell < figure->cell_count; cell++) {
        has_colors |= arrays->color[cell] != *arrays->color;
        has_branches |= arrays->depth[cell] > 0;
        for (; point < bale_cell_end(figure, cell); point++, row += width) {
            const double index = cell < figure->line_count ? (double)(point - cell) : 0;
            const double numbers[] = {(double)cell, index, bale_figure_radius(figure, point), arrays->depth[cell],
                                      arrays->color[cell]};
            memcpy(row + BALE_CELL_IN_ROW, numbers, sizeof numbers);
        }
    }
    return has_colors ? "color" : has_branches ? "depth" : "index";
}

static void fill_surface(const bale_stored_sample *sample, const bale_figure *figure, size_t width, double *row)
{
    const size_t count = figure->point_count;
    const void *normals =
        bale_read_exactly(sample->stored, "normals", sample->place, 3 * count, bale_real_size(figure->precision));
    const uint8_t *parts = bale_read_exactly(sample->stored, "point_part", sample->place, count, sizeof *parts);
    const int32_t *cells = bale_read_exactly(sample->stored, "point_cell", sample->place, count, sizeof *cells);
    for (size_t i = 0; normals && parts && cells && i < count; i++, row += width) {
        for (size_t k = 0; k < 3; k++)
            row[BALE_FIRST_FIELD_IN_ROW + k] = bale_real_get(normals, figure->precision, 3 * i + k);
        row[BALE_FIRST_FIELD_IN_ROW + 3] = parts[i];
        row[BALE_FIRST_FIELD_IN_ROW + 4] = cells[i];
    }
}

static bale_status make_scene(const bale_stored_sample *sample, figure_rows *source, bale_scene *scene,
                              const char **color)
{
    static const bale_scene_field of_cells[] = {{"index", .type = BALE_AS_DOUBLE},
                                                {"radius", .type = BALE_AS_REAL},
                                                {"depth", .type = BALE_AS_INT32},
                                                {"color", .type = BALE_AS_INT32},
                                                {0}};
    static const bale_scene_field of_surface[] = {
        {"nx", .type = BALE_AS_REAL},          {"ny", .type = BALE_AS_REAL},          {"nz", .type = BALE_AS_REAL},
        {"point_part", .type = BALE_AS_INT32}, {"point_cell", .type = BALE_AS_INT32}, {0}};
    bale_stored_dataset *stored = sample->stored;
    const bale_figure *figure = &source->figure;
    BALE_TRY(bale_read_figure(stored, sample->form, sample->place, &source->figure));
    const bool has_cells = figure->cell_count > 0;
    const bool is_surface = strcmp(sample->form->name, "points") == 0 && bale_stored_array(stored, "normals");
    *scene = (bale_scene){stored->h5.path,         figure->precision,       has_cells,    has_cells,
                          sample->form->rank == 3, BALE_FIRST_FIELD_IN_ROW, .play = play, .source = source};
    for (const bale_scene_field *field = has_cells ? of_cells : of_surface; (has_cells || is_surface) && field->name;
         field++)
        bale_add_scene_field(scene, field->name, 1, field->type);
    if (!(source->rows = calloc(figure->point_count + 1, scene->width * sizeof *source->rows)))
        return bale_out_of_memory();
    double *first = source->rows + scene->width;
    source->rows[BALE_CELL_IN_ROW] = -1;
    for (size_t i = 0; i < figure->point_count; i++)
        bale_figure_point(figure, i, first + i * scene->width);
    *color = has_cells ? fill_cells(figure, scene->width, first) : is_surface ? "point_part" : "distance";
    if (is_surface)
        fill_surface(sample, figure, scene->width, first);
    return stored->h5.status;
}

bale_status bale_with_sample_scene(const bale_stored_sample *sample,
                                   bale_status (*use)(void *context, const bale_scene *scene,
                                                      const bale_export_options *options),
                                   void *context)
{
    figure_rows source = {.rows = NULL};
    bale_scene scene;
    bale_export_options options = *sample->drawing;
    bale_status status = make_scene(sample, &source, &scene, options.color ? &(const char *){NULL} : &options.color);
    if (status == BALE_OK)
        status = use(context, &scene, &options);
    bale_figure_free(&source.figure);
    free(source.rows);
    return status;
}

/* A fractal's drawing as arrays, from its grammar or from its file; and a density's volume. */
#include "python/module.h"

#include "kinds/lsystem/file.h"
#include "kinds/lsystem/kind.h"
#include "store/provenance.h"

typedef struct {
    py_call call;
    PyObject *dict;
    bale_drawing arrays;
    bool *is_polygon; /* by cell */
    size_t real_size;
} drawing;

static size_t row_size(const drawing *d, bale_array which)
{
    const bale_array_type *type = &bale_array_types[which];
    return type->width * (type->item_size ? type->item_size : d->real_size);
}

static bale_status take_piece(void *context, const bale_piece *piece)
{
    const drawing *d = context;
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++) {
        const bool is_by_cell = bale_array_types[which].is_by_cell;
        char *all = bale_array_in(&d->arrays, which);
        const size_t size = (is_by_cell ? piece->cell_count : piece->point_count) * row_size(d, which);
        if (all && size > 0)
            memcpy(all + (is_by_cell ? piece->first_cell : piece->first_point) * row_size(d, which),
                   bale_array_in(&piece->arrays, which), size);
    }
    memset(d->is_polygon + piece->first_cell, piece->polygons, piece->cell_count);
    return bale_check_interrupt();
}

static bale_status allocate(drawing *d, const bool has[BALE_ARRAY_COUNT], uint64_t points, uint64_t cells,
                            bale_precision precision)
{
    d->real_size = bale_real_size(precision);
    double bytes = 0;
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++)
        bytes +=
            has[which] ? (double)(bale_array_types[which].is_by_cell ? cells : points) * (double)row_size(d, which) : 0;
    BALE_TRY(py_check_room(bytes, "take a part of it with 'window' or 'detail', or a smaller depth"));
    py_enter(&d->call);
    for (bale_array which = 0; which <= BALE_ARRAY_LINE_OFFSETS; which++) {
        const bale_array_type *type = &bale_array_types[which];
        if (has[which])
            bale_set_array(&d->arrays, which,
                           py_add_array(d->dict, *type->name ? type->name : "starts", type->item_size ? 'i' : 'f',
                                        row_size(d, which) / type->width,
                                        (size_t[]){type->is_by_cell ? cells : points, type->width},
                                        type->width > 1 ? 2 : 1));
    }
    d->is_polygon = py_add_array(d->dict, "is_polygon", 'b', 1, &(size_t){cells}, 1);
    return py_leave(&d->call);
}

static bale_status draw(drawing *d, const bale_fractal *fractal, const bale_run_options *run)
{
    const bale_fractal_plan *plan = bale_fractal_plan_of(fractal);
    bale_fractal_sink sink = {d, .take = take_piece};
    for (size_t i = 0; i < run->field_count; i++) {
        sink.index |= strcmp(run->fields[i], "index") == 0;
        sink.parent |= strcmp(run->fields[i], "parent") == 0;
    }
    bool has[BALE_ARRAY_COUNT] = {[BALE_ARRAY_LINE_OFFSETS] = true};
    for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++)
        has[which] = bale_draws_array(plan, &sink, which);
    BALE_TRY(allocate(d, has, plan->points, plan->lines + plan->polygons, plan->precision));
    return bale_fractal_draw(fractal, &sink);
}

static bale_status load_and_draw(drawing *d, const bale_options *given)
{
    bale_fractal_options options = bale_fractal_options_of(given);
    bale_take_selection(&options, given);
    bale_grammar *grammar = NULL;
    bale_fractal *fractal = NULL;
    bale_status status = bale_load_grammar(given, &grammar);
    status = status == BALE_OK ? bale_fractal_create(grammar, &options, &fractal) : status;
    status = status == BALE_OK ? draw(d, fractal, &given->run) : status;
    bale_fractal_free(fractal);
    bale_grammar_free(grammar);
    return status;
}

/* (request) gives a dict of arrays. */
PyObject *py_draw(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O", &source))
        return NULL;
    py_request request;
    drawing d = {.dict = PyDict_New()};
    bool is_drawn = py_read_request(source, &request) && d.dict;
    if (is_drawn) {
        py_begin(&d.call, Py_None);
        is_drawn = py_end(&d.call, load_and_draw(&d, &request.options));
    }
    py_free_request(&request);
    if (!is_drawn)
        Py_CLEAR(d.dict);
    return d.dict;
}

/* Of a growth, all its steps would lie on each other. */
static bale_status replay(const char *path, const bale_file_info *info, void *context)
{
    drawing *d = context;
    BALE_TRY(bale_check_finished(path, info));
    if (info->growth)
        return bale_fail(BALE_EARGUMENT, "%s holds every depth of a growth; bale.Fractal draws one", path);
    bool has[BALE_ARRAY_COUNT] = {[BALE_ARRAY_LINE_OFFSETS] = true};
    for (bale_array which = 0; which < BALE_ARRAY_LINE_OFFSETS; which++)
        has[which] = bale_layout_of(info, which).is_stored;
    bale_h5 h5;
    bale_division division = {0};
    bale_open_fractal(&h5, path, info, &division);
    bale_status status = h5.status;
    status = status == BALE_OK ? allocate(d, has, bale_rows_of(&division, BALE_ARRAY_POINTS),
                                          bale_rows_of(&division, BALE_ARRAY_DEPTH), info->precision)
                               : status;
    status = status == BALE_OK ? bale_replay_fractal(&h5, info, &division, &(bale_fractal_sink){d, .take = take_piece})
                               : status;
    bale_division_free(&division);
    return bale_h5_close_after(&h5, status);
}

static bale_status read_volume(const char *path, const bale_file_info *info, void *context)
{
    drawing *d = context;
    BALE_TRY(bale_check_finished(path, info));
    const size_t shape[] = {(size_t)info->voxels[2], (size_t)info->voxels[1], (size_t)info->voxels[0]};
    BALE_TRY(py_check_room((double)shape[0] * (double)shape[1] * (double)shape[2] * sizeof(double),
                           "h5py can read a part of it"));
    py_enter(&d->call);
    void *values = py_add_array(d->dict, "values", info->points ? 'i' : 'f', sizeof(double), shape, 3);
    BALE_TRY(py_leave(&d->call));
    bale_h5 h5;
    if (bale_h5_open(&h5, path) == BALE_OK)
        bale_h5_get_array(&h5, bale_h5_join("/VTKHDF/PointData", info->points ? "count" : "length").text,
                          info->points ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE, shape[0] * shape[1] * shape[2], values);
    return bale_h5_close(&h5);
}

static PyObject *read_arrays(PyObject *arguments, bale_file_kind kind, py_file_reader *read)
{
    py_file file;
    if (!PyArg_ParseTuple(arguments, "(ys)", &file.path, &file.digest))
        return NULL;
    drawing d = {.dict = PyDict_New()};
    if (d.dict && !py_read_file(&d.call, file, kind, read, &d))
        Py_CLEAR(d.dict);
    return d.dict;
}

/* (file) gives a dict of arrays. */
PyObject *py_read_drawing(PyObject *module, PyObject *arguments)
{
    return (void)module, read_arrays(arguments, BALE_FRACTAL_FILE, replay);
}
PyObject *py_read_density(PyObject *module, PyObject *arguments)
{
    return (void)module, read_arrays(arguments, BALE_DENSITY_FILE, read_volume);
}

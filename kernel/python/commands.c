/* A request is (words, text, tables, grids, meshes, starts), as bale/_requests.py makes it. */
#include "python/module.h"

#include "cli/commands.h"

static void *allocate(py_request *request, size_t count, size_t size)
{
    void **blocks = bale_grow((void *)request->blocks, request->block_count, sizeof *blocks);
    request->blocks = blocks ? blocks : request->blocks;
    void *block = blocks ? calloc(count + 1, size) : NULL;
    if (!block)
        return PyErr_NoMemory();
    return request->blocks[request->block_count++] = block;
}

/* (name, ((name, column), ...)) */
static bool read_table(py_request *request, PyObject *source, bale_table *table)
{
    PyObject *list = NULL;
    if (!table || !PyArg_ParseTuple(source, "sO!", &table->name, &PyTuple_Type, &list))
        return false;
    table->column_count = (size_t)PyTuple_GET_SIZE(list);
    bale_table_column *columns = allocate(request, table->column_count, sizeof *columns);
    table->columns = columns;
    for (size_t i = 0; columns && i < table->column_count; i++) {
        PyObject *values = NULL;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(list, i), "sO", &columns[i].name, &values) ||
            !(columns[i].values = py_items(values, sizeof(double), &table->rows)))
            return false;
    }
    return columns != NULL;
}

static bool read_table_data(py_request *request, PyObject *source, bale_model_data *data)
{
    bale_table *table = allocate(request, 1, sizeof *table);
    if (!read_table(request, source, table))
        return false;
    *data = (bale_model_data){table->name, .table = table};
    return true;
}

/* (name, components, coordinates, starts_with_time) */
static bool read_grid(py_request *request, PyObject *source, bale_model_data *data)
{
    bale_grid *grid = allocate(request, 1, sizeof *grid);
    PyObject *components = NULL;
    PyObject *coordinates = NULL;
    int has_time = 0;
    if (!grid || !PyArg_ParseTuple(source, "sO!O!p", &data->name, &PyTuple_Type, &components, &PyTuple_Type,
                                   &coordinates, &has_time))
        return false;
    data->grid = grid;
    grid->starts_with_time = has_time;
    grid->rank = (int)PyTuple_GET_SIZE(coordinates);
    for (int k = 0; k < BALE_MIN(grid->rank, 4); k++)
        if (!(grid->coordinates[k] = py_items(PyTuple_GET_ITEM(coordinates, k), sizeof(double), &grid->shape[k])))
            return false;
    for (Py_ssize_t k = 0; k < BALE_MIN(PyTuple_GET_SIZE(components), 3); k++)
        if (!(grid->components[k] = py_items(PyTuple_GET_ITEM(components, k), sizeof(double), &(size_t){0})))
            return false;
    return true;
}

/* (name, vertices, triangles) */
static bool read_mesh(py_request *request, PyObject *source, bale_model_data *data)
{
    bale_mesh *mesh = allocate(request, 1, sizeof *mesh);
    PyObject *vertices = NULL;
    PyObject *triangles = NULL;
    data->mesh = mesh;
    return mesh && PyArg_ParseTuple(source, "sOO", &data->name, &vertices, &triangles) &&
           (mesh->vertices = py_items(vertices, 3 * sizeof(double), &mesh->vertex_count)) &&
           (mesh->triangles = py_items(triangles, 3 * sizeof(uint32_t), &mesh->triangle_count));
}

static bool read_data(py_request *request, PyObject *const lists[3])
{
    bool (*const readers[])(py_request *, PyObject *, bale_model_data *) = {read_table_data, read_grid, read_mesh};
    const Py_ssize_t count = PyTuple_GET_SIZE(lists[0]) + PyTuple_GET_SIZE(lists[1]) + PyTuple_GET_SIZE(lists[2]);
    bale_model_data *data = allocate(request, (size_t)count, sizeof *data);
    request->options.data = data;
    for (size_t kind = 0; data && kind < 3; kind++)
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(lists[kind]); i++)
            if (!readers[kind](request, PyTuple_GET_ITEM(lists[kind], i), &data[request->options.data_count++]))
                return false;
    return data != NULL;
}

bool py_read_request(PyObject *source, py_request *request)
{
    *request = (py_request){.source = Py_NewRef(source)};
    PyObject *words = NULL;
    PyObject *lists[3];
    PyObject *starts = NULL;
    const char *text = NULL;
    if (!PyArg_ParseTuple(source, "O!zO!O!O!O", &PyTuple_Type, &words, &text, &PyTuple_Type, &lists[0], &PyTuple_Type,
                          &lists[1], &PyTuple_Type, &lists[2], &starts))
        return false;
    char **argv = allocate(request, (size_t)PyTuple_GET_SIZE(words), sizeof *argv);
    for (Py_ssize_t i = 0; argv && i < PyTuple_GET_SIZE(words); i++)
        if (PyBytes_AsStringAndSize(PyTuple_GET_ITEM(words, i), &argv[i], NULL) != 0)
            return false;
    if (!argv || !py_check(cli_parse((int)PyTuple_GET_SIZE(words), argv, &request->options)))
        return false;
    if (cli_only_asks(&request->options))
        return py_check(bale_fail(BALE_EARGUMENT, "help, version and completion are only for the command line"));
    request->options.text = text;
    request->options.run.swarm.starts = starts == Py_None ? NULL : &request->starts;
    return read_data(request, lists) && (starts == Py_None || read_table(request, starts, &request->starts));
}

void py_free_request(py_request *request)
{
    bale_options_free(&request->options);
    while (request->block_count > 0)
        free(request->blocks[--request->block_count]);
    free((void *)request->blocks);
    Py_XDECREF(request->source);
}

bale_status py_load_model(py_call *call, const py_request *request, bale_model **model)
{
    if (request->options.kind != BALE_OF_SWARM)
        return bale_fail(BALE_EARGUMENT, "%s is not a swarm's model%s", request->options.input,
                         request->options.kind == BALE_OF_GRAMMAR ? "; bale.Fractal draws an L-system" : "");
    BALE_TRY(bale_load_model(&request->options, model));
    for (size_t i = 0; bale_model_warning(*model, i); i++)
        py_warn(call, bale_model_warning(*model, i));
    return BALE_OK;
}

static bool is_asked_to_stop(void *console) { return py_should_stop(((bale_console *)console)->owner); }

static bale_status run_command(py_call *call, bale_options *options, char **report)
{
    size_t length = 0;
    FILE *out = open_memstream(report, &length);
    if (!out)
        return bale_out_of_memory();
    bale_console console;
    options->quiet = true;
    cli_open_console(&console, options, out, NULL);
    console.should_stop = is_asked_to_stop;
    console.warn = py_warn;
    console.progress = py_show_progress;
    console.owner = call;
    const bale_status status = cli_run_command(options, &console);
    return bale_close_stream(out) || status != BALE_OK ? status : bale_out_of_memory();
}

/* (request, progress) gives what the command prints. */
PyObject *py_command(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *source = NULL;
    PyObject *progress = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &source, &progress))
        return NULL;
    py_request request;
    PyObject *result = NULL;
    char *report = NULL;
    if (py_read_request(source, &request)) {
        py_call call;
        py_begin(&call, progress);
        if (py_end(&call, run_command(&call, &request.options, &report)))
            result = PyUnicode_DecodeUTF8(report, (Py_ssize_t)strlen(report), "replace");
    }
    free(report);
    py_free_request(&request);
    return result;
}

/* For each name: how its value is written, or None for a flag; and whether it shapes a dataset's samples. */
PyObject *py_options(PyObject *module, PyObject *arguments)
{
    (void)module, (void)arguments;
    PyObject *options = PyDict_New();
    for (const bale_option *option = bale_option_table; options && option->name; option++)
        if (!py_put(options, option->name, Py_BuildValue("zN", option->value, PyBool_FromLong(option->samples))))
            Py_CLEAR(options);
    return options;
}

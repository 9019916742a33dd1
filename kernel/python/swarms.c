/* A swarm that Python steps. Each function takes its capsule first. The package lets only one thread use it. */
#include "python/module.h"

#include "geom/columns.h"

typedef struct {
    bale_model *model;
    bale_swarm *swarm;
} swarm_handle;

static void free_handle(swarm_handle *handle)
{
    if (!handle)
        return;
    bale_swarm_free(handle->swarm);
    bale_model_free(handle->model);
    free(handle);
}

static void free_capsule(PyObject *capsule) { free_handle(PyCapsule_GetPointer(capsule, "swarm")); }

static int to_handle(PyObject *capsule, void *handle)
{
    const swarm_handle *own = PyCapsule_GetPointer(capsule, "swarm");
    if (own)
        *(swarm_handle *)handle = *own;
    return own != NULL;
}

static bale_status create(py_call *call, const py_request *request, swarm_handle *handle)
{
    bale_swarm_options options = request->options.run.swarm;
    for (size_t i = 0; i < request->options.run.field_count; i++) {
        options.keep_travelled |= strcmp(request->options.run.fields[i], "travelled") == 0;
        options.keep_unwrapped |= strcmp(request->options.run.fields[i], "unwrapped") == 0;
    }
    BALE_TRY(handle ? py_load_model(call, request, &handle->model) : bale_out_of_memory());
    return bale_swarm_create(handle->model, &options, &handle->swarm);
}

/* (request) */
PyObject *py_new_swarm(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O", &source))
        return NULL;
    py_request request;
    PyObject *capsule = NULL;
    swarm_handle *handle = calloc(1, sizeof *handle);
    if (py_read_request(source, &request)) {
        py_call call;
        py_begin(&call, Py_None);
        if (py_end(&call, create(&call, &request, handle)))
            capsule = PyCapsule_New(handle, "swarm", free_capsule);
    }
    if (!capsule)
        free_handle(handle);
    py_free_request(&request);
    return capsule;
}

typedef struct {
    py_call call;
    const bale_swarm *swarm;
    int64_t first, steps;
} stepping;

static bool report_and_ask(void *context)
{
    stepping *s = context;
    py_show_progress(&s->call, (double)(bale_swarm_steps_done(s->swarm) - s->first), (double)s->steps);
    return py_should_stop(&s->call);
}

/* (swarm, steps, progress) */
PyObject *py_step_swarm(PyObject *module, PyObject *arguments)
{
    (void)module;
    swarm_handle handle;
    long long steps = 0;
    PyObject *progress = NULL;
    if (!PyArg_ParseTuple(arguments, "O&LO", to_handle, &handle, &steps, &progress))
        return NULL;
    stepping s = {.swarm = handle.swarm, bale_swarm_steps_done(handle.swarm), steps};
    py_begin(&s.call, progress);
    const bale_status status = bale_swarm_step_until(handle.swarm, steps, report_and_ask, &s);
    if (status == BALE_OK)
        py_show_progress(&s.call, (double)steps, (double)steps);
    return py_end(&s.call, status) ? Py_NewRef(Py_None) : NULL;
}

/* (swarm, request) */
static PyObject *apply_request(PyObject *arguments, bale_status (*apply)(bale_swarm *, const bale_run_options *))
{
    swarm_handle handle;
    PyObject *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O", to_handle, &handle, &source))
        return NULL;
    py_request request;
    bool is_done = py_read_request(source, &request);
    if (is_done) {
        py_call call;
        py_begin(&call, Py_None);
        is_done = py_end(&call, apply(handle.swarm, &request.options.run));
    }
    py_free_request(&request);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static bale_status set_params(bale_swarm *swarm, const bale_run_options *run)
{
    return bale_swarm_set(swarm, run->swarm.parameters, run->swarm.parameter_count);
}

PyObject *py_set_swarm(PyObject *module, PyObject *arguments)
{
    return (void)module, apply_request(arguments, set_params);
}

/* Gives its size, its steps so far, its params' values and its fields' widths. */
PyObject *py_describe_swarm(PyObject *module, PyObject *arguments)
{
    (void)module;
    swarm_handle handle;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &handle))
        return NULL;
    PyObject *parameters = PyDict_New();
    PyObject *fields = PyDict_New();
    bale_field field;
    for (size_t i = 0; parameters && (field = bale_model_parameter(handle.model, i)).name; i++) {
        bale_parameter p = {0};
        if (!py_check(bale_swarm_get(handle.swarm, field.name, &p)) ||
            !py_put(parameters, field.name,
                    Py_BuildValue(p.width > 1 ? "ddd" : "d", p.value[0], p.value[1], p.value[2])))
            Py_CLEAR(parameters);
    }
    for (size_t i = 0; parameters && fields && (field = bale_model_field(handle.model, i)).name; i++)
        if (bale_swarm_read(handle.swarm, field.name, 0, 0, &(double){0}) == BALE_OK &&
            !py_put(fields, field.name, PyLong_FromLong(field.width)))
            Py_CLEAR(fields);
    return Py_BuildValue("nLNN", (Py_ssize_t)bale_swarm_size(handle.swarm),
                         (long long)bale_swarm_steps_done(handle.swarm), parameters, fields);
}

/* (swarm, field) gives the address, shape, strides and item size of its columns, or None if it has none. */
PyObject *py_view_swarm(PyObject *module, PyObject *arguments)
{
    (void)module;
    swarm_handle handle;
    const char *field = NULL;
    bale_vectors columns;
    if (!PyArg_ParseTuple(arguments, "O&s", to_handle, &handle, &field))
        return NULL;
    const bale_status status = bale_swarm_view(handle.swarm, field, &columns);
    if (status == BALE_EUNSUPPORTED || !py_check(status))
        return status == BALE_EUNSUPPORTED ? Py_NewRef(Py_None) : NULL;
    const Py_ssize_t rows = (Py_ssize_t)bale_swarm_size(handle.swarm);
    const Py_ssize_t size = bale_stride_of(&columns.x);
    PyObject *address = PyLong_FromVoidPtr((void *)columns.x.column);
    if (!columns.y.kind)
        return Py_BuildValue("N(n)(n)n", address, rows, size, size);
    return Py_BuildValue("N(ni)(nn)n", address, rows, 3, size, bale_row_of(&columns.y, 0) - bale_row_of(&columns.x, 0),
                         size);
}

static PyObject *copy_field(PyObject *arguments, bool is_written)
{
    swarm_handle handle;
    const char *field = NULL;
    PyObject *array = NULL;
    size_t count = 0;
    double *rows = PyArg_ParseTuple(arguments, "O&sO", to_handle, &handle, &field, &array)
                       ? (double *)py_items(array, sizeof(double), &count)
                       : NULL;
    if (!rows)
        return NULL;
    count /= (size_t)BALE_MAX(bale_swarm_field_width(handle.swarm, field), 1);
    py_call call;
    py_begin(&call, Py_None);
    return py_end(&call, is_written ? bale_swarm_write(handle.swarm, field, 0, count, rows)
                                    : bale_swarm_read(handle.swarm, field, 0, count, rows))
               ? Py_NewRef(Py_None)
               : NULL;
}

/* (swarm, field, packed doubles) */
PyObject *py_read_swarm(PyObject *module, PyObject *arguments) { return (void)module, copy_field(arguments, false); }
PyObject *py_write_swarm(PyObject *module, PyObject *arguments) { return (void)module, copy_field(arguments, true); }

PyObject *py_swarm_statistics(PyObject *module, PyObject *arguments)
{
    (void)module;
    swarm_handle handle;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &handle))
        return NULL;
    const bale_statistic *statistics = NULL;
    size_t count = 0;
    py_call call;
    py_begin(&call, Py_None);
    bale_swap_interrupt(NULL); /* it would leave the swarm unable to go on */
    return py_end(&call, bale_swarm_statistics(handle.swarm, &statistics, &count)) ? py_statistics(statistics, count)
                                                                                   : NULL;
}

static bale_status save_frame(bale_swarm *swarm, const bale_run_options *run)
{
    bale_swap_interrupt(NULL); /* likewise */
    return bale_swarm_save(swarm, run->output, run->fields, run->field_count, run->force);
}

PyObject *py_save_swarm(PyObject *module, PyObject *arguments)
{
    return (void)module, apply_request(arguments, save_frame);
}

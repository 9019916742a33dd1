/* Fused kernels. */
#include "python/module.h"

#include "swarm/kernel/variant.h"

enum { MOST_AMBIGUOUS = 8 };

typedef struct {
    bale_kernel *kernel;
    bool has_warned;
} kernel_handle;

static void free_handle(kernel_handle *handle)
{
    bale_kernel_free(handle->kernel);
    free(handle);
}

static void free_capsule(PyObject *capsule) { free_handle(PyCapsule_GetPointer(capsule, "kernel")); }

/* (text, native) */
PyObject *py_new_kernel(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *text = NULL;
    int native = 0;
    if (!PyArg_ParseTuple(arguments, "si", &text, &native))
        return NULL;
    kernel_handle *handle = calloc(1, sizeof *handle);
    if (!handle)
        return PyErr_NoMemory();
    PyObject *capsule = py_check(bale_kernel_create(text, "<kernel>", (bale_native)native, &handle->kernel))
                            ? PyCapsule_New(handle, "kernel", free_capsule)
                            : NULL;
    if (!capsule)
        free_handle(handle);
    return capsule;
}

static bool has_three_numbers(const py_array *array) { return array->rows == 3 && !array->value.y.kind; }

static void take_as_vector(py_array *array)
{
    const bale_numbers column = array->value.x;
    array->value =
        bale_same_vector(bale_numbers_get(column, 0), bale_numbers_get(column, 1), bale_numbers_get(column, 2));
    array->rows = -1;
}

/* `vectors` has a bit for each column of three numbers that is to be taken as one vector. */
static bale_status bind_as(bale_kernel *kernel, bale_batch batch, const py_array *arrays, size_t count,
                           uint64_t vectors)
{
    bale_argument arguments[BALE_MAX_KERNEL_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        py_array array = arrays[i];
        if (vectors >> i & 1)
            take_as_vector(&array);
        arguments[i] = (bale_argument){array.name, array.value, array.is_read_only};
    }
    return bale_kernel_bind(kernel, batch, arguments, count);
}

/* With three rows, three numbers are a column. If the statements cannot take that, one other reading must be left. */
static bale_status bind(bale_kernel *kernel, bale_batch batch, const py_array *arrays, size_t count)
{
    const bale_status status = bind_as(kernel, batch, arrays, count, 0);
    uint64_t ambiguous = 0;
    for (size_t i = 0; status == BALE_EMODEL && i < count; i++)
        ambiguous |= (uint64_t)has_three_numbers(&arrays[i]) << i;
    if (!ambiguous || __builtin_popcountll(ambiguous) > MOST_AMBIGUOUS)
        return status;
    const bale_outcome failure = bale_keep_outcome(status);
    uint64_t found = 0;
    for (uint64_t vectors = ambiguous; vectors; vectors = (vectors - 1) & ambiguous) {
        if (bind_as(kernel, batch, arrays, count, vectors) != BALE_OK)
            continue;
        if (found)
            return bale_fail(BALE_EARGUMENT,
                             "with three rows, '%s' may be a column or one vector; give a vector as a tuple",
                             arrays[__builtin_ctzll(found ^ vectors)].name);
        found = vectors;
    }
    return found ? bind_as(kernel, batch, arrays, count, found) : bale_recall_outcome(&failure);
}

static bale_status bind_and_run(py_call *call, kernel_handle *handle, bale_batch batch, const py_array *arrays,
                                size_t count)
{
    BALE_TRY(bind(handle->kernel, batch, arrays, count));
    for (size_t i = 0; !handle->has_warned && bale_kernel_warning(handle->kernel, i); i++) {
        py_warn(call, bale_kernel_warning(handle->kernel, i));
        BALE_TRY(py_should_stop(call) ? bale_stopped() : BALE_OK);
    }
    handle->has_warned = true;
    return bale_kernel_run(handle->kernel);
}

/* Three numbers in a tuple or a list are always a vector. */
static int width_of(PyObject *object)
{
    if (PyTuple_Check(object) || PyList_Check(object))
        return PySequence_Size(object) == 3 && PyNumber_Check(PySequence_Fast_GET_ITEM(object, 0)) ? 3 : 0;
    return 0;
}

static bool read_argument(PyObject *name, PyObject *object, py_array *array)
{
    const char *text = PyUnicode_AsUTF8(name);
    array->view.obj = NULL;
    if (!text)
        return false;
    if (py_read_array(object, text, width_of(object), array))
        return true;
    if (array->view.obj == NULL || array->view.ndim != 1 || *array->view.shape != 3)
        return false;
    PyErr_Clear(); /* they may be integers */
    py_release_array(array);
    return py_read_array(object, text, 3, array);
}

static bool run_on(kernel_handle *handle, int threads, py_array *arrays, size_t count)
{
    bool has_other_rows = false;
    bale_numbers_kind kind = BALE_NO_NUMBERS;
    for (size_t i = 0; i < count; i++) {
        has_other_rows |= arrays[i].rows >= 0 && arrays[i].rows != 3;
        kind = bale_is_column(&arrays[i].value.y) ? arrays[i].value.y.kind : kind;
    }
    for (size_t i = 0; i < count; i++)
        if (has_three_numbers(&arrays[i]) && (has_other_rows || (kind && arrays[i].value.x.kind != kind)))
            take_as_vector(&arrays[i]);
    Py_ssize_t rows = 0;
    if (!py_match_arrays(arrays, count, &rows, &(bale_precision){0}))
        return false;
    py_call call;
    py_begin(&call, Py_None);
    return py_end(
        &call, bind_and_run(&call, handle, (bale_batch){(size_t)BALE_MAX(rows, 0), .threads = threads}, arrays, count));
}

/* (kernel, arguments, threads). The package lets only one thread use a kernel. */
PyObject *py_run_kernel(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *capsule = NULL;
    PyObject *named = NULL;
    int threads = 0;
    kernel_handle *handle = PyArg_ParseTuple(arguments, "OO!i", &capsule, &PyDict_Type, &named, &threads)
                                ? PyCapsule_GetPointer(capsule, "kernel")
                                : NULL;
    if (!handle)
        return NULL;
    if (PyDict_Size(named) > BALE_MAX_KERNEL_ARGUMENTS)
        return PyErr_Format(PyExc_ValueError, "a kernel takes at most %d arguments", BALE_MAX_KERNEL_ARGUMENTS);
    py_array arrays[BALE_MAX_KERNEL_ARGUMENTS];
    size_t count = 0;
    bool is_read = true;
    PyObject *name = NULL;
    PyObject *object = NULL;
    for (Py_ssize_t place = 0; is_read && PyDict_Next(named, &place, &name, &object);)
        is_read = read_argument(name, object, &arrays[count++]);
    const bool has_run = is_read && run_on(handle, threads, arrays, count);
    while (count > 0)
        py_release_array(&arrays[--count]);
    return has_run ? Py_NewRef(Py_None) : NULL;
}

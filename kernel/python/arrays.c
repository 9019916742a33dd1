/* NumPy's arrays, through the buffer protocol, so that the extension needs none of NumPy's headers. */
#include "python/module.h"

#include "geom/columns.h"

static PyObject *numpy_empty, *numpy_asarray, *numpy_array_type;

bool py_import_numpy(void)
{
    PyObject *numpy = PyImport_ImportModule("numpy");
    numpy_empty = numpy ? PyObject_GetAttrString(numpy, "empty") : NULL;
    numpy_asarray = numpy_empty ? PyObject_GetAttrString(numpy, "asarray") : NULL;
    numpy_array_type = numpy_asarray ? PyObject_GetAttrString(numpy, "ndarray") : NULL;
    Py_XDECREF(numpy);
    return numpy_array_type != NULL;
}

static bool refuse(PyObject *type, const py_array *array, const char *wanted, PyObject *object, const char *attribute)
{
    PyErr_Clear();
    PyObject *has = PyObject_HasAttrString(object, attribute) ? PyObject_GetAttrString(object, attribute)
                                                              : PyUnicode_FromString(Py_TYPE(object)->tp_name);
    if (has)
        PyErr_Format(type, "'%s' must %s, not %S", array->name, wanted, has);
    Py_XDECREF(has);
    return false;
}

#define refuse_type(array, object) \
    refuse(PyExc_TypeError, (array), "be numbers, or an array of float32 or float64", (object), "dtype")

static bool read_number(PyObject *object, bale_numbers *number)
{
    *number = bale_same(object ? PyFloat_AsDouble(object) : 0);
    return !PyErr_Occurred();
}

static bool read_vector(PyObject *object, py_array *array)
{
    bale_numbers *parts[] = {&array->value.x, &array->value.y, &array->value.z};
    for (Py_ssize_t k = 0; k < 3; k++) {
        PyObject *item = PySequence_GetItem(object, k);
        const bool is_number = read_number(item, parts[k]);
        Py_XDECREF(item);
        if (!is_number)
            return refuse_type(array, object);
    }
    return true;
}

static void read_columns(py_array *array, bale_numbers_kind kind)
{
    const Py_buffer *view = &array->view;
    bale_numbers *parts[] = {&array->value.x, &array->value.y, &array->value.z};
    array->rows = *view->shape;
    for (Py_ssize_t k = 0; k < (view->ndim == 1 ? 1 : 3); k++) {
        const char *first = (const char *)view->buf + (k ? k * view->strides[1] : 0);
        *parts[k] = (bale_numbers){kind, (int32_t)*view->strides, .column = first};
    }
}

static bool read_buffer(PyObject *object, int width, py_array *array)
{
    const Py_buffer *view = &array->view;
    if (PyObject_GetBuffer(object, &array->view, PyBUF_RECORDS_RO) != 0)
        return refuse_type(array, object);
    array->is_read_only |= view->readonly;
    const char *format = view->format + strspn(view->format, "@=<");
    const bool is_real = strcmp(format, "f") == 0 || strcmp(format, "d") == 0;
    const bool is_number = *format && !format[1] && strchr("fde?bBhHiIlLqQ", *format);
    const bool is_one_value = width == 3 ? view->ndim == 1 && *view->shape == 3 : view->ndim == 0;
    if (is_one_value && is_number)
        return width == 3 ? read_vector(object, array)
                          : read_number(object, &array->value.x) || refuse_type(array, object);
    if (!is_real)
        return refuse_type(array, object);
    if (!(view->ndim == 1 && width != 3) && !(view->ndim == 2 && view->shape[1] == 3 && width != 1))
        return refuse(PyExc_ValueError, array,
                      width == 3   ? "have the shape (n, 3) or (3,)"
                      : width == 1 ? "have the shape (n,)"
                                   : "have the shape (n,), (n, 3) or (3,)",
                      object, "shape");
    if (*view->strides > INT32_MAX || *view->strides < -INT32_MAX)
        return refuse(PyExc_ValueError, array, "have its rows under 2 GB apart", object, "strides");
    read_columns(array, *format == 'f' ? BALE_FLOATS : BALE_DOUBLES);
    return true;
}

/* Whole numbers in a list become doubles. */
static PyObject *convert(PyObject *object)
{
    PyObject *array = PyObject_CallOneArg(numpy_asarray, object);
    if (array && (PyList_Check(object) || PyTuple_Check(object) || PyLong_Check(object)))
        Py_SETREF(array, PyObject_CallMethod(array, "astype", "sss", "f8", "K", "same_kind"));
    return array;
}

static bool is_broadcast(const py_array *array) { return array->rows > 1 && *array->view.strides == 0; }

/* Takes the reference. */
static bool read_converted(PyObject *converted, PyObject *object, int width, py_array *array)
{
    const bool is_read = converted ? read_buffer(converted, width, array) : refuse_type(array, object);
    Py_XDECREF(converted);
    return is_read;
}

bool py_read_array(PyObject *object, const char *name, int width, py_array *array)
{
    *array = (py_array){name, .rows = -1};
    if ((PyFloat_Check(object) || PyLong_Check(object)) && width != 3)
        return read_number(object, &array->value.x) || refuse_type(array, object);
    const bool is_plain = (PyObject *)Py_TYPE(object) == numpy_array_type;
    const bool is_buffer = PyObject_CheckBuffer(object);
    if (!is_plain && is_buffer && PyObject_HasAttrString(object, "mask"))
        return refuse(PyExc_TypeError, array, "have no mask", object, "");
    array->is_read_only = !is_buffer; /* anything else may be copied on the way */
    if (!read_converted(is_plain ? Py_NewRef(object) : convert(object), object, width, array))
        return false;
    if (!is_broadcast(array))
        return true;
    /* A column cannot have a stride of 0, and one value for all rows would lose the array's precision. */
    PyObject *copy = PyObject_CallMethod(array->view.obj, "copy", NULL);
    py_release_array(array);
    array->is_read_only = true;
    return copy && read_converted(copy, object, width, array);
}

void py_release_array(py_array *array) { PyBuffer_Release(&array->view); }

bool py_match_arrays(const py_array *arrays, size_t count, Py_ssize_t *rows, bale_precision *precision)
{
    const py_array *first = NULL;
    const py_array *first_column = NULL;
    for (const py_array *array = arrays; array < arrays + count; array++) {
        first = first || array->rows < 0 ? first : array;
        first_column = first_column || !bale_is_column(&array->value.x) ? first_column : array;
        if (array->rows >= 0 && array->rows != first->rows) {
            PyErr_Format(PyExc_ValueError, "'%s' has %zd rows, but '%s' has %zd", array->name, array->rows, first->name,
                         first->rows);
            return false;
        }
        if (bale_is_column(&array->value.x) && array->value.x.kind != first_column->value.x.kind) {
            PyErr_Format(PyExc_TypeError, "'%s' is float%zd, but '%s' is float%zd", array->name,
                         8 * array->view.itemsize, first_column->name, 8 * first_column->view.itemsize);
            return false;
        }
    }
    *rows = first ? first->rows : -1;
    *precision = first_column ? bale_precision_of(&first_column->value.x) : BALE_F64;
    return true;
}

const void *py_items(PyObject *array, size_t item_size, size_t *count)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS) != 0)
        return NULL;
    *count = (size_t)view.len / item_size;
    const void *items = view.buf;
    PyBuffer_Release(&view);
    return items;
}

PyObject *py_new_array(char kind, size_t item_size, const size_t *shape, int rank, void **data)
{
    PyObject *sizes = PyTuple_New(rank);
    for (int k = 0; sizes && k < rank; k++) {
        PyObject *size = PyLong_FromSize_t(shape[k]);
        if (size)
            PyTuple_SET_ITEM(sizes, k, size);
        else
            Py_CLEAR(sizes);
    }
    PyObject *array =
        sizes ? PyObject_CallFunction(numpy_empty, "Ns", sizes, (char[]){kind, (char)('0' + item_size), '\0'}) : NULL;
    if (array && !(*data = (void *)py_items(array, item_size, &(size_t){0})))
        Py_CLEAR(array);
    return array;
}

bool py_put(PyObject *dict, const char *name, PyObject *value)
{
    const bool is_put = value && PyDict_SetItemString(dict, name, value) == 0;
    Py_XDECREF(value);
    return is_put;
}

void *py_add_array(PyObject *dict, const char *name, char kind, size_t item_size, const size_t *shape, int rank)
{
    void *data = NULL;
    return dict && !PyErr_Occurred() && py_put(dict, name, py_new_array(kind, item_size, shape, rank, &data)) ? data
                                                                                                              : NULL;
}

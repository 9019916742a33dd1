/* The batch functions, and the shapes that some of them take. */
#include "python/module.h"

#include "geom/columns.h"

enum { MOST_OPERANDS = 14 };

typedef struct {
    bale_batch batch;
    const bale_shape *shapes[2];
    bale_vectors v[MOST_OPERANDS]; /* the inputs and then the outputs. A number has only x. */
} operands;

/* X(name, the types of its inputs and outputs, the inputs' names, the call). n is a number and v a vector. */
#define V(k) o->v[k]
#define N(k) o->v[k].x
#define POSES(k) \
    (bale_poses) \
    { \
        V(k), { V((k) + 1), V((k) + 2), V((k) + 3) } \
    }
#define POSE_NAMES \
    "a_position", "a_rotation", "a_rotation", "a_rotation", "b_position", "b_rotation", "b_rotation", "b_rotation"
#define NAMES(...) \
    { \
        __VA_ARGS__ \
    }
#define PAIR o->batch, o->shapes[0], POSES(0), o->shapes[1], POSES(4)
// clang-format off
#define FUNCTIONS(X) \
    X(dot, "vv:n", ("a", "b"), bale_dot(o->batch, V(0), V(1), N(2))) \
    X(cross, "vv:v", ("a", "b"), bale_cross(o->batch, V(0), V(1), V(2))) \
    X(length, "v:n", ("a"), bale_length(o->batch, V(0), N(1))) \
    X(distance, "vv:n", ("a", "b"), bale_distance(o->batch, V(0), V(1), N(2))) \
    X(normalize, "v:v", ("a"), bale_normalize(o->batch, V(0), V(1))) \
    X(direction_to, "vv:v", ("a", "b"), bale_direction_to(o->batch, V(0), V(1), V(2))) \
    X(project, "vv:v", ("a", "onto"), bale_project(o->batch, V(0), V(1), V(2))) \
    X(bounce, "vv:v", ("a", "normal"), bale_bounce(o->batch, V(0), V(1), V(2))) \
    X(angle, "vv:n", ("a", "b"), bale_angle(o->batch, V(0), V(1), N(2))) \
    X(signed_angle, "vvv:n", ("a", "b", "axis"), bale_signed_angle(o->batch, V(0), V(1), V(2), N(3))) \
    X(triangle_normal, "vvv:v", ("a", "b", "c"), bale_triangle_normal(o->batch, V(0), V(1), V(2), V(3))) \
    X(triangle_area, "vvv:n", ("a", "b", "c"), bale_triangle_area(o->batch, V(0), V(1), V(2), N(3))) \
    X(support, "v:v", ("directions"), bale_support(o->batch, o->shapes[0], V(0), (bale_supports){.point = V(1)})) \
    X(overlap, "vvvvvvvv:n", (POSE_NAMES), bale_convex_distance(PAIR, (bale_separations){.overlap = N(8)})) \
    X(convex_distance, "vvvvvvvv:nvvn", (POSE_NAMES), bale_convex_distance(PAIR, (bale_separations){N(8), V(9), V(10), N(11)}))
// clang-format on

#define X(name, types, names, call) \
    static bale_status call_##name(const operands *o) { return call; }
FUNCTIONS(X)
#undef X

typedef struct {
    const char *name, *types, *input_names[MOST_OPERANDS];
    bale_status (*call)(const operands *o);
} batch_function;

#define X(name, types, names, call) {#name, types, NAMES names, call_##name},
static const batch_function functions[] = {FUNCTIONS(X)};
#undef X

static int width_of(char type) { return type == 'v' ? 3 : 1; }

static bool is_same_column(const bale_numbers *a, const bale_numbers *b)
{
    return a->column == b->column && a->stride == b->stride;
}

static bool check_output(const py_array *arrays, size_t input_count, size_t rows)
{
    const py_array *out = &arrays[input_count];
    if (out->is_read_only || !bale_is_column(&out->value.x) || bale_overlaps_itself(&out->value, rows))
        return py_check(
            bale_fail(BALE_EARGUMENT, "'out' must be a NumPy array that can be written, with a row for each result"));
    for (const py_array *in = arrays; in < out; in++) {
        const bool is_same = is_same_column(&in->value.x, &out->value.x) &&
                             is_same_column(&in->value.y, &out->value.y) && is_same_column(&in->value.z, &out->value.z);
        if (!is_same && bale_vectors_overlap(&in->value, &out->value, rows))
            return py_check(bale_fail(BALE_EARGUMENT, "'out' overlaps '%s', and is not the very same array", in->name));
    }
    return true;
}

/* With no rows, the results have no axis for them. */
static PyObject *make_outputs(const char *types, Py_ssize_t rows, bale_precision precision, bale_vectors *values)
{
    PyObject *outputs = PyTuple_New((Py_ssize_t)strlen(types));
    for (size_t i = 0; outputs && types[i]; i++) {
        void *data = NULL;
        const bool is_vector = types[i] == 'v';
        PyObject *array = py_new_array('f', bale_real_size(precision), (size_t[]){(size_t)rows, 3} + (rows < 0),
                                       (rows >= 0) + is_vector, &data);
        if (array)
            PyTuple_SET_ITEM(outputs, (Py_ssize_t)i, array);
        else
            Py_CLEAR(outputs);
        values[i] = precision == BALE_F32 ? bale_xyz_f32(data) : bale_xyz_f64(data);
        values[i] = is_vector ? values[i] : (bale_vectors){.x = bale_strided(values[i].x, 0)};
    }
    return outputs;
}

static PyObject *call_on(const batch_function *function, const py_array *arrays, size_t input_count, PyObject *out,
                         operands *o)
{
    Py_ssize_t rows = 0;
    bale_precision precision = BALE_F64;
    if (!py_match_arrays(arrays, input_count + (out != Py_None), &rows, &precision))
        return NULL;
    o->batch.count = rows < 0 ? 1 : (size_t)rows;
    for (size_t i = 0; i < input_count + (out != Py_None); i++)
        o->v[i] = arrays[i].value;
    if (out != Py_None && !check_output(arrays, input_count, o->batch.count))
        return NULL;
    PyObject *outputs = out == Py_None
                            ? make_outputs(function->types + input_count + 1, rows, precision, o->v + input_count)
                            : PyTuple_Pack(1, out);
    if (!outputs)
        return NULL;
    py_call call;
    py_begin(&call, Py_None);
    if (!py_end(&call, function->call(o)))
        Py_CLEAR(outputs);
    return outputs;
}

/* (name, inputs, out, shapes...) gives a tuple of the outputs. */
PyObject *py_batch(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name = NULL;
    PyObject *inputs = NULL;
    PyObject *out = NULL;
    PyObject *shapes[2] = {NULL};
    if (!PyArg_ParseTuple(arguments, "sO!O|OO", &name, &PyTuple_Type, &inputs, &out, &shapes[0], &shapes[1]))
        return NULL;
    const batch_function *function = functions;
    while (function + 1 < functions + BALE_COUNT_OF(functions) && strcmp(function->name, name) != 0)
        function++;
    operands o = {0};
    for (size_t i = 0; i < 2 && shapes[i]; i++)
        if (!(o.shapes[i] = PyCapsule_GetPointer(shapes[i], "shape")))
            return NULL;
    const size_t input_count = strcspn(function->types, ":");
    py_array arrays[MOST_OPERANDS];
    size_t count = 0;
    bool is_read = true;
    for (; is_read && count < input_count + (out != Py_None); count++) {
        PyObject *object = count < input_count ? PyTuple_GetItem(inputs, (Py_ssize_t)count) : out;
        arrays[count].view.obj = NULL;
        is_read = object && py_read_array(object, count < input_count ? function->input_names[count] : "out",
                                          width_of(function->types[count + (count == input_count)]), &arrays[count]);
    }
    PyObject *outputs = is_read ? call_on(function, arrays, input_count, out, &o) : NULL;
    while (count > 0)
        py_release_array(&arrays[--count]);
    return outputs;
}

static void free_shape(PyObject *capsule) { bale_shape_free(PyCapsule_GetPointer(capsule, "shape")); }

/* ('b', corners), ('s', centre and radius) or ('h', vertices), as packed doubles. */
PyObject *py_shape(PyObject *module, PyObject *arguments)
{
    (void)module;
    int kind = 0;
    PyObject *array = NULL;
    size_t count = 0;
    const double *numbers =
        PyArg_ParseTuple(arguments, "CO", &kind, &array) ? py_items(array, sizeof(double), &count) : NULL;
    if (!numbers)
        return NULL;
    if (kind == 'b' ? count != 6 : kind == 's' && count != 4)
        return PyErr_Format(PyExc_ValueError, "a box has 6 numbers and a sphere 4, not %zu", count);
    bale_shape *shape = NULL;
    py_call call;
    py_begin(&call, Py_None);
    const bale_status status = kind == 'b'   ? bale_shape_box(numbers, numbers + 3, &shape)
                               : kind == 's' ? bale_shape_sphere(numbers, numbers[3], &shape)
                                             : bale_shape_hull(count / 3, bale_xyz_f64(numbers), &shape);
    PyObject *capsule = py_end(&call, status) ? PyCapsule_New(shape, "shape", free_shape) : NULL;
    if (!capsule)
        bale_shape_free(shape);
    return capsule;
}

/* The extension behind the Python package. It only converts: arrays to columns, results to arrays, and failures to
 * exceptions. Functions that return a pointer or a bool give NULL or false with an exception set. */
#ifndef BALE_PYTHON_MODULE_H
#define BALE_PYTHON_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "run/options.h"

/* calls.c: a call into the library, during which other Python threads run. Its callbacks take the GIL back. */
typedef struct {
    PyThreadState *thread;
    PyObject *progress; /* a callable, or None */
    double next_progress;
    bale_interrupt interrupt, *outer;
} py_call;

bool py_find_hooks(void);
void py_begin(py_call *call, PyObject *progress);
bool py_end(py_call *call, bale_status status);
bool py_check(bale_status status);
bool py_should_stop(void *call);
void py_warn(void *call, const char *warning);
void py_show_progress(void *context, double done, double planned);

/* Around Python's own functions within a call. The second gives BALE_STOPPED if they have raised an exception. */
void py_enter(const py_call *call);
bale_status py_leave(py_call *call);

/* A system may promise more memory than it has, and then kill the process. */
bale_status py_check_room(double bytes, const char *remedy);

/* A whole call, which reads a file if that is still the one that was opened. */
typedef struct {
    const char *path, *digest;
} py_file;
typedef bale_status py_file_reader(const char *path, const bale_file_info *info, void *context);
bool py_read_file(py_call *call, py_file file, bale_file_kind kind, py_file_reader *read, void *context);

/* arrays.c: an argument's numbers, where they lie. */
typedef struct {
    const char *name;
    bale_vectors value;
    Py_ssize_t rows; /* -1 for one value */
    bool is_read_only;
    Py_buffer view;
} py_array;

bool py_import_numpy(void);

/* `width` is 1 or 3, or 0 to take three numbers as a column. Release it even if this fails. */
bool py_read_array(PyObject *object, const char *name, int width, py_array *array);
void py_release_array(py_array *array);

/* They must agree in rows and precision. With no column, the rows are -1 and the precision f64. */
bool py_match_arrays(const py_array *arrays, size_t count, Py_ssize_t *rows, bale_precision *precision);

/* Of a packed array that the package has made, and keeps alive. */
const void *py_items(PyObject *array, size_t item_size, size_t *count);

/* An uninitialised array of NumPy's kind 'f', 'i', 'u' or 'b'. The second puts it in a dict, and returns its data. */
PyObject *py_new_array(char kind, size_t item_size, const size_t *shape, int rank, void **data);
void *py_add_array(PyObject *dict, const char *name, char kind, size_t item_size, const size_t *shape, int rank);

/* Takes the value's reference, which may be NULL. */
bool py_put(PyObject *dict, const char *name, PyObject *value);

/* commands.c: options as the command line has them, and a model's text and arrays. All of it is borrowed from `source`.
 */
typedef struct {
    bale_options options;
    PyObject *source;
    bale_table starts;
    void **blocks; /* to free */
    size_t block_count;
} py_request;

/* Free it even if this fails. */
bool py_read_request(PyObject *source, py_request *request);
void py_free_request(py_request *request);

/* Also passes on its warnings. */
bale_status py_load_model(py_call *call, const py_request *request, bale_model **model);

/* frames.c: statistics, with a leading axis of one frame. */
PyObject *py_statistics(const bale_statistic *statistics, size_t count);

/* The module's functions. */
typedef PyObject *py_function(PyObject *module, PyObject *arguments);
py_function py_command, py_options;
py_function py_batch, py_shape, py_new_kernel, py_run_kernel;
py_function py_run, py_read_frames;
py_function py_new_swarm, py_step_swarm, py_set_swarm, py_describe_swarm, py_view_swarm, py_read_swarm, py_write_swarm,
    py_swarm_statistics, py_save_swarm;
py_function py_draw, py_read_drawing, py_new_sampler, py_sample, py_read_sample, py_read_density;

#endif

#include "python/module.h"

#include <omp.h>
#include <pthread.h>

/* GCC's OpenMP would wait for ever for the threads that a forked process has lost. */
static void forgo_threads(void)
{
    omp_set_num_threads(1);
    omp_set_max_active_levels(0);
}

#define FUNCTION(name) \
    { \
#name, py_##name, METH_VARARGS, NULL \
    }

static PyMethodDef functions[] = {
    FUNCTION(command),    FUNCTION(options),     FUNCTION(batch),        FUNCTION(shape),
    FUNCTION(new_kernel), FUNCTION(run_kernel),  FUNCTION(run),          FUNCTION(read_frames),
    FUNCTION(new_swarm),  FUNCTION(step_swarm),  FUNCTION(set_swarm),    FUNCTION(describe_swarm),
    FUNCTION(view_swarm), FUNCTION(read_swarm),  FUNCTION(write_swarm),  FUNCTION(swarm_statistics),
    FUNCTION(save_swarm), FUNCTION(draw),        FUNCTION(read_drawing), FUNCTION(new_sampler),
    FUNCTION(sample),     FUNCTION(read_sample), FUNCTION(read_density), {0}};

PyMODINIT_FUNC PyInit__core(void); // NOLINT(readability-identifier-naming)

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "bale._core", .m_size = -1, .m_methods = functions};
    if (!py_find_hooks() || !py_import_numpy())
        return NULL;
    if (pthread_atfork(NULL, NULL, forgo_threads) != 0)
        return PyErr_NoMemory();
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", bale_version()) != 0)
        Py_CLEAR(module);
    return module;
}

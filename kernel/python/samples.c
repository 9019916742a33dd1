/* A dataset's sample as a dict of arrays, made on demand or read from its file. */
#include "python/module.h"

#include "base/host.h"
#include "dataset/sampler.h"
#include "kinds/dataset/replay.h"
#include "store/provenance.h"

typedef struct {
    py_request request;
    bale_sampler *sampler;
} sampler_handle;

static void free_handle(sampler_handle *handle)
{
    bale_sampler_free(handle->sampler);
    py_free_request(&handle->request);
    free(handle);
}

static void free_capsule(PyObject *capsule) { free_handle(PyCapsule_GetPointer(capsule, "sampler")); }

static bale_status create(py_call *call, sampler_handle *handle)
{
    bale_options *options = &handle->request.options;
    options->run.swarm.threads = options->run.swarm.threads ? options->run.swarm.threads : bale_default_threads();
    BALE_TRY(bale_sampler_make(options, NULL, NULL, &handle->sampler));
    const bale_sampler *sampler = handle->sampler;
    const char *warning = NULL;
    for (size_t i = 0;
         (warning = sampler->model ? bale_model_warning(sampler->model, i) : bale_grammar_warning(sampler->grammar, i));
         i++)
        py_warn(call, warning);
    bale_warn_of_sample_widths(sampler, (bale_warner){py_warn, call});
    return BALE_OK;
}

/* (request) */
PyObject *py_new_sampler(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O", &source))
        return NULL;
    sampler_handle *handle = calloc(1, sizeof *handle);
    if (!handle)
        return PyErr_NoMemory();
    PyObject *capsule = NULL;
    if (py_read_request(source, &handle->request)) {
        py_call call;
        py_begin(&call, Py_None);
        if (py_end(&call, create(&call, handle)))
            capsule = PyCapsule_New(handle, "sampler", free_capsule);
    }
    if (!capsule)
        free_handle(handle);
    return capsule;
}

typedef struct {
    py_call call;
    PyObject *dict;
    unsigned long long index;
} sample_reader;

/* With the GIL. */
static void *add_array(PyObject *dict, const bale_array_info *info, size_t bytes)
{
    size_t shape[1 + BALE_COUNT_OF(info->shape)] = {bytes / info->item_size};
    for (int k = 0; k < info->rank; k++) {
        shape[1 + k] = info->shape[k];
        shape[0] /= BALE_MAX(info->shape[k], 1);
    }
    const bool is_fixed = info->length == BALE_FIXED;
    return py_add_array(dict, info->name, info->kind, info->item_size, shape + is_fixed, info->rank + !is_fixed);
}

static bale_status fill_arrays(sample_reader *r, const bale_sampler *sampler, bale_sample *sample)
{
    void **data = calloc(sampler->array_count + 1, sizeof *data);
    if (!data)
        return bale_out_of_memory();
    py_enter(&r->call);
    for (size_t i = 0; i < sampler->array_count; i++)
        data[i] = add_array(r->dict, &sampler->arrays[i], bale_array_size(sample, i));
    bale_status status = py_leave(&r->call);
    for (size_t i = 0; status == BALE_OK && i < sampler->array_count; i++)
        status = bale_fill_array(sample, i, data[i]);
    free((void *)data);
    return status;
}

/* (sampler, index) */
PyObject *py_sample(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *capsule = NULL;
    sample_reader r;
    const sampler_handle *handle =
        PyArg_ParseTuple(arguments, "OK", &capsule, &r.index) ? PyCapsule_GetPointer(capsule, "sampler") : NULL;
    if (!handle || !(r.dict = PyDict_New()))
        return NULL;
    py_begin(&r.call, Py_None);
    bale_sample sample;
    bale_status status = bale_sample_make(handle->sampler, r.index, NULL, &sample);
    status = status == BALE_OK ? fill_arrays(&r, handle->sampler, &sample) : status;
    bale_sample_free(&sample);
    if (!py_end(&r.call, status))
        Py_CLEAR(r.dict);
    return r.dict;
}

static bale_status read_stored(const char *path, const bale_file_info *info, void *context)
{
    sample_reader *r = context;
    BALE_TRY(bale_check_finished(path, info));
    bale_stored_dataset stored;
    bale_status status = bale_stored_dataset_open(&stored, path, info);
    status = status == BALE_OK ? bale_read_sample(&stored, r->index) : status;
    if (status == BALE_OK) {
        py_enter(&r->call);
        for (size_t i = 0; i < stored.array_count; i++) {
            void *data = add_array(r->dict, &stored.arrays[i], stored.sample[i].size);
            if (data && stored.sample[i].size > 0)
                memcpy(data, stored.sample[i].array, stored.sample[i].size);
        }
        status = py_leave(&r->call);
    }
    return bale_stored_dataset_close(&stored, status);
}

/* (file, index) */
PyObject *py_read_sample(PyObject *module, PyObject *arguments)
{
    (void)module;
    py_file file;
    sample_reader r;
    if (!PyArg_ParseTuple(arguments, "(ys)K", &file.path, &file.digest, &r.index) || !(r.dict = PyDict_New()))
        return NULL;
    if (!py_read_file(&r.call, file, BALE_DATASET_FILE, read_stored, &r))
        Py_CLEAR(r.dict);
    return r.dict;
}

#include "python/module.h"

#include "base/host.h"
#include "base/text.h"

#define SECONDS_BETWEEN_REPORTS 0.1

static PyObject *messages; /* the package's module of that name */

bool py_find_hooks(void) { return (messages = PyImport_ImportModule("bale._messages")) != NULL; }

static void tell(const char *function, int status, const char *text)
{
    PyObject *decoded = PyErr_Occurred() ? NULL : PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    Py_XDECREF(decoded ? PyObject_CallMethod(messages, function, "iN", status, decoded) : NULL);
}

bool py_check(bale_status status)
{
    if (status != BALE_OK)
        tell("fail", (int)status, bale_message());
    return !PyErr_Occurred();
}

void py_enter(const py_call *call) { PyEval_RestoreThread(call->thread); }

bale_status py_leave(py_call *call)
{
    const bool has_raised = PyErr_Occurred() != NULL;
    call->thread = PyEval_SaveThread();
    return has_raised ? bale_stopped() : BALE_OK;
}

void py_begin(py_call *call, PyObject *progress)
{
    *call = (py_call){.progress = progress};
    bale_interrupt_init(&call->interrupt, py_should_stop, call, 0);
    call->outer = bale_swap_interrupt(&call->interrupt);
    call->thread = PyEval_SaveThread();
}

bool py_end(py_call *call, bale_status status)
{
    py_enter(call);
    bale_swap_interrupt(call->outer);
    return py_check(status);
}

bool py_should_stop(void *call)
{
    py_enter(call);
    if (!PyErr_Occurred())
        PyErr_CheckSignals();
    return py_leave(call) != BALE_OK;
}

void py_warn(void *call, const char *warning)
{
    py_enter(call);
    tell("warn", 0, warning);
    py_leave(call);
}

void py_show_progress(void *context, double done, double planned)
{
    py_call *call = context;
    if (call->progress == Py_None || (bale_now() < call->next_progress && done < planned))
        return;
    call->next_progress = bale_now() + SECONDS_BETWEEN_REPORTS;
    py_enter(call);
    Py_XDECREF(PyErr_Occurred() ? NULL : PyObject_CallFunction(call->progress, "dd", done, planned));
    py_leave(call);
}

bale_status py_check_room(double bytes, const char *remedy)
{
    const double room = bytes > 64.0 * BALE_MEBIBYTE ? bale_free_memory() : bytes;
    return bytes <= room ? BALE_OK
                         : bale_fail(BALE_EMEMORY, "that takes %s of memory, but only %s is free; %s",
                                     bale_bytes_text(bytes).text, bale_bytes_text(room).text, remedy);
}

bool py_read_file(py_call *call, py_file file, bale_file_kind kind, py_file_reader *read, void *context)
{
    py_begin(call, Py_None);
    bale_file_info *info = NULL;
    bale_status status = bale_file_read_info(file.path, &info);
    if (status == BALE_OK && (info->kind != kind || strcmp(info->digest, file.digest) != 0))
        status = bale_fail(BALE_EFILE, "%s has changed since it was opened", file.path);
    status = status == BALE_OK ? read(file.path, info, context) : status;
    bale_file_free_info(info);
    return py_end(call, status);
}

/* A swarm's frames and statistics as arrays, from a run or from its file. */
#include "python/module.h"

#include "dataset/statistic_arrays.h"
#include "kinds/swarm/replay.h"

typedef struct {
    char *of[BALE_MOST_ARRAYS_OF_STATISTIC];
    void *counts, *sums; /* of a volume */
} statistic_data;

typedef struct {
    py_call *call;
    bale_plan plan;
    PyObject *arrays, *statistics;
    char *fields[BALE_MAX_FIELDS];
    int64_t *steps;
    double *times;
    statistic_data *data;
} collector;

static size_t cell_count(const bale_statistic *s) { return s->cells.size[0] * s->cells.size[1] * s->cells.size[2]; }

static void add_volume(PyObject *dict, const bale_statistic *s, size_t frames, statistic_data *data)
{
    const bale_volume_cells *cells = &s->cells;
    const size_t shape[] = {frames, cells->size[2], cells->size[1], cells->size[0]};
    data->counts = py_add_array(dict, "counts", 'i', sizeof(int64_t), shape, 4);
    data->sums = py_add_array(dict, "sum", 'f', sizeof(double), shape, 4);
    static const char *const names[] = {"edges_x", "edges_y", "edges_z"};
    for (size_t k = 0; k < 3; k++) {
        double *edges = py_add_array(dict, names[k], 'f', sizeof(double), &(size_t){cells->size[k] + 1}, 1);
        for (size_t i = 0; edges && i <= cells->size[k]; i++)
            edges[i] = bale_edge_of(cells->low[k], cells->high[k], cells->size[k], i);
    }
}

static bool add_statistic(PyObject *all, const bale_statistic *s, size_t frames, statistic_data *data)
{
    PyObject *arrays = PyDict_New();
    bale_statistic_arrays list;
    bale_list_arrays_of_statistic(s, &list);
    for (size_t i = 0; i < list.count; i++) {
        const bale_statistic_array *array = &list.of[i];
        if (!array->is_for_merging)
            data->of[i] = py_add_array(arrays, array->name, array->kind, sizeof(double),
                                       (size_t[]){frames, array->shape[0], array->shape[1]}, 1 + array->rank);
    }
    double *edges = s->kind != BALE_MEAN && s->bins
                        ? py_add_array(arrays, "edges", 'f', sizeof(double), &(size_t){s->bins + 1}, 1)
                        : NULL;
    if (edges)
        memcpy(edges, s->edges, (s->bins + 1) * sizeof *edges);
    if (cell_count(s) > 0)
        add_volume(arrays, s, frames, data);
    if (PyErr_Occurred())
        Py_CLEAR(arrays);
    return py_put(all, s->name, arrays);
}

static bale_status copy_statistic(const bale_statistic *s, size_t frame, const statistic_data *data)
{
    bale_statistic_arrays list;
    bale_list_arrays_of_statistic(s, &list);
    for (size_t i = 0; i < list.count; i++) {
        const size_t size = list.of[i].shape[0] * list.of[i].shape[1] * sizeof(double);
        if (data->of[i])
            memcpy(data->of[i] + frame * size, list.of[i].values, size);
    }
    const size_t cells = cell_count(s);
    return cells > 0 ? bale_statistic_read_cells(s, 0, cells, (uint64_t *)data->counts + frame * cells,
                                                 (double *)data->sums + frame * cells)
                     : BALE_OK;
}

PyObject *py_statistics(const bale_statistic *statistics, size_t count)
{
    PyObject *all = PyDict_New();
    for (size_t i = 0; all && i < count; i++) {
        statistic_data data = {0};
        if (!add_statistic(all, &statistics[i], 1, &data) || !py_check(copy_statistic(&statistics[i], 0, &data)))
            Py_CLEAR(all);
    }
    return all;
}

static bale_status take_block(void *context, const bale_block *block)
{
    const collector *c = context;
    for (size_t i = 0; i < c->plan.field_count; i++) {
        const size_t size = (size_t)c->plan.fields[i].width * bale_real_size(c->plan.store);
        memcpy(c->fields[i] + ((size_t)block->frame.index * (size_t)c->plan.kept + block->first) * size, block->rows[i],
               block->count * size);
    }
    return BALE_OK;
}

static bale_status end_frame(void *context, const bale_frame *frame)
{
    collector *c = context;
    c->steps[frame->index] = frame->step;
    c->times[frame->index] = frame->time;
    if (!c->data) {
        if (!(c->data = calloc(frame->statistic_count + 1, sizeof *c->data)))
            return bale_out_of_memory();
        py_enter(c->call);
        for (size_t i = 0; i < frame->statistic_count && !PyErr_Occurred(); i++)
            add_statistic(c->statistics, &frame->statistics[i], (size_t)c->plan.frames, &c->data[i]);
        BALE_TRY(py_leave(c->call));
    }
    for (size_t i = 0; i < frame->statistic_count; i++)
        BALE_TRY(copy_statistic(&frame->statistics[i], (size_t)frame->index, &c->data[i]));
    return BALE_OK;
}

static void *add_field(PyObject *dict, const bale_plan *plan, size_t field, int64_t frames)
{
    const bale_field own = plan->fields[field];
    return py_add_array(dict, own.name, 'f', bale_real_size(plan->store),
                        (size_t[]){(size_t)frames, (size_t)plan->kept, (size_t)own.width}, own.width > 1 ? 3 : 2);
}

static bale_status begin_collecting(collector *c)
{
    const bale_plan *plan = &c->plan;
    py_enter(c->call);
    c->steps = py_add_array(c->arrays, "step", 'i', sizeof *c->steps, &(size_t){(size_t)plan->frames}, 1);
    c->times = py_add_array(c->arrays, "time", 'f', sizeof *c->times, &(size_t){(size_t)plan->frames}, 1);
    for (size_t i = 0; i < plan->field_count; i++)
        c->fields[i] = add_field(c->arrays, plan, i, plan->frames);
    return py_leave(c->call);
}

static bale_status run_into(collector *c, bale_run_options options, const bale_model *model, const bale_ifs *ifs,
                            bale_result *result)
{
    bale_run_options quiet = options;
    quiet.swarm.native = BALE_NATIVE_OFF;
    BALE_TRY(model ? bale_run_plan(model, &quiet, &c->plan) : bale_ifs_run_plan(ifs, &quiet, &c->plan));
    BALE_TRY(py_check_room(c->plan.file_size + c->plan.memory_needed,
                           "give it an output, or store less with 'every', 'keep' or 'no_frames'"));
    BALE_TRY(begin_collecting(c));
    options.sink = &(bale_sink){c, NULL, take_block, end_frame};
    options.context = c->call;
    options.warn = py_warn;
    options.progress = py_show_progress;
    options.job.should_stop = py_should_stop;
    return model ? bale_run(model, &options, result) : bale_ifs_run(ifs, &options, result);
}

static bale_status load_and_run(collector *c, const py_request *request, bale_result *result)
{
    const bale_options *options = &request->options;
    bale_run_options run = options->run;
    run.swarm.turtles = options->points ? options->points : run.swarm.turtles;
    bale_model *model = NULL;
    bale_ifs *ifs = NULL;
    bale_status status = options->kind == BALE_OF_IFS ? bale_ifs_load(options->input, &options->reading, &ifs)
                                                      : py_load_model(c->call, request, &model);
    status = status == BALE_OK ? run_into(c, run, model, ifs, result) : status;
    bale_model_free(model);
    bale_ifs_free(ifs);
    return status;
}

#define ENTRY(member) #member, (unsigned long long)ended->member

static PyObject *end_collecting(collector *c, bool is_done, const bale_result *ended)
{
    PyObject *result =
        is_done ? Py_BuildValue("OO{sKsKsKsKsKsK}", c->arrays, c->statistics, ENTRY(digest), ENTRY(not_finite),
                                ENTRY(capped_moves), ENTRY(running), ENTRY(strays), ENTRY(left_flow))
                : NULL;
    Py_XDECREF(c->arrays);
    Py_XDECREF(c->statistics);
    free(c->data);
    return result;
}

/* (request, progress) gives the arrays, the statistics, and the digest with the counts of faults. */
PyObject *py_run(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *source = NULL;
    PyObject *progress = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &source, &progress))
        return NULL;
    py_call call;
    py_request request;
    bale_result result = {0};
    collector c = {&call, .arrays = PyDict_New(), PyDict_New()};
    bool is_done = py_read_request(source, &request) && c.arrays && c.statistics;
    if (is_done) {
        py_begin(&call, progress);
        is_done = py_end(&call, load_and_run(&c, &request, &result));
    }
    py_free_request(&request);
    return end_collecting(&c, is_done, &result);
}

typedef struct {
    collector *collector;
    const char *name; /* of a field, or NULL for the steps and the statistics */
    int64_t first, count;
} frames_wanted;

static bale_status read_field(bale_stored_swarm *stored, const frames_wanted *wanted)
{
    const bale_plan *plan = &stored->plan;
    size_t field = 0;
    while (field < plan->field_count && strcmp(plan->fields[field].name, wanted->name) != 0)
        field++;
    if (field == plan->field_count || wanted->first < 0 || wanted->count > plan->frames - wanted->first)
        return bale_fail(BALE_EFILE, "%s has changed since it was opened", stored->h5.path);
    BALE_TRY(py_check_room((double)wanted->count * (double)plan->kept * plan->fields[field].width *
                               (double)bale_real_size(plan->store),
                           "frame() reads one frame"));
    py_enter(wanted->collector->call);
    void *rows = add_field(wanted->collector->arrays, plan, field, wanted->count);
    BALE_TRY(py_leave(wanted->collector->call));
    bale_read_field(stored, field, wanted->first, (size_t)wanted->count, 0, (size_t)plan->kept, rows);
    return stored->h5.status;
}

static bale_status read_statistics(bale_stored_swarm *stored, collector *c)
{
    stored->plan.kept = 0;
    stored->plan.field_count = 0;
    BALE_TRY(py_check_room(bale_statistics_size(&stored->layout, stored->plan.frames, false),
                           "h5py can read a part of them"));
    c->plan = stored->plan;
    BALE_TRY(begin_collecting(c));
    return bale_replay_swarm(stored, &(bale_sinks){{{c, .end_frame = end_frame}}, .count = 1});
}

static bale_status read_stored(const char *path, const bale_file_info *info, void *context)
{
    const frames_wanted *wanted = context;
    bale_stored_swarm stored;
    bale_status status = bale_stored_swarm_open(&stored, path, info);
    if (status == BALE_OK)
        status = wanted->name ? read_field(&stored, wanted) : read_statistics(&stored, wanted->collector);
    return bale_stored_swarm_close(&stored, status);
}

/* (file) gives the steps, times and statistics as py_run does, and (file, field, first frame, count) that field. */
PyObject *py_read_frames(PyObject *module, PyObject *arguments)
{
    (void)module;
    py_file file;
    py_call call;
    frames_wanted wanted = {0};
    if (!PyArg_ParseTuple(arguments, "(ys)|sLL", &file.path, &file.digest, &wanted.name, &wanted.first, &wanted.count))
        return NULL;
    collector c = {&call, .arrays = PyDict_New(), PyDict_New()};
    wanted.collector = &c;
    return end_collecting(&c,
                          c.arrays && c.statistics && py_read_file(&call, file, BALE_SWARM_FILE, read_stored, &wanted),
                          &(bale_result){0});
}

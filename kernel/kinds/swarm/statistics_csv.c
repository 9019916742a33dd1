/* A file's statistics as CSV: one table of means and totals, and one for each histogram, tally or indexed mean. */
#include "kinds/swarm/statistics.h"

#include "base/interrupt.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/paths.h"
#include "store/hdf5/seal.h"
#include "store/temporary_file.h"

#include <stdlib.h>
#include <string.h>

/* All of a dataset. Counts are read as doubles too, which hold any that a run can reach in practice. */
typedef struct {
    const char *heading; /* after the statistic's name */
    double *values;
    size_t width;
} column;

enum { COLUMNS_PER_STATISTIC = 4, BINS_PER_READ = 1 << 18 };

typedef struct {
    bale_name name;
    bool binned, is_indexed;
    column columns[COLUMNS_PER_STATISTIC];
} statistic;

typedef struct {
    bale_h5 h5;
    size_t frames;
    column step, time;
    statistic *statistics;
    size_t count;
    const statistic *current; /* whose bins are being written */
    bale_temporaries temporaries;
} csv_export;

static column read_rows(bale_h5 *h5, const char *path, size_t first, size_t rows, const char *heading)
{
    bale_slab slab = {{first}, bale_h5_get_shape(h5, path)};
    if (h5->status == BALE_OK &&
        (slab.shape.rank > 2 || slab.shape.size[0] < first + rows || (slab.shape.rank == 2 && slab.shape.size[1] == 0)))
        h5->status = bale_fail(BALE_EFILE, "%s is damaged: '%s' has the wrong shape", h5->path, path);
    column read = {heading, NULL, slab.shape.rank == 2 ? slab.shape.size[1] : 1};
    if (h5->status != BALE_OK)
        return read;
    size_t count = 0;
    read.values = __builtin_mul_overflow(rows, read.width, &count) ? NULL : calloc(count, sizeof(double));
    if (!read.values)
        h5->status = bale_out_of_memory();
    slab.shape.size[0] = rows;
    bale_h5_get_slab(h5, path, H5T_NATIVE_DOUBLE, slab, read.values);
    return read;
}

static void read_statistic(csv_export *e, statistic *s)
{
    static const char *const parts[][COLUMNS_PER_STATISTIC][2] = {
        {{"mean", ""}, {"stderr", "_stderr"}, {"n", "_n"}, {"not_finite", "_not_finite"}},
        {{"n", "_n"}, {"below", "_below"}, {"above", "_above"}, {"not_finite", "_not_finite"}},
        {{"not_finite", "_not_finite"}},
        {{"n", "_n"}, {"outside", "_outside"}, {"not_finite", "_not_finite"}}};
    const char *name = s->name.text;
    if (!bale_is_plain_name(name) && e->h5.status == BALE_OK)
        e->h5.status = bale_fail(BALE_EFILE, "%s is damaged: no model can name a statistic as it does", e->h5.path);
    s->binned = bale_h5_has(&e->h5, bale_statistic_path(name, "edges").text);
    s->is_indexed = bale_h5_has(&e->h5, bale_statistic_path(name, "index").text);
    const size_t form = bale_is_stored_volume(&e->h5, name) ? 3 : (s->is_indexed ? 2 : s->binned);
    for (size_t i = 0; i < COLUMNS_PER_STATISTIC && parts[form][i][0]; i++) {
        s->columns[i] =
            read_rows(&e->h5, bale_statistic_path(name, parts[form][i][0]).text, 0, e->frames, parts[form][i][1]);
        if (s->columns[i].width > 3 && e->h5.status == BALE_OK)
            e->h5.status = bale_fail(BALE_EFILE, "%s is damaged: '%s' has the wrong shape", e->h5.path, name);
    }
}

static void put_number(FILE *out, const char *before, double x)
{
    fputs(before, out);
    bale_print_number(out, x);
}

typedef struct {
    char text[2 * sizeof(bale_number_text)];
} pair_text;

static pair_text text_of_pair(double first, double second)
{
    pair_text pair;
    stpcpy(stpcpy(stpcpy(pair.text, bale_text_of_number(first).text), ","), bale_text_of_number(second).text);
    return pair;
}

static pair_text text_of_clock(const csv_export *e, size_t frame)
{
    return text_of_pair(e->step.values[frame * e->step.width], e->time.values[frame * e->time.width]);
}

/* A vector's count is the same for each part, so it stands once. */
static size_t width_written(const column *c) { return c->width && strcmp(c->heading, "_n") == 0 ? 1 : c->width; }

static void put_heading(FILE *out, const statistic *s, const column *c, size_t part)
{
    const bool taken = strcmp(s->name.text, "step") == 0 || strcmp(s->name.text, "time") == 0;
    fprintf(out, ",%s%s", taken && !s->binned ? "mean_" : "", s->name.text);
    if (width_written(c) > 1)
        fprintf(out, "_%c", "xyz"[part]);
    fputs(c->heading, out);
}

static bale_status write_means(FILE *out, void *context)
{
    const csv_export *e = context;
    fputs("step,time", out);
    for (const statistic *s = e->statistics; s < e->statistics + e->count; s++)
        for (const column *c = s->columns; c < s->columns + COLUMNS_PER_STATISTIC; c++)
            for (size_t k = 0; k < width_written(c); k++)
                put_heading(out, s, c, k);
    for (size_t frame = 0; frame < e->frames; frame++) {
        BALE_TRY(bale_check_interrupt_at(frame));
        fprintf(out, "\n%s", text_of_clock(e, frame).text);
        for (const statistic *s = e->statistics; s < e->statistics + e->count; s++)
            for (const column *c = s->columns; c < s->columns + COLUMNS_PER_STATISTIC; c++)
                for (size_t k = 0; k < width_written(c); k++)
                    put_number(out, ",", c->values[frame * c->width + k]);
    }
    fputc('\n', out);
    return BALE_OK;
}

static void write_frames_of_bins(FILE *out, csv_export *e, const pair_text *edges, size_t bins, size_t first,
                                 size_t frames)
{
    const char *name = e->current->name.text;
    const column counts = read_rows(&e->h5, bale_statistic_path(name, "counts").text, first, frames, "");
    const column sums = read_rows(&e->h5, bale_statistic_path(name, "sum").text, first, frames, "");
    if (e->h5.status == BALE_OK && (counts.width != bins || sums.width != bins))
        e->h5.status =
            bale_fail(BALE_EFILE, "%s is damaged: the bins of '%s' do not match its edges", e->h5.path, name);
    for (size_t frame = 0; e->h5.status == BALE_OK && frame < frames; frame++) {
        const pair_text clock = text_of_clock(e, first + frame);
        for (size_t bin = 0; bin < bins; bin++) {
            char row[3 * sizeof(pair_text) + 1] = "\n";
            char *end = stpcpy(stpcpy(stpcpy(stpcpy(row + 1, clock.text), ","), edges[bin].text), ",");
            end = stpcpy(end, text_of_pair(counts.values[frame * bins + bin], sums.values[frame * bins + bin]).text);
            fwrite(row, 1, (size_t)(end - row), out);
        }
    }
    free(counts.values);
    free(sums.values);
}

static bale_status write_bins(FILE *out, void *context)
{
    csv_export *e = context;
    const bale_h5_path path = bale_statistic_path(e->current->name.text, "edges");
    const size_t edge_count = bale_h5_get_shape(&e->h5, path.text).size[0];
    const column edges = read_rows(&e->h5, path.text, 0, edge_count, "");
    const size_t bins = BALE_MAX(edge_count, 1) - 1;
    pair_text *texts = bale_h5_allocate(&e->h5, bins, sizeof *texts);
    for (size_t bin = 0; texts && bin < bins; bin++)
        texts[bin] = text_of_pair(edges.values[bin], edges.values[bin + 1]);
    fputs("step,time,low,high,count,sum", out);
    const size_t frames_per_read = BINS_PER_READ / (bins + 1) + 1;
    for (size_t first = 0; texts && e->h5.status == BALE_OK && first < e->frames; first += frames_per_read)
        write_frames_of_bins(out, e, texts, bins, first, BALE_MIN(e->frames - first, frames_per_read));
    fputc('\n', out);
    free(texts);
    free(edges.values);
    return e->h5.status;
}

static void write_frame_of_items(FILE *out, csv_export *e, size_t frame, bale_dims shape, double *numbers)
{
    const size_t items = shape.size[1];
    const size_t width = shape.rank == 3 ? 3 : 1;
    static const char *const arrays[] = {"mean", "stderr", "n"};
    for (size_t k = 0; k < 3; k++)
        bale_h5_get_slab(&e->h5, bale_statistic_path(e->current->name.text, arrays[k]).text, H5T_NATIVE_DOUBLE,
                         (bale_slab){{frame}, {k < 2 ? shape.rank : 2, {1, items, width}}},
                         numbers + k * items * width);
    for (size_t item = 0; item < items; item++) {
        fprintf(out, "\n%s,%zu", text_of_clock(e, frame).text, item);
        for (size_t k = 0; k < 2 * width; k++)
            put_number(out, ",", numbers[(k / width * items + item) * width + k % width]);
        put_number(out, ",", numbers[2 * items * width + item]);
    }
}

static bale_status write_items(FILE *out, void *context)
{
    csv_export *e = context;
    const bale_dims shape = bale_h5_get_shape(&e->h5, bale_statistic_path(e->current->name.text, "mean").text);
    double *numbers = bale_h5_allocate(&e->h5, shape.size[1], 9 * sizeof *numbers);
    fputs(shape.rank == 3 ? "step,time,index,mean_x,mean_y,mean_z,stderr_x,stderr_y,stderr_z,n"
                          : "step,time,index,mean,stderr,n",
          out);
    for (size_t frame = 0; e->h5.status == BALE_OK && frame < e->frames; frame++)
        write_frame_of_items(out, e, frame, shape, numbers);
    fputc('\n', out);
    free(numbers);
    return e->h5.status;
}

static char *path_of_bins(const char *csv_path, const statistic *s)
{
    const size_t stem = strlen(csv_path) - (bale_ends_with(csv_path, ".csv") ? strlen(".csv") : 0);
    return bale_format("%.*s.%s.csv", (int)stem, csv_path, s->name.text);
}

typedef struct {
    const char *path;
    bool force;
    void (*wrote)(void *context, const char *path);
    void *context;
} target;

typedef enum { CHECK, WRITE, ANNOUNCE } stage;

static bale_status write_table(csv_export *e, const target *to, const char *path, stage now)
{
    if (!path)
        return bale_out_of_memory();
    if (now == CHECK)
        return bale_check_target(path, e->h5.path, to->force);
    if (now == WRITE && !e->current)
        return bale_write_stream(&e->temporaries, path, write_means, e);
    if (now == WRITE)
        return bale_write_stream(&e->temporaries, path, e->current->binned ? write_bins : write_items, e);
    to->wrote(to->context, path);
    return BALE_OK;
}

static bale_status write_tables(csv_export *e, const target *to, stage now)
{
    e->current = NULL;
    bale_status status = write_table(e, to, to->path, now);
    for (e->current = e->statistics; status == BALE_OK && e->current < e->statistics + e->count; e->current++) {
        char *path = path_of_bins(to->path, e->current);
        status = e->current->binned || e->current->is_indexed ? write_table(e, to, path, now) : BALE_OK;
        free(path);
    }
    return status;
}

static bale_status export_all(csv_export *e, const bale_file_info *info, const target *to)
{
    if (info->kind != BALE_SWARM_FILE)
        return bale_fail(BALE_EFILE, "%s holds a %s, which has no statistics", e->h5.path,
                         bale_file_kind_name(info->kind));
    if (!*info->statistics || info->frames <= 0)
        return bale_fail(BALE_EFILE, "%s holds no statistics: %s", e->h5.path,
                         *info->statistics ? "its run did not finish" : "its model has no mean, histogram or tally");
    e->frames = (size_t)info->frames;
    e->step = read_rows(&e->h5, "/turtles/step", 0, e->frames, "");
    e->time = read_rows(&e->h5, "/turtles/time", 0, e->frames, "");
    e->statistics = calloc(BALE_MAX_STATISTICS, sizeof *e->statistics);
    if (!e->statistics)
        return bale_out_of_memory();
    const char *rest = info->statistics;
    while (e->count < BALE_MAX_STATISTICS && bale_next_name(&rest, &e->statistics[e->count].name))
        read_statistic(e, &e->statistics[e->count++]);
    BALE_TRY(e->h5.status);
    BALE_TRY(write_tables(e, to, CHECK));
    BALE_TRY(bale_publish_temporaries(&e->temporaries, write_tables(e, to, WRITE)));
    return to->wrote ? write_tables(e, to, ANNOUNCE) : BALE_OK;
}

bale_status bale_file_export_statistics(const char *path, const char *csv_path, bool force,
                                        void (*wrote)(void *context, const char *path), void *context)
{
    if (!path || !csv_path)
        return bale_null_argument();
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    csv_export e = {0};
    if (bale_h5_open(&e.h5, path) == BALE_OK && info->complete)
        bale_check_seal(&e.h5);
    if (e.h5.status == BALE_OK)
        e.h5.status = export_all(&e, info, &(target){csv_path, force, wrote, context});
    for (size_t i = 0; i < e.count * COLUMNS_PER_STATISTIC; i++)
        free(e.statistics[i / COLUMNS_PER_STATISTIC].columns[i % COLUMNS_PER_STATISTIC].values);
    free(e.statistics);
    free(e.step.values);
    free(e.time.values);
    bale_file_free_info(info);
    return bale_h5_close(&e.h5);
}

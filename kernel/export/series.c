/* A file for each frame, and a .series file that lists them with their times. */
#include "export/view.h"

#include "base/json.h"
#include "base/paths.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FRAME_VIEW "%s/%06" PRId64 ".hdf"

typedef struct {
    const bale_series *series;
    const char *path, *list, *folder;
    bale_temporaries temporaries;
} series_writer;

static bale_status print_list(FILE *list, void *context)
{
    const series_writer *w = context;
    fputs("{\"file-series-version\": \"1.0\", \"files\": [", list);
    for (int64_t frame = 0; frame < w->series->frames; frame++) {
        char *path = bale_format(FRAME_VIEW, bale_name_of(w->folder), frame);
        if (!path)
            return bale_out_of_memory();
        fputs(frame ? ",\n  {\"name\": " : "\n  {\"name\": ", list);
        bale_json_string(list, path);
        fputs(", \"time\": ", list);
        bale_json_number(list, w->series->times ? fabs(w->series->times[frame]) : (double)frame); /* which must rise */
        fputs("}", list);
        free(path);
    }
    fputs("\n]}\n", list);
    return BALE_OK;
}

static bale_status write_temporaries(series_writer *w)
{
    const bale_series *series = w->series;
    for (int64_t frame = 0; frame < series->frames; frame++) {
        char *path = bale_format(FRAME_VIEW, w->folder, frame);
        const bale_status status =
            path ? series->write_frame(series->context, &w->temporaries, path, frame) : bale_out_of_memory();
        free(path);
        BALE_TRY(status);
    }
    BALE_TRY(series->write_frame(series->context, &w->temporaries, w->path, series->frames - 1));
    BALE_TRY(bale_write_stream(&w->temporaries, w->list, print_list, w));
    bale_remove_numbered(FRAME_VIEW, w->folder, series->frames);
    return BALE_OK;
}

static bale_status write_all(series_writer *w, bool force)
{
    BALE_TRY(bale_check_target(w->list, w->series->source, force));
    const bool is_new = mkdir(w->folder, 0777) == 0;
    if (!is_new && !(errno == EEXIST && force))
        return bale_fail(BALE_EFILE, "cannot make %s: %s%s", w->folder, strerror(errno),
                         errno == EEXIST ? bale_spell_options("; --force replaces the frames in it") : "");
    const bale_status status = bale_publish_temporaries(&w->temporaries, write_temporaries(w));
    if (status != BALE_OK && is_new)
        rmdir(w->folder);
    return status;
}

bale_status bale_write_series(const bale_series *series, const char *path, bool force)
{
    char *list = bale_format("%s.series", path);
    char *folder = bale_format("%s.frames", path);
    const bale_status status = list && folder ? write_all(&(series_writer){series, path, list, .folder = folder}, force)
                                              : bale_out_of_memory();
    free(list);
    free(folder);
    return status;
}

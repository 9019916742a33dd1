/* Chooses among the exports of a swarm's file, and writes that of a volume. */
#include "kinds/swarm/kind.h"

#include "base/paths.h"
#include "export/image_data.h"
#include "export/scene.h"
#include "store/shards.h"
#include "store/volumes.h"

typedef struct {
    bale_h5 h5;
    const char *name;
    bale_volume_cells cells;
    int64_t frame;
} stored_volume;

static bale_status read_plane(const void *context, const char *array, size_t z, void *plane)
{
    stored_volume *v = (stored_volume *)context;
    bale_h5_get_slab(&v->h5, bale_statistic_path(v->name, array).text,
                     strcmp(array, "sum") == 0 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64,
                     (bale_slab){{(hsize_t)v->frame, z}, {4, {1, 1, v->cells.size[1], v->cells.size[0]}}}, plane);
    return v->h5.status;
}

static bale_status write_volume(stored_volume *v, const bale_file_info *info, const char *output,
                                const bale_export_options *options)
{
    if (!bale_require_volume(&v->h5, info, v->name))
        return v->h5.status;
    if (info->frames <= 0)
        return bale_fail(BALE_EFILE, "%s holds no statistics: its run did not finish", v->h5.path);
    BALE_TRY(bale_choose_frame(options, info->frames, &v->frame));
    v->cells = bale_read_volume_cells(&v->h5, v->name);
    BALE_TRY(v->h5.status);
    bale_image_data image = {.arrays = {{"sum", H5T_NATIVE_DOUBLE, sizeof(double), read_plane},
                                        {"counts", H5T_NATIVE_INT64, sizeof(int64_t), read_plane}},
                             .context = v};
    double widest = 0;
    for (size_t k = 0; k < 3; k++) {
        image.size[k] = v->cells.size[k];
        image.spacing[k] = (v->cells.high[k] - v->cells.low[k]) / (double)image.size[k];
        image.origin[k] = v->cells.low[k] + image.spacing[k] / 2;
        widest = fmax(widest, image.spacing[k]);
    }
    for (size_t k = 0; k < 3; k++)
        image.spacing[k] = image.spacing[k] > 0 ? image.spacing[k] : (widest > 0 ? widest : 1);
    return bale_write_image_data(&image, v->h5.path, output);
}

bale_status bale_file_export_volume(const char *path, const char *name, const char *output,
                                    const bale_export_options *options)
{
    if (!path || !name || !output)
        return bale_null_argument();
    const bale_export_options chosen = options ? *options : (bale_export_options){0};
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    // NOLINTNEXTLINE(readability-suspicious-call-argument): its path is the output
    bale_status status = bale_check_output(output, path, chosen.force, NULL);
    if (status == BALE_OK) {
        stored_volume v = {.name = name};
        status = bale_h5_open(&v.h5, path) == BALE_OK ? write_volume(&v, info, output, &chosen) : v.h5.status;
        status = bale_h5_close_after(&v.h5, status);
    }
    bale_file_free_info(info);
    return status;
}

bale_status bale_export_swarm(const bale_options *options, const char *path, const bale_file_info *info,
                              bale_console *console)
{
    const char *output = options->run.output;
    const bool picks_turtles = options->export.has_frame || options->export.trails || options->export.walls;
    const bool picks_samples = options->count || options->samples.has_first || options->samples.form;
    if (options->statistic) {
        if (picks_samples || options->export.trails || options->export.walls ||
            !(bale_ends_with(output, ".vtkhdf") || bale_ends_with(output, ".hdf")))
            return bale_fail(BALE_EARGUMENT, "--stat writes a volume for ParaView, so -o must end with .vtkhdf or "
                                             ".hdf, and of the other options only --frame goes with it");
        BALE_TRY(bale_file_export_volume(path, options->statistic, output, &options->export));
        bale_show_written(console, output);
        return BALE_OK;
    }
    if (bale_ends_with(output, ".csv") && !picks_turtles && !picks_samples && (*info->statistics || !info->kept))
        return bale_file_export_statistics(path, output, options->run.force, bale_show_written, console);
    return bale_export_scene(options, path, info, console);
}

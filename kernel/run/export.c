/* The exports that serve every kind of file that is one scene. */
#include "run/kind.h"

#include "base/paths.h"
#include "store/shards.h"

static bale_status refuse_kind(const char *path, const bale_file_info *info)
{
    return bale_fail(BALE_EARGUMENT, "%s holds a %s, whose samples have exports of their own", path,
                     bale_file_kind_name(info->kind));
}

static bale_status export_file(const char *input, const char *output, const bale_export_options *options,
                               bale_scene_writer *write)
{
    if (!input || !output)
        return bale_fail(BALE_EARGUMENT, "an export needs two paths, but was given a null pointer");
    const bale_export_options chosen = options ? *options : (bale_export_options){0};
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(input, &info));
    const bale_kind *kind = bale_kind_of_file(info->kind);
    bale_status status = kind->write_scene ? bale_check_export(&chosen) : refuse_kind(input, info);
    if (status == BALE_OK && write != bale_measure_scene && !chosen.all_frames)
        status = bale_check_output(output, input, chosen.force, NULL);
    if (status == BALE_OK)
        status = kind->write_scene(input, info, output, &chosen, write);
    bale_file_free_info(info);
    return status;
}

bale_status bale_file_export_png(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_picture);
}

bale_status bale_file_export_ply(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_ply);
}

bale_status bale_file_export_glb(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_glb);
}

bale_status bale_file_export_obj(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_obj);
}

bale_status bale_file_export_swc(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_swc);
}

bale_status bale_file_export_svg(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_svg);
}

bale_status bale_file_measure(const char *path, const bale_export_options *options, bale_measurement *measurement)
{
    const bale_export_options measuring = bale_options_to_measure(options, measurement);
    return measurement ? export_file(path, "", &measuring, bale_measure_scene) : bale_null_argument();
}

bale_status bale_file_export_csv(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_rows);
}

bale_status bale_file_export_trails(const char *path, const char *output, const bale_export_options *options)
{
    if (!options || !(options->trails || options->walls))
        return bale_fail(BALE_EARGUMENT, "--trails must say how many turtles to follow");
    return export_file(path, output, options, bale_write_trails);
}

bale_status bale_file_export_view(const char *source, const char *view_path, bool force)
{
    if (!source || !view_path)
        return bale_null_argument();
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(source, &info));
    bale_status status = bale_check_output(view_path, source, force, NULL);
    const bale_kind *kind = bale_kind_of_file(info->kind);
    if (status == BALE_OK)
        status = kind->write_view ? kind->write_view(source, info, view_path, force) : refuse_kind(source, info);
    bale_file_free_info(info);
    return status;
}

bale_status bale_export_scene(const bale_options *options, const char *source, const bale_file_info *info,
                              bale_console *console)
{
    const char *output = options->run.output;
    const bale_export_options *export = &options->export;
    if (options->count || options->samples.has_first || options->samples.form || options->format)
        return bale_fail(BALE_EARGUMENT, "--count, --sample, --form and --as are only for a dataset");
    if (options->statistic || (export->walls && info->kind != BALE_SWARM_FILE))
        return bale_fail(BALE_EARGUMENT, "--stat and --walls are only for a swarm");
    const bool selects = export->has_window || export->detail > 0 || (export->has_frame && info->growth);
    if (bale_ends_with(output, ".hdf") && !export->has_frame && !export->trails && !export->walls && !selects) {
        BALE_TRY(bale_file_export_view(source, output, export->force));
        if (info->frames > 0)
            bale_log(console, "wrote %s.series (every frame) and %s (the last); they need %s", output, output, source);
        else if (info->growth)
            bale_log(console, "wrote %s.series (every depth) and %s (the last)", output, output);
        else
            bale_log(console, info->kind == BALE_DENSITY_FILE ? "wrote %s, a copy of %s" : "wrote %s; it needs %s",
                     output, source);
        return BALE_OK;
    }
    static const struct {
        const char *ending;
        bale_scene_writer *write;
    } formats[] = {{".png", bale_write_picture}, {".ply", bale_write_ply}, {".glb", bale_write_glb},
                   {".obj", bale_write_obj},     {".swc", bale_write_swc}, {".csv", bale_write_rows},
                   {".svg", bale_write_svg}};
    size_t format = 0;
    while (format < BALE_COUNT_OF(formats) && !bale_ends_with(output, formats[format].ending))
        format++;
    if (format < BALE_COUNT_OF(formats))
        BALE_TRY(export_file(source, output, export, formats[format].write));
    else if ((export->trails || export->walls || selects) &&
             (bale_ends_with(output, ".hdf") || bale_ends_with(output, ".vtkhdf")))
        BALE_TRY(export_file(source, output, export, bale_write_trails));
    else if (export->has_frame)
        return bale_fail(BALE_EARGUMENT, "--frame is for a name that ends with .png, .ply, .glb, .obj or .csv");
    else
        return bale_fail(BALE_EARGUMENT,
                         "the output's name must end with .png, .svg, .ply, .glb, .obj, .swc or .csv; with .hdf, for a "
                         "ParaView 5.11 view "
                         "of every frame; or with .vtkhdf, for --trails, --walls, --stat, --window or --detail");
    bale_show_pictures(console, output, export->all_frames);
    return BALE_OK;
}

#include "export/scene.h"

#include "io/provenance.h"
#include "io/target.h"

#include <math.h>

void bale_add_scene_field(bale_scene *scene, const char *name, size_t width, bale_number_type type)
{
    scene->fields[scene->field_count++] = (bale_scene_field){name, width, scene->width, type};
    scene->width += width;
}

const bale_scene_field *bale_scene_field_named(const bale_scene *scene, const char *name)
{
    for (size_t i = scene->field_count; i-- > 0;) /* a var hides what is built in */
        if (strcmp(scene->fields[i].name, name) == 0)
            return &scene->fields[i];
    return NULL;
}

static bale_h5_path part_name(const char *prefix, const bale_scene_field *field, size_t part)
{
    bale_h5_path name;
    const char ending[] = {'_', "wxyz"[part + (field->width < 4)], '\0'};
    snprintf(name.text, sizeof name.text, "%s%s%s", prefix, field->name, field->width > 1 ? ending : "");
    return name;
}

bale_h5_path bale_part_name(const bale_scene *scene, const bale_scene_field *field, size_t part)
{
    const bale_h5_path name = part_name("", field, part);
    bool is_taken = bale_has_name("x,y,z,cell", name.text);
    for (const bale_scene_field *earlier = scene->fields; earlier < field; earlier++)
        for (size_t k = 0; k < earlier->width; k++)
            is_taken |= strcmp(part_name("", earlier, k).text, name.text) == 0;
    return part_name(is_taken ? "var_" : "", field, part);
}

bale_status bale_check_export(const bale_export_options *options)
{
    if ((uint64_t)options->width > BALE_LONGEST_PICTURE_SIDE || (uint64_t)options->height > BALE_LONGEST_PICTURE_SIDE)
        return bale_fail(BALE_EARGUMENT, "a picture's sides must be from 1 to %d", BALE_LONGEST_PICTURE_SIDE);
    if (!isfinite(options->camera[0] + options->camera[1] + options->radius) || options->radius < 0)
        return bale_fail(BALE_EARGUMENT, "a picture's camera and radius must be finite, and the radius not negative");
    if (options->trails < 0 || (options->has_frame && options->trails))
        return bale_fail(BALE_EARGUMENT, "--trails takes a count of turtles, and no --frame");
    return BALE_OK;
}

static bale_status check_file(const char *path, const bale_file_info *info, const bale_export_options *options)
{
    if (info->kind == BALE_DATASET_FILE)
        return bale_fail(BALE_EARGUMENT, "%s holds a dataset, whose samples have exports of their own", path);
    if (info->kind == BALE_FRACTAL_FILE && (options->has_frame || options->trails))
        return bale_refuse_frames();
    BALE_TRY(info->kind == BALE_FRACTAL_FILE ? bale_check_finished(path, info) : BALE_OK);
    return bale_check_export(options);
}

static bale_status export_file(const char *input, const char *output, const bale_export_options *options,
                               bale_scene_writer *write)
{
    if (!input || !output)
        return bale_fail(BALE_EARGUMENT, "an export needs two paths, but was given a null pointer");
    const bale_export_options chosen = options ? *options : (bale_export_options){0};
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(input, &info));
    bale_status status = check_file(input, info, &chosen);
    if (status == BALE_OK)
        status = bale_check_output(output, input, chosen.force, NULL);
    if (status == BALE_OK)
        status = (info->kind == BALE_FRACTAL_FILE ? bale_export_stored_fractal
                                                  : bale_export_stored_swarm)(input, info, output, &chosen, write);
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

bale_status bale_file_export_csv(const char *path, const char *output, const bale_export_options *options)
{
    return export_file(path, output, options, bale_write_rows);
}

bale_status bale_file_export_trails(const char *path, const char *output, const bale_export_options *options)
{
    if (!options || !options->trails)
        return bale_fail(BALE_EARGUMENT, "--trails must say how many turtles to follow");
    return export_file(path, output, options, bale_write_trails);
}

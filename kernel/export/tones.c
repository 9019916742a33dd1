#include "export/tones.h"

static const char *default_color(const bale_scene *scene)
{
    static const char *const of_lines[] = {"color", "depth", "index"};
    for (size_t i = 0; i < BALE_COUNT_OF(of_lines) && scene->is_fractal; i++)
        if (bale_scene_field_named(scene, of_lines[i]))
            return of_lines[i];
    if (scene->has_cells)
        return "time";
    for (size_t i = 1; i < scene->field_count; i++)
        if (scene->fields[i].width == 1 && strcmp(scene->fields[i].name, "stopped") != 0 &&
            strcmp(bale_part_name(scene, &scene->fields[i], 0).text, scene->fields[i].name) == 0)
            return scene->fields[i].name;
    return "distance";
}

double bale_rough_log(double value)
{
    int exponent = 0;
    const double fraction = frexp(value, &exponent);
    const double x = (fraction - M_SQRT1_2) / (fraction + M_SQRT1_2);
    return value > 0 ? exponent * M_LN2 + 2 * x * (1 + x * x * (1.0 / 3 + x * x / 5)) : -DBL_MAX;
}

bale_status bale_choose_tones(const bale_scene *scene, const bale_export_options *options, bale_tones *tones)
{
    static const char *const built_in[] = {"none", "distance", "x", "y", "z"};
    const char *name = options->color ? options->color : default_color(scene);
    const double *range = options->color_range;
    const bool is_plant = scene->is_fractal && bale_has_name("color,depth", name);
    *tones = (bale_tones){.colormap = options->colormap ? options->colormap
                                      : is_plant        ? BALE_COLORMAP_PLANT
                                                        : BALE_COLORMAP_SUNSET,
                          INFINITY,
                          -INFINITY,
                          range[0] < range[1],
                          options->log,
                          {scene->origin[0], scene->origin[1], scene->origin[2]}};
    if (tones->is_fixed) {
        tones->least = options->log ? bale_rough_log(range[0]) : range[0];
        tones->most = options->log ? bale_rough_log(range[1]) : range[1];
    }
    for (size_t i = scene->field_count; i-- > 0;) {
        for (size_t k = 0; k < scene->fields[i].width; k++) {
            tones->at = (int)(scene->fields[i].at + k);
            if (strcmp(bale_part_name(scene, &scene->fields[i], k).text, name) == 0)
                return BALE_OK;
        }
    }
    for (size_t i = 0; i < BALE_COUNT_OF(built_in); i++) {
        tones->at = BALE_UNCOLORED + (int)i;
        if (strcmp(built_in[i], name) == 0)
            return BALE_OK;
    }
    bale_set_message("--color: %s has no '%s'; it has none, distance, x, y, z", scene->name, name);
    for (const bale_scene_field *field = scene->fields; field < scene->fields + scene->field_count; field++)
        for (size_t k = 0; k < field->width; k++)
            bale_set_message("%s, %s", bale_message(), bale_part_name(scene, field, k).text);
    return bale_fail(BALE_EARGUMENT, "%s%s", bale_message(),
                     scene->stands_on_z ? bale_spell_options("; a run's --fields stores more") : "");
}

bale_status bale_check_swarm_picture(const bale_plan *plan, const bale_export_options *options)
{
    bale_scene scene = {.name = "the run"};
    bale_add_swarm_fields(&scene, plan, options->trails > 0);
    BALE_TRY(bale_choose_frame(options, plan->frames, &(int64_t){0}));
    return options->color ? bale_choose_tones(&scene, options, &(bale_tones){.at = 0}) : BALE_OK;
}

bale_status bale_check_fractal_color(const char *color, bool is_ifs)
{
    const char *names = is_ifs ? "none,distance,x,y,z,id" : "none,distance,x,y,z,index,radius,depth,color,parent";
    return !color || bale_has_name(names, color)
               ? BALE_OK
               : bale_fail(BALE_EARGUMENT, "--color takes one of %s here, not '%s'", names, color);
}

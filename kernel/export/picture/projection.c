#include "export/picture/projection.h"

#include "base/host.h"
#include "base/interrupt.h"
#include "base/tasks.h"
#include "export/picture/framing.h"
#include "export/png.h"

#include <stdlib.h>

enum { DECADES_SHOWN = 3 };

typedef struct {
    const bale_cube_grid *grid;
    const double *values;
    bale_bounds box; /* that is seen */
    bale_canvas canvas;
    bale_framing framing;
    bale_bitmap bitmap;
    double *sums; /* by pixel */
} projection;

/* They frame it. A side of one or two voxels is that of a flat volume. */
static bale_status play_corners(const bale_scene *scene, bale_row_reader reader)
{
    const projection *p = scene->source;
    const bool is_seen = bale_bounds_touch(&p->box, &p->box);
    double corners[8][BALE_FIRST_FIELD_IN_ROW] = {{0}};
    for (size_t i = 0; i < BALE_COUNT_OF(corners); i++)
        for (size_t k = 0; k < 3; k++)
            corners[i][k] = (i >> k & 1 && p->grid->size[k] > 2 ? p->box.high : p->box.low)[k];
    return is_seen ? reader.take(reader.context, &(bale_rows){BALE_DOTS, BALE_COUNT_OF(corners), *corners}) : BALE_OK;
}

typedef struct {
    const double *values;
    double sum;
} ray;

static inline void add_voxel(void *context, size_t voxel, double share)
{
    ray *r = context;
    r->sum += share * r->values[voxel];
}

static bale_status project_row(void *context, size_t row, int thread)
{
    (void)thread;
    const projection *p = context;
    const bale_framing *framing = &p->framing;
    const double samples = (double)p->canvas.supersampling;
    const double reach = 2 * (bale_longest_side(&p->box) + p->grid->side);
    for (size_t column = 0; column < p->bitmap.width; column++) {
        const double place[] = {framing->corner[0] + (((double)column + 0.5) * samples - 0.5) / framing->scale,
                                framing->corner[1] + (((double)row + 0.5) * samples - 0.5) / framing->scale};
        double whole[2][3];
        for (size_t i = 0; i < 6; i++)
            whole[i / 3][i % 3] =
                place[0] * framing->axes[0][i % 3] + place[1] * framing->axes[1][i % 3] +
                (bale_dot3(p->box.low, framing->axes[2]) + (i < 3 ? -reach : reach)) * framing->axes[2][i % 3];
        double ends[2][3];
        double share = 0;
        ray r = {p->values, 0};
        if (bale_part_within(&p->box, whole[0], whole[1], ends, &share))
            bale_traverse(p->grid, ends[0], ends[1], add_voxel, &r);
        p->sums[row * p->bitmap.width + column] = r.sum * share * 2 * reach / p->grid->side;
    }
    return bale_check_interrupt();
}

static bale_status draw(projection *p, const char *output, bale_export_options options)
{
    const bale_scene scene = {"the density", BALE_F64, .width = BALE_FIRST_FIELD_IN_ROW, .play = play_corners, p};
    const bale_bounds window = bale_window_of(&scene, &options);
    bale_bounds_clip(&p->box, window.low, window.high);
    options.color = "x";
    options.colormap = options.colormap ? options.colormap : BALE_COLORMAP_INFERNO;
    BALE_TRY(bale_frame_scene(&scene, &options, &p->canvas, &p->framing));
    BALE_TRY(bale_parallel_for(p->bitmap.height, options.threads ? options.threads : bale_default_threads(),
                               project_row, p));
    const size_t count = p->bitmap.width * p->bitmap.height;
    bale_tones tones;
    BALE_TRY(bale_choose_tones(&scene, &options, &tones));
    for (size_t i = 0; i < count; i++)
        bale_include_tone(&tones, &p->sums[i]);
    if (tones.is_logarithmic && !tones.is_fixed) /* or a ray that only grazes a voxel would set the range */
        tones.least = fmax(tones.least, tones.most - DECADES_SHOWN * M_LN10);
    for (size_t i = 0; i < count; i++) {
        double color[3];
        bale_color_of_tone(&p->framing.shading, bale_tone_of(&tones, &p->sums[i]), color);
        for (size_t k = 0; k < 3; k++)
            p->bitmap.pixels[3 * i + k] =
                (uint8_t)((p->sums[i] > 0 ? color : bale_background_of(&p->framing.shading))[k] + 0.5);
    }
    return bale_write_png(output, &p->bitmap);
}

bale_status bale_write_projection(const bale_cube_grid *grid, const double *values, const char *output,
                                  const bale_export_options *options)
{
    projection p = {grid, values, bale_bounds_of_cubes(grid), .canvas = bale_canvas_for(options)};
    const size_t width = p.canvas.width / p.canvas.supersampling;
    const size_t height = p.canvas.height / p.canvas.supersampling;
    p.bitmap = (bale_bitmap){width, height, true, calloc(width * height, 3)};
    p.sums = calloc(width * height, sizeof *p.sums);
    const bale_status status = p.sums && p.bitmap.pixels ? draw(&p, output, *options) : bale_out_of_memory();
    free(p.sums);
    free(p.bitmap.pixels);
    return status;
}

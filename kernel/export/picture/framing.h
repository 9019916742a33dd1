/* Where a scene lies on a canvas: the camera, the scale at which it fills that, and the range of its tones. */
#ifndef BALE_EXPORT_PICTURE_FRAMING_H
#define BALE_EXPORT_PICTURE_FRAMING_H

#include "export/tones.h"
#include "export/walls.h"
#include "render/canvas.h"

typedef struct {
    double axes[3][3]; /* right, down, and toward the eye */
    double corner[3];  /* along those, of the canvas's first sample at the farthest depth */
    double scale;      /* samples to a unit */
    size_t radius_at;  /* in a row, or 0 */
    bool has_widths;   /* its lines have radii of their own, and do not use the next */
    double radius;     /* in samples */
    bool is_flat, has_window;
    bale_bounds window; /* from the scene's origin; or all of space */
    bale_tones tones;
    bale_shading shading;
    size_t parts; /* if the scene has been divided */
    bale_scene walls;
    bale_wall_source wall_source;
} bale_framing;

/* It has no samples yet. */
bale_canvas bale_canvas_for(const bale_export_options *options);

/* Goes through the scene, or its outline. It also makes the scene of any walls. */
bale_status bale_frame_scene(const bale_scene *scene, const bale_export_options *options, const bale_canvas *canvas,
                             bale_framing *framing);

static inline bool bale_is_finite3(const double *row)
{
    return isfinite(row[0]) && isfinite(row[1]) && isfinite(row[2]);
}

#define BALE_THINNEST 0.72 /* a ball of that radius always covers a sample */

/* False if the row's position is not finite. */
static inline bool bale_project_row(const bale_framing *framing, const double *row, bale_vertex *vertex)
{
    double place[3];
    for (size_t k = 0; k < 3; k++)
        place[k] = (bale_dot3(row, framing->axes[k]) - framing->corner[k]) * framing->scale;
    const double radius = framing->has_widths ? fabs(row[framing->radius_at]) * framing->scale : framing->radius;
    *vertex =
        (bale_vertex){place[0], place[1], place[2], isfinite(radius) && radius > BALE_THINNEST ? radius : BALE_THINNEST,
                      bale_tone_of(&framing->tones, row)};
    return bale_is_finite3(place);
}

/* Cuts the ends that two rows have been projected to, at the window. False if nothing is left. */
bool bale_clip_to_window(const bale_framing *framing, const double *from, const double *to, bale_vertex ends[2]);

#endif

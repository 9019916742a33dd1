/* Where a scene lies in its picture, and what colours it. */
#ifndef BALE_EXPORT_FRAMING_H
#define BALE_EXPORT_FRAMING_H

#include "export/scene.h"
#include "render/canvas.h"
#include "render/shading.h"

typedef struct {
    double axes[3][3]; /* right, down, and toward the eye */
    double corner[3];  /* along those, of the canvas's first sample at the farthest depth */
    double scale;      /* samples to a unit */
    size_t radius_at;  /* in a row, or 0 for the next */
    double radius;     /* in samples */
    int tone_at;       /* in a row, or one of the two below */
    double least_tone, tone_scale;
    bale_look look;
} bale_framing;

enum { BALE_BY_DISTANCE = -1, BALE_UNCOLORED = -2 };

/* Goes through the scene once. */
bale_status bale_frame_scene(const bale_scene *scene, const bale_export_options *options, const bale_canvas *canvas,
                             bale_framing *framing);

/* False if the row's position is not finite. */
bool bale_dab_of(const bale_framing *framing, const double *row, bale_dab *dab);

#endif

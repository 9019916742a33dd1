/* From a canvas to colours. */
#ifndef BALE_RENDER_SHADING_H
#define BALE_RENDER_SHADING_H

#include "render/canvas.h"

#include <stdbool.h>

typedef struct {
    bool is_plant; /* its tones go from bark to leaf, and not from blue to gold */
    bool is_light; /* the background */
    double depth;  /* of the nearest thing, where the farthest is at 0 */
} bale_look;

/* Into pixels[row][column][3]. What is far fades, and what lies behind its neighbours is in their shadow. */
bale_status bale_shade(const bale_canvas *canvas, const bale_look *look, uint8_t *pixels);

#endif

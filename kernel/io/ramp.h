/* The list 0, 1, 2, ..., which is the connectivity of every part of a fractal. It is compressed once, and shared. */
#ifndef BALE_IO_RAMP_H
#define BALE_IO_RAMP_H

#include "io/h5.h"

#define BALE_RAMP_PATH "/bale/ramp"

/* As int32, of that length. */
void bale_put_ramp(bale_h5 *h5, size_t length);

#endif

/* A fractal's file, read back as the pieces that made it. */
#ifndef BALE_KINDS_LSYSTEM_REPLAY_H
#define BALE_KINDS_LSYSTEM_REPLAY_H

#include "kinds/lsystem/layout.h"

/* In order, on the calling thread. The sink gets every stored field. */
bale_status bale_replay_fractal(bale_h5 *h5, const bale_file_info *info, const bale_division *division,
                                const bale_fractal_sink *sink);

#endif

/* A figure as a VTKHDF UnstructuredGrid, which every ParaView from 5.11 on reads. */
#ifndef BALE_EXPORT_GRID_H
#define BALE_EXPORT_GRID_H

#include "render/figure.h"
#include "store/hdf5/h5.h"

/* Its points and cells, with empty groups for their data. A cloud is one cell. */
void bale_put_grid(bale_h5 *h5, const bale_figure *figure);

#endif

/* /classes: the maps of a dataset's iterated function systems. */
#ifndef BALE_KINDS_DATASET_CLASSES_H
#define BALE_KINDS_DATASET_CLASSES_H

#include "dataset/sampler.h"
#include "lang/ifs/ifs.h"
#include "store/hdf5/h5.h"
#include "store/temporary_file.h"

#include <bale/sampler.h>

void bale_put_classes(bale_h5 *h5, const bale_sampler *sampler);

/* Only its maps. Returns their dimensions. */
int bale_get_class(bale_h5 *h5, uint64_t number, bale_class *found);

/* As a table. */
bale_status bale_save_maps(bale_temporaries *temporaries, const char *path, const bale_map *maps, size_t count,
                           int dimensions);

#endif

/* /classes: the maps of a dataset's iterated function systems. */
#ifndef BALE_IO_CLASSES_H
#define BALE_IO_CLASSES_H

#include "io/draft.h"
#include "io/h5.h"
#include "model/ifs.h"

#include <bale/sampler.h>

typedef struct {
    bale_map maps[BALE_MAX_MAPS];
    size_t count;
    /* Of one that was found by a search. */
    uint64_t seed, rejections[BALE_REJECTION_COUNT];
} bale_class;

typedef struct {
    uint64_t count;
    int dimensions;
    const bale_ifs *read; /* which names them, or NULL if they were found by a search */
    void (*get)(const void *context, uint64_t number, bale_class *found);
    const void *context;
} bale_classes;

void bale_put_classes(bale_h5 *h5, const bale_classes *classes);

/* Only its maps. Returns their dimensions. */
int bale_get_class(bale_h5 *h5, uint64_t number, bale_class *found);

/* If the other file has any. */
void bale_copy_classes(bale_h5 *h5, const char *from);

/* As a table. */
bale_status bale_save_maps(bale_drafts *drafts, const char *path, const bale_map *maps, size_t count, int dimensions);

#endif

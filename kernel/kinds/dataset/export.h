/* What the exports of a dataset share: its file, and its samples read back as figures. */
#ifndef BALE_KINDS_DATASET_EXPORT_H
#define BALE_KINDS_DATASET_EXPORT_H

#include "kinds/dataset/replay.h"
#include "render/figure.h"

#include <bale/dataset.h>

typedef struct {
    const char *path, *output;
    bale_dataset_export options;
    bale_stored_dataset stored;
    uint64_t first; /* its place in the file */
} bale_sample_export;

/* Opens and checks both paths, and calls `write`. */
bale_status bale_export_dataset(const char *path, const char *output, const bale_dataset_export *options,
                                bale_status (*write)(bale_sample_export *e));

/* The form that was asked for, or else the first that the file has of those named, which are joined by commas. */
bale_status bale_choose_form(bale_sample_export *e, const char *names, const bale_array_info **form);

/* From a form that is not a picture. It is measured. Free the figure even if this fails. */
bale_status bale_read_figure(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                             bale_figure *figure);

#endif

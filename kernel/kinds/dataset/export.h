/* What a dataset's exports share. A form is one of the ways in which a sample is stored, such as its points or its
 * voxels. */
#ifndef BALE_KINDS_DATASET_EXPORT_H
#define BALE_KINDS_DATASET_EXPORT_H

#include "export/scene.h"
#include "kinds/dataset/replay.h"
#include "render/figure.h"
#include "render/voxels.h"

#include <bale/dataset.h>

typedef struct {
    const char *path, *output;
    const char *format; /* of a folder's files, or NULL if the output is a file */
    bale_dataset_export options;
    bale_export_options drawing; /* as those give them, or zeros */
    bale_stored_dataset stored;
    uint64_t first; /* its place in the file */
} bale_export_job;

/* Opens the dataset, checks an output that is a file, and calls `write`. */
bale_status bale_run_export(const char *path, const char *output, const char *format,
                            const bale_dataset_export *options, bale_status (*write)(bale_export_job *e));

/* The form that was asked for, or else the first that the file has of those named, which are joined by commas. */
bale_status bale_choose_form(bale_export_job *e, const char *names, const bale_array_info **form);

/* From a form that is not a picture. It sets the bounds. Free the figure even if this fails. */
bale_status bale_read_figure(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                             bale_figure *figure);

/* Of a form that is a mask. */
bale_status bale_read_grid(bale_stored_dataset *stored, const bale_array_info *form, uint64_t place,
                           bale_voxel_grid *grid);

/* NULL, with a failure, unless it has so many numbers of that size. */
const void *bale_read_exactly(bale_stored_dataset *stored, const char *name, uint64_t place, size_t count,
                              size_t item_size);

/* One of an array's numbers, as text. */
void bale_print_item(FILE *out, const bale_array_info *array, const void *bytes, size_t index, bool is_json);

/* A sample of a form, and how to draw it. */
typedef struct {
    bale_stored_dataset *stored;
    const bale_array_info *form;
    uint64_t place;
    const bale_export_options *drawing;
} bale_stored_sample;

/* Calls `use` with the sample's scene, and with the options for it. */
bale_status bale_with_sample_scene(const bale_stored_sample *sample,
                                   bale_status (*use)(void *context, const bale_scene *scene,
                                                      const bale_export_options *options),
                                   void *context);

typedef struct bale_sample_format {
    const char *name; /* for --as, or NULL */
    const char *extension;
    const char *forms; /* that it takes, with the best first; or NULL if it has them all */
    bale_status (*print)(FILE *out, const struct bale_sample_format *format, const bale_stored_sample *sample);
    bale_scene_printer *print_scene;
} bale_sample_format;

/* Up to one with no extension. */
extern const bale_sample_format bale_sample_formats[];

/* One view of a sample's images. */
bale_status bale_print_view(FILE *out, const bale_stored_sample *sample, size_t view);

bale_status bale_write_sheet(bale_export_job *e);
bale_status bale_write_sample_for_paraview(bale_export_job *e);

#endif

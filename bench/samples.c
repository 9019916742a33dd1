/* Datasets in the current folder: making each form of a sample, and exporting each format. An item is a sample. */
#include "harness.h"
#include "jobs.h"

#include <stdio.h>

#define ORGAN "window=-21,-21,-21:21,21,21"

typedef struct {
    const char *name, *format, *model;
    int count;
    const char *settings[9];
} job;

static const char vessels[] = DATA_FOLDER "/vessels.l";

static const job jobs[] = {
    {"sample_geometry", NULL, vessels, 2000, {"geometry"}},
    {"sample_clearance", NULL, vessels, 1000, {"geometry", "clearance=0.2"}},
    {"sample_points", NULL, vessels, 2000, {"points=2048"}},
    {"sample_surface", NULL, vessels, 500, {"points=2048", "surface"}},
    {"sample_image", NULL, vessels, 500, {"image=224", ORGAN}},
    {"sample_voxels", NULL, vessels, 100, {"voxels=192", ORGAN}},
    {"sample_centerlines", NULL, vessels, 100, {"voxels=192", "centerlines", ORGAN}},
    {"sample_partial_volume", NULL, vessels, 40, {"voxels=192", "partial-volume", ORGAN}},
    {"sample_patches",
     NULL,
     NULL,
     1000,
     {"search=2d", "classes=10", "min-fill=0.2", "jitter=0.2", "image=362", "normalize=axes", "patch=3", "flips"}},
    {"export_png",
     "png",
     NULL,
     1000,
     {"search=2d", "classes=10", "min-fill=0.2", "jitter=0.2", "image=362", "normalize=axes", "patch=3", "flips"}},
    {"export_tar", "tar", vessels, 1000, {"points=2048", "image=224"}},
    {"export_nifti", "nifti", vessels, 100, {"voxels=192", ORGAN}},
    {"export_swc", "swc", vessels, 500, {"geometry"}},
    {"export_ply", "ply", vessels, 500, {"geometry"}},
    {"export_glb", "glb", vessels, 100, {"geometry"}},
    {"export_obj", "obj", vessels, 20, {"geometry"}}};

typedef struct {
    const job *job;
    int threads;
} variant;

static double count_if_done(const variant *v, bale_status status)
{
    if (status != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    return status == BALE_OK ? v->job->count : 0;
}

static double make(const void *context)
{
    const variant *v = context;
    const bale_dataset_options options = {v->job->model, v->job->settings, v->job->count, .folder = OUTPUT_FOLDER,
                                          .threads = v->threads};
    return count_if_done(v, bale_dataset_run(&options, NULL));
}

static void prepare(const void *context) { make(&(variant){((const variant *)context)->job, 0}); }

static double export_all(const void *context)
{
    const variant *v = context;
    const bale_dataset_export options = {.drawing = &(bale_export_options){.threads = v->threads}};
    return count_if_done(
        v, bale_dataset_export_folder(OUTPUT_FOLDER "/dataset.h5", OUTPUT_FOLDER "/export", v->job->format, &options));
}

void add_sample_jobs(void)
{
    static variant variants[2 * sizeof jobs / sizeof *jobs];
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        const job *j = &jobs[i / 2];
        variants[i] = (variant){j, i % 2 == 0};
        bench_add(j->name, i % 2 ? "all_threads" : "one_thread",
                  (bench_work){j->format ? export_all : make, remove_outputs, &variants[i],
                               .prepare = j->format ? prepare : NULL});
    }
}

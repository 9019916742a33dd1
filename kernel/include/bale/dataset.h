/** Many labelled samples of one model, in files, as `bale dataset` makes them. */
#ifndef BALE_DATASET_H
#define BALE_DATASET_H

#include <bale/export.h>
#include <bale/file.h>
#include <bale/job.h>

/** All zeros are the defaults, and later versions may add members. */
typedef struct bale_dataset_options {
    const char *model; /**< this and the next are as for bale_sampler_create */
    const char *const *settings;
    int64_t count;      /**< 0 for every row of the table, in each class */
    int64_t parts;      /**< at least so many shards; 0 for one per 8 GB or so */
    const char *folder; /**< which is made if need be, and gets dataset.h5; or NULL to store nothing */
    bool force;         /**< whether an existing dataset may be replaced */
    bool digest;        /**< compute the digest even with no folder */
    int threads;        /**< unless the settings say; 0 for OpenMP's default */
    void *context;      /**< passed to the next three, which may be NULL and run on the calling thread */
    void (*warn)(void *context, const char *warning);
    void (*search_progress)(void *context, double classes_found, double classes_planned);
    void (*progress)(void *context, double samples_done, double samples_planned);
    bale_job_options job; /**< shard I of N is dataset.I-of-N.h5 */
} bale_dataset_options;

typedef struct bale_dataset_result {
    uint64_t samples_made; /**< in this call */
    uint64_t first_sample, samples, all_samples, classes;
    uint64_t rejected_samples[BALE_REJECTION_COUNT], rejected_classes[BALE_REJECTION_COUNT];
    uint64_t clipped;
    uint64_t running, left_flow; /**< as in bale_result, over the samples; the first only if they have statistics */
    uint64_t seed;
    bale_precision precision;
    bale_backend backend;
    int threads;
    double file_size;  /**< in bytes, with its shards */
    uint64_t digest;   /**< 0 unless it was stored or the digest was asked for */
    bool was_finished; /**< by an earlier run, which left nothing to resume */
    bool native;       /**< whether a swarm's native code was running by the end */
} bale_dataset_result;

/** result may be NULL. */
BALE_API bale_status bale_dataset_run(const bale_dataset_options *options, bale_dataset_result *result);

/** As bale_file_merge, for the shards in a folder. The output may be NULL, for dataset.h5 there. */
BALE_API bale_status bale_dataset_merge(const char *folder, const char *output, const bale_merge_options *options);

/** All zeros are the defaults. */
typedef struct bale_dataset_export {
    bool has_first;
    uint64_t first; /**< the index of a sample; by default the file's first */
    uint64_t count; /**< for a sheet, or 0 for 64; for a folder, or 0 for all, unless `first` is given */
    /** "geometry", "trajectories", "points", "images", "voxels" or "centerlines"; NULL for the best there is. */
    const char *form;
    bool force;
    void *context; /**< passed to the next, which may be NULL and is given each thing that is written */
    void (*wrote)(void *context, const char *path);
    const bale_export_options *drawing; /**< for a mesh or a picture, and a folder's threads and warnings; or NULL */
} bale_dataset_export;

/** In all three, `path` is a dataset's file and options may be NULL. The first writes a contact sheet as PNG. The
 *  second writes one sample in the format that the output's extension names, or else as VTKHDF for ParaView 5.11 or
 *  later. The third writes the labels as NAME.csv, with a row for each sample, and the maps of any classes as tables in
 *  the folder NAME.classes. */
BALE_API bale_status bale_dataset_export_sheet(const char *path, const char *output,
                                               const bale_dataset_export *options);
BALE_API bale_status bale_dataset_export_sample(const char *path, const char *output,
                                                const bale_dataset_export *options);
BALE_API bale_status bale_dataset_export_tables(const char *path, const char *output,
                                                const bale_dataset_export *options);

/** Every sample into a new folder. The format is "png", "tar", "nifti", "swc", "ply", "glb" or "obj". */
BALE_API bale_status bale_dataset_export_folder(const char *path, const char *folder, const char *format,
                                                const bale_dataset_export *options);

#endif

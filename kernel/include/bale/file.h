/** Files that bale wrote. */
#ifndef BALE_FILE_H
#define BALE_FILE_H

#include <bale/sampler.h>
#include <bale/swarm.h>

/** The points of an IFS are stored as a swarm. */
typedef enum bale_file_kind { BALE_SWARM_FILE, BALE_FRACTAL_FILE, BALE_DATASET_FILE, BALE_DENSITY_FILE } bale_file_kind;

/** "swarm", "fractal", "dataset" or "density", or NULL past the last. */
BALE_API const char *bale_file_kind_name(bale_file_kind kind);

/** What a file holds and how it was made. It owns all that it points to. */
typedef struct bale_file_info {
    int64_t format_version;
    char *program_version;
    char *engine; /**< "simd" or "reference" */
    char *model_name, *model_text;
    char *inputs;                    /**< a line for each table that the run read: a hash and its name */
    char *fields;                    /**< names, joined by commas */
    char *statistics;                /**< the same */
    char *digest;                    /**< of what has been committed, as 16 hexadecimal digits */
    bale_precision precision, store; /**< of the arithmetic, and of the arrays */
    char *shards; /**< of a merged file, a line for each that it needs: a digest, and the path from its folder */
    bale_file_kind kind;
    bool complete, compressed;
    int64_t shard, shard_count; /**< 0 and 1 for a whole run, merged or not */
    int64_t merged_shards;      /**< the lines of `shards` */
    int64_t parts, asked_parts;
    uint64_t seed;
    bale_parameter *parameters;
    size_t parameter_count;
    /* Of a swarm. */
    int64_t turtles, steps, every;  /**< as in bale_plan */
    int64_t kept;                   /**< 0 if the file has only statistics */
    int64_t frames, planned_frames; /**< these differ if the run did not finish */
    int64_t all_turtles, all_kept;  /**< in all the shards */
    uint64_t first_id, not_finite, capped_moves;
    uint64_t running, strays; /**< as in bale_result; 0 in format 1 */
    double timestep;
    double period[3]; /**< the sides of a box that wraps, or zeros */
    /* Of a fractal. */
    char *dialect, *method, *entry, *view_text; /**< the last two may be empty */
    int64_t depth, first_segment, segments, all_segments, lines, polygons, points, deepest;
    int64_t range[2]; /**< that was asked for, or -1 twice */
    double angle, length, end[3], bounds[6];
    /* Of a dataset, whose `fields` are its samples' arrays. */
    char *recipe; /**< its settings, a line each, but for the seed, the precision and the names of other files */
    int64_t first_sample, samples, all_samples, classes;
    uint64_t rejected_samples[BALE_REJECTION_COUNT], rejected_classes[BALE_REJECTION_COUNT];
    uint64_t clipped;   /**< branches that reach outside their masks */
    uint64_t left_flow; /**< of a swarm, as in bale_result */
    /* Of a fractal or a density. */
    uint64_t has_window, growth; /**< 0 or 1 */
    double window[6], detail;
    /* Of a density. Its `points` are those of an IFS, and its `length` the total in this file. */
    int64_t density, voxels[3]; /**< along the longest side, as was asked for; and along x, y and z */
    double corner[3], voxel_size, unit;
    uint64_t outside;
    uint64_t first_step; /**< of a swarm, as in bale_plan */
} bale_file_info;

/** The caller frees *info. It fails if a merged file lacks a shard, as do all the calls below. */
BALE_API bale_status bale_file_read_info(const char *path, bale_file_info **info);

/** Accepts NULL. */
BALE_API void bale_file_free_info(bale_file_info *info);

/** Reads all of a finished file, or of its shards, and checks it against its checksums. digest may be NULL. */
BALE_API bale_status bale_file_verify(const char *path, uint64_t *digest);

/** All zeros are the defaults. */
typedef struct bale_merge_options {
    bool force;    /**< whether an existing file may be replaced */
    bool copy;     /**< copy the data, so that the file stands alone; the one shard may then be any whole file */
    bool compress; /**< the copy */
    void *context; /**< passed to the next, which may be NULL */
    void (*warn)(void *context, const char *warning);
} bale_merge_options;

/** Makes one file over all the shards of a run, in any order. options may be NULL. */
BALE_API bale_status bale_file_merge(const char *const *shards, size_t count, const char *output,
                                     const bale_merge_options *options);

/** Writes small files that let ParaView 5.11 open `source` without a copy of its data. For a view NAME.hdf of a swarm
 *  these are NAME.hdf (the last frame), NAME.hdf.series (all frames) and the folder NAME.hdf.frames. A fractal needs
 *  only the first. */
BALE_API bale_status bale_file_export_view(const char *source, const char *view_path, bool force);

/** Writes the statistics as CSV. NAME.csv gets a row for each frame, with the means and the totals, and NAME.STAT.csv
 *  the bins of each histogram or tally. `wrote` may be NULL, and is called with the path of each. */
BALE_API bale_status bale_file_export_statistics(const char *path, const char *csv_path, bool force,
                                                 void (*wrote)(void *context, const char *path), void *context);

#endif

/* A kind of work: a swarm, an L-system, an IFS or a dataset. Each has a folder in kinds/ and one of these descriptors,
 * which is all that run/ and cli/ know of it. */
#ifndef BALE_RUN_KIND_H
#define BALE_RUN_KIND_H

#include "export/scene.h"
#include "run/console.h"
#include "run/driver.h"
#include "run/options.h"
#include "store/provenance.h"
#include "store/shards.h"

struct bale_kind {
    const char *name; /* "a swarm" */
    const char *unit; /* of its progress */

    /* The kind of model that it runs, or 0 for any. `is_hinted`: an option was given that it takes and swarms do
     * not. */
    bale_model_kind model;
    bool (*is_model)(const char *path, bool is_hinted);

    /* Loads the model, plans or runs it, and reports. options->run has its output and callbacks already. */
    bale_status (*command)(const bale_options *options, bale_console *console);

    /* The steps of a run. Every rank calls them in this order, with a `run` that starts as zeros. `plan` starts with
     * bale_begin_run, and sets driver->info. `conclude` is called even if an earlier run did all the work, and only the
     * first rank is given `written`. `end` frees, and on success fills in any result. */
    size_t run_size;
    bale_status (*plan)(void *run, bale_driver *driver, const void *model, const void *options);
    bale_status (*prepare)(void *run);
    bale_status (*run_shard)(void *run, bale_share share, bale_output *output /* or NULL */);
    bale_status (*conclude)(void *run, const bale_file_info *written /* or NULL */);
    void (*end)(void *run, bale_status status, void *result);

    /* Its files. A kind that writes another's leaves all these out. */
    bale_file_kind file;
    const bale_schema *schema;
    void (*report_file)(bale_report *report, const bale_file_info *info);
    /* Reads all the numbers of a file that is not merged, and gives their digest. */
    bale_status (*verify)(const char *path, const bale_file_info *info, uint64_t *digest);
    /* These begin an output that has been claimed. `whole` starts as the first shard's, with the list of them all. */
    bale_status (*merge)(bale_output *output, const bale_shards *shards, bale_file_info *whole);
    bale_status (*copy)(bale_output *output, const char *path, const bale_file_info *source,
                        const bale_file_info *copy);
    /* bale export, which may go through the next two. They are NULL for a kind whose files are not one scene. */
    bale_status (*export)(const bale_options *options, const char *path, const bale_file_info *info,
                          bale_console *console);
    bale_status (*write_scene)(const char *path, const bale_file_info *info, const char *output,
                               const bale_export_options *options, bale_scene_writer *write);
    bale_status (*write_view)(const char *source, bale_file_info *info, const char *path, bool force);
};

/* Up to a NULL. A model belongs to the first whose is_model accepts it. */
extern const bale_kind *const bale_kinds[];

const bale_kind *bale_kind_of_file(bale_file_kind file);

/* The `export` of a kind that has a scene and a view. */
bale_status bale_export_scene(const bale_options *options, const char *source, const bale_file_info *info,
                              bale_console *console);

#endif

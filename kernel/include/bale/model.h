/** Compiled models. One never changes, so any number of swarms and threads may share it. */
#ifndef BALE_MODEL_H
#define BALE_MODEL_H

#include <bale/data.h>
#include <bale/status.h>
#include <stddef.h>

typedef struct bale_model bale_model;

/** Compiles a swarm model. name stands for the file in messages. The caller frees *model. */
BALE_API bale_status bale_model_compile(const char *text, const char *name, bale_model **model);

/** The same, with arrays in place of the files of those names, each of which the text must have in quotes. It copies
 * them. */
BALE_API bale_status bale_model_compile_with(const char *text, const char *name, const bale_model_data *data,
                                             size_t data_count, bale_model **model);

/** Reads a file and compiles it. The caller frees *model. */
BALE_API bale_status bale_model_load(const char *path, bale_model **model);

/** Frees a model, after the swarms made from it. Accepts NULL. */
BALE_API void bale_model_free(bale_model *model);

/** A warning about the model's text, or NULL past the last one. The model owns it. */
BALE_API const char *bale_model_warning(const bale_model *model, size_t index);

typedef struct bale_field {
    const char *name; /**< valid as long as the model is */
    int width;        /**< how many numbers it has */
} bale_field;

/** The model's `param`s, and the fields of its turtles. Past the last, the name is NULL. */
BALE_API bale_field bale_model_parameter(const bale_model *model, size_t index);
BALE_API bale_field bale_model_field(const bale_model *model, size_t index);

#endif

/** Fused kernels: a few statements of the model language, run in one pass over the caller's named arrays.
 *  Use a kernel from one thread at a time. */
#ifndef BALE_KERNEL_H
#define BALE_KERNEL_H

#include <bale/batch.h>
#include <bale/swarm.h>

typedef struct bale_kernel bale_kernel;

/** What a name in the statements stands for. A number has only `value.x`. Its parts are either all columns, or all the
 *  same in every row. */
typedef struct bale_argument {
    const char *name;
    bale_vectors value;
    bool is_read_only; /**< so that a kernel which assigns to it is refused */
} bale_argument;

BALE_API bale_argument bale_number_argument(const char *name, bale_numbers value);
BALE_API bale_argument bale_vector_argument(const char *name, bale_vectors value);

/** Reads the statements. name stands for the file in messages. With BALE_NATIVE_AUTO, the kernel is interpreted only if
 * it cannot be compiled. The caller frees *kernel. */
BALE_API bale_status bale_kernel_create(const char *text, const char *name, bale_native native, bale_kernel **kernel);

/** Accepts NULL. */
BALE_API void bale_kernel_free(bale_kernel *kernel);

/** Says what later runs work on. The first time that it meets such types and layouts it compiles the kernel, which
 * takes about a second unless the cache has it. After that it is quick, so call it again to change a value or an array.
 *  A column that is assigned to may overlap no other. After a failure, nothing is bound. */
BALE_API bale_status bale_kernel_bind(bale_kernel *kernel, bale_batch batch, const bale_argument *arguments,
                                      size_t count);

/** Runs the statements once for each row. It fails only if they do, as by reading past the end of a table, and some
 * rows may then have changed. */
BALE_API bale_status bale_kernel_run(bale_kernel *kernel);

/** A warning about the statements as they are bound, or NULL past the last one. The kernel owns it. */
BALE_API const char *bale_kernel_warning(const bale_kernel *kernel, size_t index);

#endif

/** Instruction sets and precisions. Every back end but the reference gives the same bits. */
#ifndef BALE_BACKEND_H
#define BALE_BACKEND_H

#include <bale/status.h>
#include <stdbool.h>

typedef enum bale_backend {
    BALE_BACKEND_AUTO = 0,  /**< the fastest that this processor has */
    BALE_BACKEND_REFERENCE, /**< one turtle at a time, in double, with libm */
    BALE_BACKEND_PORTABLE,
    BALE_BACKEND_AVX2,
    BALE_BACKEND_AVX512,
    BALE_BACKEND_NEON
} bale_backend;

typedef enum bale_precision {
    BALE_PRECISION_AUTO = 0, /**< as the model says or needs: see each kind's options */
    BALE_F32,
    BALE_F64
} bale_precision;

/** The name that --backend takes, or NULL past the last back end. */
BALE_API const char *bale_backend_name(bale_backend backend);

/** Whether this build has the back end and this processor can run it. */
BALE_API bool bale_backend_available(bale_backend backend);

/** "auto", "f32" or "f64", or NULL past the last precision. */
BALE_API const char *bale_precision_name(bale_precision precision);

/** Writes the processor's name, for reports. */
BALE_API void bale_processor_name(char name[64]);

#endif

#include "simd/backend.h"

#include "base/memory.h"

#include <string.h>

static const char *const backend_names[] = {"auto", "reference", "portable", "avx2", "avx512", "neon"};

const char *bale_backend_name(bale_backend backend)
{
    return (size_t)backend < BALE_COUNT_OF(backend_names) ? backend_names[backend] : NULL;
}

const char *bale_precision_name(bale_precision precision)
{
    static const char *const names[] = {"auto", "f32", "f64"};
    return (size_t)precision < BALE_COUNT_OF(names) ? names[precision] : NULL;
}

bool bale_backend_available(bale_backend backend)
{
    switch (backend) {
    case BALE_BACKEND_AUTO:
    case BALE_BACKEND_REFERENCE:
    case BALE_BACKEND_PORTABLE:
#if defined(__aarch64__)
    case BALE_BACKEND_NEON:
#endif
        return true;
#if defined(__x86_64__)
    case BALE_BACKEND_AVX512:
#if !defined(BALE_EMULATE_AVX512) /* which needs only what avx2 does */
        return BALE_WIDEST >= 512 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
#endif
    case BALE_BACKEND_AVX2:
        return BALE_WIDEST >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    default: return false;
    }
}

static bale_status refuse(bale_backend lacking)
{
    char offered[64] = "reference";
    char *end = offered + strlen(offered);
    for (bale_backend backend = BALE_BACKEND_PORTABLE; backend < BALE_COUNT_OF(backend_names); backend++)
        if (bale_backend_available(backend))
            end = stpcpy(stpcpy(end, ", "), backend_names[backend]);
    return bale_fail(BALE_EUNSUPPORTED, "this processor or this build cannot run the %s back end; it has %s",
                     backend_names[lacking], offered);
}

bale_status bale_backend_choose(bale_backend wanted, bale_backend *chosen)
{
    if ((size_t)wanted >= BALE_COUNT_OF(backend_names))
        return bale_fail(BALE_EARGUMENT, "there is no back end number %d", (int)wanted);
    if (!bale_backend_available(wanted))
        return refuse(wanted);
    bale_backend fastest = BALE_COUNT_OF(backend_names) - 1;
    while (wanted == BALE_BACKEND_AUTO && !bale_backend_available(fastest))
        fastest--;
    *chosen = wanted == BALE_BACKEND_AUTO ? fastest : wanted;
    return BALE_OK;
}

bale_status bale_check_run(bale_precision precision, int threads)
{
    enum { MOST_THREADS = 4096 };
    if (!bale_precision_name(precision))
        return bale_fail(BALE_EARGUMENT, "there is no precision number %d", (int)precision);
    if (threads < 1 || threads > MOST_THREADS)
        return bale_fail(BALE_EARGUMENT, "threads must be from 1 to %d, not %d", MOST_THREADS, threads);
    return BALE_OK;
}

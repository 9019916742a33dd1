#include "jobs.h"

#include <omp.h>
#include <stdio.h>

enum { MOST_ENGINES = 4096 };

const char *const vector_rival_names[] = {"vector_c/f32", "vector_c/f64", "vector_c_512/f32", "vector_c_512/f64"};

size_t count_vector_rivals(void) { return bale_backend_available(BALE_BACKEND_AVX512) ? 4 : 2; }

static void add_engine(const char *job_name, bench_work work, engine e)
{
    static engine engines[MOST_ENGINES];
    static size_t count;
    char name[64];
    snprintf(name, sizeof name, "%s/%s/threads:%d", bale_backend_name(e.backend), bale_precision_name(e.precision),
             e.threads);
    engines[count] = e;
    work.context = &engines[count++];
    bench_add(job_name, name, work);
}

void add_engines(const char *job_name, const void *job, bench_work work)
{
    add_engine(job_name, work, (engine){job, BALE_BACKEND_REFERENCE, BALE_F64, 1, false});
    add_back_ends(job_name, job, work);
}

void add_back_ends(const char *job_name, const void *job, bench_work work)
{
    const int all = omp_get_max_threads();
    bale_backend fastest = BALE_BACKEND_PORTABLE;
    for (bale_backend backend = BALE_BACKEND_PORTABLE; bale_backend_name(backend); backend++) {
        for (bale_precision precision = BALE_F32; precision <= BALE_F64 && bale_backend_available(backend);
             precision++) {
            fastest = backend;
            add_engine(job_name, work, (engine){job, backend, precision, 1, false});
            if (all > 1 && backend != BALE_BACKEND_PORTABLE) /* which is given too little work to share */
                add_engine(job_name, work, (engine){job, backend, precision, all, false});
        }
    }
    for (int threads = 2; threads < all; threads *= 2)
        add_engine(job_name, work, (engine){job, fastest, BALE_F32, threads, false});
}

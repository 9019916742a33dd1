#include "jobs.h"

#include <stdio.h>

enum { MOST_ENGINES = 128 };

static void add_engine(const char *job_name, bench_work work, engine e)
{
    static engine engines[MOST_ENGINES];
    static size_t count;
    char name[64];
    snprintf(name, sizeof name, "%s/%s%s", bale_backend_name(e.backend), bale_precision_name(e.precision),
             e.threads == 1 ? "" : "/all_threads");
    engines[count] = e;
    work.context = &engines[count++];
    bench_add(job_name, name, work);
}

void add_engines(const char *job_name, const void *job, bench_work work)
{
    add_engine(job_name, work, (engine){job, BALE_BACKEND_REFERENCE, BALE_F64, 1});
    for (bale_backend backend = BALE_BACKEND_PORTABLE; bale_backend_name(backend); backend++)
        for (bale_precision precision = BALE_F32; precision <= BALE_F64; precision++)
            if (bale_backend_available(backend))
                add_engine(job_name, work, (engine){job, backend, precision, 1});
    add_engine(job_name, work, (engine){job, BALE_BACKEND_AUTO, BALE_F32, 0});
}

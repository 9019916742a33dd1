/** bale: batch geometry for millions of independent turtles. This header includes the whole API but for MPI. */
#ifndef BALE_BALE_H
#define BALE_BALE_H

#include <bale/backend.h>
#include <bale/batch.h>
#include <bale/convex.h>
#include <bale/data.h>
#include <bale/dataset.h>
#include <bale/density.h>
#include <bale/export.h>
#include <bale/file.h>
#include <bale/fractal.h>
#include <bale/fractal_run.h>
#include <bale/frames.h>
#include <bale/grammar.h>
#include <bale/ifs.h>
#include <bale/job.h>
#include <bale/kernel.h>
#include <bale/model.h>
#include <bale/planes.h>
#include <bale/run.h>
#include <bale/sampler.h>
#include <bale/sink.h>
#include <bale/statistics.h>
#include <bale/status.h>
#include <bale/support.h>
#include <bale/swarm.h>
#include <bale/table.h>
#include <bale/vectors.h>

#endif

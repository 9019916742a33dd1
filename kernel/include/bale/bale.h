/** bale: batch geometry for millions of independent turtles. This header includes the whole API. */
#ifndef BALE_BALE_H
#define BALE_BALE_H

#include <bale/backend.h>
#include <bale/file.h>
#include <bale/model.h>
#include <bale/run.h>
#include <bale/sink.h>
#include <bale/status.h>
#include <bale/swarm.h>

#endif

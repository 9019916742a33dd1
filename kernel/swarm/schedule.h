/* The steps at which a swarm has frames. `every` is the steps between two, or -N for `every log N`. */
#ifndef BALE_SWARM_SCHEDULE_H
#define BALE_SWARM_SCHEDULE_H

#include <stdint.h>

enum { BALE_MOST_FRAMES_PER_DECADE = 1000 };

/* The number of the last frame, which is at the last step. */
int64_t bale_last_frame(int64_t steps, int64_t every);
int64_t bale_step_of_frame(int64_t steps, int64_t every, int64_t frame);

#endif

/* The first look at a null's tails: independent sets, by adaptive importance sampling. */
#ifndef ROMA_SCOUT_H
#define ROMA_SCOUT_H

#include "roma/sample.h"

enum { SCOUT_STAGES = 3 };

/* About `count` sets, aimed at the tails of the statistics from `first` on. */
Sample scout_tails(const Sampler *sampler, Statistic first, size_t count);

#endif

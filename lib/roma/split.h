/* Follows a null's tail far beyond its plain draws. */
#ifndef ROMA_SPLIT_H
#define ROMA_SPLIT_H

#include "roma/trial.h"

typedef struct Splitter Splitter;
Splitter *splitter_new(const TrialData *data, size_t null_count, size_t seed);
void splitter_free(Splitter *splitter);

/* Adds one level to the tail. Its value depends on the seed and the null alone. False if no random
 * set could be found beyond the last level. */
bool splitter_deepen(Splitter *splitter, Null *null, Statistic statistic);

#endif

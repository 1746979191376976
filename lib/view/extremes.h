/* The genes that drive a set's pattern. */
#ifndef VIEW_EXTREMES_H
#define VIEW_EXTREMES_H

#include "stats/order.h"
#include "view/analysis.h"

/* The members, by their places in the set, for the caller to free. First come those that the fitted
 * model finds likeliest to be members; or, without results, those furthest from the origin. */
Ranked *extremes_of(Analysis *analysis, const GeneSet *set);

#endif

/* The genes that drive a set's pattern. */
#ifndef FIGURE_EXTREMES_H
#define FIGURE_EXTREMES_H

#include "figure/analysis.h"
#include "numeric/order.h"

/* The members, by their places in the set, for the caller to free. First come those that the fitted
 * model finds likeliest to be members; or, without results, those furthest from the origin. */
Ranked *extremes_of(Analysis *analysis, const GeneSet *set);

#endif

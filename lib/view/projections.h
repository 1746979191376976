/* Genes on a set's first two components: from pc1-score's --genes table, or fitted again in the
 * matrix, which also places every other gene. */
#ifndef VIEW_PROJECTIONS_H
#define VIEW_PROJECTIONS_H

#include "view/analysis.h"

typedef struct {
    const char *name;
    double pc1, pc2;
    bool outlier;
} Projected;

typedef struct {
    const char *set;
    Projected *members; /* by falling |pc1| */
    size_t count, outliers;
    double *all[2]; /* every gene that varies; none unless fitted again */
    size_t all_count;
    double l1, l2; /* NaN if not known */
} Plane;

/* `set` is as for analysis_choose_set(). The first reads the table and the second the matrix. */
Plane projections_listed(Analysis *analysis, const char *set);
Plane projections_fitted(Analysis *analysis, const char *set);
void projections_free_plane(Plane *plane);

#endif

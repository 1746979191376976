#include "view/extremes.h"

#include <math.h>

Ranked *extremes_of(Analysis *analysis, const GeneSet *set)
{
    const Measurements *measurements = &analysis_mdgsa(analysis)->measurements;
    bool is_plane = measurements->formula.measurements == 2;
    size_t row = analysis_row(analysis, set->name);
    const Findings *findings = analysis->findings;
    bool is_fitted = row != NOT_FOUND && findings->method == METHOD_MDGSA;
    double *keys = NEW(double, set->size);
    for (size_t i = 0; i < set->size; i++) {
        double x = measurements_values(measurements, 0)[set->genes[i]];
        double y = is_plane ? measurements_values(measurements, 1)[set->genes[i]] : 0;
        double terms[PLANE_TERMS] = {x, y, x * y}, log_odds = 0;
        for (size_t term = 0; is_fitted && term < size_min(findings->test_count, PLANE_TERMS);
             term++)
            log_odds += findings->tests[term].effect[row] * terms[term];
        keys[i] = is_fitted && !isnan(log_odds) ? -log_odds : -hypot(x, y);
    }
    Ranked *ranked = order_of(keys, set->size);
    free(keys);
    return ranked;
}

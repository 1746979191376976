#include "mdgsa/transform.h"

#include "base/memory.h"
#include "stats/center.h"
#include "stats/order.h"

#include <gsl/gsl_cdf.h>

void transform_values(double *values, size_t count, Transform transform)
{
    if (transform == TRANSFORM_STANDARD)
        center_matrix(values, 1, count, (Centering){.center_rows = true, .scale_rows = true});
    if (transform != TRANSFORM_RANK)
        return;
    Ranked *scratch = NEW(Ranked, 2 * count);
    order_rank(values, count, scratch);
    for (size_t i = 0; i < count; i++)
        values[i] = gsl_cdf_ugaussian_Pinv((values[i] - 0.5) / (double)count);
    free(scratch);
}

#include "roma/sizes.h"

#include <math.h>

enum { LAST_CONSECUTIVE_RUNG = 16 };

size_t sizes_next_rung(size_t rung)
{
    return rung < LAST_CONSECUTIVE_RUNG ? rung + 1 : (5 * rung + 2) / 4;
}

void sizes_make_grid(Sizes *sizes, size_t smallest, size_t largest, size_t count)
{
    sizes->grid = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        double share = count == 1 ? 0.5 : (double)i / (double)(count - 1);
        size_t size =
            (size_t)lround((double)smallest * pow((double)largest / (double)smallest, share));
        if (i == 0 || size > sizes->grid[sizes->grid_count - 1])
            sizes->grid[sizes->grid_count++] = size;
    }
}

static size_t nearest_on_grid(const Sizes *sizes, size_t size)
{
    size_t i = 0;
    while (i + 1 < sizes->grid_count && size * size > sizes->grid[i] * sizes->grid[i + 1])
        i++;
    return sizes->grid[i];
}

/* Signs change only the shift, and that through their proportion, so signed sets share rungs. */
static Null *null_at(size_t rung, size_t size, Weighting weighting, Nulls *nulls)
{
    size_t opposed = size_min((2 * weighting.opposed * rung + size) / (2 * size), rung / 2);
    return nulls_get(nulls, rung, (Weighting){opposed});
}

Blend sizes_blend(const Sizes *sizes, size_t size, Weighting weighting, Nulls *nulls)
{
    if (weighting.hash && !weighting.opposed) {
        Null *own = nulls_get(nulls, size, weighting);
        return (Blend){own, own};
    }
    size_t below = sizes->rule == SIZES_GRID ? nearest_on_grid(sizes, size) : size, above = below;
    if (sizes->rule == SIZES_LADDER && size < sizes->pool_size) {
        for (below = above = 1; above < size; above = sizes_next_rung(above))
            below = above;
        below = above == size ? size : below;
        above = size_min(above, sizes->pool_size);
    }
    Blend blend = {null_at(below, size, weighting, nulls)};
    blend.above = null_at(above, size, weighting, nulls);
    if (above > below)
        blend.share = log((double)size / (double)below) / log((double)above / (double)below);
    return blend;
}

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

static bool is_rung(size_t size)
{
    size_t rung = 1;
    while (rung < size)
        rung = sizes_next_rung(rung);
    return rung == size;
}

Sizes sizes_of_nulls(SizeRule rule, const Nulls *nulls)
{
    Sizes sizes = {rule, SIZE_MAX, NEW(size_t, nulls->count + 1)};
    for (size_t i = 0; i < nulls->count; i++) {
        const Null *null = nulls->items[i];
        if (null->weighting.hash)
            continue;
        sizes.grid[sizes.grid_count++] = null->size;
        /* The ladder leaves its rungs only where the pool ends. */
        if (!is_rung(null->size))
            sizes.pool_size = null->size;
    }
    return sizes;
}

static size_t nearest_on_grid(const Sizes *sizes, size_t size)
{
    size_t nearest = size;
    double least = INFINITY;
    for (size_t i = 0; i < sizes->grid_count; i++) {
        size_t other = sizes->grid[i];
        double ratio = (double)size_max(size, other) / (double)size_min(size, other);
        if (ratio < least || (ratio == least && other < nearest)) {
            least = ratio;
            nearest = other;
        }
    }
    return nearest;
}

/* Signs change only the shift, and that through their proportion, so signed sets share rungs. */
static Null *null_at(size_t rung, double opposed, Nulls *nulls)
{
    size_t count = size_min((size_t)lround(opposed * (double)rung), rung / 2);
    return nulls_get(nulls, rung, (Weighting){count});
}

Blend sizes_blend_of(size_t below, size_t above, size_t size, double opposed, Nulls *nulls)
{
    Blend blend = {null_at(below, opposed, nulls)};
    blend.above = null_at(above, opposed, nulls);
    if (above > below)
        blend.share = log((double)size / (double)below) / log((double)above / (double)below);
    return blend;
}

Blend sizes_blend(const Sizes *sizes, size_t size, Weighting weighting, Nulls *nulls)
{
    if (weighting.hash) {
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
    return sizes_blend_of(below, above, size, (double)weighting.opposed / (double)size, nulls);
}

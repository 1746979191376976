#include "view/color.h"

#include "base/memory.h"

#include <math.h>

Color color_of_group(size_t group)
{
    static const Color GROUPS[COLOR_GROUPS] = {
        COLOR_BLUE,   COLOR_VERMILION, COLOR_GREEN, COLOR_PINK, COLOR_ORANGE, COLOR_SKY,
        COLOR_INDIGO, 0x999933,        COLOR_WINE,  0xDDCC77,   0x117733,     COLOR_INK};
    return GROUPS[group % COLOR_GROUPS];
}

static Color along(const Color *stops, size_t count, double fraction)
{
    if (isnan(fraction))
        return COLOR_GREY;
    double place = fmin(fmax(fraction, 0), 1) * (double)(count - 1);
    size_t below = size_min((size_t)place, count - 2);
    Color mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = stops[below] >> shift & 0xFF, to = stops[below + 1] >> shift & 0xFF;
        mixed |= (Color)lrint(from + (to - from) * (place - (double)below)) << shift;
    }
    return mixed;
}

Color color_diverging(double value)
{
    /* After ColorBrewer's RdBu. */
    static const Color STOPS[] = {0x2166AC, 0x67A9CF, 0xF7F7F7, 0xEF8A62, 0xB2182B};
    return along(STOPS, COUNT_OF(STOPS), (value + 1) / 2);
}

Color color_sequential(double value)
{
    /* After viridis. */
    static const Color STOPS[] = {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725};
    return along(STOPS, COUNT_OF(STOPS), value);
}

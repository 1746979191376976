#include "mdgsa/pattern.h"

#include <math.h>

double pattern_sign(double coefficient, double chance, double alpha)
{
    if (isnan(coefficient) || isnan(chance))
        return NAN;
    return chance < alpha ? (coefficient > 0) - (coefficient < 0) : 0;
}

const char *pattern_name(const double signs[PLANE_TERMS])
{
    /* By the signs of x, y and the interaction, each in the order -, 0, +. */
    static const char *const NAMES[3][3][3] = {
        {{"q3f", "q3f", "q3i"}, {"q2i", "xl", "q3i"}, {"q2i", "q2f", "q2f"}},
        {{"q4i", "yl", "q3i"}, {"b24", "NS", "b13"}, {"q2i", "yh", "q1i"}},
        {{"q4i", "q4f", "q4f"}, {"q4i", "xh", "q1i"}, {"q1f", "q1f", "q1i"}},
    };
    double x = signs[TERM_X], y = signs[TERM_Y], both = signs[TERM_INTERACTION];
    return isnan(x + y + both) ? "NA" : NAMES[(int)x + 1][(int)y + 1][(int)both + 1];
}

bool pattern_is_found(const char *pattern)
{
    return strlen(pattern) > 1 && strchr("qbxy", *pattern);
}

static const char *side(bool high)
{
    return high ? "higher" : "lower";
}

void pattern_add_meaning(Buffer *out, const char *pattern, const char *x_name, const char *y_name)
{
    char detail = pattern[1];
    if (pattern[0] == 'q')
        buffer_printf(out, "%s %s and %s %s than other genes, %s",
                      side(detail == '1' || detail == '4'), x_name,
                      side(detail == '1' || detail == '2'), y_name,
                      pattern[2] == 'i' ? "above all in the same genes" : "each in its own right");
    else if (pattern[0] == 'b')
        buffer_printf(out, "two groups: higher %s with %s %s, and lower %s with %s %s", x_name,
                      side(detail == '1'), y_name, x_name, side(detail != '1'), y_name);
    else if (pattern[0] == 'N')
        buffer_add(out, "no clear difference from other genes");
    else
        buffer_printf(out, "%s %s than other genes", side(detail == 'h'),
                      pattern[0] == 'x' ? x_name : y_name);
}

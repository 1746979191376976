/* Colours that stay apart under the common kinds of colour blindness. */
#ifndef VIEW_COLOR_H
#define VIEW_COLOR_H

#include <stddef.h>
#include <stdint.h>

/* 0xRRGGBB. 0 is no colour; the darkest in use is COLOR_INK. */
typedef uint32_t Color;

enum {
    COLOR_INK = 0x222222,
    COLOR_NOTE = 0x595959,
    COLOR_GREY = 0xA6A6A6,
    COLOR_PALE = 0xC4C4C4, /* what a figure is not about: all genes, or sets with no finding */
    COLOR_RULE = 0xE2E2E2,
    COLOR_WHITE = 0xFFFFFF,
    /* Okabe and Ito's */
    COLOR_BLUE = 0x0072B2,
    COLOR_VERMILION = 0xD55E00,
    COLOR_GREEN = 0x009E73,
    COLOR_PINK = 0xCC79A7,
    COLOR_ORANGE = 0xE69F00,
    COLOR_SKY = 0x56B4E9,
    /* Paul Tol's */
    COLOR_INDIGO = 0x332288,
    COLOR_WINE = 0x882255,
};

/* The colours come round again after this many groups. */
enum { COLOR_GROUPS = 12 };
Color color_of_group(size_t group);

/* Blue through white to red for -1 to 1, and dark blue to yellow for 0 to 1. NaN is grey. */
Color color_diverging(double value);
Color color_sequential(double value);

#endif

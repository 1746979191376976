#include "base/number.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { EXACT_POWERS = 22, EXACT_LONG_POWERS = 27, UINT64_DIGITS = 19, EXPONENT_CAP = 100000 };

enum { GROUP_DIGITS = 8, GROUP_POWER = 100000000 };

static const double POWERS[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* value x 10^exponent with one rounding, for |exponent| <= EXACT_LONG_POWERS. */
static long double scale_long(long double value, int exponent)
{
    int size = abs(exponent), first = size < EXACT_POWERS ? size : EXACT_POWERS;
    long double power = (long double)POWERS[first] * POWERS[size - first];
    return exponent < 0 ? value / power : value * power;
}

static const char *scan_digits(const char *c, const char *end, uint64_t *value)
{
    uint64_t sum = *value;
    for (; c < end && (unsigned)(*c - '0') < 10; c++)
        sum = sum * 10 + (unsigned)(*c - '0');
    *value = sum;
    return c;
}

/* The same, eight at a time: a fraction's length varies in a way that cannot be predicted. */
static inline const char *scan_fraction(const char *c, const char *end, uint64_t *value)
{
    static const uint64_t WHOLE_POWERS[] = {1,      10,      100,      1000,       10000,
                                            100000, 1000000, 10000000, GROUP_POWER};
    if (end - c < GROUP_DIGITS)
        return scan_digits(c, end, value);
    uint64_t group = 0;
    memcpy(&group, c, sizeof group);
    group = le64toh(group) ^ 0x3030303030303030;
    /* A byte above 9 sets its top bit. Any carry goes only to later bytes. */
    uint64_t others = ((group + 0x7676767676767676) | group) & 0x8080808080808080;
    int count = others ? __builtin_ctzll(others) / 8 : GROUP_DIGITS;
    group = count ? group << 8 * (GROUP_DIGITS - count) : 0;
    group = (10 * group + (group >> 8)) & 0x00FF00FF00FF00FF;
    group = (100 * group + (group >> 16)) & 0x0000FFFF0000FFFF;
    *value = *value * WHOLE_POWERS[count] + (uint32_t)(10000 * group + (group >> 32));
    return scan_digits(c + count, end, value);
}

static const char *scan_exponent(const char *start, const char *end, long *exponent)
{
    const char *c = start + 1;
    bool negative = c < end && *c == '-';
    c += c < end && (*c == '-' || *c == '+');
    const char *first = c;
    long size = 0;
    for (; c < end && (unsigned)(*c - '0') < 10; c++)
        size = size < EXPONENT_CAP ? size * 10 + (*c - '0') : size;
    *exponent += negative ? -size : size;
    return c == first ? start : c;
}

/* For what one exact operation on doubles cannot convert: `text` without its sign. */
static double convert_slowly(Text text, uint64_t mantissa, size_t digits, long exponent)
{
    for (const char *c = text.start; c < text_end(text) && (*c == '0' || *c == '.'); c++)
        digits -= *c == '0';
    if (LDBL_MANT_DIG >= 64 && digits <= UINT64_DIGITS && labs(exponent) <= EXACT_LONG_POWERS) {
        /* Rounding twice is right unless the first rounding lands midway between two doubles. */
        long double wide = scale_long((long double)mantissa, (int)exponent);
        long double mirrored = wide + (wide - (double)wide);
        if (mirrored == wide || (double)mirrored != mirrored)
            return (double)wide;
    }
    char *copy = text_copy(text);
    double value = strtod(copy, nullptr);
    free(copy);
    return value;
}

const char *number_scan(const char *start, const char *end, double *value)
{
    if (start == end)
        return nullptr;
    bool negative = *start == '-';
    start += negative | (*start == '+');
    uint64_t mantissa = 0;
    const char *c = scan_digits(start, end, &mantissa);
    size_t digits = (size_t)(c - start);
    long exponent = 0;
    if (c < end && *c == '.') {
        const char *fraction = c + 1;
        c = scan_fraction(fraction, end, &mantissa);
        digits += (size_t)(c - fraction);
        exponent = fraction - c;
    }
    if (digits == 0)
        return nullptr;
    if (c < end && (*c | ' ') == 'e')
        c = scan_exponent(c, end, &exponent);

    /* Two exact operands give a correctly rounded result (Clinger 1990). */
    double size = (double)(int64_t)mantissa;
    if (digits > UINT64_DIGITS || mantissa >> DBL_MANT_DIG || labs(exponent) > EXACT_POWERS)
        size = convert_slowly(text_between(start, c), mantissa, digits, exponent);
    else
        size = exponent > 0 ? size * POWERS[exponent] : size / POWERS[-exponent];
    *value = size * (1 - 2 * negative);
    return c;
}

bool number_parse(Text text, double *value)
{
    return text.length && number_scan(text.start, text_end(text), value) == text_end(text);
}

bool number_parse_cell(Text text, double *value)
{
    static const char *const MISSING[] = {"", "NA", "NaN", "-NaN", "#N/A", "N/A", "<NA>", "NULL"};
    if (number_parse(text, value))
        return true;
    *value = NAN;
    for (size_t i = 0; i < COUNT_OF(MISSING); i++)
        if (text_is_any_case(text, MISSING[i]))
            return true;
    *value = *text.start == '-' ? -INFINITY : INFINITY;
    text = text_between(text.start + (*text.start == '-' || *text.start == '+'), text_end(text));
    return text_is_any_case(text, "Inf") || text_is_any_case(text, "Infinity");
}

/* Rounds size x 10^shift to a whole number. False when it lies too near a half to be sure. */
static inline bool round_scaled(double size, int shift, int digits, uint64_t *rounded)
{
    double fraction = 0, doubt = 0;
    if (digits <= 12) {
        for (; shift > EXACT_POWERS; shift -= EXACT_POWERS)
            size *= POWERS[EXACT_POWERS];
        for (; shift < -EXACT_POWERS; shift += EXACT_POWERS)
            size /= POWERS[EXACT_POWERS];
        double scaled = shift < 0 ? size / POWERS[-shift] : size * POWERS[shift];
        *rounded = (uint64_t)(int64_t)scaled;
        fraction = scaled - (double)(int64_t)scaled;
        doubt = scaled * 16 * DBL_EPSILON;
    } else if (LDBL_MANT_DIG >= 64 && abs(shift) <= EXACT_LONG_POWERS) {
        long double scaled = scale_long(size, shift);
        *rounded = (uint64_t)scaled;
        fraction = (double)(scaled - (long double)*rounded);
        doubt = (double)(scaled * LDBL_EPSILON);
    } else {
        return false;
    }
    *rounded += fraction > 0.5;
    return fabs(fraction - 0.5) > doubt;
}

/* The eight digits of a number below 10^8, one to a byte, the first in the lowest. */
static uint64_t spread_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | (number % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

/* Writes exactly `digits` digits, up to 8, and returns how many stand before the trailing zeros. */
static inline int write_group(char *out, uint64_t number, int digits)
{
    uint64_t spread = spread_digits(number) >> 8 * (GROUP_DIGITS - digits);
    uint64_t characters = htole64(spread | 0x3030303030303030);
    memcpy(out, &characters, GROUP_DIGITS);
    return spread ? GROUP_DIGITS - __builtin_clzll(spread) / 8 : 0;
}

/* The same for more digits. */
static int write_groups(char *out, uint64_t number, int digits)
{
    int leading = digits - GROUP_DIGITS;
    int before = leading > GROUP_DIGITS ? write_groups(out, number / GROUP_POWER, leading)
                                        : write_group(out, number / GROUP_POWER, leading);
    int last = write_group(out + leading, number % GROUP_POWER, GROUP_DIGITS);
    return last ? leading + last : before;
}

static char *write_exponent(char *out, int exponent)
{
    int size = abs(exponent), digits = size < 100 ? 2 : 3;
    out[0] = 'e';
    out[1] = exponent < 0 ? '-' : '+';
    write_group(out + 2, (uint64_t)size, digits);
    return out + 2 + digits;
}

/* Lays out the digits of `rounded`, the first of which is worth 10^exponent, as %g does. */
static inline char *lay_out(char *out, uint64_t rounded, int digits, int exponent)
{
    bool scientific = exponent < -4 || exponent >= digits;
    /* Without branches: 0.00123 and 12.3 come in no order that could be predicted. */
    int zeros = scientific || exponent >= 0 ? 0 : -exponent;
    int whole = scientific || exponent < 0 ? 1 : exponent + 1;
    memset(out, '0', GROUP_DIGITS);
    int length = zeros + (digits > GROUP_DIGITS ? write_groups(out + 1 + zeros, rounded, digits)
                                                : write_group(out + 1 + zeros, rounded, digits));
    out[0] = out[1];
    for (int i = 1; i < whole; i++)
        out[i] = out[i + 1];
    out[whole] = '.';
    out += length > whole ? length + 1 : whole;
    return scientific ? write_exponent(out, exponent) : out;
}

char *number_format(char *out, double value, int digits)
{
    if (value == 0 || isnan(value))
        return stpcpy(out, value == 0 ? "0" : "NA");
    *out = '-';
    out += value < 0;
    double size = fabs(value);
    if (isinf(size))
        return stpcpy(out, "Inf");

    /* log10(2) is about 78913 / 2^18; the guess is the decimal exponent or one below it. */
    uint64_t bits = 0, rounded = 0, limit = (uint64_t)(int64_t)POWERS[digits];
    memcpy(&bits, &size, sizeof bits);
    int exponent = ((int)(bits >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 1)) * 78913 >> 18;
    if (exponent >= -1 && exponent < EXACT_POWERS)
        exponent += size >= POWERS[exponent + 1];
    bool sure = size >= DBL_MIN;
    while (sure && (sure = round_scaled(size, digits - 1 - exponent, digits, &rounded)) &&
           rounded >= limit)
        exponent++;
    if (!sure)
        return out + snprintf(out, NUMBER_BYTES - 1, "%.*g", digits, size);
    return lay_out(out, rounded, digits, exponent);
}

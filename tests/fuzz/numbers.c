/* Compares base/number.h with strtod and printf. */
#include "base/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

static void check_format(double value, int digits)
{
    char ours[NUMBER_BYTES], theirs[NUMBER_BYTES];
    Text written = text_between(ours, number_format(ours, value, digits));
    snprintf(theirs, sizeof theirs, "%.*g", digits, value == 0 ? 0 : value);
    if (isfinite(value) && !text_is(written, theirs))
        abort();
}

static double check_scan(Text text)
{
    char *copy = text_copy(text), *their_end = nullptr;
    /* strtod also takes spaces, hexadecimals and words. */
    copy[strspn(copy, "0123456789+-.eE")] = '\0';
    double ours = 0, theirs = strtod(copy, &their_end);
    const char *end = number_scan(text.start, text_end(text), &ours);
    if ((end ? end - text.start : 0) != their_end - copy || ours != theirs ||
        !signbit(ours) != !signbit(theirs))
        abort();
    free(copy);
    return ours;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text = {(const char *)data, size};
    double scanned = check_scan(text), bits = 0;
    number_parse_cell(text, &bits);
    memcpy(&bits, data, size_min(size, sizeof bits));
    for (int digits = 1; digits <= NUMBER_MAX_DIGITS; digits++) {
        check_format(scanned, digits);
        check_format(bits, digits);
    }
    return 0;
}

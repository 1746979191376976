/* The C library's strtod and printf are the reference. */
#include "base/number.h"

#include "check.h"

#include <stdio.h>

enum { TRIALS = 200000 };

/* Ordinary sizes, extreme ones, and short decimals, which make ties when rounded. */
static double random_number(Random *random)
{
    switch (random_below(random, 3)) {
    case 0:
        return random_normal(random) * pow(10, (double)random_below(random, 24) - 12);
    case 1:
        return ldexp(random_uniform(random) - 0.5, (int)random_below(random, 2090) - 1070);
    default:
        return (double)random_below(random, 100001) / pow(10, (double)random_below(random, 9));
    }
}

TEST(formatting_equals_printf)
{
    Random random = random_stream(1, 0);
    for (int i = 0; i < TRIALS; i++) {
        char got[NUMBER_BYTES + 1], wanted[NUMBER_BYTES];
        double value = random_number(&random) + 0.0;
        int digits = 1 + (int)random_below(&random, NUMBER_MAX_DIGITS);
        *number_format(got, value, digits) = '\0';
        snprintf(wanted, sizeof wanted, "%.*g", digits, value);
        assert_string_equal(got, wanted);
    }
}

TEST(parsing_equals_strtod)
{
    Random random = random_stream(2, 0);
    for (int i = 0; i < TRIALS; i++) {
        char text[400];
        int digits = (int)random_below(&random, 24);
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*f", digits, random_number(&random));
        double got = 0, wanted = strtod(text, nullptr);
        assert_true(number_parse(text_of(text), &got));
        assert_memory_equal(&got, &wanted, sizeof got);
    }
}

TEST(cells_may_be_missing_or_infinite_but_not_text)
{
    static const char *const MISSING[] = {"", "NA", "nan", "#N/A"};
    static const char *const TEXT[] = {"-", ".", "1e", "1.2.3", "0x10", "1,5", "1 2", "Info", "e5"};
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(MISSING); i++)
        assert_true(number_parse_cell(text_of(MISSING[i]), &value) && isnan(value));
    for (size_t i = 0; i < COUNT_OF(TEXT); i++)
        assert_false(number_parse_cell(text_of(TEXT[i]), &value));
    assert_true(number_parse_cell(text_of("-inf"), &value) && value == -INFINITY);
    assert_true(number_parse_cell(text_of("1e999"), &value) && value == INFINITY);
    assert_true(number_parse_cell(text_of("+.5E1"), &value) && value == 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formatting_equals_printf),
        cmocka_unit_test(parsing_equals_strtod),
        cmocka_unit_test(cells_may_be_missing_or_infinite_but_not_text),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

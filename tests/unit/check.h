/* cmocka, with a comparison of doubles and a source of test data. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "stats/random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* cmocka's macro would clash with the fail() of base/message.h. */
#undef fail

static inline void check_near(double got, double wanted, double tolerance, const char *file,
                              int line)
{
    if (got == wanted || fabs(got - wanted) <= tolerance * fmax(1, fabs(wanted)))
        return;
    print_error("got %.17g, wanted %.17g\n", got, wanted);
    _fail(file, line);
}

/* Absolute for values below 1, and relative above. */
#define assert_near(got, wanted, tolerance) check_near(got, wanted, tolerance, __FILE__, __LINE__)

#define TEST(name) static void name([[maybe_unused]] void **state)

/* Box and Muller (1958). */
static inline double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

#endif

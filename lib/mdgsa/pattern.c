#include "mdgsa/pattern.h"

#include <math.h>

static const char EFFECT_PREFIX[] = "lor_";
static const char ADVICE[] = "give the output of logit-gsa, and check --columns";

size_t terms_column(const Layout *layout, const char *prefix, const char *term, const char *advice)
{
    Buffer name = {0};
    buffer_printf(&name, "%s%s", prefix, term);
    size_t column = layout_require(layout, buffer_text(&name), advice);
    buffer_free(&name);
    return column;
}

/* The term whose coefficient is in this column, or NULL. */
static const char *term_at(const Layout *layout, size_t column)
{
    const char *name = layout->names[column];
    size_t length = strlen(EFFECT_PREFIX);
    return strncasecmp(name, EFFECT_PREFIX, length) == 0 ? name + length : NULL;
}

bool terms_exist(const Layout *layout)
{
    for (size_t i = 0; i < layout->width; i++)
        if (term_at(layout, i))
            return true;
    return false;
}

static const char *term_named(const Layout *layout, Text name)
{
    char *copy = text_copy(name);
    size_t column = terms_column(layout, EFFECT_PREFIX, copy, ADVICE);
    free(copy);
    return term_at(layout, column);
}

static bool has_term(const Layout *layout, Text name)
{
    for (size_t i = 0; i < layout->width; i++)
        if (term_at(layout, i) && text_is_any_case(name, term_at(layout, i)))
            return true;
    return false;
}

/* A measurement's own name may hold a colon. */
static bool is_interaction(const Layout *layout, const char *term)
{
    for (const char *colon = strchr(term, ':'); colon; colon = strchr(colon + 1, ':'))
        if (has_term(layout, text_between(term, colon)) && has_term(layout, text_of(colon + 1)))
            return true;
    return false;
}

static Terms every_measurement(const Layout *layout)
{
    Terms terms = {0};
    for (size_t i = 0; i < layout->width; i++) {
        const char *term = term_at(layout, i);
        if (term && !is_interaction(layout, term)) {
            if (terms.count == 2)
                fail_usage(
                    "%s has more than two measurements; choose a pair, as in --columns %s,%s",
                    layout->file, terms.names[TERM_X], terms.names[TERM_Y]);
            terms.names[terms.count++] = term;
        }
    }
    if (terms.count == 0)
        terms_column(layout, EFFECT_PREFIX, "*", ADVICE); /* fails, and lists the columns */
    return terms;
}

static Terms listed_measurements(const Layout *layout, const char *list)
{
    Terms terms = {0};
    for (Text rest = text_of(list), name; text_split(&rest, ',', &name);) {
        const char *term = term_named(layout, text_trim(name));
        if (terms.count == 2 || term == terms.names[TERM_X])
            fail_usage("--columns takes one measurement or two different ones, not '%s'", list);
        terms.names[terms.count++] = term;
    }
    return terms;
}

Terms terms_find(const Layout *layout, const char *list)
{
    Terms terms = list ? listed_measurements(layout, list) : every_measurement(layout);
    if (terms.count == 2) {
        Buffer name = {0};
        buffer_printf(&name, "%s:%s", terms.names[TERM_Y], terms.names[TERM_X]);
        if (!has_term(layout, buffer_text(&name))) {
            name.length = 0;
            buffer_printf(&name, "%s:%s", terms.names[TERM_X], terms.names[TERM_Y]);
        }
        terms.names[terms.count++] = term_named(layout, buffer_text(&name));
        buffer_free(&name);
    }
    return terms;
}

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

#include "mdgsa/pattern.h"

#include <math.h>

static const char EFFECT_PREFIX[] = "lor_";
static const char ADVICE[] = "give the output of logit-gsa, and check --columns";

size_t terms_column(const Layout *layout, const char *prefix, const char *term, const char *advice)
{
    Buffer name = {};
    buffer_printf(&name, "%s%s", prefix, term);
    size_t column = layout_require(layout, buffer_text(&name), advice);
    buffer_free(&name);
    return column;
}

/* The term whose coefficient is in this column, or nullptr. */
static const char *term_at(const Layout *layout, size_t column)
{
    const char *name = layout->names[column];
    size_t length = strlen(EFFECT_PREFIX);
    return strncasecmp(name, EFFECT_PREFIX, length) == 0 ? name + length : nullptr;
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

/* Returns the number of the table's measurements, or of those in `list`. */
static size_t find_measurements(const Layout *layout, const char *list, const char **names)
{
    size_t count = 0;
    for (Text rest = list ? text_of(list) : (Text){}, name; text_split(&rest, ',', &name);) {
        const char *term = term_named(layout, text_trim(name));
        if (count == 2 || (count && term == *names))
            fail_usage("--columns takes one measurement or two different ones, not '%s'", list);
        names[count++] = term;
    }
    for (size_t i = 0; !list && i < layout->width; i++) {
        const char *term = term_at(layout, i);
        if (!term || is_interaction(layout, term))
            continue;
        if (count == MOST_MEASUREMENTS)
            fail_usage("%s has more than %d measurements; choose a pair, as in --columns %s,%s",
                       layout->file, MOST_MEASUREMENTS, names[0], names[1]);
        names[count++] = term;
    }
    if (count == 0)
        terms_column(layout, EFFECT_PREFIX, "*", ADVICE); /* fails, and lists the columns */
    return count;
}

static const char *find_interaction(const Layout *layout, const char *x, const char *y)
{
    Buffer name = {};
    buffer_printf(&name, "%s:%s", y, x);
    if (!has_term(layout, buffer_text(&name))) {
        name.length = 0;
        buffer_printf(&name, "%s:%s", x, y);
    }
    const char *term = term_named(layout, buffer_text(&name));
    buffer_free(&name);
    return term;
}

Terms terms_find(const Layout *layout, const char *list)
{
    const char *names[MOST_MEASUREMENTS] = {};
    if (find_measurements(layout, list, names) == 1)
        return (Terms){{names[0]}, 1};
    return (Terms){{names[0], names[1], find_interaction(layout, names[0], names[1])}, PLANE_TERMS};
}

/* -1 or 1 if the p or q is below alpha, else 0; NaN if either is missing. */
static double significant_sign(double coefficient, double chance, double alpha)
{
    if (isnan(coefficient) || isnan(chance))
        return NAN;
    return chance < alpha ? (coefficient > 0) - (coefficient < 0) : 0;
}

static const char *name_of_signs(const double signs[PLANE_TERMS])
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
    return (strlen(pattern) > 1 && strchr("qbxy", *pattern)) || strcmp(pattern, "other") == 0;
}

static const char *side(bool high)
{
    return high ? "higher" : "lower";
}

/* What the pattern says by its code alone. */
static void add_plain_meaning(Buffer *out, const char *pattern, const char *x_name,
                              const char *y_name)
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

/* By row: the sign of the column `effect` + `term`, where `chance` + `term` is below alpha. */
static double *read_signs(const Table *table, const char *effect, const char *chance,
                          const char *term, double alpha)
{
    const Layout *layout = &table->layout;
    const char *advice = *chance == 'q' ? "run bh-adjust first, or give --use p" : ADVICE;
    double *signs = table_probabilities(table, terms_column(layout, chance, term, advice));
    double *effects =
        effect ? table_numbers(table, terms_column(layout, effect, term, ADVICE)) : nullptr;
    for (size_t row = 0; row < table->count; row++)
        signs[row] = significant_sign(effects ? effects[row] : 1, signs[row], alpha);
    free(effects);
    return signs;
}

Patterns patterns_read(const Table *table, PatternRules rules)
{
    const Layout *layout = &table->layout;
    Patterns patterns = {table, .noise_column = layout_find(layout, text_of("noise"))};
    const char **names = patterns.names, *chance = rules.use_p ? "p_" : "q_";
    size_t count = patterns.count = find_measurements(layout, rules.columns, names), terms = 0;
    for (size_t i = 0; i < layout->width; i++)
        terms += term_at(layout, i) != nullptr;
    patterns.has_others = terms > count * (count + 1) / 2;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a; b < count; b++)
            patterns.terms[a][b] = read_signs(
                table, EFFECT_PREFIX, chance,
                a == b ? names[a] : find_interaction(layout, names[a], names[b]), rules.alpha);
    if (layout_find(layout, text_of(rules.use_p ? "p_joint" : "q_joint")) == NOT_FOUND ||
        has_term(layout, text_of("joint")))
        return patterns;
    patterns.joint = read_signs(table, nullptr, chance, "joint", rules.alpha);
    for (size_t a = 0; a < count; a++) {
        patterns.alone[a] = read_signs(table, "mean_", rules.use_p ? "p_alone_" : "q_alone_",
                                       names[a], rules.alpha);
        patterns.leans[a] = read_signs(table, "mean_", "p_alone_", names[a], rules.alpha);
    }
    return patterns;
}

void patterns_free(Patterns *patterns)
{
    for (size_t a = 0; a < patterns->count; a++) {
        for (size_t b = a; b < patterns->count; b++)
            free(patterns->terms[a][b]);
        free(patterns->alone[a]);
        free(patterns->leans[a]);
    }
    free(patterns->joint);
}

static double known(double sign)
{
    return isnan(sign) ? 0 : sign;
}

static bool noise_is(const Patterns *patterns, size_t row, const char *source)
{
    return patterns->noise_column != NOT_FOUND &&
           text_is(table_cell(patterns->table, row, patterns->noise_column), source);
}

/* Of two correlated measurements neither may add to the other, however high a set is in both. The
 * fits of each alone then decide, if the joint test finds something or both of them do. Standard
 * errors cannot show that two contrasts share a control, so with those alone both are not enough.
 */
const char *patterns_of_pair(const Patterns *patterns, size_t row, size_t a, size_t b)
{
    bool is_plane = b < patterns->count;
    const char *pattern = name_of_signs((double[]){patterns->terms[a][a][row],
                                                   is_plane ? patterns->terms[b][b][row] : 0,
                                                   is_plane ? patterns->terms[a][b][row] : 0});
    if (!patterns->joint || strcmp(pattern, "NS") != 0)
        return pattern;
    double x = known(patterns->alone[a][row]), y = is_plane ? known(patterns->alone[b][row]) : 0;
    bool stands_out = patterns->joint[row] > 0 || (x * y != 0 && !noise_is(patterns, row, "se"));
    return stands_out ? name_of_signs((double[]){x, y, 0}) : pattern;
}

const char *patterns_call(const Patterns *patterns, size_t row)
{
    const char *pattern = patterns_of_pair(patterns, row, 0, 1);
    for (size_t b = 2; b < patterns->count && strcmp(pattern, "NS") == 0; b++)
        for (size_t a = 0; a < b; a++)
            if (pattern_is_found(patterns_of_pair(patterns, row, a, b)))
                return "other";
    return pattern;
}

/* Fills in on which side of the other genes the set lies in each measurement, or 0, and says so. */
static void add_position(Buffer *out, const Patterns *patterns, size_t row, double *sides)
{
    size_t placed = 0;
    for (size_t a = 0; a < patterns->count; a++) {
        double own = known(patterns->terms[a][a][row]);
        bool agrees = !patterns->joint || (own != 0 && patterns->leans[a][row] == own);
        sides[a] = agrees ? own : known(patterns->alone[a][row]);
        placed += sides[a] != 0;
    }
    for (size_t a = 0, left = placed; a < patterns->count; a++)
        if (sides[a] != 0 && left--)
            buffer_printf(out, "%s %s%s", side(sides[a] > 0), patterns->names[a],
                          left > 1 ? ", "
                          : left   ? " and "
                                   : " than other genes");
}

static void add_interaction(Buffer *out, const Patterns *patterns, size_t row, size_t a, size_t b,
                            const double *sides, size_t start)
{
    double sign = known(patterns->terms[a][b][row]);
    const char *x = patterns->names[a], *y = patterns->names[b];
    bool in_quadrant = patterns->count == 2 && sides[a] * sides[b] != 0;
    if (in_quadrant && sign != 0)
        buffer_add(out, sign == sides[a] * sides[b] ? ", above all in the same genes"
                                                    : ", partly in different genes");
    else if (in_quadrant && patterns->terms[a][a][row] == sides[a] &&
             patterns->terms[b][b][row] == sides[b])
        buffer_add(out, ", each in its own right");
    else if (sign != 0 && out->length == start)
        add_plain_meaning(out, sign > 0 ? "b13" : "b24", x, y);
    else if (sign != 0)
        buffer_printf(out, "; %s and %s more %s than in other genes", x, y,
                      sign > 0 ? "alike" : "opposed");
}

static void add_findings(Buffer *out, const Patterns *patterns, size_t row)
{
    size_t start = out->length, count = patterns->count;
    double sides[MOST_MEASUREMENTS] = {};
    add_position(out, patterns, row, sides);
    for (size_t a = 0; a < count; a++)
        for (size_t b = a + 1; b < count; b++)
            add_interaction(out, patterns, row, a, b, sides, start);
    /* A coefficient compares a set with genes that are like it in the other measurements. */
    bool is_pair = count == 2 && !patterns->has_others;
    for (size_t a = 0; a < count; a++) {
        double own = known(patterns->terms[a][a][row]);
        if (own != 0 && own != sides[a])
            buffer_printf(out, "%s%s is %s for its %s", out->length > start ? "; " : "",
                          patterns->names[a], own > 0 ? "high" : "low",
                          is_pair ? patterns->names[1 - a] : "other measurements");
    }
}

void patterns_add_meaning(Buffer *out, const Patterns *patterns, size_t row)
{
    const char *pattern = patterns_call(patterns, row);
    if (strcmp(pattern, "NA") == 0)
        buffer_add(out, pattern);
    else if (!pattern_is_found(pattern) || (!patterns->joint && patterns->count <= 2))
        add_plain_meaning(out, pattern, patterns->names[0], patterns->names[1]);
    else
        add_findings(out, patterns, row);
    if (pattern_is_found(pattern) && noise_is(patterns, row, "none"))
        buffer_add(out, " (in this ranking)");
}

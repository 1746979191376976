#include "io/contrast.h"

#include "base/number.h"
#include "io/predictor.h"

#include <math.h>

enum { MOST_CONTRASTS = 1000, MOST_BRACKETS = 20 };

constexpr double ROUNDING = 1e-9;

/* How many of its words call a group a control: 2 for WT_untreated. */
static size_t count_control_words(Text label)
{
    static const char *const WORDS[] = {
        "control",   "controls",  "ctrl",     "ctl",          "ctr",       "con",
        "cont",      "wt",        "wild",     "wildtype",     "vehicle",   "veh",
        "dmso",      "pbs",       "saline",   "mock",         "sham",      "placebo",
        "normal",    "healthy",   "baseline", "reference",    "untreated", "untrt",
        "unstim",    "naive",     "none",     "no",           "non",       "uninfected",
        "uninduced", "unexposed", "parental", "scramble",     "scrambled", "scr",
        "pre",       "before",    "false",    "unstimulated", nullptr};
    size_t count = 0;
    for (Text word; (word = text_take_letters(&label)).length;)
        count += text_is_among(word, WORDS);
    return count;
}

/* A recursive descent, which adds each group that it meets to `weights`. */
typedef struct {
    const Names *groups;
    const char *at;
    bool is_bad;
} ContrastParser;

static bool take(ContrastParser *parser, char wanted)
{
    parser->at += strspn(parser->at, " ");
    bool found = *parser->at == wanted;
    parser->at += found;
    return found;
}

static bool take_number(ContrastParser *parser, double *value)
{
    parser->at += strspn(parser->at, " ");
    const char *end = number_scan(parser->at, parser->at + strlen(parser->at), value);
    parser->at = end ? end : parser->at;
    return end;
}

/* The longest name that an operator or the end follows, since names such as CD4+ hold operators. */
static size_t take_group(ContrastParser *parser)
{
    parser->at += strspn(parser->at, " ");
    for (size_t length = strlen(parser->at); length > 0; length--) {
        size_t group = strchr(" +-*/)", parser->at[length])
                           ? names_find(parser->groups, (Text){parser->at, length})
                           : NOT_FOUND;
        if (group != NOT_FOUND) {
            parser->at += length;
            return group;
        }
    }
    return NOT_FOUND;
}

/* sum := [-] term {+|- term}, where term := [number *] (group | "(" sum ")") {*|/ number} */
static void parse_sum(ContrastParser *parser, double *weights,
                      int depth) // NOLINT(misc-no-recursion)
{
    double *term = NEW(double, parser->groups->count), sign = take(parser, '-') ? -1 : 1;
    while (sign != 0 && !parser->is_bad) {
        const char *start = parser->at;
        double factor = 1, number = 1;
        if (!take_number(parser, &factor) || !take(parser, '*'))
            parser->at = start, factor = 1;
        size_t group = take_group(parser);
        if (group != NOT_FOUND) {
            term[group] = 1;
        } else if (depth < MOST_BRACKETS && take(parser, '(')) {
            parse_sum(parser, term, depth + 1);
            parser->is_bad |= !take(parser, ')');
        } else {
            parser->is_bad = true;
        }
        for (bool divides; (divides = take(parser, '/')) || take(parser, '*');) {
            parser->is_bad |= !take_number(parser, &number);
            factor *= divides ? 1 / number : number;
        }
        for (size_t g = 0; g < parser->groups->count; term[g++] = 0)
            weights[g] += sign * factor * term[g];
        sign = take(parser, '+') ? 1 : take(parser, '-') ? -1 : 0;
    }
    free(term);
}

/* A group's own name may hold a comma. */
static bool parse_pair(const char *text, const Names *groups, double *weights)
{
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        size_t b = names_find(groups, text_trim(text_between(text, comma)));
        size_t a = names_find(groups, text_trim(text_of(comma + 1)));
        if (a != NOT_FOUND && b != NOT_FOUND && a != b) {
            weights[b] = 1;
            weights[a] = -1;
            return true;
        }
    }
    return false;
}

static void parse_contrast(const char *text, const Variable *by, const char *file,
                           Contrast *contrast)
{
    const Names *groups = &by->levels;
    ContrastParser parser = {groups, text};
    if (!parse_pair(text, groups, contrast->weights)) {
        parse_sum(&parser, contrast->weights, 0);
        parser.is_bad |= *parser.at != '\0';
    }
    double sum = 0, size = 0;
    size_t units = 0;
    for (size_t g = 0; g < groups->count; g++) {
        double weight = contrast->weights[g];
        sum += weight;
        size += fabs(weight);
        units += fabs(weight) == 1;
        *(weight > 0 ? &contrast->b : weight < 0 ? &contrast->a : &(size_t){}) = g;
    }
    if (parser.is_bad || !isnormal(size)) {
        Buffer list = {};
        samples_add_list(&list, groups);
        fail("%s: --contrast '%s' does not name two groups of column '%s'; write B,A or arithmetic "
             "such as (B+C)/2-A, with two of %s",
             file, text, by->name, buffer_string(&list));
    }
    if (fabs(sum) > ROUNDING * size)
        fail_usage(
            "--contrast '%s' is no difference, as its weights add up to %g; make them add up "
            "to 0, as in (B+C)/2-A",
            text, sum);
    contrast->kind = units == 2 && size == 2 ? CONTRAST_PAIR : CONTRAST_ARITHMETIC;
}

/* The rest is the mean of all the other samples. */
static void set_against_rest(const Variables *variables, size_t group, Contrast *contrast)
{
    const Variable *by = &variables->items[VARIABLE_BY];
    for (size_t i = 0; i < variables->sample_count; i++)
        contrast->weights[by->level[i]]++;
    double rest = (double)variables->sample_count - contrast->weights[group];
    for (size_t g = 0; g < by->levels.count; g++)
        contrast->weights[g] = g == group ? 1 : -contrast->weights[g] / rest;
    contrast->kind = CONTRAST_REST;
    contrast->b = group;
}

static void set_default(const Variable *by, Contrast *contrast)
{
    if (by->numbers || by->levels.count > 2) {
        *contrast = (Contrast){by->numbers ? CONTRAST_TREND : CONTRAST_ANY};
        return;
    }
    contrast->a =
        count_control_words(by->levels.texts[1]) > count_control_words(by->levels.texts[0]);
    contrast->b = 1 - contrast->a;
    contrast->weights[contrast->b] = 1;
    contrast->weights[contrast->a] = -1;
}

static void add_label(Buffer *out, const Contrast *contrast, const Variable *by, const char *text)
{
    if (contrast->kind == CONTRAST_ARITHMETIC)
        buffer_add_text(out, text_trim(text_of(text)));
    else if (contrast->weights)
        buffer_printf(out, "%s-%s", names_at(&by->levels, contrast->b),
                      contrast->kind == CONTRAST_REST ? "rest"
                                                      : names_at(&by->levels, contrast->a));
    else
        buffer_printf(out, "%s(%s)", contrast->kind == CONTRAST_TREND ? "trend" : "any", by->name);
}

Contrast *contrasts_read(const DesignOptions *options, const Variables *variables, const char *file,
                         Arena *arena, size_t *count)
{
    const Variable *by = &variables->items[VARIABLE_BY];
    size_t groups = by->levels.count, written = options->contrasts.count;
    if (groups < 2)
        fail("%s: column '%s' has %s among the samples; choose a --by that tells them apart", file,
             by->name, groups ? "one value" : "no values");
    *count = size_max(1, written + (options->each ? groups : 0));
    if (*count > MOST_CONTRASTS)
        fail("%s: %zu contrasts are more than the limit of %d; use fewer groups", file, *count,
             MOST_CONTRASTS);
    Contrast *contrasts = arena_new(arena, *count * sizeof *contrasts);
    Names labels = {};
    Buffer label = {};
    for (size_t c = 0; c < *count; c++, label.length = 0) {
        const char *text = c < written ? options->contrasts.items[c] : "";
        contrasts[c] = (Contrast){.weights = ARENA_NEW(arena, double, groups)};
        if (c < written)
            parse_contrast(text, by, file, &contrasts[c]);
        else if (options->each)
            set_against_rest(variables, c - written, &contrasts[c]);
        else
            set_default(by, &contrasts[c]);
        add_label(&label, &contrasts[c], by, text);
        contrasts[c].label = text_keep(buffer_text(&label), arena);
        if (names_add(&labels, buffer_text(&label)) != c)
            fail_usage("the contrast %s is asked for twice; give it once", contrasts[c].label);
    }
    names_free(&labels);
    buffer_free(&label);
    return contrasts;
}

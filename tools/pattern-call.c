#include "base/options.h"
#include "io/extend.h"
#include "mdgsa/pattern.h"

#include <math.h>

enum { USE_Q, USE_P };

typedef struct {
    PatternRules rules;
    StringList singles;
    bool marks_new, replace;
} PatternSettings;

static Invocation read_options(PatternSettings *settings, int argc, char **argv)
{
    *settings = (PatternSettings){.rules.alpha = 0.05};
    int use = USE_Q;
    const Option options[] = {
        {"alpha", "LEVEL", "a coefficient counts when its q is below this",
         .real = &settings->rules.alpha, .max = 1},
        {"use", "q|p", "judge by adjusted or by raw p-values", .choice = &use},
        {"columns", "X,Y", "call only this pair of measurements", .text = &settings->rules.columns},
        {"new", nullptr, "add the column new: whether no measurement finds the set alone",
         .flag = &settings->marks_new},
        {"single", "FILE", "take new from these results of one measurement; give it for each",
         .inputs = &settings->singles},
        EXTEND_REPLACE_OPTION(&settings->replace),
        {0},
    };
    const Command command = {
        .name = "pattern-call",
        .purpose = "Name each set's MD-GSA pattern from the signs of its significant coefficients.",
        .example = "logit-gsa --sets go.gmt ranks.tsv | bh-adjust | pattern-call",
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    settings->rules.use_p = use == USE_P;
    return invocation;
}

static Names set_names(const Table *table)
{
    return table_ids(
        table, layout_require(&table->layout, text_of("set"), "give the output of logit-gsa"));
}

/* `found` is 1 if a single measurement finds the set, 0 if none does, and NaN if that is unknown.
 */
static void note_sign(double *found, double sign)
{
    *found = fabs(sign) == 1 || *found == 1 ? 1 : *found + fabs(sign);
}

/* Adds what one measurement finds on its own, and its name to `measurements`. */
static void join_single(const char *path, const Names *sets, PatternRules rules, double *found,
                        Names *measurements)
{
    Table table = table_read(path);
    rules.columns = nullptr;
    Patterns single = patterns_read(&table, rules);
    if (single.count > 1)
        fail("%s has two measurements; for --single, run logit-gsa --columns %s", table.layout.file,
             single.names[0]);
    names_add(measurements, text_of(single.names[0]));
    Names own_sets = set_names(&table);
    for (size_t row = 0; row < sets->count; row++) {
        size_t own = names_find(&own_sets, sets->texts[row]);
        note_sign(&found[row], own == NOT_FOUND ? NAN : single.terms[0][0][own]);
    }
    names_free(&own_sets);
    patterns_free(&single);
    table_free(&table);
}

static void join_singles(const Patterns *patterns, const PatternSettings *settings, double *found)
{
    Names sets = set_names(patterns->table), measurements = {};
    for (size_t i = 0; i < settings->singles.count; i++)
        join_single(settings->singles.items[i], &sets, settings->rules, found, &measurements);
    for (size_t a = 0; a < patterns->count; a++)
        if (names_find(&measurements, text_of(patterns->names[a])) == NOT_FOUND)
            fail_usage(
                "no --single file has the results of %s alone; give one for each measurement",
                patterns->names[a]);
    names_free(&sets);
    names_free(&measurements);
}

static double *find_alone(const Patterns *patterns, const PatternSettings *settings)
{
    double *found = NEW(double, patterns->table->count);
    if (settings->singles.count) {
        join_singles(patterns, settings, found);
        return found;
    }
    if (!patterns->joint)
        fail("%s has no tests of the measurements alone; run logit-gsa again, or give --single",
             patterns->table->layout.file);
    for (size_t a = 0; a < patterns->count; a++)
        for (size_t row = 0; row < patterns->table->count; row++)
            note_sign(&found[row], patterns->alone[a][row]);
    return found;
}

typedef struct {
    Patterns patterns;
    double *found_alone;
} Calls;

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Calls *calls = context;
    const Patterns *patterns = &calls->patterns;
    const char *pattern = patterns_call(patterns, row);
    buffer_cell(out, pattern);
    buffer_cell(out, "");
    patterns_add_meaning(out, patterns, row);
    if (calls->found_alone) {
        double found = pattern_is_found(pattern) ? calls->found_alone[row] : NAN;
        buffer_cell(out, isnan(found) ? "NA" : found == 1 ? "no" : "yes");
    }
    for (size_t a = 0; patterns->count > 2 && a < patterns->count; a++)
        for (size_t b = a + 1; b < patterns->count; b++)
            buffer_cell(out, patterns_of_pair(patterns, row, a, b));
}

static void summarise(const Calls *calls, PatternRules rules)
{
    size_t count = calls->patterns.table->count, missing = 0, called = 0, novel = 0;
    for (size_t row = 0; row < count; row++) {
        const char *pattern = patterns_call(&calls->patterns, row);
        missing += strcmp(pattern, "NA") == 0;
        called += pattern_is_found(pattern);
        novel += pattern_is_found(pattern) && calls->found_alone && calls->found_alone[row] == 0;
    }
    Buffer news = {};
    if (calls->found_alone)
        buffer_printf(&news, " (%zu new)", novel);
    message_summary("%zu set%s in and out; %zu with a pattern at %s < %g%s, %zu NS, %zu NA", count,
                    plural(count), called, rules.use_p ? "p" : "q", rules.alpha,
                    buffer_string(&news), count - called - missing, missing);
    buffer_free(&news);
}

int main(int argc, char **argv)
{
    PatternSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    Table table = table_read(invocation.input);

    Calls calls = {patterns_read(&table, settings.rules)};
    const Patterns *patterns = &calls.patterns;
    if (settings.marks_new || settings.singles.count)
        calls.found_alone = find_alone(patterns, &settings);
    Buffer names = {};
    buffer_add(&names, calls.found_alone ? "pattern\tmeaning\tnew" : "pattern\tmeaning");
    for (size_t a = 0; patterns->count > 2 && a < patterns->count; a++)
        for (size_t b = a + 1; b < patterns->count; b++)
            buffer_printf(&names, "\tpattern_%s:%s", patterns->names[a], patterns->names[b]);
    extend_write(&table, &(Extension){buffer_string(&names), add_cells, &calls, settings.replace},
                 output);
    output_finish(output);
    summarise(&calls, settings.rules);

    patterns_free(&calls.patterns);
    free(calls.found_alone);
    free((void *)settings.singles.items);
    buffer_free(&names);
    table_free(&table);
    return EXIT_SUCCESS;
}

#include "base/options.h"
#include "io/extend.h"
#include "mdgsa/pattern.h"

#include <math.h>

enum { USE_Q, USE_P };

typedef struct {
    double alpha;
    int use;
    const char *columns;
    StringList singles;
    bool replace;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.alpha = 0.05, .use = USE_Q};
    const Option options[] = {
        {"alpha", "LEVEL", "a coefficient counts when its q is below this",
         .real = &settings->alpha, .max = 1},
        {"use", "q|p", "judge by adjusted or by raw p-values", .choice = &settings->use},
        {"columns", "X,Y", "the pair of measurements, needed when there are more than two",
         .text = &settings->columns},
        {"single", "FILE",
         "the results of one measurement alone; give it for each, to add the column new",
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
    return options_parse(&command, argc, argv);
}

/* By row: the coefficient's sign, 0 if it is not significant, or NaN if an input is missing. */
static double *significant_signs(const Table *table, const char *term, const Settings *settings)
{
    const Layout *layout = &table->layout;
    size_t column = settings->use == USE_Q
                        ? terms_column(layout, "q_", term, "run bh-adjust first, or give --use p")
                        : terms_column(layout, "p_", term, "give the output of logit-gsa");
    double *levels = table_probabilities(table, column);
    double *signs = table_numbers(table, terms_column(layout, "lor_", term, ""));
    for (size_t row = 0; row < table->count; row++)
        signs[row] = pattern_sign(signs[row], levels[row], settings->alpha);
    free(levels);
    return signs;
}

typedef struct {
    Terms terms;
    double *signs[PLANE_TERMS];
    double *found_alone; /* 1 if a single measurement finds the set, 0 if none, NaN if unknown */
} Calls;

static Names set_names(const Table *table)
{
    return table_ids(
        table, layout_require(&table->layout, text_of("set"), "give the output of logit-gsa"));
}

/* Adds what one measurement finds on its own, and its name to `measurements`. */
static void join_single(const char *path, const Names *sets, const Settings *settings,
                        double *found_alone, Names *measurements)
{
    Table table = table_read(path);
    Terms terms = terms_find(&table.layout, NULL);
    if (terms.count > 1)
        fail("%s has two measurements; for --single, run logit-gsa --columns %s", table.layout.file,
             terms.names[TERM_X]);
    names_add(measurements, text_of(terms.names[TERM_X]));
    double *signs = significant_signs(&table, terms.names[TERM_X], settings);
    Names own_sets = set_names(&table);
    for (size_t row = 0; row < sets->count; row++) {
        size_t own = names_find(&own_sets, sets->texts[row]);
        double found = own == NOT_FOUND ? NAN : fabs(signs[own]);
        found_alone[row] = found == 1 || found_alone[row] == 1 ? 1 : found + found_alone[row];
    }
    names_free(&own_sets);
    free(signs);
    table_free(&table);
}

static double *join_singles(const Table *table, const Terms *terms, const Settings *settings)
{
    Names sets = set_names(table), measurements = {0};
    double *found_alone = NEW(double, table->count);
    for (size_t i = 0; i < settings->singles.count; i++)
        join_single(settings->singles.items[i], &sets, settings, found_alone, &measurements);
    for (size_t t = 0; t < size_min(terms->count, TERM_INTERACTION); t++)
        if (names_find(&measurements, text_of(terms->names[t])) == NOT_FOUND)
            fail_usage(
                "no --single file has the results of %s alone; give one for each measurement",
                terms->names[t]);
    names_free(&sets);
    names_free(&measurements);
    return found_alone;
}

static const char *call_pattern(const Calls *calls, size_t row)
{
    double signs[PLANE_TERMS] = {0};
    for (size_t t = 0; t < calls->terms.count; t++)
        signs[t] = calls->signs[t][row];
    return pattern_name(signs);
}

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Calls *calls = context;
    const char *pattern = call_pattern(calls, row);
    bool is_missing = strcmp(pattern, "NA") == 0;
    buffer_cell(out, pattern);
    buffer_cell(out, is_missing ? "NA" : "");
    if (!is_missing)
        pattern_add_meaning(out, pattern, calls->terms.names[TERM_X], calls->terms.names[TERM_Y]);
    if (calls->found_alone) {
        double found = pattern_is_found(pattern) ? calls->found_alone[row] : NAN;
        buffer_cell(out, isnan(found) ? "NA" : found == 1 ? "no" : "yes");
    }
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    Table table = table_read(invocation.input);

    Calls calls = {terms_find(&table.layout, settings.columns)};
    for (size_t t = 0; t < calls.terms.count; t++)
        calls.signs[t] = significant_signs(&table, calls.terms.names[t], &settings);
    if (settings.singles.count)
        calls.found_alone = join_singles(&table, &calls.terms, &settings);
    size_t missing = 0, called = 0, novel = 0;
    for (size_t row = 0; row < table.count; row++) {
        const char *pattern = call_pattern(&calls, row);
        missing += strcmp(pattern, "NA") == 0;
        called += pattern_is_found(pattern);
        novel += pattern_is_found(pattern) && calls.found_alone && calls.found_alone[row] == 0;
    }

    const char *names = calls.found_alone ? "pattern\tmeaning\tnew" : "pattern\tmeaning";
    extend_write(&table, &(Extension){names, add_cells, &calls, settings.replace}, output);
    output_finish(output);
    Buffer news = {0};
    if (calls.found_alone)
        buffer_printf(&news, " (%zu new)", novel);
    message_summary("%zu set%s in and out; %zu with a pattern at %s < %g%s, %zu NS, %zu NA",
                    table.count, plural(table.count), called, settings.use == USE_Q ? "q" : "p",
                    settings.alpha, buffer_string(&news), table.count - called - missing, missing);
    for (size_t t = 0; t < calls.terms.count; t++)
        free(calls.signs[t]);
    free(calls.found_alone);
    free(settings.singles.items);
    buffer_free(&news);
    table_free(&table);
    return EXIT_SUCCESS;
}

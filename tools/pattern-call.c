#include "base/options.h"
#include "format/extend.h"
#include "mdgsa/pattern.h"
#include "mdgsa/terms.h"

#include <math.h>

enum { USE_Q, USE_P };

typedef struct {
    double alpha;
    int use;
    const char *columns;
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
    for (size_t row = 0; row < table->count; row++) {
        int sign = levels[row] < settings->alpha ? (signs[row] > 0) - (signs[row] < 0) : 0;
        signs[row] = isnan(levels[row]) || isnan(signs[row]) ? NAN : (double)sign;
    }
    free(levels);
    return signs;
}

typedef struct {
    Terms terms;
    double *signs[PLANE_TERMS];
} Calls;

static const char *call_pattern(const Calls *calls, size_t row)
{
    int signs[PLANE_TERMS] = {0};
    for (size_t t = 0; t < calls->terms.count; t++) {
        if (isnan(calls->signs[t][row]))
            return NULL;
        signs[t] = (int)calls->signs[t][row];
    }
    return pattern_name(signs[TERM_X], signs[TERM_Y], signs[TERM_INTERACTION]);
}

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Calls *calls = context;
    const char *pattern = call_pattern(calls, row);
    buffer_cell(out, pattern ? pattern : "NA");
    buffer_cell(out, pattern ? "" : "NA");
    if (pattern)
        pattern_add_meaning(out, pattern, calls->terms.names[TERM_X], calls->terms.names[TERM_Y]);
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
    size_t missing = 0, called = 0;
    for (size_t row = 0; row < table.count; row++) {
        const char *pattern = call_pattern(&calls, row);
        missing += !pattern;
        called += pattern && strcmp(pattern, "NS") != 0;
    }

    extend_write(&table, &(Extension){"pattern\tmeaning", add_cells, &calls, settings.replace},
                 output);
    output_finish(output);
    message_summary("%zu set%s in and out; %zu with a pattern at %s < %g, %zu NS, %zu NA",
                    table.count, plural(table.count), called, settings.use == USE_Q ? "q" : "p",
                    settings.alpha, table.count - called - missing, missing);
    for (size_t t = 0; t < calls.terms.count; t++)
        free(calls.signs[t]);
    table_free(&table);
    return EXIT_SUCCESS;
}

#include "base/limits.h"
#include "base/options.h"
#include "io/extend.h"
#include "io/part.h"
#include "io/samples.h"
#include "stats/adjust.h"

typedef struct {
    const char *columns;
    int method;
    bool replace;
} AdjustSettings;

static Invocation read_options(AdjustSettings *settings, int argc, char **argv)
{
    *settings = (AdjustSettings){.method = ADJUST_BH};
    const Option options[] = {
        {"columns", "A,B", "the columns of p-values (default: p and every p_*)",
         .text = &settings->columns},
        {"method", "bh|by|holm|bonferroni", "the adjustment", .choice = &settings->method},
        EXTEND_REPLACE_OPTION(&settings->replace),
        {0},
    };
    const Command command = {
        .name = "bh-adjust",
        .purpose = "Adjust each column of p-values for multiple testing, and add the results as "
                   "q or q_* columns.",
        .example = "logit-gsa --sets go.gmt ranks.tsv | bh-adjust > adjusted.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    return options_parse(&command, argc, argv);
}

static void refuse_shard(const Layout *layout)
{
    for (size_t i = 0; i < layout->width; i++)
        if (part_is_stamped(text_of(layout->names[i])))
            fail("%s: this is one shard of a table, and q-values depend on all rows; join the "
                 "shards with shard-merge first",
                 layout->file);
}

static bool is_p_name(const char *name)
{
    return strcasecmp(name, "p") == 0 || strncasecmp(name, "p_", 2) == 0;
}

/* Seurat's p_val_adj, and p_adjusted, p_fdr or p_bonferroni; but not p_KO_vs_adj. */
static bool is_adjusted_name(const char *name)
{
    static const char *const WORDS[] = {
        "adj", "adjust", "adjusted", "corr",       "corrected", "fdr", "fwer",   "bh",
        "by",  "holm",   "bonf",     "bonferroni", "hochberg",  "q",   "qvalue", nullptr};
    static const char *const FILLERS[] = {"p", "val", "vals", "value", "values", nullptr};
    Text rest = text_of(name), word;
    while (text_is_among(word = text_take_letters(&rest), FILLERS))
        continue;
    return text_is_among(word, WORDS);
}

/* logit-gsa names a column after a measurement, which may be called anything. */
static bool has_coefficient(const Layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->width; i++)
        if (strncmp(layout->names[i], "lor_", 4) == 0 &&
            strcmp(layout->names[i] + 3, name + 1) == 0)
            return true;
    return false;
}

static Columns find_p_columns(const Table *table)
{
    const Layout *layout = &table->layout;
    Columns found = {NEW(size_t, layout->width), 0};
    for (size_t i = 0; i < layout->width; i++) {
        const char *name = layout->names[i];
        if (is_p_name(name) && is_adjusted_name(name) && !has_coefficient(layout, name))
            message_note("%s is adjusted already, and left alone", name);
        else if (is_p_name(name))
            found.columns[found.count++] = i;
    }
    if (found.count > LIMIT_P_COLUMNS)
        fail("%s: %zu columns of p-values are more than the limit of %d; put them in one column",
             layout->file, found.count, LIMIT_P_COLUMNS);
    if (found.count == 0)
        layout_require(layout, text_of("p"), "name the raw p-values with --columns");
    return found;
}

/* q for p, q_L1 for p_L1, and q_pvalue for pvalue. */
static Names name_q_columns(const Layout *layout, Columns p)
{
    Names names = {};
    Buffer name = {};
    for (size_t i = 0; i < p.count; i++, name.length = 0) {
        const char *own = layout->names[p.columns[i]];
        buffer_printf(&name, "%s%s", is_p_name(own) ? "q" : "q_", own + is_p_name(own));
        if (names_add(&names, buffer_text(&name)) != i)
            fail_at(layout_place(layout, layout->header_line, p.columns[i]),
                    "two columns would both be adjusted into '%.60s'; rename one",
                    buffer_string(&name));
    }
    buffer_free(&name);
    return names;
}

typedef struct {
    double **q;
    size_t count;
    int digits;
} Adjusted;

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Adjusted *adjusted = context;
    for (size_t i = 0; i < adjusted->count; i++)
        buffer_cell_probability(out, adjusted->q[i][row], adjusted->digits);
}

int main(int argc, char **argv)
{
    static const char *const METHODS[] = {"Benjamini-Hochberg", "Benjamini-Yekutieli", "Holm",
                                          "Bonferroni"};
    enum { FEW_ROWS = 1000, MANY_ROWS = 50000 };
    AdjustSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    Table table = table_read(invocation.input);
    refuse_shard(&table.layout);
    Columns p = settings.columns ? table_columns(&table, settings.columns, "--columns")
                                 : find_p_columns(&table);
    Names q = name_q_columns(&table.layout, p);

    Adjusted adjusted = {NEW(double *, p.count), p.count, invocation.digits};
    Buffer names = {}, summary = {};
    size_t *tests = NEW(size_t, p.count);
    for (size_t i = 0; i < p.count; i++)
        adjusted.q[i] = table_probabilities(&table, p.columns[i]);
    /* A long column's sort has threads of its own, and takes more memory. */
#pragma omp parallel for if (p.count > 1 && table.count > FEW_ROWS && table.count < MANY_ROWS)
    for (size_t i = 0; i < p.count; i++)
        tests[i] = adjust_p_values(adjusted.q[i], table.count, (AdjustMethod)settings.method);
    for (size_t i = 0; i < p.count; i++) {
        buffer_printf(&names, "%s%s", i ? "\t" : "", names_at(&q, i));
        buffer_printf(&summary, "%s %s from %s", i ? "," : "", names_at(&q, i),
                      table.layout.names[p.columns[i]]);
        if (tests[i] < table.count)
            buffer_printf(&summary, " (%zu NA not counted)", table.count - tests[i]);
    }

    extend_write(&table,
                 &(Extension){buffer_string(&names), add_cells, &adjusted, settings.replace},
                 output);
    output_finish(output);
    message_summary("%zu row%s in and out; by %s, added%s", table.count, plural(table.count),
                    METHODS[settings.method], buffer_string(&summary));

    for (size_t i = 0; i < p.count; i++)
        free(adjusted.q[i]);
    free(adjusted.q);
    free(tests);
    free(p.columns);
    names_free(&q);
    buffer_free(&names);
    buffer_free(&summary);
    table_free(&table);
    return EXIT_SUCCESS;
}

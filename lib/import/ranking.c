#include "import/ranking.h"

#include "io/guess.h"
#include "io/match.h"
#include "io/table.h"

#include <float.h>
#include <math.h>

static const char *const STATISTICS[] = {"stat", "t",       "statistic", "t_stat", "tstat",
                                         "z",    "z_score", "zscore",    "scores", NULL};
static const char *const EFFECTS[] = {"log2FoldChange",   "logFC", "log2FC",         "avg_log2FC",
                                      "avg_logFC",        "lfc",   "logfoldchanges", "effect",
                                      "log2_fold_change", NULL};
static const char *const RAW_P[] = {"pvalue", "P.Value", "p_value", "p-value", "p value",
                                    "pval",   "p_val",   "pvals",   "p",       NULL};
static const char *const ADJUSTED_P[] = {"padj",      "adj.P.Val", "FDR", "p_val_adj",
                                         "pvals_adj", "qvalue",    "q",   NULL};

/* Among FEWEST_JUDGED genes of which some have not changed, one would pass each of these. */
enum { FEWEST_JUDGED = 10 };
static const double ORDINARY_P = 0.1, ORDINARY_STATISTIC = 1.6, ORDINARY_EFFECT = 0.5;
static const double PAST_THE_END = 1.01;

static const char *maker_of(const Layout *layout)
{
    static const char *const SIGNS[][2] = {{"log2FoldChange", "DESeq2's "},
                                           {"logCPM", "edgeR's "},
                                           {"AveExpr", "limma's "},
                                           {"P.Value", "limma's "}};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (layout_find(layout, text_of(SIGNS[i][0])) != NOT_FOUND)
            return SIGNS[i][1];
    return layout->header_line ? "" : "RNK's ";
}

/* Whether the first column holds 1 to n, or 0 to n - 1, in any order: a sorted data frame's. */
static bool holds_row_numbers(const Table *table)
{
    for (size_t row = 0, number = 0; row < table->count; row++)
        if (!cells_count(table_cell(table, row, 0), &number) || number > table->count)
            return false;
    return true;
}

static bool holds_fractions(const Table *table, size_t column)
{
    size_t fractions = 0;
    for (size_t row = 0; row < table->count; row++)
        fractions += cells_numeral(table_cell(table, row, column)) == NUMERAL_POINT;
    return 2 * fractions > table->count;
}

static size_t find_ids(const Table *table)
{
    const Layout *layout = &table->layout;
    bool first_is_no_id =
        (layout->unnamed_first && holds_row_numbers(table)) || holds_fractions(table, 0);
    size_t named = 1;
    while (named < layout->width && !guess_names_ids(text_of(layout->names[named])))
        named++;
    if (first_is_no_id && named < layout->width)
        return named;
    if (first_is_no_id && table->count >= FEWEST_JUDGED)
        fail_at(table_place(table, 0, 0),
                "'%.*s' and the numbers below it are not gene ids; save the table with its ids, or "
                "name their column with --id",
                TEXT_SHOWN(table_cell(table, 0, 0)));
    return 0;
}

/* The smallest and largest magnitudes in the first of these columns; both NaN if there is none. */
typedef struct {
    double least, most;
} Sizes;

static Sizes sizes_in(const Table *table, const char *const *names)
{
    Sizes sizes = {NAN, NAN};
    size_t column = table_find_any(table, names);
    double *values = column == NOT_FOUND ? NULL : table_numbers(table, column);
    for (size_t row = 0; values && row < table->count; row++)
        sizes = (Sizes){fmin(sizes.least, fabs(values[row])), fmax(sizes.most, fabs(values[row]))};
    free(values);
    return sizes;
}

/* Values of both signs, with none anywhere near 0. */
static bool has_gap_at_zero(const double *values, size_t count)
{
    size_t below = 0, above = 0;
    double least = INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        below += values[i] < 0;
        above += values[i] > 0;
        least = fmin(least, fabs(values[i]));
        sum += fabs(values[i]);
    }
    return below && above && 5 * least > sum / (double)(below + above);
}

static void warn_if_selected(const Table *table, const double *values)
{
    const char *sign = NULL;
    if (table->count < FEWEST_JUDGED)
        return;
    double largest_p = sizes_in(table, RAW_P).most;
    if (largest_p <= ORDINARY_P ||
        (isnan(largest_p) && sizes_in(table, ADJUSTED_P).most <= ORDINARY_P))
        sign = "no p-value is above 0.1";
    else if (sizes_in(table, EFFECTS).least >= ORDINARY_EFFECT)
        sign = "no log fold change is near 0";
    else if (isnan(largest_p) && (sizes_in(table, STATISTICS).least >= ORDINARY_STATISTIC ||
                                  has_gap_at_zero(values, table->count)))
        sign = "no value is near 0";
    if (sign)
        message_warning("%s: %s, so it seems to hold only significant genes; give the whole table, "
                        "as sets are tested against all the genes measured",
                        table->layout.file, sign);
}

/* A likelihood ratio, as in DESeq2's `stat` after test="LRT", is positive whichever way it went. */
static bool is_unsigned(const Table *table, const double *statistics, size_t effect_column)
{
    double *effects = table_numbers(table, effect_column);
    size_t down = 0, contrary = 0;
    for (size_t row = 0; row < table->count; row++) {
        down += effects[row] < 0 && !isnan(statistics[row]) && statistics[row] != 0;
        contrary += effects[row] < 0 && statistics[row] > 0;
    }
    free(effects);
    return 2 * contrary > down;
}

static double *signed_log_p(const Table *table, Buffer *origin)
{
    const Layout *layout = &table->layout;
    size_t effect = table_find_any(table, EFFECTS), p = table_find_any(table, RAW_P);
    if (effect == NOT_FOUND || p == NOT_FOUND)
        layout_require(layout, text_of(effect == NOT_FOUND ? "logFC" : "pvalue"),
                       "without a signed statistic, both a log fold change and a raw p-value are "
                       "needed; or name any column with --column");
    double *effects = table_numbers(table, effect), *values = table_probabilities(table, p);
    for (size_t row = 0; row < table->count; row++) {
        if (isnan(effects[row]) || isnan(values[row]))
            values[row] = NAN;
        else if (effects[row] == 0 || values[row] == 1)
            values[row] = 0;
        else
            values[row] = copysign(log10(values[row]), effects[row]);
    }
    free(effects);
    buffer_printf(origin, "sign(%.60s) x -log10(%.60s)", layout->names[effect], layout->names[p]);
    return values;
}

static double *find_values(const Table *table, RankingRules rules, size_t id, Buffer *origin)
{
    size_t column = NOT_FOUND, effect = table_find_any(table, EFFECTS);
    if (rules.column.length)
        column = table_choose(table, rules.column, "--column");
    else if (table->layout.width == 2 && table_find_any(table, RAW_P) == NOT_FOUND &&
             table_find_any(table, ADJUSTED_P) == NOT_FOUND)
        column = 1 - id;
    else if (!rules.signed_p)
        column = table_find_any(table, STATISTICS);
    if (column == NOT_FOUND)
        return signed_log_p(table, origin);
    double *values = table_numbers(table, column);
    if (!rules.column.length && effect != NOT_FOUND && is_unsigned(table, values, effect)) {
        free(values);
        values = signed_log_p(table, origin);
        buffer_printf(origin, ", since %.60s has no sign", table->layout.names[column]);
    } else {
        buffer_printf(origin, "%.60s", table->layout.names[column]);
    }
    return values;
}

static void settle_extremes(Ranking *ranking)
{
    double farthest = 0;
    for (size_t i = 0; i < ranking->ids.count; i++)
        if (isfinite(ranking->values[i]))
            farthest = fmax(farthest, fabs(ranking->values[i]));
    double extreme = farthest > 0 ? fmin(farthest * PAST_THE_END, DBL_MAX / PAST_THE_END) : 1;
    for (size_t i = 0; i < ranking->ids.count; i++) {
        ranking->missing += isnan(ranking->values[i]) != 0;
        if (isinf(ranking->values[i])) {
            ranking->values[i] = copysign(extreme, ranking->values[i]);
            ranking->infinite++;
        }
    }
}

Ranking ranking_read(const char *path, RankingRules rules)
{
    Table table = table_read(path);
    Ranking ranking = {table.layout.file};
    if (table.layout.width < 2 || table.count == 0)
        fail("%s: there is no gene with a value in it; give a whole result table or an RNK file",
             ranking.file);
    size_t id = rules.id.length ? table_choose(&table, rules.id, "--id") : find_ids(&table);
    buffer_add(&ranking.origin, maker_of(&table.layout));
    ranking.values = find_values(&table, rules, id, &ranking.origin);
    if (id != 0)
        buffer_printf(&ranking.origin, ", ids from %.60s", table.layout.names[id]);
    ranking.ids = table_ids(&table, id);
    warn_if_selected(&table, ranking.values);
    match_warn_of_dates(ranking.file, &ranking.ids);
    settle_extremes(&ranking);
    table_free(&table);
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    names_free(&ranking->ids);
    free(ranking->values);
    buffer_free(&ranking->origin);
    *ranking = (Ranking){0};
}

#include "import/ranking.h"

#include "io/guess.h"
#include "io/match.h"
#include "io/table.h"
#include "stats/order.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_erf.h>
#include <math.h>

static const char *const STATISTICS[] = {"stat", "t",       "statistic", "t_stat", "tstat",
                                         "z",    "z_score", "zscore",    "scores", nullptr};
static const char *const EFFECTS[] = {"log2FoldChange",   "logFC", "log2FC",         "avg_log2FC",
                                      "avg_logFC",        "lfc",   "logfoldchanges", "effect",
                                      "log2_fold_change", nullptr};
static const char *const RAW_P[] = {"pvalue", "P.Value", "p_value", "p-value", "p value",
                                    "pval",   "p_val",   "pvals",   "p",       nullptr};
static const char *const ADJUSTED_P[] = {"padj",   "adj.P.Val", "FDR",  "p_val_adj", "pvals_adj",
                                         "qvalue", "q",         "qval", nullptr};
static const char *const ERRORS[] = {"lfcSE", "se", "std_error", "std.error", "stderr", nullptr};
static const char *const UNSIGNED[] = {"F",   "F_stat", "Fstat", "F.value",   "F_value", "LR",
                                       "LRT", "chisq",  "chi2",  "test_stat", nullptr};

/* Among FEWEST_JUDGED genes of which some have not changed, one would pass each of these. */
enum { FEWEST_JUDGED = 10, NEAREST_TO_ZERO = 200 };
constexpr double ORDINARY_P = 0.1;
constexpr double ORDINARY_STATISTIC = 1.6;
constexpr double ORDINARY_EFFECT = 0.5;
constexpr double PAST_THE_END = 1.01;

/* Nearer to 1, a p is too coarsely printed to give an error. */
constexpr double LARGEST_TELLING_P = 0.9;

/* limma's B is no effect, but sleuth's b is. */
static size_t find_effects(const Table *table)
{
    const Layout *layout = &table->layout;
    return layout_find(layout, text_of("se_b")) == NOT_FOUND
               ? table_find_any(table, EFFECTS)
               : layout_require(layout, text_of("b"), "give all of sleuth's table");
}

static const char *maker_of(const Layout *layout)
{
    static const char *const SIGNS[][2] = {{"log2FoldChange", "DESeq2's "},
                                           {"logCPM", "edgeR's "},
                                           {"AveExpr", "limma's "},
                                           {"P.Value", "limma's "},
                                           {"se_b", "sleuth's "}};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (layout_find(layout, text_of(SIGNS[i][0])) != NOT_FOUND)
            return SIGNS[i][1];
    return layout->header_line ? "" : "RNK's ";
}

/* The smallest and largest magnitudes in the first of these columns; both NaN if there is none. */
typedef struct {
    double least, most;
} Magnitudes;

static Magnitudes sizes_in(const Table *table, const char *const *names)
{
    Magnitudes sizes = {NAN, NAN};
    size_t column = table_find_any(table, names);
    double *values = column == NOT_FOUND ? nullptr : table_numbers(table, column);
    for (size_t row = 0; values && row < table->count; row++)
        sizes =
            (Magnitudes){fmin(sizes.least, fabs(values[row])), fmax(sizes.most, fabs(values[row]))};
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

static bool has_one_sign(const double *values, size_t count)
{
    size_t below = 0, above = 0;
    for (size_t i = 0; i < count; i++) {
        below += values[i] < 0;
        above += values[i] > 0;
    }
    return below + above >= FEWEST_JUDGED && !(below && above);
}

/* Under a density that is flat around 0, the least of the k smallest magnitudes is above r times
 * the largest of them with a chance of (1 - r)^(k - 1). A cut-off makes that tiny. */
static bool has_cut_off(const double *effects, size_t count)
{
    double *sizes = NEW(double, count), log_chance = 0;
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += isfinite(sizes[known] = fabs(effects[i])) != 0;
    Ranked *sorted = order_of(sizes, known);
    for (size_t k = FEWEST_JUDGED - 1; k < size_min(known, NEAREST_TO_ZERO) && sorted->value > 0;
         k++)
        log_chance = fmin(log_chance, (double)k * log1p(-sorted->value / sorted[k].value));
    free(sorted);
    free(sizes);
    return known >= FEWEST_JUDGED && log_chance < log(5 / ((double)known * (double)known));
}

static void warn_if_filtered(const Table *table, const double *values)
{
    const char *sign = nullptr;
    if (table->count < FEWEST_JUDGED)
        return;
    size_t effect = find_effects(table);
    double *effects = effect == NOT_FOUND ? nullptr : table_numbers(table, effect);
    double largest_p = sizes_in(table, RAW_P).most;
    if (largest_p <= ORDINARY_P ||
        (isnan(largest_p) && sizes_in(table, ADJUSTED_P).most <= ORDINARY_P))
        sign = "no p-value is above 0.1";
    else if (effects && (sizes_in(table, EFFECTS).least >= ORDINARY_EFFECT ||
                         has_cut_off(effects, table->count)))
        sign = "no log fold change is near 0";
    else if (has_one_sign(effects ? effects : values, table->count))
        sign = effects ? "all changes have one sign" : "all values have one sign";
    else if (isnan(largest_p) && (sizes_in(table, STATISTICS).least >= ORDINARY_STATISTIC ||
                                  has_gap_at_zero(values, table->count)))
        sign = "no value is near 0";
    if (sign)
        message_warning("%s: %s, so it seems to hold only significant genes, or to be filtered "
                        "otherwise; give the whole table, as sets are tested against all the genes "
                        "measured",
                        table->layout.file, sign);
    free(effects);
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

/* The z that has this two-sided p. */
static double z_of(double p)
{
    return isnan(p) ? NAN : gsl_cdf_ugaussian_Qinv(fmax(p, DBL_MIN) / 2);
}

static void take_signed_log_p(const Table *table, Ranking *ranking)
{
    const Layout *layout = &table->layout;
    size_t effect = find_effects(table), p = table_find_any(table, RAW_P);
    if (effect == NOT_FOUND || p == NOT_FOUND)
        layout_require(layout, text_of(effect == NOT_FOUND ? "logFC" : "pvalue"),
                       "without a signed statistic, both a log fold change and a raw p-value are "
                       "needed; or name any column with --column");
    double *effects = table_numbers(table, effect), *values = table_probabilities(table, p);
    ranking->values = values;
    ranking->errors = NEW(double, table->count);
    for (size_t row = 0; row < table->count; row++) {
        /* The delta method: z has an error of 1, and the slope of -log p in z is its hazard. */
        ranking->errors[row] = isnan(values[row]) ? NAN : gsl_sf_hazard(z_of(values[row])) / M_LN10;
        if (isnan(effects[row]) || isnan(values[row]))
            values[row] = NAN;
        else if (effects[row] == 0 || values[row] == 1)
            values[row] = 0;
        else
            values[row] = copysign(log10(values[row]), effects[row]);
    }
    free(effects);
    buffer_printf(&ranking->origin, "sign(%.60s) x -log10(%.60s)", layout->names[effect],
                  layout->names[p]);
}

static double *ones(size_t count)
{
    double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = 1;
    return values;
}

/* sleuth's Wald statistic. */
static void take_ratio(const Table *table, size_t error_column, Ranking *ranking)
{
    double *errors = table_numbers(table, error_column);
    ranking->values = table_numbers(table, find_effects(table));
    for (size_t row = 0; row < table->count; row++)
        ranking->values[row] /= errors[row];
    ranking->errors = ones(table->count);
    buffer_add(&ranking->origin, "b / se_b");
    free(errors);
}

/* 1 for a t or z. A fold change, or mat-compare's signed D, is z times its error. */
static double *find_errors(const Table *table, size_t column, const double *values)
{
    Text name = text_of(table->layout.names[column]);
    size_t own = table_find_any(table, ERRORS), p = table_find_any(table, RAW_P);
    bool is_statistic = text_is_among(name, STATISTICS);
    if (is_statistic && (p == NOT_FOUND || sizes_in(table, STATISTICS).most > 1))
        return ones(table->count);
    if (!is_statistic && !text_is_among(name, EFFECTS))
        return nullptr;
    if (!is_statistic && own != NOT_FOUND)
        return table_numbers(table, own);
    double *errors = p == NOT_FOUND ? nullptr : table_probabilities(table, p);
    for (size_t row = 0; errors && row < table->count; row++)
        errors[row] = errors[row] < LARGEST_TELLING_P ? fabs(values[row]) / z_of(errors[row]) : NAN;
    return errors;
}

/* mat-compare's test of several groups. Its older tables have no contrast, and show it by means. */
static bool tests_several_groups(const Table *table, const double *values)
{
    const Layout *layout = &table->layout;
    size_t contrast = layout_find(layout, text_of("contrast")), means = 0;
    if (contrast != NOT_FOUND)
        return text_starts_with(table_cell(table, 0, contrast), "any(");
    for (size_t i = 0; i < layout->width; i++)
        means += text_starts_with(text_of(layout->names[i]), "mean_");
    size_t effect = layout_find(layout, text_of("effect"));
    double *effects = means > 2 && effect != NOT_FOUND ? table_numbers(table, effect) : nullptr;
    bool is_range = effects;
    for (size_t row = 0; is_range && row < table->count; row++)
        is_range = !(effects[row] < 0 || values[row] < 0);
    free(effects);
    return is_range;
}

static void refuse_unsigned(const Table *table, size_t column, const double *values)
{
    const char *name = table->layout.names[column];
    bool unexplained = text_is_among(text_of(name), STATISTICS) &&
                       find_effects(table) == NOT_FOUND && has_one_sign(values, table->count);
    if (unexplained || text_is_among(text_of(name), UNSIGNED) ||
        tests_several_groups(table, values))
        fail_at(layout_place(&table->layout, 0, column),
                "this statistic has no sign, as an F of several groups has none; test one contrast "
                "at a time, or give --column %s to rank by the size of the change alone",
                name);
}

static void find_values(const Table *table, RankingRules rules, size_t id, Ranking *ranking)
{
    size_t column = NOT_FOUND, effect = find_effects(table);
    size_t sleuth = layout_find(&table->layout, text_of("se_b"));
    if (rules.column.length)
        column = table_choose(table, rules.column, "--column");
    else if (table->layout.width == 2 && table_find_any(table, RAW_P) == NOT_FOUND &&
             table_find_any(table, ADJUSTED_P) == NOT_FOUND)
        column = 1 - id;
    else
        column = table_find_any(table, STATISTICS);
    double *values = column == NOT_FOUND ? nullptr : table_numbers(table, column);
    bool chosen = rules.column.length || table->layout.width == 2;
    if (values && !rules.column.length)
        refuse_unsigned(table, column, values);
    bool lacks_sign =
        values && !chosen && effect != NOT_FOUND && is_unsigned(table, values, effect);
    if (values && !lacks_sign && (chosen || !rules.signed_p)) {
        ranking->values = values;
        ranking->errors = find_errors(table, column, values);
        buffer_printf(&ranking->origin, "%.60s", table->layout.names[column]);
        return;
    }
    free(values);
    if (sleuth != NOT_FOUND && !rules.signed_p)
        take_ratio(table, sleuth, ranking);
    else
        take_signed_log_p(table, ranking);
    if (lacks_sign)
        buffer_printf(&ranking->origin, ", since %.60s has no sign", table->layout.names[column]);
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

static bool has_mean_of(const Layout *layout, Text group)
{
    for (size_t i = 0; i < layout->width; i++)
        if (strncmp(layout->names[i], "mean_", 5) == 0 && text_is(group, layout->names[i] + 5))
            return true;
    return false;
}

/* B_vs_A for mat-compare's B-A, where a group's own name may hold a dash; and x for trend(x). */
static char *name_part(const Layout *layout, Text label)
{
    Buffer name = {};
    if (text_starts_with(label, "trend(") && text_end(label)[-1] == ')')
        label = text_between(label.start + strlen("trend("), text_end(label) - 1);
    for (const char *c = label.start; c < text_end(label); c++) {
        Text after = text_between(c + 1, text_end(label));
        if (*c == '-' && has_mean_of(layout, text_between(label.start, c)) &&
            (has_mean_of(layout, after) || text_is(after, "rest")))
            buffer_add(&name, "_vs_");
        else
            buffer_add_char(&name, (char)(strchr(",=:\"", *c) ? '_' : *c));
    }
    char *copy = text_copy(buffer_text(&name));
    buffer_free(&name);
    return copy;
}

static Ranking rank_rows(const Table *table, RankingRules rules, size_t id, size_t part)
{
    Ranking ranking = {table->layout.file};
    if (part != NOT_FOUND)
        ranking.part = name_part(&table->layout, table_cell(table, 0, part));
    buffer_add(&ranking.origin, maker_of(&table->layout));
    find_values(table, rules, id, &ranking);
    if (id != 0)
        buffer_printf(&ranking.origin, ", ids from %.60s", table->layout.names[id]);
    ranking.ids = table_ids(table, id);
    warn_if_filtered(table, ranking.values);
    match_warn_of_dates(ranking.file, &ranking.ids);
    settle_extremes(&ranking);
    return ranking;
}

/* Numbers each row's part, and returns how many there are. Counts the distinct genes too. A column
 * that only annotates the genes, which then neither repeat nor come in blocks, gives 0. */
static size_t find_parts(const Table *table, size_t column, size_t id, size_t *part, size_t *genes)
{
    Names parts = {}, ids = {};
    size_t blocks = 0;
    for (size_t row = 0; row < table->count; row++) {
        part[row] = names_add(&parts, table_cell(table, row, column));
        blocks += row == 0 || part[row] != part[row - 1];
        names_add(&ids, table_cell(table, row, id));
    }
    size_t count = blocks == parts.count || ids.count < table->count ? parts.count : 0;
    *genes = ids.count;
    names_free(&parts);
    names_free(&ids);
    return count;
}

void ranking_read(const char *path, RankingRules rules, Ranking **rankings, size_t *count)
{
    Table table = table_read(path), rows = table;
    const Layout *layout = &table.layout;
    if (layout->width < 2 || table.count == 0)
        fail("%s: there is no gene with a value in it; give a whole result table or an RNK file",
             layout->file);
    size_t id = rules.id.length ? table_choose(&table, rules.id, "--id")
                                : guess_id_column(&table.layout, (Lines){table.rows, table.count});
    size_t column = guess_stacking_column(&table.layout), *part = NEW(size_t, table.count),
           genes = 0;
    size_t parts = column == NOT_FOUND ? 0 : find_parts(&table, column, id, part, &genes);
    if (parts > RANKING_MOST_PARTS)
        fail_at(layout_place(layout, 0, column),
                "the table stacks %zu rankings, and the limit is %d; give the rows of a few", parts,
                RANKING_MOST_PARTS);
    rows.rows = NEW(Line, table.count);
    for (size_t p = 0; p < size_max(parts, 1); p++) {
        rows.count = 0;
        for (size_t row = 0; row < table.count; row++)
            if (parts == 0 || part[row] == p)
                rows.rows[rows.count++] = table.rows[row];
        if (parts > 1 && rows.count < genes)
            fail_at(layout_place(layout, 0, column),
                    "the table stacks %zu lists of different genes, as FindAllMarkers does; test "
                    "every gene, and give the rows of one %s at a time",
                    parts, layout->names[column]);
        RESIZE(*rankings, *count + 1);
        (*rankings)[(*count)++] = rank_rows(&rows, rules, id, parts ? column : NOT_FOUND);
    }
    free(part);
    free(rows.rows);
    table_free(&table);
}

void ranking_free(Ranking *ranking)
{
    names_free(&ranking->ids);
    free(ranking->part);
    free(ranking->values);
    free(ranking->errors);
    buffer_free(&ranking->origin);
    *ranking = (Ranking){};
}

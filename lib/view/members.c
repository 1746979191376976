/* The members of every set, from whichever file has them, with those that drive it marked. */
#include "stats/collapse.h"
#include "view/analysis.h"

#include <math.h>

enum { DRIVERS = 10 };

static int by_set_and_score(const void *first, const void *second)
{
    const GeneRow *a = first, *b = second;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    int order = (a->score < b->score) - (a->score > b->score);
    return order ? order : (a->gene > b->gene) - (a->gene < b->gene);
}

Text analysis_leading_genes(Analysis *analysis, const char *set)
{
    const Results *results = analysis_main_results(analysis);
    size_t row = results_find(results, set);
    bool is_called = row != NOT_FOUND && results->significant[row];
    Text list = is_called ? results_cell(results, row, "leading") : text_of("");
    return text_is(list, "NA") ? text_of("") : list;
}

static void mark_drivers(const GeneTable *table, size_t set, Text leading)
{
    GeneRow *first = table->rows + table->starts[set], *end = table->rows + table->starts[set + 1];
    size_t count = 0;
    for (GeneRow *row = first; row < end && count < DRIVERS && !leading.length; row++)
        count += row->is_driver = !row->outlier && row->score > 0;
    for (Text name; text_split(&leading, ',', &name);) {
        size_t gene = names_find(&table->genes, name);
        for (GeneRow *row = first; row < end; row++)
            row->is_driver |= row->gene == gene;
    }
}

const GeneTable *analysis_keep_members(Analysis *analysis, GeneTable table)
{
    size_t sets = table.sets.count;
    bool is_grouped = true;
    table.starts = NEW(size_t, sets + 1);
    for (size_t i = 0; i < table.count; i++) {
        table.starts[table.rows[i].set + 1]++;
        table.has_negative |= table.rows[i].weight < 0;
        is_grouped &= i == 0 || table.rows[i - 1].set <= table.rows[i].set;
    }
    for (size_t set = 0; set < sets; set++)
        table.starts[set + 1] += table.starts[set];
    if (!is_grouped)
        qsort(table.rows, table.count, sizeof *table.rows, by_set_and_score);
    analysis_main_results(analysis);
#pragma omp parallel for schedule(dynamic, 64) if (sets > 256)
    for (size_t set = 0; set < sets; set++) {
        qsort(table.rows + table.starts[set], table.starts[set + 1] - table.starts[set],
              sizeof *table.rows, by_set_and_score);
        mark_drivers(&table, set, analysis_leading_genes(analysis, names_at(&table.sets, set)));
    }
    KEEP(analysis, members) = table;
    return analysis->members;
}

static bool is_true(const Table *table, size_t row, size_t column)
{
    Text cell = column == NOT_FOUND ? text_of("") : table_cell(table, row, column);
    return cell.length && strchr("1yYtT", cell.start[0]);
}

static GeneTable read_genes(const char *path)
{
    static const char ADVICE[] = "give the file of pc1-score --genes";
    Table table = table_read(path);
    const Layout *layout = &table.layout;
    size_t set = layout_require(layout, text_of("set"), ADVICE);
    size_t gene = layout_require(layout, text_of("gene"), ADVICE);
    size_t weight = layout_find(layout, text_of("weight"));
    size_t outlier = layout_find(layout, text_of("outlier"));
    size_t returned = layout_find(layout, text_of("returned"));
    double *pc1 = table_numbers(&table, layout_require(layout, text_of("pc1"), ADVICE));
    double *pc2 = table_numbers(&table, layout_require(layout, text_of("pc2"), ADVICE));
    double *weights = weight == NOT_FOUND ? nullptr : table_numbers(&table, weight);
    GeneTable genes = {layout->file, .rows = NEW(GeneRow, table.count), .count = table.count};
    for (size_t row = 0; row < table.count; row++)
        genes.rows[row] =
            (GeneRow){(uint32_t)names_add(&genes.sets, table_cell(&table, row, set)),
                      (uint32_t)names_add(&genes.genes, table_cell(&table, row, gene)),
                      (float)(weights && !isnan(weights[row]) ? weights[row] : 1),
                      (float)fmax(fabs(pc1[row]), 0),
                      (float)pc1[row],
                      (float)(isnan(pc2[row]) ? 0 : pc2[row]),
                      is_true(&table, row, outlier) && !is_true(&table, row, returned)};
    free(pc1);
    free(pc2);
    free(weights);
    table_free(&table);
    return genes;
}

/* The genes keep their numbers. With results, only their sets are taken. */
static GeneTable list_members(const Collection *sets, const Results *results)
{
    GeneTable table = {sets->file, .rows = NEW(GeneRow, sets->found)};
    for (size_t i = 0; i < sets->genes->count; i++)
        names_add(&table.genes, sets->genes->texts[i]);
    for (const GeneSet *set = sets->sets; set < sets->sets + sets->count; set++) {
        if (results && results_find(results, set->name) == NOT_FOUND)
            continue;
        uint32_t number = (uint32_t)names_add(&table.sets, text_of(set->name));
        for (size_t i = 0; i < set->size; i++)
            if (!set->weights || set->weights[i].value != 0)
                table.rows[table.count++] = (GeneRow){
                    number, set->genes[i], set->weights ? (float)set->weights[i].value : 1};
    }
    return table;
}

/* The score is the fitted odds of being a member; or, without a fit, the distance from the origin.
 */
static void score_by_ranks(Analysis *analysis, GeneTable *table)
{
    const Measurements *measurements = &analysis_ranks(analysis)->measurements;
    const Results *results = analysis->results;
    size_t count = measurements->formula.measurements;
    double slopes[MOST_MEASUREMENTS] = {}, interaction = 0;
    for (GeneRow *row = table->rows; row < table->rows + table->count; row++) {
        if (row == table->rows || row->set != row[-1].set) {
            size_t fit = results_find(results, names_at(&table->sets, row->set));
            for (size_t k = 0; k < count; k++)
                slopes[k] = fit == NOT_FOUND ? NAN
                                             : results_number(results, fit, "lor_",
                                                              measurements_name(measurements, k));
            if (fit != NOT_FOUND && count == 2 && analysis->pair.count == PLANE_TERMS)
                interaction =
                    results_number(results, fit, "lor_", analysis->pair.names[TERM_INTERACTION]);
        }
        double log_odds = 0, product = interaction, squares = 0;
        for (size_t k = 0; k < count; k++) {
            double value =
                (row->weight < 0 ? -1 : 1) * measurements_values(measurements, k)[row->gene];
            log_odds += slopes[k] * value;
            product *= value;
            squares += value * value;
        }
        row->score = (float)(isnan(log_odds + product) ? squares : exp(log_odds + product));
    }
}

bool analysis_has_members(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    return analysis->members || (sources->genes && !analysis_is_mdgsa(analysis)) ||
           sources->sets.count;
}

const GeneTable *analysis_members(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    const Results *results = analysis->needs_all_sets ? nullptr : analysis_results(analysis);
    if (analysis->members)
        return analysis->members;
    if (analysis->ranks || (sources->ranks && analysis_is_mdgsa(analysis))) {
        GeneTable table = list_members(&analysis_ranks(analysis)->sets, results);
        score_by_ranks(analysis, &table);
        return analysis_keep_members(analysis, table);
    }
    if (sources->genes && !analysis_is_mdgsa(analysis))
        return analysis_keep_members(analysis, read_genes(sources->genes));
    bool has_universe = sources->matrix && !analysis_is_mdgsa(analysis);
    Universe universe = {sources->matrix, has_universe ? &analysis_matrix(analysis)->ids : nullptr};
    if (has_universe && sources->ignore_case)
        match_ignore_case(&universe);
    Collection sets = analysis_read_sets(analysis, has_universe ? &universe : nullptr);
    analysis_keep_members(analysis, list_members(&sets, results));
    collection_free(&sets);
    match_free(&universe);
    return analysis->members;
}

GeneRows analysis_members_of(Analysis *analysis, const char *set)
{
    const GeneTable *table = analysis_has_members(analysis) ? analysis_members(analysis) : nullptr;
    size_t found = table ? names_find(&table->sets, text_of(set)) : NOT_FOUND;
    if (found == NOT_FOUND)
        return (GeneRows){};
    return (GeneRows){table->rows + table->starts[found],
                      table->starts[found + 1] - table->starts[found]};
}

void analysis_cluster(Analysis *analysis)
{
    const double similarity = 0.5; /* set-collapse's default */
    Results *results = analysis_main_results(analysis) == analysis->results ? analysis->results
                                                                            : analysis->comparison;
    if (!results || results_are_clustered(results) || !analysis_has_members(analysis))
        return;
    size_t count = results->significant_count, *strata = NEW(size_t, count);
    Members *sets = NEW(Members, count);
    Arena arena = {};
    for (size_t i = 0; i < count; i++) {
        GeneRows members = analysis_members_of(analysis, results_name(results, results->order[i]));
        sets[i] =
            (Members){arena_new(&arena, (members.count + 1) * sizeof(uint32_t)), members.count};
        for (size_t k = 0; k < members.count; k++)
            sets[i].genes[k] = members.rows[k].gene;
        strata[i] = results->stratum_of[results->order[i]];
    }
    size_t *chosen = collapse_by_members(
        sets, strata, count, analysis_members(analysis)->genes.count, SHARED_COSINE, similarity);
    for (size_t i = 0; i < count; i++)
        results->representatives[results->order[i]] = results->order[chosen[i]];
    free(chosen);
    free(sets);
    free(strata);
    arena_free(&arena);
}

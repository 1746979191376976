#include "view/figure.h"

#include <math.h>

const Results *figure_results(Analysis *analysis)
{
    analysis_require(analysis->sources.scores, "--scores FILE");
    return analysis_results(analysis);
}

double *figure_numbers(const Results *results, const char *prefix, const char *name)
{
    double *values = NEW(double, results->count);
    for (size_t row = 0; row < results->count; row++)
        values[row] = results_number(results, row, prefix, name);
    return values;
}

Ranked *figure_rank_members(Analysis *analysis, const GeneSet *set)
{
    const Measurements *measurements = &analysis_ranks(analysis)->measurements;
    bool is_plane = measurements->formula.measurements == 2;
    size_t row = results_find(analysis_results(analysis), set->name);
    const Results *results = analysis->results;
    bool is_fitted = row != NOT_FOUND && results->kind == RESULTS_MDGSA;
    double *keys = NEW(double, set->size);
    for (size_t i = 0; i < set->size; i++) {
        double x = measurements_values(measurements, 0)[set->genes[i]];
        double y = is_plane ? measurements_values(measurements, 1)[set->genes[i]] : 0;
        double terms[PLANE_TERMS] = {x, y, x * y}, log_odds = 0;
        for (size_t term = 0; is_fitted && term < analysis->pair.count; term++)
            log_odds +=
                results_number(results, row, "lor_", analysis->pair.names[term]) * terms[term];
        keys[i] = is_fitted && !isnan(log_odds) ? -log_odds : -hypot(x, y);
    }
    Ranked *ranked = order_of(keys, set->size);
    free(keys);
    return ranked;
}

bool figure_can_show(const SampleColumn *by)
{
    return by->numbers || by->groups.names.count <= FIGURE_MOST_GROUPS;
}

void figure_label_top_sets(Canvas *canvas, const SetPlot *sets, FigureOptions options)
{
    const Results *results = sets->results;
    RowList top_rows = results_top(results, options.top, options.one_per_cluster);
    Label *labels = NEW(Label, top_rows.count);
    size_t count = 0;
    for (const size_t *row = top_rows.rows; row < top_rows.rows + top_rows.count; row++)
        if (results->significant[*row] || (!results->has_q && !results->patterns))
            labels[count++] = (Label){plot_point(sets->plot, sets->x[*row], sets->y[*row]),
                                      results->labels[*row]};
    labels_draw_keyed(canvas, sets->plot, labels, count, sets->marks, sets->mark_count);
    free(labels);
    free(top_rows.rows);
}

#include "view/figure.h"

#include "view/labels.h"

bool figure_can_annotate(const Annotation *annotation)
{
    return annotation->numbers || annotation->groups.names.count <= FIGURE_MOST_GROUPS;
}

void figure_name_leaders(Canvas *canvas, const SetPlot *sets, Request request)
{
    const Findings *findings = sets->findings;
    Leaders leaders = findings_leaders(findings, request.top, request.one_per_cluster);
    Label *labels = NEW(Label, leaders.count);
    size_t count = 0;
    for (const size_t *row = leaders.rows; row < leaders.rows + leaders.count; row++)
        if (findings->significant[*row] || (!findings->has_q && !findings->patterns))
            labels[count++] = (Label){plot_point(sets->plot, sets->x[*row], sets->y[*row]),
                                      findings->labels[*row]};
    labels_draw_keyed(canvas, sets->plot, labels, count, sets->marks, sets->mark_count);
    free(labels);
    free(leaders.rows);
}

#include "view/arrange.h"

#include "stats/center.h"
#include "stats/order.h"

#include <math.h>

static void choose_rows(Arrangement *map, Analysis *analysis, Request request)
{
    const Matrix *activity = map->activity;
    map->rows = NEW(size_t, request.top);
    if (!analysis->sources.scores) {
        if (activity->rows > request.top)
            message_warning("drew the first %zu of %zu rows; give --scores FILE to draw the "
                            "leading sets, or raise --top",
                            request.top, activity->rows);
        for (; map->count < size_min(request.top, activity->rows); map->count++)
            map->rows[map->count] = map->count;
    } else {
        const Findings *findings = analysis_findings(analysis);
        Leaders leaders = findings_leaders(findings, SIZE_MAX, request.one_per_cluster);
        for (size_t i = 0; i < leaders.count && map->count < request.top; i++) {
            map->rows[map->count] =
                names_find(&activity->ids, findings->names.texts[leaders.rows[i]]);
            map->count += map->rows[map->count] != NOT_FOUND;
        }
        free(leaders.rows);
    }
    if (map->count == 0)
        fail("%s has none of the sets to draw; give the activity and scores of one run",
             activity->file);
}

static void standardise(Arrangement *map, Analysis *analysis)
{
    size_t samples = map->activity->columns;
    map->scores = NEW(double, (map->count * samples));
    for (size_t i = 0; i < map->count; i++)
        memcpy(map->scores + i * samples, analysis_activity_row(analysis, map->rows[i]),
               samples * sizeof(double));
    center_matrix(map->scores, map->count, samples,
                  (Centering){.center_rows = true, .scale_rows = true});
    for (size_t i = 0; i < map->count * samples; i++)
        map->scores[i] = isfinite(map->scores[i]) ? map->scores[i] : 0;
}

static void cluster_samples(Arrangement *map)
{
    size_t samples = map->activity->columns;
    double *points = NEW(double, (map->count * samples));
    for (size_t i = 0; i < map->count; i++)
        for (size_t j = 0; j < samples; j++)
            points[j * map->count + i] = map->scores[i * samples + j];
    map->sample_tree = tree_build(points, samples, map->count);
    memcpy(map->samples, map->sample_tree.order, samples * sizeof(size_t));
    free(points);
}

/* Each sample's sum over the rows, each weighted by its likeness to the leading row. */
static double *main_trend(const Arrangement *map)
{
    size_t samples = map->activity->columns;
    double *trend = NEW(double, samples);
    for (const double *row = map->scores; row < map->scores + map->count * samples;
         row += samples) {
        double likeness = 0;
        for (size_t j = 0; j < samples; j++)
            likeness += row[j] * map->scores[j];
        for (size_t j = 0; j < samples; j++)
            trend[j] += likeness * row[j];
    }
    return trend;
}

static void sort_samples(Arrangement *map, const Annotation *annotation)
{
    size_t samples = map->activity->columns;
    double *trend = main_trend(map);
    Ranked *ranked = order_of(trend, samples);
    if (annotation) {
        Ranked *spare = NEW(Ranked, samples);
        for (size_t j = 0; j < samples; j++)
            ranked[j].value = (double)annotation->groups.of[ranked[j].index];
        order_sort(ranked, spare, samples);
        free(spare);
    }
    for (size_t j = 0; j < samples; j++)
        map->samples[j] = ranked[j].index;
    map->sorted_by = annotation ? annotation->name : "activity";
    free(ranked);
    free(trend);
}

Arrangement arrange_heatmap(Analysis *analysis, const Annotation *annotation, Request request)
{
    Arrangement map = {analysis_activity(analysis)};
    size_t samples = map.activity->columns;
    choose_rows(&map, analysis, request);
    standardise(&map, analysis);
    map.row_tree = tree_build(map.scores, map.count, samples);
    map.samples = NEW(size_t, samples);
    /* Groups that share a colour can be told apart only by their order. */
    bool reuses_colors =
        annotation && !annotation->numbers && annotation->groups.names.count > COLOR_GROUPS;
    if (request.by_annotation || reuses_colors || samples > TREE_MOST_LEAVES)
        sort_samples(&map, annotation);
    else
        cluster_samples(&map);
    return map;
}

void arrange_free(Arrangement *arrangement)
{
    free(arrangement->rows);
    free(arrangement->scores);
    free(arrangement->samples);
    tree_free(&arrangement->row_tree);
    tree_free(&arrangement->sample_tree);
}

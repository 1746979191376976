#include "view/projections.h"

#include "base/number.h"

#include <math.h>

void projections_free_plane(Plane *plane)
{
    free(plane->members);
    free(plane->all[0]);
    free(plane->all[1]);
}

static int by_falling_pc1(const void *first, const void *second)
{
    const Projected *a = first, *b = second;
    int order = (fabs(a->pc1) < fabs(b->pc1)) - (fabs(a->pc1) > fabs(b->pc1));
    return order ? order : strcmp(a->name, b->name);
}

static void finish_plane(Plane *plane)
{
    qsort(plane->members, plane->count, sizeof *plane->members, by_falling_pc1);
    for (size_t i = 0; i < plane->count; i++)
        plane->outliers += plane->members[i].outlier;
}

static double score_of(Analysis *analysis, const char *set, const char *column)
{
    size_t row = analysis_row(analysis, set);
    double value = NAN;
    return row != NOT_FOUND && number_parse(findings_cell(analysis->findings, row, column), &value)
               ? value
               : NAN;
}

Plane projections_listed(Analysis *analysis, const char *set)
{
    const GeneTable *genes = analysis_genes(analysis);
    const Table *table = &genes->table;
    size_t wanted = analysis_choose_set(analysis, set, &genes->sets, table->layout.file);
    size_t capacity = 1, outlier = layout_find(&table->layout, text_of("outlier"));
    Plane plane = {names_at(&genes->sets, wanted), NEW(Projected, 1)};
    for (size_t row = 0; row < table->count; row++) {
        if (genes->set_of[row] != wanted || isnan(genes->pc1[row]))
            continue;
        Text flag = outlier == NOT_FOUND ? text_of("") : table_cell(table, row, outlier);
        RESERVE(plane.members, capacity, plane.count + 1);
        plane.members[plane.count++] =
            (Projected){text_keep(table_cell(table, row, genes->gene_column), &analysis->arena),
                        genes->pc1[row], isnan(genes->pc2[row]) ? 0 : genes->pc2[row],
                        flag.length && strchr("1yYtT", flag.start[0])};
    }
    plane.l1 = score_of(analysis, plane.set, "L1");
    plane.l2 = score_of(analysis, plane.set, "L2");
    finish_plane(&plane);
    return plane;
}

static void project_all(Plane *plane, const Pool *pool, double *const components[2])
{
    double *by_row = NEW(double, pool->ids.count);
    plane->all_count = pool->size;
    for (size_t k = 0; k < 2; k++) {
        pool_project(pool, components[k], by_row);
        plane->all[k] = NEW(double, pool->size);
        for (size_t i = 0; i < pool->size; i++)
            plane->all[k][i] = by_row[pool->members[i]];
    }
    free(by_row);
}

/* The tables may have been written with few digits. */
static void check_fit(Analysis *analysis, const Plane *plane, const char *matrix)
{
    const double tolerance = 0.01;
    bool differs = fabs(score_of(analysis, plane->set, "L1") / plane->l1 - 1) > tolerance;
    if (analysis->sources.genes) {
        Plane listed = projections_listed(analysis, plane->set);
        differs |= listed.count != plane->count ||
                   fabs(fabs(listed.members[0].pc1 / plane->members[0].pc1) - 1) > tolerance;
        projections_free_plane(&listed);
    }
    if (differs)
        fail("%s gives '%s' another fit than the results hold; give the --matrix and --sets that "
             "pc1-score read%s",
             matrix, plane->set, analysis->sources.scores ? "" : ", and its table as --scores");
}

Plane projections_fitted(Analysis *analysis, const char *set)
{
    const RomaInput *input = analysis_roma(analysis);
    const Pool *pool = &input->pool;
    const GeneSet *chosen = analysis_choose_members(analysis, set, &input->sets);
    if (chosen->size < 3)
        fail("fewer than 3 genes of '%s' vary in %s; choose another set", chosen->name, pool->file);

    double *both = NEW(double, 2 * pool->samples.count);
    ScoreDetails details = {NEW(MemberScore, chosen->size), {both, both + pool->samples.count}};
    Scorer *scorer = scorer_new(pool, input->rule, chosen->size);
    Score score = scorer_score(scorer, chosen, details);
    scorer_free(scorer);
    if (score.l1 == 0)
        fail("the genes of '%s' do not vary about their centre; choose another set", chosen->name);

    Plane plane = {chosen->name, NEW(Projected, chosen->size), chosen->size, .l1 = score.l1,
                   .l2 = score.l2};
    for (size_t i = 0; i < chosen->size; i++)
        plane.members[i] =
            (Projected){names_at(&pool->ids, chosen->genes[i]), details.members[i].pc1,
                        details.members[i].pc2, details.members[i].outlier};
    finish_plane(&plane);
    check_fit(analysis, &plane, pool->file);
    project_all(&plane, pool, details.components);
    free(details.members);
    free(both);
    return plane;
}

#include "figure/projections.h"

#include "base/number.h"
#include "roma/model.h"

#include <math.h>

typedef struct Projections {
    Table table;
    size_t gene_column;
    double *pc1, *pc2;
    Names sets;
    size_t *set_of; /* by row */

    Pool pool;
    Universe universe;
    Collection collection;
    FitRule rule;
} Projections;

static Projections *projections_of(Analysis *analysis)
{
    if (!analysis->projections)
        analysis->projections = NEW(Projections, 1);
    return analysis->projections;
}

void projections_free(Projections *projections)
{
    if (projections && projections->set_of) {
        table_free(&projections->table);
        free(projections->pc1);
        free(projections->pc2);
        free(projections->set_of);
        names_free(&projections->sets);
    }
    if (projections && projections->pool.file) {
        collection_free(&projections->collection);
        match_free(&projections->universe);
        pool_free(&projections->pool);
    }
    free(projections);
}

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

static void read_table(Projections *known, const char *path)
{
    static const char ADVICE[] = "give the file of pc1-score --genes";
    Table *table = &known->table;
    *table = table_read(path);
    size_t set = layout_require(&table->layout, text_of("set"), ADVICE);
    known->gene_column = layout_require(&table->layout, text_of("gene"), ADVICE);
    known->pc1 = table_numbers(table, layout_require(&table->layout, text_of("pc1"), ADVICE));
    known->pc2 = table_numbers(table, layout_require(&table->layout, text_of("pc2"), ADVICE));
    known->set_of = NEW(size_t, table->count + 1);
    for (size_t row = 0; row < table->count; row++)
        known->set_of[row] = names_add(&known->sets, table_cell(table, row, set));
}

Plane projections_listed(Analysis *analysis, const char *set)
{
    Projections *known = projections_of(analysis);
    if (!known->set_of)
        read_table(known,
                   analysis_require(analysis->sources.genes, "--genes FILE, as pc1-score writes "
                                                             "it, or --matrix and --sets"));
    const Table *table = &known->table;
    size_t wanted = analysis_choose_set(analysis, set, &known->sets, table->layout.file),
           capacity = 1;
    size_t outlier = layout_find(&table->layout, text_of("outlier"));
    Plane plane = {names_at(&known->sets, wanted), NEW(Projected, 1)};
    for (size_t row = 0; row < table->count; row++) {
        if (known->set_of[row] != wanted || isnan(known->pc1[row]))
            continue;
        Text flag = outlier == NOT_FOUND ? text_of("") : table_cell(table, row, outlier);
        RESERVE(plane.members, capacity, plane.count + 1);
        plane.members[plane.count++] =
            (Projected){text_keep(table_cell(table, row, known->gene_column), &analysis->arena),
                        known->pc1[row], isnan(known->pc2[row]) ? 0 : known->pc2[row],
                        flag.length && strchr("1yYtT", flag.start[0])};
    }
    plane.l1 = score_of(analysis, plane.set, "L1");
    plane.l2 = score_of(analysis, plane.set, "L2");
    finish_plane(&plane);
    return plane;
}

static void read_matrix(Projections *known, Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    analysis_require(sources->sets, "--sets GMT beside --matrix");
    Model model = {.rule = {CENTER_FIXED, 3}};
    const Findings *findings = sources->scores ? analysis_findings(analysis) : NULL;
    if (findings && findings->count && findings_have(findings, "model"))
        model = model_parse(findings_cell(findings, 0, "model"),
                            (Place){findings->table.layout.file, findings->table.rows[0].number});
    known->rule = model.rule;
    known->pool = pool_read(sources->matrix, model.as_is);
    known->collection = pool_read_sets(&known->pool, sources->sets,
                                       model.ignore_case || sources->ignore_case, &known->universe);
    collection_limit_sizes(&known->collection, 3, SIZE_MAX);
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
    Projections *known = projections_of(analysis);
    if (!known->pool.file)
        read_matrix(known, analysis);
    const Pool *pool = &known->pool;
    const Collection *sets = &known->collection;
    const GeneSet *chosen =
        &sets->sets[analysis_choose_set(analysis, set, &sets->names, sets->file)];
    if (chosen->size < 3)
        fail("fewer than 3 genes of '%s' vary in %s; choose another set", chosen->name, pool->file);

    double *both = NEW(double, 2 * pool->samples.count);
    ScoreDetails details = {NEW(MemberScore, chosen->size), {both, both + pool->samples.count}};
    Scorer *scorer = scorer_new(pool, known->rule, chosen->size);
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

#include "view/analysis.h"

#include "io/gmt.h"

void analysis_free(Analysis *analysis)
{
    if (analysis->findings)
        findings_free(analysis->findings);
    if (analysis->comparison)
        findings_free(analysis->comparison);
    if (analysis->activity)
        matrix_free(analysis->activity);
    if (analysis->annotation) {
        samples_free_groups(&analysis->annotation->groups);
        free(analysis->annotation->numbers);
    }
    if (analysis->genes) {
        table_free(&analysis->genes->table);
        free(analysis->genes->pc1);
        free(analysis->genes->pc2);
        free(analysis->genes->set_of);
        names_free(&analysis->genes->sets);
    }
    if (analysis->roma) {
        collection_free(&analysis->roma->sets);
        match_free(&analysis->roma->universe);
        pool_free(&analysis->roma->pool);
    }
    if (analysis->mdgsa) {
        collection_free(&analysis->mdgsa->sets);
        match_free(&analysis->mdgsa->universe);
        measurements_free(&analysis->mdgsa->measurements);
    }
    sources_free(&analysis->sources);
    arena_free(&analysis->arena);
}

/* A place in the analysis for what has been read. */
#define KEEP(analysis, member)                                                                     \
    (*((analysis)->member = arena_new(&(analysis)->arena, sizeof *(analysis)->member)))

const Findings *analysis_findings(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (!analysis->findings)
        KEEP(analysis, findings) =
            findings_read(sources_require(sources->scores, "--scores FILE"), sources->columns,
                          sources->alpha, sources->has_own_alpha);
    return analysis->findings;
}

const Findings *analysis_comparison(Analysis *analysis)
{
    if (!analysis->comparison && analysis->sources.groups)
        KEEP(analysis, comparison) =
            findings_read(analysis->sources.groups, NULL, analysis->sources.alpha, false);
    return analysis->comparison;
}

const Matrix *analysis_activity(Analysis *analysis)
{
    if (!analysis->activity)
        KEEP(analysis, activity) = matrix_read(
            sources_require(analysis->sources.activity, "--activity FILE, as pc1-score writes it"),
            MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    return analysis->activity;
}

const double *analysis_activity_row(Analysis *analysis, size_t row)
{
    analysis_activity(analysis);
    return matrix_expand(analysis->activity, row);
}

const Annotation *analysis_annotation(Analysis *analysis)
{
    if (analysis->annotation || !analysis->sources.samples)
        return analysis->annotation;
    const Matrix *activity = analysis_activity(analysis);
    SampleSheet sheet = samples_read(analysis->sources.samples, &activity->samples, activity->file);
    size_t column = samples_column(&sheet, analysis->sources.by, "--by");
    Annotation annotation = {analysis->sources.by, samples_groups(&sheet, column)};
    if (annotation.groups.names.count == 0)
        fail("%s: no sample has a value in '%s'; choose another column with --by",
             sheet.table.layout.file, annotation.name);
    if (annotation.groups.names.count > 2 && samples_are_numbers(&sheet, column))
        annotation.numbers = samples_numbers(&sheet, column);
    samples_free(&sheet);
    KEEP(analysis, annotation) = annotation;
    return analysis->annotation;
}

const GeneTable *analysis_genes(Analysis *analysis)
{
    static const char ADVICE[] = "give the file of pc1-score --genes";
    if (analysis->genes)
        return analysis->genes;
    const char *path = sources_require(
        analysis->sources.genes, "--genes FILE, as pc1-score writes it, or --matrix and --sets");
    KEEP(analysis, genes) = (GeneTable){table_read(path)};
    GeneTable *genes = analysis->genes;
    const Table *table = &genes->table;
    size_t set = layout_require(&table->layout, text_of("set"), ADVICE);
    genes->gene_column = layout_require(&table->layout, text_of("gene"), ADVICE);
    genes->pc1 = table_numbers(table, layout_require(&table->layout, text_of("pc1"), ADVICE));
    genes->pc2 = table_numbers(table, layout_require(&table->layout, text_of("pc2"), ADVICE));
    genes->set_of = NEW(size_t, table->count);
    for (size_t row = 0; row < table->count; row++)
        genes->set_of[row] = names_add(&genes->sets, table_cell(table, row, set));
    return genes;
}

bool analysis_model(Analysis *analysis, Model *model)
{
    const Findings *findings = analysis->sources.scores ? analysis_findings(analysis) : NULL;
    if (!findings || findings->count == 0 || !findings_have(findings, "model"))
        return false;
    *model = model_parse(findings_cell(findings, 0, "model"),
                         table_place(&findings->table, 0, NOT_FOUND));
    return true;
}

const RomaInput *analysis_roma(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (analysis->roma)
        return analysis->roma;
    sources_require(sources->sets, "--sets GMT beside --matrix");
    Model model = {.rule = {CENTER_FIXED, 3}};
    analysis_model(analysis, &model);
    KEEP(analysis, roma) = (RomaInput){pool_read(sources->matrix, model.as_is), .rule = model.rule};
    RomaInput *roma = analysis->roma;
    roma->sets = pool_read_sets(&roma->pool, sources->sets,
                                model.ignore_case || sources->ignore_case, &roma->universe);
    collection_limit_sizes(&roma->sets, 3, SIZE_MAX);
    return roma;
}

const MdgsaInput *analysis_mdgsa(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (analysis->mdgsa)
        return analysis->mdgsa;
    sources_require(sources->sets, "--sets GMT");
    sources_require(sources->ranks, "--ranks FILE, which logit-gsa read");
    MeasurementChoice choice = {sources->columns, .transform = sources->transform};
    const Findings *findings = sources->scores ? analysis_findings(analysis) : NULL;
    for (size_t i = 0; findings && findings->method == METHOD_MDGSA && i < 2; i++)
        choice.fitted[i] = findings->tests[i].name;
    KEEP(analysis, mdgsa) = (MdgsaInput){measurements_read(sources->ranks, choice)};
    MdgsaInput *mdgsa = analysis->mdgsa;
    const char *file = mdgsa->measurements.table.layout.file;
    if (mdgsa->measurements.formula.measurements > 2)
        fail_usage("%s: a figure shows one or two measurements; name them with --columns X,Y",
                   file);
    mdgsa->universe = (Universe){file, &mdgsa->measurements.genes};
    if (sources->ignore_case)
        match_ignore_case(&mdgsa->universe);
    mdgsa->sets = gmt_read(sources->sets, &mdgsa->universe);
    collection_limit_sizes(&mdgsa->sets, 1, SIZE_MAX);
    return mdgsa;
}

size_t analysis_row(Analysis *analysis, const char *set)
{
    return analysis->sources.scores ? names_find(&analysis_findings(analysis)->names, text_of(set))
                                    : NOT_FOUND;
}

const char *analysis_label(Analysis *analysis, const char *set)
{
    size_t row = analysis_row(analysis, set);
    return row == NOT_FOUND ? set : analysis_findings(analysis)->labels[row];
}

static size_t leading_set(Analysis *analysis, const Names *sets, const char *file)
{
    const Findings *findings = analysis->sources.scores ? analysis_findings(analysis) : NULL;
    for (size_t i = 0; findings && i < findings->count; i++) {
        size_t found = names_find(sets, findings->names.texts[findings->order[i]]);
        if (found != NOT_FOUND)
            return found;
    }
    if (sets->count == 0)
        fail("%s has no set to draw", file);
    if (sets->count > 1)
        fail_usage("%s has %zu sets; choose one, as in --set '%.*s'", file, sets->count,
                   TEXT_SHOWN(sets->texts[0]));
    return 0;
}

size_t analysis_choose_set(Analysis *analysis, const char *wanted, const Names *sets,
                           const char *file)
{
    if (!wanted)
        return leading_set(analysis, sets, file);
    size_t found = names_find(sets, text_of(wanted)), like = NOT_FOUND;
    for (size_t i = 0; i < sets->count && found == NOT_FOUND; i++) {
        const char *name = names_at(sets, i);
        size_t row = analysis_row(analysis, name);
        if (strcasecmp(name, wanted) == 0 ||
            (row != NOT_FOUND &&
             text_is_any_case(findings_cell(analysis->findings, row, "description"), wanted)))
            found = i;
        else if (like == NOT_FOUND && strcasestr(analysis_label(analysis, name), wanted))
            like = i;
    }
    if (found == NOT_FOUND && like != NOT_FOUND)
        fail("%s has no set '%.*s'; did you mean --set '%s'?", file, TEXT_SHOWN(text_of(wanted)),
             names_at(sets, like));
    if (found == NOT_FOUND)
        fail("%s has no set '%.*s'; check --set, and whether the set was dropped for its size",
             file, TEXT_SHOWN(text_of(wanted)));
    return found;
}

const GeneSet *analysis_choose_members(Analysis *analysis, const char *wanted,
                                       const Collection *sets)
{
    return &sets->sets[analysis_choose_set(analysis, wanted, &sets->names, sets->file)];
}

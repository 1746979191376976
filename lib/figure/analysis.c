#include "figure/analysis.h"

#include "base/number.h"
#include "base/paths.h"
#include "figure/projections.h"
#include "format/gmt.h"
#include "mdgsa/transform.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

static void look_for(Analysis *analysis, const char **source, const char *folder, const char *name)
{
    Buffer path = {0};
    struct stat status;
    buffer_printf(&path, "%s/%s", folder, name);
    if (!*source && stat(buffer_string(&path), &status) != 0)
        buffer_add(&path, ".gz");
    if (!*source && stat(buffer_string(&path), &status) == 0)
        *source = text_keep(buffer_text(&path), &analysis->arena);
    buffer_free(&path);
}

static void open_folder(Analysis *analysis, const char *folder)
{
    Sources *sources = &analysis->sources;
    struct stat status;
    if (stat(folder, &status) != 0)
        fail("cannot open %s: %s", folder, strerror(errno));
    look_for(analysis, &sources->scores, folder, "scores.tsv");
    look_for(analysis, &sources->scores, folder, "patterns.tsv");
    if (!sources->scores)
        fail("%s %s; give the --out folder of roma or md-gsa", folder,
             S_ISDIR(status.st_mode) ? "holds neither scores.tsv nor patterns.tsv"
                                     : "is not a folder");
    look_for(analysis, &sources->activity, folder, "activity.tsv");
    look_for(analysis, &sources->genes, folder, "genes.tsv");
    look_for(analysis, &sources->null, folder, "null.tsv");
    look_for(analysis, &sources->dropped, folder, "dropped.tsv");
    look_for(analysis, &sources->run, folder, "run.tsv");
    if (sources->run)
        analysis->run = run_read(sources->run);
    /* A test of another column would be the wrong one to print. */
    const char *tested = run_option(&analysis->run, "mat-compare", "--by");
    if (!sources->by || (tested && strcasecmp(tested, sources->by) == 0))
        look_for(analysis, &sources->groups, folder, "groups.tsv");
}

static void check_output(const Sources *sources, const char *output)
{
    const char *inputs[] = {sources->scores, sources->activity, sources->genes, sources->null,
                            sources->groups, sources->dropped,  sources->run};
    Paths paths = {0};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            paths_add_input(&paths, inputs[i]);
    paths_add_output(&paths, output);
    paths_free(&paths);
}

void analysis_open(Analysis *analysis, const char *folder, const char *output)
{
    Sources *sources = &analysis->sources;
    if (!sources->samples != !sources->by)
        fail_usage("--samples FILE and --by COLUMN go together; add %s",
                   sources->by ? "--samples" : "--by");
    if (folder)
        open_folder(analysis, folder);
    check_output(sources, output);

    analysis->has_own_alpha = sources->alpha != 0;
    const char *alpha = run_option(&analysis->run, "pattern-call", "--alpha");
    if (sources->alpha == 0 && !(alpha && number_parse(text_of(alpha), &sources->alpha)))
        sources->alpha = 0.05;
    const char *pair = run_option(&analysis->run, "pattern-call", "--columns");
    if (pair && (!sources->columns || text_count(text_of(sources->columns), ',') > 1))
        sources->columns = pair;
    const char *transform = run_option(&analysis->run, "logit-gsa", "--transform");
    if (sources->transform == SCALE_OF_RUN)
        sources->transform = !transform || *transform == 'r' ? SCALE_RANK
                             : *transform == 's'             ? SCALE_STANDARD
                                                             : SCALE_NONE;
}

void analysis_free(Analysis *analysis)
{
    if (analysis->sets)
        collection_free(analysis->sets);
    projections_free(analysis->projections);
    if (analysis->findings)
        findings_free(analysis->findings);
    if (analysis->comparison)
        findings_free(analysis->comparison);
    if (analysis->activity)
        rows_free(analysis->activity);
    if (analysis->annotation) {
        samples_free_groups(&analysis->annotation->groups);
        free(analysis->annotation->numbers);
    }
    if (analysis->measures) {
        table_free(&analysis->measures->table);
        free(analysis->measures->values[0]);
        free(analysis->measures->values[1]);
        names_free(&analysis->measures->genes);
        match_free(&analysis->measures->universe);
    }
    run_free(&analysis->run);
    arena_free(&analysis->arena);
}

const char *analysis_require(const char *path, const char *what)
{
    if (!path)
        fail_usage("this figure needs %s", what);
    return path;
}

/* A place in the analysis for what has been read. */
#define KEEP(analysis, member)                                                                     \
    (*((analysis)->member = arena_new(&(analysis)->arena, sizeof *(analysis)->member)))

const Findings *analysis_findings(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (!analysis->findings)
        KEEP(analysis, findings) =
            findings_read(analysis_require(sources->scores, "--scores FILE"), sources->columns,
                          sources->alpha, analysis->has_own_alpha);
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
        KEEP(analysis, activity) = rows_read(
            analysis_require(analysis->sources.activity, "--activity FILE, as pc1-score writes it"),
            MATRIX_MAY_MISS);
    return &analysis->activity->matrix;
}

const double *analysis_activity_row(Analysis *analysis, size_t row)
{
    analysis_activity(analysis);
    return rows_at(analysis->activity, row);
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

static Columns measured_columns(Analysis *analysis, const Table *table)
{
    if (!analysis->sources.scores && analysis->sources.columns)
        return table_columns(table, analysis->sources.columns, "--columns");
    Columns columns = {NEW(size_t, table->layout.width + 2), 0};
    const Findings *findings = analysis->sources.scores ? analysis_findings(analysis) : NULL;
    if (findings && findings->method == METHOD_MDGSA)
        for (; columns.count < size_min(findings->test_count, 2); columns.count++)
            columns.columns[columns.count] =
                layout_require(&table->layout, text_of(findings->tests[columns.count].name),
                               "give the table that logit-gsa read");
    else
        for (; columns.count + 1 < table->layout.width; columns.count++)
            columns.columns[columns.count] = columns.count + 1;
    return columns;
}

Measures *analysis_measures(Analysis *analysis)
{
    if (analysis->measures)
        return analysis->measures;
    const char *path =
        analysis_require(analysis->sources.ranks, "--ranks FILE, which logit-gsa read");
    KEEP(analysis, measures) =
        (Measures){table_read(path), .transform = analysis->sources.transform};
    Measures *measures = analysis->measures;
    const Table *table = &measures->table;
    Columns columns = measured_columns(analysis, table);
    if (columns.count == 0 || columns.count > 2)
        fail_usage("%s: a figure shows one or two measurements; name them with --columns X,Y",
                   table->layout.file);
    measures->count = columns.count;
    for (size_t i = 0; i < columns.count; i++) {
        measures->names[i] = table->layout.names[columns.columns[i]];
        measures->values[i] = table_numbers(table, columns.columns[i]);
    }
    double *x = measures->values[0], *y = measures->values[columns.count - 1];
    for (size_t row = 0; row < table->count; row++)
        if (!isnan(x[row]) && !isnan(y[row])) {
            if (measures->transform != SCALE_RANK && (isinf(x[row]) || isinf(y[row])))
                fail_at(table_place(table, row, columns.columns[isinf(x[row]) ? 0 : 1]),
                        "an infinite value cannot be drawn; use --transform rank");
            x[measures->genes.count] = x[row];
            y[measures->genes.count] = y[row];
            table_add_id(&measures->genes, table_cell(table, row, 0), table_place(table, row, 0));
        }
    for (size_t i = 0; i < columns.count; i++)
        transform_values(measures->values[i], measures->genes.count,
                         (Transform)(measures->transform - SCALE_RANK));
    measures->universe = (Universe){table->layout.file, &measures->genes};
    free(columns.columns);
    return measures;
}

const Collection *analysis_sets(Analysis *analysis, Universe *universe)
{
    if (analysis->sets)
        return analysis->sets;
    if (analysis->sources.ignore_case)
        match_ignore_case(universe);
    KEEP(analysis, sets) =
        gmt_read(analysis_require(analysis->sources.sets, "--sets GMT"), universe);
    collection_limit_sizes(analysis->sets, 1, SIZE_MAX);
    return analysis->sets;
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

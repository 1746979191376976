#include "view/analysis.h"

#include "base/number.h"
#include "base/options.h"
#include "io/gmt.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

/* A place in the analysis for what has been read. */
#define KEEP(analysis, member)                                                                     \
    (*((analysis)->member = arena_new(&(analysis)->arena, sizeof *(analysis)->member)))

static void look_for(Analysis *analysis, const char **source, const char *prefix, const char *name)
{
    Buffer path = {0};
    struct stat status;
    buffer_printf(&path, "%s%s", prefix, name);
    if (!*source && stat(buffer_string(&path), &status) != 0)
        buffer_add(&path, ".gz");
    if (!*source && stat(buffer_string(&path), &status) == 0)
        *source = text_keep(buffer_text(&path), &analysis->arena);
    buffer_free(&path);
}

/* Of the files that both commands write, the earlier one's have its name as a prefix. */
static const char *open_record(Analysis *analysis, const char *folder)
{
    static const char *const PREFIXES[] = {"", "roma-", "md-gsa-"};
    Buffer prefix = {0};
    const char *path = NULL;
    buffer_printf(&prefix, "%s%s", folder, PREFIXES[analysis->sources.run]);
    look_for(analysis, &path, buffer_string(&prefix), "run.tsv");
    const char *own = path ? buffer_string(&prefix) : folder;
    look_for(analysis, &path, folder, "run.tsv");
    look_for(analysis, &analysis->sources.dropped, own, "dropped.tsv");
    if (path)
        analysis->record = record_read(path);
    buffer_free(&prefix);
    return path;
}

static void take_inputs_from_record(Analysis *analysis)
{
    Sources *sources = &analysis->sources;
    const Record *record = &analysis->record;
    sources->matrix = sources->matrix ? sources->matrix : record_file(record, "matrix");
    sources->sets = sources->sets ? sources->sets : record_file(record, "sets");
    sources->ranks = sources->ranks ? sources->ranks : record_file(record, "ranks");
    sources->samples = sources->samples ? sources->samples : record_file(record, "samples");
    sources->by =
        sources->by || !sources->samples ? sources->by : record_value(record, "option.by");
    sources->ignore_case |= record_value(record, "option.ignore-case") != NULL;
}

/* Returns the path of the run record, or NULL. */
static const char *open_folder(Analysis *analysis, const char *name)
{
    Sources *sources = &analysis->sources;
    struct stat status;
    if (stat(name, &status) != 0)
        fail("%s: cannot open: %s; check the path", name, strerror(errno));
    char *folder = arena_new(&analysis->arena, strlen(name) + 2);
    stpcpy(stpcpy(folder, name), "/");
    const char *record = open_record(analysis, folder);
    if (sources->run == RUN_MDGSA || record_has(&analysis->record, "result", "patterns.tsv"))
        look_for(analysis, &sources->scores, folder, "patterns.tsv");
    bool is_mdgsa = sources->scores && record_has(&analysis->record, "result", "patterns.tsv");
    look_for(analysis, &sources->scores, folder, "scores.tsv");
    look_for(analysis, &sources->scores, folder, "patterns.tsv");
    if (!sources->scores)
        fail("%s %s; give the --out folder of roma or md-gsa", name,
             S_ISDIR(status.st_mode) ? "holds neither scores.tsv nor patterns.tsv"
                                     : "is not a folder");
    if (record_has(&analysis->record, "result", "ranks.tsv"))
        look_for(analysis, &sources->ranks, folder, "ranks.tsv");
    if (!is_mdgsa) {
        look_for(analysis, &sources->activity, folder, "activity.tsv");
        look_for(analysis, &sources->genes, folder, "genes.tsv");
        look_for(analysis, &sources->null, folder, "null.tsv");
        look_for(analysis, &sources->groups, folder, "groups.tsv");
    }
    take_inputs_from_record(analysis);
    return record;
}

void analysis_open(Analysis *analysis, const char *folder, const char *output)
{
    const char *record = folder ? open_folder(analysis, folder) : NULL;
    const Sources *sources = &analysis->sources;
    if (sources->by && !sources->samples)
        fail_usage("--by needs --samples FILE; add it, or leave --by out");
    const char *inputs[] = {sources->scores, sources->activity, sources->genes,  sources->null,
                            sources->groups, sources->dropped,  sources->matrix, sources->sets,
                            sources->ranks,  sources->samples,  record};
    Paths paths = {0};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            paths_add_input(&paths, inputs[i]);
    paths_add_output(&paths, output);
    paths_free(&paths);

    const char *alpha = record_value(&analysis->record, "pattern-call.alpha");
    alpha = alpha ? alpha : record_value(&analysis->record, "set-collapse.alpha");
    analysis->alpha = sources->alpha;
    if (sources->alpha == 0 && !(alpha && number_parse(text_of(alpha), &analysis->alpha)))
        analysis->alpha = 0.05;
}

void analysis_free(Analysis *analysis)
{
    if (analysis->results)
        results_free(analysis->results);
    if (analysis->comparison)
        results_free(analysis->comparison);
    if (analysis->activity)
        matrix_free(analysis->activity);
    if (analysis->by) {
        samples_free_groups(&analysis->by->groups);
        free(analysis->by->numbers);
    }
    if (analysis->genes) {
        names_free(&analysis->genes->sets);
        names_free(&analysis->genes->genes);
        free(analysis->genes->rows);
        free(analysis->genes->starts);
    }
    if (analysis->pool)
        pool_free(analysis->pool);
    if (analysis->ranks) {
        collection_free(&analysis->ranks->sets);
        match_free(&analysis->ranks->universe);
        measurements_free(&analysis->ranks->measurements);
    }
    record_free(&analysis->record);
    arena_free(&analysis->arena);
}

const char *analysis_require(const char *path, const char *what)
{
    if (!path)
        fail_usage("this figure needs %s", what);
    return path;
}

/* Those of --columns, else the run's, else the table's first two. */
static Terms choose_pair(const Analysis *analysis, const Layout *layout)
{
    const char *columns = analysis->sources.columns;
    if (!columns || text_count(text_of(columns), ',') > 1)
        columns = record_value(&analysis->record, "pattern-call.columns");
    Buffer first = {0};
    size_t terms = 0;
    for (size_t i = 0; i < layout->width; i++)
        if (strncasecmp(layout->names[i], "lor_", 4) == 0 && terms++ < 2)
            buffer_printf(&first, "%s%s", first.length ? "," : "", layout->names[i] + 4);
    Terms pair =
        terms_find(layout, columns || terms <= PLANE_TERMS ? columns : buffer_string(&first));
    buffer_free(&first);
    return pair;
}

static const char *call_pattern(const Results *results, const Terms *pair, size_t row)
{
    double signs[PLANE_TERMS] = {0};
    for (size_t i = 0; i < pair->count; i++)
        signs[i] = pattern_sign(results_number(results, row, "lor_", pair->names[i]),
                                results_number(results, row, "q_", pair->names[i]), results->alpha);
    return pattern_name(signs);
}

static const char *meaning_of(Results *results, const Terms *pair, const char *pattern)
{
    Buffer words = {0};
    pattern_add_meaning(&words, pattern, pair->names[TERM_X], pair->names[pair->count > 1]);
    const char *meaning = text_keep(buffer_text(&words), &results->arena);
    buffer_free(&words);
    return meaning;
}

/* The patterns are called again for --alpha, or if the table has none for this pair. */
static void settle_patterns(Analysis *analysis, Results *results)
{
    const Terms *pair = &analysis->pair;
    bool is_written = results->patterns && analysis->sources.alpha == 0;
    for (size_t row = 0; is_written && !results_have(results, "q_joint") && row < results->count;
         row++) {
        const char *pattern = results->patterns[row], *meaning = results->meanings[row];
        analysis->has_other_rule |= strcmp(pattern, call_pattern(results, pair, row)) != 0;
        if (results->significant[row] && *meaning)
            is_written = strcmp(meaning, meaning_of(results, pair, pattern)) == 0;
    }
    if (is_written || !results->has_q)
        return;
    analysis->has_other_rule = false;
    RESIZE(results->patterns, results->count);
    RESIZE(results->meanings, results->count);
    for (size_t row = 0; row < results->count; row++) {
        results->patterns[row] = call_pattern(results, pair, row);
        results->meanings[row] = meaning_of(results, pair, results->patterns[row]);
    }
    results_rank(results);
}

const Results *analysis_results(Analysis *analysis)
{
    if (analysis->results || !analysis->sources.scores)
        return analysis->results;
    KEEP(analysis, results) = results_read(analysis->sources.scores, analysis->alpha, NULL);
    const Layout *layout = &analysis->results->table.layout;
    if (analysis->results->kind == RESULTS_OTHER)
        fail_at((Place){layout->file, layout->header_line},
                "no column is named L1, lor_* or stat; give a table from pc1-score, logit-gsa, "
                "set-compare or mat-compare");
    if (analysis->results->kind == RESULTS_MDGSA) {
        analysis->pair = choose_pair(analysis, layout);
        settle_patterns(analysis, analysis->results);
    }
    return analysis->results;
}

const Matrix *analysis_activity(Analysis *analysis)
{
    if (!analysis->activity)
        KEEP(analysis, activity) = matrix_read(
            analysis_require(analysis->sources.activity, "--activity FILE, as pc1-score writes it"),
            MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    return analysis->activity;
}

const SampleColumn *analysis_by(Analysis *analysis)
{
    if (analysis->by || !analysis->sources.by)
        return analysis->by;
    const Matrix *activity = analysis_activity(analysis);
    SampleSheet sheet = samples_read(analysis->sources.samples, &activity->samples, activity->file);
    size_t column = samples_column(&sheet, analysis->sources.by, "--by");
    SampleColumn by = {analysis->sources.by, samples_groups(&sheet, column)};
    if (by.groups.names.count == 0)
        fail("%s: no sample has a value in '%s'; choose another column with --by",
             sheet.table.layout.file, by.name);
    if (by.groups.names.count > 2 && samples_are_numbers(&sheet, column))
        by.numbers = samples_numbers(&sheet, column);
    samples_free(&sheet);
    KEEP(analysis, by) = by;
    return analysis->by;
}

/* Without a record of the column, the table's means must be those of its groups. */
static bool tests_column(Analysis *analysis, const Results *test, const SampleColumn *by)
{
    const char *tested = record_value(&analysis->record, "option.by");
    if (tested)
        return strcasecmp(tested, by->name) == 0;
    size_t means = 0;
    const Layout *layout = &test->table.layout;
    for (size_t i = 0; i < layout->width; i++) {
        if (strncmp(layout->names[i], "mean_", 5) != 0)
            continue;
        if (names_find(&by->groups.names, text_of(layout->names[i] + 5)) == NOT_FOUND)
            return false;
        means++;
    }
    return means || by->numbers;
}

const Results *analysis_comparison(Analysis *analysis)
{
    if (!analysis->comparison && analysis->sources.groups)
        KEEP(analysis, comparison) = results_read(analysis->sources.groups, analysis->alpha, NULL);
    const SampleColumn *by =
        analysis->comparison && analysis->sources.activity ? analysis_by(analysis) : NULL;
    return by && !tests_column(analysis, analysis->comparison, by) ? NULL : analysis->comparison;
}

static int compare_gene_rows(const void *first, const void *second)
{
    const GeneRow *a = first, *b = second;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    int order = (fabs(a->pc1) < fabs(b->pc1)) - (fabs(a->pc1) > fabs(b->pc1));
    return order ? order : (a->gene > b->gene) - (a->gene < b->gene);
}

const GeneTable *analysis_keep_genes(Analysis *analysis, GeneTable genes)
{
    qsort(genes.rows, genes.count, sizeof *genes.rows, compare_gene_rows);
    genes.starts = NEW(size_t, genes.sets.count + 1);
    for (size_t i = 0; i < genes.count; i++)
        genes.starts[genes.rows[i].set + 1] = i + 1;
    KEEP(analysis, genes) = genes;
    return analysis->genes;
}

static bool is_true(const Table *table, size_t row, size_t column)
{
    Text cell = column == NOT_FOUND ? text_of("") : table_cell(table, row, column);
    return cell.length && strchr("1yYtT", cell.start[0]);
}

const GeneTable *analysis_genes(Analysis *analysis)
{
    static const char ADVICE[] = "give the file of pc1-score --genes";
    if (analysis->genes)
        return analysis->genes;
    Table table = table_read(analysis_require(
        analysis->sources.genes, "--genes FILE, as pc1-score writes it, or --matrix and --sets"));
    const Layout *layout = &table.layout;
    size_t set = layout_require(layout, text_of("set"), ADVICE);
    size_t gene = layout_require(layout, text_of("gene"), ADVICE);
    size_t weight = layout_find(layout, text_of("weight"));
    size_t outlier = layout_find(layout, text_of("outlier"));
    size_t returned = layout_find(layout, text_of("returned"));
    double *pc1 = table_numbers(&table, layout_require(layout, text_of("pc1"), ADVICE));
    double *pc2 = table_numbers(&table, layout_require(layout, text_of("pc2"), ADVICE));
    double *weights = weight == NOT_FOUND ? NULL : table_numbers(&table, weight);
    GeneTable genes = {layout->file, .rows = NEW(GeneRow, table.count)};
    for (size_t row = 0; row < table.count; row++) {
        if (!isnan(pc1[row]))
            genes.rows[genes.count++] =
                (GeneRow){names_add(&genes.sets, table_cell(&table, row, set)),
                          names_add(&genes.genes, table_cell(&table, row, gene)),
                          weights && !isnan(weights[row]) ? weights[row] : 1,
                          pc1[row],
                          isnan(pc2[row]) ? 0 : pc2[row],
                          is_true(&table, row, outlier) && !is_true(&table, row, returned)};
    }
    free(pc1);
    free(pc2);
    free(weights);
    table_free(&table);
    return analysis_keep_genes(analysis, genes);
}

bool analysis_model(Analysis *analysis, Model *model)
{
    const Results *results = analysis_results(analysis);
    bool is_known = results && results->count && results_have(results, "model");
    *model = is_known ? model_parse(results_cell(results, 0, "model"),
                                    table_place(&results->table, 0, NOT_FOUND))
                      : (Model){.rule = {CENTER_FIXED, 3}};
    return is_known;
}

const Pool *analysis_pool(Analysis *analysis)
{
    if (!analysis->pool) {
        Model model;
        analysis_model(analysis, &model);
        KEEP(analysis, pool) = pool_read(analysis->sources.matrix, model.as_is);
    }
    return analysis->pool;
}

static Transform transform_of(const Analysis *analysis)
{
    static const char *const NAMES[] = {"rank", "standard", "none", NULL};
    const char *recorded = record_value(&analysis->record, "logit-gsa.transform");
    size_t found = text_find_word(text_of(recorded ? recorded : ""), NAMES);
    if (analysis->sources.transform)
        return (Transform)(analysis->sources.transform - 1);
    return found == NOT_FOUND ? TRANSFORM_RANK : (Transform)found;
}

const RankedGenes *analysis_ranks(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (analysis->ranks)
        return analysis->ranks;
    analysis_require(sources->sets, "--sets GMT");
    analysis_require(sources->ranks, "--ranks FILE, which logit-gsa read");
    analysis_results(analysis);
    MeasurementChoice choice = {
        sources->columns, .fitted = {analysis->pair.names[TERM_X], analysis->pair.names[TERM_Y]},
        .transform = transform_of(analysis)};
    KEEP(analysis, ranks) = (RankedGenes){measurements_read(sources->ranks, choice)};
    RankedGenes *ranks = analysis->ranks;
    const char *file = ranks->measurements.table.layout.file;
    if (ranks->measurements.formula.measurements > 2)
        fail_usage("%s: a figure shows one or two measurements; name them with --columns X,Y",
                   file);
    ranks->universe = (Universe){file, &ranks->measurements.genes};
    if (sources->ignore_case)
        match_ignore_case(&ranks->universe);
    ranks->sets = gmt_read(sources->sets, &ranks->universe);
    collection_limit_sizes(&ranks->sets, 1, SIZE_MAX);
    return ranks;
}

const char *analysis_label(Analysis *analysis, const char *set)
{
    size_t row = results_find(analysis_results(analysis), set);
    return row == NOT_FOUND ? set : analysis->results->labels[row];
}

static size_t first_set(const Results *results, const Names *sets, const char *file)
{
    for (size_t i = 0; results && i < results->count; i++) {
        size_t found = names_find(sets, text_of(results_name(results, results->order[i])));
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
    const Results *results = analysis_results(analysis);
    if (!wanted)
        return first_set(results, sets, file);
    size_t found = names_find(sets, text_of(wanted)), like = NOT_FOUND;
    for (size_t i = 0; i < sets->count && found == NOT_FOUND; i++) {
        const char *name = names_at(sets, i);
        size_t row = results_find(results, name);
        if (strcasecmp(name, wanted) == 0 ||
            (row != NOT_FOUND &&
             text_is_any_case(results_cell(results, row, "description"), wanted)))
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

#include "view/analysis.h"

#include "io/gmt.h"
#include "stats/center.h"

#include <math.h>

void analysis_free(Analysis *analysis)
{
    if (analysis->results)
        results_free(analysis->results);
    if (analysis->comparison)
        results_free(analysis->comparison);
    if (analysis->scores)
        matrix_free(analysis->scores);
    if (analysis->matrix)
        matrix_free(analysis->matrix);
    if (analysis->sheet)
        samples_free(analysis->sheet);
    if (analysis->by)
        analysis_free_column(analysis->by);
    if (analysis->members) {
        names_free(&analysis->members->sets);
        names_free(&analysis->members->genes);
        free(analysis->members->rows);
        free(analysis->members->starts);
    }
    if (analysis->pool)
        pool_free(analysis->pool);
    if (analysis->ranks) {
        collection_free(&analysis->ranks->sets);
        match_free(&analysis->ranks->universe);
        measurements_free(&analysis->ranks->measurements);
    }
    names_free(&analysis->samples);
    names_free(&analysis->measurements);
    free(analysis->sources.sets.items);
    record_free(&analysis->record);
    arena_free(&analysis->arena);
}

const char *analysis_require(const char *path, const char *what)
{
    if (!path)
        fail_usage("this figure needs %s", what);
    return path;
}

Collection analysis_read_sets(const Analysis *analysis, const Universe *universe)
{
    if (analysis->sources.sets.count == 0)
        analysis_require(nullptr, "--sets GMT");
    return gmt_read(analysis->sources.sets, universe, REPEATS_REFUSE);
}

/* k measurements give k (k + 1) / 2 terms, and their own come first. */
static void find_measurements(Analysis *analysis, const Layout *layout)
{
    size_t terms = 0;
    for (size_t i = 0; i < layout->width; i++)
        terms += strncasecmp(layout->names[i], "lor_", 4) == 0;
    for (size_t i = 0, k = 0; i < layout->width && k * (k + 1) / 2 < terms; i++)
        if (strncasecmp(layout->names[i], "lor_", 4) == 0)
            k = names_add(&analysis->measurements, text_of(layout->names[i] + 4)) + 1;
}

Patterns analysis_call_pair(const Analysis *analysis, const char *x, const char *y)
{
    Buffer pair = {};
    buffer_printf(&pair, "%s,%s", x, y);
    Patterns patterns = patterns_read(&analysis->results->table,
                                      (PatternRules){buffer_string(&pair), analysis->alpha});
    buffer_free(&pair);
    return patterns;
}

/* The rows whose written pattern is not that of the first two of these measurements. */
static size_t count_disagreements(const Results *results, const Patterns *patterns)
{
    size_t count = 0;
    for (size_t row = 0; row < results->count; row++)
        count += strcmp(results->patterns[row], patterns_of_pair(patterns, row, 0, 1)) != 0 &&
                 strcmp(results->patterns[row], "other") != 0;
    return count;
}

/* A table does not say which pair pattern-call had, but that pair agrees with it best. */
static bool is_of_another_pair(const Analysis *analysis, size_t disagreements)
{
    const Names *names = &analysis->measurements;
    bool is_found = false;
    for (size_t i = 0; disagreements && !is_found && i < names->count * names->count; i++) {
        Text x = names->texts[i / names->count], y = names->texts[i % names->count];
        if (x.start == y.start || text_count(x, ',') || text_count(y, ','))
            continue;
        Patterns other = analysis_call_pair(analysis, x.start, y.start);
        is_found = count_disagreements(analysis->results, &other) < disagreements;
        patterns_free(&other);
    }
    return is_found;
}

/* The patterns are called again for --alpha, or if the table has none for the pair that is shown.
 */
static void settle_patterns(Analysis *analysis, Results *results)
{
    const char *columns = analysis->sources.columns;
    if (!columns || text_count(text_of(columns), ',') > 1)
        columns = record_value(&analysis->record, "pattern-call.columns");
    analysis->pair = terms_find(&results->table.layout, columns);
    if (!results->has_q)
        return;
    Patterns called = patterns_read(&results->table, (PatternRules){columns, results->alpha});
    bool is_written = results->patterns && analysis->sources.alpha == 0;
    size_t disagreements = is_written ? count_disagreements(results, &called) : 0;
    is_written &= !is_of_another_pair(analysis, disagreements);
    analysis->has_other_rule = is_written && disagreements;
    if (!is_written) {
        RESIZE(results->patterns, results->count);
        RESIZE(results->meanings, results->count);
        Buffer words = {};
        for (size_t row = 0; row < results->count; row++) {
            words.length = 0;
            patterns_add_meaning(&words, &called, row);
            results->patterns[row] = patterns_call(&called, row);
            results->meanings[row] = text_keep(buffer_text(&words), &results->arena);
        }
        buffer_free(&words);
        results_rank(results);
    }
    patterns_free(&called);
}

const Results *analysis_results(Analysis *analysis)
{
    if (analysis->results || !analysis->sources.scores)
        return analysis->results;
    KEEP(analysis, results) = results_read(analysis->sources.scores, analysis->alpha, nullptr);
    const Layout *layout = &analysis->results->table.layout;
    if (analysis->results->kind == RESULTS_OTHER)
        fail_at((Place){layout->file, layout->header_line},
                "no column is named L1, lor_* or stat; give a table from pc1-score, logit-gsa, "
                "set-compare or mat-compare");
    if (analysis->results->kind == RESULTS_MDGSA) {
        find_measurements(analysis, layout);
        settle_patterns(analysis, analysis->results);
    }
    return analysis->results;
}

const Matrix *analysis_scores(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (!analysis->scores)
        KEEP(analysis, scores) =
            matrix_read(analysis_require(sources->level ? sources->level : sources->activity,
                                         "--level FILE or --activity FILE, from pc1-score"),
                        MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    return analysis->scores;
}

/* MD-GSA's matrix only places the samples, which its first genes do as well as all of them. */
const Matrix *analysis_matrix(Analysis *analysis)
{
    enum {
        FLAGS = MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE,
        ENOUGH_ROWS = 3000,
        ENOUGH_VALUES = 800000
    };
    if (analysis->matrix)
        return analysis->matrix;
    bool is_mdgsa = analysis_is_mdgsa(analysis);
    KEEP(analysis, matrix) = is_mdgsa ? (Matrix){} : matrix_read(analysis->sources.matrix, FLAGS);
    Matrix *matrix = analysis->matrix;
    if (is_mdgsa) {
        MatrixReader *reader = matrix_open(input_open(analysis->sources.matrix), FLAGS, matrix);
        while (matrix->rows < ENOUGH_ROWS || matrix_held_count(matrix) < ENOUGH_VALUES)
            if (matrix_append_block(reader, ENOUGH_ROWS).count == 0)
                break;
        matrix_close(reader);
    }
    return matrix;
}

const SampleSheet *analysis_sheet(Analysis *analysis)
{
    if (analysis->sheet || !analysis->sources.samples)
        return analysis->sheet;
    const Matrix *matrix = analysis_has_scores(analysis) || !analysis->sources.matrix
                               ? analysis_scores(analysis)
                               : analysis_matrix(analysis);
    for (size_t j = 0; j < matrix->columns; j++)
        names_add(&analysis->samples, matrix->samples.texts[j]);
    KEEP(analysis, sheet) =
        samples_read(analysis->sources.samples, &analysis->samples, matrix->file);
    return analysis->sheet;
}

/* Numbers are a trend, unless the run took them for the names of groups. */
static bool is_trend(const Analysis *analysis, Columns columns, const Groups *groups)
{
    const Record *record = &analysis->record;
    const char *factors = record_value(record, "option.factors"), *by = analysis->sources.by;
    bool is_factor = record_value(record, "option.contrast") || record_value(record, "option.each");
    for (Text rest = text_of(factors ? factors : ""), name; text_split(&rest, ',', &name);)
        is_factor |= text_is_any_case(name, by);
    return columns.count == 1 && groups->names.count > 2 &&
           samples_are_numbers(analysis->sheet, columns.columns[0]) &&
           !(is_factor && record_has(record, "option.by", by));
}

static SampleColumn read_column(Analysis *analysis)
{
    const SampleSheet *sheet = analysis_sheet(analysis);
    const char *name = analysis->sources.by;
    Columns columns = samples_by_columns(sheet, name);
    SampleColumn by = {name, samples_groups_by(sheet, name)};
    if (by.groups.names.count == 0)
        fail("%s: no sample has a value in '%s'; choose another column with --by",
             sheet->table.layout.file, name);
    if (is_trend(analysis, columns, &by.groups)) {
        by.numbers = samples_numbers(sheet, columns.columns[0]);
        Extent range = center_extent(by.numbers, sheet->samples->count);
        by.low = range.low;
        by.high = range.high;
    }
    free(columns.columns);
    return by;
}

void analysis_free_column(SampleColumn *column)
{
    samples_free_groups(&column->groups);
    free(column->numbers);
}

const SampleColumn *analysis_by(Analysis *analysis)
{
    const Sources *sources = &analysis->sources;
    if (!analysis->by && sources->by && (analysis_has_scores(analysis) || sources->matrix))
        KEEP(analysis, by) = read_column(analysis);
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
    if (analysis_results(analysis) && analysis->results->kind == RESULTS_GROUPS)
        return analysis->results;
    if (analysis->comparison || !analysis->sources.groups)
        return analysis->comparison;
    KEEP(analysis, comparison) = results_read(analysis->sources.groups, analysis->alpha, nullptr);
    const SampleColumn *by = analysis_by(analysis);
    if (!analysis->comparison->test_count ||
        (by && !tests_column(analysis, analysis->comparison, by))) {
        results_free(analysis->comparison);
        analysis->comparison = nullptr;
        analysis->sources.groups = nullptr;
    }
    return analysis->comparison;
}

const Results *analysis_main_results(Analysis *analysis)
{
    const Results *comparison = analysis_comparison(analysis);
    return comparison && comparison->kind == RESULTS_GROUPS ? comparison : analysis->results;
}

/* set-compare tests the level, and mat-compare the activity. */
static bool has_means_of_scores(const Analysis *analysis, const Results *comparison)
{
    return !analysis_has_scores(analysis) ||
           (comparison->kind == RESULTS_GROUPS) == (analysis->sources.level != nullptr);
}

double analysis_group_mean(Analysis *analysis, const char *set, size_t group)
{
    const Results *comparison = analysis_comparison(analysis);
    size_t row = results_find(comparison, set);
    return row == NOT_FOUND || !has_means_of_scores(analysis, comparison)
               ? NAN
               : results_number(comparison, row, "mean_",
                                names_at(&analysis->by->groups.names, group));
}

GroupMean analysis_highest_group(Analysis *analysis, const char *set, double sign)
{
    GroupMean best = {nullptr, -sign * INFINITY};
    const Results *comparison = analysis_comparison(analysis);
    size_t row = results_find(comparison, set);
    for (size_t i = 0; row != NOT_FOUND && i < comparison->table.layout.width; i++) {
        const char *name = comparison->table.layout.names[i];
        double mean =
            strncmp(name, "mean_", 5) == 0 ? results_number(comparison, row, "", name) : NAN;
        if (sign * mean > sign * best.mean)
            best = (GroupMean){name + 5, mean};
    }
    return best;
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
        KEEP(analysis, pool) = pool_of(*analysis_matrix(analysis), model.as_is);
        analysis->matrix = nullptr; /* the pool has taken it over and centred it */
    }
    return analysis->pool;
}

static Transform transform_of(const Analysis *analysis)
{
    static const char *const NAMES[] = {"rank", "standard", "none", nullptr};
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
    analysis_require(sources->ranks, "--ranks FILE, which logit-gsa read");
    analysis_results(analysis);
    const Names *fitted = &analysis->measurements;
    MeasurementChoice choice = {fitted->count ? nullptr : sources->columns,
                                record_value(&analysis->record, "logit-gsa.covariates"),
                                .transform = transform_of(analysis)};
    Buffer list = {};
    for (size_t i = 0; i < fitted->count; i++)
        if (fitted->count > 2)
            buffer_printf(&list, "%s%s", i ? "," : "", names_at(fitted, i));
        else
            choice.fitted[i] = names_at(fitted, i);
    choice.columns = list.length ? buffer_string(&list) : choice.columns;
    KEEP(analysis, ranks) = (RankedGenes){measurements_read(sources->ranks, choice)};
    buffer_free(&list);
    RankedGenes *ranks = analysis->ranks;
    const char *file = ranks->measurements.table.layout.file;
    ranks->universe = (Universe){file, &ranks->measurements.genes};
    if (sources->ignore_case)
        match_ignore_case(&ranks->universe);
    ranks->sets = analysis_read_sets(analysis, &ranks->universe);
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

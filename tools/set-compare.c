#include "base/limits.h"
#include "io/gmt.h"
#include "io/replicates.h"
#include "io/scale.h"
#include "io/signed.h"
#include "roma/level.h"
#include "stats/competitive.h"

#include <math.h>

/* More cells than this are summed in random clusters, which bounds the noise's memory. */
enum { MOST_NOISE_COLUMNS = 4096 };

typedef struct {
    DesignOptions design;
    StringList sets;
    const char *activity, *dropped;
    size_t min, max;
    bool ignore_case, allow_counts;
} SetSettings;

static Invocation read_options(SetSettings *settings, int argc, char **argv)
{
    *settings = (SetSettings){.min = 8, .max = 1000};
    const Option options[] = {
        COLLECTION_SETS_OPTION(&settings->sets),
        DESIGN_OPTIONS(&settings->design),
        {"activity", "FILE", "test these scores from pc1-score too, and add p_activity",
         .input = &settings->activity},
        {"test", "moderated|welch|ks|wilcoxon", "the test of the activity",
         .choice = &settings->design.test, .needs = "activity"},
        {"min", "N", "drop sets with fewer genes in the matrix", .count = &settings->min, .min = 1},
        {"max", "N", "drop sets with more genes in the matrix", .count = &settings->max, .min = 1},
        COLLECTION_CASE_OPTION(&settings->ignore_case),
        COLLECTION_DROPPED_OPTION(&settings->dropped),
        SCALE_ALLOW_OPTION(&settings->allow_counts),
        {0},
    };
    const Command command = {
        .name = "set-compare",
        .operands = "[MATRIX]",
        .purpose =
            "Test which gene sets differ between groups of samples more than other genes do.",
        .example =
            "set-compare --sets hallmark.gmt --samples samples.tsv --by treatment expr.tsv |\n"
            "    bh-adjust > groups.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    options_check_range(settings->min, settings->max);
    return invocation;
}

/* One contrast's results, by set. */
typedef struct {
    SignedSet *sets;
    CompetitiveTest *tests;
    Comparison genes, levels, activity;
} ContrastResults;

typedef struct {
    const SetSettings *settings;
    const Matrix *matrix;
    const Experiment *experiment;
    Collection collection;
    KeptSets kept;
    Matrix activity;
    ContrastResults *results;
    size_t contrast;   /* that is being written */
    char **mean_cells; /* by set; the groups' means are the same for every contrast */
    int digits;
    Arena arena;
} SetRun;

static void choose_sets(SetRun *run, const Comparison *genes)
{
    bool *varies = NEW(bool, run->matrix->rows);
    for (size_t row = 0; row < run->matrix->rows; row++)
        varies[row] = genes->outcomes[row].varies;
    size_t count = run->matrix->rows - genes->constant;
    if (count < 2)
        fail("%s: %zu of its rows vary among these samples; give a matrix of all measured genes",
             run->matrix->file, count);
    collection_keep_genes(&run->collection, varies);
    collection_limit_sizes(&run->collection, run->settings->min,
                           size_min(run->settings->max, count - 1));
    run->kept = collection_kept(&run->collection);
    free(varies);
}

/* A gene that missing cells leave without a statistic is out of that contrast. */
static SignedSet *testable_sets(SetRun *run, const Comparison *genes, const char *label,
                                bool is_first)
{
    bool *left_out = NEW(bool, run->matrix->rows);
    size_t count = 0;
    for (size_t row = 0; row < run->matrix->rows; row++)
        count += left_out[row] = isnan(genes->outcomes[row].stat);
    if (count > genes->constant)
        message_note("%zu genes have too many missing cells for %s, and are left out of it",
                     count - genes->constant, label);
    bool as_chosen = count == 0 || (count == genes->constant && is_first);
    SignedSet *sets = signed_sets(run->kept, as_chosen ? nullptr : left_out, &run->arena);
    free(left_out);
    return sets;
}

static ContrastResults test_contrast(SetRun *run, Replicates *replicates,
                                     const PlannedTest *planned)
{
    Design design = planned->design;
    design.test = TEST_MODERATED; /* --test is for the activity */
    ContrastResults results = {.genes = replicates_compare(replicates, &design,
                                                           (CompareOptions){.skip_constant = true,
                                                                            .skip_p = true,
                                                                            MOST_NOISE_COLUMNS,
                                                                            .skip_means = true})};
    bool is_first = planned == run->experiment->tests;
    if (is_first)
        choose_sets(run, &results.genes);
    results.sets = testable_sets(run, &results.genes, planned->contrast.label, is_first);
    results.tests =
        competitive_tests(&results.genes, design.contrast, run->experiment->rows_are_centred,
                          results.sets, run->kept.count);
    compare_trim(&results.genes);
    return results;
}

/* An F has no sign, and so misses sets whose genes all move a little the same way. Each group's
 * direction against the rest finds those; the best one is adjusted by Bonferroni's rule. */
static void add_directions(SetRun *run, Replicates *replicates, CompetitiveTest *tests)
{
    size_t count = run->experiment->rest_count;
    for (size_t c = 0; c < count; c++) {
        ContrastResults rest = test_contrast(run, replicates, &run->experiment->rest[c]);
        for (size_t s = 0; s < run->kept.count; s++) {
            double p = (double)count * rest.tests[s].p_direction;
            tests[s].p_direction = fmin(tests[s].p_direction, p > 1 ? 1 : p);
            competitive_conclude(&tests[s]);
        }
        compare_free(&rest.genes);
        free(rest.tests);
    }
}

static void test_sets(SetRun *run)
{
    const Experiment *experiment = run->experiment;
    Replicates replicates = replicates_of(experiment, run->matrix);
    for (size_t c = 0; c < experiment->count; c++) {
        message_progress("testing contrasts", c, experiment->count);
        run->results[c] = test_contrast(run, &replicates, &experiment->tests[c]);
    }
    add_directions(run, &replicates, run->results->tests);
    replicates_free(&replicates);
}

/* This centres the matrix in place. */
static void compare_levels(SetRun *run, Matrix *matrix)
{
    size_t count = run->kept.count, columns = matrix->columns;
    memory_require((double)count * (double)columns * sizeof(double), "the sets' levels");
    Matrix levels = {
        matrix->file,  .samples = matrix->samples, .row_ids = NEW(Text, count),
        .rows = count, .columns = columns,         .values = NEW(double, (count * columns))};
    Pool pool = pool_center(matrix, false);
#pragma omp parallel
    {
        double *weights = NEW(double, size_min(run->settings->max, matrix->rows));
#pragma omp for schedule(dynamic, 16)
        for (size_t s = 0; s < count; s++) {
            levels.row_ids[s] = text_of(run->kept.sets[s]->name);
            level_compute(&pool, run->kept.sets[s], weights, matrix_row(&levels, s));
        }
        free(weights);
    }
    pool_free(&pool);
    Replicates replicates = replicates_of(run->experiment, &levels);
    for (size_t c = 0; c < run->experiment->count; c++)
        run->results[c].levels =
            replicates_compare(&replicates, &run->experiment->tests[c].design,
                               (CompareOptions){.skip_p = true, .skip_means = c > 0});
    replicates_free(&replicates);
    free(levels.row_ids);
    free(levels.values);
}

static void compare_activity(SetRun *run)
{
    run->activity = matrix_read(run->settings->activity, MATRIX_MAY_MISS);
    Replicates replicates = replicates_of(run->experiment, &run->activity);
    for (size_t c = 0; c < run->experiment->count; c++)
        run->results[c].activity = replicates_compare(
            &replicates, &run->experiment->tests[c].design, (CompareOptions){.skip_means = true});
    replicates_free(&replicates);
}

static void add_leading(Buffer *out, const SetRun *run, const SignedSet *set,
                        SetDirection direction)
{
    const Outcome *outcomes = run->results[run->contrast].genes.outcomes;
    double sign = direction == DIRECTION_UP ? 1 : direction == DIRECTION_DOWN ? -1 : 0;
    LeadingGenes leading = {};
    for (size_t i = 0; i < set->size; i++) {
        double stat = outcomes[set->genes[i]].stat * (set->signs ? set->signs[i] : 1);
        signed_offer_leader(&leading, &run->matrix->ids, set->genes[i],
                            sign != 0 ? sign * stat : fabs(stat));
    }
    signed_add_leaders(out, &leading, &run->matrix->ids);
}

static void add_row(Buffer *out, size_t row, const void *context)
{
    static const char *const DIRECTIONS[] = {"none", "up", "down", "mixed"};
    const SetRun *run = context;
    const PlannedTest *planned = &run->experiment->tests[run->contrast];
    const ContrastResults *results = &run->results[run->contrast];
    const GeneSet *set = run->kept.sets[row];
    const CompetitiveTest *test = &results->tests[row];
    size_t groups = planned->design.groups;
    buffer_add(out, set->name);
    buffer_cell(out, planned->contrast.label);
    buffer_cell_count(out, results->sets[row].size);
    table_add_repeated(out, &run->mean_cells[row], run->results->levels.means + row * groups,
                       groups, run->digits);
    buffer_cell_number(out, results->levels.outcomes[row].effect, run->digits);
    buffer_cell(out, DIRECTIONS[test->direction]);
    buffer_cell_number(out, test->stat, run->digits);
    buffer_cell_number(out, test->z_change, run->digits);
    buffer_cell_probability(out, test->p_direction, run->digits);
    buffer_cell_probability(out, test->p_change, run->digits);
    buffer_cell_probability(out, test->p, run->digits);
    add_leading(out, run, &results->sets[row], test->direction);
    if (run->settings->activity) {
        size_t at = names_find(&run->activity.ids, text_of(set->name));
        buffer_cell_probability(out, at == NOT_FOUND ? NAN : results->activity.outcomes[at].p,
                                run->digits);
    }
    buffer_cell(out, set->description);
    buffer_add_char(out, '\n');
}

static void write_results(SetRun *run, Output *output)
{
    Buffer header = {};
    buffer_add(&header, "set\tcontrast\tn");
    experiment_add_mean_headings(&header, run->experiment);
    buffer_printf(&header,
                  "\teffect\tdirection\tstat\tz_change\tp_direction\tp_change\tp\tleading%s"
                  "\tdescription\n",
                  run->settings->activity ? "\tp_activity" : "");
    output_write(output, &header);
    buffer_free(&header);
    run->mean_cells = NEW(char *, run->kept.count);
    for (run->contrast = 0; run->contrast < run->experiment->count; run->contrast++)
        output_rows(output, run->kept.count, add_row, run);
    output_finish(output);
    for (size_t s = 0; s < run->kept.count; s++)
        free(run->mean_cells[s]);
    free((void *)run->mean_cells);
}

int main(int argc, char **argv)
{
    SetSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *dropped = output_open(settings.dropped);
    Matrix matrix = matrix_read(invocation.input, MATRIX_MAY_MISS | MATRIX_MAY_BE_SPARSE);
    if (!settings.allow_counts)
        scale_require_logs(&matrix);
    settings.design.plans_rest = true;
    Experiment experiment = experiment_plan(&settings.design, &matrix);
    Universe universe = {matrix.file, &matrix.ids, &matrix.samples};
    if (settings.ignore_case)
        match_ignore_case(&universe);
    SetRun run = {&settings,
                  &matrix,
                  &experiment,
                  gmt_read(settings.sets, &universe, REPEATS_REFUSE),
                  .results = NEW(ContrastResults, experiment.count),
                  .digits = invocation.digits};
    test_sets(&run);
    compare_levels(&run, &matrix);
    if (settings.activity)
        compare_activity(&run);

    collection_write_dropped(&run.collection, dropped);
    write_results(&run, output);
    Buffer sets = {};
    collection_summarise(&run.collection, &sets);
    size_t constant = run.results->genes.constant;
    message_summary("%zu genes (%zu more are constant) x %zu samples; %s; %s",
                    matrix.rows - constant, constant, experiment.samples.count,
                    buffer_string(&experiment.description), buffer_string(&sets));

    for (ContrastResults *r = run.results; r < run.results + experiment.count; r++) {
        compare_free(&r->genes);
        compare_free(&r->levels);
        compare_free(&r->activity);
        free(r->tests);
    }
    free(run.results);
    free(run.kept.sets);
    free((void *)settings.sets.items);
    free((void *)settings.design.contrasts.items);
    buffer_free(&sets);
    arena_free(&run.arena);
    matrix_free(&run.activity);
    collection_free(&run.collection);
    match_free(&universe);
    experiment_free(&experiment);
    matrix_free(&matrix);
    return EXIT_SUCCESS;
}

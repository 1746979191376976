#include "base/options.h"
#include "import/builder.h"
#include "io/extend.h"
#include "io/gmt.h"
#include "io/matrix.h"
#include "io/results.h"
#include "stats/collapse.h"

#include <math.h>

constexpr double MEMBERS_THRESHOLD = 0.5;
constexpr double ACTIVITY_THRESHOLD = 0.8;

typedef struct {
    StringList sets;
    const char *genes, *activity, *universe, *columns;
    double alpha, similarity;
    int measure;
    bool ignore_case, replace;
} CollapseSettings;

static Invocation read_options(CollapseSettings *settings, int argc, char **argv)
{
    *settings = (CollapseSettings){.alpha = 0.05, .measure = SHARED_COSINE};
    const Option options[] = {
        {"sets", "GMT", "group by the members that these sets share; may be repeated",
         .inputs = &settings->sets},
        {"genes", "FILE", "group by shared members, as pc1-score --genes lists them",
         .input = &settings->genes},
        {"activity", "FILE", "group by the correlation of this matrix's rows",
         .input = &settings->activity},
        {"similarity", "LEVEL",
         "the least similarity to a representative (default: 0.5, or 0.8 with --activity)",
         .real = &settings->similarity, .min = 0.01, .max = 1},
        {"measure", "cosine|jaccard|overlap", "how shared members are scored",
         .choice = &settings->measure},
        {"universe", "TABLE", "with --sets, count only the ids in this table's first column",
         .input = &settings->universe},
        COLLECTION_CASE_OPTION(&settings->ignore_case),
        {"columns", "A,B",
         "the columns that say which sets are significant (default: pattern, else q and every q_*)",
         .text = &settings->columns},
        {"alpha", "LEVEL", "a set is significant when one of them is below this",
         .real = &settings->alpha, .max = 1},
        EXTEND_REPLACE_OPTION(&settings->replace),
        {0},
    };
    const Command command = {
        .name = "set-collapse",
        .purpose = "Group the significant sets of a result table by shared members or correlated "
                   "activity, and name a representative of each group.",
        .example = "set-collapse --sets go.gmt patterns.tsv > grouped.tsv",
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (!!settings->sets.count + !!settings->genes + !!settings->activity != 1)
        fail_usage("give one of --sets GMT, --genes FILE and --activity FILE");
    if (settings->universe && !settings->sets.count)
        fail_usage("--universe restricts the members of --sets; give both, or leave it out");
    if (settings->similarity == 0)
        settings->similarity = settings->activity ? ACTIVITY_THRESHOLD : MEMBERS_THRESHOLD;
    return invocation;
}

/* The number of each significant set, in order, among the `names` of another file. */
static size_t *find_sets(const Results *results, const Names *names, const char *file)
{
    size_t *found = NEW(size_t, results->significant_count);
    for (size_t i = 0; i < results->significant_count; i++) {
        Text name = text_of(results_name(results, results->order[i]));
        if ((found[i] = names_find(names, name)) == NOT_FOUND)
            fail_at(table_place(&results->table, results->order[i], NOT_FOUND),
                    "set '%.*s' is not in %s; give the file that goes with these results",
                    TEXT_SHOWN(name), file);
    }
    return found;
}

static size_t *strata_of(const Results *results)
{
    size_t *strata = NEW(size_t, results->significant_count);
    for (size_t i = 0; i < results->significant_count; i++)
        strata[i] = results->stratum_of[results->order[i]];
    return strata;
}

static size_t *collapse_collection(const Results *results, const Collection *collection,
                                   const CollapseSettings *settings)
{
    size_t count = results->significant_count;
    size_t *sets = find_sets(results, &collection->names, collection->file);
    size_t *strata = strata_of(results);
    Members *members = NEW(Members, count);
    for (size_t i = 0; i < count; i++)
        members[i] = (Members){collection->sets[sets[i]].genes, collection->sets[sets[i]].size};
    size_t *representatives =
        collapse_by_members(members, strata, count, collection->genes->count,
                            (SharedMeasure)settings->measure, settings->similarity);
    free(members);
    free(strata);
    free(sets);
    return representatives;
}

static size_t *collapse_sets(const Results *results, const CollapseSettings *settings)
{
    Names ids = {}, columns = {}, wanted = {};
    Universe universe = {.ids = &ids, .samples = &columns};
    if (settings->universe) {
        universe.file = input_name_of(settings->universe);
        matrix_read_ids(settings->universe, &ids, &columns);
    }
    if (settings->ignore_case)
        match_ignore_case(&universe);
    for (size_t i = 0; i < results->significant_count; i++)
        names_add(&wanted, text_of(results_name(results, results->order[i])));
    Collection collection =
        gmt_read_wanted(settings->sets, settings->universe ? &universe : nullptr, &wanted);
    names_free(&wanted);
    if (settings->universe && collection.found == 0)
        collection_limit_sizes(&collection, 1, SIZE_MAX); /* fails, and explains why */
    if (settings->ignore_case && !settings->universe)
        builder_fold_case(&collection);
    size_t *representatives = collapse_collection(results, &collection, settings);
    collection_free(&collection);
    match_free(&universe);
    names_free(&ids);
    names_free(&columns);
    return representatives;
}

static size_t *collapse_genes(const Results *results, const CollapseSettings *settings)
{
    Collection collection = builder_read_members(settings->genes);
    if (settings->ignore_case)
        builder_fold_case(&collection);
    size_t *representatives = collapse_collection(results, &collection, settings);
    collection_free(&collection);
    return representatives;
}

static size_t *collapse_activity(const Results *results, const CollapseSettings *settings)
{
    Matrix activity = matrix_read(settings->activity, MATRIX_MAY_BE_SPARSE);
    const Matrix *matrix = &activity;
    matrix_require_samples(matrix, 3, "a correlation");
    size_t *sets = find_sets(results, &matrix->ids, matrix->file),
           count = results->significant_count;
    size_t *strata = strata_of(results);
    double *rows = memory_new_aligned(count * matrix->columns, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * matrix->columns, matrix_expand(&activity, sets[i]),
               matrix->columns * sizeof *rows);
    size_t *representatives =
        collapse_by_activity(rows, strata, count, matrix->columns, settings->similarity);
    free(sets);
    free(strata);
    free(rows);
    matrix_free(&activity);
    return representatives;
}

typedef struct {
    size_t number; /* from 1; 0 for a set that is not significant */
    const char *representative;
} Cluster;

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Cluster *cluster = (const Cluster *)context + row;
    buffer_cell_number(out, cluster->number ? (double)cluster->number : NAN, 15);
    buffer_cell(out, cluster->number ? cluster->representative : "NA");
}

static void add_rule(Buffer *out, const Results *results, const char *columns)
{
    for (size_t i = 0; !results->patterns && i < results->test_count; i++) {
        const char *name = results->tests[i].name;
        buffer_printf(out, "%s%s%s", i ? " or " : "", columns ? "" : *name ? "q_" : "q", name);
    }
    buffer_printf(out, results->patterns ? "a pattern" : " < %g", results->alpha);
}

int main(int argc, char **argv)
{
    CollapseSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    /* The table comes first: the other files may be written by an earlier stage of its pipe. */
    Results results = results_read(invocation.input, settings.alpha, settings.columns);
    if (!results.patterns && !results.has_q)
        layout_require(&results.table.layout, text_of("q"),
                       "run bh-adjust first, or give --columns");
    size_t *representatives = settings.sets.count ? collapse_sets(&results, &settings)
                              : settings.genes    ? collapse_genes(&results, &settings)
                                                  : collapse_activity(&results, &settings);

    Cluster *clusters = NEW(Cluster, results.count);
    size_t count = 0;
    for (size_t i = 0; i < results.significant_count; i++) {
        size_t row = results.order[i];
        clusters[row] = representatives[i] == i ? (Cluster){++count, results_name(&results, row)}
                                                : clusters[results.order[representatives[i]]];
    }
    extend_write(&results.table,
                 &(Extension){"cluster\trepresentative", add_cells, clusters, settings.replace},
                 output);
    output_finish(output);
    Buffer rule = {};
    add_rule(&rule, &results, settings.columns);
    message_summary("%zu set%s in and out; %zu with %s, in %zu cluster%s by %s", results.count,
                    plural(results.count), results.significant_count, buffer_string(&rule), count,
                    plural(count), settings.activity ? "activity" : "shared members");

    free(settings.sets.items);
    free(clusters);
    free(representatives);
    buffer_free(&rule);
    results_free(&results);
    return EXIT_SUCCESS;
}

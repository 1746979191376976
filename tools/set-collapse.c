#include "base/options.h"
#include "import/builder.h"
#include "io/extend.h"
#include "io/gmt.h"
#include "io/hits.h"
#include "io/matrix.h"
#include "stats/collapse.h"

static const double MEMBERS_THRESHOLD = 0.5, ACTIVITY_THRESHOLD = 0.8;

typedef struct {
    const char *sets, *genes, *activity, *universe, *columns;
    double alpha, similarity;
    int measure;
    bool ignore_case, replace;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.alpha = 0.05, .measure = SHARED_COSINE};
    const Option options[] = {
        {"sets", "GMT", "group by the members that these sets share", .input = &settings->sets},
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
    if (!!settings->sets + !!settings->genes + !!settings->activity != 1)
        fail_usage("give one of --sets GMT, --genes FILE and --activity FILE");
    if (settings->universe && !settings->sets)
        fail_usage("--universe restricts the members of --sets; give both, or leave it out");
    if (settings->similarity == 0)
        settings->similarity = settings->activity ? ACTIVITY_THRESHOLD : MEMBERS_THRESHOLD;
    return invocation;
}

static size_t find_hit(const Table *table, const Hit *hit, const Names *names, const char *file)
{
    size_t found = names_find(names, hit->name);
    if (found == NOT_FOUND)
        fail_at(table_place(table, hit->row, NOT_FOUND),
                "set '%.*s' is not in %s; give the file that goes with these results",
                TEXT_SHOWN(hit->name), file);
    return found;
}

static size_t *collapse_collection(const Table *table, Hits hits, const Collection *collection,
                                   const Settings *settings)
{
    Members *members = NEW(Members, hits.count);
    for (size_t i = 0; i < hits.count; i++) {
        const GeneSet *set =
            &collection->sets[find_hit(table, &hits.hits[i], &collection->names, collection->file)];
        members[i] = (Members){set->genes, set->size};
    }
    size_t *representatives =
        collapse_by_members(members, hits.count, collection->genes->count,
                            (SharedMeasure)settings->measure, settings->similarity);
    free(members);
    return representatives;
}

static size_t *collapse_sets(const Table *table, Hits hits, const Settings *settings)
{
    Names ids = {0}, columns = {0};
    Universe universe = {.ids = &ids, .samples = &columns};
    if (settings->universe) {
        universe.file = input_name_of(settings->universe);
        matrix_read_ids(settings->universe, &ids, &columns);
    }
    if (settings->ignore_case)
        match_ignore_case(&universe);
    Collection collection = gmt_read(settings->sets, settings->universe ? &universe : NULL);
    if (settings->universe && collection.found == 0)
        collection_limit_sizes(&collection, 1, SIZE_MAX); /* fails, and explains why */
    if (settings->ignore_case && !settings->universe)
        builder_fold_case(&collection);
    size_t *representatives = collapse_collection(table, hits, &collection, settings);
    collection_free(&collection);
    match_free(&universe);
    names_free(&ids);
    names_free(&columns);
    return representatives;
}

static size_t *collapse_genes(const Table *table, Hits hits, const Settings *settings)
{
    Collection collection = builder_read_members(settings->genes);
    if (settings->ignore_case)
        builder_fold_case(&collection);
    size_t *representatives = collapse_collection(table, hits, &collection, settings);
    collection_free(&collection);
    return representatives;
}

static size_t *collapse_activity(const Table *table, Hits hits, const Settings *settings)
{
    Matrix activity = matrix_read(settings->activity, MATRIX_MAY_BE_SPARSE);
    const Matrix *matrix = &activity;
    matrix_require_samples(matrix, 3, "a correlation");
    double *rows = memory_new_aligned(hits.count * matrix->columns, sizeof *rows);
    for (size_t i = 0; i < hits.count; i++)
        memcpy(rows + i * matrix->columns,
               matrix_expand(&activity, find_hit(table, &hits.hits[i], &matrix->ids, matrix->file)),
               matrix->columns * sizeof *rows);
    size_t *representatives =
        collapse_by_activity(rows, hits.count, matrix->columns, settings->similarity);
    free(rows);
    matrix_free(&activity);
    return representatives;
}

typedef struct {
    size_t cluster; /* from 1; 0 for a set that is not significant */
    Text representative;
} Label;

static void add_cells(Buffer *out, size_t row, const void *context)
{
    const Label *label = (const Label *)context + row;
    if (label->cluster == 0) {
        buffer_add(out, "\tNA\tNA");
        return;
    }
    buffer_cell_count(out, label->cluster);
    buffer_cell(out, "");
    buffer_add_text(out, label->representative);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output);
    /* The table comes first: the other files may be written by an earlier stage of its pipe. */
    Table table = table_read(invocation.input);
    Buffer rule = {0};
    Hits hits = hits_find(&table, settings.columns, settings.alpha, &rule);
    size_t *representatives = settings.sets    ? collapse_sets(&table, hits, &settings)
                              : settings.genes ? collapse_genes(&table, hits, &settings)
                                               : collapse_activity(&table, hits, &settings);

    Label *labels = NEW(Label, table.count);
    size_t clusters = 0;
    for (size_t i = 0; i < hits.count; i++) {
        const Hit *hit = &hits.hits[i], *leader = &hits.hits[representatives[i]];
        labels[hit->row] = leader == hit ? (Label){++clusters, hit->name} : labels[leader->row];
    }
    extend_write(&table,
                 &(Extension){"cluster\trepresentative", add_cells, labels, settings.replace},
                 output);
    output_finish(output);
    message_summary("%zu set%s in and out; %zu with %s, in %zu cluster%s by %s", table.count,
                    plural(table.count), hits.count, buffer_string(&rule), clusters,
                    plural(clusters), settings.activity ? "activity" : "shared members");

    free(labels);
    free(representatives);
    free(hits.hits);
    buffer_free(&rule);
    table_free(&table);
    return EXIT_SUCCESS;
}

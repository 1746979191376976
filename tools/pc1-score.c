#include "base/hash.h"
#include "base/options.h"
#include "io/scale.h"
#include "roma/model.h"

typedef struct {
    const char *sets, *activity, *genes, *dropped;
    size_t min, max;
    bool allow_counts;
    Shard shard;
    Model model;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.min = 8, .max = 1000, .model.rule.z_max = 3};
    int center = CENTER_FIXED;
    const char *shard = NULL;
    const Option options[] = {
        COLLECTION_SETS_OPTION(&settings->sets),
        {"center", "fixed|standard", "fit through the centre of all genes, or of the set's own",
         .choice = &center},
        {"z-max", "Z", "drop genes whose leave-one-out z-score is beyond this; 0 keeps all",
         .real = &settings->model.rule.z_max},
        {"as-is", NULL, "do not centre the rows", .flag = &settings->model.as_is},
        {"min", "N", "drop sets with fewer genes in the matrix", .count = &settings->min, .min = 3},
        {"max", "N", "drop sets with more genes in the matrix", .count = &settings->max, .min = 3},
        COLLECTION_CASE_OPTION(&settings->model.ignore_case),
        SCALE_ALLOW_OPTION(&settings->allow_counts),
        {"activity", "FILE", "write each set's activity in each sample",
         .output = &settings->activity},
        {"genes", "FILE", "write each member's projections and z-score",
         .output = &settings->genes},
        COLLECTION_DROPPED_OPTION(&settings->dropped),
        COLLECTION_SHARD_OPTION(&shard),
        {0},
    };
    const Command command = {
        .name = "pc1-score",
        .purpose = "Score each gene set by the robust first principal component of its rows in a "
                   "matrix of log-scale values (ROMA).",
        .example = "pc1-score --sets sets.gmt --activity activity.tsv expr.tsv |\n"
                   "  null-grid --matrix expr.tsv | bh-adjust > scores.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    options_check_range(settings->min, settings->max);
    settings->model.rule.center = (CenterRule)center;
    settings->shard = shard_parse(shard);
    return invocation;
}

/* A set's rows are passed over a few times, and multiplied in pairs on their shorter side. */
static uint64_t cost_of_set(size_t size, const void *pool)
{
    enum { PASSES = 100 };
    return size * (PASSES + size_min(size, ((const Pool *)pool)->samples.count));
}

static uint64_t hash_job(const Model *model, int digits)
{
    Buffer token = {0};
    model_add_token(&token, model);
    uint64_t hash = hash_more((uint64_t)digits, buffer_text(&token));
    buffer_free(&token);
    return hash;
}

typedef struct {
    const Pool *pool;
    KeptSets kept;
    Part part;
    Score *scores;
    ScoreDetails *details;
    Arena arena;
    Model model;
    int digits;
} Results;

static void make_room(Results *results, const Settings *settings)
{
    results->scores = NEW(Score, results->kept.count);
    results->details = NEW(ScoreDetails, results->kept.count);
    for (size_t s = 0; s < results->kept.count; s++) {
        ScoreDetails *details = &results->details[s];
        if (settings->activity)
            details->components[0] =
                arena_new(&results->arena, results->pool->samples.count * sizeof(double));
        if (settings->genes)
            details->members =
                arena_new(&results->arena, results->kept.sets[s]->size * sizeof(MemberScore));
    }
}

static void drop_unfitted(Results *results, const char *file)
{
    size_t count = 0;
    for (size_t s = 0; s < results->kept.count; s++) {
        if (results->scores[s].l1 == 0) {
            results->kept.sets[s]->dropped = "no-variation";
            continue;
        }
        results->kept.sets[count] = results->kept.sets[s];
        results->scores[count] = results->scores[s];
        results->details[count++] = results->details[s];
    }
    if (count == 0 && results->part.shard.count == 0)
        fail("%s: no set is left, as no set's genes vary about the centre; check the matrix", file);
    results->kept.count = count;
}

static void add_score(Buffer *out, size_t row, const void *context)
{
    const Results *results = context;
    const GeneSet *set = results->kept.sets[row];
    const Score *score = &results->scores[row];
    Model model = results->model;
    model_describe_set(&model, set, &results->pool->ids);
    buffer_add(out, set->name);
    buffer_cell_count(out, set->size);
    buffer_cell_count(out, score->kept);
    buffer_cell_numbers(out, (double[]){score->l1, score->l2, score->gap, score->shift}, 4,
                        results->digits);
    buffer_cell(out, score->by_signs ? "signs" : "mean");
    buffer_cell_numbers(out, (double[]){score->agreement, score->center_r}, 2, results->digits);
    buffer_add_char(out, '\t');
    model_add_token(out, &model);
    buffer_cell(out, set->description);
    buffer_add_char(out, '\n');
}

static void add_activity(Buffer *out, size_t row, const void *context)
{
    const Results *results = context;
    buffer_add(out, results->kept.sets[row]->name);
    buffer_cell_numbers(out, results->details[row].components[0], results->pool->samples.count,
                        results->digits);
    buffer_add_char(out, '\n');
}

static void add_members(Buffer *out, size_t row, const void *context)
{
    const Results *results = context;
    const GeneSet *set = results->kept.sets[row];
    for (size_t i = 0; i < set->size; i++) {
        const MemberScore *member = &results->details[row].members[i];
        double weight = set->weights ? set->weights[i].value : 1;
        buffer_add(out, set->name);
        buffer_cell(out, names_at(&results->pool->ids, set->genes[i]));
        buffer_cell_numbers(out, (double[]){weight, member->pc1, member->pc2, member->z}, 4,
                            results->digits);
        buffer_add(out, member->outlier ? "\t1\n" : "\t0\n");
    }
}

static void write_results(const Results *results, Output *scores, Output *activity, Output *genes)
{
    size_t count = results->kept.count;
    if (activity) {
        Buffer header = {0};
        buffer_add(&header, "set");
        for (size_t i = 0; i < results->pool->samples.count; i++)
            buffer_cell(&header, names_at(&results->pool->samples, i));
        buffer_add_char(&header, '\n');
        part_write(results->part, activity, buffer_string(&header), count, add_activity, results);
        buffer_free(&header);
        output_close(activity);
    }
    if (genes) {
        part_write(results->part, genes, "set\tgene\tweight\tpc1\tpc2\tz\toutlier\n", count,
                   add_members, results);
        output_close(genes);
    }
    part_write(results->part, scores,
               "set\tn\tkept\tL1\tL2\tgap\tshift\toriented_by\tagreement\tcenter_r\t"
               "model\tdescription\n",
               count, add_score, results);
    output_finish(scores);
}

static void summarise(const Pool *pool, const Collection *collection)
{
    Buffer sets = {0};
    collection_summarise(collection, &sets);
    message_summary("%zu genes (%zu constant, left out) x %zu samples; %s", pool->ids.count,
                    pool->ids.count - pool->size, pool->samples.count, buffer_string(&sets));
    buffer_free(&sets);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *scores = output_open(invocation.output), *dropped = output_open(settings.dropped);
    Output *activity = output_open(settings.activity), *genes = output_open(settings.genes);

    Matrix matrix = matrix_read(invocation.input, MATRIX_MAY_BE_SPARSE);
    char *fault = settings.allow_counts ? NULL : scale_find_fault(&matrix);
    Pool pool = pool_of(matrix, settings.model.as_is);
    Universe universe;
    Collection collection =
        pool_read_sets(&pool, settings.sets, settings.model.ignore_case, &universe);
    collection_limit_sizes(&collection, settings.min, settings.max);
    /* Only now, since a matrix that is transposed has stranger faults than that. */
    if (fault)
        fail("%s: %s", pool.file, fault);
    settings.model.data = model_shorten(pool.fingerprint);
    Collection own =
        collection_shard(&collection, settings.shard, hash_job(&settings.model, invocation.digits),
                         cost_of_set, &pool);
    Results results = {&pool, collection_kept(&own), own.part, .model = settings.model,
                       .digits = invocation.digits};
    make_room(&results, &settings);
    score_sets(&pool, settings.model.rule, results.kept, results.details, results.scores);
    drop_unfitted(&results, pool.file);

    collection_write_dropped(&own, dropped);
    write_results(&results, scores, activity, genes);
    summarise(&pool, &own);

    free(results.kept.sets);
    free(results.scores);
    free(results.details);
    arena_free(&results.arena);
    collection_free(&collection);
    match_free(&universe);
    pool_free(&pool);
    return EXIT_SUCCESS;
}

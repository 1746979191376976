#include "base/hash.h"
#include "base/options.h"
#include "io/gmt.h"
#include "io/scale.h"
#include "roma/model.h"
#include "roma/trained.h"

#include <math.h>

/* An activity is a contrast below this agreement, and rests on one gene or sample above this share.
 * Among very few samples, one holds that much of almost any activity. */
constexpr double LEAST_AGREEMENT = 0.5;
constexpr double MOST_SHARE = 0.5;
enum { FEWEST_SAMPLES_TO_SINGLE_OUT = 8 };

typedef struct {
    StringList sets;
    const char *activity, *level, *genes, *dropped, *constant, *save_fit, *load_fit;
    size_t min, max;
    double most_missing;
    bool allow_counts;
    Shard shard;
    ScoreRule scoring;
    Model model;
} ScoreSettings;

static void check_options(const ScoreSettings *settings)
{
    options_check_range(settings->min, settings->max);
    if (!settings->sets.count && !settings->load_fit)
        fail_usage("--sets GMT is required, unless --load-fit gives a saved fit");
    if (settings->load_fit &&
        (settings->genes || settings->constant || settings->save_fit || settings->shard.count))
        fail_usage(
            "--load-fit fits nothing; leave out --genes, --constant, --save-fit and --shard");
    if (settings->scoring.level_only && settings->activity)
        fail_usage("--no-pc1 finds no activity; leave out --activity, and ask for --level");
}

static Invocation read_options(ScoreSettings *settings, int argc, char **argv)
{
    *settings = (ScoreSettings){.min = 8,
                                .max = 1000,
                                .most_missing = 0.2,
                                .scoring = {.rule.z_max = 3, .backing = DEFAULT_BACKING}};
    ScoreRule *scoring = &settings->scoring;
    int center = CENTER_FIXED;
    const char *shard = nullptr;
    const Option options[] = {
        {"sets", "GMT", "the gene sets; may be repeated; required without --load-fit",
         .inputs = &settings->sets},
        {"center", "fixed|standard", "fit through the centre of all genes, or of the set's own",
         .choice = &center},
        {"z-max", "Z", "drop genes whose leave-one-out z-score is beyond this; 0 keeps all",
         .real = &scoring->rule.z_max},
        {"backing", "R",
         "keep an outlier in the activity if its correlation with another member reaches this; 1 "
         "keeps none",
         .real = &scoring->backing, .max = 1},
        {"as-is", nullptr, "do not centre the rows", .flag = &settings->model.as_is},
        {"no-pc1", nullptr, "find only the level and the concordance, which is much faster",
         .flag = &scoring->level_only},
        {"min", "N", "drop sets with fewer genes in the matrix", .count = &settings->min, .min = 3},
        {"max", "N", "drop sets with more genes in the matrix", .count = &settings->max, .min = 3},
        COLLECTION_CASE_OPTION(&settings->model.ignore_case),
        SCALE_ALLOW_OPTION(&settings->allow_counts),
        {"level", "FILE", "write each set's level in each sample", .output = &settings->level},
        {"activity", "FILE", "write each set's activity in each sample",
         .output = &settings->activity},
        {"genes", "FILE", "write each member's projections, z-score and weight in the level",
         .output = &settings->genes},
        COLLECTION_DROPPED_OPTION(&settings->dropped),
        {"constant", "FILE", "list the genes left out as constant", .output = &settings->constant},
        {"save-fit", "FILE", "write what --load-fit needs", .output = &settings->save_fit},
        {"load-fit", "FILE", "score these samples on the axes and weights of a saved fit",
         .input = &settings->load_fit},
        {"max-missing", "SHARE", "refuse a matrix that lacks more of the fitted sets' genes",
         .real = &settings->most_missing, .max = 1, .needs = "load-fit"},
        COLLECTION_SHARD_OPTION(&shard),
        {0},
    };
    const Command command = {
        .name = "pc1-score",
        .purpose = "Score each gene set in a matrix of log-scale values, by its level and by the "
                   "robust first principal component of its rows (ROMA).",
        .example = "pc1-score --sets sets.gmt --level level.tsv expr.tsv |\n"
                   "  null-grid --matrix expr.tsv | bh-adjust > scores.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    scoring->rule.center = (CenterRule)center;
    settings->model.rule = scoring->rule;
    settings->shard = shard_parse(shard);
    check_options(settings);
    return invocation;
}

typedef struct {
    Output *scores, *activity, *level, *genes, *dropped, *fit, *constant;
} ScoreFiles;

typedef struct {
    const ScoreSettings *settings;
    int digits;
    const Pool *pool;
    KeptSets kept;
    Part part;
    ScoreDetails *details;
    Score *scores;   /* of a new fit, with */
    Strata strata;   /* for their tokens */
    size_t *missing; /* or of a saved one */
} Scored;

static void add_cautions(Buffer *out, const Score *score, size_t samples)
{
    static const char *const WORDS[] = {"contrast", "one-gene", "one-sample"};
    const bool found[] = {score->agreement<LEAST_AGREEMENT, score->top_share> MOST_SHARE,
                          score->top_sample_share > MOST_SHARE &&
                              samples >= FEWEST_SAMPLES_TO_SINGLE_OUT};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (found[i])
            buffer_printf(out, "%c%s", count++ ? ',' : '\t', WORDS[i]);
    if (count == 0)
        buffer_cell(out, "none");
}

static void add_score(Buffer *out, size_t row, const void *context)
{
    const Scored *scored = context;
    const GeneSet *set = scored->kept.sets[row];
    const Score *score = &scored->scores[row];
    bool has_pc1 = !scored->settings->scoring.level_only;
    buffer_add(out, set->name);
    buffer_cell_count(out, set->size);
    if (has_pc1) {
        buffer_cell_count(out, score->kept);
        buffer_cell_numbers(out, (double[]){score->l1, score->l2, score->gap, score->shift}, 4,
                            scored->digits);
        buffer_cell(out, score->by_signs ? "signs" : "mean");
        buffer_cell_numbers(out, (double[]){score->agreement, score->center_r}, 2, scored->digits);
    } else {
        buffer_add(out, "\tNA\tNA\tNA\tNA\tNA\tNA\tNA\tNA");
    }
    Model model = scored->settings->model;
    model_describe_set(&model, set, &scored->pool->ids);
    buffer_add_char(out, '\t');
    model_add_token(out, &model);
    model_add_strata(out, &scored->strata, set);
    buffer_cell_number(out, score->concordance, scored->digits);
    if (has_pc1) {
        buffer_cell(out, names_at(&scored->pool->ids, set->genes[score->top_member]));
        buffer_cell_number(out, score->top_share, scored->digits);
        buffer_cell(out, names_at(&scored->pool->samples, score->top_sample));
        add_cautions(out, score, scored->pool->samples.count);
    } else {
        buffer_add(out, "\tNA\tNA\tNA\tNA");
    }
    buffer_cell(out, set->description);
    buffer_add_char(out, '\n');
}

static void add_members(Buffer *out, size_t row, const void *context)
{
    const Scored *scored = context;
    const GeneSet *set = scored->kept.sets[row];
    const ScoreDetails *details = &scored->details[row];
    for (size_t i = 0; i < set->size; i++) {
        MemberScore member = details->members ? details->members[i] : (MemberScore){NAN, NAN, NAN};
        double weight = set->weights ? set->weights[i].value : 1;
        buffer_add(out, set->name);
        buffer_cell(out, names_at(&scored->pool->ids, set->genes[i]));
        buffer_cell_numbers(out, (double[]){weight, member.pc1, member.pc2, member.z}, 4,
                            scored->digits);
        buffer_cell_count(out, member.outlier);
        buffer_cell_count(out, member.returned);
        buffer_cell_number(out, details->level[i], scored->digits);
        buffer_add_char(out, '\n');
    }
}

/* Each row is made as it is written, so that many cells need no more memory. */
static void add_sum(Buffer *out, const Scored *scored, const GeneSet *set, const double *factors)
{
    const Pool *pool = scored->pool;
    double *sum = NEW(double, pool->samples.count);
    pool_combine(pool, set->genes, factors, set->size, sum);
    for (size_t j = 0; j < pool->samples.count; j++)
        sum[j] *= pool->unit;
    buffer_add(out, set->name);
    buffer_cell_numbers(out, sum, pool->samples.count, scored->digits);
    buffer_add_char(out, '\n');
    free(sum);
}

static void add_activity(Buffer *out, size_t row, const void *context)
{
    const Scored *scored = context;
    add_sum(out, scored, scored->kept.sets[row], scored->details[row].activity);
}

static void add_level(Buffer *out, size_t row, const void *context)
{
    const Scored *scored = context;
    add_sum(out, scored, scored->kept.sets[row], scored->details[row].level);
}

static void write_side_file(const Scored *scored, Output *output, const char *header,
                            RowWriter *add_row)
{
    if (output)
        part_write(scored->part, output, header, scored->kept.count, add_row, scored);
    output_close(output);
}

static void write_by_sample(const Scored *scored, const ScoreFiles *files)
{
    Buffer header = {};
    buffer_add(&header, "set");
    for (size_t i = 0; i < scored->pool->samples.count; i++)
        buffer_cell(&header, names_at(&scored->pool->samples, i));
    buffer_add_char(&header, '\n');
    write_side_file(scored, files->activity, buffer_string(&header), add_activity);
    write_side_file(scored, files->level, buffer_string(&header), add_level);
    buffer_free(&header);
}

static void write_constant(const Pool *pool, Output *output)
{
    if (!output)
        return;
    Buffer text = {};
    buffer_add(&text, "gene\n");
    for (size_t row = 0; row < pool->ids.count; row++)
        if (!pool->varies[row])
            buffer_printf(&text, "%s\n", names_at(&pool->ids, row));
    output_write(output, &text);
    output_close(output);
    buffer_free(&text);
}

/* A set's rows are passed over a few times, and multiplied in pairs on their shorter side. */
static uint64_t cost_of_set(size_t size, const void *pool)
{
    enum { PASSES = 100 };
    return size * (PASSES + size_min(size, ((const Pool *)pool)->samples.count));
}

static uint64_t hash_job(const ScoreSettings *settings, int digits)
{
    Buffer token = {};
    model_add_token(&token, &settings->model);
    uint64_t hash = hash_more((uint64_t)digits, buffer_text(&token));
    buffer_free(&token);
    return hash_number(hash, settings->scoring.level_only ? -1 : settings->scoring.backing);
}

static ScoreDetails make_room(const ScoreSettings *settings, size_t size, Arena *arena)
{
    bool has_pc1 = !settings->scoring.level_only;
    ScoreDetails details = {};
    if (has_pc1 && settings->genes)
        details.members = arena_new(arena, size * sizeof(MemberScore));
    if (has_pc1)
        details.activity = arena_new(arena, size * sizeof(double));
    if (settings->level || settings->genes || settings->save_fit)
        details.level = arena_new(arena, size * sizeof(double));
    return details;
}

static void drop_unfitted(Scored *scored)
{
    size_t count = 0;
    for (size_t s = 0; s < scored->kept.count; s++) {
        if (!scored->scores[s].varies) {
            scored->kept.sets[s]->dropped = "no-variation";
            continue;
        }
        scored->kept.sets[count] = scored->kept.sets[s];
        scored->scores[count] = scored->scores[s];
        scored->details[count++] = scored->details[s];
    }
    if (count == 0 && scored->part.shard.count == 0)
        fail("%s: no set is left, as no set's genes vary about the centre; check the matrix",
             scored->pool->file);
    scored->kept.count = count;
}

static void fit_sets(ScoreSettings *settings, Matrix matrix, int digits, const ScoreFiles *files)
{
    char *fault = settings->allow_counts ? nullptr : scale_find_fault(&matrix);
    Pool pool = pool_of(matrix, settings->model.as_is);
    Universe universe;
    Collection collection =
        pool_read_sets(&pool, settings->sets, settings->model.ignore_case, &universe);
    /* Only now, since a matrix that is transposed has stranger faults than that. */
    if (fault)
        fail("%s: %s", pool.file, fault);
    collection_limit_sizes(&collection, settings->min, settings->max);

    settings->model.data = model_shorten(pool.fingerprint);
    Collection own = collection_shard(&collection, settings->shard, hash_job(settings, digits),
                                      cost_of_set, &pool);
    Scored scored = {
        settings, digits, &pool, collection_kept(&own), own.part, .strata = strata_new(&pool)};
    Arena arena = {};
    scored.scores = NEW(Score, scored.kept.count);
    scored.details = NEW(ScoreDetails, scored.kept.count);
    for (size_t s = 0; s < scored.kept.count; s++)
        scored.details[s] = make_room(settings, scored.kept.sets[s]->size, &arena);
    score_sets(&pool, settings->scoring, scored.kept, scored.details, scored.scores);
    drop_unfitted(&scored);

    collection_write_dropped(&own, files->dropped);
    write_constant(&pool, files->constant);
    write_by_sample(&scored, files);
    write_side_file(&scored, files->genes,
                    "set\tgene\tweight\tpc1\tpc2\tz\toutlier\treturned\tlevel_weight\n",
                    add_members);
    if (files->fit)
        trained_write(&pool, scored.kept, scored.details, scored.part, files->fit);
    part_write(scored.part, files->scores,
               "set\tn\tkept\tL1\tL2\tgap\tshift\toriented_by\tagreement\tcenter_r\tmodel\t"
               "concordance\ttop_gene\ttop_share\ttop_sample\tcaution\tdescription\n",
               scored.kept.count, add_score, &scored);
    output_finish(files->scores);
    Buffer sets = {};
    collection_summarise(&own, &sets);
    message_summary("%zu genes (%zu constant, left out) x %zu samples; %s", pool.ids.count,
                    pool.ids.count - pool.size, pool.samples.count, buffer_string(&sets));

    buffer_free(&sets);
    free(scored.kept.sets);
    free(scored.scores);
    free(scored.details);
    strata_free(&scored.strata);
    arena_free(&arena);
    collection_free(&collection);
    match_free(&universe);
    pool_free(&pool);
}

static void add_missing(Buffer *out, size_t row, const void *context)
{
    const Scored *scored = context;
    buffer_add(out, scored->kept.sets[row]->name);
    buffer_cell_count(out, scored->kept.sets[row]->size);
    buffer_cell_count(out, scored->missing[row]);
    buffer_add_char(out, '\n');
}

/* Beside a saved fit, --sets only chooses among its sets. */
static void choose_sets(Collection *fitted, StringList paths)
{
    Collection chosen = gmt_read(paths, nullptr, REPEATS_REFUSE);
    for (size_t s = 0; s < fitted->count; s++)
        if (names_find(&chosen.names, fitted->names.texts[s]) == NOT_FOUND)
            fitted->sets[s].dropped = "not-in-sets";
    collection_free(&chosen);
}

static void apply_fit(const ScoreSettings *settings, Matrix matrix, int digits,
                      const ScoreFiles *files)
{
    if (!settings->allow_counts)
        scale_require_logs(&matrix);
    Trained fit = trained_read(settings->load_fit, &matrix, settings->model.ignore_case,
                               settings->most_missing);
    if (settings->sets.count)
        choose_sets(&fit.sets, settings->sets);
    Scored scored = {settings,
                     digits,
                     &fit.pool,
                     collection_kept(&fit.sets),
                     .details = fit.details,
                     .missing = fit.missing};
    if (scored.kept.count == 0)
        fail("%s: none of its sets is left; check --sets, and the matrix's genes", fit.sets.file);
    for (size_t s = 0; s < scored.kept.count; s++) {
        fit.details[s] = fit.details[scored.kept.sets[s] - fit.sets.sets];
        fit.missing[s] = fit.missing[scored.kept.sets[s] - fit.sets.sets];
    }
    if (files->activity && isnan(fit.details->activity[0]))
        fail("%s was saved with --no-pc1, and gives only --level", fit.sets.file);

    collection_write_dropped(&fit.sets, files->dropped);
    write_by_sample(&scored, files);
    part_write((Part){}, files->scores, "set\tn\tmissing\n", scored.kept.count, add_missing,
               &scored);
    output_finish(files->scores);
    message_summary(
        "%zu genes x %zu sample%s; %zu fitted set%s in, %zu out; %zu of their %zu genes "
        "missing",
        matrix.rows, matrix.columns, plural(matrix.columns), fit.sets.count, plural(fit.sets.count),
        scored.kept.count, fit.missing_genes, fit.genes);
    free(scored.kept.sets);
    trained_free(&fit);
    matrix_free(&matrix);
}

int main(int argc, char **argv)
{
    ScoreSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    ScoreFiles files = {output_open(invocation.output), output_open(settings.activity),
                        output_open(settings.level),    output_open(settings.genes),
                        output_open(settings.dropped),  output_open(settings.save_fit),
                        output_open(settings.constant)};
    Matrix matrix = matrix_read(invocation.input, MATRIX_MAY_BE_SPARSE);
    if (settings.load_fit)
        apply_fit(&settings, matrix, invocation.digits, &files);
    else
        fit_sets(&settings, matrix, invocation.digits, &files);
    free((void *)settings.sets.items);
    return EXIT_SUCCESS;
}

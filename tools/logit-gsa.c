#include "base/hash.h"
#include "base/options.h"
#include "io/gmt.h"
#include "mdgsa/permuted.h"

#include <sys/stat.h>

typedef struct {
    const char *sets, *dropped;
    MeasurementChoice choice;
    StringList permuted;
    int test;
    size_t min, max;
    bool ignore_case;
    Shard shard;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.test = TEST_LR, .min = 10, .max = 500};
    int transform = TRANSFORM_RANK;
    const char *shard = NULL;
    const Option options[] = {
        COLLECTION_SETS_OPTION(&settings->sets),
        {"columns", "X,Y", "the measurements, needed when the table has more than two",
         .text = &settings->choice.columns},
        {"covariates", "A,B", "adjust for these columns", .text = &settings->choice.covariates},
        {"quadratic", NULL, "adjust for each measurement's square",
         .flag = &settings->choice.quadratic},
        {"transform", "rank|standard|none", "turn each column into normal scores or z-scores",
         .choice = &transform},
        {"test", "lr|wald|quasi", "likelihood ratio, Wald, or Wald with Pearson dispersion",
         .choice = &settings->test},
        {"permuted", "FILE",
         "take p-values from these shuffles by mat-compare --permute; once for each measurement",
         .inputs = &settings->permuted},
        {"min", "N", "drop sets with fewer genes in the table", .count = &settings->min, .min = 1},
        {"max", "N", "drop sets with more genes in the table", .count = &settings->max, .min = 1},
        COLLECTION_CASE_OPTION(&settings->ignore_case),
        COLLECTION_DROPPED_OPTION(&settings->dropped),
        COLLECTION_SHARD_OPTION(&shard),
        {0},
    };
    const Command command = {
        .name = "logit-gsa",
        .purpose = "Fit a logistic model of each set's membership on one or more measurements per "
                   "gene and their interactions (MD-GSA).",
        .example = "logit-gsa --sets go.gmt ranks.tsv | bh-adjust | pattern-call > patterns.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    options_check_range(settings->min, settings->max);
    settings->choice.transform = (Transform)transform;
    settings->shard = shard_parse(shard);
    return invocation;
}

/* Most of a fit is sums over all genes, which cost the same for every set. */
static uint64_t cost_of_set(size_t size, const void *context)
{
    enum { SHARED_SUMS = 1000 };
    (void)context;
    return SHARED_SUMS + size;
}

static uint64_t hash_shuffles(uint64_t hash, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        fail_usage("%s: --shard reads the shuffles twice; save them in a file",
                   input_name_of(path));
    Input *input = input_open(path);
    for (Line line; input_line(input, &line);)
        hash = hash_more(hash, line.text);
    input_close(input);
    return hash;
}

static uint64_t hash_job(const Settings *settings, const Measurements *measurements, int digits)
{
    if (settings->shard.count == 0)
        return 0;
    Formula formula = measurements->formula;
    const size_t choices[] = {(size_t)digits,       (size_t)settings->test, measurements->transform,
                              formula.measurements, formula.covariates,     formula.quadratic};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        hash = hash_mix(hash + choices[i]);
    for (size_t v = 0; v < formula.measurements + formula.covariates; v++)
        hash = hash_mix(hash + measurements->columns[v]);
    for (size_t row = 0; row < measurements->table.count; row++)
        hash = hash_more(hash, measurements->table.rows[row].text);
    for (size_t i = 0; i < settings->permuted.count; i++)
        hash = hash_shuffles(hash, settings->permuted.items[i]);
    return hash;
}

typedef struct {
    const Measurements *measurements;
    const LogitModel *model;
    KeptSets kept;
    Part part;
    SetResult *results;
    int digits;
} Fits;

static void add_fit(Buffer *out, size_t row, const void *context)
{
    const Fits *fits = context;
    const GeneSet *set = fits->kept.sets[row];
    const SetResult *result = &fits->results[row];
    buffer_add(out, set->name);
    buffer_cell_count(out, set->size);
    buffer_cell_number(out, result->intercept, fits->digits);
    for (size_t t = 0; t < fits->model->tested; t++) {
        buffer_cell_number(out, result->terms[t].coefficient, fits->digits);
        buffer_cell_number(out, result->terms[t].error, fits->digits);
        buffer_cell_probability(out, result->terms[t].p, fits->digits);
    }
    buffer_cell(out, logit_status_name(result->status));
    buffer_cell(out, set->description);
    buffer_add_char(out, '\n');
}

static void write_fits(const Fits *fits, Output *output)
{
    static const char *const PREFIXES[] = {"lor_", "se_", "p_"};
    Buffer header = {0};
    buffer_add(&header, "set\tn\tintercept");
    for (size_t t = 1; t <= fits->model->tested; t++)
        for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
            buffer_cell(&header, PREFIXES[i]);
            measurements_add_term(&header, fits->measurements, fits->model->terms[t]);
        }
    buffer_add(&header, "\tstatus\tdescription\n");
    part_write(fits->part, output, buffer_string(&header), fits->kept.count, add_fit, fits);
    buffer_free(&header);
    output_finish(output);
}

static void summarise(const Fits *fits, const Collection *collection, size_t shuffles)
{
    size_t genes = fits->model->genes, troubled[FIT_NOT_CONVERGED + 1] = {0};
    bool weighted = false;
    for (size_t s = 0; s < fits->kept.count; s++) {
        troubled[fits->results[s].status]++;
        weighted |= fits->kept.sets[s]->weights != NULL;
    }
    Buffer text = {0};
    collection_summarise(collection, &text);
    for (FitStatus status = FIT_SEPARATED; status <= FIT_NOT_CONVERGED; status++)
        if (troubled[status])
            buffer_printf(&text, "; %zu %s", troubled[status], logit_status_name(status));
    if (shuffles)
        buffer_printf(&text, "; p-values from %zu shuffles", shuffles);
    message_summary("%zu genes (%zu more with a missing value, left out); %s%s", genes,
                    fits->measurements->table.count - genes, buffer_string(&text),
                    weighted ? "; weights play no part" : "");
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *dropped = output_open(settings.dropped);

    Measurements measurements = measurements_read(invocation.input, settings.choice);
    if (settings.permuted.count && settings.permuted.count != measurements.formula.measurements)
        fail_usage("give --permuted once for each of the %zu measurements",
                   measurements.formula.measurements);
    LogitModel model = measurements_model(&measurements);
    Universe universe = {measurements.table.layout.file, &measurements.genes};
    if (settings.ignore_case)
        match_ignore_case(&universe);
    Collection collection = gmt_read(settings.sets, &universe);
    collection_limit_sizes(&collection, settings.min, size_min(settings.max, model.genes - 1));

    Collection own =
        collection_shard(&collection, settings.shard,
                         hash_job(&settings, &measurements, invocation.digits), cost_of_set, NULL);
    LogitTest test = (LogitTest)settings.test;
    Fits fits = {&measurements, &model, collection_kept(&own), own.part,
                 .digits = invocation.digits};
    fits.results = logit_results_new(&model, fits.kept.count);
    logit_fit_sets(&model, test, FIT_PRECISELY, fits.kept, fits.results);
    size_t shuffles = 0;
    if (settings.permuted.count)
        shuffles = permuted_p_values(&measurements,
                                     (ShuffleFiles){settings.permuted.items, settings.ignore_case},
                                     test, fits.kept, fits.results);
    else
        logit_p_values(&model, test, fits.results, fits.kept.count);

    collection_write_dropped(&own, dropped);
    write_fits(&fits, output);
    summarise(&fits, &own, shuffles);

    free(fits.results);
    free(fits.kept.sets);
    free((void *)settings.permuted.items);
    collection_free(&collection);
    match_free(&universe);
    model_free(&model);
    measurements_free(&measurements);
    return EXIT_SUCCESS;
}

#include "base/hash.h"
#include "base/options.h"
#include "io/gmt.h"
#include "io/shares.h"
#include "io/signed.h"
#include "mdgsa/inflation.h"
#include "mdgsa/permuted.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    StringList sets;
    const char *dropped, *genes;
    MeasurementChoice choice;
    StringList noise, permuted;
    double correlation;
    int test;
    size_t min, max;
    bool ignore_case;
    Shard shard;
} LogitSettings;

static Invocation read_options(LogitSettings *settings, int argc, char **argv)
{
    *settings = (LogitSettings){.correlation = 0.1, .test = TEST_LR, .min = 10, .max = 500};
    int transform = TRANSFORM_RANK;
    const char *shard = nullptr;
    const Option options[] = {
        COLLECTION_SETS_OPTION(&settings->sets),
        {"columns", "X,Y", "the measurements, needed when the table has more than two",
         .text = &settings->choice.columns},
        {"covariates", "A,B", "adjust for these columns", .text = &settings->choice.covariates},
        {"quadratic", nullptr, "adjust for each measurement's square",
         .flag = &settings->choice.quadratic},
        {"transform", "rank|standard|none", "turn each column into normal scores or z-scores",
         .choice = &transform},
        {"test", "lr|wald|quasi", "likelihood ratio, Wald, or Wald with Pearson dispersion",
         .choice = &settings->test},
        {"noise", "FILE",
         "allow for correlated genes, by mat-compare --noise; for each measurement",
         .inputs = &settings->noise},
        {"correlation", "R",
         "with se_ columns alone, the correlation of members' noise; 0 takes genes as independent",
         .real = &settings->correlation, .max = 1},
        {"permuted", "FILE",
         "take p-values from these shuffles by mat-compare --permute; once for each measurement",
         .inputs = &settings->permuted},
        {"min", "N", "drop sets with fewer genes in the table", .count = &settings->min, .min = 1},
        {"max", "N", "drop sets with more genes in the table", .count = &settings->max, .min = 1},
        COLLECTION_CASE_OPTION(&settings->ignore_case),
        {"genes", "FILE", "write each member's measurements, and how far it drives the fit",
         .output = &settings->genes},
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
    if (settings->noise.count && settings->permuted.count)
        fail_usage("--noise and --permuted both allow for correlated genes; give one of them");
    settings->choice.transform = (Transform)transform;
    settings->shard = shard_parse(shard);
    return invocation;
}

/* Most of a fit is sums over all genes, which cost the same for every set. */
static uint64_t cost_of_set(size_t size, const void *)
{
    enum { SHARED_SUMS = 1000 };
    return SHARED_SUMS + size;
}

static uint64_t hash_file(uint64_t hash, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        fail_usage("%s: --shard reads the noise and shuffles twice; save them in a file",
                   input_name_of(path));
    if (shares_are_binary(path)) {
        char block[BUFSIZ];
        FILE *file = fopen(path, "r"); /* if it cannot be read, shares_read() says why */
        while (file && !feof(file) && !ferror(file))
            hash = hash_more(hash, (Text){block, fread(block, 1, sizeof block, file)});
        if (file)
            fclose(file);
        return hash;
    }
    Input *input = input_open(path);
    for (Line line; input_line(input, &line);)
        hash = hash_more(hash, line.text);
    input_close(input);
    return hash;
}

static uint64_t hash_job(const LogitSettings *settings, const Measurements *measurements,
                         int digits)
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
        hash = hash_file(hash, settings->permuted.items[i]);
    for (size_t i = 0; i < settings->noise.count; i++)
        hash = hash_file(hash, settings->noise.items[i]);
    return hash_more(hash, (Text){(const char *)&settings->correlation, sizeof(double)});
}

/* What the p-values allow for. */
typedef enum { BASIS_NONE, BASIS_ERRORS, BASIS_SAMPLES, BASIS_SHUFFLES } TestBasis;

typedef struct {
    const Measurements *measurements;
    const LogitModels *models;
    KeptSets kept;
    SignedSet *sets;
    Part part;
    SetResult *results;
    TestBasis source;
    double *centred; /* for each gene, its tested terms less their means */
    double term_means[MOST_TERMS];
    int digits;
} Fits;

static double term_at(const Fits *fits, size_t t, size_t gene)
{
    ModelTerm term = fits->models->full.terms[1 + t];
    double value = 1;
    for (size_t k = 0; k < term.count; k++)
        value *= measurements_values(fits->measurements, term.variables[k])[gene];
    return value;
}

/* What the tested terms add to a member's log odds, beyond what they add to the average gene's. */
static double contribution(const Fits *fits, size_t row, size_t member)
{
    const SignedSet *set = &fits->sets[row];
    const LogitModel *model = &fits->models->full;
    const double *centred = fits->centred + set->genes[member] * model->tested;
    /* Negating a member's measurements leaves their products as they are. */
    size_t t = 0, negated = set->signs && set->signs[member] < 0 ? model->measurements : 0;
    double sum = 0;
    for (; t < negated; t++)
        sum -= fits->results[row].terms[t].coefficient * (centred[t] + 2 * fits->term_means[t]);
    for (; t < model->tested; t++)
        sum += fits->results[row].terms[t].coefficient * centred[t];
    return sum;
}

static void add_fit(Buffer *out, size_t row, const void *context)
{
    static const char *const SOURCES[] = {"none", "se", "samples", "shuffles"};
    const Fits *fits = context;
    const GeneSet *set = fits->kept.sets[row];
    const SetResult *result = &fits->results[row];
    const Names *ids = &fits->measurements->genes;
    size_t alone = fits->models->alone, joint = fits->models->joint;
    buffer_add(out, set->name);
    buffer_cell_count(out, set->size);
    buffer_cell_number(out, result->intercept, fits->digits);
    for (size_t t = 0; t < alone; t++) {
        buffer_cell_number(out, result->terms[t].coefficient, fits->digits);
        buffer_cell_number(out, result->terms[t].error, fits->digits);
        buffer_cell_probability(out, result->terms[t].p, fits->digits);
    }
    buffer_cell(out, logit_status_name(result->status));
    for (size_t t = alone; t < joint; t++)
        buffer_cell_number(out, result->terms[t].mean, fits->digits);
    for (size_t t = alone; t <= joint; t++)
        buffer_cell_probability(out, result->terms[t].p, fits->digits);
    LeadingGenes leading = {};
    for (size_t i = 0; i < set->size; i++)
        signed_offer_leader(&leading, ids, set->genes[i], contribution(fits, row, i));
    signed_add_leaders(out, &leading, ids);
    buffer_cell(out, SOURCES[fits->source]);
    buffer_cell(out, set->description);
    buffer_add_char(out, '\n');
}

static void add_members(Buffer *out, size_t row, const void *context)
{
    const Fits *fits = context;
    const SignedSet *set = &fits->sets[row];
    for (size_t i = 0; i < set->size; i++) {
        buffer_add(out, fits->kept.sets[row]->name);
        buffer_cell(out, names_at(&fits->measurements->genes, set->genes[i]));
        buffer_cell(out, set->signs && set->signs[i] < 0 ? "-1" : "1");
        for (size_t v = 0; v < fits->models->full.measurements; v++)
            buffer_cell_number(out, term_at(fits, v, set->genes[i]), fits->digits);
        buffer_cell_number(out, contribution(fits, row, i), fits->digits);
        buffer_add_char(out, '\n');
    }
}

static void add_headings(Buffer *header, const Fits *fits, const char *prefix)
{
    for (size_t v = 0; v < fits->models->full.measurements; v++)
        buffer_printf(header, "\t%s%s", prefix, measurements_name(fits->measurements, v));
}

static void centre_terms(Fits *fits)
{
    size_t tested = fits->models->full.tested, genes = fits->models->full.genes;
    fits->centred = NEW(double, (genes * tested));
    for (size_t t = 0; t < tested; t++) {
        double sum = 0;
        for (size_t gene = 0; gene < genes; gene++)
            sum += (fits->centred[gene * tested + t] = term_at(fits, t, gene)) / (double)genes;
        fits->term_means[t] = sum;
        for (size_t gene = 0; gene < genes; gene++)
            fits->centred[gene * tested + t] -= sum;
    }
}

static void write_fits(Fits *fits, Output *genes, Output *output)
{
    static const char *const PREFIXES[] = {"lor_", "se_", "p_"};
    const LogitModel *model = &fits->models->full;
    centre_terms(fits);
    Buffer header = {};
    buffer_add(&header, "set\tgene\tsign");
    add_headings(&header, fits, "");
    buffer_add(&header, "\tcontribution\n");
    if (genes)
        part_write(fits->part, genes, buffer_string(&header), fits->kept.count, add_members, fits);
    output_close(genes);

    header.length = 0;
    buffer_add(&header, "set\tn\tintercept");
    for (size_t t = 1; t <= model->tested; t++)
        for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
            buffer_cell(&header, PREFIXES[i]);
            measurements_add_term(&header, fits->measurements, model->terms[t]);
        }
    buffer_cell(&header, "status");
    add_headings(&header, fits, "mean_");
    add_headings(&header, fits, "p_alone_");
    buffer_add(&header, "\tp_joint\tleading\tnoise\tdescription\n");
    part_write(fits->part, output, buffer_string(&header), fits->kept.count, add_fit, fits);
    buffer_free(&header);
    output_finish(output);
}

static void test_with_samples(Fits *fits, const LogitSettings *settings, const Universe *universe)
{
    size_t count = fits->models->full.measurements;
    Noise noises[MOST_MEASUREMENTS] = {};
    shares_read(settings->noise, universe, noises, count);
    inflation_from_samples(fits->measurements, fits->models, noises, fits->sets, fits->kept.count,
                           fits->results);
    for (size_t v = 0; v < count; v++)
        free(noises[v].shares);
}

/* Fills in the p-values, and says in `basis` what they allow for. */
static void test_fits(Fits *fits, const LogitSettings *settings, const Universe *universe,
                      Buffer *basis)
{
    const Measurements *measurements = fits->measurements;
    LogitTest test = (LogitTest)settings->test;
    if (settings->permuted.count) {
        fits->source = BASIS_SHUFFLES;
        buffer_printf(
            basis, "p-values from %zu shuffles",
            permuted_p_values(measurements,
                              (ShuffleFiles){settings->permuted.items, settings->ignore_case}, test,
                              fits->sets, fits->kept.count, fits->results));
        return;
    }
    bool has_errors = false;
    for (size_t v = 0; v < measurements->formula.measurements; v++)
        has_errors |= measurements->noise_shares[v] > 0;
    if (settings->correlation > 0 && settings->noise.count) {
        fits->source = BASIS_SAMPLES;
        test_with_samples(fits, settings, universe);
        buffer_add(basis, "p-values allow for the noise that genes share in the samples");
    } else if (settings->correlation > 0 && has_errors) {
        fits->source = BASIS_ERRORS;
        inflation_from_errors(measurements, fits->models, settings->correlation, fits->sets,
                              fits->kept.count, fits->results);
        buffer_printf(basis, "p-values allow for a correlation of %g in the noise, which is",
                      settings->correlation);
        for (size_t v = 0; v < measurements->formula.measurements; v++)
            buffer_printf(basis,
                          measurements->noise_shares[v] > 0 ? "%s %.0f%% of %s"
                                                            : "%s %.0f%% of %s (no se_)",
                          v ? "," : "", 100 * measurements->noise_shares[v],
                          measurements_name(measurements, v));
    } else {
        buffer_add(basis, "genes are taken as independent, so p-values speak of this ranking only");
    }
    logit_p_values(fits->models, test, fits->results, fits->kept.count);
}

static void summarise(const Fits *fits, const Collection *collection, const char *basis)
{
    size_t genes = fits->models->full.genes, troubled[FIT_NOT_CONVERGED + 1] = {};
    bool weighted = false;
    for (size_t s = 0; s < fits->kept.count; s++) {
        troubled[fits->results[s].status]++;
        weighted |= fits->kept.sets[s]->weights != nullptr;
    }
    Buffer text = {};
    collection_summarise(collection, &text);
    for (FitStatus status = FIT_SEPARATED; status <= FIT_NOT_CONVERGED; status++)
        if (troubled[status])
            buffer_printf(&text, "; %zu %s", troubled[status], logit_status_name(status));
    message_summary("%zu genes (%zu more with a missing value, left out); %s%s; %s", genes,
                    fits->measurements->table.count - genes, buffer_string(&text),
                    weighted ? "; weights count by their signs" : "", basis);
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    LogitSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *dropped = output_open(settings.dropped);
    Output *genes = output_open(settings.genes);

    Measurements measurements = measurements_read(invocation.input, settings.choice);
    if (settings.permuted.count && settings.permuted.count != measurements.formula.measurements)
        fail_usage("give --permuted once for each of the %zu measurements",
                   measurements.formula.measurements);
    LogitModels models = measurements_models(&measurements);
    Universe universe = {measurements.table.layout.file, &measurements.genes};
    if (settings.ignore_case)
        match_ignore_case(&universe);
    Collection collection = gmt_read(settings.sets, &universe, REPEATS_REFUSE);
    collection_limit_sizes(&collection, settings.min,
                           size_min(settings.max, models.full.genes - 1));

    Collection own = collection_shard(&collection, settings.shard,
                                      hash_job(&settings, &measurements, invocation.digits),
                                      cost_of_set, nullptr);
    Arena arena = {};
    Buffer basis = {};
    Fits fits = {&measurements, &models, collection_kept(&own), .part = own.part,
                 .digits = invocation.digits};
    fits.sets = signed_sets(fits.kept, nullptr, &arena);
    fits.results = logit_fit_sets(&models, (LogitTest)settings.test, FIT_PRECISELY, fits.sets,
                                  fits.kept.count);
    test_fits(&fits, &settings, &universe, &basis);

    collection_write_dropped(&own, dropped);
    write_fits(&fits, genes, output);
    summarise(&fits, &own, buffer_string(&basis));

    arena_free(&arena);
    buffer_free(&basis);
    free((void *)settings.sets.items);
    free((void *)settings.noise.items);
    free(fits.results);
    free(fits.centred);
    free(fits.kept.sets);
    free((void *)settings.permuted.items);
    collection_free(&collection);
    match_free(&universe);
    logit_models_free(&models);
    measurements_free(&measurements);
    return EXIT_SUCCESS;
}

/* The reference refits everything with GSL's dense eigensolver. */
#define SINGLE_PRECISION
#include "roma/population.h"
#include "roma/score.h"
#include "stats/gram_batch.h"

#include "check.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_statistics_double.h>
#include <stdio.h>

enum { GENES = 120, MOST_SAMPLES = 70 };

constexpr double EXACT = 1e-9;

/* Single precision may put a gene whose |z| is this near the limit on either side. */
constexpr double BORDER = 0.25;

typedef enum { NOISE, TWO_FACTORS, RANK_THREE, ONE_HUGE_ROW, SHAPES, ONE_HOT } Shape;

static Pool make_pool(Shape shape, size_t samples, double huge, Random *random)
{
    Matrix matrix = {"test", .row_ids = NEW(Text, GENES), .values = NEW(double, (GENES * samples)),
                     .rows = GENES, .columns = samples};
    double factors[3][MOST_SAMPLES];
    char name[32];
    for (size_t j = 0; j < samples; j++) {
        snprintf(name, sizeof name, "s%zu", j);
        names_add(&matrix.samples, text_of(name));
        for (size_t f = 0; f < 3; f++)
            factors[f][j] = random_normal(random);
    }
    for (size_t i = 0; i < GENES; i++) {
        snprintf(name, sizeof name, "g%zu", i);
        size_t id = names_add(&matrix.ids, text_of(name));
        matrix.row_ids[i] = matrix.ids.texts[id];
        double *row = matrix_row(&matrix, i), scale = exp(random_normal(random) / 2);
        if (shape == ONE_HOT) {
            row[random_below(random, samples)] = 1;
            continue;
        }
        for (size_t f = 0; f < (shape == NOISE ? 0 : shape == RANK_THREE ? 3 : 2); f++)
            for (size_t j = 0, loading = random_below(random, 9); j < samples; j++)
                row[j] += ((double)loading - 4.1) / 4 * factors[f][j];
        for (size_t j = 0; shape != RANK_THREE && j < samples; j++)
            row[j] += scale * random_normal(random);
    }
    /* Its mirror image, in no set, keeps it out of the global centre. */
    for (size_t j = 0; shape == ONE_HUGE_ROW && j < samples; j++)
        matrix_row(&matrix, GENES - 1)[j] = -(matrix.values[j] *= huge);
    return pool_of(matrix, false);
}

/* The two largest eigenvalues' shares, for these rows with these weights. */
static void refit(const Pool *pool, const uint32_t *genes, const double *weights, size_t count,
                  CenterRule center, double shares[2])
{
    size_t samples = pool->samples.count;
    double mean[MOST_SAMPLES] = {}, total = 0, trace = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; center == CENTER_STANDARD && i < count; i++)
        for (size_t j = 0; j < samples; j++)
            mean[j] += weights[i] * pool->values[genes[i] * samples + j] / total;
    gsl_matrix *scatter = gsl_matrix_calloc(samples, samples);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < samples; j++)
            for (size_t k = 0; k <= j; k++)
                scatter->data[j * samples + k] += weights[i] *
                                                  (pool->values[genes[i] * samples + j] - mean[j]) *
                                                  (pool->values[genes[i] * samples + k] - mean[k]);
    gsl_vector *values = gsl_vector_alloc(samples);
    gsl_eigen_symm_workspace *workspace = gsl_eigen_symm_alloc(samples);
    gsl_eigen_symm(scatter, values, workspace);
    for (size_t j = 0; j < samples; j++)
        trace += values->data[j];
    for (size_t which = 0; which < 2; which++) {
        shares[which] = gsl_vector_max(values) / trace;
        values->data[gsl_vector_max_index(values)] = 0;
    }
    gsl_eigen_symm_free(workspace);
    gsl_vector_free(values);
    gsl_matrix_free(scatter);
}

static void check_set(const Pool *pool, CenterRule center, size_t count, Random *random)
{
    uint32_t genes[GENES];
    Weight written[GENES];
    double weights[GENES], l1[GENES], shares[2];
    for (size_t i = 0; i < count; i++) {
        genes[i] = (uint32_t)i;
        written[i] = (Weight){count % 2 ? random_normal(random) : 1, ""};
        weights[i] = 1;
    }
    MemberScore members[GENES];
    Scorer *scorer = scorer_new(pool, (ScoreRule){{center, 3}, 1}, count);
    Score score = scorer_score(scorer, &(GeneSet){.size = count, genes, written},
                               (ScoreDetails){.members = members});
    scorer_free(scorer);

    for (size_t i = 0; i < count; i++) {
        weights[i] = 0;
        refit(pool, genes, weights, count, center, shares);
        l1[i] = shares[0];
        weights[i] = 1;
    }
    double mean = gsl_stats_mean(l1, 1, count), sd = gsl_stats_sd(l1, 1, count);
    for (size_t i = 0; i < count; i++) {
        assert_near(members[i].z, (l1[i] - mean) / sd, 100 * EXACT);
        weights[i] = fabs(l1[i] - mean) > 3 * sd ? 0 : fabs(written[i].value);
        assert_int_equal(members[i].outlier, weights[i] == 0);
    }
    refit(pool, genes, weights, count, center, shares);
    assert_near(score.l1, shares[0], EXACT);
    assert_near(score.l2, shares[1], EXACT);
}

TEST(scores_equal_refits)
{
    static const size_t SAMPLES[] = {5, 12, 36}, SIZES[] = {4, 12, 13, 35, 50};
    Random random = random_stream(1, 0);
    for (Shape shape = 0; shape < SHAPES; shape++)
        for (size_t s = 0; s < COUNT_OF(SAMPLES); s++) {
            Pool pool = make_pool(shape, SAMPLES[s], 1e6, &random);
            for (size_t n = 0; n < COUNT_OF(SIZES); n++) {
                check_set(&pool, CENTER_FIXED, SIZES[n], &random);
                check_set(&pool, CENTER_STANDARD, SIZES[n], &random);
            }
            pool_free(&pool);
        }
}

/* Without the members' z-scores, most sets' outliers are told from a few eigenvectors. */
static void check_screening(const Pool *pool, Random *random)
{
    uint32_t genes[GENES];
    MemberScore members[GENES];
    for (size_t count = 41; count < GENES; count += 2) {
        for (size_t i = 0; i < count; i++)
            genes[i] = (uint32_t)((count + 7 * i) % GENES);
        ScoreRule rule = {{CENTER_FIXED, 1 + 2 * random_uniform(random)}, 1};
        Scorer *scorer = scorer_new(pool, rule, count);
        GeneSet set = {.size = count, genes};
        Score exact = scorer_score(scorer, &set, (ScoreDetails){members});
        Score screened = scorer_score(scorer, &set, (ScoreDetails){});
        assert_int_equal(screened.kept, exact.kept);
        assert_near(screened.l1, exact.l1, EXACT);
        scorer_free(scorer);
    }
}

TEST(screening_drops_the_same_genes)
{
    Random random = random_stream(3, 0);
    for (Shape shape = 0; shape < SHAPES; shape++) {
        Pool pool = make_pool(shape, MOST_SAMPLES, 1e3, &random);
        check_screening(&pool, &random);
        pool_free(&pool);
    }
}

/* As in the sparsest counts, where each gene is found in one cell. */
TEST(repeated_eigenvalues_are_all_found)
{
    Random random = random_stream(4, 0);
    for (size_t samples = 42; samples < 50; samples++) {
        Pool pool = make_pool(ONE_HOT, samples, 0, &random);
        check_screening(&pool, &random);
        check_set(&pool, CENTER_STANDARD, 2 * samples, &random);
        pool_free(&pool);
    }
}

typedef struct {
    size_t fits, misjudged; /* the latter have some gene on the wrong side of the limit */
} FitTally;

/* Every fit must be right for the genes that it kept, and only borderline genes may be misjudged.
 */
static void check_batch(const Population *population, Fitter *fitter, Gram gram,
                        const GeneBatch *batch, size_t set, FitTally *tally)
{
    const Pool *pool = population->pool;
    size_t count = gram.matrix.size;
    uint32_t genes[GENES];
    float signs[GENES];
    for (size_t i = 0; i < count; i++) {
        genes[i] = pool->members[batch[i].of[set]];
        signs[i] = 1;
    }
    MemberScore members[GENES];
    Scorer *scorer = scorer_new(pool, (ScoreRule){population->rule, 1}, count);
    Score exact = scorer_score(scorer, &(GeneSet){.size = count, genes}, (ScoreDetails){members});
    scorer_free(scorer);

    fitter_trim(fitter, gram);
    Shares got = fitter_fit(fitter, nullptr);
    double weights[GENES], wanted[2], tolerance = gram.matrix.set_by_set ? 1e-2 : 2e-3;
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        weights[i] = fitter->kept[i].of[set];
        same &= (weights[i] == 0) == members[i].outlier;
        if ((weights[i] == 0) != members[i].outlier)
            assert_near(fabs(members[i].z) - 3, 0, BORDER);
    }
    refit(pool, genes, weights, count, population->rule.center, wanted);
    assert_near(got.l1.of[set] / wanted[0], 1, tolerance);
    assert_near(got.l2.of[set] / wanted[0], wanted[1] / wanted[0], 10 * tolerance);
    if (same && exact.gap > 1.2)
        assert_near(pool->unit * fabsf(fitter_shift(fitter, signs).of[set]), fabs(exact.shift),
                    20 * tolerance);
    *tally = (FitTally){tally->fits + 1, tally->misjudged + !same};
}

static void exchange_genes(GeneBatch *genes, size_t a, size_t b, size_t set)
{
    uint32_t gene = genes[a].of[set];
    genes[a].of[set] = genes[b].of[set];
    genes[b].of[set] = gene;
}

/* As the ladder grows its sets, and as chains change theirs and take a change back. */
static void compare_precisions(const Pool *pool, CenterRule center, Random *random, FitTally *tally)
{
    static const size_t SIZES[] = {8, 13, 25, 61, 95};
    Population population =
        population_new(pool, (FitRule){center, 3}, nullptr, MATCH_NONE, ALL_TESTS);
    GramBatch *gram = gram_batch_new(population.source, GENES);
    Fitter *fitter = fitter_new(
        (FitterPlan){GENES, pool->samples.count, 0, center == CENTER_STANDARD, 3, 2e-2F});
    GeneBatch genes[GENES];
    uint32_t order[GENES];
    for (size_t draw = 0; draw < 3 * COUNT_OF(SIZES); draw++) {
        size_t count = SIZES[draw % COUNT_OF(SIZES)];
        for (uint32_t i = 0; i < GENES; i++)
            for (size_t set = 0; set < BATCH; set++) {
                genes[i].of[set] = i;
                exchange_genes(genes, i, random_below(random, i + 1), set);
            }
        gram_batch_load(gram, genes, 0, count / 2);
        check_batch(&population, fitter, gram_batch_load(gram, genes, count / 2, count), genes,
                    draw, tally);
        for (size_t i = 0; i < count; i++)
            order[i] = (uint32_t)((i + count / 2) % count);
        for (size_t i = 1; i <= 3; i++)
            for (size_t set = 0; set < BATCH; set++)
                exchange_genes(genes, order[count - i], GENES - i, set);
        Gram changed = gram_batch_replace(gram, order, 3);
        Batch marked = batch_of(0);
        marked.of[draw] = 1;
        for (size_t i = 1; i <= 3; i++)
            exchange_genes(genes, order[count - i], GENES - i, draw);
        gram_batch_undo(gram, marked);
        check_batch(&population, fitter, changed, genes, draw, tally);
        check_batch(&population, fitter, changed, genes, draw + 1, tally);
    }
    fitter_free(fitter);
    gram_batch_free(gram);
    population_free(&population);
}

TEST(random_sets_are_fitted_like_observed_ones)
{
    Random random = random_stream(2, 0);
    FitTally tally = {};
    for (Shape shape = 0; shape < SHAPES; shape++)
        for (size_t samples = 12; samples <= MOST_SAMPLES; samples += MOST_SAMPLES - 12) {
            Pool pool = make_pool(shape, samples, 100, &random);
            compare_precisions(&pool, CENTER_FIXED, &random, &tally);
            compare_precisions(&pool, CENTER_STANDARD, &random, &tally);
            pool_free(&pool);
        }
    assert_in_range(tally.misjudged, 0, tally.fits / 30);
}

/* Against sorting, with ties, wild dropped rows, and values far apart in size. */
TEST(the_shift_is_the_median_of_the_kept_rows)
{
    Random random = random_stream(6, 0);
    Fitter *fitter = fitter_new((FitterPlan){GENES, 10});
    float signs[GENES];
    for (size_t count = 1; count <= GENES; count++) {
        double kept[BATCH][GENES];
        fitter->gram.matrix.size = count;
        fitter->kept_count = batch_of(0);
        for (size_t i = 0; i < count; i++) {
            signs[i] = i % 3 ? 1 : -1;
            for (size_t s = 0; s < BATCH; s++) {
                double value = random_normal(&random) * (i % 7 ? 2 : 1000);
                float projection = fitter->projections[0][i].of[s] =
                    (float)(s % 2 ? round(value) : value);
                fitter->kept[i].of[s] = i == 0 || random_uniform(&random) < 0.8 ? 1 : 0;
                if (fitter->kept[i].of[s] == 0)
                    fitter->projections[0][i].of[s] *= 1e12F;
                else
                    kept[s][(size_t)fitter->kept_count.of[s]++] = projection * signs[i];
            }
        }
        Batch got = fitter_shift(fitter, signs);
        for (size_t s = 0; s < BATCH; s++)
            assert_near(got.of[s], gsl_stats_median(kept[s], 1, (size_t)fitter->kept_count.of[s]),
                        1e-5);
    }
    fitter_free(fitter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_equal_refits),
        cmocka_unit_test(screening_drops_the_same_genes),
        cmocka_unit_test(repeated_eigenvalues_are_all_found),
        cmocka_unit_test(random_sets_are_fitted_like_observed_ones),
        cmocka_unit_test(the_shift_is_the_median_of_the_kept_rows),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

#include "mdgsa/model.h"

#include "mdgsa/moments.h"
#include "stats/blas.h"
#include "stats/center.h"
#include "stats/cubature.h"

#include <string.h>

/* A term with less than this share of its spread left by the earlier ones is collinear with them,
 * as is one with only rounding error left. Tables are often printed to six digits. */
constexpr double LEAST_OWN_SPREAD = 1e-5;
constexpr double LEAST_OWN_SIZE = 1e-11;

/* Each rule has at least half as many nodes again as the one before. With many dimensions, even the
 * first degree is lowered until the rule is worth having. */
enum { FIRST_DEGREE = 6, LEAST_DEGREE = 4, NODES_PER_VECTOR = VECTOR_BYTES / sizeof(float) };
constexpr double RULE_GROWTH = 1.5;

static void list_terms(LogitModel *model, Formula formula)
{
    size_t tested = formula.is_null ? 0 : formula.measurements;
    model->size = 1;
    for (size_t a = 0; a < tested; a++)
        model->terms[model->size++] = (ModelTerm){{a}, 1};
    for (size_t a = 0; a < tested; a++)
        for (size_t b = a + 1; b < formula.measurements; b++)
            model->terms[model->size++] = (ModelTerm){{a, b}, 2};
    model->tested = model->size - 1;
    for (size_t c = 0; c < formula.covariates; c++)
        model->terms[model->size++] = (ModelTerm){{formula.measurements + c}, 1};
    for (size_t a = 0; formula.quadratic && a < formula.measurements; a++)
        model->terms[model->size++] = (ModelTerm){{a, a}, 2};
}

/* Divides each variable by a power of two near its largest magnitude, so that products are safe. */
static double *rescale(LogitModel *model, Points points)
{
    double *scaled = NEW(double, (points.dimensions * points.count)), units[MOST_TERMS];
    for (size_t v = 0; v < points.dimensions; v++) {
        const double *values = points.values + v * points.count;
        Extent extent = center_extent(values, points.count);
        units[v] = ldexp(1, ilogb(fmax(fmax(extent.high, -extent.low), DBL_MIN)));
        for (size_t i = 0; i < points.count; i++)
            scaled[v * points.count + i] = values[i] / units[v];
    }
    for (size_t t = 0; t < model->size; t++) {
        model->units[t] = 1;
        for (size_t k = 0; k < model->terms[t].count; k++)
            model->units[t] *= units[model->terms[t].variables[k]];
    }
    return scaled;
}

/* The terms at these points, not yet in the basis. */
static Rule rule_of_terms(const LogitModel *model, Points points)
{
    size_t stride = size_round_up(points.count, NODES_PER_VECTOR);
    Rule rule = {stride, real_new(size_round_up(model->size, ROW_BLOCK), stride),
                 real_new(1 + CUBATURE_CHECKS, stride)};
    for (size_t t = 0; t < model->size; t++) {
        double *column = rule.columns + t * stride;
        for (size_t i = 0; i < points.count; i++)
            column[i] = 1;
        for (size_t k = 0; k < model->terms[t].count; k++)
            for (size_t i = 0; i < points.count; i++)
                column[i] *= points.values[model->terms[t].variables[k] * points.count + i];
    }
    return rule;
}

/* Gram-Schmidt, twice over. Row t of `to_terms` comes to say how much of term t each vector has. */
static void orthonormalise(LogitModel *model, Rule *genes)
{
    size_t size = model->size, count = genes->count;
    double scale = 1 / (double)model->genes, *mix = model->to_terms;
    for (size_t t = 0; t < size; t++) {
        double *column = genes->columns + t * count;
        double whole = sqrt(kernel_dot(column, column, count) * scale), spread = whole;
        mix[t * size + t] = 1;
        for (size_t step = 0; step < 2 * t; step++) {
            const double *earlier = genes->columns + step % t * count;
            double along = kernel_dot(column, earlier, count) * scale;
            kernel_add(column, -along, earlier, count);
            for (size_t k = 0; k < t; k++)
                mix[k * size + t] -= along * mix[k * size + step % t];
            if (step == 0)
                spread = sqrt(kernel_dot(column, column, count) * scale);
        }
        double own = sqrt(kernel_dot(column, column, count) * scale);
        if (own <= LEAST_OWN_SPREAD * spread || own <= LEAST_OWN_SIZE * whole) {
            model->collinear = t;
            return;
        }
        kernel_scale(column, 1 / own, column, count);
        for (size_t k = 0; k <= t; k++)
            mix[k * size + t] /= own;
    }
}

static void to_basis(const LogitModel *model, Rule *rule)
{
    int size = (int)model->size, count = (int)rule->count;
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, size, count, 1,
                model->to_terms, size, rule->columns, count);
}

static float *to_single(const double *values, size_t count)
{
    float *copy = memory_new_aligned(count, sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = (float)values[i];
    return copy;
}

static Rule with_single(const LogitModel *model, Rule rule)
{
    rule.single_columns =
        to_single(rule.columns, size_round_up(model->size, ROW_BLOCK) * rule.count);
    rule.single_weights = to_single(rule.weights, (1 + CUBATURE_CHECKS) * rule.count);
    return rule;
}

static double grid_size(const LogitModel *model, size_t degree)
{
    return pow((double)degree, (double)model->dimensions);
}

/* With the genes that are kept as they are. A finer grid gains more from a smaller box. */
static double rule_size(const LogitModel *model, size_t degree)
{
    double outer_to_grid = fmax(0.5, ((double)degree - 4) / 16);
    return NODES_PER_VECTOR *
           round((1 + outer_to_grid) * grid_size(model, degree) / NODES_PER_VECTOR);
}

static size_t outer_count(const LogitModel *model, size_t degree)
{
    return (size_t)(rule_size(model, degree) - grid_size(model, degree));
}

static Rule compress(const LogitModel *model, const CubatureFrame *frame, size_t degree)
{
    size_t size = model->size;
    Cubature cubature = cubature_new(frame, degree, outer_count(model, degree));
    Rule rule = rule_of_terms(model, (Points){cubature.nodes, cubature.count, model->dimensions});
    for (size_t row = 0; row <= CUBATURE_CHECKS; row++)
        memcpy(rule.weights + row * rule.count, cubature.weights + row * cubature.count,
               cubature.count * sizeof(double));
    to_basis(model, &rule);
    /* The Hessian is the hardest sum, so the checks are made to look at its trace. */
    for (size_t i = 0; i < rule.count; i++) {
        double squares = 0;
        for (size_t t = 0; t < size; t++)
            squares += rule.columns[t * rule.count + i] * rule.columns[t * rule.count + i];
        for (size_t row = 1; row <= CUBATURE_CHECKS; row++)
            rule.weights[row * rule.count + i] *= squares;
    }
    cubature_free(&cubature);
    return with_single(model, rule);
}

static void add_rules(LogitModel *model, Points points)
{
    size_t degrees[MOST_RULES], count = 0, degree = FIRST_DEGREE;
    double most = (double)points.count / 2, least = 0;
    while (degree > LEAST_DEGREE && rule_size(model, degree) > most / 4)
        degree--;
    for (; degree <= CUBATURE_MOST_DEGREE && count + 1 < MOST_RULES &&
           rule_size(model, degree) < most;
         degree++)
        if (rule_size(model, degree) >= least) {
            degrees[count++] = degree;
            least = RULE_GROWTH * rule_size(model, degree);
        }
    if (count == 0)
        return;
    CubatureFrame frame =
        cubature_frame_new(points, outer_count(model, degrees[count - 1]) + NODES_PER_VECTOR);
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++)
        model->rules[count - 1 - i] = compress(model, &frame, degrees[count - 1 - i]);
    model->rule_count = count;
    cubature_frame_free(&frame);
}

LogitModel model_new(Formula formula, const double *variables, size_t genes)
{
    LogitModel model = {genes, formula.measurements, formula.measurements + formula.covariates};
    list_terms(&model, formula);
    size_t size = model.size;
    Points points = {variables, genes, model.dimensions};
    points.values = model.variables = rescale(&model, points);

    Rule exact = rule_of_terms(&model, points);
    model.to_terms = NEW(double, (size * size));
    orthonormalise(&model, &exact);
    model.rows = real_new(genes, size);
    for (size_t i = 0; i < genes; i++) {
        exact.weights[i] = 1;
        for (size_t t = 0; t < size; t++)
            model.rows[i * real_padded(size) + t] = exact.columns[t * exact.count + i];
    }
    if (!model.collinear)
        add_rules(&model, points);
    model.rules[model.rule_count++] = with_single(&model, exact);
    return model;
}

Rule model_negate(const LogitModel *model, const SignedSet *set)
{
    size_t count = 0, dimensions = model->dimensions;
    for (size_t i = 0; set->signs && i < set->size; i++)
        count += set->signs[i] < 0 ? 2 : 0;
    if (count == 0)
        return (Rule){};
    double *nodes = NEW(double, (dimensions * count));
    for (size_t i = 0, at = 0; i < set->size; at += set->signs[i++] < 0 ? 2 : 0)
        for (size_t v = 0; set->signs[i] < 0 && v < dimensions; v++) {
            double value = nodes[v * count + at] =
                model->variables[v * model->genes + set->genes[i]];
            nodes[v * count + at + 1] = v < model->measurements ? -value : value;
        }
    Rule rule = rule_of_terms(model, (Points){nodes, count, dimensions});
    to_basis(model, &rule);
    for (size_t at = 0; at < count; at++)
        rule.weights[at] = at % 2 ? 1 : -1;
    free(nodes);
    return with_single(model, rule);
}

void model_free_rule(Rule *rule)
{
    free(rule->columns);
    free(rule->weights);
    free(rule->single_columns);
    free(rule->single_weights);
}

void model_free(LogitModel *model)
{
    for (size_t i = 0; i < model->rule_count; i++)
        model_free_rule(&model->rules[i]);
    free(model->variables);
    free(model->to_terms);
    free(model->rows);
}

VECTORISED static void sum_rows(const double *rows, size_t stride, const SignedSet *set,
                                double *totals)
{
    for (size_t t = 0; t < stride; t += LANES) {
        Vector sum = {};
        for (size_t i = 0; i < set->size; i++)
            sum += VECTOR_AT(rows + set->genes[i] * stride + t);
        memcpy(totals + t, &sum, sizeof sum);
    }
}

void model_sum_rows(const LogitModel *model, const SignedSet *set, double *totals)
{
    sum_rows(model->rows, real_padded(model->size), set, totals);
}

/* exp(x) to 1e-14, in a form that vectorises: 2^k times a Taylor series of what is left. */
INLINED double exponential(double x)
{
    const double shifter = 0x1.8p52 + 1023;
    x = real_min(real_max(x, -700), 700);
    double shifted = x * M_LOG2E + shifter, r = x - (shifted - shifter) * M_LN2;
    double r2 = r * r, r4 = r2 * r2;
    double low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
    double middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
    double high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800 + r * (1. / 39916800));
    uint64_t bits = 0;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= DBL_MANT_DIG - 1;
    memcpy(&shifted, &bits, sizeof bits);
    return (low + r4 * (middle + r4 * high)) * shifted;
}

/* log((1 + s) / (1 - s)) to 1e-13, for s in [0, 1/3]. */
INLINED double log_ratio(double s)
{
    double t = s * s, t2 = t * t, t4 = t2 * t2;
    double low = (2 + t * (2. / 3)) + t2 * (2. / 5 + t * (2. / 7));
    double middle = (2. / 9 + t * (2. / 11)) + t2 * (2. / 13 + t * (2. / 15));
    double high = (2. / 17 + t * (2. / 19)) + t2 * (2. / 21 + t * (2. / 21));
    return s * (low + t4 * (middle + t4 * high));
}

VECTORISED static void evaluate(const Rule *rule, size_t size, const double *coefficients,
                                LogPartition *partition)
{
    NodeBlock logits, small, probabilities, slopes;
    Vector value = {}, checks[CUBATURE_CHECKS] = {};
    for (size_t from = 0; from < rule->count; from += BLOCK) {
        Rows columns = moments_columns(rule->columns, rule->count, size, from);
        const double *weights = rule->weights + from;
        moments_predict(columns, coefficients, logits.at);
#pragma omp simd
        for (size_t i = 0; i < columns.length; i++)
            small.at[i] = exponential(-fabs(logits.at[i]));
#pragma omp simd
        for (size_t i = 0; i < columns.length; i++) {
            /* One division serves both 1 / (1 + e) and e / (2 + e). */
            double e = small.at[i], both = 1 / ((1 + e) * (2 + e)), larger = both * (2 + e);
            probabilities.at[i] = logits.at[i] > 0 ? larger : e * larger;
            slopes.at[i] = weights[i] * e * larger * larger;
            small.at[i] = e * (1 + e) * both;
        }
#pragma omp simd
        for (size_t i = 0; i < columns.length; i++)
            logits.at[i] = real_max(logits.at[i], 0) + log_ratio(small.at[i]);
        for (size_t i = 0; i < columns.length; i += LANES) {
            value += VECTOR_AT(weights + i) * VECTOR_AT(logits.at + i);
            for (size_t c = 0; c < CUBATURE_CHECKS; c++)
                checks[c] += VECTOR_AT(weights + (1 + c) * rule->count + i) *
                             VECTOR_AT(probabilities.at + i);
            VECTOR_AT(probabilities.at + i) *= VECTOR_AT(weights + i);
        }
        moments_add(columns, probabilities.at, slopes.at, partition);
    }
    partition->value += kernel_total(&value);
    partition->error += fabs(kernel_total(&checks[0])) + fabs(kernel_total(&checks[1]));
}

void model_log_partition(const Rule *rule, const Rule *correction, size_t size,
                         const double *coefficients, LogPartition *partition)
{
    partition->value = partition->error = 0;
    memset(partition->gradient, 0, size * sizeof(double));
    memset(partition->hessian, 0, size * size * sizeof(double));
    evaluate(rule, size, coefficients, partition);
    if (correction->count)
        evaluate(correction, size, coefficients, partition);
}

/* A gene adds its odds of membership, or a member their inverse. */
VECTORISED static double sum_odds(const Rule *genes, size_t size, const double *coefficients,
                                  const uint32_t *members, size_t count)
{
    NodeBlock logits;
    double sum = 0;
    for (size_t from = 0; from < genes->count; from += BLOCK) {
        Rows columns = moments_columns(genes->columns, genes->count, size, from);
        moments_predict(columns, coefficients, logits.at);
        for (size_t m = 0; m < count; m++)
            if (members[m] - from < BLOCK)
                logits.at[members[m] - from] *= -1;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < columns.length; i++)
            sum += genes->weights[from + i] * exponential(logits.at[i]);
    }
    return sum;
}

double model_pearson(const LogitModel *model, const Rule *correction, const double *coefficients,
                     const SignedSet *set)
{
    double opposite[MOST_TERMS] = {};
    for (size_t t = 0; t < model->size; t++)
        opposite[t] = -coefficients[t];
    return sum_odds(&model->rules[model->rule_count - 1], model->size, coefficients, set->genes,
                    set->size) +
           sum_odds(correction, model->size, opposite, nullptr, 0);
}

/* The samples on their first two principal components, coloured by the sheet, with odd ones named.
 */
#include "stats/center.h"
#include "stats/order.h"
#include "stats/pca.h"
#include "view/figure.h"

#include <math.h>

enum { MOST_SAMPLES = 1000, BLOCK_ROWS = 128, MOST_ODD = 5, MOST_NAMED = 16, FEWEST_SAMPLES = 5 };

/* Only the most variable rows are used once rows x samples^2 would pass this. */
constexpr double MOST_PRODUCTS = 1.5e9;

/* An outlier is this many times as far from its nearest neighbour as the median sample is, and this
 * many median absolute deviations further. A misplaced sample is this many times as far from its
 * own group as from another. */
constexpr double FAR_RATIO = 1.6;
constexpr double FAR_DEVIATIONS = 8;
constexpr double MISPLACED_RATIO = 1.15;

typedef struct {
    const char *name;
    size_t sheet_index; /* or NOT_FOUND */
    Point scores;
    double farness;    /* its distance from the nearest over the median's, if it is an outlier */
    const char *among; /* the other group that it lies in, or nullptr */
} PlacedSample;

typedef struct SamplePca {
    PlacedSample *samples;
    size_t count, all_count, rows;
    double shares[2];
    bool is_of_genes;
} SamplePca;

static size_t column_of(const SamplePca *pca, size_t sample)
{
    return sample * pca->all_count / pca->count;
}

/* Centres the row's chosen columns into `out`, with 0 for missing. Returns their sum of squares. */
static double center_row(const SamplePca *pca, const Matrix *matrix, size_t row, double *out)
{
    const double *values = matrix_expand(matrix, row);
    for (size_t j = 0; j < pca->count; j++)
        out[j] = values[pca->count == pca->all_count ? j : column_of(pca, j)];
    double mean = center_extent(out, pca->count).mean, squares = 0;
    for (size_t j = 0; j < pca->count; j++) {
        out[j] = isnan(out[j]) ? 0 : out[j] - mean;
        squares += out[j] * out[j];
    }
    return squares;
}

static double *gram_of(SamplePca *pca, const Matrix *matrix)
{
    size_t n = pca->count;
    double *gram = NEW(double, (n * n)), *block = NEW(double, (BLOCK_ROWS * n));
    double *keys = NEW(double, matrix->rows);
    pca->rows = size_min(matrix->rows, (size_t)(MOST_PRODUCTS / (double)(n * n)));
    for (size_t row = 0; pca->rows < matrix->rows && row < matrix->rows; row++)
        keys[row] = -center_row(pca, matrix, row, block);
    Ranked *rows = order_of(keys, matrix->rows);
    for (size_t first = 0; first < pca->rows; first += BLOCK_ROWS) {
        size_t count = size_min(BLOCK_ROWS, pca->rows - first);
        for (size_t i = 0; i < count; i++)
            center_row(pca, matrix, rows[first + i].index, block + i * n);
        pca_add_rows(gram, n, block, count);
    }
    free(block);
    free(keys);
    free(rows);
    return gram;
}

static double squared_distance(const double *gram, size_t n, size_t i, size_t j)
{
    return gram[i * n + i] + gram[j * n + j] - 2 * gram[size_max(i, j) * n + size_min(i, j)];
}

static void find_outliers(SamplePca *pca, const double *gram)
{
    size_t n = pca->count;
    double *nearest = NEW(double, n), *copy = NEW(double, n);
    for (size_t i = 0; i < n; i++) {
        double least = INFINITY;
        for (size_t j = 0; j < n; j++)
            least = j == i ? least : fmin(least, squared_distance(gram, n, i, j));
        copy[i] = nearest[i] = sqrt(fmax(least, 0));
    }
    double median = order_median(copy, n);
    for (size_t i = 0; i < n; i++)
        copy[i] = fabs(nearest[i] - median);
    double limit = fmax(FAR_RATIO * median, median + FAR_DEVIATIONS * order_median(copy, n));
    for (size_t i = 0; i < n && median > 0; i++)
        pca->samples[i].farness = nearest[i] > limit ? nearest[i] / median : 0;
    free(nearest);
    free(copy);
}

/* By the mean squared distance to the other samples of each group. That counts only where the
 * groups are otherwise distinct. */
static void find_misplaced(SamplePca *pca, const double *gram, const SampleColumn *by)
{
    size_t n = pca->count, groups = by->groups.names.count, nearer_another = 0;
    for (size_t i = 0; i < n; i++) {
        double sums[FIGURE_MOST_GROUPS] = {}, sizes[FIGURE_MOST_GROUPS] = {};
        size_t own = NOT_FOUND;
        for (size_t j = 0; j < n; j++) {
            size_t index = pca->samples[j].sheet_index;
            size_t group = index == NOT_FOUND ? NOT_FOUND : by->groups.of[index];
            if (j == i) {
                own = group;
            } else if (group != NOT_FOUND && pca->samples[j].farness == 0) {
                sums[group] += squared_distance(gram, n, i, j);
                sizes[group]++;
            }
        }
        if (own == NOT_FOUND || sizes[own] < 2)
            continue;
        size_t best = own;
        for (size_t group = 0; group < groups; group++)
            best = sizes[group] > 1 && sums[group] / sizes[group] < sums[best] / sizes[best] ? group
                                                                                             : best;
        nearer_another += best != own;
        if (sums[own] / sizes[own] > MISPLACED_RATIO * MISPLACED_RATIO * sums[best] / sizes[best])
            pca->samples[i].among = names_at(&by->groups.names, best);
    }
    for (size_t i = 0; nearer_another > size_min(n / 5, MOST_ODD) && i < n; i++)
        pca->samples[i].among = nullptr;
}

static const SamplePca *pca_of(Analysis *analysis)
{
    if (analysis->pca)
        return analysis->pca;
    bool is_of_genes = analysis->sources.matrix;
    const Matrix *matrix = is_of_genes ? analysis_matrix(analysis) : analysis_scores(analysis);
    const SampleColumn *by = analysis_sheet(analysis) ? analysis_by(analysis) : nullptr;
    size_t n = size_min(matrix->columns, MOST_SAMPLES);
    KEEP(analysis, pca) = (SamplePca){arena_new(&analysis->arena, n * sizeof(PlacedSample)), n,
                                      matrix->columns, .is_of_genes = is_of_genes};
    SamplePca *pca = analysis->pca;
    double *gram = gram_of(pca, matrix), *scores[2] = {NEW(double, n), NEW(double, n)};
    pca_scores(gram, n, scores, pca->shares);
    for (size_t j = 0; j < n; j++) {
        Text name = matrix->samples.texts[column_of(pca, j)];
        pca->samples[j] = (PlacedSample){text_keep(name, &analysis->arena),
                                         names_find(&analysis->samples, name),
                                         {scores[0][j], scores[1][j]}};
    }
    if (n >= FEWEST_SAMPLES && n == pca->all_count) {
        find_outliers(pca, gram);
        if (by && !by->numbers && figure_can_show(by))
            find_misplaced(pca, gram, by);
    }
    free(gram);
    free(scores[0]);
    free(scores[1]);
    return pca;
}

static bool is_odd(const PlacedSample *sample)
{
    return sample->farness > 0 || sample->among;
}

size_t figure_describe_odd_samples(Buffer *out, Analysis *analysis)
{
    const SamplePca *pca = pca_of(analysis);
    size_t count = 0;
    for (const PlacedSample *at = pca->samples; at < pca->samples + pca->count; at++) {
        if (!is_odd(at) || ++count > MOST_ODD)
            continue;
        if (at->farness > 0)
            buffer_printf(
                out, "%s is %.1f times as far from its nearest neighbour as most samples are. ",
                at->name, at->farness);
        else
            buffer_printf(out, "%s is more like %s than like its own group. ", at->name, at->among);
    }
    if (count > MOST_ODD)
        buffer_printf(out, "So are %zu more. ", count - MOST_ODD);
    return count;
}

/* The sheet's first column with a few groups, for want of --by. Its name is nullptr if there is
 * none.
 */
static SampleColumn first_factor(const SampleSheet *sheet)
{
    for (size_t i = 0; sheet && i < sheet->table.layout.width; i++) {
        if (i == sheet->name_column)
            continue;
        SampleColumn column = {sheet->table.layout.names[i], samples_groups(sheet, i)};
        size_t groups = column.groups.names.count;
        if (groups > 1 && groups <= COLOR_GROUPS && groups < sheet->samples->count)
            return column;
        analysis_free_column(&column);
    }
    return (SampleColumn){};
}

static void draw_samples(const Plot *plot, const SamplePca *pca, const SampleColumn *by)
{
    Point *points = NEW(Point, pca->count);
    Label *labels = NEW(Label, pca->count);
    size_t count = 0;
    for (size_t j = 0; j < pca->count; j++) {
        const PlacedSample *sample = &pca->samples[j];
        Color color = !by ? COLOR_BLUE
                      : sample->sheet_index == NOT_FOUND
                          ? COLOR_RULE
                          : figure_sample_color(by, sample->sheet_index);
        points[j] = plot_point(plot, sample->scores.x, sample->scores.y);
        svg_marker(plot->svg, points[j],
                   (Marker){SHAPE_CIRCLE,
                            pca->count > 300  ? 2
                            : pca->count > 60 ? 3
                                              : 4.5,
                            {color, .opacity = 0.8}},
                   pca->count <= 400 ? sample->name : nullptr);
    }
    for (int odd = 1; odd >= (pca->count > MOST_NAMED); odd--)
        for (size_t j = 0; j < pca->count && count < MOST_NAMED; j++) {
            if (is_odd(&pca->samples[j]) != odd)
                continue;
            labels[count++] = (Label){points[j], pca->samples[j].name};
            if (odd)
                svg_marker(plot->svg, points[j],
                           (Marker){SHAPE_CIRCLE, 7, {.stroke = COLOR_INK, .width = 1.4}}, nullptr);
        }
    labels_draw(plot, labels, count, points, pca->count);
    free(points);
    free(labels);
}

void figure_samples(Buffer *out, Analysis *analysis, FigureOptions options)
{
    const SamplePca *pca = pca_of(analysis);
    SampleColumn guessed = analysis_by(analysis) ? (SampleColumn){} : first_factor(analysis->sheet);
    const SampleColumn *by = guessed.name ? &guessed : analysis->by;
    by = by && figure_can_show(by) ? by : nullptr;
    Buffer note = {}, titles[2] = {};
    if (pca->count < pca->all_count)
        buffer_printf(&note, "%zu of ", pca->count);
    buffer_printf(&note, "%zu samples, by %zu %s%s%s. ", pca->all_count, pca->rows,
                  pca->is_of_genes ? "genes" : "sets' scores", by ? ", coloured by " : "",
                  by ? by->name : "");
    figure_describe_odd_samples(&note, analysis);
    Axis axes[2] = {};
    for (size_t k = 0; k < 2; k++) {
        buffer_printf(&titles[k], "PC%zu (%.*f%% of the variance)", k + 1, pca->shares[k] < 0.1,
                      100 * pca->shares[k]);
        axes[k].title = buffer_string(&titles[k]);
        for (size_t j = 0; j < pca->count; j++)
            axis_include(&axes[k], k ? pca->samples[j].scores.y : pca->samples[j].scores.x);
    }
    Canvas canvas =
        canvas_open(figure_width(options, FIGURE_WIDTH), figure_title(options, "The samples"));
    canvas_note(&canvas, buffer_string(&note));
    figure_key_groups(&canvas, by, SHAPE_CIRCLE);
    Plot plot = plot_open(&canvas, axes[0], axes[1], 0.65 * canvas.width, 0);
    draw_samples(&plot, pca, by);
    if (by && by->numbers) {
        canvas.y += 8;
        figure_key_numbers(&canvas, by, plot.box.left);
        canvas.y += COLOR_BAR_DEPTH;
    }
    canvas_finish(&canvas, out);
    if (guessed.name)
        analysis_free_column(&guessed);
    buffer_free(&note);
    buffer_free(&titles[0]);
    buffer_free(&titles[1]);
}

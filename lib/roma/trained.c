#include "roma/trained.h"

#include "base/limits.h"
#include "io/table.h"

#include <math.h>

enum { SET, GENE, COUNT, MEAN, SD, ACTIVITY, LEVEL, COLUMNS };
enum { MEAN_DIGITS = 10, FACTOR_DIGITS = 8, SD_DIGITS = 3 };

static const char *const NAMES[COLUMNS] = {"set", "gene", "n", "mean", "sd", "activity", "level"};

typedef struct {
    const Pool *pool;
    KeptSets kept;
    const ScoreDetails *details;
    size_t means;
} FitPrinting;

static void add_rows(Buffer *out, size_t row, const void *context)
{
    const FitPrinting *printing = context;
    const Pool *pool = printing->pool;
    if (row < printing->means) {
        uint32_t gene = pool->members[row];
        buffer_add(out, "NA");
        buffer_cell(out, names_at(&pool->ids, gene));
        buffer_cell_count(out, pool->size);
        buffer_cell_number(out, pool->as_is ? 0 : pool->means[gene], MEAN_DIGITS);
        buffer_cell_number(out, pool->as_is ? NAN : pool->unit * sqrt(pool->variances[gene]),
                           SD_DIGITS);
        buffer_add(out, "\tNA\tNA\n");
        return;
    }
    const GeneSet *set = printing->kept.sets[row - printing->means];
    const ScoreDetails *details = &printing->details[row - printing->means];
    for (size_t i = 0; i < set->size; i++) {
        buffer_add(out, set->name);
        buffer_cell(out, names_at(&pool->ids, set->genes[i]));
        buffer_cell_count(out, set->size);
        buffer_add(out, "\tNA\tNA");
        buffer_cell_number(out, details->activity ? details->activity[i] : NAN, FACTOR_DIGITS);
        buffer_cell_number(out, details->level[i], FACTOR_DIGITS);
        buffer_add_char(out, '\n');
    }
}

void trained_write(const Pool *pool, KeptSets kept, const ScoreDetails *details, Part part,
                   Output *output)
{
    FitPrinting printing = {pool, kept, details, part.shard.number <= 1 ? pool->size : 0};
    part_write(part, output, "set\tgene\tn\tmean\tsd\tactivity\tlevel\n",
               printing.means + kept.count, add_rows, &printing);
    output_close(output);
}

typedef struct {
    Table table;
    size_t columns[COLUMNS];
    double *numbers[COLUMNS];
    Universe universe;
    Names members, missed; /* distinct */
} FitReader;

static Text cell_of(const FitReader *reader, size_t row, size_t column)
{
    return table_cell(&reader->table, row, reader->columns[column]);
}

/* The end of the rows of the means, or of one set, that start at `first`. */
static size_t end_of_run(const FitReader *reader, size_t first)
{
    double *const *numbers = reader->numbers;
    size_t end = first;
    while (end < reader->table.count && isfinite(numbers[first ? LEVEL : MEAN][end]) &&
           text_equals(cell_of(reader, end, SET), cell_of(reader, first, SET)))
        end++;
    if (end == first || numbers[COUNT][first] != (double)(end - first))
        fail_at(table_place(&reader->table, first, NOT_FOUND),
                "the fit's rows from here on are incomplete or out of order; give the file as "
                "pc1-score --save-fit wrote it");
    return end;
}

/* A centred matrix with a fit to one that was not, or the reverse, would give scores without any
 * meaning. The genes' offsets then spread as widely as their means, and far more than their sds. */
static void check_scale(const FitReader *reader, const Pool *pool, const double *means,
                        double variance)
{
    enum { NEW_MEAN, OLD_MEAN, OFFSET, KINDS };
    double sums[KINDS] = {}, spreads[KINDS] = {}, count = (double)pool->size;
    for (size_t i = 0; i < pool->size; i++) {
        double now = pool->means[pool->members[i]], then = means[pool->members[i]];
        const double values[KINDS] = {now, then, now - then};
        for (size_t k = 0; k < KINDS; k++) {
            sums[k] += values[k] / count;
            spreads[k] += values[k] * values[k] / count;
        }
    }
    for (size_t k = 0; k < KINDS; k++)
        spreads[k] -= sums[k] * sums[k];
    if (spreads[OFFSET] > 0.7 * fmax(spreads[NEW_MEAN], spreads[OLD_MEAN]) &&
        spreads[OFFSET] > variance * (1 + 4 / (double)pool->samples.count) &&
        fmin(spreads[NEW_MEAN], spreads[OLD_MEAN]) < 0.1 * spreads[OFFSET])
        fail("%s: its genes' means are unlike those of %s, as if only one had been centred or "
             "logged; prepare both matrices alike",
             pool->file, reader->table.layout.file);
}

static size_t read_means(const FitReader *reader, Matrix *matrix, Pool *pool)
{
    size_t end = end_of_run(reader, 0);
    double *means = NEW(double, matrix->rows), variance = 0;
    for (size_t i = 0; i < matrix->rows; i++)
        means[i] = NAN;
    for (size_t row = 0; row < end; row++) {
        size_t gene = match_find(&reader->universe, cell_of(reader, row, GENE));
        variance += pow(reader->numbers[SD][row], 2) / (double)end;
        if (gene != NOT_FOUND)
            means[gene] = reader->numbers[MEAN][row];
    }
    *pool = pool_center_on(matrix, means);
    check_scale(reader, pool, means, variance);
    free(means);
    return end;
}

/* The level's weights sum to 1, and a member's share of the activity goes with its factor squared.
 */
static void read_set(FitReader *reader, size_t first, size_t end, Trained *trained)
{
    Collection *sets = &trained->sets;
    Arena *arena = sets->arenas;
    table_add_id(&sets->names, cell_of(reader, first, SET),
                 table_place(&reader->table, first, reader->columns[SET]));
    GeneSet set = {names_at(&sets->names, sets->count), "",
                   .genes = arena_new(arena, (end - first) * sizeof(uint32_t))};
    ScoreDetails details = {.activity = arena_new(arena, (end - first) * sizeof(double)),
                            arena_new(arena, (end - first) * sizeof(double))};
    double level = 0, squares = 0, all_squares = 0;
    for (size_t row = first; row < end; row++) {
        Text id = cell_of(reader, row, GENE);
        size_t gene = match_find(&reader->universe, id);
        all_squares += pow(reader->numbers[ACTIVITY][row], 2);
        names_add(&reader->members, id);
        if (gene == NOT_FOUND || !trained->pool.varies[gene]) {
            names_add(&reader->missed, id);
            continue;
        }
        squares += pow(details.activity[set.size] = reader->numbers[ACTIVITY][row], 2);
        level += fabs(details.level[set.size] = reader->numbers[LEVEL][row]);
        set.genes[set.size++] = (uint32_t)gene;
    }
    if (level < 0.5 || squares < 0.5 * all_squares)
        set.dropped = "missing-genes";
    for (size_t i = 0; set.size < end - first && !set.dropped && i < set.size; i++) {
        details.activity[i] *= all_squares / squares;
        details.level[i] /= level;
    }
    trained->details[sets->count] = details;
    trained->missing[sets->count] = end - first - set.size;
    sets->sets[sets->count++] = set;
}

static void check_missing(const FitReader *reader, double most_missing)
{
    if ((double)reader->missed.count <= most_missing * (double)reader->members.count)
        return;
    Buffer cause = {};
    match_explain(&cause, &reader->universe, reader->table.layout.file, &reader->missed);
    fail("%s lacks %zu of the %zu genes of the fitted sets, more than --max-missing %g allows: %s",
         reader->universe.file, reader->missed.count, reader->members.count, most_missing,
         buffer_string(&cause));
}

Trained trained_read(const char *path, Matrix *matrix, bool ignore_case, double most_missing)
{
    FitReader reader = {table_read(path),
                        .universe = {matrix->file, &matrix->ids, &matrix->samples}};
    const Table *table = &reader.table;
    if (ignore_case)
        match_ignore_case(&reader.universe);
    for (size_t c = 0; c < COLUMNS; c++)
        reader.columns[c] = layout_require(&table->layout, text_of(NAMES[c]),
                                           "give a file from pc1-score --save-fit");
    for (size_t c = COUNT; c < COLUMNS; c++)
        reader.numbers[c] = table_numbers(table, reader.columns[c]);
    if (table->count == 0)
        fail("%s has no rows; give a file from pc1-score --save-fit", table->layout.file);

    Trained trained = {.sets = {input_name_of(path), NEW(GeneSet, table->count),
                                .genes = &matrix->ids, .arenas = NEW(Arena, 1), 1},
                       NEW(ScoreDetails, table->count),
                       NEW(size_t, table->count)};
    for (size_t row = read_means(&reader, matrix, &trained.pool), end; row < table->count;
         row = end)
        read_set(&reader, row, end = end_of_run(&reader, row), &trained);
    check_missing(&reader, most_missing);
    trained.genes = reader.members.count;
    trained.missing_genes = reader.missed.count;

    for (size_t c = COUNT; c < COLUMNS; c++)
        free(reader.numbers[c]);
    names_free(&reader.members);
    names_free(&reader.missed);
    match_free(&reader.universe);
    table_free(&reader.table);
    return trained;
}

void trained_free(Trained *trained)
{
    pool_free(&trained->pool);
    collection_free(&trained->sets);
    free(trained->details);
    free(trained->missing);
}

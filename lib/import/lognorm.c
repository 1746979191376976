#include "import/lognorm.h"

#include <math.h>

enum { ENTRIES_WORTH_THREADS = 30000 };

bool lognorm_is_mitochondrial(Text gene)
{
    return text_is_any_case((Text){gene.start, size_min(gene.length, 3)}, "MT-");
}

typedef struct {
    size_t genes;
    double total, mito;
} Cell;

static Cell *measure_cells(const Sparse *counts, const bool *genes)
{
    Cell *cells = NEW(Cell, counts->columns);
    for (size_t row = 0; row < counts->rows; row++) {
        bool is_mito = lognorm_is_mitochondrial(counts->row_ids[row]);
        for (size_t at = counts->starts[row];
             (!genes || genes[row]) && at < counts->starts[row + 1]; at++) {
            Cell *cell = &cells[counts->indexes[at]];
            cell->genes += counts->values[at] > 0;
            cell->total += counts->values[at];
            cell->mito += is_mito ? counts->values[at] : 0;
        }
    }
    return cells;
}

static size_t filter_genes(const Sparse *counts, const bool *cells, size_t min_cells, bool *genes)
{
    size_t dropped = 0;
    for (size_t row = 0; row < counts->rows; row++) {
        size_t found = 0;
        for (size_t at = counts->starts[row]; found < min_cells && at < counts->starts[row + 1];
             at++)
            found += cells[counts->indexes[at]] && counts->values[at] > 0;
        dropped += genes[row] && found < min_cells;
        genes[row] &= found >= min_cells;
    }
    return dropped;
}

CellsDropped lognorm_filter(Sparse *counts, bool *genes, CellRules rules)
{
    CellsDropped dropped = {0};
    bool *keep = NEW(bool, counts->columns);
    Cell *cells = measure_cells(counts, genes);
    for (size_t j = 0; j < counts->columns; j++) {
        if (cells[j].genes < rules.min_genes)
            dropped.few_genes++;
        else if (100 * cells[j].mito > rules.max_mito * cells[j].total)
            dropped.much_mito++;
        else
            keep[j] = true;
    }
    free(cells);
    dropped.genes = filter_genes(counts, keep, rules.min_cells, genes);
    cells = measure_cells(counts, genes);
    for (size_t j = 0; j < counts->columns; j++) {
        dropped.empty += keep[j] && cells[j].genes == 0;
        keep[j] &= cells[j].genes > 0;
    }
    sparse_keep(counts, genes, keep);
    free(cells);
    free(keep);
    return dropped;
}

double *lognorm_apply(Sparse *counts, double common_total)
{
    size_t entries = counts->starts[counts->rows];
    double *totals = NEW(double, counts->columns), *of_one = NEW(double, counts->columns);
    for (size_t at = 0; at < entries; at++)
        totals[counts->indexes[at]] += counts->values[at];
    /* Most counts are 1. */
    for (size_t j = 0; j < counts->columns; j++)
        of_one[j] = log1p(1 / totals[j] * common_total);
#pragma omp parallel for if (entries > ENTRIES_WORTH_THREADS)
    for (size_t at = 0; at < entries; at++) {
        double count = counts->values[at];
        size_t j = counts->indexes[at];
        counts->values[at] = count == 1 ? of_one[j] : log1p(count / totals[j] * common_total);
    }
    free(of_one);
    return totals;
}

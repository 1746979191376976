#include "io/hits.h"

#include <math.h>

/* "q" or "q_L1", for the letter q. */
static bool is_family(const char *name, const char *letter)
{
    return strncasecmp(name, letter, 1) == 0 && (name[1] == '\0' || name[1] == '_');
}

static Columns find_family(const Layout *layout, const char *letter)
{
    Columns found = {NEW(size_t, layout->width), 0};
    for (size_t i = 0; i < layout->width; i++)
        if (is_family(layout->names[i], letter))
            found.columns[found.count++] = i;
    return found;
}

/* Adjustment makes ties, so a q is ranked by the p that it came from. */
static size_t raw_column(const Layout *layout, size_t column)
{
    if (!is_family(layout->names[column], "q"))
        return column;
    char *name = text_copy(text_of(layout->names[column]));
    name[0] = 'p';
    size_t found = layout_find(layout, text_of(name));
    free(name);
    return found == NOT_FOUND ? column : found;
}

/* Each row's least value in these columns, or infinity. */
static double *least_of(const Table *table, Columns columns, bool raw)
{
    double *least = NEW(double, table->count);
    for (size_t row = 0; row < table->count; row++)
        least[row] = INFINITY;
    for (const size_t *c = columns.columns; c < columns.columns + columns.count; c++) {
        double *values = table_probabilities(table, raw ? raw_column(&table->layout, *c) : *c);
        for (size_t row = 0; row < table->count; row++)
            least[row] = fmin(least[row], values[row]);
        free(values);
    }
    return least;
}

static int compare_hits(const void *first, const void *second)
{
    const Hit *a = first, *b = second;
    if (a->p != b->p)
        return a->p < b->p ? -1 : 1;
    if (a->z != b->z)
        return a->z > b->z ? -1 : 1;
    int order = memcmp(a->name.start, b->name.start, size_min(a->name.length, b->name.length));
    return order ? order : (a->name.length > b->name.length) - (a->name.length < b->name.length);
}

static bool has_pattern(Text cell)
{
    return cell.length && !text_is(cell, "NS") && !text_is(cell, "NA");
}

Hits hits_find(const Table *table, const char *list, double alpha, Buffer *rule)
{
    const Layout *layout = &table->layout;
    size_t pattern = list ? NOT_FOUND : layout_find(layout, text_of("pattern"));
    size_t set = layout_find(layout, text_of("set")), z = layout_find(layout, text_of("z_L1"));
    Columns columns = list ? table_columns(table, list, "--columns")
                           : find_family(layout, pattern == NOT_FOUND ? "q" : "p");
    if (columns.count == 0 && pattern == NOT_FOUND)
        layout_require(layout, text_of("q"), "run bh-adjust first, or give --columns");
    for (size_t i = 0; pattern == NOT_FOUND && i < columns.count; i++)
        buffer_printf(rule, "%s%s", i ? " or " : "", layout->names[columns.columns[i]]);
    buffer_printf(rule, pattern == NOT_FOUND ? " < %g" : "a pattern", alpha);

    double *levels = least_of(table, columns, false), *p = least_of(table, columns, true);
    double *scores = z == NOT_FOUND ? NEW(double, table->count) : table_numbers(table, z);
    Hits found = {NEW(Hit, table->count), 0};
    for (size_t row = 0; row < table->count; row++)
        if (pattern == NOT_FOUND ? levels[row] < alpha
                                 : has_pattern(table_cell(table, row, pattern)))
            found.hits[found.count++] =
                (Hit){row, table_cell(table, row, set == NOT_FOUND ? 0 : set), p[row],
                      fmax(scores[row], -INFINITY)};
    qsort(found.hits, found.count, sizeof *found.hits, compare_hits);
    free(columns.columns);
    free(levels);
    free(p);
    free(scores);
    return found;
}

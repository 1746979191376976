#include "import/pairs.h"

#include "base/number.h"
#include "io/table.h"

#include <math.h>

/* NOT_FOUND where the table has none. */
typedef struct {
    size_t set, gene, weight, stimulation, inhibition, description;
} PairColumns;

/* The symbols come first, since OmniPath's source and target are protein accessions. */
static const char *const SETS[] = {
    "source_genesymbol", "set",  "gs_name", "geneset",   "gene_set", "tf",
    "pathway",           "term", "source",  "regulator", NULL};
static const char *const GENES[] = {"target_genesymbol", "gene",   "target",  "gene_symbol",
                                    "genesymbol",        "symbol", "gene_id", NULL};
static const char *const WEIGHTS[] = {"weight", "mor", "sign", NULL};
static const char *const DESCRIPTIONS[] = {"description", "gs_description", NULL};

static bool first_line_is_data(const Table *table)
{
    double value = 0;
    if (table->layout.width > 2 && number_parse(text_of(table->layout.names[2]), &value))
        return true;
    for (size_t row = 0; row < table->count; row++)
        if (text_is(table_cell(table, row, 0), table->layout.names[0]) ||
            text_is(table_cell(table, row, 1), table->layout.names[1]))
            return true;
    return false;
}

static PairColumns given_columns(const Table *table, const char *list)
{
    size_t columns[3] = {NOT_FOUND, NOT_FOUND, NOT_FOUND};
    Text rest = text_of(list), name;
    if (text_count(rest, ',') < 1 || text_count(rest, ',') > 2)
        fail_usage("--columns '%.60s' is not SET,GENE or SET,GENE,WEIGHT; name two or three", list);
    for (size_t i = 0; text_split(&rest, ',', &name); i++)
        columns[i] = table_choose(table, name, "--columns");
    return (PairColumns){columns[0], columns[1], columns[2], NOT_FOUND, NOT_FOUND};
}

static PairColumns usual_columns(const Table *table, bool has_header)
{
    const Layout *layout = &table->layout;
    if (!has_header && layout->width <= 3)
        return (PairColumns){0, 1, layout->width == 3 ? 2 : NOT_FOUND, NOT_FOUND, NOT_FOUND};
    PairColumns found = {table_find_any(table, SETS), table_find_any(table, GENES),
                         table_find_any(table, WEIGHTS),
                         layout_find(layout, text_of("is_stimulation")),
                         layout_find(layout, text_of("is_inhibition"))};
    if (layout->width == 2 && (found.set == NOT_FOUND) != (found.gene == NOT_FOUND)) {
        found.set = found.set == NOT_FOUND ? 1 - found.gene : found.set;
        found.gene = 1 - found.set;
    }
    if (found.set == NOT_FOUND || found.gene == NOT_FOUND)
        layout_require(layout, text_of(found.set == NOT_FOUND ? "set" : "gene"),
                       "name or number the columns with --columns SET,GENE[,WEIGHT]");
    return found;
}

static bool is_true(Text cell)
{
    return text_is(cell, "1") || text_is_any_case(cell, "true");
}

static double weight_at(const Table *table, size_t row, const PairColumns *columns)
{
    if (columns->weight == NOT_FOUND) {
        if (columns->stimulation == NOT_FOUND || columns->inhibition == NOT_FOUND)
            return NAN;
        bool inhibits = is_true(table_cell(table, row, columns->inhibition));
        return inhibits && !is_true(table_cell(table, row, columns->stimulation)) ? -1 : 1;
    }
    double weight = 0;
    Text cell = table_cell(table, row, columns->weight);
    if (!number_parse(cell, &weight) || isinf(weight))
        fail_at(table_place(table, row, columns->weight),
                "'%.*s' is not a weight; write a number, or leave weights out with --columns "
                "SET,GENE",
                TEXT_SHOWN(cell));
    return weight;
}

static void describe(const Table *table, const PairColumns *columns, size_t unnamed, Buffer *out)
{
    char *const *names = table->layout.names;
    buffer_printf(out, "%zu row%s in, as sets from %.60s, genes from %.60s and ", table->count,
                  plural(table->count), names[columns->set], names[columns->gene]);
    if (columns->weight != NOT_FOUND)
        buffer_printf(out, "weights from %.60s", names[columns->weight]);
    else if (columns->stimulation != NOT_FOUND && columns->inhibition != NOT_FOUND)
        buffer_add(out, "signs from is_stimulation and is_inhibition");
    else
        buffer_add(out, "no weights");
    if (unnamed)
        buffer_printf(out, "; dropped %zu without a set or a gene", unnamed);
}

Collection pairs_read(const char *path, const char *columns, WeightRule rule, Buffer *summary)
{
    Table table = table_read(path);
    if (table.layout.width < 2)
        fail("%s: only one column; give a table with a set and a gene on each row",
             table.layout.file);
    bool has_header = table.layout.header_line != 0;
    if (has_header && table_find_any(&table, SETS) == NOT_FOUND &&
        table_find_any(&table, GENES) == NOT_FOUND && first_line_is_data(&table)) {
        table_header_to_row(&table);
        has_header = false;
    }
    PairColumns at = columns ? given_columns(&table, columns) : usual_columns(&table, has_header);
    at.description = table_find_any(&table, DESCRIPTIONS);

    SetBuilder builder = builder_start(table.layout.file);
    size_t unnamed = 0;
    for (size_t row = 0; row < table.count; row++) {
        Text name = table_cell(&table, row, at.set), gene = table_cell(&table, row, at.gene);
        if (cells_name_is_missing(name) || cells_name_is_missing(gene)) {
            unnamed++;
            continue;
        }
        size_t set = names_find(&builder.collection.names, name);
        if (set == NOT_FOUND)
            set =
                builder_set(&builder, name,
                            at.description == NOT_FOUND ? text_of("")
                                                        : table_cell(&table, row, at.description));
        builder_add(&builder, set, builder_gene(&builder, gene), weight_at(&table, row, &at));
    }
    Collection collection = builder_finish(&builder, rule, "keep one, or give --duplicates");
    describe(&table, &at, unnamed, summary);
    if (builder.repeated)
        buffer_printf(summary, "; merged %zu repeated", builder.repeated);
    if (builder.cancelled)
        buffer_printf(summary, "; dropped %zu of weight 0", builder.cancelled);
    table_free(&table);
    return collection;
}

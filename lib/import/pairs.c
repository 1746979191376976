#include "import/pairs.h"

#include "base/number.h"
#include "import/builder.h"
#include "io/table.h"

#include <math.h>

/* NOT_FOUND where the table has none. */
typedef struct {
    size_t set, gene, weight, stimulation, inhibition, description;
} PairColumns;

/* The symbols come first, since OmniPath's source and target are protein accessions. */
static const char *const SETS[] = {
    "source_genesymbol", "set",  "gs_name", "geneset",   "gene_set", "tf",
    "pathway",           "term", "source",  "regulator", nullptr};
static const char *const GENES[] = {"target_genesymbol", "gene",   "target",  "gene_symbol",
                                    "genesymbol",        "symbol", "gene_id", nullptr};
static const char *const WEIGHTS[] = {"weight", "mor", "sign", nullptr};
static const char *const DESCRIPTIONS[] = {"description", "gs_description", nullptr};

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

typedef enum { UP, DOWN, NEITHER } SetHalf;

typedef struct {
    size_t halves[NEITHER]; /* each set's number + 1, or 0 */
} SetPair;

static SetHalf split_name(Text name, Text *stem)
{
    size_t cut = name.length;
    while (cut > 0 && !strchr("_-. ", name.start[cut - 1]))
        cut--;
    if (cut < 2)
        return NEITHER;
    *stem = (Text){name.start, cut - 1};
    Text suffix = text_between(name.start + cut, text_end(name));
    if (text_is_any_case(suffix, "UP"))
        return UP;
    return text_is_any_case(suffix, "DN") || text_is_any_case(suffix, "DOWN") ? DOWN : NEITHER;
}

static SetPair *find_pairs(const Collection *sets, Names *stems)
{
    SetPair *pairs = NEW(SetPair, sets->count);
    for (size_t s = 0; s < sets->count; s++) {
        Text stem;
        SetHalf side = split_name(sets->names.texts[s], &stem);
        if (side == NEITHER)
            continue;
        size_t *half = &pairs[names_add(stems, stem)].halves[side];
        if (*half)
            fail("%s: '%.60s' and '%.60s' are the same half of one pair; rename or remove one",
                 sets->file, sets->sets[*half - 1].name, sets->sets[s].name);
        *half = s + 1;
    }
    return pairs;
}

Collection pairs_merge_up_down(const Collection *sets, Buffer *summary)
{
    Names stems = {};
    SetPair *pairs = find_pairs(sets, &stems);
    SetBuilder builder = builder_start(sets->file);
    size_t paired = 0;
    for (size_t s = 0; s < sets->count; s++) {
        const GeneSet *set = &sets->sets[s];
        Text name = sets->names.texts[s], stem;
        SetHalf side = split_name(name, &stem);
        const SetPair *pair = side == NEITHER ? nullptr : &pairs[names_find(&stems, stem)];
        bool merges = pair && pair->halves[UP] && pair->halves[DOWN];
        if (merges && names_find(&sets->names, stem) != NOT_FOUND)
            fail("%s: '%.60s' and its other half would become '%.*s', which is another set; rename "
                 "that one, or leave it out with gmt-filter --exclude",
                 sets->file, set->name, TEXT_SHOWN(stem));
        paired += merges;
        const GeneSet *described = merges ? &sets->sets[pair->halves[UP] - 1] : set;
        size_t at = builder_set(&builder, merges ? stem : name, text_of(described->description));
        for (size_t i = 0; i < set->size; i++) {
            double weight = builder_weight_of(set, i);
            if (merges)
                weight = (side == UP ? 1 : -1) * (isnan(weight) ? 1 : fabs(weight));
            builder_add(&builder, at, builder_gene(&builder, sets->genes->texts[set->genes[i]]),
                        weight);
        }
    }
    if (paired == 0)
        fail("%s: no two sets are named like NAME_UP and NAME_DN; use the file as it is",
             sets->file);
    Collection merged = builder_finish(&builder, WEIGHTS_SUM, "");
    buffer_printf(summary, "%zu sets in: %zu pair%s merged, %zu left unpaired", sets->count,
                  paired / 2, plural(paired / 2), sets->count - paired);
    if (builder.cancelled)
        buffer_printf(summary, "; dropped %zu gene%s listed as both up and down", builder.cancelled,
                      plural(builder.cancelled));
    free(pairs);
    names_free(&stems);
    return merged;
}

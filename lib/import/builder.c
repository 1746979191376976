#include "import/builder.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/table.h"

#include <ctype.h>
#include <math.h>

enum { WEIGHT_DIGITS = 15 };

struct Membership {
    uint32_t set, gene;
    double weight;
};

SetBuilder builder_start(const char *file)
{
    Names *genes = NEW(Names, 1);
    return (SetBuilder){{.file = file,
                         .genes = genes,
                         .own_genes = genes,
                         .arenas = NEW(Arena, 1),
                         .arena_count = 1}};
}

size_t builder_set(SetBuilder *builder, Text name, Text description)
{
    Collection *collection = &builder->collection;
    size_t set = names_add(&collection->names, name);
    if (set == collection->count) {
        RESERVE(collection->sets, builder->set_capacity, set + 1);
        collection->sets[collection->count++] = (GeneSet){
            names_at(&collection->names, set), text_keep(description, collection->arenas)};
    }
    return set;
}

size_t builder_gene(SetBuilder *builder, Text id)
{
    return names_add(builder->collection.own_genes, id);
}

void builder_add(SetBuilder *builder, size_t set, size_t gene, double weight)
{
    if (builder->count == LIMIT_ROWS)
        fail("%s: the sets would hold more members than the limit of %d; build fewer at a time",
             builder->collection.file, LIMIT_ROWS);
    RESERVE(builder->memberships, builder->capacity, builder->count + 1);
    builder->memberships[builder->count++] =
        (struct Membership){(uint32_t)set, (uint32_t)gene, weight};
}

double builder_weight_of(const GeneSet *set, size_t member)
{
    return set->weights && set->weights[member].spelling ? set->weights[member].value : NAN;
}

/* Gives each set its members in the order they were added, repeats included. */
static void distribute(SetBuilder *builder)
{
    Collection *collection = &builder->collection;
    bool *weighted = NEW(bool, collection->count);
    for (size_t i = 0; i < builder->count; i++) {
        const struct Membership *member = &builder->memberships[i];
        collection->sets[member->set].size++;
        weighted[member->set] |= !isnan(member->weight);
    }
    for (size_t s = 0; s < collection->count; s++) {
        GeneSet *set = &collection->sets[s];
        set->genes = arena_new(collection->arenas, set->size * sizeof *set->genes);
        if (weighted[s])
            set->weights = arena_new(collection->arenas, set->size * sizeof *set->weights);
        set->size = 0;
    }
    for (size_t i = 0; i < builder->count; i++) {
        const struct Membership *member = &builder->memberships[i];
        GeneSet *set = &collection->sets[member->set];
        if (set->weights)
            set->weights[set->size] = (Weight){member->weight};
        set->genes[set->size++] = member->gene;
    }
    free(weighted);
}

typedef struct {
    uint32_t position, weights_seen;
} SeenGene;

/* Returns the position of a gene whose weights differ under WEIGHTS_REFUSE, or NOT_FOUND. */
static size_t merge_repeats(GeneSet *set, WeightRule rule, SeenGene *seen)
{
    size_t size = 0;
    for (size_t i = 0; i < set->size; i++) {
        SeenGene *gene = &seen[set->genes[i]];
        double weight = set->weights ? set->weights[i].value : NAN;
        if (gene->position >= size || set->genes[gene->position] != set->genes[i]) {
            *gene = (SeenGene){(uint32_t)size, isnan(weight) ? 0U : 1U};
            if (set->weights)
                set->weights[size] = set->weights[i];
            set->genes[size++] = set->genes[i];
            continue;
        }
        if (!set->weights || isnan(weight))
            continue;
        double *merged = &set->weights[gene->position].value;
        if (gene->weights_seen++ == 0)
            *merged = weight;
        else if (rule == WEIGHTS_SUM)
            *merged += weight;
        else if (rule == WEIGHTS_MEAN)
            *merged += (weight - *merged) / gene->weights_seen;
        else if (rule == WEIGHTS_REFUSE && weight != *merged)
            return gene->position;
    }
    set->size = size;
    return NOT_FOUND;
}

static void spell_weights(GeneSet *set, Arena *arena)
{
    size_t size = 0;
    for (size_t i = 0; i < set->size; i++) {
        char text[NUMBER_BYTES];
        Weight weight = {1, nullptr};
        if (!isnan(set->weights[i].value)) {
            weight.value = set->weights[i].value;
            weight.spelling = text_keep(
                text_between(text, number_format(text, weight.value, WEIGHT_DIGITS)), arena);
        }
        set->genes[size] = set->genes[i];
        set->weights[size] = weight;
        size += weight.value != 0;
    }
    set->size = size;
}

Collection builder_finish(SetBuilder *builder, WeightRule rule, const char *advice)
{
    Collection *collection = &builder->collection;
    distribute(builder);
    free(builder->memberships);
    builder->memberships = nullptr;
    SeenGene *seen = NEW(SeenGene, collection->genes->count);
    for (size_t s = 0; s < collection->count; s++) {
        GeneSet *set = &collection->sets[s];
        size_t added = set->size, clash = merge_repeats(set, rule, seen), distinct = set->size;
        if (clash != NOT_FOUND)
            fail("%s: gene '%.60s' is in set '%.60s' with different weights; %s", collection->file,
                 names_at(collection->genes, set->genes[clash]), set->name, advice);
        if (set->weights)
            spell_weights(set, collection->arenas);
        builder->repeated += added - distinct;
        builder->cancelled += distinct - set->size;
        collection->listed += set->size;
        set->dropped = set->size ? nullptr : "empty";
    }
    collection->found = collection->listed;
    free(seen);
    return *collection;
}

Collection builder_read_members(const char *path)
{
    Table table = table_read(path);
    const char *advice = "give the file from pc1-score --genes";
    size_t set_column = layout_require(&table.layout, text_of("set"), advice);
    size_t gene_column = layout_require(&table.layout, text_of("gene"), advice);
    SetBuilder builder = builder_start(table.layout.file);
    for (size_t row = 0; row < table.count; row++)
        builder_add(&builder,
                    builder_set(&builder, table_cell(&table, row, set_column), text_of("")),
                    builder_gene(&builder, table_cell(&table, row, gene_column)), NAN);
    table_free(&table);
    return builder_finish(&builder, WEIGHTS_FIRST, "");
}

/* Gives each gene its number in `numbers`, and keeps it once in each set. */
static void renumber(Collection *collection, const uint32_t *numbers)
{
    size_t *last_set = NEW(size_t, collection->genes->count);
    for (size_t s = 0; s < collection->count; s++) {
        GeneSet *set = &collection->sets[s];
        size_t kept = 0;
        for (size_t i = 0; i < set->size; i++) {
            uint32_t gene = set->genes[kept] = numbers[set->genes[i]];
            kept += last_set[gene] != s + 1;
            last_set[gene] = s + 1;
        }
        set->size = kept;
        set->weights = nullptr;
    }
    free(last_set);
}

void builder_fold_case(Collection *collection)
{
    Names folded = {};
    Buffer upper = {};
    uint32_t *numbers = NEW(uint32_t, collection->genes->count);
    for (size_t gene = 0; gene < collection->genes->count; gene++) {
        upper.length = 0;
        for (const char *c = names_at(collection->genes, gene); *c; c++)
            buffer_add_char(&upper, (char)toupper((unsigned char)*c));
        numbers[gene] = (uint32_t)names_add(&folded, buffer_text(&upper));
    }
    renumber(collection, numbers);
    names_free(collection->own_genes);
    *collection->own_genes = folded;
    buffer_free(&upper);
    free(numbers);
}

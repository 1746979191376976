#include "sets/membership.h"

#include "format/table.h"

#include <ctype.h>

/* Gives each gene its number in `numbers`, if there are any, and keeps it once in each set. */
static void renumber(Collection *collection, const uint32_t *numbers)
{
    size_t *last_set = NEW(size_t, collection->genes->count);
    for (size_t s = 0; s < collection->count; s++) {
        GeneSet *set = &collection->sets[s];
        size_t kept = 0;
        for (size_t i = 0; i < set->size; i++) {
            uint32_t gene = set->genes[kept] = numbers ? numbers[set->genes[i]] : set->genes[i];
            kept += last_set[gene] != s + 1;
            last_set[gene] = s + 1;
        }
        set->size = kept;
        set->weights = NULL;
    }
    free(last_set);
}

Collection membership_read(const char *path)
{
    Table table = table_read(path);
    const char *advice = "give the file from pc1-score --genes";
    size_t set_column = layout_require(&table.layout, text_of("set"), advice);
    size_t gene_column = layout_require(&table.layout, text_of("gene"), advice);
    Collection collection = {
        .file = input_name_of(path), .arenas = NEW(Arena, 1), .arena_count = 1};
    collection.genes = collection.own_genes = NEW(Names, 1);
    size_t *set_of = NEW(size_t, table.count), *sizes = NEW(size_t, table.count);
    for (size_t row = 0; row < table.count; row++)
        sizes[set_of[row] = names_add(&collection.names, table_cell(&table, row, set_column))]++;
    collection.count = collection.names.count;
    collection.sets = NEW(GeneSet, collection.count);
    for (size_t s = 0; s < collection.count; s++)
        collection.sets[s] =
            (GeneSet){names_at(&collection.names, s), "",
                      .genes = arena_new(collection.arenas, sizes[s] * sizeof(uint32_t))};
    for (size_t row = 0; row < table.count; row++) {
        GeneSet *set = &collection.sets[set_of[row]];
        set->genes[set->size++] =
            (uint32_t)names_add(collection.own_genes, table_cell(&table, row, gene_column));
    }
    renumber(&collection, NULL);
    free(set_of);
    free(sizes);
    table_free(&table);
    return collection;
}

void membership_fold_case(Collection *collection)
{
    Names folded = {0};
    Buffer upper = {0};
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

#include "import/membership.h"

#include "import/builder.h"
#include "io/table.h"

#include <ctype.h>
#include <math.h>

Collection membership_read(const char *path)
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
        set->weights = NULL;
    }
    free(last_set);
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

#include "base/options.h"
#include "import/builder.h"
#include "import/merge.h"
#include "io/gmt.h"
#include "io/guess.h"

enum { FORMAT_AUTO, FORMAT_TABLE, FORMAT_GMT };
enum { SEVERAL_AUTO = SEVERAL_ALL + 1 };

typedef struct {
    RenamingRules rules;
    const char *id, *dropped;
    int duplicates, several, format;
} MapSettings;

static Invocation read_options(MapSettings *settings, int argc, char **argv)
{
    *settings = (MapSettings){.duplicates = MERGE_REFUSE, .several = SEVERAL_AUTO};
    RenamingRules *rules = &settings->rules;
    const Option options[] = {
        {"map", "TABLE",
         "old and new ids, a GTF file or MGI's orthologs; without it, Ensembl versions are "
         "stripped and GENCODE's transcripts get their genes' names",
         .input = &rules->map},
        {"from", "COLUMN", "the map's column of old ids (default: the one that matches best)",
         .text = &rules->from},
        {"to", "COLUMN", "the map's column of new ids (default: the other one, or the symbols)",
         .text = &rules->to},
        {"duplicates", "refuse|sum|mean|max-mean|first", "how rows with the same id are merged",
         .choice = &settings->duplicates},
        {"several", "drop|first|all|auto",
         "for an id with several new names; auto is drop for a table and all for GMT",
         .choice = &settings->several},
        {"keep-unmapped", nullptr, "keep ids that get no new name", .flag = &rules->keep_unmapped},
        COLLECTION_CASE_OPTION(&rules->ignore_case),
        {"id", "COLUMN", "the input's column of ids (default: the first)", .text = &settings->id},
        {"format", "auto|table|gmt", "what the input is", .choice = &settings->format},
        {"dropped", "FILE", "list the ids left out, and why", .output = &settings->dropped},
        {0},
    };
    const Command command = {
        .name = "id-map",
        .purpose =
            "Rename the ids of a table or a GMT file, strip Ensembl versions, and merge rows "
            "that have the same id.",
        .example = "id-map --map ensembl-symbol.tsv --duplicates sum counts.tsv > by-symbol.tsv",
        .options = options,
        .uses = USES_DIGITS | USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (!rules->map && (rules->from || rules->ignore_case))
        fail_usage("--from and --ignore-case apply to a map; add --map TABLE");
    return invocation;
}

/* `usual` is what --several auto stands for. `layout` is nullptr unless the input is a table. */
static Renaming rename_ids(const Names *ids, const char *file, SeveralRule usual,
                           const Layout *layout, const MapSettings *settings)
{
    RenamingRules rules = settings->rules;
    rules.several = settings->several == SEVERAL_AUTO ? usual : (SeveralRule)settings->several;
    rules.layout = layout;
    rules.is_gmt = usual == SEVERAL_ALL;
    return renaming_make(ids, file, rules);
}

static void summarise_rows(size_t rows, const Merge *merge, Renaming *renaming)
{
    message_summary("%zu row%s in, %zu out; %s; %zu merged into others", rows, plural(rows),
                    merge->names->count, buffer_string(&renaming->summary), merge->merged);
}

static void map_sparse(Input *input, const MapSettings *settings, int digits, Output *output,
                       Output *dropped)
{
    if (settings->id)
        fail_usage("--id does not apply to a sparse matrix, whose ids come first; leave it out");
    Matrix sparse = matrix_read_from(input, MATRIX_MAY_REPEAT | MATRIX_MAY_BE_SPARSE);
    Renaming renaming = rename_ids(&sparse.ids, sparse.file, SEVERAL_DROP, nullptr, settings);
    size_t *id_of = NEW(size_t, sparse.rows);
    for (size_t row = 0; row < sparse.rows; row++)
        id_of[row] = names_find(&sparse.ids, sparse.row_ids[row]);
    Merge merge =
        merge_plan(&renaming, id_of, sparse.rows, (MergeRule)settings->duplicates, digits);

    renaming_write_dropped(&renaming, dropped);
    merge_write_sparse(&merge, &sparse, output);
    output_finish(output);
    summarise_rows(sparse.rows, &merge, &renaming);
    merge_free(&merge);
    free(id_of);
    renaming_free(&renaming);
    matrix_free(&sparse);
}

static void map_table(Input *input, const MapSettings *settings, int digits, Output *output,
                      Output *dropped)
{
    Table table = table_read_from(input);
    if (table.layout.width == 1 && !guess_names_ids(text_of(table.layout.names[0])))
        table_header_to_row(&table);
    size_t column = settings->id ? table_choose(&table, text_of(settings->id), "--id") : 0;
    Names ids = {};
    size_t *id_of = NEW(size_t, table.count), unnamed = 0;
    for (size_t row = 0; row < table.count; row++) {
        Text id = table_cell(&table, row, column);
        unnamed += id.length == 0;
        id_of[row] = id.length ? names_add(&ids, id) : NOT_FOUND;
    }
    if (unnamed && unnamed == table.count)
        fail_at(table_place(&table, 0, column), "every id is empty; name their column with --id");
    Renaming renaming = rename_ids(&ids, table.layout.file, SEVERAL_DROP, &table.layout, settings);
    Merge merge =
        merge_plan(&renaming, id_of, table.count, (MergeRule)settings->duplicates, digits);

    renaming_write_dropped(&renaming, dropped);
    merge_write_table(&merge, &table, column, output);
    output_finish(output);
    if (unnamed)
        buffer_printf(&renaming.summary, "; %zu without an id dropped", unnamed);
    summarise_rows(table.count, &merge, &renaming);
    merge_free(&merge);
    renaming_free(&renaming);
    free(id_of);
    names_free(&ids);
    table_free(&table);
}

static void map_sets(Input *input, const MapSettings *settings, Output *output, Output *dropped)
{
    static const WeightRule RULES[] = {WEIGHTS_REFUSE, WEIGHTS_SUM, WEIGHTS_MEAN, WEIGHTS_REFUSE,
                                       WEIGHTS_FIRST};
    Collection old = gmt_read_from(input);
    Renaming renaming = rename_ids(old.genes, old.file, SEVERAL_ALL, nullptr, settings);
    SetBuilder builder = builder_start(old.file);
    for (size_t i = 0; i < renaming.names.count; i++)
        builder_gene(&builder, renaming.names.texts[i]);
    for (size_t s = 0; s < old.count; s++) {
        const GeneSet *set = &old.sets[s];
        builder_set(&builder, text_of(set->name), text_of(set->description));
        for (size_t i = 0; i < set->size; i++)
            for (size_t j = 0; j < renaming.of[set->genes[i]].count; j++)
                builder_add(&builder, s, renaming_target(&renaming, set->genes[i], j),
                            builder_weight_of(set, i));
    }
    Collection renamed = builder_finish(&builder, RULES[settings->duplicates],
                                        "choose --duplicates mean, sum or first");

    renaming_write_dropped(&renaming, dropped);
    gmt_write(&renamed, output);
    output_finish(output);
    Buffer sets = {};
    collection_summarise(&renamed, &sets);
    if (builder.cancelled)
        buffer_printf(&renaming.summary, "; %zu dropped as weights cancel", builder.cancelled);
    message_summary("%s; %s", buffer_string(&sets), buffer_string(&renaming.summary));
    buffer_free(&sets);
    collection_free(&renamed);
    renaming_free(&renaming);
    collection_free(&old);
}

int main(int argc, char **argv)
{
    MapSettings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *dropped = output_open(settings.dropped);
    Input *input = input_open(invocation.input);
    if (guess_dialect(input) == DIALECT_SPARSE)
        map_sparse(input, &settings, invocation.digits, output, dropped);
    else if (settings.format == FORMAT_GMT ||
             (settings.format == FORMAT_AUTO && !settings.id && guess_is_gmt(input)))
        map_sets(input, &settings, output, dropped);
    else
        map_table(input, &settings, invocation.digits, output, dropped);
    return EXIT_SUCCESS;
}

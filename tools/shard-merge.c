#include "base/limits.h"
#include "base/options.h"
#include "io/collection.h"

static Invocation read_options(int argc, char **argv)
{
    const Command command = {
        .name = "shard-merge",
        .operands = "[FILE]...",
        .purpose = "Check that these are all the shards of one table from pc1-score or logit-gsa, "
                   "and join them into what a single run writes.",
        .example = "for i in 1 2 3; do\n"
                   "  logit-gsa --sets go.gmt --shard $i/3 ranks.tsv > fits.$i.tsv\n"
                   "done\n"
                   "shard-merge fits.*.tsv | bh-adjust > adjusted.tsv",
        .options = (const Option[]){{}},
        .max_operands = LIMIT_SHARDS,
    };
    return options_parse(&command, argc, argv);
}

static void check_same_table(const PartFile *file, const PartFile *first)
{
    Shard shard = file->part.shard;
    if (shard.count != first->part.shard.count)
        fail("%s is one of %zu shards, and %s one of %zu; give the shards of one run", file->file,
             shard.count, first->file, first->part.shard.count);
    if (file->part.job != first->part.job)
        fail("%s comes from other data, sets, options or another version than %s; run every shard "
             "alike",
             file->file, first->file);
    if (!text_equals(buffer_text(&file->header), buffer_text(&first->header)))
        fail("%s has other columns than %s; merge each kind of table on its own", file->file,
             first->file);
}

/* The files by shard number. */
static PartFile *read_shards(const Invocation *invocation)
{
    PartFile first = part_read(invocation->input);
    size_t count = first.part.shard.count;
    PartFile *files = NEW(PartFile, count);
    files[first.part.shard.number - 1] = first;
    for (size_t i = 1; i < invocation->operand_count; i++) {
        PartFile file = part_read(invocation->operands[i]);
        check_same_table(&file, &first);
        PartFile *place = &files[file.part.shard.number - 1];
        if (place->file)
            fail("shard %zu/%zu is repeated, in %s and %s; give each once", file.part.shard.number,
                 count, place->file, file.file);
        *place = file;
    }
    for (size_t i = 0; i < count; i++)
        if (!files[i].file)
            fail("shard %zu/%zu is missing, as only %zu of the run of %s are given; give them all",
                 i + 1, count, size_max(invocation->operand_count, 1), first.file);
    return files;
}

int main(int argc, char **argv)
{
    Invocation invocation = read_options(argc, argv);
    Output *output = output_open(invocation.output);
    PartFile *files = read_shards(&invocation);
    size_t count = files->part.shard.count, rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += files[i].count;
    /* The single run fails here too, but no shard could tell. */
    if (rows == 0 && !text_is(buffer_text(&files->header), COLLECTION_DROPPED_HEADER))
        fail("%s: no set is left in any shard; --dropped says why", files->file);

    output_write(output, &files->header);
    for (size_t i = 0; i < count; i++) {
        output_write(output, &files[i].rows);
        buffer_free(&files[i].header);
        buffer_free(&files[i].rows);
    }
    output_finish(output);
    message_summary("%zu shard%s in, %zu row%s out", count, plural(count), rows, plural(rows));
    free(files);
    return EXIT_SUCCESS;
}

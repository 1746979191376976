#include "base/options.h"
#include "format/cls.h"
#include "format/match.h"
#include "prepare/import.h"

typedef struct {
    ImportRules rules;
    const char *cls, *sheet;
    int cls_order;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.cls_order = CLS_AGREED};
    const Option options[] = {
        {"transpose", NULL, "the input has samples in rows", .flag = &settings->rules.transposed},
        {"id", "COLUMN", "the column of ids (default: the first)", .text = &settings->rules.id},
        {"drop", "A,B", "leave out these columns", .text = &settings->rules.drop},
        {"sheet", "FILE", "write the samples' labels here, as a sample sheet",
         .output = &settings->sheet},
        {"cls", "FILE", "add the labels of this CLS file to the sheet", .input = &settings->cls},
        {"cls-order", "agreed|number|appearance", "how numbered CLS labels get their names",
         .choice = &settings->cls_order},
        {0},
    };
    const Command command = {
        .name = "mat-import",
        .purpose = "Turn a GCT file, a GEO series matrix, a featureCounts table, or an annotated "
                   "or transposed table into a plain matrix and a sample sheet.",
        .example = "mat-import --cls study.cls --sheet samples.tsv study.gct > expr.tsv",
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (settings->cls && !settings->sheet)
        fail_usage("--cls needs somewhere to put its labels; add --sheet FILE");
    return invocation;
}

static void check_rows(const Imported *imported, const Settings *settings)
{
    if (imported->count == 0 && imported->dialect == DIALECT_GEO) {
        const char *cause = "its table is empty, as for most RNA-seq series; the counts are among "
                            "the series' supplementary files";
        if (!settings->sheet)
            fail("%s: %s, and --sheet writes the samples' labels", imported->file, cause);
        message_warning("%s: %s", imported->file, cause);
    }
    size_t repeats = imported->count - imported->ids.count;
    if (repeats)
        message_warning("%s: %zu row%s an earlier id; merge them with id-map --duplicates",
                        imported->file, repeats, repeats == 1 ? " repeats" : "s repeat");
    match_warn_of_dates(imported->file,
                        settings->rules.transposed ? &imported->columns : &imported->ids);
}

static void summarise(const Imported *imported, const Settings *settings, size_t samples)
{
    size_t rows = settings->rules.transposed ? imported->columns.count : imported->count;
    size_t labels = imported->labels.names.count;
    Buffer text = {0};
    buffer_printf(&text, "%s in; %zu row%s x %zu sample%s out", dialect_name(imported->dialect),
                  rows, plural(rows), samples, plural(samples));
    if (imported->left_out.length) {
        buffer_add(&text, "; columns left out: ");
        buffer_add_text(&text, buffer_text(&imported->left_out));
    }
    if (labels)
        buffer_printf(&text, "; %zu sample label%s %s", labels, plural(labels),
                      settings->sheet ? "written" : "found, which --sheet would write");
    message_summary("%s", buffer_string(&text));
    buffer_free(&text);
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    Output *output = output_open(invocation.output), *sheet = output_open(settings.sheet);
    Imported imported = import_read(input_open(invocation.input), settings.rules);
    const Names *samples = settings.rules.transposed ? &imported.ids : &imported.columns;
    if (settings.cls)
        cls_read(settings.cls, samples->count, (ClsOrder)settings.cls_order, &imported.labels);
    check_rows(&imported, &settings);

    labels_write(&imported.labels, samples, sheet);
    if (settings.rules.transposed)
        import_write_transposed(&imported, output);
    else
        import_write(&imported, output);
    output_finish(output);
    summarise(&imported, &settings, samples->count);
    import_free(&imported);
    return EXIT_SUCCESS;
}

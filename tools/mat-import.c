#include "base/options.h"
#include "import/cls.h"
#include "import/h5assay.h"
#include "import/import.h"
#include "import/pseudobulk.h"
#include "import/tenx.h"
#include "io/match.h"

enum { TO_AUTO, TO_SPARSE, TO_DENSE };

typedef struct {
    ImportRules rules;
    AssayRequest request;
    const char *cls, *sheet, *samples, *sum_by;
    int cls_order, to;
} Settings;

static Invocation read_options(Settings *settings, int argc, char **argv)
{
    *settings = (Settings){.cls_order = CLS_AGREED};
    AssayRequest *request = &settings->request;
    int naming = GENES_SYMBOLS;
    const Option options[] = {
        {"transpose", NULL, "the input has samples in rows", .flag = &settings->rules.transposed},
        {"id", "COLUMN", "the column of ids, in a table (default: the first) or in h5ad's var",
         .text = &settings->rules.id},
        {"drop", "A,B", "leave out these columns", .text = &settings->rules.drop},
        {"sheet", "FILE", "write the samples' labels here, as a sample sheet",
         .output = &settings->sheet},
        {"cls", "FILE", "add the labels of this CLS file to the sheet", .input = &settings->cls,
         .needs = "sheet"},
        {"cls-order", "agreed|number|appearance", "how numbered CLS labels get their names",
         .choice = &settings->cls_order},
        {"genes", "symbols|ids", "what names the genes of 10x and h5ad", .choice = &naming},
        {"layer", "NAME", "read this layer of an h5ad, or this genome of an old 10x HDF5 file",
         .text = &request->layer},
        {"raw", NULL, "read an h5ad's raw matrix", .flag = &request->raw},
        {"sum-by", "A,B", "sum the cells that share these labels, into pseudobulk",
         .text = &settings->sum_by},
        {"samples", "FILE", "a sample sheet with the cells' labels, for --sum-by",
         .input = &settings->samples, .needs = "sum-by"},
        {"to", "auto|sparse|dense", "the form to write; auto is sparse for single cells",
         .choice = &settings->to},
        {0},
    };
    const Command command = {
        .name = "mat-import",
        .operands = "[FILE|DIR]",
        .purpose =
            "Turn 10x or h5ad files, a GCT file, a GEO series matrix, a featureCounts table, "
            "or an annotated or transposed table into a matrix and a sample sheet.",
        .example = "mat-import --cls study.cls --sheet samples.tsv study.gct > expr.tsv\n"
                   "mat-import --layer counts --sheet cells.tsv study.h5ad > counts.sparse",
        .options = options,
        .uses = USES_THREADS,
    };
    Invocation invocation = options_parse(&command, argc, argv);
    if (request->raw && request->layer)
        fail_usage("--raw and --layer each choose the matrix; give one");
    request->naming = (GeneNaming)naming;
    request->id_column = settings->rules.id;
    request->wants_labels = settings->sheet || settings->sum_by;
    return invocation;
}

/* What the input's format offers to choose. */
enum { HAS_COLUMNS = 1, HAS_ID_COLUMN = 2, HAS_SYMBOLS = 4, HAS_LAYERS = 8 };

static void refuse_options(const Settings *settings, unsigned offered, const char *format)
{
    const struct {
        const char *name;
        bool given;
        unsigned needs;
    } options[] = {{"--transpose", settings->rules.transposed, HAS_COLUMNS},
                   {"--drop", settings->rules.drop, HAS_COLUMNS},
                   {"--cls", settings->cls, HAS_COLUMNS},
                   {"--id", settings->rules.id, HAS_ID_COLUMN},
                   {"--genes", settings->request.naming != GENES_SYMBOLS, HAS_SYMBOLS},
                   {"--layer", settings->request.layer, HAS_LAYERS},
                   {"--raw", settings->request.raw, HAS_LAYERS}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && !(offered & options[i].needs))
            fail_usage("%s does not apply to %s; leave it out", options[i].name, format);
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

static void summarise(Text source, size_t rows, size_t samples, Text notes, size_t labels,
                      const Settings *settings)
{
    Buffer text = {0};
    buffer_add_text(&text, source);
    buffer_printf(&text, " in; %zu row%s x %zu sample%s out", rows, plural(rows), samples,
                  plural(samples));
    buffer_add_text(&text, notes);
    if (labels)
        buffer_printf(&text, "; %zu sample label%s %s", labels, plural(labels),
                      settings->sheet ? "written" : "found, which --sheet would write");
    message_summary("%s", buffer_string(&text));
    buffer_free(&text);
}

/* Takes the assay over. */
static void write_assay(Assay assay, const Settings *settings, Output *output, Output *sheet)
{
    if (settings->samples)
        pseudobulk_add_sheet(&assay, settings->samples);
    if (settings->sum_by)
        pseudobulk_sum(&assay, settings->sum_by);
    const Sparse *matrix = &assay.matrix;
    bool dense = settings->to == TO_DENSE || (settings->to == TO_AUTO && settings->sum_by);
    labels_write(&assay.labels, &matrix->samples, sheet);
    (dense ? sparse_write_dense : sparse_write)(matrix, sparse_exact_digits(matrix), output);
    output_finish(output);
    if (!dense)
        buffer_printf(&assay.notes, "; sparse, with %zu entries", matrix->starts[matrix->rows]);
    if (sheet && labels_find(&assay.labels, text_of("sample")) != NOT_FOUND)
        buffer_add(&assay.notes, "; the label 'sample' is written as sample_label");
    summarise(buffer_text(&assay.source), matrix->rows, matrix->columns, buffer_text(&assay.notes),
              assay.labels.names.count, settings);
    assay_free(&assay);
}

static void import_table(Input *input, const Settings *settings, Output *output, Output *sheet)
{
    bool transposed = settings->rules.transposed;
    Imported imported = import_read(input, settings->rules);
    const Names *samples = transposed ? &imported.ids : &imported.columns;
    if (settings->cls)
        cls_read(settings->cls, samples->count, (ClsOrder)settings->cls_order, &imported.labels);
    check_rows(&imported, settings);
    Buffer notes = {0};
    if (imported.left_out.length)
        buffer_printf(&notes, "; columns left out: %s", buffer_string(&imported.left_out));

    if (settings->to == TO_SPARSE || settings->sum_by) {
        Assay assay = {import_sparse(&imported, transposed), imported.labels, .notes = notes};
        buffer_add(&assay.source, dialect_name(imported.dialect));
        imported.labels = (Labels){0};
        write_assay(assay, settings, output, sheet);
    } else {
        labels_write(&imported.labels, samples, sheet);
        (transposed ? import_write_transposed : import_write)(&imported, output);
        output_finish(output);
        summarise(text_of(dialect_name(imported.dialect)),
                  transposed ? imported.columns.count : imported.count, samples->count,
                  buffer_text(&notes), imported.labels.names.count, settings);
        buffer_free(&notes);
    }
    import_free(&imported);
}

static void import_text(Input *input, const Settings *settings, Output *output, Output *sheet)
{
    Lines start = input_peek(input);
    if (start.count && text_starts_with(start.lines[0].text, "%%MatrixMarket"))
        fail("%s: Matrix Market names neither genes nor cells; give the path of matrix.mtx or of "
             "its folder, with features.tsv and barcodes.tsv beside it",
             input_name(input));
    if (sparse_is_next(input)) {
        refuse_options(settings, 0, dialect_name(DIALECT_SPARSE));
        Assay assay = {sparse_read(input, MATRIX_MAY_REPEAT)};
        buffer_add(&assay.source, dialect_name(DIALECT_SPARSE));
        write_assay(assay, settings, output, sheet);
    } else {
        refuse_options(settings, HAS_COLUMNS | HAS_ID_COLUMN, "a table");
        import_table(input, settings, output, sheet);
    }
}

int main(int argc, char **argv)
{
    Settings settings;
    Invocation invocation = read_options(&settings, argc, argv);
    const char *path = invocation.input;
    Output *output = output_open(invocation.output), *sheet = output_open(settings.sheet);
    if (tenx_is_at(path)) {
        refuse_options(&settings, HAS_SYMBOLS, "10x files");
        Paths paths = {0};
        paths_add_output(&paths, invocation.output);
        if (settings.sheet)
            paths_add_output(&paths, settings.sheet);
        write_assay(tenx_read(path, settings.request.naming, &paths), &settings, output, sheet);
        paths_free(&paths);
    } else if (h5assay_is_at(path)) {
        refuse_options(&settings, HAS_ID_COLUMN | HAS_SYMBOLS | HAS_LAYERS, "an HDF5 file");
        write_assay(h5assay_read(path, &settings.request), &settings, output, sheet);
    } else {
        import_text(input_open(path), &settings, output, sheet);
    }
    return EXIT_SUCCESS;
}

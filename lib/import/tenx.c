#include "import/tenx.h"

#include "import/mtx.h"

#include <sys/stat.h>

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Where the path's ending matrix.mtx or matrix.mtx.gz starts, or NULL. */
static const char *find_ending(const char *path)
{
    static const char *const ENDINGS[] = {"matrix.mtx", "matrix.mtx.gz"};
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        const char *ending = path + length - size_min(length, strlen(ENDINGS[i]));
        if (strcmp(ending, ENDINGS[i]) == 0)
            return ending;
    }
    return NULL;
}

bool tenx_is_at(const char *path)
{
    return strcmp(path, "-") != 0 && (is_folder(path) || find_ending(path));
}

/* The file of this name or else of the older one, which may be NULL; plain or else gzipped. */
static const char *find_part(Text prefix, const char *name, const char *older, Arena *arena)
{
    Buffer path = {0};
    struct stat status;
    for (int i = 0; i < (older ? 4 : 2); i++) {
        path.length = 0;
        buffer_add_text(&path, prefix);
        buffer_printf(&path, "%s%s", i < 2 ? name : older, i % 2 ? ".gz" : "");
        if (stat(buffer_string(&path), &status) == 0) {
            const char *found = text_keep(buffer_text(&path), arena);
            buffer_free(&path);
            return found;
        }
    }
    fail("%.*s%s: no such file, gzipped or not; give a 10x folder such as "
         "filtered_feature_bc_matrix, or PREFIXmatrix.mtx beside PREFIXfeatures.tsv and "
         "PREFIXbarcodes.tsv",
         (int)prefix.length, prefix.start, name);
}

/* The next line that is not blank. */
static bool next_row(Input *input, Line *line)
{
    while (input_line(input, line)) {
        size_t tabs = text_count(line->text, '\t');
        if (tabs == 0 && text_count(line->text, ',') + text_count(line->text, ';'))
            fail_at((Place){input_name(input), line->number},
                    "'%.*s' is not separated by tabs; save the file as TSV",
                    TEXT_SHOWN(line->text));
        if (tabs + text_count(line->text, ' ') < line->text.length)
            return true;
    }
    return false;
}

static void read_features(Assay *assay, Input *input, GeneNaming naming)
{
    for (Line line; next_row(input, &line);) {
        Text id = cells_at(line.text, 0);
        assay_add_feature(assay, id, naming == GENES_IDS ? id : cells_at(line.text, 1),
                          cells_at(line.text, 2));
    }
    input_close(input);
}

static void read_barcodes(Assay *assay, Input *input)
{
    for (Line line; next_row(input, &line);)
        assay_add_cell(assay, cells_at(line.text, 0));
    input_close(input);
}

Assay tenx_read(const char *path, GeneNaming naming, Paths *paths)
{
    Assay assay = assay_start(path);
    bool in_folder = is_folder(path);
    Buffer start = {0};
    buffer_add_text(&start, in_folder ? text_of(path) : text_between(path, find_ending(path)));
    if (in_folder && path[strlen(path) - 1] != '/')
        buffer_add_char(&start, '/');
    Text prefix = buffer_text(&start);
    const char *parts[] = {in_folder ? find_part(prefix, "matrix.mtx", NULL, &assay.arena) : path,
                           find_part(prefix, "features.tsv", "genes.tsv", &assay.arena),
                           find_part(prefix, "barcodes.tsv", NULL, &assay.arena)};
    buffer_free(&start);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        paths_add_input(paths, parts[i]);

    read_features(&assay, input_open(parts[1]), naming);
    read_barcodes(&assay, input_open(parts[2]));
    mtx_read(input_open(parts[0]), &assay.matrix);
    buffer_add(&assay.source, "10x files");
    assay_finish(&assay);
    return assay;
}

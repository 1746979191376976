/* The part of guess.h that tells ids and annotation from values. */
#include "base/number.h"
#include "io/guess.h"

#include <ctype.h>

enum { JUDGED_ROWS = 200, JUDGED_CELLS = 200000, KEY_BYTES = 64, NAMES_SHOWN = 8 };

/* A column's name in small letters and digits, without any remark in brackets. */
typedef struct {
    char whole[KEY_BYTES];
    size_t last_word; /* where it starts */
} NameKey;

static NameKey key_of(Text name)
{
    NameKey key = {""};
    size_t length = 0;
    for (size_t i = 0; i < name.length && name.start[i] != '(' && length + 1 < KEY_BYTES; i++) {
        if (!isalnum((unsigned char)name.start[i]))
            continue;
        if (i && !isalnum((unsigned char)name.start[i - 1]))
            key.last_word = length;
        key.whole[length++] = (char)tolower((unsigned char)name.start[i]);
    }
    return key;
}

static bool starts_with_any(const char *key, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text_of(key), *prefixes))
        prefixes++;
    return *prefixes;
}

/* Names that no sample has: gene_id, GeneSymbol, entrezgene. */
static bool names_only_ids(const NameKey *key)
{
    static const char *const DATABASES[] = {"entrez",  "ensembl", "hgnc",
                                            "uniprot", "refseq",  nullptr};
    static const char *const THINGS[] = {"gene",    "probe",      "probeset", "feature", "sample",
                                         "protein", "transcript", "cell",     "patient", "tax"};
    static const char *const ENDINGS[] = {"id",      "ids",       "name",    "names", "symbol",
                                          "symbols", "accession", "barcode", "code",  nullptr};
    const char *last = key->whole + key->last_word;
    for (size_t i = 0; i < COUNT_OF(THINGS); i++)
        if (text_starts_with(text_of(last), THINGS[i]) &&
            text_is_among(text_of(last + strlen(THINGS[i])), ENDINGS))
            return true;
    /* "ensembl_1" is an id itself. */
    return text_is_among(text_of(last), ENDINGS) || strcmp(key->whole, "idref") == 0 ||
           (starts_with_any(key->whole, DATABASES) && !strpbrk(key->whole, "0123456789"));
}

bool guess_names_ids(Text name)
{
    static const char *const THINGS[] = {"gene", "genes", "probe", "feature", "set", nullptr};
    NameKey key = key_of(name);
    return names_only_ids(&key) || text_is_among(text_of(key.whole + key.last_word), THINGS) ||
           strcmp(key.whole, "sample") == 0;
}

bool guess_is_total(const Layout *layout, Text id)
{
    return (text_is_any_case(id, "total") || text_is_any_case(id, "grand total")) &&
           !(layout && strcmp(layout->names[0], "set") == 0);
}

/* Whether the column's name is a sample's too, but not where it stands: as `end` after `start`. */
static bool is_pair(const Layout *layout, size_t second, const char *const pair[2])
{
    return second > 0 && second < layout->width &&
           strcmp(key_of(text_of(layout->names[second - 1])).whole, pair[0]) == 0 &&
           strcmp(key_of(text_of(layout->names[second])).whole, pair[1]) == 0;
}

ColumnRole guess_role_by_name(const Layout *layout, size_t column)
{
    static const char *const ANNOTATION[] = {"chr",         "chrom",           "chromosome",
                                             "strand",      "length",          "width",
                                             "genelength",  "effectivelength", "transcriptlength",
                                             "exonlength",  "description",     "gccontent",
                                             "geneversion", "startposition",   "endposition",
                                             "genestart",   "geneend",         nullptr};
    static const char *const SUMMARIES[] = {
        "total",    "totalcounts", "totalreads", "grandtotal", "sum", "rowsums", "mean", "average",
        "rowmeans", "median",      "foldchange", "lfcse",      "fdr", "pval",    "qval", nullptr};
    static const char *const RESULTS[] = {"basemean", "logfc",  "log2fc",  "log2foldchange",
                                          "pvalue",   "padj",   "adjpval", "qvalue",
                                          "aveexpr",  "logcpm", nullptr};
    static const char *const COORDINATES[] = {"start", "end"};
    static const char *const TESTS[][2] = {{"lfcse", "stat"}, {"aveexpr", "t"}, {"aveexpr", "f"},
                                           {"adjpval", "b"},  {"logcpm", "f"},  {"logcpm", "lr"}};
    NameKey key = key_of(text_of(layout->names[column]));
    if (names_only_ids(&key) || text_is_among(text_of(key.whole), ANNOTATION) ||
        ((*key.whole == 's' || *key.whole == 'e') &&
         (is_pair(layout, column, COORDINATES) || is_pair(layout, column + 1, COORDINATES))))
        return ROLE_ANNOTATION;
    for (size_t i = 0; i < COUNT_OF(TESTS); i++)
        if (strcmp(key.whole, TESTS[i][1]) == 0 && is_pair(layout, column, TESTS[i]))
            return ROLE_STATISTIC;
    return text_is_among(text_of(key.whole), SUMMARIES) || starts_with_any(key.whole, RESULTS)
               ? ROLE_STATISTIC
               : ROLE_VALUE;
}

/* 1,234.5, 12% and #DIV/0! are damaged numbers, not words. */
static bool is_word(Text cell)
{
    if (!cells_is_text(cell) || *cell.start == '#')
        return false;
    size_t letters = 0, digits = 0;
    for (size_t i = 0; i < cell.length; i++) {
        letters += isalpha((unsigned char)cell.start[i]) != 0;
        digits += isdigit((unsigned char)cell.start[i]) != 0;
    }
    return letters || !digits;
}

typedef enum { HOLDS_NUMBERS, HOLDS_FRACTIONS, HOLDS_TEXT } ColumnContent;

/* Text is words and next to no numbers. One word alone may be a slip. */
static ColumnContent *find_contents(const Layout *layout, Lines rows, bool transposed)
{
    long *words = NEW(long, layout->width), *fractions = NEW(long, layout->width);
    size_t judged = size_min(size_min(rows.count, JUDGED_ROWS), JUDGED_CELLS / layout->width + 8);
    Buffer scratch = {};
    for (size_t i = 0; i < judged; i++) {
        Text row, cell;
        if (layout_clean_row(layout, rows.lines[i].text, &scratch, &row) != ROW_DATA)
            continue;
        for (size_t column = 0; text_split(&row, '\t', &cell); column++) {
            Numeral numeral = cells_numeral(cell = cells_bare(cell));
            words[column] += numeral != NOT_NUMERAL ? -10 : is_word(cell);
            fractions[column] += numeral > NUMERAL_WHOLE ? 3 : -1;
        }
    }
    ColumnContent *contents = NEW(ColumnContent, layout->width);
    for (size_t i = 0; i < layout->width; i++) {
        bool is_expected = words[i] == 1 && (transposed || i == 0 || guess_role_by_name(layout, i));
        contents[i] = words[i] > 1 || is_expected ? HOLDS_TEXT
                      : fractions[i] > 0          ? HOLDS_FRACTIONS
                                                  : HOLDS_NUMBERS;
    }
    buffer_free(&scratch);
    free(words);
    free(fractions);
    return contents;
}

static bool first_names_ids(const Layout *layout)
{
    return layout->unnamed_first || guess_names_ids(text_of(layout->names[0]));
}

/* A first column of whole numbers may hold Entrez ids, or be a sample with the ids further on. */
static size_t find_ids(const Layout *layout, const ColumnContent *contents)
{
    if (contents[0] == HOLDS_TEXT || first_names_ids(layout))
        return 0;
    size_t named = 1;
    while (named < layout->width &&
           !(contents[named] == HOLDS_TEXT && guess_names_ids(text_of(layout->names[named]))))
        named++;
    Place place = layout_place(layout, layout->header_line, 0);
    if (named < layout->width && contents[0] == HOLDS_NUMBERS)
        fail_at(place,
                "the ids may be these numbers or column '%.60s'; name their column with "
                "mat-import --id",
                layout->names[named]);
    if (named == layout->width && contents[0] == HOLDS_FRACTIONS)
        fail_at(place, "these are fractions, not ids; save the matrix with its ids, or name their "
                       "column with mat-import --id");
    if (named >= layout->width)
        return 0;
    layout_note(layout, "has its ids in a later column");
    return named;
}

static size_t count_roles(const ColumnRole *roles, size_t width, ColumnRole role)
{
    size_t count = 0;
    for (size_t i = 0; i < width; i++)
        count += roles[i] == role;
    return count;
}

bool guess_is_alignment_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (!strcmp(dot, ".bam") || !strcmp(dot, ".sam") || !strcmp(dot, ".cram"));
}

/* Statistics stand beside samples. Where there are hardly any others, they are the values. */
static void find_named_annotation(const Layout *layout, ColumnRole *roles)
{
    /* featureCounts puts any attribute that it was asked for between Length and the first file. */
    bool is_attribute = guess_is_alignment_file(layout->names[layout->width - 1]) &&
                        strcasecmp(layout->names[0], "Geneid") == 0;
    for (size_t i = 0; i < layout->width; i++) {
        is_attribute &= !guess_is_alignment_file(layout->names[i]);
        if (roles[i] == ROLE_VALUE)
            roles[i] = is_attribute ? ROLE_ANNOTATION : guess_role_by_name(layout, i);
    }
    if (count_roles(roles, layout->width, ROLE_VALUE) < 2)
        for (size_t i = 0; i < layout->width; i++)
            roles[i] = roles[i] == ROLE_STATISTIC ? ROLE_VALUE : roles[i];
}

/* Text stands before or after the values. Among them, it is a fault to be reported. */
static void find_text_annotation(const Layout *layout, const ColumnContent *contents,
                                 ColumnRole *roles)
{
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < layout->width; i++) {
            size_t column = pass ? layout->width - 1 - i : i;
            if (roles[column] == ROLE_VALUE && contents[column] != HOLDS_TEXT &&
                (column || !first_names_ids(layout)))
                break;
            roles[column] = roles[column] == ROLE_VALUE ? ROLE_ANNOTATION : roles[column];
        }
}

/* A first row with a description among its numbers passes for a header. */
static void refuse_data_as_header(const Layout *layout, const ColumnRole *roles)
{
    if (first_names_ids(layout) || !count_roles(roles, layout->width, ROLE_ANNOTATION) ||
        !count_roles(roles, layout->width, ROLE_VALUE))
        return;
    for (size_t i = 0; i < layout->width; i++)
        if (roles[i] == ROLE_VALUE && cells_is_text(text_of(layout->names[i])))
            return;
    guess_fail_header(layout_place(layout, layout->header_line, NOT_FOUND),
                      text_of(layout->names[0]));
}

static void name_left_out(const Layout *layout, const ColumnRole *roles)
{
    Buffer list = {};
    for (size_t i = 0, shown = 0; i < layout->width && shown <= NAMES_SHOWN; i++)
        if (roles[i] != ROLE_VALUE && roles[i] != ROLE_ID && ++shown)
            buffer_printf(&list, "%s %.60s", shown > 1 ? "," : "has columns that are left out:",
                          shown > NAMES_SHOWN ? "..." : layout->names[i]);
    if (list.length)
        layout_note(layout, buffer_string(&list));
    buffer_free(&list);
}

ColumnRole *guess_roles(const Layout *layout, Lines rows, RoleRules rules)
{
    ColumnRole *roles = NEW(ColumnRole, layout->width);
    for (size_t i = 0; rules.is_declared && i <= rules.declared; i++)
        roles[i] = ROLE_ANNOTATION;
    for (Text rest = rules.drop ? text_of(rules.drop) : (Text){}, name;
         text_split(&rest, ',', &name);)
        roles[layout_require(layout, text_trim(name), "check --drop")] = ROLE_DROPPED;
    ColumnContent *contents =
        rules.is_declared ? nullptr : find_contents(layout, rows, rules.transposed);
    size_t id = rules.id   ? layout_require(layout, text_of(rules.id), "check --id")
                : contents ? find_ids(layout, contents)
                           : 0;
    if (roles[id] == ROLE_DROPPED)
        fail_usage("--drop names '%.60s', which holds the ids; choose others with --id",
                   layout->names[id]);
    roles[id] = ROLE_ID;
    if (contents && !rules.transposed)
        find_named_annotation(layout, roles);
    if (contents)
        find_text_annotation(layout, contents, roles);
    if (contents && !rules.id && id == 0)
        refuse_data_as_header(layout, roles);
    free(contents);
    name_left_out(layout, roles);
    return roles;
}

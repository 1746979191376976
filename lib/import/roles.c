#include "import/roles.h"

#include "base/number.h"
#include "io/header.h"

#include <ctype.h>

enum { SAMPLED_ROWS = 200, SAMPLED_CELLS = 200000 };

/* Names that a sample is unlikely to have. */
static bool is_annotation_name(const char *name)
{
    static const char *const NAMES[] = {
        "chr",         "chrom",   "chromosome", "strand",    "length", "width",       "gene_length",
        "description", "gene_id", "geneid",     "gene_name", "symbol", "gene_symbol", NULL};
    return text_is_among(text_of(name), NAMES) || strcasestr(name, "entrez");
}

/* Either name alone could be a time point's. */
static bool is_coordinate(const Layout *layout, size_t column)
{
    size_t start = column - (strcasecmp(layout->names[column], "end") == 0);
    return start + 1 < layout->width && strcasecmp(layout->names[start], "start") == 0 &&
           strcasecmp(layout->names[start + 1], "end") == 0;
}

/* 1,234.5 and #DIV/0! are damaged numbers, not words. */
static bool is_word(Text cell)
{
    double value = 0;
    if (number_parse_cell(cell, &value) || *cell.start == '#')
        return false;
    return !isdigit((unsigned char)*cell.start) || !isdigit((unsigned char)text_end(cell)[-1]);
}

/* For each column, whether it has words and next to no numbers. */
static bool *find_text_columns(const Layout *layout, Lines rows)
{
    long *balance = NEW(long, layout->width);
    size_t sampled =
        size_min(size_min(rows.count, SAMPLED_ROWS), SAMPLED_CELLS / layout->width + 8);
    Buffer scratch = {0};
    for (size_t i = 0; i < sampled; i++) {
        Text row, cell;
        if (layout_clean_row(layout, rows.lines[i].text, &scratch, &row) != ROW_DATA)
            continue;
        for (size_t column = 0; text_split(&row, '\t', &cell); column++) {
            cell = cells_bare(cell);
            balance[column] += cells_numeral(cell) != NOT_NUMERAL ? -10 : is_word(cell);
        }
    }
    bool *is_text = NEW(bool, layout->width);
    for (size_t column = 0; column < layout->width; column++)
        is_text[column] = balance[column] > 0;
    buffer_free(&scratch);
    free(balance);
    return is_text;
}

/* A first column of numbers may hold Entrez ids, or be a sample with the ids further on. */
static void check_first_holds_ids(const Layout *layout, const bool *is_text)
{
    if (is_text[0] || layout->unnamed_first || header_names_ids(text_of(layout->names[0])))
        return;
    for (size_t i = 1; i < layout->width; i++)
        if (is_text[i] && header_names_ids(text_of(layout->names[i])))
            fail_at(layout_place(layout, layout->header_line, 0),
                    "the ids may be these numbers or column '%.60s'; name their column with --id",
                    layout->names[i]);
}

/* Annotation stands before or after the values. Text among them is a fault to be reported. */
static void find_annotation(const Layout *layout, Lines rows, ImportRules rules, Role *roles)
{
    bool *is_text = find_text_columns(layout, rows), by_name = !rules.transposed;
    if (!rules.id)
        check_first_holds_ids(layout, is_text);
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < layout->width; i++) {
            size_t column = pass ? layout->width - 1 - i : i;
            if (roles[column] != ROLE_VALUE)
                continue;
            bool named = is_annotation_name(layout->names[column]) || is_coordinate(layout, column);
            /* Numbers under a name for ids, passed over by --id, are Entrez ids. */
            bool other_ids = column == 0 &&
                             (layout->unnamed_first || header_names_ids(text_of(layout->names[0])));
            if (!is_text[column] && !(by_name && named) && !other_ids)
                break;
            roles[column] = ROLE_ANNOTATION;
        }
    }
    free(is_text);
}

Role *roles_assign(const Layout *layout, Lines rows, size_t declared, ImportRules rules)
{
    Role *roles = NEW(Role, layout->width);
    for (size_t i = 0; declared != NOT_FOUND && i <= declared; i++)
        roles[i] = ROLE_ANNOTATION;
    for (Text rest = rules.drop ? text_of(rules.drop) : (Text){0}, name;
         text_split(&rest, ',', &name);)
        roles[layout_require(layout, text_trim(name), "check --drop")] = ROLE_DROPPED;
    size_t id = rules.id ? layout_require(layout, text_of(rules.id), "check --id") : 0;
    if (roles[id] == ROLE_DROPPED)
        fail_usage("--drop names '%.60s', which holds the ids; choose others with --id",
                   layout->names[id]);
    roles[id] = ROLE_ID;
    if (declared == NOT_FOUND)
        find_annotation(layout, rows, rules, roles);
    return roles;
}

/* Without what aligners and samtools put after a sample's name. */
static Text strip_suffixes(Text path)
{
    static const char *const SUFFIXES[] = {
        ".bam",   ".sam", ".cram",          ".sorted", "_sorted", ".sort", ".markdup",
        ".dedup", ".out", ".sortedByCoord", "Aligned", ".",       "_",     "/"};
    for (size_t i = 0; i < COUNT_OF(SUFFIXES);) {
        size_t length = strlen(SUFFIXES[i]);
        bool ends =
            path.length > length && text_is((Text){text_end(path) - length, length}, SUFFIXES[i]);
        path.length -= ends ? length : 0;
        i = ends ? 0 : i + 1;
    }
    return path;
}

static bool is_alignment_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (!strcmp(dot, ".bam") || !strcmp(dot, ".sam") || !strcmp(dot, ".cram"));
}

/* The file's name (0), its folder's (1), the path without suffixes (2), or all of it. */
static Text shorten(const char *name, int attempt)
{
    if (!is_alignment_file(name) || attempt > 2)
        return text_of(name);
    Text path = strip_suffixes(text_of(name));
    const char *slash = memrchr(path.start, '/', path.length);
    if (attempt == 1 && slash && slash > path.start) {
        path = text_between(path.start, slash);
        slash = memrchr(path.start, '/', path.length);
    }
    return slash && attempt < 2 ? text_between(slash + 1, text_end(path)) : path;
}

void roles_name_values(const Layout *layout, const Role *roles, Names *names)
{
    size_t repeated = 0;
    for (int attempt = 0; attempt <= 3; attempt++) {
        names_free(names);
        repeated = NOT_FOUND;
        for (size_t i = 0; i < layout->width && repeated == NOT_FOUND; i++) {
            size_t next = names->count;
            if (roles[i] != ROLE_VALUE)
                continue;
            if (!*layout->names[i])
                fail_at(layout_place(layout, layout->header_line, i),
                        "this column has no name; name it or remove it");
            if (names_add(names, shorten(layout->names[i], attempt)) != next)
                repeated = i;
        }
        if (repeated == NOT_FOUND)
            return;
    }
    fail_at(layout_place(layout, layout->header_line, repeated),
            "column '%.60s' is repeated; give each its own name", layout->names[repeated]);
}

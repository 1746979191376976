#include "io/sparse.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/dialect.h"
#include "io/table.h"

#include <math.h>
#include <sys/stat.h>

enum { ENTRIES_WORTH_CHECKING = 1000000, ENTRY_BYTES = sizeof(uint32_t) + sizeof(double) };

static const char MARK[] = DIALECT_SPARSE_MARK, CENTER_MARK[] = DIALECT_SPARSE_MARK "center\t";

bool sparse_is_next(Input *input)
{
    return dialect_of(input_peek(input)) == DIALECT_SPARSE;
}

void sparse_require(const char *file, double entries, const char *job)
{
    Buffer text = {0};
    buffer_printf(&text, "%s: %s", file, job);
    memory_require(ENTRY_BYTES * entries, buffer_string(&text));
    buffer_free(&text);
}

static void read_header(Sparse *sparse, Line line)
{
    Text rest = line.text, cell = {0};
    text_split(&rest, '\t', &cell);
    if (text_starts_with(line.text, CENTER_MARK))
        fail_at((Place){sparse->file, line.number},
                "the line of sample names is missing before this one; keep both header lines");
    sparse->corner = text_copy(text_trim(text_between(cell.start + strlen(MARK), text_end(cell))));
    Place place = {sparse->file, line.number};
    if (!rest.start || text_count(rest, '\t') >= LIMIT_COLUMNS)
        fail_at(place, "a sparse matrix names from 1 to %d columns after tabs; import it again",
                LIMIT_COLUMNS);
    for (; text_split(&rest, '\t', &cell); sparse->columns++) {
        place.column = sparse->columns + 2;
        cell = cells_bare(cell);
        if (cell.length == 0 || names_add(&sparse->samples, cell) != sparse->columns)
            fail_at(place, "sample '%.*s' is empty or repeated; give each its own name",
                    TEXT_SHOWN(cell));
    }
}

static void read_batches(Sparse *sparse, Line line)
{
    if (text_count(line.text, '\t') != sparse->columns)
        fail_at((Place){sparse->file, line.number},
                "this line needs a label for each of the %zu columns; run mat-center again",
                sparse->columns);
    sparse->batches = NEW(uint32_t, sparse->columns);
    Text rest = text_between(line.text.start + strlen(CENTER_MARK), text_end(line.text)), cell;
    for (size_t j = 0; text_split(&rest, '\t', &cell); j++)
        sparse->batches[j] = (uint32_t)names_add(&sparse->batch_names, cells_bare(cell));
}

typedef struct {
    Sparse *sparse;
    Lines block;
    size_t *bad_entries; /* by line: the number, from 1, of the first bad one; or 0 */
} Parsing;

static void parse_row(void *context, size_t i)
{
    const Parsing *parsing = context;
    const Sparse *sparse = parsing->sparse;
    Text line = parsing->block.lines[i].text;
    const char *end = text_end(line), *c = memchr(line.start, '\t', line.length);
    size_t first = sparse->starts[sparse->rows + i], previous = 0;
    parsing->bad_entries[i] = 0;
    for (size_t at = first; at < sparse->starts[sparse->rows + i + 1]; at++) {
        size_t column = 0;
        for (c++; c < end && (unsigned)(*c - '0') < 10 && column <= sparse->columns; c++)
            column = 10 * column + (size_t)(*c - '0');
        c = c < end && *c == ':' ? number_scan(c + 1, end, &sparse->values[at]) : NULL;
        if (!c || (c < end && *c != '\t') || column <= previous || column > sparse->columns ||
            isinf(sparse->values[at])) {
            parsing->bad_entries[i] = at - first + 1;
            return;
        }
        sparse->indexes[at] = (uint32_t)((previous = column) - 1);
    }
}

static void register_row(Sparse *sparse, Line line, size_t bad_entry, unsigned allowed)
{
    Place place = {sparse->file, line.number, bad_entry + 1};
    if (text_starts_with(line.text, MARK))
        fail_at((Place){sparse->file, line.number},
                "'%.*s' is a header among the rows; keep the header lines first, and give one "
                "matrix at a time",
                TEXT_SHOWN(cells_at(line.text, 0)));
    if (bad_entry)
        fail_at(place,
                "'%.*s' is not column:value, with columns rising from 1 to %zu; import it again",
                TEXT_SHOWN(cells_at(line.text, bad_entry)), sparse->columns);
    Text id = cells_at(line.text, 0);
    if (!(allowed & MATRIX_MAY_REPEAT) || names_find(&sparse->ids, id) == NOT_FOUND)
        table_add_id(&sparse->ids, id, place);
    sparse->row_ids[sparse->rows++] = sparse->ids.texts[names_find(&sparse->ids, id)];
}

typedef struct {
    size_t rows, entries;
} Capacity;

static Lines append_block(Sparse *sparse, Input *input, unsigned allowed, Capacity *capacity)
{
    Lines block = input_block(input);
    Parsing parsing = {sparse, block, NEW(size_t, block.count)};
    RESERVE(sparse->row_ids, capacity->rows, sparse->rows + block.count);
    RESIZE(sparse->starts, capacity->rows + 1);
    size_t *starts = sparse->starts + sparse->rows;
    for (size_t i = 0; i < block.count; i++)
        starts[i + 1] = starts[i] + text_count(block.lines[i].text, '\t');
    /* By an eighth, not twice: these arrays are most of a job's memory, and grow in place. */
    if (starts[block.count] >= capacity->entries) {
        size_t more = starts[block.count] + starts[block.count] / 8 + 1 - capacity->entries;
        if (more > ENTRIES_WORTH_CHECKING)
            sparse_require(sparse->file, (double)more, "reading more of it");
        RESIZE(sparse->indexes, capacity->entries += more);
        RESIZE(sparse->values, capacity->entries);
    }
    input_work(input, block.count, parse_row, &parsing);
    for (size_t i = 0; i < block.count; i++)
        register_row(sparse, block.lines[i], parsing.bad_entries[i], allowed);
    free(parsing.bad_entries);
    return block;
}

Sparse sparse_read_header(Input *input)
{
    Sparse sparse = {input_name(input), .starts = NEW(size_t, 1)};
    Line line;
    if (!sparse_is_next(input) || !input_line(input, &line))
        fail("%s: this is not a sparse matrix; make one with mat-import", sparse.file);
    read_header(&sparse, line);
    Lines next = input_peek(input);
    if (next.count && text_starts_with(next.lines[0].text, CENTER_MARK) && input_line(input, &line))
        read_batches(&sparse, line);
    return sparse;
}

Lines sparse_read_block(Sparse *sparse, Input *input, unsigned allowed)
{
    sparse->rows = 0;
    return append_block(sparse, input, allowed, &(Capacity){0});
}

/* The first rows show how many entries the rest of a file holds; a gzipped one holds more. */
static void require_whole_file(const char *file, Lines first)
{
    struct stat status;
    double bytes = 1, entries = 0;
    for (size_t i = 0; i < first.count; i++) {
        bytes += (double)first.lines[i].text.length + 1;
        entries += (double)text_count(first.lines[i].text, '\t');
    }
    entries *= stat(file, &status) == 0 ? (double)status.st_size / bytes : 0;
    if (entries > ENTRIES_WORTH_CHECKING)
        sparse_require(file, entries + entries / 8, "this matrix");
}

Sparse sparse_read(Input *input, unsigned allowed)
{
    Sparse sparse = sparse_read_header(input);
    require_whole_file(sparse.file, input_peek(input));
    Capacity capacity = {0};
    while (append_block(&sparse, input, allowed, &capacity).count)
        continue;
    input_close(input);
    return sparse;
}

void sparse_free(Sparse *sparse)
{
    free(sparse->corner);
    names_free(&sparse->samples);
    names_free(&sparse->ids);
    names_free(&sparse->batch_names);
    free(sparse->row_ids);
    free(sparse->starts);
    free(sparse->indexes);
    free(sparse->values);
    free(sparse->batches);
    *sparse = (Sparse){0};
}

size_t sparse_batch_count(const Sparse *sparse)
{
    return sparse->batches ? sparse->batch_names.count : 1;
}

double *sparse_batch_sizes(const Sparse *sparse)
{
    double *sizes = NEW(double, sparse_batch_count(sparse));
    for (size_t j = 0; j < sparse->columns; j++)
        sizes[sparse->batches ? sparse->batches[j] : 0]++;
    return sizes;
}

void sparse_batch_means(const Sparse *sparse, const double *sizes, size_t row, double *means)
{
    memset(means, 0, sparse_batch_count(sparse) * sizeof *means);
    for (size_t at = sparse->starts[row]; at < sparse->starts[row + 1]; at++)
        means[sparse->batches ? sparse->batches[sparse->indexes[at]] : 0] += sparse->values[at];
    for (size_t b = 0; b < sparse_batch_count(sparse); b++)
        means[b] /= sizes[b];
}

void sparse_write_header(const Sparse *sparse, Output *output)
{
    output_string(output, MARK);
    matrix_write_header(sparse->corner, &sparse->samples, output);
    Buffer line = {0};
    for (size_t j = 0; sparse->batches && j < sparse->columns; j++)
        buffer_printf(&line, "%s%s%c", j ? "" : CENTER_MARK,
                      names_at(&sparse->batch_names, sparse->batches[j]),
                      j + 1 < sparse->columns ? '\t' : '\n');
    output_write(output, &line);
    buffer_free(&line);
}

static inline char *write_whole(char *out, uint64_t number)
{
    char *end = out + 1;
    for (uint64_t power = 10; power <= number; power *= 10)
        end++;
    for (char *c = end; c > out; number /= 10)
        *--c = (char)('0' + number % 10);
    return end;
}

void sparse_add_entry(Buffer *out, size_t column, double value, int digits)
{
    char *end = buffer_reserve(out, 2 * ((size_t)NUMBER_BYTES + 1));
    *end = '\t';
    end = write_whole(end + 1, column + 1);
    *end = ':';
    end = sparse_is_count(value) ? write_whole(end + 1, (uint64_t)(int64_t)value)
                                 : number_format(end + 1, value, digits);
    out->length = (size_t)(end - out->bytes);
}

typedef struct {
    const Sparse *sparse;
    int digits;
} Printing;

static void add_row(Buffer *out, size_t row, const void *context)
{
    const Printing *printing = context;
    const Sparse *sparse = printing->sparse;
    buffer_add_text(out, sparse->row_ids[row]);
    for (size_t at = sparse->starts[row]; at < sparse->starts[row + 1]; at++)
        if (sparse->values[at] != 0)
            sparse_add_entry(out, sparse->indexes[at], sparse->values[at], printing->digits);
    buffer_add_char(out, '\n');
}

void sparse_write(const Sparse *sparse, int digits, Output *output)
{
    sparse_write_header(sparse, output);
    output_rows(output, sparse->rows, add_row, &(Printing){sparse, digits});
}

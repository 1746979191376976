/* A packed entry is a 16-bit word: the step from the previous entry's column, and below it a code.
 *
 *     step 0          the column follows, in two words
 *     code 0 to 30    the value itself
 *     code 31         the value follows, in four words
 *     code 32 to 63   the value is in this slot of the column's dictionary
 *
 * A slot belongs to the first value that asks for it. Which that is depends on the threads' timing,
 * but what is read back does not. */
#include "stats/sparse.h"

#include "base/limits.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

enum { CODE_BITS = 6, LONGEST_STEP = UINT16_MAX >> CODE_BITS, CODE_FOLLOWS = 31, FIRST_SLOT = 32 };
enum { COLUMN_WORDS = 2, VALUE_WORDS = 4, MOST_WORDS = 1 + COLUMN_WORDS + VALUE_WORDS };

/* A value tries the slots of one cache line. The dictionaries are made a huge page at a time. */
enum { SLOT_BITS = 5, SLOTS = 1 << SLOT_BITS, PROBES = 8, PAGE_COLUMNS = 8192 };
enum { PAGES = LIMIT_COLUMNS / PAGE_COLUMNS + 1, PREFETCHED = 24, ENTRIES_WORTH_THREADS = 30000 };

enum { BYTES_BETWEEN_CHECKS = 1 << 26 };

typedef _Atomic uint64_t Slot; /* a value's bits, or 0 while it is free */

typedef struct {
    void *data; /* words; or if plain, the values and then the indexes */
    size_t count, words, capacity;
    uint32_t last_column; /* from 1 */
    bool is_plain, falls;
} StoredRow;

/* One thread's own, on a cache line of its own. */
typedef struct {
    alignas(64) uint32_t *indexes;
    double *values;
    uint16_t *words;
    size_t capacity, word_capacity;
} RowScratch;

struct Sparse {
    StoredRow *rows;
    size_t row_count, thread_count;
    bool is_plain;
    RowScratch *scratch;
    _Atomic size_t bytes;
    Slot *_Atomic pages[PAGES];
};

Sparse *sparse_new(size_t rows, size_t columns)
{
    Sparse *sparse = NEW(Sparse, 1);
    sparse->rows = NEW(StoredRow, sparse->row_count = rows);
    sparse->is_plain = columns <= SPARSE_MOST_PLAIN_COLUMNS;
    sparse->thread_count = threads_count();
    sparse->scratch = memory_new_aligned(sparse->thread_count, sizeof(RowScratch));
    return sparse;
}

void sparse_free(Sparse *sparse)
{
    if (!sparse)
        return;
    for (size_t row = 0; row < sparse->row_count; row++)
        free(sparse->rows[row].data);
    for (size_t page = 0; page < PAGES; page++)
        free((void *)sparse->pages[page]);
    for (size_t i = 0; i < sparse->thread_count; i++) {
        free(sparse->scratch[i].indexes);
        free(sparse->scratch[i].values);
        free(sparse->scratch[i].words);
    }
    free(sparse->scratch);
    free(sparse->rows);
    free(sparse);
}

void sparse_add_rows(Sparse *sparse, size_t rows)
{
    if (rows > sparse->row_count)
        RESIZE(sparse->rows, rows);
    while (sparse->row_count < rows)
        sparse->rows[sparse->row_count++] = (StoredRow){};
}

void sparse_keep_rows(Sparse *sparse, const bool *keep, size_t rows)
{
    size_t kept = 0;
    for (size_t row = 0; row < sparse->row_count; row++)
        if (row < rows && keep[row])
            sparse->rows[kept++] = sparse->rows[row];
        else
            free(sparse->rows[row].data);
    sparse->row_count = kept;
}

size_t sparse_count(const Sparse *sparse, size_t row)
{
    return sparse->rows[row].count;
}

size_t sparse_bytes(const Sparse *sparse)
{
    return sparse->bytes;
}

bool sparse_is_plain(const Sparse *sparse)
{
    return sparse->is_plain;
}

bool sparse_rises(const Sparse *sparse, size_t row)
{
    return !sparse->rows[row].falls;
}

/* Asks ahead for an eighth more, so that a matrix too large gets a message and not a signal. */
static void resize_row(Sparse *sparse, StoredRow *row, size_t words)
{
    size_t change = (words - row->capacity) * sizeof(uint16_t); /* it may wrap around */
    size_t before = atomic_fetch_add(&sparse->bytes, change), after = before + change;
    if (after / BYTES_BETWEEN_CHECKS > before / BYTES_BETWEEN_CHECKS)
        memory_require((double)after / 8, "the sparse matrix, as far as it was read,");
    row->data = memory_resize(row->data, row->capacity = words, sizeof(uint16_t));
}

static inline uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline unsigned first_slot(uint64_t bits)
{
    return (unsigned)(bits * 0x9E3779B97F4A7C15 >> (64 - SLOT_BITS));
}

static inline Slot *page_of(const Sparse *sparse, size_t column)
{
    return atomic_load_explicit(&sparse->pages[column / PAGE_COLUMNS], memory_order_acquire);
}

static Slot *add_page(Sparse *sparse, size_t column)
{
    Slot *page = memory_new_huge(sizeof(Slot) * PAGE_COLUMNS * SLOTS), *earlier = nullptr;
    if (atomic_compare_exchange_strong(&sparse->pages[column / PAGE_COLUMNS], &earlier, page))
        return page;
    free((void *)page);
    return earlier;
}

static inline unsigned code_of(Sparse *sparse, size_t column, double value)
{
    /* Adding 2^52 leaves a small whole number in the lowest bits. */
    uint64_t bits = bits_of(value), whole = bits_of(value + 0x1p52) - bits_of(0x1p52);
    if (whole <= UINT32_MAX && bits_of((double)(int64_t)whole) == bits)
        return whole < CODE_FOLLOWS ? (unsigned)whole : CODE_FOLLOWS;
    Slot *page = page_of(sparse, column);
    Slot *slots = (page ? page : add_page(sparse, column)) + column % PAGE_COLUMNS * SLOTS;
    for (unsigned probe = 0; probe < PROBES; probe++) {
        unsigned slot = first_slot(bits) ^ probe;
        uint64_t held = atomic_load_explicit(&slots[slot], memory_order_relaxed);
        if (held == bits || (!held && atomic_compare_exchange_strong(&slots[slot], &held, bits)))
            return FIRST_SLOT + slot;
    }
    return CODE_FOLLOWS;
}

/* Returns the end of what it wrote. Both columns are from 1. */
static inline uint16_t *pack(Sparse *sparse, uint16_t *out, uint32_t previous, uint32_t column,
                             double value)
{
    unsigned code = code_of(sparse, column - 1, value);
    uint32_t step = column - previous <= LONGEST_STEP ? column - previous : 0;
    *out++ = (uint16_t)(step << CODE_BITS | code);
    if (step == 0)
        out = mempcpy(out, &column, sizeof column);
    return code == CODE_FOLLOWS ? mempcpy(out, &value, sizeof value) : out;
}

/* Stops after SPARSE_RUN entries, or before the first in a column from `end` on. The dictionaries
 * of many cells are in no cache, so their slots are asked for first and read afterwards. */
static size_t unpack(const Sparse *sparse, SparseCursor *cursor, size_t end,
                     uint32_t *restrict indexes, double *restrict values)
{
    const StoredRow *row = &sparse->rows[cursor->row];
    size_t most = size_min(SPARSE_RUN, row->count - cursor->taken);
    if (most == 0)
        return 0;
    const uint16_t *words = row->data, *in = words + cursor->word;
    uint32_t previous = (uint32_t)cursor->last_column;
    Slot *slots[SPARSE_RUN];
    uint16_t places[SPARSE_RUN];
    size_t count = 0, waiting = 0;
    for (; count < most; count++) {
        const uint16_t *next = in + 1;
        unsigned step = *in >> CODE_BITS, code = *in & ((1U << CODE_BITS) - 1);
        uint32_t column = previous + step;
        if (__builtin_expect(step == 0, 0)) {
            memcpy(&column, next, sizeof column);
            next += COLUMN_WORDS;
        }
        if (column > end)
            break;
        size_t index = indexes[count] = column - 1;
        if (code >= FIRST_SLOT) {
            Slot *slot = page_of(sparse, index) + index % PAGE_COLUMNS * SLOTS + code - FIRST_SLOT;
            __builtin_prefetch((const void *)slot, 0, 2);
            slots[waiting] = slot;
            places[waiting++] = (uint16_t)count;
        } else if (code < CODE_FOLLOWS) {
            values[count] = code;
        } else {
            memcpy(&values[count], next, sizeof *values);
            next += VALUE_WORDS;
        }
        previous = column;
        in = next;
    }
    for (size_t i = 0; i < waiting; i++) {
        uint64_t bits = atomic_load_explicit(slots[i], memory_order_relaxed);
        memcpy(&values[places[i]], &bits, sizeof bits);
    }
    *cursor = (SparseCursor){cursor->row, cursor->taken + count, (size_t)(in - words), previous};
    return count;
}

static size_t pack_row(Sparse *sparse, SparseRun entries, RowScratch *scratch)
{
    RESERVE(scratch->words, scratch->word_capacity, MOST_WORDS * entries.count + 1);
    uint16_t *out = scratch->words;
    uint32_t previous = 0;
    for (size_t i = 0; i < entries.count; i++) {
        size_t ahead = size_min(i + PREFETCHED, entries.count - 1), column = entries.indexes[ahead];
        const Slot *page = page_of(sparse, column);
        if (page)
            __builtin_prefetch((const void *)(page + column % PAGE_COLUMNS * SLOTS +
                                              first_slot(bits_of(entries.values[ahead]))));
        out = pack(sparse, out, previous, entries.indexes[i] + 1, entries.values[i]);
        previous = entries.indexes[i] + 1;
    }
    return (size_t)(out - scratch->words);
}

void sparse_store(Sparse *sparse, size_t row, SparseRun entries)
{
    RowScratch *scratch = &sparse->scratch[threads_index()];
    size_t count = entries.count, words = sparse->is_plain ? (VALUE_WORDS + COLUMN_WORDS) * count
                                                           : pack_row(sparse, entries, scratch);
    resize_row(sparse, &sparse->rows[row], words);
    void *data = sparse->rows[row].data;
    sparse->rows[row] = (StoredRow){data, count, words, words, .is_plain = sparse->is_plain};
    if (!sparse->is_plain)
        memcpy(data, scratch->words, words * sizeof(uint16_t));
    else if (count)
        memcpy(mempcpy(data, entries.values, count * sizeof(double)), entries.indexes,
               count * sizeof(uint32_t));
}

void sparse_append(Sparse *sparse, size_t row, size_t column, double value)
{
    StoredRow *stored = &sparse->rows[row];
    /* By a quarter, not twice: the rows are most of a job's memory. */
    if (stored->words + MOST_WORDS > stored->capacity) {
        resize_row(sparse, stored, stored->capacity * 5 / 4 + (size_t)4 * MOST_WORDS);
        sparse->is_plain = false;
    }
    uint16_t *words = stored->data;
    uint16_t *end =
        pack(sparse, words + stored->words, stored->last_column, (uint32_t)column + 1, value);
    stored->words = (size_t)(end - words);
    stored->count++;
    stored->falls |= column < stored->last_column;
    stored->last_column = (uint32_t)column + 1;
}

static SparseRun plain_run(const StoredRow *row, size_t first, size_t end)
{
    const double *values = row->data;
    return (SparseRun){end - first, (const uint32_t *)(values + row->count) + first,
                       values + first};
}

static RowScratch *copy_row(const Sparse *sparse, size_t row)
{
    const StoredRow *stored = &sparse->rows[row];
    RowScratch *scratch = &sparse->scratch[threads_index()];
    if (stored->count >= scratch->capacity) {
        RESERVE(scratch->indexes, scratch->capacity, stored->count + 1);
        RESIZE(scratch->values, scratch->capacity);
    }
    if (stored->is_plain) {
        SparseRun run = plain_run(stored, 0, stored->count);
        memcpy(scratch->indexes, run.indexes, run.count * sizeof *run.indexes);
        memcpy(scratch->values, run.values, run.count * sizeof *run.values);
    } else {
        for (SparseCursor cursor = {row}; cursor.taken < stored->count;)
            unpack(sparse, &cursor, SIZE_MAX, scratch->indexes + cursor.taken,
                   scratch->values + cursor.taken);
    }
    return scratch;
}

SparseRun sparse_row(const Sparse *sparse, size_t row)
{
    const StoredRow *stored = &sparse->rows[row];
    if (stored->is_plain)
        return plain_run(stored, 0, stored->count);
    const RowScratch *scratch = copy_row(sparse, row);
    return (SparseRun){stored->count, scratch->indexes, scratch->values};
}

SparseRun sparse_next(const Sparse *sparse, SparseCursor *cursor, size_t end, SparseBuffer *buffer)
{
    const StoredRow *row = &sparse->rows[cursor->row];
    if (!row->is_plain)
        return (SparseRun){unpack(sparse, cursor, end, buffer->indexes, buffer->values),
                           buffer->indexes, buffer->values};
    const uint32_t *indexes = plain_run(row, 0, row->count).indexes;
    size_t first = cursor->taken, high = row->count;
    size_t low = end == SIZE_MAX ? high : first;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (indexes[middle] < end)
            low = middle + 1;
        else
            high = middle;
    }
    return plain_run(row, first, cursor->taken = low);
}

void sparse_edit(Sparse *sparse, size_t rows, size_t columns, SparseEdit *edit, const void *context)
{
    /* The columns or their values change, so the dictionaries are made anew. */
    Sparse *edited = sparse_new(rows, columns);
    edited->bytes = sparse->bytes;
    size_t entries = 0;
    for (size_t row = 0; row < rows; row++)
        entries += sparse->rows[row].count;
#pragma omp parallel for schedule(dynamic, 16) if (entries > ENTRIES_WORTH_THREADS)
    for (size_t row = 0; row < rows; row++) {
        RowScratch *copy = copy_row(sparse, row);
        size_t count = edit(row, copy->indexes, copy->values, sparse->rows[row].count, context);
        edited->rows[row] = sparse->rows[row];
        sparse->rows[row].data = nullptr;
        sparse_store(edited, row, (SparseRun){count, copy->indexes, copy->values});
    }
    Sparse old = *sparse;
    *sparse = *edited;
    *edited = old;
    sparse_free(edited);
}

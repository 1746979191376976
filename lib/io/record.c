#include "io/record.h"

#include "io/input.h"

#include <sys/stat.h>

Record record_read(const char *path)
{
    Record record = {};
    Input *input = input_open(path);
    Line line;
    if (!input_line(input, &line) || !text_is(line.text, "key\tvalue"))
        fail("%s does not start with the columns key and value; give a folder that roma or md-gsa "
             "wrote",
             path);
    for (size_t capacity = 0; input_line(input, &line); record.count++) {
        Text key = {};
        text_split(&line.text, '\t', &key);
        RESERVE(record.rows, capacity, record.count + 1);
        record.rows[record.count] =
            (RecordRow){text_keep(key, &record.arena),
                        line.text.start ? text_keep(line.text, &record.arena) : ""};
    }
    input_close(input);
    struct stat status;
    if (stat(path, &status) == 0)
        record.written = status.st_mtim;
    return record;
}

void record_free(Record *record)
{
    free(record->rows);
    arena_free(&record->arena);
    *record = (Record){};
}

const char *record_value(const Record *record, const char *key)
{
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(record->rows[i].key, key) == 0)
            return record->rows[i].value;
    return nullptr;
}

bool record_has(const Record *record, const char *key, const char *value)
{
    for (size_t i = 0; i < record->count; i++)
        if (strcmp(record->rows[i].key, key) == 0 && strcmp(record->rows[i].value, value) == 0)
            return true;
    return false;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

StringList record_files(const Record *record, const char *option)
{
    StringList files = {NEW(const char *, record->count), 0};
    for (const RecordRow *row = record->rows; row < record->rows + record->count; row++) {
        struct stat status;
        if (strncmp(row->key, "file.", 5) != 0 || strcmp(row->key + 5, option) != 0 ||
            stat(row->value, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (is_later(status.st_mtim, record->written))
            message_warning(
                "%s has changed since the run, and is not used; name it with --%s to use it",
                row->value, option);
        else
            files.items[files.count++] = row->value;
    }
    return files;
}

/* The word at `start` ends at the quote that opened it, or else at a space. A path that the record
 * knows may hold spaces without quotes. */
static size_t word_length(const Record *record, const char *start, char before)
{
    size_t length = 0;
    for (size_t i = 0; i < record->count; i++) {
        const char *value = record->rows[i].value, *slash = strrchr(value, '/');
        size_t folder = slash && strchr(record->rows[i].key, '.') ? (size_t)(slash - value) : 0;
        if (strncmp(start, value, folder) == 0)
            length = size_max(length, folder);
    }
    const char *close = before == '\'' || before == '"' ? strchr(start + length, before) : nullptr;
    if (close && strchr("/~.", *start))
        return (size_t)(close - start);
    while (start[length] && !strchr(" '\"=", start[length]))
        length += start[length] == '\\' && start[length + 1] ? 2 : 1;
    return length;
}

void record_add_without_folders(Buffer *out, const Record *record, const char *text)
{
    for (const char *at = text; *at;) {
        Text word = {at, word_length(record, at, *(at > text ? at - 1 : " "))};
        const char *slash = word.length ? memrchr(at, '/', word.length - 1) : nullptr;
        /* A name such as WT/GFP is no path. */
        if (slash && (strchr("/~.", *at) || memchr(slash, '.', (size_t)(text_end(word) - slash))))
            at = slash + 1;
        const char *end = text_end(word) + (*text_end(word) != '\0');
        buffer_add_text(out, text_between(at, end));
        at = end;
    }
}

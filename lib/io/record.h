/* run.tsv, where roma and md-gsa record a run as rows of `key value`. roma(1) lists the keys. */
#ifndef IO_RECORD_H
#define IO_RECORD_H

#include "base/buffer.h"
#include "base/options.h"

#include <time.h>

typedef struct {
    const char *key, *value;
} RecordRow;

/* {0} is a run of which nothing is known. */
typedef struct {
    RecordRow *rows;
    size_t count;
    struct timespec written;
    Arena arena;
} Record;

Record record_read(const char *path);
void record_free(Record *record);

/* The first value of a key such as "bh-adjust.method", or nullptr. Records of 0.1.1 have no such
 * keys.
 */
const char *record_value(const Record *record, const char *key);
bool record_has(const Record *record, const char *key, const char *value);

/* The inputs that the run had as --OPTION, and that are still there unchanged. Free the items. */
StringList record_files(const Record *record, const char *option);

/* Adds text from the record with each path in it cut down to the file's name. */
void record_add_without_folders(Buffer *out, const Record *record, const char *text);

#endif

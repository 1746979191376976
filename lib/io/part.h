/* The part of a table that one shard of a job writes.
 *
 * It is the table's header and some of its rows, with a stamp before the first column's name:
 * "shard:I/N:JOB:SUM:set". JOB stands for the data, sets and options, and SUM is the CRC-32 of all
 * that follows the stamp. Since the stamp is in the header, a part without rows has one too. */
#ifndef IO_PART_H
#define IO_PART_H

#include "base/options.h"
#include "base/output.h"

#include <stdint.h>

/* {0} is the whole table, which has no stamp. */
typedef struct {
    Shard shard;
    uint64_t job;
} Part;

/* Writes the header line, then the rows as output_rows() does. */
void part_write(Part part, Output *output, const char *header, size_t count, RowWriter *add_row,
                const void *context);

/* Whether this column name starts with a stamp. */
bool part_is_stamped(Text name);

typedef struct {
    const char *file;
    Part part;
    Buffer header, rows; /* without the stamp; for the caller to free */
    size_t count;
} PartFile;

/* Fails on a file that is no part, or that is not as it was written. */
PartFile part_read(const char *path);

#endif

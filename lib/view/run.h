/* run.tsv, where roma and md-gsa record what they ran: rows of `key value`. */
#ifndef VIEW_RUN_H
#define VIEW_RUN_H

#include "io/table.h"

/* {0} is a run of which nothing is known. */
typedef struct {
    struct RunEntry {
        const char *key, *value;
    } * entries;
    size_t count;
    Arena arena;
} Run;

Run run_read(const char *path);
void run_free(Run *run);

/* The word after the option in the tool's command: "" if it is the last, NULL if it is not there.
 * The word lasts as long as the run. */
const char *run_option(Run *run, const char *tool, const char *option);

#endif

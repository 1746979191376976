/* One table of options per tool feeds its parser and --help. The manual's OPTIONS sections and
 * the completions are made from --help by `make manual`. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} StringList;

/* Exactly one of the pointers is set. What it points to is the default, which --help shows
 * unless it is nullptr or outside [min, max]. */
typedef struct {
    const char *name;
    const char *argument; /* "N" or "FILE"; for a choice, the words in enum order: "a|b" */
    const char *help;
    bool *flag;
    const char **text;
    const char **input;  /* a file to read */
    const char **output; /* a file to write */
    StringList *inputs;  /* files to read; the option may be repeated; free .items afterwards */
    StringList *texts;   /* likewise, for text */
    int *choice;
    size_t *count;
    double *real;
    double min, max; /* for a count or a real; a max of 0 sets no limit */
    bool required;
    const char *needs; /* the name of an option that must be given with this one */
} Option;

enum { USES_DIGITS = 1, USES_SEED = 2, USES_THREADS = 4 };

typedef struct {
    const char *name;
    const char *operands;  /* as the usage line shows them; nullptr stands for "[FILE]" */
    const char *purpose;   /* a sentence or two */
    const char *example;   /* one or more lines */
    const Option *options; /* ends with {0} */
    unsigned uses;
    size_t max_operands;   /* 0 stands for 1 */
    bool file_is_optional; /* no operand does not mean that standard input is read */
} Command;

/* The operands, and the options that all tools share. */
typedef struct {
    const char *input;  /* the first operand, or "-" */
    const char *output; /* "-" for standard output */
    char **operands;
    size_t operand_count;
    int digits;
    size_t seed;
} Invocation;

/* Fills in the options, sets up messages and threads, and refuses an output that is also an input.
 * Exits after --help, --version or bad usage. */
Invocation options_parse(const Command *command, int argc, char **argv);

/* Adds a row for the run record (io/record.h) to the file that GSATOOLS_SETTINGS names, if any.
 * options_parse() adds every option that has a value; this is for a default that is settled later.
 */
void options_record(const char *tool, const char *option, const char *value);

/* Refuses the run if --min is above --max. */
void options_check_range(size_t min, size_t max);

/* The files of one run, checked so that none is overwritten while it is still wanted. Start from
 * {0}. options_parse() checks those that the table names. */
typedef struct {
    struct PathUse *uses;
    size_t count;
} Paths;

/* Each fails with a usage error if the path clashes with an earlier one. "-" is standard. */
void paths_add_input(Paths *paths, const char *path);
void paths_add_output(Paths *paths, const char *path);
void paths_free(Paths *paths);

/* --shard I/N: one of N parts of a job, each run on its own. */
typedef struct {
    size_t number; /* from 1 */
    size_t count;  /* 0 when the job is not split */
} Shard;

/* nullptr gives {0}. Fails with a usage error on anything but I/N. */
Shard shard_parse(const char *text);

typedef struct {
    size_t first, count;
} ShardRange;

/* The shard's part of `total` items, or all of them if the job is not split. */
ShardRange shard_range(Shard shard, size_t total);

#endif

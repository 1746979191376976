/* One table of options per tool feeds its parser and --help. The manual's OPTIONS sections and
 * the completions are made from --help by `make manual`. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char **items;
    size_t count;
} StringList;

/* Exactly one of the pointers is set. What it points to is the default, which --help shows
 * unless it is NULL or outside [min, max]. */
typedef struct {
    const char *name;
    const char *argument; /* "N" or "FILE"; for a choice, the words in enum order: "a|b" */
    const char *help;
    bool *flag;
    const char **text;
    const char **input;  /* a file to read */
    const char **output; /* a file to write */
    StringList *inputs;  /* files to read; the option may be repeated; free .items afterwards */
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
    const char *operands;  /* as the usage line shows them; NULL stands for "[FILE]" */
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

/* Refuses the run if --min is above --max. */
void options_check_range(size_t min, size_t max);

#endif

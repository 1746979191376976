/* Sizes past which input is refused. gsatools(7) lists them for users. */
#ifndef BASE_SIZE_LIMITS_H
#define BASE_SIZE_LIMITS_H

enum {
    LIMIT_LINE_MIB = 128,
    LIMIT_IDLE_LINES = 2000000, /* blank lines and comments in a row; a worksheet has half that */
    LIMIT_COLUMNS = 10000000,
    LIMIT_P_COLUMNS = 10000,
    LIMIT_ROWS = 200000000,
    LIMIT_SET_SIZE = 1000000,
    LIMIT_ONTOLOGY_LEVELS = 1000,
    LIMIT_DRAWS = 100000000,
    LIMIT_SHARDS = 100000,
    LIMIT_THREADS = 256,
};

#endif

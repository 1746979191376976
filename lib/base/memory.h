/* Allocation that either succeeds or ends the run with a message. free() releases all of it. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* NEW zeroes its memory; RESIZE and RESERVE leave the added part unset. */
#define NEW(type, count) ((type *)memory_new((count), sizeof(type)))
#define RESIZE(array, count) ((array) = memory_resize((array), (count), sizeof *(array)))

/* Makes room for `count` items, at least doubling `capacity` whenever it has to grow. */
#define RESERVE(array, capacity, count)                                                            \
    ((count) > (capacity) ? (void)RESIZE(array, (capacity) = size_max(count, 2 * (capacity)))      \
                          : (void)0)

[[gnu::malloc, gnu::returns_nonnull]] void *memory_new(size_t count, size_t size);
[[nodiscard, gnu::returns_nonnull]] void *memory_resize(void *old, size_t count, size_t size);

/* Starting on a cache line, and unset or zeroed. */
[[gnu::malloc, gnu::returns_nonnull]] void *memory_unset_aligned(size_t count, size_t size);
[[gnu::malloc, gnu::returns_nonnull]] void *memory_new_aligned(size_t count, size_t size);

/* The same, and on huge pages if it is large: for a table that is read at random. */
[[gnu::malloc, gnu::returns_nonnull]] void *memory_new_huge(size_t bytes);

/* The same but not zeroed, so that the threads that fill it share its page faults. */
[[gnu::malloc, gnu::returns_nonnull]] void *memory_unset_huge(size_t bytes);

static inline size_t size_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t size_round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* Many small allocations that never move and are freed together. Start from {}. */
typedef struct {
    struct ArenaChunk *chunk;
    size_t used, capacity;
} Arena;

/* Unset memory, aligned for a double. */
[[nodiscard, gnu::returns_nonnull]] void *arena_new(Arena *arena, size_t bytes);
void arena_free(Arena *arena);

#endif

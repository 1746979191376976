#include "base/memory.h"

#include "base/message.h"

#include <math.h>
#include <stdckdint.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* The fuzzer's build sets 1, so that ASan guards each allocation. */
#ifndef ARENA_CHUNK_BYTES
#define ARENA_CHUNK_BYTES (1 << 18)
#endif

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    double bytes[];
};

[[noreturn]] static void fail_memory(size_t count, size_t size)
{
    fail("out of memory when asking for %.0f MiB; use a smaller input or allow more memory",
         ceil((double)count * (double)size / (1 << 20)));
}

/* Never 0, so that nullptr always means failure. */
static size_t checked_bytes(size_t count, size_t size)
{
    size_t bytes = 0;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX)
        fail_memory(count, size);
    return size_max(bytes, 1);
}

static void *checked(void *memory, size_t count, size_t size)
{
    if (!memory)
        fail_memory(count, size);
    return memory;
}

void *memory_new(size_t count, size_t size)
{
    return checked(calloc(checked_bytes(count, size), 1), count, size);
}

void *memory_resize(void *old, size_t count, size_t size)
{
    return checked(realloc(old, checked_bytes(count, size)), count, size);
}

static size_t aligned_bytes(size_t count, size_t size)
{
    return size_round_up(checked_bytes(count, size), CACHE_LINE);
}

void *memory_unset_aligned(size_t count, size_t size)
{
    return checked(aligned_alloc(CACHE_LINE, aligned_bytes(count, size)), count, size);
}

void *memory_new_aligned(size_t count, size_t size)
{
    return memset(memory_unset_aligned(count, size), 0, aligned_bytes(count, size));
}

void *memory_unset_huge(size_t bytes)
{
    size_t alignment = bytes < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
    bytes = size_round_up(checked_bytes(bytes, 1), alignment);
    void *memory = checked(aligned_alloc(alignment, bytes), bytes, 1);
    if (alignment == HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void *memory_new_huge(size_t bytes)
{
    return memset(memory_unset_huge(bytes), 0, bytes);
}

void *arena_new(Arena *arena, size_t bytes)
{
    bytes = size_round_up(bytes, sizeof(double));
    if (!arena->chunk || bytes > arena->capacity - arena->used) {
        size_t capacity = size_max(bytes, ARENA_CHUNK_BYTES);
        struct ArenaChunk *chunk = memory_resize(nullptr, sizeof *chunk + capacity, 1);
        chunk->previous = arena->chunk;
        *arena = (Arena){.chunk = chunk, .capacity = capacity};
    }
    arena->used += bytes;
    return (char *)arena->chunk->bytes + arena->used - bytes;
}

void arena_free(Arena *arena)
{
    while (arena->chunk) {
        struct ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    *arena = (Arena){};
}

/* Distinct names, numbered in the order they were added. Start from {}. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include "base/text.h"

typedef struct {
    Text *texts; /* each is terminated, so texts[i].start is a C string */
    size_t count, capacity;
    struct NameSlot *slots;
    size_t slot_count;
    Arena arena;
} Names;

/* The number of `name`, which is copied in if new: then the result is the old count. */
size_t names_add(Names *names, Text name);

/* The number of `name`, or NOT_FOUND. Any number of threads may look up at once. */
size_t names_find(const Names *names, Text name);

/* The same for many names, and a few times as fast. */
void names_find_all(const Names *names, const Text *wanted, size_t count, size_t *numbers);

static inline const char *names_at(const Names *names, size_t number)
{
    return names->texts[number].start;
}

void names_free(Names *names);

#endif

#include "base/names.h"

#include "base/hash.h"

enum { FIRST_SLOT_COUNT = 64 };

/* Open addressing. A slot settles a name of up to 8 bytes, as most gene symbols are, on its own. */
struct NameSlot {
    uint64_t tail;
    uint32_t length;
    uint32_t number_after; /* the name's number + 1, or 0 in a free slot */
};

static inline struct NameSlot *probe(const Names *names, Text name, uint64_t tail, size_t at)
{
    for (;; at++) {
        struct NameSlot *slot = &names->slots[at & (names->slot_count - 1)];
        if (!slot->number_after)
            return slot;
        if (slot->tail == tail && slot->length == name.length &&
            (name.length <= 8 || text_equals(names->texts[slot->number_after - 1], name)))
            return slot;
    }
}

static inline struct NameSlot *find_slot(const Names *names, Text name)
{
    return probe(names, name, hash_tail(name), hash_text(name));
}

static void fill_slot(struct NameSlot *slot, Text name, size_t number)
{
    *slot = (struct NameSlot){hash_tail(name), (uint32_t)name.length, (uint32_t)number + 1};
}

static void grow_slots(Names *names)
{
    free(names->slots);
    names->slot_count = size_max(2 * names->slot_count, FIRST_SLOT_COUNT);
    names->slots = NEW(struct NameSlot, names->slot_count);
    for (size_t i = 0; i < names->count; i++)
        fill_slot(find_slot(names, names->texts[i]), names->texts[i], i);
}

size_t names_add(Names *names, Text name)
{
    if (2 * names->count >= names->slot_count)
        grow_slots(names);
    struct NameSlot *slot = find_slot(names, name);
    if (!slot->number_after) {
        RESERVE(names->texts, names->capacity, names->count + 1);
        names->texts[names->count] = (Text){text_keep(name, &names->arena), name.length};
        fill_slot(slot, name, names->count++);
    }
    return slot->number_after - 1;
}

size_t names_find(const Names *names, Text name)
{
    return names->slots ? (size_t)find_slot(names, name)->number_after - 1 : NOT_FOUND;
}

/* The slots of a batch are fetched ahead, and a short name's first few are searched without a
 * branch.
 */
void names_find_all(const Names *names, const Text *wanted, size_t count, size_t *numbers)
{
    enum { BATCH = 64, NEAR_SLOTS = 3 };
    uint64_t tails[BATCH];
    size_t mask = names->slot_count - 1;
    for (size_t i = 0; !names->slots && i < count; i++)
        numbers[i] = NOT_FOUND;
    for (size_t from = 0; names->slots && from < count; from += BATCH) {
        size_t end = size_min(from + BATCH, count);
        for (size_t i = from; i < end; i++) {
            tails[i - from] = hash_tail(wanted[i]);
            numbers[i] = hash_text(wanted[i]) & mask;
            __builtin_prefetch(&names->slots[numbers[i]]);
        }
        for (size_t i = from; i < end; i++) {
            size_t number_after = 0, is_full = 1;
            for (size_t k = 0; k < NEAR_SLOTS; k++) {
                const struct NameSlot *slot = &names->slots[(numbers[i] + k) & mask];
                size_t differs = (slot->tail ^ tails[i - from]) | (slot->length ^ wanted[i].length);
                number_after |= slot->number_after & -(size_t)!differs;
                is_full &= slot->number_after != 0;
            }
            if (wanted[i].length > 8 || is_full > number_after)
                number_after = probe(names, wanted[i], tails[i - from], numbers[i])->number_after;
            numbers[i] = number_after - 1;
        }
    }
}

void names_free(Names *names)
{
    free(names->texts);
    free(names->slots);
    arena_free(&names->arena);
    *names = (Names){};
}

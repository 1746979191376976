/* 64-bit hashes. Saved nulls hold fingerprints made from these, so they must never change. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/text.h"

#include <endian.h>
#include <stdint.h>

/* The SplitMix64 finaliser (Steele, Lea and Flood 2014). */
static inline uint64_t hash_mix(uint64_t x)
{
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

static inline uint64_t hash_load(const char *bytes, size_t count)
{
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return le64toh(word);
}

/* The last (at most eight) bytes as one word. With the length, it identifies a short text. */
static inline uint64_t hash_tail(Text text)
{
    const char *start = text.start, *end = text_end(text);
    if (text.length > 8)
        return hash_load(end - 8, 8);
    if (text.length >= 4)
        return hash_load(start, 4) | hash_load(end - 4, 4) << 32;
    if (text.length == 0)
        return 0;
    return hash_load(start, 1) | hash_load(start + text.length / 2, 1) << 8 |
           hash_load(end - 1, 1) << 16;
}

static inline uint64_t hash_text(Text text)
{
    uint64_t hash = text.length * 0x9E3779B97F4A7C15;
    for (size_t at = 0; at + 8 < text.length; at += 8)
        hash = hash_mix(hash ^ hash_load(text.start + at, 8));
    return hash_mix(hash ^ hash_tail(text));
}

static inline uint64_t hash_more(uint64_t hash, Text text)
{
    return hash_mix(hash_mix(hash) ^ hash_text(text));
}

static inline uint64_t hash_number(uint64_t hash, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return hash_mix(hash ^ bits);
}

#endif

#include "stats/shuffle.h"

#include "stats/order.h"
#include "stats/random.h"

#include <math.h>

typedef struct {
    uint64_t identity; /* the least of its samples' */
    Random random;
    double piece_end;
    size_t first, last; /* of the cycle that is being built */
} Block;

/* Each sample falls on a point of [0, 1) that its name decides. The interval is broken again and
 * again at a uniform point of what remains, and the samples on one piece form a cycle, in order:
 * that is a uniform permutation (Kerov, Olshanski and Vershik's virtual permutations). Unlike a
 * Fisher-Yates shuffle, it changes little when a sample is absent, which only leaves its cycle. */
void shuffle_draw(const Design *design, uint64_t seed, size_t number, size_t *donors)
{
    uint64_t shuffle = random_stream(seed, number).state;
    Block *blocks = NEW(Block, design->blocks);
    double *points = NEW(double, design->count);
    for (size_t b = 0; b < design->blocks; b++)
        blocks[b].identity = UINT64_MAX;
    for (size_t i = 0; i < design->count; i++) {
        Random random = random_stream(shuffle, design->identity[i]);
        Block *block = &blocks[design->block[i]];
        points[i] = random_uniform(&random);
        if (design->identity[i] <= block->identity)
            *block = (Block){design->identity[i], random};
    }
    Ranked *order = order_of(points, design->count);
    for (const Ranked *sample = order; sample < order + design->count; sample++) {
        Block *block = &blocks[design->block[sample->index]];
        if (sample->value < block->piece_end)
            donors[block->last] = sample->index;
        else
            block->first = sample->index;
        while (sample->value >= block->piece_end)
            block->piece_end += (1 - block->piece_end) * random_uniform(&block->random);
        block->last = sample->index;
        donors[block->last] = block->first;
    }
    free(order);
    free(points);
    free(blocks);
}

/* The product of each block's multinomial coefficient, built up a sample at a time. */
double shuffle_labellings(const Design *design)
{
    const double *tested = design->columns + (design->width - 1) * design->count;
    double *block_sizes = NEW(double, design->blocks), *kind_sizes = NEW(double, design->count);
    double labellings = 1;
    Names kinds = {0};
    for (size_t i = 0; i < design->count; i++) {
        double kind[] = {(double)design->block[i], (double)design->group[i], tested[i]};
        size_t number = names_add(&kinds, (Text){(const char *)kind, sizeof kind});
        labellings *= ++block_sizes[design->block[i]] / ++kind_sizes[number];
    }
    names_free(&kinds);
    free(block_sizes);
    free(kind_sizes);
    return round(labellings);
}

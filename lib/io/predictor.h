/* The variables of a sample sheet as parts of a linear model. All that is made is in the arena. */
#ifndef IO_PREDICTOR_H
#define IO_PREDICTOR_H

#include "io/variables.h"
#include "stats/design.h"

#define ARENA_NEW(arena, type, count)                                                              \
    ((type *)memset(arena_new(arena, (count) * sizeof(type)), 0, (count) * sizeof(type)))

/* A factor if it has `level`, or else `width` columns. */
typedef struct {
    const char *name;
    size_t count;
    size_t *level, levels;
    double *columns;
    size_t width;
} Predictor;

Predictor predictor_of(const Variable *variable, size_t count, Arena *arena);

/* A factor stays one unless it `varies` within a mean; then its indicators are averaged. */
Predictor predictor_average(const Predictor *from, Averaging how, bool *varies, Arena *arena);

/* Appends its columns. A factor's first level has none. Fails past the limit on a model's size. */
void predictor_add_to(LinearModel *model, const Predictor *predictor, Arena *arena);

/* The factor with the most levels is absorbed. Returns the number of the other factors' columns,
 * which come first. */
size_t predictors_model(const Predictor *start, size_t predictors, size_t count, LinearModel *model,
                        Arena *arena);

#endif

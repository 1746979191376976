#include "io/predictor.h"

enum { MOST_COLUMNS = 1000 };

static size_t width_of(const Predictor *predictor)
{
    return predictor->level ? predictor->levels - 1 : predictor->width;
}

static void check_width(const Predictor *predictor, size_t width)
{
    if (width > MOST_COLUMNS)
        fail("column '%s' takes the model past the limit of %d terms; use fewer groups",
             predictor->name, MOST_COLUMNS);
}

static double value_at(const Predictor *predictor, size_t column, size_t i)
{
    return predictor->level ? predictor->level[i] == column + 1
                            : predictor->columns[column * predictor->count + i];
}

Predictor predictor_average(const Predictor *from, Averaging how, bool *varies, Arena *arena)
{
    Predictor to = {from->name, how.count, ARENA_NEW(arena, size_t, how.count), from->levels};
    size_t *last = NEW(size_t, how.count);
    double *totals = NEW(double, how.count);
    *varies = false;
    for (size_t i = 0; i < how.from; i++) {
        size_t at = how.into[i];
        if (how.weights[i] == 0)
            continue;
        if (totals[at] > 0)
            *varies |= from->level ? from->level[i] != from->level[last[at]]
                                   : from->columns[i] != from->columns[last[at]];
        totals[at] += how.weights[i];
        last[at] = i;
        to.level[at] = from->level ? from->level[i] : 0;
    }
    if (*varies || !from->level) {
        check_width(from, to.width = width_of(from));
        to.level = nullptr;
        to.columns = ARENA_NEW(arena, double, (to.width * how.count));
        for (size_t c = 0; c < to.width; c++)
            for (size_t i = 0; i < how.from; i++)
                to.columns[c * how.count + how.into[i]] +=
                    value_at(from, c, i) * how.weights[i] / totals[how.into[i]];
    }
    free(last);
    free(totals);
    return to;
}

void predictor_add_to(LinearModel *model, const Predictor *predictor, Arena *arena)
{
    size_t width = width_of(predictor), count = model->count;
    check_width(predictor, model->width + width);
    double *columns = ARENA_NEW(arena, double, (model->width + width) * count);
    if (model->width)
        memcpy(columns, model->columns, model->width * count * sizeof *columns);
    for (size_t c = 0; c < width; c++)
        for (size_t i = 0; i < count; i++)
            columns[(model->width + c) * count + i] = value_at(predictor, c, i);
    model->columns = columns;
    model->width += width;
}

Predictor predictor_of(const Variable *variable, size_t count, Arena *arena)
{
    Predictor predictor = {variable->name, count, .levels = variable->levels.count};
    if (variable->numbers) {
        predictor.columns = ARENA_NEW(arena, double, count);
        predictor.width = 1;
        for (size_t i = 0; i < count; i++)
            predictor.columns[i] = variable->numbers[i] - variable->numbers[0];
    } else if (variable->name) {
        predictor.level =
            memcpy(ARENA_NEW(arena, size_t, count), variable->level, count * sizeof(size_t));
    }
    return predictor;
}

size_t predictors_model(const Predictor *start, size_t predictors, size_t count, LinearModel *model,
                        Arena *arena)
{
    const Predictor *end = start + predictors, *widest = nullptr;
    for (const Predictor *p = start; p < end; p++)
        widest = p->level && (!widest || p->levels > widest->levels) ? p : widest;
    *model = (LinearModel){count, widest ? widest->level : ARENA_NEW(arena, size_t, count),
                           widest ? widest->levels : 1};
    for (const Predictor *p = start; p < end; p++)
        if (p->level && p != widest)
            predictor_add_to(model, p, arena);
    size_t factor_columns = model->width;
    for (const Predictor *p = start; p < end; p++)
        if (p->width)
            predictor_add_to(model, p, arena);
    return factor_columns;
}

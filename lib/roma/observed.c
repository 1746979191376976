#include "roma/observed.h"

#include "base/limits.h"

#include <math.h>

enum { SMALLEST_SET = 3 };

static size_t column_of(const Table *table, const char *name)
{
    return layout_require(&table->layout, text_of(name), "give the output of pc1-score");
}

static void read_sizes(Observed *observed)
{
    const Table *table = &observed->table;
    size_t column = column_of(table, "n");
    double *sizes = table_numbers(table, column);
    for (size_t row = 0; row < table->count; row++) {
        if (!(sizes[row] >= SMALLEST_SET && sizes[row] <= LIMIT_SET_SIZE) ||
            sizes[row] != floor(sizes[row]))
            fail_at(table_place(table, row, column), "'%.*s' is not a set's size; rerun pc1-score",
                    TEXT_SHOWN(table_cell(table, row, column)));
        observed->sizes[row] = (size_t)sizes[row];
    }
    free(sizes);
}

static void read_models(Observed *observed)
{
    const Table *table = &observed->table;
    for (size_t row = 0; row < table->count; row++) {
        Text token = table_cell(table, row, observed->model_column);
        Place place = table_place(table, row, observed->model_column);
        Model model = model_parse(token, place);
        if (!model.members != !(model.weighting.hash || model.weighting.opposed) ||
            model.weighting.opposed > observed->sizes[row] / 2)
            fail_at(place, "'%.*s' is not the model of this row's scores; rerun pc1-score",
                    TEXT_SHOWN(token));
        if (row == 0)
            observed->model = model;
        if (!model_same_fit(&model, &observed->model))
            fail_at(place,
                    "'%.*s' comes from another matrix or other options than the first row; test "
                    "each run of pc1-score on its own",
                    TEXT_SHOWN(token));
        observed->models[row] = model;
        observed->model.ignore_case |= model.ignore_case;
        observed->has_strata &= model.strata.length > 0;
    }
}

Observed observed_read(const char *path)
{
    Observed observed = {table_read(path), .has_strata = true};
    const Table *table = &observed.table;
    observed.count = table->count;
    observed.sizes = NEW(size_t, table->count);
    observed.models = NEW(Model, table->count);
    observed.set_column = column_of(table, "set");
    observed.model_column = column_of(table, "model");
    read_sizes(&observed);
    read_models(&observed);
    for (Statistic s = 0; s < STATISTICS; s++) {
        size_t column = s == STATISTIC_CONCORDANCE
                            ? layout_find(&table->layout, text_of(statistic_name(s)))
                            : column_of(table, statistic_name(s));
        if (column == NOT_FOUND)
            continue;
        double *values = observed.values[s] = table_numbers(table, column);
        bool any = table->count == 0;
        for (size_t row = 0; row < table->count; row++) {
            values[row] = s == STATISTIC_SHIFT ? fabs(values[row]) : values[row];
            any |= !isnan(values[row]);
        }
        observed.tests |= any ? test_of(s) : 0;
    }
    return observed;
}

void observed_free(Observed *observed)
{
    table_free(&observed->table);
    free(observed->sizes);
    free(observed->models);
    for (size_t s = 0; s < STATISTICS; s++)
        free(observed->values[s]);
}

void observed_check_pool(const Observed *observed, const Pool *pool)
{
    if (observed->count && model_shorten(pool->fingerprint) != observed->model.data)
        fail("%s: this is not the matrix that was scored, as its ids or values differ; give "
             "--matrix the file that pc1-score read",
             pool->file);
    for (size_t row = 0; row < observed->count; row++)
        if (observed->sizes[row] > pool->size)
            fail_at(table_place(&observed->table, row, NOT_FOUND),
                    "a set of %zu genes is larger than the matrix; rerun pc1-score",
                    observed->sizes[row]);
}

const GeneSet *observed_find_set(const Observed *observed, size_t row, const Collection *collection,
                                 bool needed)
{
    Text name = table_cell(&observed->table, row, observed->set_column);
    Place place = table_place(&observed->table, row, observed->set_column);
    size_t at = collection ? names_find(&collection->names, name) : NOT_FOUND;
    if (at == NOT_FOUND && needed && !collection)
        fail_at(place, "set '%.*s' has %s; give --sets with the GMT that pc1-score read",
                TEXT_SHOWN(name),
                observed->models[row].members
                    ? "weights, which its null needs too"
                    : "no strata in its model, so matching needs its members");
    if (at == NOT_FOUND && needed)
        fail_at(place, "set '%.*s' is not in %s; give --sets the GMT that pc1-score read",
                TEXT_SHOWN(name), collection->file);
    if (at == NOT_FOUND)
        return nullptr;
    const GeneSet *set = &collection->sets[at];
    const Model *scored = &observed->models[row];
    Model given = {};
    model_describe_set(&given, set, collection->genes);
    if (set->size != observed->sizes[row] || given.members != scored->members ||
        given.weighting.hash != scored->weighting.hash)
        fail_at(place,
                "set '%.*s' has other members or weights in %s than were scored; give --sets the "
                "GMT that pc1-score read",
                TEXT_SHOWN(name), collection->file);
    return set;
}

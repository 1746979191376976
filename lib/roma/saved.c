#include "roma/saved.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/guess.h"
#include "io/table.h"

#include <math.h>

enum { SIZE, DRAW, FIRST_STATISTIC, MODEL = FIRST_STATISTIC + STATISTICS, COLUMNS };

static const char *const NAMES[COLUMNS] = {"size", "draw", "L1", "gap", "shift", "model"};

static const char TAIL_MARK[] = "p=";

typedef struct {
    const Null *null;
    const char *token;
    size_t first;
} Printing;

static void add_draw(Buffer *out, size_t row, const void *context)
{
    const Printing *printing = context;
    buffer_add_number(out, (double)printing->null->size, NUMBER_MAX_DIGITS);
    buffer_cell_count(out, printing->first + row + 1);
    for (size_t s = 0; s < STATISTICS; s++)
        buffer_cell_number(out, printing->null->draws[s][row], NUMBER_MAX_DIGITS);
    buffer_cell(out, printing->token);
    buffer_add_char(out, '\n');
}

void saved_write_draws(const Nulls *nulls, Model model, size_t first, Output *output)
{
    Buffer text = {0};
    for (size_t i = 0; i < COLUMNS; i++)
        buffer_printf(&text, "%s%c", NAMES[i], i == MODEL ? '\n' : '\t');
    output_write(output, &text);
    for (size_t i = 0; i < nulls->count; i++) {
        const Null *null = nulls->items[i];
        model.weighting = null->weighting;
        text.length = 0;
        model_add_token(&text, &model);
        output_rows(output, null->count, add_draw, &(Printing){null, buffer_string(&text), first});
    }
    buffer_free(&text);
}

void saved_write_tails(const Nulls *nulls, Model model, Output *output)
{
    Buffer text = {0};
    for (size_t i = 0; i < nulls->count; i++) {
        const Null *null = nulls->items[i];
        size_t depth = 0;
        for (size_t s = 0; s < STATISTICS; s++)
            depth = size_max(depth, null->tails[s].depth);
        model.weighting = null->weighting;
        for (size_t level = 0; level < depth; level++) {
            buffer_printf(&text, "%zu\t%s%.3g", null->size, TAIL_MARK, tail_probability(level));
            for (const Tail *tail = null->tails; tail < null->tails + STATISTICS; tail++)
                buffer_cell_number(&text, level < tail->depth ? tail->levels[level] : NAN,
                                   NUMBER_MAX_DIGITS);
            buffer_add_char(&text, '\t');
            model_add_token(&text, &model);
            buffer_add_char(&text, '\n');
        }
    }
    output_write(output, &text);
    buffer_free(&text);
    output_close(output);
}

/* The draws of one null from one seed. */
typedef struct {
    Null *null;
    size_t seed, draws;
    size_t offset; /* in the null's arrays */
    size_t seen;
    bool *has_draw;
} Run;

typedef struct {
    Nulls *nulls;
    Model model; /* of the first row */
    Names tokens, run_keys;
    Model *models; /* by token */
    Run *runs;
    size_t model_capacity, run_capacity;
} Loader;

static const Model *model_of(Loader *loader, Text token, Place place)
{
    size_t known = loader->tokens.count, at = names_add(&loader->tokens, token);
    if (at < known)
        return &loader->models[at];
    RESERVE(loader->models, loader->model_capacity, at + 1);
    const Model *model = &loader->models[at];
    loader->models[at] = model_parse(token, place);
    if (model->draws == 0 || model->draws > LIMIT_DRAWS)
        fail_at(place, "'%.*s' is not the model of a draw; give a file from null-grid --save",
                TEXT_SHOWN(token));
    if (at == 0)
        loader->model = *model;
    if (!model_same_fit(model, &loader->model) || model->sizes != loader->model.sizes ||
        model->match != loader->model.match || model->min_p != loader->model.min_p)
        fail_at(place, "model '%s' does not go with '%s'; load draws of one matrix and options",
                names_at(&loader->tokens, at), names_at(&loader->tokens, 0));
    return model;
}

static Run *run_of(Loader *loader, size_t size, const Model *model, Place place)
{
    const uint64_t key[] = {size, model->weighting.opposed, model->weighting.hash, model->seed};
    size_t known = loader->run_keys.count;
    size_t at = names_add(&loader->run_keys, (Text){(const char *)key, sizeof key});
    if (at == known) {
        RESERVE(loader->runs, loader->run_capacity, at + 1);
        Null *null = nulls_get(loader->nulls, size, model->weighting);
        loader->runs[at] = (Run){null, model->seed, model->draws, null->count,
                                 .has_draw = NEW(bool, model->draws)};
        null_resize(null, null->count + model->draws);
    }
    if (loader->runs[at].draws != model->draws)
        fail_at(place, "runs of %zu and %zu draws share seed %zu, and so their draws; load one",
                loader->runs[at].draws, model->draws, model->seed);
    return &loader->runs[at];
}

static double read_value(const Layout *layout, Line row, size_t column, double whole_up_to)
{
    Text cell = cells_at(row.text, column);
    double value = 0;
    if (!number_parse_cell(cell, &value) || !(value >= 0) ||
        (whole_up_to > 0 && (value < 1 || value > whole_up_to || value != floor(value))))
        fail_at(layout_place(layout, row.number, column),
                "'%.*s' cannot stand here in a saved null; save it again", TEXT_SHOWN(cell));
    return value;
}

static void read_level(Null *null, const Layout *layout, const size_t *columns, Line row)
{
    Text cell = cells_at(row.text, columns[DRAW]);
    double p = 0, value = 0;
    number_parse(text_between(cell.start + strlen(TAIL_MARK), text_end(cell)), &p);
    for (size_t s = 0; s < STATISTICS; s++) {
        Tail *tail = &null->tails[s];
        size_t column = columns[FIRST_STATISTIC + s];
        if (number_parse_cell(cells_at(row.text, column), &value) && isnan(value))
            continue;
        if (tail->depth == TAIL_LEVELS || !(fabs(p / tail_probability(tail->depth) - 1) < 0.01))
            fail_at(layout_place(layout, row.number, columns[DRAW]),
                    "tail level '%.*s' is repeated or out of order; load each run once, as saved",
                    TEXT_SHOWN(cell));
        tail->levels[tail->depth++] = read_value(layout, row, column, 0);
    }
}

static void read_row(Loader *loader, const Layout *layout, const size_t *columns, Line row)
{
    Place place = layout_place(layout, row.number, columns[MODEL]);
    const Model *model = model_of(loader, cells_at(row.text, columns[MODEL]), place);
    size_t size = (size_t)read_value(layout, row, columns[SIZE], LIMIT_SET_SIZE);
    if (text_starts_with(cells_at(row.text, columns[DRAW]), TAIL_MARK)) {
        /* Of pooled runs, the first gives the tails. */
        if (model->seed == loader->model.seed)
            read_level(nulls_get(loader->nulls, size, model->weighting), layout, columns, row);
        return;
    }
    size_t draw = (size_t)read_value(layout, row, columns[DRAW], (double)model->draws) - 1;
    Run *run = run_of(loader, size, model, place);
    if (run->has_draw[draw])
        fail_at(layout_place(layout, row.number, columns[DRAW]),
                "draw %zu of size %zu and seed %zu is repeated; load each run or shard once",
                draw + 1, size, run->seed);
    run->has_draw[draw] = true;
    run->seen++;
    for (size_t s = 0; s < STATISTICS; s++)
        run->null->draws[s][run->offset + draw] =
            read_value(layout, row, columns[FIRST_STATISTIC + s], 0);
}

static void read_file(Loader *loader, const char *path)
{
    Input *input = input_open(path);
    Layout layout = guess_layout(input);
    size_t columns[COLUMNS];
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i] =
            layout_require(&layout, text_of(NAMES[i]), "give a file from null-grid --save");
    Buffer scratch = {0};
    for (Line row; table_next_row(input, &layout, &scratch, &row);)
        read_row(loader, &layout, columns, row);
    buffer_free(&scratch);
    layout_free(&layout);
    input_close(input);
}

Model saved_read(const char *const *paths, size_t count, Nulls *nulls)
{
    Loader loader = {nulls};
    for (size_t i = 0; i < count; i++)
        read_file(&loader, paths[i]);
    for (size_t i = 0; i < loader.run_keys.count; i++) {
        const Run *run = &loader.runs[i];
        if (run->seen < run->draws)
            fail("%s%s: only %zu of the %zu draws of size %zu are there; load every shard, whole",
                 input_name_of(paths[0]), count > 1 ? " and the others" : "", run->seen, run->draws,
                 run->null->size);
        free(run->has_draw);
    }
    names_free(&loader.tokens);
    names_free(&loader.run_keys);
    free(loader.models);
    free(loader.runs);
    return loader.model;
}

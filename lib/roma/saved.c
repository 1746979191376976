#include "roma/saved.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/guess.h"
#include "io/table.h"

#include <math.h>

enum { SIZE, DRAW, MODEL, FIRST_STATISTIC, COLUMNS = FIRST_STATISTIC + STATISTICS };

/* The rows of a verdict, and what their column `draw` reads. */
enum { ROW_P, ROW_BOUND, ROW_Z, ROW_QUANTILE, VERDICT_ROWS = ROW_QUANTILE + QUANTILES };
static const char *const ROW_NAMES[] = {"p", "bound", "z", "5%", "50%", "95%", nullptr};
enum { QUANTILE_DIGITS = 4 };

/* In the rows of 0.1.1's tail levels, it reads like "p=0.001". */
static const char LEVEL_MARK[] = "p=";

static void add_values(Buffer *out, const double values[STATISTICS], const char *token, int digits)
{
    buffer_cell_numbers(out, values, STATISTIC_CONCORDANCE, digits);
    buffer_cell(out, token);
    buffer_cell_number(out, values[STATISTIC_CONCORDANCE], digits);
    buffer_add_char(out, '\n');
}

typedef struct {
    const Null *null;
    const char *token;
    size_t first;
} DrawPrinting;

static void add_draw(Buffer *out, size_t row, const void *context)
{
    const DrawPrinting *printing = context;
    double values[STATISTICS];
    for (size_t s = 0; s < STATISTICS; s++)
        values[s] = printing->null->draws[s][row];
    buffer_add_number(out, (double)printing->null->size, NUMBER_MAX_DIGITS);
    buffer_cell_count(out, printing->first + row + 1);
    add_values(out, values, printing->token, NUMBER_MAX_DIGITS);
}

void saved_write_draws(const Nulls *nulls, Model model, size_t first, Output *output)
{
    Buffer token = {};
    output_string(output, "size\tdraw\tL1\tgap\tshift\tmodel\tconcordance\n");
    for (size_t i = 0; i < nulls->count; i++) {
        const Null *null = nulls->items[i];
        model.weighting = null->weighting;
        token.length = 0;
        model_add_token(&token, &model);
        output_rows(output, null->count, add_draw,
                    &(DrawPrinting){null, buffer_string(&token), first});
    }
    buffer_free(&token);
}

void saved_add_verdict(Buffer *out, const Model *model, size_t size, const Verdict *verdict)
{
    Buffer token = {};
    model_add_token(&token, model);
    for (size_t row = 0; row < VERDICT_ROWS; row++) {
        double values[STATISTICS];
        for (size_t s = 0; s < STATISTICS; s++)
            values[s] = row == ROW_P       ? verdict->p[s].p
                        : row == ROW_BOUND ? verdict->p[s].is_bound
                        : row == ROW_Z     ? verdict->z[s]
                                           : verdict->quantiles[row - ROW_QUANTILE][s];
        buffer_printf(out, "%zu\t%s", size, ROW_NAMES[row]);
        add_values(out, values, buffer_string(&token),
                   row < ROW_QUANTILE ? NUMBER_MAX_DIGITS : QUANTILE_DIGITS);
    }
    buffer_free(&token);
}

/* The draws of one null, or the rows of one verdict, from one seed. */
typedef struct {
    Null *null;    /* or nullptr for a verdict */
    size_t offset; /* in the null's arrays, or the verdict's among all */
    size_t size, rows, seen;
    bool *has_row;
    Verdict verdict;
} SavedRun;

typedef struct {
    Saved saved;
    Names tokens, run_keys, seeds;
    Model *models; /* by token */
    SavedRun *runs;
    size_t model_capacity, run_capacity;
    Layout layout;
    size_t columns[COLUMNS];
} NullReader;

static const Model *model_of(NullReader *reader, Text token, Place place)
{
    size_t known = reader->tokens.count, at = names_add(&reader->tokens, token);
    if (at < known)
        return &reader->models[at];
    RESERVE(reader->models, reader->model_capacity, at + 1);
    Model *model = &reader->models[at], *first = &reader->saved.model;
    *model = model_parse(token, place);
    if (model->draws == 0 || model->draws > LIMIT_DRAWS)
        fail_at(place, "'%.*s' is not the model of a draw; give a file from null-grid --save",
                TEXT_SHOWN(token));
    model->tests = model->tests ? model->tests : ALL_TESTS;
    if (reader->saved.is_old)
        model->tests &= ~test_of(STATISTIC_CONCORDANCE);
    if (at == 0)
        *first = *model;
    if (!model_same_fit(model, first) || model->sizes != first->sizes ||
        model->match != first->match || model->min_p != first->min_p ||
        model->tests != first->tests)
        fail_at(place, "model '%s' does not go with '%s'; load draws of one matrix and options",
                names_at(&reader->tokens, at), names_at(&reader->tokens, 0));
    names_add(&reader->seeds, (Text){(const char *)&model->seed, sizeof model->seed});
    return model;
}

static SavedRun *run_of(NullReader *reader, size_t size, const Model *model, Place place)
{
    Saved *saved = &reader->saved;
    const uint64_t key[] = {size, model->weighting.opposed, model->weighting.hash, model->set,
                            model->seed};
    size_t known = reader->run_keys.count, rows = model->set ? VERDICT_ROWS : model->draws;
    size_t at = names_add(&reader->run_keys, (Text){(const char *)key, sizeof key});
    RESERVE(reader->runs, reader->run_capacity, at + 1);
    SavedRun *run = &reader->runs[at];
    if (at == known) {
        *run = (SavedRun){.size = size, rows, .has_row = NEW(bool, rows)};
        if (model->set) {
            run->offset =
                names_add(&saved->keys, (Text){(const char *)&model->set, sizeof model->set});
        } else {
            run->null = nulls_get(&saved->nulls, size, model->weighting);
            null_resize(run->null, (run->offset = run->null->count) + rows);
        }
    }
    if (run->rows != rows || (model->set && model->draws != saved->model.draws))
        fail_at(place, "runs of %zu and %zu draws share seed %zu or matched sets; load one",
                model->set ? saved->model.draws : run->rows, model->draws, model->seed);
    return run;
}

[[noreturn]] static void fail_value(const NullReader *reader, Line row, size_t column)
{
    fail_at(layout_place(&reader->layout, row.number, reader->columns[column]),
            "'%.*s' cannot stand here in a saved null; save it again",
            TEXT_SHOWN(cells_at(row.text, reader->columns[column])));
}

/* A number from `low` to `high`, or NA if allowed. */
static double read_value(const NullReader *reader, Line row, size_t column, double low, double high,
                         bool may_miss)
{
    double value = 0;
    if (!number_parse_cell(cells_at(row.text, reader->columns[column]), &value) ||
        !(isnan(value) ? may_miss : value >= low && value <= high) ||
        (column < MODEL && value != floor(value)))
        fail_value(reader, row, column);
    return value;
}

static double level_probability(size_t level)
{
    return pow(10, -1 - (double)level / 2);
}

static void read_level(const NullReader *reader, Null *null, Line row, Text label)
{
    double p = 0;
    number_parse(text_between(label.start + strlen(LEVEL_MARK), text_end(label)), &p);
    for (size_t s = 0; s < STATISTIC_CONCORDANCE; s++) {
        double value = read_value(reader, row, FIRST_STATISTIC + s, 0, INFINITY, true);
        if (isnan(value))
            continue;
        if (null->depths[s] == SAVED_LEVELS ||
            !(fabs(p / level_probability(null->depths[s]) - 1) < 0.01))
            fail_at(layout_place(&reader->layout, row.number, reader->columns[DRAW]),
                    "tail level '%.*s' is repeated or out of order; load each run once, as saved",
                    TEXT_SHOWN(label));
        null->levels[s][null->depths[s]++] = value;
    }
}

static void read_statistic(const NullReader *reader, SavedRun *run, Line row, size_t at,
                           Statistic s)
{
    size_t column = FIRST_STATISTIC + s;
    if (run->null)
        run->null->draws[s][run->offset + at] =
            read_value(reader, row, column, s == STATISTIC_CONCORDANCE ? -1 : 0, INFINITY, false);
    else if (at == ROW_P)
        run->verdict.p[s].p = read_value(reader, row, column, 0, 1, true);
    else if (at == ROW_BOUND)
        run->verdict.p[s].is_bound = read_value(reader, row, column, 0, 1, false) > 0;
    else
        *(at == ROW_Z ? &run->verdict.z[s] : &run->verdict.quantiles[at - ROW_QUANTILE][s]) =
            read_value(reader, row, column, -INFINITY, INFINITY, true);
}

static void read_row(NullReader *reader, Line row)
{
    Place place = layout_place(&reader->layout, row.number, reader->columns[MODEL]);
    const Model *model = model_of(reader, cells_at(row.text, reader->columns[MODEL]), place);
    size_t size = (size_t)read_value(reader, row, SIZE, 2, LIMIT_SET_SIZE, false);
    Text label = cells_at(row.text, reader->columns[DRAW]);
    if (text_starts_with(label, LEVEL_MARK)) {
        /* Of pooled runs, the first gives the tails. */
        if (model->seed == reader->saved.model.seed)
            read_level(reader, nulls_get(&reader->saved.nulls, size, model->weighting), row, label);
        return;
    }
    size_t at = model->set
                    ? text_find_word(label, ROW_NAMES)
                    : (size_t)read_value(reader, row, DRAW, 1, (double)model->draws, false) - 1;
    if (at == NOT_FOUND)
        fail_value(reader, row, DRAW);
    SavedRun *run = run_of(reader, size, model, place);
    if (run->has_row[at])
        fail_at(layout_place(&reader->layout, row.number, reader->columns[DRAW]),
                "draw %.*s of size %zu and seed %zu is repeated; load each run or shard once",
                TEXT_SHOWN(label), size, model->seed);
    run->has_row[at] = true;
    run->seen++;
    for (Statistic s = 0; s < STATISTICS; s++)
        if (model->tests & test_of(s))
            read_statistic(reader, run, row, at, s);
        else if (run->null)
            run->null->draws[s][run->offset + at] = NAN;
}

static void read_file(NullReader *reader, const char *path)
{
    static const char *const NAMES[] = {"size", "draw", "model"};
    Input *input = input_open(path);
    reader->layout = guess_layout(input);
    reader->saved.is_old = layout_find(&reader->layout, text_of("concordance")) == NOT_FOUND;
    for (size_t i = 0; i < COLUMNS - (size_t)reader->saved.is_old; i++)
        reader->columns[i] = layout_require(
            &reader->layout,
            text_of(i < FIRST_STATISTIC ? NAMES[i]
                                        : statistic_name((Statistic)(i - FIRST_STATISTIC))),
            "give a file from null-grid --save");
    Buffer scratch = {};
    for (Line row; table_next_row(input, &reader->layout, &scratch, &row);)
        read_row(reader, row);
    buffer_free(&scratch);
    layout_free(&reader->layout);
    input_close(input);
}

/* Counts of plain draws add up, each having had one added. Estimates are averaged. */
static void pool_verdict(SavedVerdict *pooled, const SavedRun *run, const Model *model)
{
    Verdict *mean = &pooled->verdict;
    pooled->size = run->size;
    if (pooled->runs++ == 0) {
        *mean = run->verdict;
        return;
    }
    double runs = (double)pooled->runs, draws = (double)model->draws;
    for (size_t s = 0; s < STATISTICS; s++) {
        double p = mean->p[s].p, more = run->verdict.p[s].p;
        mean->p[s].p = model->min_p > 0 ? p + (more - p) / runs
                                        : (p * ((runs - 1) * draws + 1) + more * (draws + 1) - 1) /
                                              (runs * draws + 1);
        mean->p[s].is_bound &= run->verdict.p[s].is_bound;
        mean->z[s] += (run->verdict.z[s] - mean->z[s]) / runs;
    }
}

Saved saved_read(const char *const *paths, size_t count)
{
    NullReader reader = {};
    for (size_t i = 0; i < count; i++)
        read_file(&reader, paths[i]);
    Saved saved = reader.saved;
    saved.runs = reader.seeds.count;
    saved.verdicts = NEW(SavedVerdict, saved.keys.count);
    for (size_t i = 0; i < reader.run_keys.count; i++) {
        const SavedRun *run = &reader.runs[i];
        if (run->seen < run->rows)
            fail("%s%s: only %zu of the %zu %s of size %zu are there; load every shard, whole",
                 input_name_of(paths[0]), count > 1 ? " and the others" : "", run->seen, run->rows,
                 run->null ? "draws" : "rows of a set", run->size);
        if (!run->null)
            pool_verdict(&saved.verdicts[run->offset], run, &saved.model);
        free(run->has_row);
    }
    saved.model.set = 0;
    saved.nulls.rule = saved.model.sizes;
    nulls_recover_grid(&saved.nulls);
    names_free(&reader.tokens);
    names_free(&reader.run_keys);
    names_free(&reader.seeds);
    free(reader.models);
    free(reader.runs);
    return saved;
}

void saved_free(Saved *saved)
{
    nulls_free(&saved->nulls);
    names_free(&saved->keys);
    free(saved->verdicts);
}

const Verdict *saved_find(const Saved *saved, uint64_t key)
{
    size_t at = names_find(&saved->keys, (Text){(const char *)&key, sizeof key});
    bool whole = at != NOT_FOUND &&
                 (saved->model.match == MATCH_NONE || saved->verdicts[at].runs == saved->runs);
    return whole ? &saved->verdicts[at].verdict : nullptr;
}

/* 0.1.1 followed tails at every rung up to 31 and at three more sizes, with the signs rounded to
 * eighths there. A set takes its own null's mean plus their interpolated excess over theirs, which
 * is scaled by the sds if its signs were rounded or it lies beyond the last. */
static Blend find_levels(Nulls *nulls, Blend own, size_t opposed, Statistic statistic,
                         double *scale, bool *beyond)
{
    static const size_t SIZES[] = {31, 49, 95, 186};
    if (own.below->weighting.hash)
        return own;
    if (own.size <= SIZES[0]) {
        SizeRule rule = nulls->rule;
        nulls->rule = SIZES_LADDER;
        Blend blend = nulls_blend(nulls, own.size, (Weighting){opposed});
        nulls->rule = rule;
        return blend;
    }
    size_t below = 0, above = 0;
    for (size_t i = 0; i < COUNT_OF(SIZES) && above < own.size; i++) {
        above = SIZES[i] <= nulls->pool_size ? SIZES[i] : 0;
        below = above && above <= own.size ? above : below;
    }
    *beyond = above < own.size;
    Blend blend = nulls_blend_of(nulls, below, *beyond ? below : above, own.size,
                                 round(8 * (double)opposed / (double)own.size) / 8);
    if (opposed || *beyond)
        *scale = blend_sd(own, statistic) / blend_sd(blend, statistic) * (*beyond ? 1.05 : 1);
    return blend;
}

PValue saved_follow_levels(Saved *saved, Blend own, Weighting weighting, Statistic statistic,
                           double observed, PValue *deepest)
{
    double mean = blend_mean(own, statistic), previous = mean, scale = 1;
    bool beyond = false;
    Blend blend =
        find_levels(&saved->nulls, own, statistic == STATISTIC_SHIFT ? weighting.opposed : 0,
                    statistic, &scale, &beyond);
    size_t depth = size_min(blend.below->depths[statistic], blend.above->depths[statistic]);
    *deepest = (PValue){1, true};
    for (size_t level = 0; level < depth && isfinite(mean * scale); level++) {
        double below = blend.below->levels[statistic][level] - blend.below->means[statistic];
        double above = blend.above->levels[statistic][level] - blend.above->means[statistic];
        double value =
            mean + scale * blend_between(blend, statistic, fmax(below, 0), fmax(above, 0));
        double p = level_probability(level);
        if (value >= observed) {
            double share = value > previous ? (observed - previous) / (value - previous) : 0;
            return (PValue){deepest->p * pow(p / deepest->p, share), beyond};
        }
        previous = value;
        if ((deepest->p = p) <= saved->model.min_p)
            return *deepest;
    }
    return (PValue){NAN};
}

static int compare_bands(const void *first, const void *second)
{
    const SavedBand *a = first, *b = second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return a->own - b->own;
}

SavedBand *saved_read_bands(const char *path, bool concordance, Model *model, size_t *count)
{
    Statistic statistic = concordance ? STATISTIC_CONCORDANCE : STATISTIC_L1;
    Saved saved = saved_read(&path, 1);
    *model = saved.model;
    nulls_sort(&saved.nulls, model->tests & test_of(statistic));
    size_t nulls = saved.nulls.count, own = model->match == MATCH_NONE ? 0 : saved.keys.count;
    SavedBand *bands = NEW(SavedBand, nulls + own);
    *count = 0;
    for (size_t i = 0; model->tests & test_of(statistic) && i < nulls + own; i++) {
        const Null *null = i < nulls ? saved.nulls.items[i] : nullptr;
        if (null && null->count == 0)
            continue;
        SavedBand *band = &bands[(*count)++];
        *band = null ? (SavedBand){null->size, null->weighting.hash != 0}
                     : (SavedBand){saved.verdicts[i - nulls].size, true};
        for (size_t q = 0; q < QUANTILES; q++)
            band->quantiles[q] = null ? null->draws[statistic][null_quantile_rank(q, null->count)]
                                      : saved.verdicts[i - nulls].verdict.quantiles[q][statistic];
    }
    qsort(bands, *count, sizeof *bands, compare_bands);
    saved_free(&saved);
    return bands;
}

#include "io/variables.h"

#include "base/number.h"

#include <math.h>

/* With this many columns of the matrix to a label, the columns are likely to be cells. */
enum { MANY_CELLS = 10, FEW_LEVELS = 10, ROWS_PROBED = 30, FEWEST_PROBED = 5 };

/* Rounding to four digits leaves an F far below this, and chance never does. */
constexpr double CENTRED_F = 1e-5;

static const char *const DONORS[] = {"donor", "donorid", "patient",     "patientid",  "subject",
                                     "ind",   "person",  "participant", "individual", "mouse",
                                     "rat",   "animal",  nullptr};
static const char *const LIBRARIES[] = {"sample", "sampleid", "library", "specimen", nullptr};
static const char *const REPLICATES[] = {"replicate", "rep", nullptr};
static const char *const LABELS[] = {"batch",  "pair",    "block",  "cluster", "clusters",
                                     "leiden", "louvain", "res",    "group",   "class",
                                     "type",   "id",      "plate",  "lane",    "run",
                                     "chip",   "site",    "litter", "cage",    nullptr};
static const char *const QUANTITIES[] = {"age",   "bmi",    "weight",     "height",
                                         "rin",   "pmi",    "pseudotime", "score",
                                         "count", "counts", "depth",      nullptr};
/* A series is a trend when it is tested. Adjusted for, its few steps need not lie on a line. */
static const char *const SERIES[] = {"time", "timepoint", "hour",  "hours",         "day",
                                     "days", "week",      "weeks", "month",         "months",
                                     "year", "years",     "dose",  "concentration", nullptr};

typedef enum { HEADING_NONE, HEADING_LABEL, HEADING_QUANTITY, HEADING_SERIES } Heading;

/* The last word that says anything decides: donor_age, age_group. */
static Heading read_heading(const char *name)
{
    Heading heading = HEADING_NONE;
    for (Text rest = text_of(name), word; (word = text_take_letters(&rest)).length;) {
        if (text_is_among(word, LABELS) || text_is_among(word, DONORS) ||
            text_is_among(word, LIBRARIES) || text_is_among(word, REPLICATES))
            heading = HEADING_LABEL;
        else if (text_is_among(word, QUANTITIES))
            heading = HEADING_QUANTITY;
        else if (text_is_among(word, SERIES) && heading != HEADING_QUANTITY)
            heading = HEADING_SERIES;
    }
    return heading;
}

typedef enum { UNIT_NONE, UNIT_REPLICATE, UNIT_LIBRARY, UNIT_DONOR } UnitKind;

/* By the last word: donor_id names a unit, and donor_sex does not. */
static UnitKind unit_kind(const char *name)
{
    static const char *const SUFFIXES[] = {"id", "ids", "name", "no", "number", "code", nullptr};
    Text last = text_of("");
    for (Text rest = text_of(name), word; (word = text_take_letters(&rest)).length;)
        last = text_is_among(word, SUFFIXES) ? last : word;
    if (text_is_among(last, DONORS))
        return UNIT_DONOR;
    if (text_is_among(last, LIBRARIES) || strcmp(name, "orig.ident") == 0)
        return UNIT_LIBRARY;
    return text_is_among(last, REPLICATES) ? UNIT_REPLICATE : UNIT_NONE;
}

static bool lists(Columns list, size_t column)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.columns[i] == column)
            return true;
    return false;
}

static bool is_listed(const SampleSheet *sheet, const char *list, const char *option, size_t column)
{
    Columns listed = table_columns(&sheet->table, list, option);
    bool found = lists(listed, column);
    free(listed.columns);
    return found;
}

/* Numbers each sample's label, or gives NOT_FOUND. Returns how many there are; 0 if over `most`. */
static size_t number_labels(const SampleSheet *sheet, size_t column, size_t most, size_t *label)
{
    Names labels = {};
    for (size_t i = 0; i < sheet->samples->count && labels.count <= most; i++)
        label[i] = samples_has_value(sheet, i, column)
                       ? names_add(&labels, samples_cell(sheet, i, column))
                       : NOT_FOUND;
    size_t count = labels.count <= most ? labels.count : 0;
    names_free(&labels);
    return count;
}

/* How a column's labels lie among the groups. */
typedef struct {
    size_t samples, labels, pairs; /* `pairs` counts the distinct pairs of a label and a group */
    size_t fewest_in_group;        /* of labels */
} Nesting;

static Nesting find_nesting(const size_t *label, size_t labels, const Groups *groups, size_t count)
{
    Nesting nesting = {.fewest_in_group = SIZE_MAX};
    size_t *in_group = NEW(size_t, groups->names.count);
    bool *seen = NEW(bool, labels);
    Names pairs = {};
    for (size_t i = 0; i < count; i++) {
        size_t pair[] = {label[i], groups->of[i]};
        if (pair[0] == NOT_FOUND || pair[1] == NOT_FOUND)
            continue;
        nesting.samples++;
        nesting.labels += !seen[label[i]];
        seen[label[i]] = true;
        if (names_add(&pairs, (Text){(const char *)pair, sizeof pair}) == nesting.pairs) {
            nesting.pairs++;
            in_group[groups->of[i]]++;
        }
    }
    for (size_t g = 0; g < groups->names.count; g++)
        nesting.fewest_in_group = size_min(nesting.fewest_in_group, in_group[g]);
    names_free(&pairs);
    free(in_group);
    free(seen);
    return nesting;
}

static bool is_unit(UnitKind kind, Nesting nesting, size_t groups, bool crossed, bool adjusted)
{
    if (kind == UNIT_NONE || nesting.labels < 2)
        return false;
    if (nesting.samples >= MANY_CELLS * (adjusted ? nesting.pairs : nesting.labels))
        return true;
    /* A small sheet may call its groups "sample", or number the replicates of each from 1. */
    bool is_the_groups = nesting.labels == nesting.pairs && nesting.labels <= groups;
    return !adjusted && kind != UNIT_REPLICATE && !is_the_groups &&
           nesting.samples > (crossed ? nesting.labels : nesting.pairs);
}

/* The column that is named for donors or samples, if several columns of the matrix come from one.
 * Where cells are nested in a column of another name, it asks. */
static size_t guess_unit(const SampleSheet *sheet, const Groups *groups, Columns by, Columns adjust)
{
    const Layout *layout = &sheet->table.layout;
    size_t count = sheet->samples->count, *label = NEW(size_t, count);
    size_t unit = NOT_FOUND, nested = NOT_FOUND;
    UnitKind best = UNIT_NONE;
    for (size_t column = 0; column < layout->width; column++) {
        UnitKind kind = unit_kind(layout->names[column]);
        if (column == sheet->name_column || lists(by, column) || (best && kind <= best))
            continue;
        size_t labels = number_labels(sheet, column, kind ? count : count / MANY_CELLS, label);
        if (labels < 2)
            continue;
        Nesting nesting = find_nesting(label, labels, groups, count);
        if (is_unit(kind, nesting, groups->names.count, by.count > 1, lists(adjust, column)))
            unit = column, best = kind;
        else if (nesting.pairs == nesting.labels && nesting.fewest_in_group > 1 &&
                 nesting.samples >= MANY_CELLS * nesting.labels)
            nested = column;
    }
    free(label);
    if (unit == NOT_FOUND && nested != NOT_FOUND)
        fail("%s: the matrix's columns are nested in column '%s', so they may not be independent; "
             "give --unit %s if that is the donor or sample, or else --unit none",
             layout->file, layout->names[nested], layout->names[nested]);
    if (unit != NOT_FOUND)
        message_note("'%s' is taken as the replicate (--unit none counts every column)",
                     layout->names[unit]);
    return unit;
}

/* Whether the rows have a mean of 0 under every label. nullptr gives all columns one label. */
static bool is_centred(const Matrix *matrix, const size_t *label, size_t labels)
{
    double *sums = NEW(double, 2 * labels), *sizes = sums + labels;
    size_t probed = 0;
    bool centred = true;
    for (size_t row = 0; centred && row < matrix->rows && probed < ROWS_PROBED; row++) {
        const double *values = matrix_expand(matrix, row);
        double squares = 0, between = 0;
        memset(sums, 0, 2 * labels * sizeof *sums);
        for (size_t i = 0; i < matrix->columns; i++) {
            size_t at = label ? label[i] : 0;
            if (at == NOT_FOUND || isnan(values[i]))
                continue;
            sums[at] += values[i];
            sizes[at]++;
            squares += values[i] * values[i] / (double)matrix->columns;
        }
        for (size_t at = 0; at < labels; at++)
            between += sizes[at] > 0 ? sums[at] * sums[at] / sizes[at] / (double)labels : 0;
        centred = between <= CENTRED_F * squares;
        probed += squares > 0;
    }
    free(sums);
    return centred && probed >= FEWEST_PROBED;
}

/* The column within whose labels the rows were centred, which spent degrees of freedom. */
static size_t find_centring(const SampleSheet *sheet, const Matrix *matrix)
{
    size_t found = NOT_FOUND, most = 1;
    size_t *label = NEW(size_t, matrix->columns);
    for (size_t column = 0; column < sheet->table.layout.width; column++) {
        size_t labels = number_labels(sheet, column, matrix->columns - 1, label);
        if (labels > most && is_centred(matrix, label, labels))
            found = column, most = labels;
    }
    free(label);
    return found;
}

static Variable variable_at(const SampleSheet *sheet, size_t column)
{
    return (Variable){sheet->table.layout.names[column], column, samples_groups(sheet, column)};
}

static void add_within(Variables *all, const SampleSheet *sheet, size_t column)
{
    Variable *variable = all->items + VARIABLE_ADJUSTED, *end = all->items + all->count;
    while (variable < end && variable->column != column)
        variable++;
    if (variable == end)
        all->items[all->count++] = variable_at(sheet, column);
    variable->is_within = true;
}

static void find_columns(Variables *all, const SampleSheet *sheet, const DesignOptions *options,
                         const Matrix *matrix)
{
    Columns by = samples_by_columns(sheet, options->by);
    Columns adjust = table_columns(&sheet->table, options->adjust, "--adjust");
    all->count = VARIABLE_ADJUSTED;
    all->items = NEW(Variable, all->count + adjust.count + 2);
    all->items[VARIABLE_BY] =
        by.count == 1 ? variable_at(sheet, *by.columns)
                      : (Variable){options->by, NOT_FOUND, samples_groups_by(sheet, options->by)};
    for (size_t i = 0; i < adjust.count; i++) {
        if (lists(by, adjust.columns[i]))
            fail_usage("'%s' is in both --by and --adjust; take it out of one",
                       sheet->table.layout.names[adjust.columns[i]]);
        all->items[all->count++] = variable_at(sheet, adjust.columns[i]);
    }
    size_t within =
        options->within ? samples_column(sheet, options->within, "--within") : NOT_FOUND;
    all->rows_are_centred = is_centred(matrix, nullptr, 1);
    size_t centring = all->rows_are_centred ? find_centring(sheet, matrix) : NOT_FOUND,
           unit = NOT_FOUND;
    if (within != NOT_FOUND)
        add_within(all, sheet, within);
    if (centring != NOT_FOUND && centring != within) {
        add_within(all, sheet, centring);
        message_note("the rows are centred within '%s'", sheet->table.layout.names[centring]);
    }
    if (!options->unit)
        unit = guess_unit(sheet, &all->items[VARIABLE_BY].groups, by, adjust);
    else if (strcmp(options->unit, "none") != 0)
        unit = samples_column(sheet, options->unit, "--unit");
    if (unit != NOT_FOUND)
        all->items[VARIABLE_UNIT] = variable_at(sheet, unit);
    free(by.columns);
    free(adjust.columns);
}

static void choose_samples(Variables *all, const SampleSheet *sheet)
{
    const Names *samples = sheet->samples;
    all->samples = NEW(size_t, samples->count);
    Names left_out = {};
    for (size_t sample = 0; sample < samples->count; sample++) {
        bool labelled = true;
        for (const Variable *v = all->items; v < all->items + all->count; v++)
            labelled &= !v->name || v->groups.of[sample] != NOT_FOUND;
        if (labelled)
            all->samples[all->sample_count++] = sample;
        else if (sheet->rows[sample] != NOT_FOUND)
            names_add(&left_out, samples->texts[sample]);
    }
    Buffer list = {};
    samples_add_list(&list, &left_out);
    if (left_out.count && all->sample_count)
        message_warning("%s: left out %zu sample%s with no value for --by, --unit or --adjust: %s",
                        sheet->table.layout.file, left_out.count, plural(left_out.count),
                        buffer_string(&list));
    buffer_free(&list);
    names_free(&left_out);
}

/* What its values suggest of a column of numbers. */
typedef struct {
    bool whole, shared; /* the second if most samples have their value in common with another */
    bool consecutive;   /* 0, 1, 2... or 1, 2, 3... */
    bool balanced;      /* every value is as frequent */
} Numbering;

static Numbering number_levels(const Variables *all, Variable *variable)
{
    const Groups *groups = &variable->groups;
    size_t *sizes = NEW(size_t, groups->names.count), *level = NEW(size_t, groups->names.count);
    for (size_t i = 0; i < all->sample_count; i++)
        sizes[groups->of[all->samples[i]]]++;
    Numbering numbering = {.whole = true, .balanced = true};
    size_t alone = 0;
    double low = INFINITY, high = -INFINITY, value = 0;
    for (size_t g = 0; g < groups->names.count; g++) {
        if (sizes[g] == 0)
            continue;
        level[g] = names_add(&variable->levels, groups->names.texts[g]);
        alone += sizes[g] == 1;
        numbering.balanced &= sizes[g] == sizes[groups->of[all->samples[0]]];
        numbering.whole &= number_parse(groups->names.texts[g], &value) && value == floor(value);
        low = fmin(low, value);
        high = fmax(high, value);
    }
    numbering.shared = 2 * alone < all->sample_count;
    numbering.consecutive = (low == 0 || low == 1) && high - low < (double)variable->levels.count;
    variable->level = NEW(size_t, all->sample_count);
    for (size_t i = 0; i < all->sample_count; i++)
        variable->level[i] = level[groups->of[all->samples[i]]];
    free(sizes);
    free(level);
    return numbering;
}

/* One mistyped cell among quantities is an error, and must not turn them into labels. */
static bool is_mostly_numbers(const Names *levels)
{
    size_t numbers = 0;
    for (size_t i = 0; i < levels->count; i++)
        numbers += number_parse(levels->texts[i], &(double){});
    return levels->count > 2 && 5 * numbers > 4 * levels->count;
}

static bool is_quantity(const SampleSheet *sheet, const Variable *variable, Numbering numbering,
                        bool is_tested)
{
    Heading heading = read_heading(variable->name);
    if (!numbering.whole || heading == HEADING_QUANTITY)
        return true;
    if (heading == HEADING_LABEL)
        return false;
    if (!numbering.shared || (is_tested && (heading == HEADING_SERIES || !numbering.consecutive)))
        return true;
    if (!is_tested &&
        (variable->levels.count <= FEW_LEVELS || numbering.consecutive || numbering.balanced))
        return false;
    fail_at(layout_place(&sheet->table.layout, 0, variable->column),
            "its %zu different whole numbers may be names of groups or a quantity; give --factors "
            "%s or --numeric %s",
            variable->levels.count, variable->name, variable->name);
}

static void classify(const Variables *all, Variable *variable, const SampleSheet *sheet,
                     const DesignOptions *options)
{
    size_t role = (size_t)(variable - all->items);
    Numbering numbering = number_levels(all, variable);
    bool factor = is_listed(sheet, options->factors, "--factors", variable->column) ||
                  (role == VARIABLE_BY && (options->contrasts.count || options->each)) ||
                  role == VARIABLE_UNIT || variable->is_within;
    bool numeric = is_listed(sheet, options->numeric, "--numeric", variable->column);
    if (factor && numeric)
        fail_usage("'%s' cannot be both groups and numbers; check --numeric", variable->name);
    if (!numeric && (factor || !is_mostly_numbers(&variable->levels) ||
                     !is_quantity(sheet, variable, numbering, role == VARIABLE_BY)))
        return;
    variable->numbers = samples_numbers(sheet, variable->column);
    for (size_t i = 0; i < all->sample_count; i++)
        variable->numbers[i] = variable->numbers[all->samples[i]];
}

Variables variables_read(const SampleSheet *sheet, const DesignOptions *options,
                         const Matrix *matrix)
{
    Variables all = {};
    find_columns(&all, sheet, options, matrix);
    choose_samples(&all, sheet);
    for (Variable *variable = all.items; variable < all.items + all.count; variable++)
        if (variable->name)
            classify(&all, variable, sheet, options);
    return all;
}

void variables_free(Variables *variables)
{
    for (Variable *v = variables->items; v < variables->items + variables->count; v++) {
        samples_free_groups(&v->groups);
        names_free(&v->levels);
        free(v->level);
        free(v->numbers);
    }
    free(variables->items);
    free(variables->samples);
}

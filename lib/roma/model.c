#include "roma/model.h"

#include "base/hash.h"
#include "base/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { HASH_DIGITS = 12, HASH_SHIFT = 64 - 4 * HASH_DIGITS };

static const char FORMAT_VERSION[] = "v1";

static const char *const STATISTIC_NAMES[] = {"L1", "gap", "shift", "concordance", nullptr};
static const char *const MATCH_NAMES[] = {"none", "mean", "variance", "both", nullptr};

const char *statistic_name(Statistic statistic)
{
    return STATISTIC_NAMES[statistic];
}

Tests tests_parse(Text names)
{
    Tests tests = 0;
    for (Text name; text_split(&names, ',', &name);) {
        size_t found = text_find_word(text_trim(name), STATISTIC_NAMES);
        if (found == NOT_FOUND)
            return 0;
        tests |= test_of((Statistic)found);
    }
    return tests;
}

uint64_t model_shorten(uint64_t hash)
{
    return hash >> HASH_SHIFT | 1;
}

uint64_t model_hash_set(const GeneSet *set, const Names *genes)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < set->size; i++)
        hash += hash_number(hash_text(genes->texts[set->genes[i]]),
                            set->weights ? set->weights[i].value : 1);
    return model_shorten(hash);
}

void model_describe_set(Model *model, const GeneSet *set, const Names *genes)
{
    size_t negative = 0;
    uint64_t as_written = 0, negated = 0;
    bool uneven = false;
    for (size_t i = 0; set->weights && i < set->size; i++) {
        double weight = set->weights[i].value;
        negative += weight < 0;
        uneven |= fabs(weight) != fabs(set->weights[0].value);
        as_written += hash_number(0, weight);
        negated += hash_number(0, -weight);
    }
    model->weighting =
        uneven ? (Weighting){.hash = model_shorten(hash_mix(as_written) + hash_mix(negated))}
               : (Weighting){size_min(negative, set->size - negative)};
    model->members = uneven || model->weighting.opposed ? model_hash_set(set, genes) : 0;
}

void model_add_token(Buffer *out, const Model *model)
{
    buffer_printf(out, "%s:%s:z=", FORMAT_VERSION,
                  model->rule.center == CENTER_FIXED ? "fixed" : "standard");
    buffer_add_number(out, model->rule.z_max, DBL_DIG);
    buffer_printf(out, "%s%s:d=%0*" PRIx64, model->as_is ? ":as-is" : "",
                  model->ignore_case ? ":any-case" : "", HASH_DIGITS, model->data);
    if (model->weighting.opposed)
        buffer_printf(out, ":opposed=%zu", model->weighting.opposed);
    if (model->weighting.hash)
        buffer_printf(out, ":w=%0*" PRIx64, HASH_DIGITS, model->weighting.hash);
    if (model->members)
        buffer_printf(out, ":m=%0*" PRIx64, HASH_DIGITS, model->members);
    if (model->sizes != SIZES_LADDER)
        buffer_add(out, model->sizes == SIZES_EXACT ? ":exact" : ":grid");
    if (model->match != MATCH_NONE)
        buffer_printf(out, ":%s", MATCH_NAMES[model->match]);
    for (Statistic s = 0; model->tests != ALL_TESTS && s < STATISTICS; s++)
        if (model->tests & test_of(s))
            buffer_printf(out, "%s%s",
                          model->tests % test_of(s) ? "," : ":tests=", statistic_name(s));
    if (model->min_p > 0) {
        buffer_add(out, ":min-p=");
        buffer_add_number(out, model->min_p, DBL_DIG);
    }
    if (model->partial)
        buffer_add(out, ":shard");
    if (model->draws)
        buffer_printf(out, ":seed=%zu:draws=%zu", model->seed, model->draws);
    if (model->set)
        buffer_printf(out, ":set=%0*" PRIx64, HASH_DIGITS, model->set);
}

void model_add_strata(Buffer *out, const Strata *strata, const GeneSet *set)
{
    buffer_add(out, ":s=");
    strata_add_counts(out, strata, set);
}

static bool parse_hash(Text text, uint64_t *hash)
{
    char digits[HASH_DIGITS + 1] = "";
    memcpy(digits, text.start, size_min(text.length, HASH_DIGITS));
    *hash = strtoull(digits, nullptr, 16);
    return text.length == HASH_DIGITS && strspn(digits, "0123456789abcdef") == HASH_DIGITS;
}

static bool parse_count(Text text, size_t *count)
{
    double value = 0;
    bool valid = number_parse(text, &value) && value >= 0 && value <= 0x1p53;
    *count = valid ? (size_t)value : 0;
    return valid;
}

static bool parse_field(Text value, Model *model)
{
    Text key = {};
    text_split(&value, '=', &key);
    if (value.start && text_is(key, "z"))
        return number_parse(value, &model->rule.z_max) && model->rule.z_max >= 0;
    if (value.start && text_is(key, "s")) {
        model->strata = value;
        return true;
    }
    if (value.start && text_is(key, "tests"))
        return (model->tests = tests_parse(value)) != 0;
    if (value.start && text_is(key, "min-p"))
        return number_parse(value, &model->min_p) && model->min_p >= LEAST_MIN_P;
    uint64_t *hash = text_is(key, "d")     ? &model->data
                     : text_is(key, "w")   ? &model->weighting.hash
                     : text_is(key, "m")   ? &model->members
                     : text_is(key, "set") ? &model->set
                                           : nullptr;
    if (hash)
        return value.start && parse_hash(value, hash);
    size_t *count = text_is(key, "opposed") ? &model->weighting.opposed
                    : text_is(key, "seed")  ? &model->seed
                    : text_is(key, "draws") ? &model->draws
                                            : nullptr;
    if (count)
        return parse_count(value, count);
    if (text_is(key, "standard"))
        model->rule.center = CENTER_STANDARD;
    else if (text_is(key, "as-is"))
        model->as_is = true;
    else if (text_is(key, "shard"))
        model->partial = true;
    else if (text_is(key, "any-case"))
        model->ignore_case = true;
    else if (text_is(key, "exact") || text_is(key, "grid"))
        model->sizes = *key.start == 'e' ? SIZES_EXACT : SIZES_GRID;
    else if (text_is_among(key, MATCH_NAMES))
        model->match = (MatchRule)text_find_word(key, MATCH_NAMES);
    else
        return text_is(key, "fixed");
    return true;
}

Model model_parse(Text token, Place place)
{
    Model model = {.rule.z_max = NAN};
    Text rest = token, field = {};
    bool valid = text_split(&rest, ':', &field) && text_is(field, FORMAT_VERSION);
    while (valid && text_split(&rest, ':', &field))
        valid = parse_field(field, &model);
    if (!valid || isnan(model.rule.z_max) || !model.data)
        fail_at(place, "'%.*s' is not a model that this version knows; rerun pc1-score",
                TEXT_SHOWN(token));
    return model;
}

bool model_same_fit(const Model *a, const Model *b)
{
    return a->rule.center == b->rule.center && a->rule.z_max == b->rule.z_max &&
           a->as_is == b->as_is && a->data == b->data;
}

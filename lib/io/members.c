#include "io/members.h"

#include "base/limits.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>

constexpr double LARGEST_WEIGHT = 1e100;

typedef struct {
    Text id, weight; /* weight.start is nullptr when none is written */
    bool after_comma;
} WrittenMember;

/* GENE, GENE[-1.5], Enrichr's GENE,1.0, or with `signs` UCell's GENE- and GENE+ */
static WrittenMember split_member(Text cell, bool signs)
{
    const char *end = text_end(cell), *mark = nullptr;
    double value = 0;
    if (signs && cell.length > 1 && (end[-1] == '-' || end[-1] == '+'))
        return (WrittenMember){text_between(cell.start, end - 1),
                               text_of(end[-1] == '-' ? "-1" : "1")};
    if (end[-1] == ']' && (mark = memrchr(cell.start, '[', cell.length)))
        return (WrittenMember){text_trim(text_between(cell.start, mark)),
                               text_trim(text_between(mark + 1, end - 1))};
    if ((mark = memrchr(cell.start, ',', cell.length)) &&
        number_parse(text_trim(text_between(mark + 1, end)), &value))
        return (WrittenMember){text_trim(text_between(cell.start, mark)),
                               text_trim(text_between(mark + 1, end)), true};
    return (WrittenMember){cell};
}

static bool parse_weight(WrittenMember member, Arena *arena, Weight *weight)
{
    char *spelling = text_keep(member.weight, arena), *comma = strchr(spelling, ',');
    if (comma)
        *comma = '.';
    weight->spelling = spelling;
    return member.id.length && number_parse(text_of(spelling), &weight->value) &&
           fabs(weight->value) <= LARGEST_WEIGHT &&
           (weight->value == 0 || fabs(weight->value) >= 1 / LARGEST_WEIGHT);
}

static size_t find_gene(MemberParser *parser, Text id)
{
    return parser->universe ? match_find(parser->universe, id) : names_add(parser->own_genes, id);
}

void members_reserve(MemberParser *parser, size_t count)
{
    parser->first += parser->capacity + 1;
    if (count > parser->capacity) {
        RESERVE(parser->genes, parser->capacity, count);
        RESIZE(parser->weights, parser->capacity);
    }
}

static void reserve_positions(MemberParser *parser, size_t genes)
{
    size_t before = parser->gene_capacity;
    if (genes < before)
        return;
    RESERVE(parser->position_of, parser->gene_capacity, genes + 1);
    memset(parser->position_of + before, 0,
           (parser->gene_capacity - before) * sizeof *parser->position_of);
}

bool members_add(MemberParser *parser, size_t gene, Weight weight, size_t *size)
{
    reserve_positions(parser, gene + 1);
    uint64_t *position = &parser->position_of[gene + 1];
    if (*position >= parser->first) {
        Weight *first = &parser->weights[*position - parser->first];
        if (!first->spelling)
            *first = weight;
        return !weight.spelling || weight.value == first->value;
    }
    *position = parser->first + *size;
    parser->genes[*size] = (uint32_t)gene;
    parser->weights[(*size)++] = weight;
    return true;
}

void members_keep(MemberParser *parser, size_t size, bool weighted, GeneSet *set)
{
    set->genes = arena_new(&parser->arena, size * sizeof *set->genes);
    set->weights = weighted ? arena_new(&parser->arena, size * sizeof *set->weights) : nullptr;
    set->size = weighted ? 0 : size;
    memcpy(set->genes, parser->genes, set->size * sizeof *set->genes);
    for (size_t i = 0; weighted && i < size; i++) {
        set->genes[set->size] = parser->genes[i];
        set->weights[set->size] = parser->weights[i];
        set->size += parser->weights[i].value != 0;
    }
}

static bool may_hold_weights(Text cells)
{
    return memchr(cells.start, '[', cells.length) || memchr(cells.start, ',', cells.length);
}

static MemberReport fault(MemberParser *parser, Text cell, size_t index, const char *what)
{
    return (MemberReport){.fault = what, .cell = text_keep(cell, &parser->arena), .index = index};
}

enum { BATCH = 256 };

/* Takes up to BATCH cells off `rest`. They are so short that a branch for each would cost most. */
static size_t split_batch(Text *rest, Text *cells)
{
    size_t ends[BATCH], count = 0, from = 0,
                        length = rest->start ? size_min(rest->length, BATCH - 1) : 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++) {
        ends[count] = i;
        count += rest->start[i] == '\t';
    }
    if (count == 0)
        return text_split(rest, '\t', cells);
    for (size_t i = 0; i < count; from = ends[i++] + 1)
        cells[i] = (Text){rest->start + from, ends[i] - from};
    *rest = text_between(rest->start + from, text_end(*rest));
    return count;
}

typedef struct {
    MemberParser *parser;
    MemberReport report;
    size_t size;
    Text missed;
    bool check_weights, weighted;
} MemberList;

/* For any cell that is not empty. Returns what is wrong with it, or nullptr. */
static const char *parse_member(MemberList *list, Text cell)
{
    MemberParser *parser = list->parser;
    /* Only a universe can tell a sign from the end of an id. */
    bool has_sign = parser->universe && (text_end(cell)[-1] == '-' || text_end(cell)[-1] == '+');
    WrittenMember member =
        list->check_weights || has_sign ? split_member(cell, has_sign) : (WrittenMember){cell};
    Weight weight = {1, nullptr};
    if (member.weight.start && parser->universe && match_find(parser->universe, cell) != NOT_FOUND)
        member = (WrittenMember){cell};
    if (member.weight.start && !parse_weight(member, &parser->arena, &weight))
        return "has no usable weight; write GENE or GENE[-1.5]";
    /* Enrichr writes ",1.0" after every member of a plain set. */
    list->weighted |= weight.spelling && !(member.after_comma && weight.value == 1);
    size_t gene = find_gene(parser, member.id);
    if (gene != NOT_FOUND) {
        list->report.found++;
        return members_add(parser, gene, weight, &list->size)
                   ? nullptr
                   : "is listed before with another weight; keep one";
    }
    if (list->check_weights && memchr(member.id.start, '[', member.id.length))
        return "has an open bracket; write GENE or GENE[-1.5]";
    if (isdigit((unsigned char)*member.id.start) && match_is_date(member.id))
        list->report.date = text_keep(member.id, &parser->arena);
    list->missed = member.id;
    return nullptr;
}

/* Takes the leading cells that are a known id not yet listed, or that can be nothing but an unknown
 * one, and returns their number. Which of the two is a toss-up, so there is no branch on it. */
static size_t add_plain_members(MemberList *list, const Text *cells, const size_t *genes,
                                size_t count)
{
    MemberParser *parser = list->parser;
    bool may_miss = parser->universe && !parser->universe->unfolded && !list->check_weights;
    uint64_t first = parser->first, *positions = parser->position_of;
    size_t size = list->size, missed = 0, i = 0;
    for (; i < count && cells[i].length; i++) {
        char last = text_end(cells[i])[-1];
        size_t is_found = genes[i] != NOT_FOUND;
        size_t is_odd = (size_t)(!may_miss | (last == '-') | (last == '+') |
                                 ((unsigned)(*cells[i].start - '0') < 10));
        uint64_t *position = &positions[genes[i] + 1]; /* NOT_FOUND has the first */
        if (is_odd > is_found || (*position >= first) > !is_found)
            break;
        *position = first + size;
        parser->genes[size] = (uint32_t)genes[i];
        parser->weights[size] = (Weight){1, nullptr};
        size += is_found;
        missed = size_max(missed, (i + 1) & (is_found - 1));
    }
    list->report.listed += i;
    list->report.found += size - list->size;
    list->size = size;
    list->missed = missed ? cells[missed - 1] : list->missed;
    return i;
}

MemberReport members_parse(MemberParser *parser, Text cells, GeneSet *set)
{
    members_reserve(parser, size_min(text_count(cells, '\t'), LIMIT_SET_SIZE) + BATCH);
    MemberList list = {parser, .check_weights = cells.start && may_hold_weights(cells)};
    MemberReport *report = &list.report;
    /* Without a universe, a cell with a weight is never an id. */
    const Names none = {}, *known = parser->universe     ? parser->universe->ids
                                    : list.check_weights ? &none
                                                         : parser->own_genes;
    Text batch[BATCH];
    size_t genes[BATCH];
    for (size_t index = 0, count;
         report->listed <= LIMIT_SET_SIZE && (count = split_batch(&cells, batch)); index += count) {
        names_find_all(known, batch, count, genes);
        reserve_positions(parser, known->count);
        for (size_t i = 0; (i += add_plain_members(&list, batch + i, genes + i, count - i)) < count;
             i++) {
            report->listed += batch[i].length > 0;
            const char *what = batch[i].length ? parse_member(&list, batch[i]) : nullptr;
            if (what)
                return fault(parser, batch[i], index + i, what);
        }
    }
    report->missed = list.missed.start ? text_keep(list.missed, &parser->arena) : nullptr;
    members_keep(parser, list.size, list.weighted, set);
    return *report;
}

void members_free(MemberParser *parser)
{
    free(parser->genes);
    free(parser->weights);
    free(parser->position_of);
}

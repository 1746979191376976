#include "io/members.h"

#include "base/limits.h"
#include "base/number.h"

#include <ctype.h>
#include <math.h>

static const double LARGEST_WEIGHT = 1e100;

typedef struct {
    Text id, weight; /* weight.start is NULL when none is written */
    bool after_comma;
} WrittenMember;

/* GENE, GENE[-1.5], Enrichr's GENE,1.0, or with `signs` UCell's GENE- and GENE+ */
static WrittenMember split_member(Text cell, bool signs)
{
    const char *end = text_end(cell), *mark = NULL;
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
    if (count > parser->capacity) {
        RESERVE(parser->genes, parser->capacity, count);
        RESIZE(parser->weights, parser->capacity);
    }
}

static inline bool add_member(MemberParser *parser, size_t gene, Weight weight, size_t *size)
{
    if (gene >= parser->gene_capacity) {
        size_t before = parser->gene_capacity;
        RESERVE(parser->position_of, parser->gene_capacity, gene + 1);
        memset(parser->position_of + before, 0,
               (parser->gene_capacity - before) * sizeof(uint32_t));
    }
    size_t at = parser->position_of[gene];
    /* One branch, which is seldom taken, costs less than two. */
    parser->genes[*size] = (uint32_t)gene;
    if ((at < *size) & (parser->genes[at] == gene)) {
        Weight *first = &parser->weights[at];
        if (!first->spelling)
            *first = weight;
        return !weight.spelling || weight.value == first->value;
    }
    parser->position_of[gene] = (uint32_t)*size;
    parser->weights[(*size)++] = weight;
    return true;
}

bool members_add(MemberParser *parser, size_t gene, Weight weight, size_t *size)
{
    return add_member(parser, gene, weight, size);
}

void members_keep(MemberParser *parser, size_t size, bool weighted, GeneSet *set)
{
    set->genes = arena_new(&parser->arena, size * sizeof *set->genes);
    set->weights = weighted ? arena_new(&parser->arena, size * sizeof *set->weights) : NULL;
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
    size_t ends[BATCH], count = 0, from = 0, length = size_min(rest->length, BATCH - 1);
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

/* For a cell that is not simply a known id. Returns what is wrong with it, or NULL. */
static const char *parse_member(MemberList *list, Text cell)
{
    MemberParser *parser = list->parser;
    /* Only a universe can tell a sign from the end of an id. */
    bool has_sign = parser->universe && (text_end(cell)[-1] == '-' || text_end(cell)[-1] == '+');
    WrittenMember member =
        list->check_weights || has_sign ? split_member(cell, has_sign) : (WrittenMember){cell};
    Weight weight = {1, NULL};
    if (member.weight.start && parser->universe && match_find(parser->universe, cell) != NOT_FOUND)
        member = (WrittenMember){cell};
    if (member.weight.start && !parse_weight(member, &parser->arena, &weight))
        return "has no usable weight; write GENE or GENE[-1.5]";
    /* Enrichr writes ",1.0" after every member of a plain set. */
    list->weighted |= weight.spelling && !(member.after_comma && weight.value == 1);
    bool is_missed = !member.weight.start && parser->universe && !parser->universe->unfolded;
    size_t gene = is_missed ? NOT_FOUND : find_gene(parser, member.id);
    if (gene != NOT_FOUND) {
        list->report.found++;
        return add_member(parser, gene, weight, &list->size)
                   ? NULL
                   : "is listed before with another weight; keep one";
    }
    if (list->check_weights && memchr(member.id.start, '[', member.id.length))
        return "has an open bracket; write GENE or GENE[-1.5]";
    if (isdigit((unsigned char)*member.id.start) && match_is_date(member.id))
        list->report.date = text_keep(member.id, &parser->arena);
    list->missed = member.id;
    return NULL;
}

MemberReport members_parse(MemberParser *parser, Text cells, GeneSet *set)
{
    members_reserve(parser, size_min(text_count(cells, '\t'), LIMIT_SET_SIZE) + 1);
    MemberList list = {parser, .check_weights = cells.start && may_hold_weights(cells)};
    MemberReport *report = &list.report;
    /* Without a universe, a cell with a weight is never an id. */
    const Names none = {0}, *known = parser->universe     ? parser->universe->ids
                                     : list.check_weights ? &none
                                                          : parser->own_genes;
    Text batch[BATCH];
    size_t genes[BATCH];
    for (size_t index = 0, count; (count = split_batch(&cells, batch)); index += count) {
        names_find_all(known, batch, count, genes);
        for (size_t i = 0; i < count && report->listed <= LIMIT_SET_SIZE; i++) {
            if (batch[i].length == 0)
                continue;
            report->listed++;
            const char *what = NULL;
            if (genes[i] != NOT_FOUND) {
                report->found++;
                add_member(parser, genes[i], (Weight){1, NULL}, &list.size);
            } else if ((what = parse_member(&list, batch[i]))) {
                return fault(parser, batch[i], index + i, what);
            }
        }
    }
    report->missed = list.missed.start ? text_keep(list.missed, &parser->arena) : NULL;
    members_keep(parser, list.size, list.weighted, set);
    return *report;
}

void members_free(MemberParser *parser)
{
    free(parser->genes);
    free(parser->weights);
    free(parser->position_of);
}

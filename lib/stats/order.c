#include "stats/order.h"

#include "base/memory.h"

#include <string.h>

enum { SHORT_RUN = 4, WORTH_THREADS = 50000 };

static void insertion_sort(Ranked *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        Ranked item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].value > item.value; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Merges halves from both ends at once: two chains of loads without a branch on the data. The ends
 * cannot overrun, as the halves differ in length by at most one. */
static void merge_halves(const Ranked *from, Ranked *to, size_t count)
{
    size_t half = count / 2, left = 0, right = half, left_end = half, right_end = count;
    for (size_t i = 0; i < half; i++) {
        bool take_right = from[right].value < from[left].value;
        to[i] = from[take_right ? right : left];
        right += take_right;
        left += !take_right;
        bool take_left = from[left_end - 1].value > from[right_end - 1].value;
        to[count - 1 - i] = from[(take_left ? left_end : right_end) - 1];
        left_end -= take_left;
        right_end -= !take_left;
    }
    if (count % 2)
        to[half] = from[left < left_end ? left : right];
}

/* Both arrays hold the items on entry. */
static void sort_into(Ranked *from, Ranked *to, size_t count)
{
    if (count <= SHORT_RUN) {
        insertion_sort(to, count);
        return;
    }
    size_t half = count / 2;
    if (count > WORTH_THREADS) {
#pragma omp task
        sort_into(to, from, half);
        sort_into(to + half, from + half, count - half);
#pragma omp taskwait
    } else {
        sort_into(to, from, half);
        sort_into(to + half, from + half, count - half);
    }
    merge_halves(from, to, count);
}

void order_sort(Ranked *items, Ranked *spare, size_t count)
{
    memcpy(spare, items, count * sizeof *items);
    if (count <= WORTH_THREADS) {
        sort_into(spare, items, count);
        return;
    }
#pragma omp parallel
#pragma omp single
    sort_into(spare, items, count);
}

static void sort_values(const double *values, size_t count, Ranked *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] = (Ranked){values[i], i};
    order_sort(scratch, scratch + count, count);
}

Ranked *order_of(const double *values, size_t count)
{
    Ranked *items = NEW(Ranked, 2 * count);
    sort_values(values, count, items);
    return RESIZE(items, count);
}

double order_rank(double *values, size_t count, Ranked *scratch)
{
    sort_values(values, count, scratch);
    double ties = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (end = first + 1; end < count && scratch[end].value == scratch[first].value;)
            end++;
        for (size_t i = first; i < end; i++)
            values[scratch[i].index] = (double)(first + 1 + end) / 2;
        double tied = (double)(end - first);
        ties += tied * tied * tied - tied;
    }
    return ties;
}

/* Moves the values below the pivot (or also those equal to it) to the front, without branching. */
static inline size_t partition(double *values, size_t count, double pivot, bool or_equal)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += or_equal ? value <= pivot : value < pivot;
    }
    return front;
}

static double middle_of_three(double a, double b, double c)
{
    double low = a < b ? a : b, high = a < b ? b : a;
    double capped = high < c ? high : c;
    return low < capped ? capped : low;
}

/* Quickselect: leaves the value of that rank, from 0, in its place, with no larger one before it.
 */
static void select_rank(double *values, size_t count, size_t rank)
{
    while (count > 1) {
        double pivot = middle_of_three(values[count / 4], values[count / 2], values[3 * count / 4]);
        size_t front = partition(values, count, pivot, false);
        if (front == 0 && (front = partition(values, count, pivot, true)) > rank)
            return;
        if (rank < front) {
            count = front;
        } else {
            values += front;
            count -= front;
            rank -= front;
        }
    }
}

double order_median(double *values, size_t count)
{
    size_t half = count / 2;
    select_rank(values, count, half);
    if (count % 2)
        return values[half];
    double below = values[0];
    for (size_t i = 1; i < half; i++)
        below = values[i] > below ? values[i] : below;
    return below / 2 + values[half] / 2;
}

#include "check.h"
#include "stats/linkage.h"
#include "view/markup.h"
#include "view/plot.h"

#include <locale.h>

enum { LEAVES = 40 };

static size_t list_leaves(const Tree *tree, size_t node, size_t *leaves)
{
    if (node < tree->count) {
        *leaves = node;
        return 1;
    }
    size_t count = list_leaves(tree, tree->nodes[node].first, leaves);
    return count + list_leaves(tree, tree->nodes[node].second, leaves + count);
}

/* By definition, a join's height is the mean distance between the leaves of its two sides. */
TEST(joins_are_at_rising_mean_distances)
{
    Random random = random_stream(1, 0);
    double points[LEAVES][2];
    for (size_t i = 0; i < LEAVES; i++)
        for (size_t k = 0; k < 2; k++)
            points[i][k] = random_uniform(&random);
    Tree tree = tree_build(*points, LEAVES, 2);
    for (size_t node = LEAVES; node < 2 * LEAVES - 1; node++) {
        size_t a[LEAVES], b[LEAVES];
        size_t in_a = list_leaves(&tree, tree.nodes[node].first, a);
        size_t in_b = list_leaves(&tree, tree.nodes[node].second, b);
        double sum = 0;
        for (size_t i = 0; i < in_a; i++)
            for (size_t j = 0; j < in_b; j++)
                sum += hypot(points[a[i]][0] - points[b[j]][0], points[a[i]][1] - points[b[j]][1]);
        assert_true(fabs(tree.nodes[node].height - sum / (double)(in_a * in_b)) < 1e-12);
        assert_true(tree.nodes[node].height >= tree.nodes[node - 1].height);
    }
    assert_int_equal(tree.nodes[2 * LEAVES - 2].leaves, LEAVES);
    tree_free(&tree);
}

TEST(any_bytes_become_valid_utf8_without_markup)
{
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    Random random = random_stream(2, 0);
    Buffer out = {};
    for (int trial = 0; trial < 20000; trial++) {
        char bytes[12];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] =
                (char)(i % 4 ? 0x70 + random_below(&random, 0x50) : random_below(&random, 256));
        out.length = 0;
        markup_add_within(&out, (Text){bytes, sizeof bytes}, 2 + trial % 12);
        assert_int_not_equal(mbstowcs(nullptr, buffer_string(&out), 0), (size_t)-1);
        assert_int_equal(strcspn(buffer_string(&out), "<>\"\1\33"), out.length);
    }
    out.length = 0;
    markup_add(&out, text_of("\u03B2-\u7D30\U0001F9EC<&"));
    assert_string_equal(buffer_string(&out), "\u03B2-\u7D30\U0001F9EC&lt;&amp;");
    buffer_free(&out);
}

TEST(axes_survive_any_range)
{
    const double ends[] = {0,     1,       -1,       1 + 1e-15, 1e-320, 1e-150,
                           1e150, 1.7e308, -1.7e308, INFINITY,  NAN};
    for (size_t i = 0; i < 2 * COUNT_OF(ends) * COUNT_OF(ends); i++) {
        Axis axis = {"x", .is_log = i % 2};
        double pair[] = {ends[i / 2 % COUNT_OF(ends)], ends[i / 2 / COUNT_OF(ends)]};
        axis_include_all(&axis, pair, 2);
        axis_place(&axis, 100, 500);
        assert_in_range(lrint(axis_pixel(&axis, pair[0])), 100, 500);
        Buffer svg = {};
        axis_draw_x(&svg, &axis, 0);
        assert_null(strstr(buffer_string(&svg), "NA"));
        buffer_free(&svg);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_are_at_rising_mean_distances),
        cmocka_unit_test(any_bytes_become_valid_utf8_without_markup),
        cmocka_unit_test(axes_survive_any_range),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

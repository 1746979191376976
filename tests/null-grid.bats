#!/usr/bin/env bats
load helpers

SETS=$EXPECTED/methods/sets.gmt

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    zcat "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR % 6 == 1' | cut -f 1-25 >matrix.tsv
    {
        random_sets 4 9 plain
        random_sets 4 18 plain
        random_sets 2 28 signed
        random_sets 2 12 real
    } >sets.gmt
    pc1-score --sets sets.gmt matrix.tsv >scores.tsv
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{matrix.tsv,sets.gmt,scores.tsv} .
}

# random_sets COUNT SIZE plain|signed|real draws from matrix.tsv, with one list of weights for all.
random_sets() {
    awk -v count="$1" -v size="$2" -v kind="$3" '
        function uniform() { return (state = (state * 16807 + size) % 2147483647) / 2147483647 }
        NR > 1 { for (j = 3; j <= NF; j++) if ($j != $2) { gene[++genes] = $1; break } }
        END {
            for (s = state = 1; s <= count; s++) {
                printf "%s_%d_%d\t-", kind, size, s
                for (i = 1; i <= size; i++) {
                    at = i + int(uniform() * (genes - i + 1))
                    picked = gene[at]; gene[at] = gene[i]; gene[i] = picked
                    weight = kind == "signed" ? (i % 3 ? 1 : -1) : (i % 2 ? i * i : -1)
                    printf "\t%s%s", picked, kind == "plain" ? "" : "[" weight "]"
                }
                print ""
            }
        }' matrix.tsv
}

test_scores() {
    null-grid --matrix matrix.tsv --sets sets.gmt --draws 100 "$@"
}

@test "p-values agree with random sets drawn in R, weighted or not" {
    head -n 9 "$SETS" >nine.gmt
    pc1-score --z-max 0 --sets nine.gmt "$EXAMPLE/myoblasts.tsv.gz" |
        null-grid --matrix "$EXAMPLE/myoblasts.tsv.gz" --sets nine.gmt --draws 4000 >tested.tsv
    # Four standard errors of a difference between two runs of 4,000 draws.
    assert_close tested.tsv "$EXPECTED/methods/untrimmed-p.tsv" 0.045
}

one_in_twenty() {
    for name in p_L1 p_gap p_shift; do
        column_of $name tested.tsv | awk -v name=$name '
            $1 == name { next } { sets++; hits += $1 < 0.05 }
            END { print name, hits / sets; exit sets != 6000 || hits / sets < 0.04 || hits / sets > 0.06 }'
    done
}

@test "random sets get p < 0.05 one time in twenty, on and between rungs, weighted or not" {
    skip_under_sanitizer
    for kind in "12 plain" "18 plain" "44 plain" "22 signed" "14 real"; do
        random_sets 6000 "${kind% *}" "${kind#* }" >random.gmt
        pc1-score --sets random.gmt matrix.tsv |
            null-grid --matrix matrix.tsv --sets random.gmt --draws 20000 >tested.tsv
        one_in_twenty
    done
}

@test "columns are added before the description, and p is (1 + as large) / (1 + draws)" {
    try test_scores --exact --save draws.tsv scores.tsv
    assert_has "${lines[0]}" "$(tsv "caution z_L1 p_L1 p_gap p_shift bound")"
    assert_has "$stderr" "12 sets" "100 draws"
    assert_equal "$(head -n 1 draws.tsv)" "$(tsv "size draw L1 gap shift model")"
    l1=$(column_of L1 scores.tsv | head -n 1)
    awk -v l1="$l1" '
        $1 == 9 { n++; sum += $3; squares += $3 * $3; above += $3 >= l1 }
        END { print "set\tz_L1\tp_L1"
              print "plain_9_1\t" (l1 - sum / n) / sqrt((squares - sum * sum / n) / (n - 1)) "\t" (1 + above) / 101 }
    ' draws.tsv >wanted.tsv
    assert_close <(echo "$output") wanted.tsv 1e-5
}

@test "sizes come from the ladder, from every set, or from the paper's grid" {
    sizes() {
        pc1-score --sets <(random_sets 1 8 plain && random_sets 1 18 plain && random_sets 1 72 plain) matrix.tsv |
            null-grid --matrix matrix.tsv --draws 2 --save draws.tsv "$@" >/dev/null
        column_of size draws.tsv | sort -nu | xargs
    }
    assert_equal "$(sizes)" "8 16 20 61 76"
    assert_equal "$(sizes --exact)" "8 18 72"
    assert_equal "$(sizes --grid 3)" "8 24 72"
}

@test "saved draws give the same p-values without the matrix" {
    for sizes in --seed=1 --exact --grid=2; do
        test_scores $sizes --save draws.tsv scores.tsv >drawn.tsv
        null-grid --load draws.tsv scores.tsv | cmp - drawn.tsv
    done
}

@test "runs with other seeds are pooled, and anything else amiss is refused" {
    test_scores --save one.tsv scores.tsv >/dev/null
    test_scores --save two.tsv --seed 2 scores.tsv >/dev/null
    try null-grid --load one.tsv --load two.tsv scores.tsv
    assert_has "$stderr" "200 saved draws"
    try null-grid --load one.tsv --load one.tsv scores.tsv
    assert_fails 1 "line 2" repeated
    try null-grid --load <(sed 50d one.tsv) scores.tsv
    assert_fails 1 "only 99 of the 100 draws"
    try null-grid --load <(awk '$1 != 9' one.tsv) scores.tsv
    assert_fails 1 "line 2" "do not cover"
    try null-grid --load one.tsv <(pc1-score -q --center standard --sets sets.gmt matrix.tsv)
    assert_fails 1 "other options"
}

@test "p-values depend on neither threads, the order of rows, nor the other sets" {
    test_scores --threads 1 scores.tsv >whole.tsv
    test_scores --threads 2 scores.tsv | cmp - whole.tsv
    sed -n '1p;7p;10p;13p' scores.tsv | test_scores | cmp - <(sed -n '1p;7p;10p;13p' whole.tsv)
    { head -n 1 matrix.tsv && tail -n +2 matrix.tsv | tac; } >reversed.tsv
    null-grid --matrix reversed.tsv --sets sets.gmt --draws 100 scores.tsv >reversed-p.tsv
    assert_close reversed-p.tsv whole.tsv 1e-6
    run ! cmp -s whole.tsv <(test_scores --seed 2 scores.tsv)
}

@test "another matrix, and missing or other weights, are refused" {
    try null-grid --matrix <(sed '900s/\t[0-9.]*$/\t7.77/' matrix.tsv) --sets sets.gmt scores.tsv
    assert_fails 1 "not the matrix that was scored"
    try null-grid --matrix matrix.tsv scores.tsv
    assert_fails 1 "line 10" "signed_28_1" "--sets"
    try null-grid --matrix matrix.tsv --sets <(sed 's/\[9\]/[8]/' sets.gmt) scores.tsv
    assert_fails 1 "real_12_1" "other members or weights"
    try null-grid --matrix matrix.tsv <(sed '3s/z=3/z=2/' scores.tsv)
    assert_fails 1 "line 3" "other options"
    try null-grid scores.tsv
    assert_fails 2 "--matrix"
}

@test "a header alone passes through" {
    try test_scores <(head -n 1 scores.tsv)
    assert_equal "$status:${#lines[@]}" 0:1
}

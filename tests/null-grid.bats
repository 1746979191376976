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

# random_sets COUNT SIZE plain|signed|real [MATRIX] draws from its genes, with one list of weights for all.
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
        }' "${4:-matrix.tsv}"
}

test_scores() {
    null-grid --matrix matrix.tsv --sets sets.gmt --draws 100 "$@"
}

@test "p-values agree with random sets drawn in R, matched or not, weighted or not" {
    skip_under_sanitizer
    head -n 9 "$SETS" >nine.gmt
    pc1-score --z-max 0 --sets nine.gmt "$EXAMPLE/myoblasts.tsv.gz" >nine.tsv
    for case in none:40000 both:10000; do
        match=${case%:*} in_r=${case#*:}
        null-grid --matrix "$EXAMPLE/myoblasts.tsv.gz" --sets nine.gmt --match "$match" --exact --draws 10000 nine.tsv >tested.tsv
        for name in p_L1 p_gap p_shift p_concordance; do
            # Four standard errors of the difference from R's draws, and two draws.
            paste <(column_of $name tested.tsv) <(column_of $name "$EXPECTED/methods/untrimmed-p-$match.tsv") |
                awk -v what="$match $name" -v n="$in_r" '{ p = (10000 * $1 + n * $2) / (10000 + n) }
                    ($1 - $2) ^ 2 > (4 * sqrt(p * (1 - p) * (1 / 10000 + 1 / n)) + 2e-4) ^ 2 { print what, $0; bad = 1 }
                    END { exit bad || NR != 9 }'
        done
    done
}

# hit_rate LOW HIGH wants that share of each statistic's p-values in tested.tsv below 0.05.
hit_rate() {
    for name in p_L1 p_gap p_shift p_concordance; do
        column_of $name tested.tsv | awk -v name=$name -v low="$1" -v high="$2" '
            { hits += $1 < 0.05 } END { print name, hits / NR; exit hits / NR < low || hits / NR > high }'
    done
}

@test "unmatched, random sets get p < 0.05 one time in twenty, on and between rungs, weighted or not" {
    skip_under_sanitizer
    for kind in "12 plain" "18 plain" "22 signed" "14 real"; do
        random_sets 6000 "${kind% *}" "${kind#* }" >random.gmt
        pc1-score --sets random.gmt matrix.tsv |
            null-grid --matrix matrix.tsv --sets random.gmt --match none --draws 20000 >tested.tsv
        hit_rate 0.04 0.06
    done
}

@test "by default, sets of the least variable genes are ordinary, after mat-center too" {
    skip_under_sanitizer
    awk -v OFS='\t' 'NR > 1 { s = q = 0; for (j = 2; j <= NF; j++) { s += $j; q += $j * $j }
        print q - s * s / (NF - 1), $1 }' matrix.tsv | LC_ALL=C sort -g | head -n 260 | cut -f 2 >quiet.txt
    mat-center matrix.tsv >centered.tsv
    awk 'NR == FNR { quiet[$1]; next } FNR == 1 || $1 in quiet' quiet.txt matrix.tsv >quiet.tsv
    random_sets 600 10 plain quiet.tsv >quiet.gmt
    pc1-score --sets quiet.gmt matrix.tsv | null-grid --matrix matrix.tsv --match none --draws 200 >tested.tsv
    run ! hit_rate 0 0.2
    for matrix in matrix.tsv centered.tsv; do
        pc1-score --sets quiet.gmt $matrix | null-grid --matrix $matrix >tested.tsv
        hit_rate 0.02 0.12
    done
    try null-grid --matrix centered.tsv --match mean <(pc1-score -q --sets quiet.gmt centered.tsv)
    assert_fails 1 "rows are centred"
}

@test "columns are added before the description, and p is (1 + as large) / (1 + draws)" {
    try test_scores --match none --exact --save draws.tsv scores.tsv
    assert_has "${lines[0]}" "$(tsv "caution z_L1 p_L1 p_gap p_shift bound z_concordance p_concordance description")"
    assert_has "$stderr" "12 sets" "100 draws"
    assert_equal "$(head -n 1 draws.tsv)" "$(tsv "size draw L1 gap shift model concordance")"
    for name in L1:3 concordance:7; do
        awk -v name=${name%:*} -v at=${name#*:} -v own="$(column_of ${name%:*} scores.tsv | head -n 1)" '
            $1 == 9 { n++; sum += $at; squares += $at * $at; above += $at >= own + 0 }
            END { print "set\tz_" name "\tp_" name
                  print "plain_9_1\t" (own - sum / n) / sqrt((squares - sum * sum / n) / (n - 1)) "\t" (1 + above) / 101 }
        ' draws.tsv >wanted.tsv
        assert_close <(echo "$output") wanted.tsv 1e-5
    done
}

@test "the token gives the strata that the members would, by any rule" {
    head -n 9 scores.tsv >plain.tsv
    for match in both mean variance; do
        null-grid --matrix matrix.tsv --match $match --draws 100 plain.tsv | cut -f 1,17- >from-token.tsv
        sed 's/:s=[a-z0-9]*//' plain.tsv | test_scores --match $match | cut -f 1,17- | cmp - from-token.tsv
    done
    try null-grid --matrix matrix.tsv <(sed '3s/:s=/:s=a/' plain.tsv)
    assert_fails 1 "line 3" strata
}

@test "--tests chooses columns and changes no value, and a table without PC1 gets the concordance" {
    null-grid --matrix matrix.tsv --sets sets.gmt scores.tsv >all.tsv
    null-grid --matrix matrix.tsv --sets sets.gmt --tests gap,concordance scores.tsv >two.tsv
    assert_equal "$(head -n 1 two.tsv | cut -f 17-)" "$(tsv "p_gap bound z_concordance p_concordance description")"
    assert_close all.tsv <(cut -f 1,17,19,20 two.tsv) 0
    pc1-score --no-pc1 --sets sets.gmt matrix.tsv | null-grid --matrix matrix.tsv --sets sets.gmt >one.tsv
    assert_close all.tsv <(cut -f 1,18,19 one.tsv) 0
    try null-grid --matrix matrix.tsv --tests level scores.tsv
    assert_fails 2 "'level'"
}

@test "sizes come from the ladder, from every set, or from the paper's grid" {
    sizes() {
        pc1-score --sets <(random_sets 1 8 plain && random_sets 1 18 plain && random_sets 1 72 plain) matrix.tsv |
            null-grid --matrix matrix.tsv --match none --draws 2 --save draws.tsv "$@" >/dev/null
        column_of size draws.tsv | sort -nu | xargs
    }
    assert_equal "$(sizes)" "8 16 20 61 76"
    assert_equal "$(sizes --exact)" "8 18 72"
    assert_equal "$(sizes --grid 3)" "8 24 72"
}

@test "saved draws give the same p-values without the matrix" {
    for options in "" --draws=50 "--match=none --draws=50" "--match=none --exact" --grid=2; do
        # shellcheck disable=SC2086 # several words
        null-grid --matrix matrix.tsv --sets sets.gmt $options --save draws.tsv scores.tsv >drawn.tsv
        null-grid --load draws.tsv scores.tsv | cmp - drawn.tsv
    done
}

@test "runs with other seeds are pooled, and anything else amiss is refused" {
    test_scores --save one.tsv scores.tsv >first.tsv
    test_scores --save two.tsv --seed 2 scores.tsv >second.tsv
    null-grid --load one.tsv --load two.tsv scores.tsv | column_of p_gap |
        paste - <(column_of p_gap first.tsv) <(column_of p_gap second.tsv) |
        awk '(201 * $1 - (101 * $2 + 101 * $3 - 1)) ^ 2 > 1e-8 { exit 1 }'
    try null-grid --load <(sed 50d one.tsv) scores.tsv
    assert_fails 1 "only 5 of the 6 rows"
    try null-grid --load one.tsv <(pc1-score -q --sets <(random_sets 1 11 plain) matrix.tsv)
    assert_fails 1 "line 2" "does not cover"

    test_scores --match none --save one.tsv scores.tsv >/dev/null
    test_scores --match none --save two.tsv --seed 2 scores.tsv >/dev/null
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
    { head -n 1 matrix.tsv && tail -n +2 matrix.tsv | tac; } >reversed.tsv
    for match in both none; do
        options=(--sets sets.gmt --match "$match" --min-p 5e-3 --draws 100)
        null-grid --matrix matrix.tsv "${options[@]}" --threads 1 scores.tsv >whole.tsv
        null-grid --matrix reversed.tsv "${options[@]}" --threads 2 scores.tsv | cmp - whole.tsv
        sed -n '1p;7p;10p;13p' scores.tsv | null-grid --matrix matrix.tsv "${options[@]}" |
            cmp - <(sed -n '1p;7p;10p;13p' whole.tsv)
        run ! cmp -s whole.tsv <(null-grid --matrix matrix.tsv "${options[@]}" --seed 2 scores.tsv)
    done
}

# The files are as release 0.1.1 wrote them; their README has the commands.
@test "tables and nulls of 0.1.1 give the p-values that they gave" {
    local old=$EXPECTED/nulls-0.1.1
    null-grid --load "$old/tails.tsv.gz" "$old/scores.tsv" >tested.tsv
    assert_close tested.tsv "$old/tails-p.tsv" 1e-7 relative
    null-grid --matrix matrix.tsv --sets "$old/sets.gmt" --load "$old/matched.tsv.gz" "$old/scores.tsv" >tested.tsv
    assert_close tested.tsv "$old/matched-p.tsv" 1e-7 relative
    null-grid --matrix matrix.tsv --sets "$old/sets.gmt" --draws 40 "$old/scores.tsv" >tested.tsv
    assert_close tested.tsv <(cut -f 1,13-16 "$old/plain-p.tsv") 1e-7
    # The same genes are drawn anew. One borderline outlier in 40 rounded fits can move z.
    assert_close tested.tsv "$old/plain-p.tsv" 0.02
    assert_equal "$(head -n 1 tested.tsv)" "$(head -n 1 "$old/plain-p.tsv")"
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

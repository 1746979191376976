#!/usr/bin/env bats
load helpers

# Prints a table with a set for each code of three signs. A 0 has a coefficient, but a large q.
from_codes() {
    tsv "set lor_a lor_b lor_a:b q_a q_b q_a:b"
    printf '%s\n' "$@" | awk -v OFS='\t' '{
        for (i = 1; i <= 3; i++) {
            sign = substr($1, i, 1)
            lor[i] = sign == "-" ? -1 : 1
            q[i] = sign == "0" ? 0.05 : 0.049
        }
        print $1, lor[1], lor[2], lor[3], q[1], q[2], q[3] }'
}

# Table 6 of Montaner and Dopazo (2010), completed as in their mdgsa package.
@test "all 27 combinations of signs get their pattern" {
    seen=0
    while read -r -a words; do
        assert_equal "$(from_codes "${words[@]:1}" | pattern-call | column_of pattern | sort -u)" \
            "${words[0]}"
        seen=$((seen + ${#words[@]} - 1))
    done <<<"q1i +++ +0+ 0++
        q2i -+- -0- 0+-
        q3i --+ -0+ 0-+
        q4i +-- +0- 0--
        q1f ++0 ++-
        q2f -+0 -++
        q3f --0 ---
        q4f +-0 +-+
        b13 00+
        b24 00-
        xh +00
        xl -00
        yh 0+0
        yl 0-0
        NS 000"
    assert_equal "$seen" 27
}

@test "the meaning uses the measurements' names" {
    assert_equal "$(from_codes 0-0 -+0 00- | pattern-call | column_of meaning)" \
        "lower b than other genes
lower a and higher b than other genes, each in its own right
two groups: higher a with lower b, and lower a with higher b"
}

@test "without a significant coefficient the single fits decide, and words say where the genes lie" {
    tsv "set lor_a lor_b lor_a:b q_a q_b q_a:b mean_a mean_b p_alone_a p_alone_b q_alone_a q_alone_b q_joint noise" \
        "both 1 -1 1 1 1 1 1 1 0 0 0.01 0.01 1 samples" \
        "tables 1 -1 1 1 1 1 1 1 0 0 0.01 0.01 1 se" \
        "one 1 1 1 1 1 1 1 -1 1 0 1 0.01 0.01 none" \
        "weak 1 1 1 1 1 1 1 -1 1 0 1 0.04 0.5 none" \
        "contrary 1 -1 1 0 0 1 -0.2 -0.4 0 0 0 0 0 samples" \
        "hidden 1 -1 1 0 0 1 0.1 -0.1 0.5 0.5 1 1 0 samples" >fits.tsv
    assert_equal "$(pattern-call --new fits.tsv | cut -f 16- | tr '\t' '|')" "pattern|meaning|new
q1f|higher a and higher b than other genes|no
NS|no clear difference from other genes|NA
yl|lower b than other genes (in this ranking)|no
NS|no clear difference from other genes|NA
q4f|lower a and lower b than other genes; a is high for its b|no
q4f|a is high for its b; b is low for its a|yes"
}

@test "one measurement gives xh, xl or NS, and a missing input NA" {
    try pattern-call <(tsv "set lor_t q_t" "a 2 0.01" "b -Inf 0.01" "c 2 0.5" "d NA 0.5" "e 1 NA")
    assert_equal "$(column_of pattern <<<"$output" | xargs)" "xh xl NS NA NA"
    assert_has "$stderr" "2 with a pattern at q < 0.05, 1 NS, 2 NA"
}

@test "of three measurements none vanishes, and --columns picks a pair and its axes" {
    tsv "set lor_a lor_b lor_c lor_a:b lor_a:c lor_b:c q_a q_b q_c q_a:b q_a:c q_b:c" \
        "s 1 1 -1 1 1 1 0.01 0.01 0.01 0.01 0.9 0.9" "t 1 1 -1 1 1 1 1 1 0.01 1 1 1" >three.tsv
    try pattern-call three.tsv
    assert_equal "$(cut -f 14,16- <<<"$output")" \
        "$(tsv "pattern pattern_a:b pattern_a:c pattern_b:c" "q1i q1i q4f q4f" "other NS yl yl")"
    assert_equal "$(column_of meaning <<<"$output")" \
        "higher a, higher b and lower c than other genes; a and b more alike than in other genes
lower c than other genes"
    sed -i 3d three.tsv
    assert_equal "$(pattern-call --columns a,c three.tsv | column_of pattern)" q4f
    assert_equal "$(pattern-call --columns c,a three.tsv | column_of pattern)" q2f
}

@test "--use p and --alpha change what counts, and a missing q is explained" {
    tsv "set lor_t p_t" "a 2 0.07" >raw.tsv
    try pattern-call raw.tsv
    assert_fails 1 "no column 'q_t'" "run bh-adjust first"
    assert_equal "$(pattern-call --use p raw.tsv | column_of pattern)" NS
    assert_equal "$(pattern-call --use p --alpha 0.1 raw.tsv | column_of pattern)" xh
}

@test "a set is new when no measurement finds it alone" {
    from_codes 00+ +00 0+0 000 00- +++ >both.tsv
    tsv "set lor_a q_a" "+++ 1 NA" "00+ 1 0.2" "+00 -1 0.01" "0+0 1 0.9" "000 1 0.01" >a.tsv
    tsv "set lor_b q_b" "00- 1 0.3" "0+0 1 0.01" "+00 1 0.5" "00+ 1 0.05" "+++ 1 0.01" >b.tsv
    try pattern-call --single a.tsv --single b.tsv both.tsv
    assert_equal "$(column_of new <<<"$output" | xargs)" "yes no no NA NA no"
    assert_has "$stderr" "(1 new)"
    try pattern-call --single a.tsv both.tsv
    assert_fails 2 "results of b alone"
    try pattern-call --single a.tsv --single both.tsv <(cat both.tsv)
    assert_fails 1 "both.tsv has two measurements"
}

@test "a header alone passes through" {
    try pattern-call <(tsv "set lor_t q_t description")
    assert_prints "set lor_t q_t pattern meaning description"
}

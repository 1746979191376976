#!/usr/bin/env bats
load helpers

# b shares 3 of its 4 genes with a, and c 2 with b but only 1 with a. d is inside e.
five_sets() {
    tsv "a - g1 g2 g3 g4" "b - g2 g3 g4 g5" "c - g4 g5 g6 g7" "d - h1" "e - h1 h2 h3 h4 h5" \
        "quiet - g1 g2 g3 g4" "unknown - g1" >sets.gmt
    tsv "set p q description" "c 0.003 0.01 x" "b 0.002 0.01 x" "a 0.001 0.01 x" "quiet 0.5 0.5 x" \
        "unknown NA NA x" "d 0.004 0.01 x" "e 0.005 0.01 x" >in.tsv
}

representatives() {
    set-collapse "$@" | column_of representative | xargs
}

@test "sets join the strongest that is like them, without chaining, and no row is dropped" {
    five_sets
    try set-collapse --sets sets.gmt in.tsv
    assert_prints "set p q cluster representative description" "c 0.003 0.01 2 c x" \
        "b 0.002 0.01 1 a x" "a 0.001 0.01 1 a x" "quiet 0.5 0.5 NA NA x" "unknown NA NA NA NA x" \
        "d 0.004 0.01 3 d x" "e 0.005 0.01 4 e x"
    assert_has "$stderr" "7 sets in and out; 5 with q < 0.05, in 4 clusters"
}

@test "each measure has its formula, and a similarity at the threshold counts" {
    five_sets
    grouped() { representatives --sets sets.gmt --measure "$1" --similarity "$2" in.tsv; }
    assert_equal "$(grouped overlap 1)" "c b a NA NA d d"
    assert_equal "$(grouped jaccard 0.6)" "c a a NA NA d e"
    assert_equal "$(grouped jaccard 0.61)" "c b a NA NA d e"
    assert_equal "$(grouped cosine 0.44)" "c a a NA NA d d"
    assert_equal "$(grouped cosine 0.45)" "c a a NA NA d e"
}

@test "a pattern decides what is significant, else any q; z_L1 breaks ties" {
    five_sets
    tsv "set p_x p_y pattern" "a 0.5 0.2 yh" "b 0.1 0.9 xl" "c 0 0 NS" "d 0 0 NA" >patterns.tsv
    assert_equal "$(representatives --sets sets.gmt patterns.tsv)" "b b NA NA"
    tsv "set z_L1 q_L1 q_gap" "a 5 0.01 1" "b 9 0.01 1" "d NA 1 0.01" >scores.tsv
    assert_equal "$(representatives --sets sets.gmt scores.tsv)" "b b d"
    assert_equal "$(representatives --sets sets.gmt --columns q_L1 scores.tsv)" "b b NA"
    assert_equal "$(representatives --sets sets.gmt --alpha 0.01 scores.tsv)" "NA NA NA"
}

@test "z ranks concordance and set-compare's calls, whose clusters keep to a contrast and direction" {
    five_sets
    tsv "set L1 z_concordance p_concordance q_concordance" "a 1 5 1e-9 0.01" "b 1 9 1e-6 0.01" >scores.tsv
    assert_equal "$(representatives --sets sets.gmt scores.tsv)" "b b"
    tsv "set contrast direction z_change q q_activity" "a B-A up 1 0.001 1" "b B-A up 2 0.01 1" \
        "quiet B-A none 9 0.5 0" "a C-A up 1 0.01 1" "b C-A down 2 0.01 1" >groups.tsv
    assert_equal "$(representatives --sets <(head -n 1 sets.gmt) --sets <(sed 1d sets.gmt) groups.tsv)" "b b NA a b"
}

@test "--universe and --genes count only measured genes, and --ignore-case joins spellings" {
    five_sets
    assert_equal "$(representatives --sets sets.gmt --universe <(tsv G4 H1) --ignore-case in.tsv)" \
        "a a a NA NA d d"
    tsv "set gene" "a x" "b y" "c X" "d z" "a x" "e z" >genes.tsv
    assert_equal "$(representatives --genes genes.tsv in.tsv)" "c b a NA NA d d"
    assert_equal "$(representatives --genes genes.tsv --ignore-case in.tsv)" "a b a NA NA d d"
    sed -i '/^b/s/g/G/g' sets.gmt
    assert_equal "$(representatives --sets sets.gmt in.tsv)" "c b a NA NA d e"
    assert_equal "$(representatives --sets sets.gmt --ignore-case in.tsv)" "c a a NA NA d e"
}

# b has a correlation of exactly 0.8 with a, and c of -1.
@test "activity groups sets that rise and fall together" {
    five_sets
    tsv "set s t u v" "a 1 2 3 4" "b 11 13 12 14" "c 4 3 2 1" "d 7 7 7 7" "e 7 7 7 7" >activity.tsv
    assert_equal "$(representatives --activity activity.tsv in.tsv)" "c a a NA NA d e"
    assert_equal "$(representatives --activity activity.tsv --similarity 0.81 in.tsv)" \
        "c b a NA NA d e"
}

@test "400 planted families among 1,200 sets are found both ways, on any number of threads" {
    awk -v OFS='\t' 'function uniform() { return (state = (state + 1) * 48271 % 2147483647) / 2147483647 }
        BEGIN {
        print "set", "q" >"in.tsv"
        for (j = 0; j < 60; j++) header = header "\ts" j
        print "set" header >"activity.tsv"
        for (i = 0; i < 1200; i++) {
            print "n" i, (i + 1) / 1e5 >"in.tsv"
            print "n" i, "-", "own" i, "a" i % 400, "b" i % 400, "all" >"sets.gmt"
            row = "n" i
            for (j = 0; j < 60; j++)
                row = row "\t" (i < 400 ? base[i, j] = uniform() : base[i % 400, j] + uniform() / 9)
            print row >"activity.tsv"
            print "n" i % 400 >"wanted"
        } }'
    set-collapse --sets sets.gmt in.tsv | column_of representative | cmp - wanted
    for threads in 1 2; do
        set-collapse --activity activity.tsv -t $threads in.tsv | column_of representative | cmp - wanted
    done
}

@test "a header alone passes through, and files that do not belong together are refused" {
    five_sets
    try set-collapse --sets sets.gmt <(head -1 in.tsv)
    assert_prints "set p q cluster representative description"
    try set-collapse --sets <(sed 1d sets.gmt) in.tsv
    assert_fails 1 "in.tsv, line 4" "set 'a' is not in"
    try set-collapse --sets sets.gmt --universe <(tsv x y) in.tsv
    assert_fails 1 "0 of 23 members match"
    try set-collapse --sets sets.gmt <(cut -f1,2 in.tsv)
    assert_fails 1 "run bh-adjust first"
    try set-collapse in.tsv
    assert_fails 2 "give one of --sets"
}

@test "sets far down a large file are found and grouped" {
    awk -v OFS='\t' 'BEGIN { for (s = 1; s <= 20000; s++) {
        line = "S" s OFS "-"
        for (g = 0; g < 10; g++) line = line OFS "G" (s % 9000) "_" g
        print line
    } }' >large.gmt
    tsv "set p q" "S19001 0.001 0.001" "S1001 0.002 0.002" "S19999 0.003 0.003" "S5 0.9 0.9" >table.tsv
    set-collapse --sets large.gmt table.tsv >grouped.tsv
    assert_equal "$(cut -f5 grouped.tsv | xargs)" "representative S19001 S19001 S19999 NA"
}

#!/usr/bin/env bats
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    zcat "$EXAMPLE/myoblasts.tsv.gz" | cut -f 1-13 >matrix.tsv
    # Sets that are dropped stand before, among and after the others.
    { tsv "first - TSPAN6" && cat "$EXPECTED/methods/sets.gmt" && tsv "last - TSPAN6"; } >sets.gmt
    cp "$EXAMPLE/ranks.tsv" .
    for i in 1 2 3; do logit-gsa -q --sets sets.gmt --shard $i/3 ranks.tsv >fits.$i; done
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/* .
}

# score SUFFIX OPTION... writes all four of pc1-score's tables.
score() {
    pc1-score -q --sets sets.gmt -o "scores.$1" --activity "activity.$1" --genes "genes.$1" \
        --dropped "dropped.$1" "${@:2}" matrix.tsv
}

@test "pc1-score's four tables merge to the bytes of a single run, in any order" {
    score whole --max 100
    for i in 1 2 3; do score $i --max 100 --shard $i/3 --threads $i; done
    for table in scores activity genes dropped; do
        shard-merge $table.{3,1,2} | cmp - $table.whole
    done
    [ "$(wc -l <dropped.whole)" -gt 3 ]
}

@test "logit-gsa's tables merge too, with more shards than sets, gzipped or piped" {
    head -n 4 sets.gmt >few.gmt
    logit-gsa --sets few.gmt --min 3 --dropped dropped ranks.tsv >fits
    for i in {1..6}; do
        logit-gsa --sets few.gmt --min 3 --shard "$i/6" --dropped "dropped.$i" -o "part.$i.gz" ranks.tsv
    done
    assert_equal "$(zcat part.?.gz | wc -l)" 9
    shard-merge dropped.? | cmp - dropped
    try shard-merge part.[1-4].gz <(zcat part.5.gz) - <part.6.gz
    assert_equal "$output" "$(<fits)"
    assert_equal "$stderr" "shard-merge: 6 shards in, 3 rows out"
}

@test "shards are cut by cost, not by the number of sets" {
    awk 'NR > 1 && $2 != $3 { gene[++n] = $1 } END {
        for (s = 0; s <= 30; s++) {
            printf "s%d\t-", s
            for (i = 1; i <= (s ? 10 : 300); i++) printf "\t%s", gene[s + i]
            print ""
        } }' matrix.tsv >sets.gmt
    score 1 --shard 1/2
    assert_equal "$(tail -n +2 scores.1 | cut -f 1)" s0
}

@test "a missing or repeated shard, or one of another split, is refused" {
    try shard-merge fits.1 fits.3
    assert_fails 1 "shard 2/3 is missing"
    cp fits.2 again
    try shard-merge fits.? again
    assert_fails 1 "shard 2/3 is repeated" fits.2 again
    logit-gsa --sets sets.gmt --shard 3/4 ranks.tsv >fits.3
    try shard-merge fits.? -o merged
    assert_fails 1 "fits.3 is one of 4 shards"
    [ ! -e merged ]
}

@test "a shard that is cut off or edited, or is no shard, is refused" {
    for damage in 'head -n -1' 'head -c -2' 'head -n 1' 'head -c 50' 'sed 2s/[1-9]/0/' 'sed 2p'; do
        try shard-merge fits.1 <($damage fits.2) fits.3
        assert_fails 1 "cut off or was changed; run shard 2/3 again"
    done
    try shard-merge fits.1 /dev/null fits.3
    assert_fails 1 "it is empty"
    try shard-merge ranks.tsv
    assert_fails 1 "ranks.tsv, line 1" "no shard's stamp"
    try shard-merge <(tsv "size draw L1 gap shift model")
    assert_fails 1 "null-grid --load"
}

@test "a shard of logit-gsa with other data, sets or options is refused" {
    awk -v OFS='\t' 'NR == 9 { $2 += 1 } 1' ranks.tsv >other.tsv
    sed '2s/\t[^\t]*$//' sets.gmt >other.gmt
    for change in "--sets sets.gmt other.tsv" "--sets other.gmt ranks.tsv" \
        "--sets sets.gmt ranks.tsv "{--test=wald,--transform=none,--quadratic,--digits=5,--min=20}; do
        read -r -a words <<<"$change"
        logit-gsa --shard 3/3 "${words[@]}" >fits.3
        try shard-merge fits.?
        assert_fails 1 "fits.3 comes from other data, sets, options"
    done
}

@test "a shard of pc1-score with other data or options, or of another table, is refused" {
    score 1 --shard 1/2
    for option in --center=standard --z-max=2 --as-is --digits=5; do
        score 2 --shard 2/2 $option
        try shard-merge activity.?
        assert_fails 1 "activity.2 comes from other data"
    done
    score 2 --shard 2/2
    try shard-merge scores.1 genes.2
    assert_fails 1 "genes.2 has other columns"
    sed -i '2s/[^\t]*$/9/' matrix.tsv
    score 2 --shard 2/2
    try shard-merge dropped.?
    assert_fails 1 "dropped.2 comes from other data"
}

@test "p-values from shuffles merge, but not from different shuffles" {
    zcat "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR % 2 == 1' >matrix.tsv
    for seed in 1 2; do
        mat-compare --samples "$EXAMPLE/samples.tsv" --by hours --permute 9 --seed $seed \
            matrix.tsv >shuffles.$seed
    done
    fit() { cut -f 1,2 shuffles.1 | logit-gsa --sets sets.gmt --min 3 "$@"; }
    shard-merge <(fit --permuted shuffles.1 --shard 1/2) <(fit --permuted shuffles.1 --shard 2/2) >merged
    fit --permuted shuffles.1 | cmp - merged
    try shard-merge <(fit --permuted shuffles.1 --shard 1/2) <(fit --permuted shuffles.2 --shard 2/2)
    assert_fails 1 "comes from other data"
    try fit --permuted <(cat shuffles.1) --shard 1/2
    assert_fails 2 "save them in a file"
}

@test "a shard may lose all its sets, but not every shard" {
    tsv "gene a b c" "A 1 2 4" "B 1 2 4" "C 1 2 4" "D 5 1 2" "E 2 7 1" "F 3 1 9" >matrix.tsv
    tsv "flat - A B C" "good - D E F" >sets.gmt
    score whole --min 3 --center standard --allow-counts
    for i in 1 2; do score $i --min 3 --center standard --allow-counts --shard $i/2; done
    shard-merge scores.? | cmp - scores.whole
    assert_equal "$(shard-merge dropped.?)" "$(tsv "set n reason" "flat 3 no-variation")"
    tsv "flat - A B C" >sets.gmt
    score 1 --min 3 --center standard --allow-counts --shard 1/1
    try shard-merge scores.1
    assert_fails 1 "no set is left"
}

@test "bh-adjust refuses a shard, shards joined by hand, and what was made from one" {
    try bh-adjust fits.1
    assert_fails 1 "fits.1" shard-merge
    try bh-adjust <(cat fits.1 && tail -n +2 fits.2)
    assert_fails 1 shard-merge
    try bh-adjust <(head -n 1 fits.1)
    assert_fails 1 shard-merge
    zcat "$EXAMPLE/myoblasts.tsv.gz" >matrix.tsv
    score 1 --shard 1/2
    mat-compare --samples "$EXAMPLE/samples.tsv" --by hours activity.1 >groups.1
    try bh-adjust groups.1
    assert_fails 1 shard-merge
    try null-grid --matrix matrix.tsv --draws 10 scores.1
    assert_fails 1 shard:1/2
}

@test "--shard takes only I/N" {
    for shard in 0/2 3/2 1 1/x; do
        try logit-gsa --sets sets.gmt --shard $shard ranks.tsv
        assert_fails 2 "--shard takes I/N"
    done
}

#!/usr/bin/env bats
load helpers

CASES=$EXPECTED/mat-compare

compare() {
    mat-compare --quiet --samples "$CASES/samples.tsv" "$@" "$CASES/matrix.tsv"
}

# agrees CASE OPTION...
agrees() {
    compare "${@:2}" >got.tsv
    assert_close got.tsv "$CASES/$1.tsv" 1e-7
}

small() {
    tsv "id s1 s2 s3 s4 s5 s6" "x 1 2 3 5 7 9" "y 4 1 2 2 8 3" "z 0 3 NA 1 1 2" >small.tsv
    tsv "sample arm pair dose" "s1 ctl 1 0.5" "s2 ctl 2 1.7" "s3 ctl 3 0.2" \
        "s4 drug 1 2.5" "s5 drug 2 0.9" "s6 drug 3 1.1" >sheet.tsv
}

# Prints the distinct statistics of a table or of its shuffles, each as one line for all rows.
distinct_columns() {
    awk -F'\t' 'NR > 1 { for (i = 2; i <= NF; i++) all[i] = all[i] sprintf(" %.5f", $i + 1e-9) }
        END { for (i in all) print all[i] }' | sort -u
}

@test "the moderated t agrees with limma, with missing cells and a constant row" {
    agrees moderated --by hours --contrast T24,T0
    agrees batch --by hours --contrast T72,T0 --adjust batch
    agrees paired --by hours --contrast T24,T0 --adjust pair,batch,pseudotime
    agrees trend --by pseudotime --adjust batch
    agrees groups --by hours
}

@test "three against three agrees with limma" {
    awk 'NR == 1 || ($1 ~ /^T(0|72)$/ && $5 <= 3)' "$CASES/samples.tsv" >six.tsv
    mat-compare --samples six.tsv --by hours --contrast T72,T0 "$CASES/matrix.tsv" >got.tsv
    assert_close got.tsv "$CASES/three.tsv" 1e-7
}

@test "Welch, Wilcoxon and KS agree with R, exact and approximate, tied or not" {
    { tsv "sample arm" && head -1 "$CASES/wide.tsv" | tr '\t' '\n' | sed -E '1d; s/(.).*/&\t\1/'; } >arms.tsv
    for test in welch wilcoxon ks; do
        agrees "$test" --by hours --contrast T24,T0 --test "$test"
        mat-compare --samples arms.tsv --by arm --test "$test" "$CASES/wide.tsv" >got.tsv
        assert_close got.tsv "$CASES/wide-$test.tsv" 1e-6 relative
    done
    agrees groups-welch --by hours --test welch
    agrees groups-wilcoxon --by hours --test wilcoxon
}

# Two of the choose(48, 24) orders keep the groups apart.
@test "exact p-values keep their digits in the far tail" {
    for test in wilcoxon ks; do
        compare --by hours --contrast T24,T0 --test "$test" >got.tsv
        assert_close got.tsv <(tsv "gene p" "apart 6.2020112e-14") 1e-7 relative
    done
}

@test "two groups need no contrast, and the summary gives the direction" {
    small
    try mat-compare --samples sheet.tsv --by arm --test wilcoxon --digits 3 <(head -2 small.tsv)
    assert_prints "id mean_ctl mean_drug effect stat p contrast" "x 2 7 5 9 0.1 drug-ctl"
    assert_has "$stderr" "Wilcoxon test of drug (n = 3) minus ctl (n = 3)"
    try mat-compare --samples sheet.tsv --by arm --test ks --signed --contrast ctl,drug <(head -2 small.tsv)
    assert_prints "id mean_ctl mean_drug effect stat p contrast" "x 2 7 -5 -1 0.1 ctl-drug"
}

# The differences within pairs are 4, 5 and 6: t = 5 / (1 / sqrt(3)) on 2 degrees of freedom.
@test "numbered pairs are labels, unless --numeric says otherwise" {
    small
    try mat-compare --samples sheet.tsv --by arm --adjust pair --digits 4 <(head -2 small.tsv)
    assert_prints "id mean_ctl mean_drug effect stat p contrast" "x 2 7 5 8.66 0.01307 drug-ctl"
    assert_has "$stderr" "adjusted for pair (3 levels)"
    try mat-compare --samples sheet.tsv --by arm --adjust pair --numeric pair small.tsv
    assert_has "$stderr" "adjusted for pair (as a number)"
    assert_has "$(mat-compare --samples sheet.tsv --by pair --numeric pair small.tsv)" "$(tsv "id mean effect")"
    assert_has "$(mat-compare --samples sheet.tsv --by pair small.tsv)" mean_3
}

@test "a row that lacks one of the groups gets NA, and a header alone passes" {
    small
    tsv "w NA NA NA 1 2 4" >>small.tsv
    for test in moderated welch ks wilcoxon; do
        assert_equal "$(mat-compare --samples sheet.tsv --by arm --test "$test" --digits 2 small.tsv |
            tail -1)" "$(tsv "w NA 2.3 NA NA NA drug-ctl")"
    done
    try mat-compare --samples sheet.tsv --by arm <(head -1 small.tsv)
    assert_prints "id mean_ctl mean_drug effect stat p contrast"
}

@test "a sheet from R, with row numbers and the names in any column, is joined by name" {
    small
    tsv '"arm" "name"' '"1" "ctl" "s3"' '"2" "drug" "s6"' '"3" "ctl" "s1"' '"4" "drug" "s4"' \
        '"5" "drug" "s5"' '"6" "ctl" "s2"' >r.tsv
    assert_equal "$(mat-compare --samples r.tsv --by ARM small.tsv)" \
        "$(mat-compare --samples sheet.tsv --by arm small.tsv)"
}

@test "samples that are missing on either side, or have no label, are named" {
    small
    sed -i 's/^s1/s9/; s/^s4\tdrug/s4\tNA/' sheet.tsv
    try mat-compare --samples sheet.tsv --by arm small.tsv
    assert_equal "$status" 0
    assert_has "$stderr" "1 sample of small.tsv is not in sheet.tsv: 's1'" \
        "1 sample of sheet.tsv is not in small.tsv: 's9'" "--adjust: 's4'" "3 rows x 4 samples"
}

@test "a sample that the matrix lacks does not turn the contrast around" {
    small
    sed -i 's/ctl/salt/; 1a s0\tdrug\t1\t1' sheet.tsv
    try mat-compare --samples sheet.tsv --by arm small.tsv
    assert_has "$stderr" "salt (n = 3) minus drug (n = 3)"
}

@test "a group that is named like a control is the baseline, wherever it comes" {
    small
    labels=(treated Vehicle siMYC siCtrl CF non-CF KO_untreated WT_untreated null WT)
    for ((i = 0; i < ${#labels[@]}; i += 2)); do
        sed "s/ctl/${labels[i]}/; s/drug/${labels[i + 1]}/" sheet.tsv >named.tsv
        assert_equal "$(mat-compare -q --samples named.tsv --by arm small.tsv | sed -n 2p | cut -f4,7)" \
            "$(tsv "-5 ${labels[i]}-${labels[i + 1]}")"
    done
}

@test "of two columns that hold the samples' names, the heading decides, or neither is used" {
    tsv "id 2 4 1 3" "x 1 1 7 7.5" "y 2 3 2 4" >numbered.tsv
    tsv "row Sample_ID arm" "1 2 a" "2 4 a" "3 1 b" "4 3 b" >sheet.tsv
    try mat-compare --samples sheet.tsv --by arm numbered.tsv
    assert_equal "$(column_of effect <<<"$output" | xargs)" "6.25 0.5"
    assert_has "$stderr" "sample names from column 'Sample_ID'"
    try mat-compare --samples <(sed 1s/Sample_ID/tube/ sheet.tsv) --by arm numbered.tsv
    assert_fails 1 "'row' and 'tube' both hold"
}

@test "labels that differ only in case or spacing are refused, and NULL among numbers is missing" {
    small
    for twin in "2s/ctl/Ctl/" "2s/ctl/ctl./" "2s/ctl/wild type/; s/ctl/wild_type/"; do
        try mat-compare --samples <(sed "$twin" sheet.tsv) --by arm small.tsv
        assert_fails 1 "column 2 (arm)" "may be one group or two"
    done
    try mat-compare --samples <(sed s/1.7/NULL/ sheet.tsv) --by dose small.tsv
    assert_has "$stderr" "left out 1 sample" "the trend with dose"
}

@test "whole numbers are labels or a quantity by their heading, and else by their pattern or not at all" {
    awk -v OFS='\t' 'NR == 1 { print $2, $1, "donor_age", "leiden", "x", "stage", "minutes"; next }
        { age = 20 + NR * NR % 47; print $2, $1, age, NR % 3, age, NR % 3 + 1, NR % 3 * 30 }' \
        "$CASES/samples.tsv" >sheet.tsv
    ask() { try mat-compare --samples sheet.tsv "$@" "$CASES/matrix.tsv"; }
    ask --by hours --adjust donor_age,stage
    assert_has "$stderr" "donor_age (as a number) and stage (3 levels)"
    ask --by leiden
    assert_has "$stderr" "the 3 groups of leiden"
    ask --by minutes
    assert_has "$stderr" "the trend with minutes"
    ask --by hours --adjust x
    assert_fails 1 "--factors x or --numeric x"
    ask --by stage
    assert_fails 1 "--factors stage or --numeric stage"
}

@test "every --contrast is tested, one below the other" {
    compare --by hours --contrast T72,T0 --contrast T24-T0 >both.tsv
    assert_equal "$(column_of contrast both.tsv | uniq -c | xargs)" "27 T72-T0 27 T24-T0"
    assert_close <(grep -v T72-T0 both.tsv) "$CASES/moderated.tsv" 1e-7
}

@test "a question that has no answer is refused" {
    small
    refuses() {
        try mat-compare --samples sheet.tsv "${@:3}" small.tsv
        assert_fails "$1" "$2"
    }
    refuses 1 "no column 'sex'" --by sex
    refuses 1 "two of 'ctl', 'drug'" --by arm --contrast drug,placebo
    refuses 1 "no replicates" --by sample
    refuses 1 "cannot be told from that of 'sample'" --by arm --adjust sample
    refuses 1 "has one sample" --by sample --test welch
    refuses 2 "both --by and --adjust" --by arm --adjust arm
    refuses 2 "only --test moderated" --by arm --adjust pair --test ks
    refuses 2 "only --test moderated fits a trend" --by dose --test wilcoxon
    refuses 2 "--contrast 2,1" --by pair --factors pair --test ks
    refuses 2 "a statistic with a sign" --by pair --factors pair --signed
    tsv "huge 1e200 0 0 0 0 1" >>small.tsv
    refuses 1 "row 'huge'" --by arm
    sed -i 's/1[.]7/1.7mg/' sheet.tsv
    refuses 1 "line 3, column 4 (dose): '1.7mg' is not a number" --by arm --adjust dose
    tsv "s2 drug 1 1" >>sheet.tsv
    refuses 1 "sample 's2' is also on line 3" --by arm
    sed -i 's/^s\([0-9]\)/X\1/' sheet.tsv
    refuses 1 "no column holds the sample names" --by arm
}

@test "shuffles give the tests of all 20 relabelled sheets, and nothing else" {
    small
    for test in moderated welch wilcoxon; do
        for arms in {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}; do
            [[ ${arms//a/} == bbb ]] || continue
            { tsv "sample arm" && for i in {0..5}; do echo "s$((i + 1))	${arms:i:1}"; done; } >new.tsv
            mat-compare -q --samples new.tsv --by arm --contrast b,a --test "$test" small.tsv |
                cut -f5 >"stat-$arms"
        done
        try mat-compare --samples sheet.tsv --by arm --test "$test" --permute 300 small.tsv
        assert_has "$stderr" "only 20 ways"
        assert_has "${lines[0]}" "$(tsv "id stat perm1 perm2")" perm300
        assert_equal "$(distinct_columns <<<"$output")" \
            "$(cut -f1 small.tsv | paste - stat-* | distinct_columns)"
    done
}

# The differences 4, 5 and 6 with every choice of signs, through the paired t's formula.
@test "shuffles stay within pairs" {
    small
    head -2 small.tsv | mat-compare --samples sheet.tsv --by arm --adjust pair --permute 200 >got.tsv
    assert_equal "$(distinct_columns <got.tsv | LC_ALL=C sort -g | xargs)" \
        "-8.66025 -0.73380 -0.49266 -0.28475 0.28475 0.49266 0.73380 8.66025"
}

@test "shuffles ignore a covariate's own effect, with and without missing cells" {
    small
    awk 'NR == FNR { dose[FNR] = $4; next }
        FNR > 1 { for (i = 2; i <= NF; i++) if ($i != "NA") $i += 50 * dose[i] } 1' \
        OFS='\t' sheet.tsv small.tsv >dosed.tsv
    for matrix in small dosed; do
        mat-compare --samples sheet.tsv --by arm --adjust dose --permute 20 $matrix.tsv >$matrix.out
    done
    assert_close dosed.out small.out 1e-7
}

@test "shuffles depend on the seed, and not on order, threads or their number" {
    options=(--by hours --contrast "T24,T0" --adjust batch)
    compare "${options[@]}" --permute 200 --threads 1 >one.tsv
    compare "${options[@]}" --permute 200 --threads 2 | cmp - one.tsv
    awk '{ first = $2; $2 = $50; $50 = first } 1' OFS='\t' "$CASES/matrix.tsv" |
        mat-compare --samples <(sort -k5,5n "$CASES/samples.tsv") "${options[@]}" --permute 5 >few.tsv
    assert_close one.tsv few.tsv 1e-7
    [[ $(compare "${options[@]}" --permute 200 --seed 2) != "$(cat one.tsv)" ]]
}

# With equal groups, two contrasts against one control have a correlation of 1/2.
@test "two contrasts from one sheet stay correlated under shuffling" {
    for hours in T24 T72; do
        compare --by hours --contrast $hours,T0 --permute 2000 | grep ^untied | tr '\t' '\n' |
            tail -n +3 >$hours
    done
    paste T24 T72 | awk '{ xy += $1 * $2; xx += $1 * $1; yy += $2 * $2 }
        END { r = xy / sqrt(xx * yy); print r; exit !(r > 0.44 && r < 0.56) }'
}

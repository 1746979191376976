#!/usr/bin/env bats
# The reader that all commands share.
load helpers

# The table, written as for printf, must centre to the same three rows.
reads_as_clean() {
    printf '%b' "$1" >in
    try mat-center in
    assert_equal "$status" 0
    assert_equal "$(tail -n +2 <<<"$output")" "$(tsv "7157 -1 0 1" "NAN 0.5 0 -0.5" "007 NA -1 1")"
    assert_equal "$(cut -f2- <<<"${lines[0]}")" "$(tsv "a b c")"
}

refuses() {
    printf '%b' "$1" >in
    try mat-center in
    assert_fails 1 "${@:2}"
}

@test "tabs, commas, semicolons with decimal commas, and spaces separate cells" {
    reads_as_clean 'gene\ta\tb\tc\n7157\t1.5\t2.5\t3.5\nNAN\t1\t0.5\t0\n007\tNA\t1\t3\n'
    reads_as_clean 'gene,a,b,c\n7157,1.5,2.5,3.5\nNAN,1,0.5,0\n007,,1,3\n'
    reads_as_clean 'gene;a;b;c\n7157;1,5;2,5;3,5\nNAN;1;0,5;0\n007;#N/A;1;3\n'
    reads_as_clean 'gene\ta\tb\tc\n7157\t1,5\t2,5\t3,5\nNAN\t1\t0,5\t0\n007\tNaN\t1\t3\n'
    reads_as_clean 'gene a b c\n7157 1.5  2.5 3.5\nNAN 1 0.5 0\n007 NA 1 3\n'
}

@test "a BOM, CRLF or CR, quotes, spaces, padding and empty rows change nothing" {
    reads_as_clean '\xEF\xBB\xBFgene,a,b,c\r\n7157,1.5,2.5,3.5\r\nNAN,1,0.5,0\r\n007,NA,1,3'
    reads_as_clean 'gene\ta\tb\tc\r7157\t1.5\t2.5\t3.5\r\rNAN\t1\t0.5\t0\r\t\t\t\r007\t\t1\t3\r'
    reads_as_clean '"gene","a","b","c"\n"7157","1.5",2.5,3.5\n"NAN",1,0.5,0\n"007","",1,3\n'
    reads_as_clean 'gene , a, b ,c,,\n 7157 , 1.5 ,2.5,3.5,,\nNAN,1,0.5,0,\n,,,\n007, NA,1,3\n'
    reads_as_clean ',gene,a,b,c\n,7157,1.5,2.5,3.5\n,NAN,1,0.5,0\n,007,NA,1,3\n'
}

@test "R's short or unnamed header, and row numbers in or out of order" {
    reads_as_clean 'a\tb\tc\n7157\t1.5\t2.5\t3.5\nNAN\t1\t0.5\t0\n007\tNA\t1\t3\n'
    reads_as_clean '"","a","b","c"\n7157,1.5,2.5,3.5\nNAN,1,0.5,0\n007,NA,1,3\n'
    reads_as_clean 'gene,a,b,c\n"1",7157,1.5,2.5,3.5\n"2",NAN,1,0.5,0\n"3",007,NA,1,3\n'
    reads_as_clean ',gene,a,b,c\n41,7157,1.5,2.5,3.5\n5,NAN,1,0.5,0\n12,007,NA,1,3\n'
    reads_as_clean 'Unnamed: 0,gene,a,b,c\n0,7157,1.5,2.5,3.5\n1,NAN,1,0.5,0\n2,007,NA,1,3\n'
}

@test "titles and comments are skipped, whatever separators they hold" {
    local rows='7157,1.5,2.5,3.5\nNAN,1,0.5,0\n# a, b, c, d\n007,NA,1,3\n'
    reads_as_clean "# made by \"x, y\n#\nTable S1\n\ngene,a,b,c\n$rows"
    reads_as_clean "Table S1: liver, kidney, and heart\ngene,a,b,c\n$rows"
    reads_as_clean "Source:,GEO,\nDate:,2020,\ngene,a,b,c\n$rows"
    reads_as_clean "One\nTwo\nThree\nFour\nFive\nSix\nSeven\nEight\nNine\ngene,a,b,c\n$rows"
    reads_as_clean "#gene,a,b,c\n$rows"
    reads_as_clean 'Liver, 2021\nSmith, J\ngene;a;b;c\n7157;1,5;2,5;3,5\nNAN;1;0,5;0\n007;;1,0;3\n'
}

@test "each guess is named in the summary" {
    printf 'My table\n;gene;Length;a;b\n1;x;900;1,5;2\n2;y;80;3;0,25\n' >in.csv
    try mat-center in.csv
    assert_prints "gene a b" "x -0.25 0.25" "y 1.375 -1.375"
    assert_has "$stderr" semicolons title "row numbers" "decimal commas" "left out: Length"
}

@test "a list of ids keeps its comma, beside decimal commas too" {
    for name in entrez partners; do
        try id-map <(tsv "gene $name n" "A 672,675 3" "B 1029 4")
        assert_prints "gene $name n" "A 672,675 3" "B 1029 4"
        try id-map <(printf 'gene;%s;x;exons\nA;6720,6751;0,5;1,2\nB;1029;4;1,2,3\n' $name)
        assert_prints "gene $name x exons" "A 6720,6751 0.5 1,2" "B 1029 4 1,2,3"
    done
    try rank-join x=<(tsv "gene t" "A 1,5" "B 2,25")
    assert_prints "gene x se_x" "A 1.5 1" "B 2.25 1"
}

@test "a first row of numbers is a header only if it cannot be a gene's" {
    refuses 'KRAS\t2\t4\t8\nMYC\t3\t1\t2\n' "line 1" "header"
    refuses 'SET\t2\t4\t8\nMYC\t3\t1\t2\n' "line 1" "header"
    refuses 'KRAS\ta GTPase\t2\t4\nMYC\tan oncogene\t3\t1\nTP53\tp53\t1\t1\n' "line 1" "header"
    for corner in gene hours; do
        try mat-center <(tsv "$corner 0 6 24" "MYC 0.5 1.5 2.5")
        assert_prints "$corner 0 6 24" "MYC -1 0 1"
    done
}

@test "samples and patients named like ids stay what they are" {
    try mat-center <(tsv " sample_x gene_ko" "0 1 3" "1 6 2")
    assert_prints "gene sample_x gene_ko" "0 -1 1" "1 2 -2"
    try id-map <(tsv "Subject~number arm" "sample_x a" "ID-Y b")
    assert_prints "Subject~number arm" "sample_x a" "ID-Y b"
}

@test "annotation and statistics are no samples, in any tool" {
    for name in Entrez_Gene_Id Length gene_version baseMean logFC Total NCBI~Gene~ID; do
        tsv "gene a $name b" "x 100 7157 300" "y 300 672 100" >in.tsv
        for tool in mat-center mat-import mat-impute mat-norm; do
            try $tool in.tsv
            assert_equal "${lines[0]}" "$(tsv "gene a b")"
            assert_has "$stderr" "left out: ${name//\~/ }"
        done
    done
    try id-map --duplicates sum <(tsv "gene entrez Length a" "x 7157 900 1" "x 7157 800 2")
    assert_prints "gene entrez Length a" "x 7157 900 3"
    try mat-center <(tsv "gene logFC_a logFC_b" "x 1 3")
    assert_prints "gene logFC_a logFC_b" "x -1 1"
}

@test "thousands marks are refused however deep the library, and however far down" {
    refuses 'gene;a;b\nx;12.500;1.003\ny;740;2.048\nz;3.111;9.870\n' "line 2" "12.500" "thousands"
    { tsv "gene a b" && seq 2000 | sed 's/.*/g&\t150\t7/' && tsv "last 1.250 9"; } >deep.tsv
    for tool in mat-norm mat-center id-map; do
        try $tool --output out.tsv deep.tsv
        assert_fails 1 "line 2002" "1.250" "thousands"
    done
    try mat-center <(tsv "gene a b" "x 150 1.125" "y 2.125 0.125")
    assert_equal "$status" 0
}

@test "gzip members may follow one another, but plain text may not follow them" {
    { tsv "gene a b" "x 1 3" | gzip && tsv "y 4 2" | gzip && head -c 9 /dev/zero; } >in.gz
    try mat-center in.gz
    assert_prints "gene a b" "x -1 1" "y 1 -1"
    try mat-center <(cat in.gz <(tsv "z 1 1"))
    assert_fails 1 "plain text follows"
}

@test "a ranking without a header keeps its first gene" {
    try id-map <(tsv "SET 2" "MYC 1")
    assert_prints "gene value" "SET 2" "MYC 1"
    try id-map <(tsv "TP53 NA" "MYC 1")
    assert_prints "gene value" "TP53 NA" "MYC 1"
    try id-map <(tsv "TP53 n/a" "MYC 1")
    assert_prints "gene value" "TP53 n/a" "MYC 1"
    try rank-join x=<(tsv '"TP53' 'p53" 2' "MYC 1" "EGFR 3")
    assert_fails 1 "line 1" "quote"
    try rank-join x=<(tsv "TP53 #DIV/0!" "MYC 1")
    assert_fails 1 "line 1" "#DIV/0!"
}

@test "a ranking whose first value is bad is not taken for a header" {
    for row in "MYC about~4.3" "MYC >10" "TP53 high" "7157 4.3.1"; do
        try rank-join x=<(tsv "$row" "EGFR 1" "KRAS 2")
        assert_fails 1 "line 1, column 2" "is not a number" "'${row% *}'"
    done
    for header in "hgnc log2FC" "HGNC score" "GRCh38 logFC" "mm10 t" "MCF7 score" "V1 V2" "Column1 Column2" "locus day~3" "gene 0.5~uM"; do
        try id-map <(tsv "$header" "EGFR 1")
        assert_prints "$header" "EGFR 1"
    done
}

@test "what is not a text table is named, with its cure" {
    refuses '\xFF\xFEg\0e\0' "UTF-16" "iconv"
    refuses 'PK\x03\x04rest' "xlsx" "CSV"
    refuses '' "empty"
    seq 50000 | sed 's/.*/g&\t1\t2/' | gzip | head -c 50000 >cut.gz
    try gmt-filter --universe cut.gz "$EXAMPLE/go-process.gmt.gz"
    assert_fails 1 "cut off"
}

@test "GCT, GEO and featureCounts point to mat-import" {
    refuses '#1.2\n1\t2\nName\tDescription\ta\tb\nx\tna\t1\t2\n' "GCT" "mat-import"
    refuses '!Series_title\t"x"\n' "GEO" "mat-import"
    refuses '# Program\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\n' "featureCounts" "mat-import"
}

@test "ambiguous numbers and broken rows are refused by place" {
    refuses 'gene\ta\tb\nx\t1,234\t5\n' "line 2" "1,234" "thousands"
    refuses 'gene;a;b\nx;1,5;2,5\ny;1.234;2,5\n' "line 3" "1.234" "thousands"
    refuses 'gene\ta\tb\nx\t150\t260\ny\t370\t480\nz\t990\t1.108\n' "line 4" "1.108" "thousands"
    refuses 'gene,a,b\nx,1,2\n"y,1,2\nz,1,2\n' "line 3" "quote"
    refuses 'gene\ta\tb\nx\t1\t2\ny\t1\nz\t1\t2\n' "line 3" "2 cells"
    refuses 'x\t1.5\t2\ny\t1\t2\n' "line 1" "header"
}

@test "a header of one blank cell is not dropped as a margin, which would leave no column" {
    printf 'Title\n\t\n,33\n,8\n' >in
    try mat-import in
    assert_fails 1 "line 2"
}

@test "a matrix loses its row of totals, and finds ids that follow its fractions" {
    try mat-center <(tsv "a b gene" "1.5 2.5 x" "1.5 3.5 y" "3 6 Total")
    assert_prints "gene a b" "x -0.5 0.5" "y -1 1"
    assert_has "$stderr" "row of totals" "ids in a later column"
    refuses 'a\tb\tc\n1.5\t2\t3\n2.5\t1\t4\n' "fractions, not ids"
}

@test "GMT as it is found: empty descriptions, padding, CR, spaces, repeats and weights" {
    printf '%b' '# a\tremark\there\rmy set\t\tA\t B \tA\t\t\r\rsigned\tna\tA[-1]\tB[+1]\tC\r' \
        'enrichr\t\tA,1.0\tB,1.0\t\rfuzzy\t\tA,0.5\tB,1.0\r' >in.gmt
    try gmt-filter in.gmt
    assert_prints "my~set  A B" "signed na A[-1] B[+1] C" "enrichr  A B" "fuzzy  A[0.5] B[1.0]"
}

@test "a quoted GMT description may hold a tab, but not a line break" {
    try gmt-filter <(tsv 's "one two~""2""" A B' 't "5~end C' 'u "a"~or~"b" D')
    assert_prints 's one~two~"2" A B' 't "5~end C' 'u "a"~or~"b" D'
    try gmt-filter <(tsv "r d A" 's "one' 'two" A B')
    assert_fails 1 "line 2" "quote" "one line"
    try gmt-filter <(tsv "r d A" 's "one two' 'three" A B')
    assert_fails 1 "line 2" "quote" "one line"
}

@test "GMT that is ambiguous is refused" {
    try gmt-filter <(tsv "s d A" "s d B")
    assert_fails 1 "line 2" "'s' is repeated"
    try gmt-filter <(tsv "s d A[1] A[-1]")
    assert_fails 1 "another weight"
    try gmt-filter --universe <(tsv gene A B C) <(tsv "s A B" "t B C")
    assert_fails 1 "second column"
}

@test "GMT without descriptions is refused, though few of its genes were measured" {
    gzip -dc "$EXAMPLE/go-process.gmt.gz" | cut -f 1,3- >bare.gmt
    try gmt-filter --universe <(awk 'NR % 4 == 1' "$EXAMPLE/ranks.tsv") bare.gmt
    assert_fails 1 "second column"
    try gmt-filter bare.gmt
    assert_fails 1 "second column"
    try gmt-filter --universe <(tsv gene 2 3 5) <(tsv "s 2 3 5" "t 3 2 3 5")
    assert_prints "s 2 3 5" "t 3 2 3 5"
}

@test "a sign may follow a member, unless that is how its id ends" {
    try gmt-filter --universe <(tsv gene A B C C-) <(tsv "s d A+ B- C-")
    assert_prints "s d A[1] B[-1] C-"
    try id-map --format gmt --map <(tsv "old new" "A X" "B Y") <(tsv "s d A+ B-")
    assert_prints "s d X+ Y-"
}

@test "GMX has a column for each set" {
    tsv "one two" "na na" "A C" "B D" " E" >in.txt
    try gmt-filter in.txt
    assert_prints "one na A B" "two na C D E"
    printf 'one,two\nfirst,\nA,C\n,D\n' >in.gmx
    try gmt-filter in.gmx
    assert_prints "one first A" "two  C D"
}

@test "every form of a large table gives the same bytes" {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | cut -f1-20 >in.tsv
    mat-center -q in.tsv >wanted
    tr '\n' '\r' <in.tsv | mat-center -q | cmp - wanted
    sed 's/^[^\t]*/"&"/; s/\t/,/g; s/$/,\r/' in.tsv | gzip | mat-center -q | cmp - wanted
    sed 's/^[^\t]*/"&"/; s/\(\t[0-9]*\)\./\1,/g; s/\t/;/g' in.tsv | mat-center -q | cmp - wanted
}

# Behind assert_close: the first file is what a command wrote, and the second what is wanted.

function size(x) { return x < 0 ? -x : x }
function is_number(text) { return text ~ /^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$/ }
function complain(text) { if (++faults <= 10) print text }

FILENAME == ARGV[1] {
    for (i = 1; FNR == 1 && i <= NF; i++)
        column[$i] = i
    if (FNR > 1)
        row[$1, ++seen[$1]] = $0
    next
}

FNR == 1 {
    for (i = 2; i <= NF; i++)
        if (!((name[i] = $i) in column))
            complain("no column " $i)
    next
}

{
    split(row[$1, ++asked[$1]], got, "\t")
    for (i = 2; i <= NF; i++) {
        value = got[column[name[i]]]
        allowed = tolerance * (relative || size($i) > 1 ? size($i) : 1)
        if (is_number($i) && is_number(value) ? size(value - $i) > allowed : value "" != $i "")
            complain($1 ", " name[i] ": got " value ", wanted " $i)
        compared++
    }
}

END {
    if (!compared)
        complain("nothing was compared")
    exit faults > 0
}

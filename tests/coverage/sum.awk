# Sums gcov's listings by folder of lib/. A line that is compiled more than once counts once.
BEGIN { FS = ":" }

$2 == 0 && $3 == "Source" { file = $4 }

file ~ /^lib\// && $1 ~ /^ *([0-9]+\*?|#####)$/ && $2 > 0 {
    place = file ":" ($2 + 0)
    if (!(place in text))
        order[++lines] = place
    text[place] = substr($0, length($1 $2) + 3)
    reached[place] += $1 !~ /#/
}

END {
    printf "" > missed
    for (i = 1; i <= lines; i++) {
        split(place = order[i], part, "/")
        if (!all[part[2]]++)
            folders[++count] = part[2]
        if (reached[place]) {
            covered[part[2]]++
            total++
        } else
            print place ":" text[place] > missed
    }
    for (i = 1; i <= count; i++)
        report("lib/" folders[i], covered[folders[i]], all[folders[i]])
    report("lib", total, lines)
    exit !lines || 100 * total < wanted * lines
}

function report(name, part, whole) {
    printf "%-14s %5.1f%% of %d lines\n", name, whole ? 100 * part / whole : 0, whole
}

# usage: mawk -f filter.awk TABLE GMT
# Cuts each set to the table's ids, and keeps those left with 10 to 500.
BEGIN { FS = OFS = "\t" }
NR == FNR { if (FNR > 1) known[$1]; next }
{
    count = 0
    for (i = 3; i <= NF; i++) if ($i in known) kept[++count] = $i
    if (count < 10 || count > 500) next
    printf "%s\t%s", $1, $2
    for (i = 1; i <= count; i++) printf "\t%s", kept[i]
    print ""
}

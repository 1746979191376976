# usage: adjust.R TABLE
source("baselines/common.R")
write_table(fread(arguments[1])[, q := p.adjust(p, "BH")])

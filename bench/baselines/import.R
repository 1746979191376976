# usage: import.R GCT
source("baselines/common.R")
write_table(fread(arguments[1], skip = 2, drop = 2))

# usage: plage.R MATRIX GMT
source("baselines/common.R")
write_matrix(GSVA::gsva(read_matrix(arguments[1]), read_gmt(arguments[2]), method = "plage",
                        min.sz = 8, max.sz = 1000, verbose = FALSE))

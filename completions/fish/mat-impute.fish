# `make manual` writes this file from --help.
complete -c mat-impute -l rank -x -d 'components to fit, or auto to choose by held-out cells'
complete -c mat-impute -s o -l output -r -d 'write the result here, not to standard output'
complete -c mat-impute -l digits -x -d 'significant digits to print'
complete -c mat-impute -l seed -x -d 'seed of the random numbers'
complete -c mat-impute -s t -l threads -x -d 'threads to use'
complete -c mat-impute -s q -l quiet -d 'print no summary or progress'
complete -c mat-impute -s h -l help -d 'print this help and exit'
complete -c mat-impute -l version -d 'print the version and exit'

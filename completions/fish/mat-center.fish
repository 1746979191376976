# `make manual` writes this file from --help.
complete -c mat-center -l by -x -a 'rows columns both' -d 'what to centre on its mean'
complete -c mat-center -l scale -x -a 'none rows columns' -d 'what to scale to unit standard deviation afterwards'
complete -c mat-center -s o -l output -r -d 'write the result here, not to standard output'
complete -c mat-center -l digits -x -d 'significant digits to print'
complete -c mat-center -s t -l threads -x -d 'threads to use'
complete -c mat-center -s q -l quiet -d 'print no summary or progress'
complete -c mat-center -s h -l help -d 'print this help and exit'
complete -c mat-center -l version -d 'print the version and exit'

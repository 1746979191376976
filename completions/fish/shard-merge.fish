# `make manual` writes this file from --help.
complete -c shard-merge -s o -l output -r -d 'write the result here, not to standard output'
complete -c shard-merge -s q -l quiet -d 'print no summary or progress'
complete -c shard-merge -s h -l help -d 'print this help and exit'
complete -c shard-merge -l version -d 'print the version and exit'

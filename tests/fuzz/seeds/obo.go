format-version: 1.2
[Term]
id: GO:1
name: root\, top ! note
namespace: biological_process
[Term]
id: GO:2
alt_id: GO:9
name: child
is_a: GO:1 ! root
[Term]
id: GO:3
namespace: molecular_function
relationship: part_of GO:2 {a=b}
[Term]
id: GO:4
is_obsolete: true
replaced_by: GO:2
[Typedef]
id: part_of

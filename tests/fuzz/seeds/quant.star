N_unmapped	1	1	1
A	9	0	9
B	4	1	4
A	one	3
B	two	5
__no_feature		2

// What a command says of some signatures, and what follows for the others.
open util/ordering[Step]

abstract sig Animal {}
sig Cat, Dog extends Animal {}
sig Place {}
one sig North, South, East, West extends Place {}
lone sig Spare {}
sig Step {}

run { #Animal = 3 } expect 1
run { #Animal = 4 } expect 0
run { #Animal = 5 } for 2 but 2 Cat, 3 Dog expect 1
run { #Dog = 3 } for 5 but 2 Cat expect 1
run { #Dog = 4 } for 5 but 2 Cat expect 0
run { #Dog = 4 } for 4 expect 1
run { #Place = 4 } for 2 expect 1
run { #Place = 5 } for 2 expect 0
run { #Place = 5 } for 5 expect 1
run { no Cat } for 3 but exactly 1 Cat expect 0
run { #Cat = 4 } for 1 Animal, exactly 4 Cat, 1 Place, 1 Step expect 1
check { #Step = 4 and lone Spare } for 4 expect 0
run { #Animal = 3 } for 5 Int expect 1

// Signatures, fields and names.
abstract sig Person { likes: set Person, best: lone likes, disj left, right: set Thing, id: disj Thing }
sig Adult extends Person { pets: set Thing } { this not in likes and all other: likes | this in other.@likes }
sig Child extends Person { pets: lone Adult, twice = likes.@likes }
sig Thing {}
sig Liked in Person + Thing { by: some Person }
sig Both = Adult + Child {}
one sig Club { members: some Person } { lonely }
enum Colour { Red, Green, Blue }

pred Club.lonely { some this.members }
fun size[p: Person]: Int { #p.likes }
fun size[t: Thing]: Int { 1 }
pred chosen[disj p, q: Person, things: some Thing] { p.left = things }
fun partner[p: Person]: one Person { p.best }

check { best in likes and no left & right and all t: Thing | lone id.t } expect 0
check { Person = Adult + Child and no Adult & Child and Both = Person and Liked in Person + Thing } expect 0
check { all a: Adult | a.pets in Thing and a not in a.likes and a.likes in likes.a } expect 0
check { all c: Child | c.pets in Adult and c.twice = c.likes.likes } expect 0
check { all t: Thing, p: Person | t.size = 1 and size[p] = #p.likes } expect 0
check { no Adult implies no Adult <: pets } expect 0
check { first = Red and Red.next = Green and last = Blue and lt[Green, Blue] } expect 0
run { some Liked & Person and some Liked & Thing } expect 1
run chosen expect 1
run chosen for 3 but 1 Person expect 0
run partner expect 1
run { no Person } expect 0

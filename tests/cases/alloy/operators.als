// Operators, and how tightly they bind. Alloy 6.2 meets every `expect` in this folder.
sig A { r, s: set A, t: A -> A }

check { r.~s = ~(s.~r) and ^r = r.*r and *r = ^r + iden } expect 0
check { all a, b: A | t[a, b] = b.(a.t) and a.t[b] = t[a][b] } expect 0
check { r + s & ~r = r + (s & ~r) and r - s + ~r = (r - s) + ~r and r ++ s & ~r = r ++ (s & ~r) } expect 0
check { r ++ s = s + (A - s.A) <: r and r :> A.s = r & A -> A.s } expect 0
check { (some r or some s and no r) iff some r + s } expect 0
check { (no r implies no s implies no t) iff (no r + s implies no t) } expect 0
check { (some r => some s => no t else some t) iff (some r => (some s => no t else some t)) } expect 0
check { (not some r and some s) iff (no r and some s) } expect 0
check { (r !in s or r not = s) iff r != s } expect 0
check { some A implies all a: A | a in a.r or a not in a.r } expect 0
check { (some r implies r else s) in r + s and { a, b: A | a -> b in r } = r } expect 0
check { let p = some r, q = r + s | p implies some q } expect 0
check { (one a, b: A | b in a.r) iff one r } expect 0
check { (lone a: A, b: a.r { a != b }) iff lone r - iden } expect 0
check { (some disj a, b: A | b in a.r) iff some r - iden } expect 0
check { disj[r, s, ~r] iff no r & s + r & ~r + s & ~r } expect 0
check { univ = A + Int and iden = univ <: iden and none in A } expect 0
check { r in A -> one A iff all a: A | one a.r } expect 0
check { r in A some -> lone A iff all a: A | lone a.r and some r.a } expect 0
check { t in A -> A -> lone A iff all a, b: A | lone a.t[b] } expect 0
check { t in (A -> A) lone -> A iff all a: A | lone t.a } expect 0
check { A.r in (lone A) iff lone A.r } expect 0
check { pred/totalOrder[A, A - A.r, r] implies one A - r.A and no iden & ^r } expect 0
run { some q: A one -> one A | no q & iden and #A = 3 } expect 1
run { some q: A one -> one A | no q & iden and one A } expect 0
check { all q: set A | some q.r implies some r } expect 0
check { r.s = s.r } expect 1

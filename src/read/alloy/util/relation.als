// Properties of a binary relation, some of them on a given set.
module util/relation

fun dom[r: univ -> univ]: set r.univ { r.univ }
fun ran[r: univ -> univ]: set univ.r { univ.r }

pred total[r: univ -> univ, s: set univ] { s in dom[r] }
pred surjective[r: univ -> univ, s: set univ] { s in ran[r] }
pred functional[r: univ -> univ, s: set univ] { all a: s | lone a.r }
pred injective[r: univ -> univ, s: set univ] { functional[~r, s] }
pred function[r: univ -> univ, s: set univ] { all a: s | one a.r }
pred bijective[r: univ -> univ, s: set univ] { function[~r, s] }
pred bijection[r: univ -> univ, from, to: set univ] { function[r, from] and bijective[r, to] }

pred reflexive[r: univ -> univ, s: set univ] { all a: s | a in a.r }
pred irreflexive[r: univ -> univ] { no r & iden }
pred symmetric[r: univ -> univ] { r = ~r }
pred antisymmetric[r: univ -> univ] { no (r & ~r) - iden }
pred transitive[r: univ -> univ] { r.r in r }
pred acyclic[r: univ -> univ, s: set univ] { all a: s | a not in a.^r }
pred complete[r: univ -> univ, s: univ] { s -> s - iden in r + ~r }

pred preorder[r: univ -> univ, s: set univ] { reflexive[r, s] and transitive[r] }
pred equivalence[r: univ -> univ, s: set univ] { preorder[r, s] and symmetric[r] }
pred partialOrder[r: univ -> univ, s: set univ] { preorder[r, s] and antisymmetric[r] }
pred totalOrder[r: univ -> univ, s: set univ] { partialOrder[r, s] and complete[r, s] }

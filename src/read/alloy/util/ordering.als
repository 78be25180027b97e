// A total order of the atoms of a signature.
module util/ordering[exactly elem]

fact { some elem }

fun first: one elem { fun/first }
fun next: elem -> elem { fun/following }
fun last: one elem { elem - this/next.elem }
fun prev: elem -> elem { ~this/next }
fun nexts[e: elem]: set elem { e.^this/next }
fun prevs[e: elem]: set elem { e.^this/prev }

pred lt[e1, e2: elem] { e1 in this/prevs[e2] }
pred gt[e1, e2: elem] { e1 in this/nexts[e2] }
pred lte[e1, e2: elem] { e1 = e2 or this/lt[e1, e2] }
pred gte[e1, e2: elem] { e1 = e2 or this/gt[e1, e2] }

fun smaller[e1, e2: elem]: elem { this/lt[e1, e2] implies e1 else e2 }
fun larger[e1, e2: elem]: elem { this/lt[e1, e2] implies e2 else e1 }
fun min[es: set elem]: lone elem { es - this/nexts[es] }
fun max[es: set elem]: lone elem { es - this/prevs[es] }

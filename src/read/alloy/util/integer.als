// Arithmetic, and the order of the integers. Every file opens this.
module util/integer

fun plus[a, b: Int]: Int { a fun/add b }
fun minus[a, b: Int]: Int { a fun/sub b }
fun mul[a, b: Int]: Int { a fun/mul b }
fun div[a, b: Int]: Int { a fun/div b }
fun rem[a, b: Int]: Int { a fun/rem b }
fun add[a, b: Int]: Int { plus[a, b] }
fun sub[a, b: Int]: Int { minus[a, b] }
fun negate[a: Int]: Int { minus[0, a] }
fun signum[a: Int]: Int { pos[a] implies 1 else neg[a] implies -1 else 0 }

pred eq[a, b: Int] { sum[a] = sum[b] }
pred lt[a, b: Int] { a < b }
pred gt[a, b: Int] { a > b }
pred lte[a, b: Int] { a =< b }
pred gte[a, b: Int] { a >= b }
pred zero[a: Int] { a = 0 }
pred neg[a: Int] { a < 0 }
pred pos[a: Int] { a > 0 }
pred nonpos[a: Int] { not pos[a] }
pred nonneg[a: Int] { not neg[a] }

fun next: Int -> Int { fun/next }
fun prev: Int -> Int { ~next }
fun nexts[a: Int]: set Int { a.^next }
fun prevs[a: Int]: set Int { a.^prev }
fun smaller[a, b: Int]: Int { a < b implies sum[a] else sum[b] }
fun larger[a, b: Int]: Int { a < b implies sum[b] else sum[a] }
fun min: Int { fun/min }
fun max: Int { fun/max }
fun min[s: set Int]: lone Int { s - nexts[s] }
fun max[s: set Int]: lone Int { s - prevs[s] }

// An atom's position in a chain, and the atom of `s` at a position.
fun elem2int[e: univ, chain: univ -> univ]: lone Int { #(^chain).e }
fun int2elem[i: Int, chain: univ -> univ, s: set univ]: lone s { { e: s | eq[elem2int[e, chain], i] } }

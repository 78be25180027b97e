// Integers wrap round, and `+` is union.
sig S { n: Int }

check { 1 + 2 != 3 and (1 + 2).plus[0] = 3 and 2.mul[3] = 6 and minus[1, 3] = -2 } expect 0
check { div[-7, 2] = -3 and rem[-7, 2] = -1 and div[1, 0] = -1 and rem[3, 0] = 3 } expect 0
check { plus[7, 1] = -8 and max = 7 and min = -8 and 6.next = 7 and no 7.next } expect 0
check { plus[7, 1] = 8 and max[1 + 9 + 3] = 9 } for 3 but 5 Int expect 0
check { 1 =< 1 and 1 <= 2 and 2 >= 2 and 2 !< 1 and 1 not > 1 and larger[1, 2] = 2 and signum[-3] = -1 } expect 0
check { (sum s: S | 1) = #S and sum S.n = int[S.n] and Int[#S] = #S } expect 0
check { (sum disj a, b: S | 1) = #(S -> S - iden) } expect 0
check { (sum s: S | s.n) = sum S.n } expect 1
run { #S < 0 } for 8 expect 1
run { #S < 0 } for 7 expect 0

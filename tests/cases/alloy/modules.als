// The built-in modules.
open util/boolean
open util/graph[Node]
open util/relation
open util/ordering[Time] as time

some sig Node { edges: set Node }
sig Time {}

check { And[True, False] = False and Or[True, False] = True and Xor[True, True] = False } expect 0
check { Nand[True, False] = True and Nor[True, False] = False and isTrue[Not[False]] and isFalse[False] } expect 0
check { Time = time/first.*next and no time/last.next and time/max[Time] = time/last } for 4 expect 0
check { all a, b: Time | (lt[a, b] iff a in b.prevs) and (gte[a, b] iff larger[a, b] = a) } expect 0
check { all a, b: Time | smaller[a, b] = min[a + b] and (a.next = b iff b.prev = a) } expect 0
check { tree[edges] iff treeRootedAt[edges, roots[edges]] and one roots[edges] } for 4 expect 0
check { tree[edges] implies weaklyConnected[edges] and dag[edges] and noSelfLoops[edges] } for 4 expect 0
check { ring[edges] implies bijection[edges, Node, Node] and stronglyConnected[edges] } for 4 expect 0
check { leaves[edges] = Node - dom[edges] and innerNodes[edges] = dom[edges] } expect 0
check { (total[edges, Node] iff dom[edges] = Node) and (surjective[edges, Node] iff ran[edges] = Node) } expect 0
check { (functional[edges, Node] iff ~edges.edges in iden) and (injective[edges, Node] iff edges.~edges in iden) } expect 0
check { equivalence[edges, Node] and partialOrder[edges, Node] iff edges = Node <: iden } expect 0
check { totalOrder[edges, Node] implies one n: Node | n.edges = Node } expect 0
check { forest[edges] implies tree[edges] } expect 1
check { dag[edges] implies undirected[edges] } expect 1

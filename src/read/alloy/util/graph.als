// Shapes of a graph whose vertices are the atoms of a signature.
module util/graph[node]

open util/relation as rel

pred undirected[r: node -> node] { rel/symmetric[r] }
pred noSelfLoops[r: node -> node] { rel/irreflexive[r] }
pred rootedAt[r: node -> node, root: node] { node in root.*r }
pred stronglyConnected[r: node -> node] { all n: node | rootedAt[r, n] }
pred weaklyConnected[r: node -> node] { stronglyConnected[r + ~r] }
pred ring[r: node -> node] { rel/function[r, node] and stronglyConnected[r] }
pred dag[r: node -> node] { rel/acyclic[r, node] }
pred forest[r: node -> node] { dag[r] and rel/injective[r, node] }
pred tree[r: node -> node] { forest[r] and lone node - univ.r }
pred treeRootedAt[r: node -> node, root: node] { forest[r] and rootedAt[r, root] }

fun roots[r: node -> node]: set node { node - node.^r }
fun leaves[r: node -> node]: set node { roots[~r] }
fun innerNodes[r: node -> node]: set node { node - leaves[r] }

derivation length: 9
tropism: 0,-1,0
elasticity: 0.1
axiom: A
A --> F[+(20)A]/(70)$&(9)A

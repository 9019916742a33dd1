derivation length: 17
angle: 20
axiom: A
A --> F@O(0.2)A A

derivation length: 11
angle: 90
axiom: F
F --> F[+F]F : 1
F --> F[&F]F : 1

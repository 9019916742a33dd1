derivation length: 5
angle: 25
line width increment: 0.1
axiom: A
A --> F!F[+A][{.+f.--f.}];/F[-A]F

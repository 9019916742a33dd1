wall: sphere(vec(0, 0, 0), 4)
derivation length: 5
initial line width: 0.2
axiom: A
A --> F@O(0.4)/(ran(360))[+(40)A@c(0.5)][-(40)A]

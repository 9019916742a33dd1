derivation length: 12
angle: 90
axiom: FX
X --> X+YF+
Y --> -FX-Y

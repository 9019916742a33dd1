/* The Heighway dragon: a strip folded in half n times, and opened to right angles. 2^n segments. */
angle: 90
derivation length: 16
axiom: FX
X --> X+YF+
Y --> -FX-Y

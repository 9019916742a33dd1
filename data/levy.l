/* The Levy C curve: each segment becomes two sides of a right triangle. 2^n segments. */
angle: 45
derivation length: 16
axiom: F
F --> +F--F+

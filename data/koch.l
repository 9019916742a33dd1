/* The Koch curve: 4^n segments, which end 3^n steps from the start. */
angle: 60
derivation length: 7
axiom: -(90) F /* cpfg starts along +y; this lays the curve along +x */
F --> F+F--F+F

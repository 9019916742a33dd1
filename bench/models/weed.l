/* Chance in the choice of rule, and growth all along each stem. */
derivation length: 12
angle: 24
axiom: F
F --> F[+F]F[-F]F : 1
F --> F[&F]F : 1
F --> F[^F]F : 1

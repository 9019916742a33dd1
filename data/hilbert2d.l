/* The Hilbert curve, which visits each point of a square lattice of side 2^n once. A and B are mirror images. */
angle: 90
derivation length: 7
axiom: A
A --> -BF+AFA+FB-
B --> +AF-BFB-FA+

/* The Sierpinski tetrahedron: the six edges of each of 4^n tetrahedra, in one of side 2^n.
   T stands at a corner, heading along an edge, and becomes four copies: one here and one half way along each edge. */
#define DIHEDRAL 70.52877936550931 /* acos(1/3), the angle between two faces */
angle: 60
derivation length: 6
axiom: T
T --> T [fT] [+f-T] [/(DIHEDRAL)+f-\(DIHEDRAL)T]
f --> ff
homomorphism
T --> [F++F++F] [/(DIHEDRAL)+F--F] [+f/(180 - DIHEDRAL)++F]

/* A Hilbert curve that visits each point of a cubic lattice of side 2^n once.
   X fills a cube with eight smaller ones, each turned so that it ends next to the start of the next. */
angle: 90
derivation length: 5
axiom: X
X --> ^/XF^/XFX-F^\\XFX&F+\\XFX-F\X-\

/* A broad crown with no leader. Each bud A ends in a fork: a strong shoot that turns a little, and a weak one that
   turns a lot. The two share their parent's cross-section, as Leonardo saw, and both bend toward the light. */
#define LIFT 0.035  /* how far a segment bends upward; below 0 the tree weeps */
#define STRONG 0.6  /* the strong shoot's share of the cross-section */
#define FORK 66     /* between the two shoots, in degrees */
#define TWIST 97    /* from one fork's plane to the next */
tropism: 0, 1, 0
elasticity: LIFT
derivation length: 13
axiom: !(0.36) F(0.05) A(1, 0.28)
A(l, w) --> !(w) F(l/3) F(l/3) F(l/3) /(TWIST)
	[+(FORK * (1 - STRONG)) A(0.85*l, w * sqrt(STRONG))]
	[-(FORK * STRONG) A(0.76*l, w * sqrt(1 - STRONG))]

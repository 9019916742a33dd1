/* A fir, whose trunk runs to the top. Each year the leader A adds a whorl of five boughs, and each bough B a pair of
   side shoots. $ keeps the sprays level, and they droop under their own weight. A bud knows its length and width. */
#define DROOP 0.045 /* how far a segment bends toward the ground */
#define RISE 66     /* from the trunk to a bough, in degrees */
#define SPREAD 48   /* from a bough to a side shoot */
tropism: 0, -1, 0
elasticity: DROOP
derivation length: 15
axiom: !(0.62) F(0.1) !(0.5) F(1.6) A(1, 0.46)
A(l, w) --> !(w) F(l/2) W(l, w) /(72) W(0.9*l, w) /(72) W(l, w) /(72) W(0.85*l, w) /(72) W(0.95*l, w) /(101)
	F(l/2) A(0.97*l, 0.84*w)
B(l, w) : l > 0.06 --> !(w) F(l) $ [+(SPREAD) B(0.52*l, 0.55*w)] [-(SPREAD) B(0.48*l, 0.55*w)] B(0.9*l, 0.85*w)
decomposition
W(l, w) --> [&(RISE) B(0.68*l, 0.03 + 0.2*w)]

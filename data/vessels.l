/* An arterial tree that takes the least work to fill and to pump through. A vessel V of radius r divides its flow at
   random. By Murray's law flow goes as r^3, so r^3 = a^3 + b^3, and the best angles follow from the three radii.
   A vessel ends where a branch would be thinner than LEAST, so past some depth the tree is finished. */
#define LEAST 0.035 /* as a fraction of the first radius */
#define SKEW 0.25   /* the most by which a branch's share of the flow differs from a half */
#define SLENDER 16  /* length over radius */
#define TURN(r, a, b) acos((r^4 + a^4 - b^4) / (2 * r^2 * a^2))
derivation length: 40
axiom: V(1)
V(r) : {share = 0.5 + ran(SKEW); a = r * share^(1/3); b = r * (1 - share)^(1/3);} b >= LEAST
	--> !(2*r) F(SLENDER * r) /(nran(90, 20)) [+(TURN(r, a, b)) V(a)] [-(TURN(r, b, a)) V(b)]
V(r) --> !(2*r) F(SLENDER * r)

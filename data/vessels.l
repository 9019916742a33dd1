/* An arterial tree that fills a round organ. A vessel V of radius r divides its flow at random. By Murray's law flow
   goes as r^3, so r^3 = a^3 + b^3, and the angles that take the least work to pump through follow from the three radii.
   A vessel ends at the organ's wall, or where a branch would be thinner than LEAST. */
#define ORGAN 20   /* the radius of the organ */
#define TRUNK 1    /* the radius of the first vessel; the tree fills an organ of 20 times that */
#define LEAST 0.12 /* the least radius of a vessel */
#define SKEW 0.1   /* the most by which a branch's share of the flow differs from a half */
#define SLENDER 11 /* length over radius */
#define SPREAD 2   /* times the angles of least work, with which the tree would only cover the far side */
#define TURN(r, a, b) SPREAD * acos((r^4 + a^4 - b^4) / (2 * r^2 * a^2))
wall: sphere(vec(0, 0, 0), ORGAN)
derivation length: 40
axiom: @M(0, -ORGAN, 0) !(2 * TRUNK) F(max(ORGAN - (SLENDER + 2) * TRUNK, TRUNK)) V(TRUNK)
V(r) : {share = 0.5 + ran(SKEW); a = r * share^(1/3); b = r * (1 - share)^(1/3);} b >= LEAST
	--> !(2*r) F(SLENDER * r) /(nran(90, 10)) [+(TURN(r, a, b)) V(a)] [-(TURN(r, b, a)) V(b)]
V(r) --> !(2*r) F(SLENDER * r)

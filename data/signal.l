/* A signal climbs a plant, one internode a step, and takes every way at a fork. The plant is whole after step 1.
   From then on only the state t of an internode I changes: it is 0 until the one below has the signal, and then counts
   the steps. Colour is that state, so at depth n the front, of colour 1, is the nth internode from the root. */
#define HEIGHT 24 /* internodes from the root to every tip */
#define GAP 3     /* internodes from one fork to the next */
ignore: &/
derivation length: 20
axiom: A(1, 1)
I(t, s) : t > 0 --> I(t + 1, s)
I(below, r) < I(t, s) : below > 0 --> I(1, s)
decomposition
maximum depth: HEIGHT
A(k, s) : k == HEIGHT --> I(k == 1, s)
A(k, s) : k % GAP > 0 --> I(k == 1, s) &(-4) A(k + 1, s)
A(k, s) --> I(k == 1, s) /(40) [&(22) A(k + 1, 0.8*s)] /(125) [&(42) A(k + 1, 0.7*s)] /(115) [&(50) A(k + 1, 0.65*s)]
homomorphism
I(t, s) --> ;(t) !(0.4 * s^1.5) F(s)

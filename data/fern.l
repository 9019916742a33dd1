/* A fern's crown. A frond is a stalk with a smaller frond on each side of every joint, and so are those, down to the
   size LEAF, where a polygon takes over. A(s) is the rest of a frond, of size s. Colour is 0 for stalks, 1 for leaves. */
#define FRONDS 9
#define LEAF 0.022 /* smaller gives a finer fern */
#define SIDE 0.24  /* the size of a side frond, over that of the rest */
#define ARCH 2.6   /* the bend at each joint, in degrees */
derivation length: 70
axiom: ,(0) R(FRONDS)
R(n) : n > 0 --> [/(360 * n / FRONDS) &(14 + 9 * (n % 3)) !(0.07) F &(ARCH) F A(1)] R(n - 1)
A(s) : s > LEAF --> !(0.06*s) F(0.35*s) [+(72) A(SIDE*s)] F(0.35*s) [-(72) A(SIDE*s)] &(ARCH) A(0.92*s)
A(s) --> L(s)
homomorphism
L(s) --> [,(1) {. +(24) f(2*s) -(24) f(2*s) -(16) f(3*s) -(148) f(3*s) -(16) f(2*s)}]

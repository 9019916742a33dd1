/* A shrub that is different for each seed. A bud A forks in two or three, grows on, or dies, by the weights after the
   colons, which count only in proportion. Each shoot S has its own length and lean, and colour is its age. */
#define STEMS 9
#define FORK 27    /* the mean angle of a side shoot, in degrees */
#define WOBBLE 9   /* the standard deviation of every angle */
#define DEATH 0.5  /* the weight of dying */
tropism: 0, 1, 0
elasticity: 0.05
seed: 1
derivation length: 13
axiom: R(STEMS)
R(n) : n > 0 --> [/(137.5*n) &(10 + 55*n/STEMS) A(1, 0.11, 0)] R(n - 1)
A(l, w, t) --> S(l, w, t) [+(nran(FORK, WOBBLE)) A(0.8*l, 0.68*w, t + 1)] -(FORK/2) A(0.87*l, 0.8*w, t + 1) : 5
A(l, w, t) --> S(l, w, t) [+(nran(FORK, WOBBLE)) A(0.75*l, 0.6*w, t + 1)]
	[-(nran(FORK, WOBBLE)) A(0.75*l, 0.6*w, t + 1)] A(0.85*l, 0.75*w, t + 1) : 2
A(l, w, t) --> S(l, w, t) A(0.9*l, 0.92*w, t + 1) : 2
A(l, w, t) : t > 2 --> * : DEATH
decomposition
S(l, w, t) --> !(w) ;(t) F(l * (0.3 + ran(0.3))) /(ran(360)) &(nran(0, WOBBLE)) F(l/2)

/* A plant is one of the families below, in which each `x is replaced by a random piece with the key x. Pieces may hold
 * further keys. They draw no segments, so a family alone says how a plant grows with its depth.
 *
 * Two things keep rounding from deciding what is drawn. A condition reads a function of libm's only once it is an f32,
 * and a plant's widths are either all eighths or all products. */
#include "random_plant.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    CHANCE = 1 << 0,
    EIGHTHS = 1 << 1, /* of the widths */
    PRODUCTS = 1 << 2,
    COLORS = 1 << 3,
    MOVES = 1 << 4,
    POLYGONS = 1 << 5,
    LEVEL = 1 << 6,
    TROPISM = 1 << 7,
    SHAPES = 1 << 8, /* and the other commands of the scalar turtle */
    /* What any plant may have. The others amplify rounding along a curve, or rule out instancing. */
    DRESS = EIGHTHS | PRODUCTS | COLORS | MOVES | POLYGONS,
    UPRIGHT = LEVEL | TROPISM
};

typedef struct {
    char key;
    unsigned needs;
    const char *text;
} piece;

static const piece pieces[] = {
    /* An angle, and a ratio. */
    {'a', 0, "90"},
    {'a', 0, "60"},
    {'a', 0, "25.7"},
    {'a', 0, "45"},
    {'a', 0, "137.5"},
    {'a', 0, "7"},
    {'r', 0, "0.9"},
    {'r', 0, "0.75"},
    {'r', 0, "0.83"},
    {'r', 0, "RATIO"},
    /* A factor near 1. */
    {'j', 0, ""},
    {'j', CHANCE, "*(0.8+ran(0.4))"},
    {'j', CHANCE, "*(1+ran(0.1)-ran(0.1))"},
    /* A length, and a turn's angle, from a parameter l that is above 0. */
    {'l', 0, "l"},
    {'l', 0, "l`j"},
    {'l', 0, "l/3+0.25"},
    {'l', 0, "sqrt(l)"},
    {'l', 0, "l^2/(1+l^3)"},
    {'l', 0, "l^0.7"},
    {'l', 0, "exp(-l)-log(l)/4"},
    {'l', 0, "fabs(l-0.5)*(l>0.3)-(l<=0.3)/8"},
    {'l', CHANCE, "nran(l,0.1)"},
    {'w', 0, "`a"},
    {'w', 0, "`a`j"},
    {'w', 0, "20+30*l"},
    {'w', 0, "40*cos(100*l)+10*sin(`a*l)"},
    {'w', 0, "atan2(l,0.5)"},
    {'w', 0, "(l*1000)%70"},
    {'w', CHANCE, "ran(360)"},
    {'w', CHANCE, "nran(30,8)"},
    /* A turn. As for commands, the capital reads l. */
    {'s', 0, "+"},
    {'s', 0, "-"},
    {'s', 0, "&"},
    {'s', 0, "^"},
    {'s', 0, "/"},
    {'s', 0, "\\"},
    {'t', 0, "`s"},
    {'t', 0, "`s(`a`j)"},
    {'T', 0, "`t"},
    {'T', 0, "`s(`w)"},
    {'T', 0, "/(`w)&(`w)"},
    /* Commands. */
    {'c', 0, ""},
    {'c', 0, "`t"},
    {'c', 0, "`t`c"},
    {'c', 0, "|Z(1,2)"},
    {'c', EIGHTHS, "!"},
    {'c', EIGHTHS, "#`c"},
    {'c', EIGHTHS, "!(0.375)"},
    {'c', COLORS, ";"},
    {'c', COLORS, ",`c"},
    {'c', COLORS, ";(7)"},
    {'c', MOVES, "f(0.25)"},
    {'c', MOVES, "g`c"},
    {'c', POLYGONS, "{.f`tf`tf}"},
    {'c', POLYGONS, "[{.g`t.{.f`tf}[`tf]g.}]"},
    {'c', LEVEL, "$"},
    {'c', LEVEL, "`t@v"},
    {'c', TROPISM, "@Ts(1,0.3)"},
    {'c', TROPISM, "_"},
    {'c', SHAPES, "@O"},
    {'c', SHAPES, "@c(0.5)`c"},
    {'c', SHAPES, "[@o(0.25)]"},
    {'c', SHAPES, "[@M(0.5,1,-0.25)`tf@O(1)]"},
    {'c', SHAPES, "@R(1,2,0.5)"},
    {'c', SHAPES, "@R(0,3,0,4,0,0)`t"},
    {'c', SHAPES, "@Tf"},
    {'C', 0, ""},
    {'C', 0, "`c"},
    {'C', 0, "`c`C"},
    {'C', 0, "`T"},
    {'C', EIGHTHS, "#(floor(l*16)/8)"},
    {'C', PRODUCTS, "!(l*0.3)"},
    {'C', PRODUCTS, "#(l*l)`c"},
    {'C', COLORS, ";(floor(l*20))"},
    {'C', COLORS | CHANCE, ",(floor(ran(9)))"},
    {'C', MOVES, "f(`l)"},
    {'C', POLYGONS, "[`T{.f(l)`Tf(`l)`Tf(l)}]"},
    {'C', LEVEL, "$`T"},
    {'C', TROPISM, "@Ts(1,l/2-0.1)"},
    /* The one piece that draws, a segment. */
    {'F', 0, "F(l)"},
    {'F', 0, "F(`l)"},
    {'F', 0, "`CF(`l)"},
    {'F', 0, "G(`l,9)`C"},
    /* Gravity, or a light. */
    {'g', 0, "tropism: T: 0 -1 0 E: `e\n"},
    {'g', 0, "tropism: T: 1 2 -0.5 E: `e\n"},
    {'g', 0, "tropism direction: 0.3,-1,0.2\ninitial elasticity: `e\nelasticity increment: 0.05\n"},
    {'e', 0, "0.22"},
    {'e', 0, "0.08"},
    {'e', 0, "-0.15"},
    {'e', 0, "1.2"},
    /* Tropisms as cpfg has them, and walls. */
    {'G', 0, "tropism: T: 0.1 -1 0 E: 0.2 S: 0.05\ntropism: T: 1 0.5 2 A: 70 E: 0.1 I: 2\ntorque: T: 0 1 1 E: `e\n"},
    {'G', 0, "tropism: T: 0.3 1 0 A: 40 E: 0.3\ntorque: T: 1 0 3 E: 0.1 S: 0.1\ntorque: T: 3 1 0 I: 9 E: 0.4\n`h"},
    {'h', 0, "tropism direction: 0.3,-1,0.2\ninitial elasticity: 0.1\n"},
    {'E', 0, "`C"},
    {'E', 0, "@Ti(1)`C"},
    {'E', 0, "@Td(2,0.0625)"},
    {'E', 0, "@Ts(3,l/4)"},
    {'W', 0, "wall: sphere(vec(0.1, 0.7, 0), 3*RATIO)\n"},
    {'W', 0, "wall: box(vec(-1.53, -0.31, -2.17), vec(1.11, 3.07, 0.93))\n"},
    {'W', 0, "wall: cylinder(vec(0.1, 0, 0), vec(1, 2, 0.5), 1.37)\n"},
    {'W', 0, "wall: plane(vec(0, 2.71, 0), vec(0.3, -1, 0.1))\n"},
    /* Logo's turns, and its factors near 1. */
    {'u', 0, "LT(`a`k)"},
    {'u', 0, "RT(20+30*l)"},
    {'u', 0, "UT(`a`k) `u"},
    {'u', 0, "DT(clamp(90*l,10,50))"},
    {'u', 0, "ROLL(`a) `u"},
    {'k', 0, ""},
    {'k', 0, "*max(l,0.7)"},
    {'k', CHANCE, "*uniform(0.8,1.2)"},
    {'k', CHANCE, "*normal(1,0.1)"},
    {'k', CHANCE, "*(0.9+exponential(0.1))"},
};

/* At depth n, a family draws about size * growth^n segments. `n is that depth, and `N is one well past it. */
typedef struct {
    double size, growth;
    unsigned has, may_have;
    const char *text;
} family;

static const family families[] = {
    /* Parameters that recur, with no chance. */
    {1, 2, 0, DRESS, "derivation length: `n\nAxiom: A(1)\nA(l) --> `F[`TA(l*`r)]`C[`TA(l*`r)]\n"},
    {1, 3, 0, DRESS, "derivation length: `n\nAxiom: F(1)`c\nF(l) --> F(l*0.6)`T`CF(l*0.75)`TF(l*0.6)`C\n"},
    {1, 2, 0, DRESS,
     "derivation length: `n\nAxiom: A(1,0)\n"
     "A(l,k) : k%2 == 0 --> B(l*`r)`T`FA(l*`r,k+1)`C\n"
     "A(l,k) --> `C[`TA(l,k+1)]`FB(l*`r)\n"
     "B(l) : l > 0.4 && !(l > 0.8) --> A(l,0)`F`TB(l*`r)\n"
     "B(l) --> `F[`TB(l)]`CA(l,1)\n"},
    /* Chance, with recursion only at the tips of branches. */
    {1, 2, CHANCE, DRESS, "derivation length: `n\nAxiom: A(1)\nA(l) --> `F[`TA(l*`r`j)]`C/(ran(360))`TA(l*`r`j)\n"},
    {1, 2, CHANCE, DRESS,
     "derivation length: `n\nAxiom: `cA(1)\n"
     "A(l) --> `F[`TA(l*`r)][`TA(l*`r)] : 2\n"
     "A(l) --> `F`TA(l*`r`j) : 0.5\n"
     "A(l) --> `F[`TA(l*`r)]`C[`TA(l*`r)]`TA(l) : 0.5\n"},
    /* Chance, with more after the modules that are rewritten. */
    {1, 2, CHANCE, DRESS,
     "derivation length: `n\nAxiom: FX\nX --> X`t`cYF`t : 3\nX --> Y`cF`tX : 1\nY --> `tFX`c`tY\n"},
    {1, 3, CHANCE, DRESS,
     "derivation length: `n\nAxiom: F\nF --> F[`tF]`cF : 0.33\nF --> F`t[`cF]F`c : 0.33\nF --> F`tF`c`tF : 0.34\n"},
    {1, 2, CHANCE, DRESS, "derivation length: `n\nAxiom: A(1)F\nA(l) --> A(l*`r`j)`T`FA(l*`r)`s(nran(0,40))`C\n"},
    /* Trees that stop early. */
    {1, 2, 0, DRESS | UPRIGHT | CHANCE,
     "derivation length: `N\nAxiom: A(1,`n)\nA(l,k) : k > 0 --> `F[`TA(l*`r,k-1)]`C`TA(l*`r,k-1)`c\n"},
    {1.5, 2, 0, DRESS | CHANCE,
     "derivation length: `N\nAxiom: A(1,2^`n)\n"
     "A(l,q) : q >= 1 {p = 0.4`j;} --> `F[`TA(l*`r,q*p)][`TA(l*`r,q*(1-p))]\n"
     "homomorphism\nA(l,q) --> `C\n"},
    /* Ageing. */
    {1, 2, 0, DRESS | UPRIGHT | CHANCE,
     "derivation length: `n\nAxiom: A\nA --> F(0.5`j)[`t`cA]`c[`tA]\nF(l) --> F(l*1.1)\n"},
    {0.5, 3, 0, (DRESS & ~EIGHTHS) | UPRIGHT,
     "derivation length: `n\nAxiom: !(1)F(2)/(45)A\nA --> !(1.732)F(0.5)[&`cA]/(`a)[&A]/(`a)[`tA]\n"
     "F(l) : l < 0.8 --> F(l*1.109)\n!(w) --> !(w*1.25)\n"},
    {2, 2, 0, DRESS | CHANCE,
     "derivation length: `n\nAxiom: A(1)\nA(l) --> F(l,0)[`TA(l*`r)]D(l,2)`TA(l*`r)\n"
     "F(l,t) : t < 3 --> F(l*1.2`j,t+1)\nF(l,t) : t == 3 --> `F\n"
     "D(l,t) : t > 0 --> D(l,t-1)\nD(l,t) --> [`T`F`F]\nF(l) : l > 0.5 --> F(l-0.125)\n"},
    /* Tropism and levelling. */
    {1, 2, TROPISM, DRESS | LEVEL | CHANCE,
     "derivation length: `n\nAxiom: `tA(1)\nA(l) --> `F[&(`w)A(l*`r)]/(137.5)`CA(l*`r)\n"},
    {1, 2, LEVEL, DRESS | TROPISM | CHANCE,
     "derivation length: `n\nAxiom: A(1)\nA(l) --> `F[&(`a)B(l*`r)]/(`a)A(l*`r)\n"
     "B(l) --> `F[-(`w)$C(l*`r)]`CC(l*`r)\nC(l) --> `F[+(`w)$B(l*`r)]B(l*`r)\n"},
    {1, 2, UPRIGHT, DRESS | CHANCE,
     "derivation length: `n\nAxiom: &(20)A(1)F\nA(l) --> `F[`TA(l*`r)$`c]`C[$`TA(l*`r)f(l)]`T\n"},
    /* Decomposition and homomorphism. */
    {3, 2, 0, DRESS | CHANCE,
     "derivation length: `n\nAxiom: A(1)\nA(l) --> S(l,3)[`TA(l*`r)]L(l)`TA(l*`r)\n"
     "decomposition\nmaximum depth: 2\nS(l,k) : k > 0 --> `FS(l`j,k-1)\n"
     "homomorphism\nmaximum depth: 3\nS(l,k) --> L(l)\nL(l) --> `CM(l/2)\nM(l) : l > 0.1 --> [`T`FM(l)]\n"},
    {2, 2, CHANCE, DRESS | UPRIGHT,
     "derivation length: `n\nAxiom: A(1)\nA(l) --> `FB(l*`r)\n"
     "decomposition\nB(l) --> [`TA(l)]`CA(l) : 2\nB(l) --> [`TA(l)][`TA(l`j)]`C : 1\n"
     "homomorphism\nA(l) --> `F : l\nA(l) --> `C`F`T : 0.3\n"},
    /* Globals. */
    {2, 2, 0, DRESS | CHANCE,
     "Start: {age = 0; size = 1`j;}\nStartEach: {age = age+1;}\nEndEach: {size = size*`r`j;}\nEnd: {size = size+0.5;}\n"
     "derivation length: `n\nAxiom: A(size)\n"
     "A(l) : age%3 == 0 --> `F[+(age*9)A(size)]A(l*`r)`C\nA(l) --> F(size)[`TA(l*`r)]`C`TA(l)\n"
     "homomorphism\nA(l) --> F(size*l+age/16)\n"},
    /* Locals. */
    {1, 2, 0, DRESS | UPRIGHT | CHANCE,
     "derivation length: `n\nAxiom: A(1,0)\n"
     "A(l,k) : {m = l*`r`j; if (k%3 == 1) {a = `w; m = m*0.9;} else {a = -20;}} m < 2\n"
     "\t{b = a/2; if (m < 0.3 || k > 6) {b = b+15;}}\n"
     "\t--> `F[+(a)A(m,k+1)]`C&(b)A(m,k+2)\n"},
    /* Weights that are expressions, some of them 0 or less, among rules that have none. */
    {1, 2, CHANCE, DRESS,
     "derivation length: `n\nAxiom: A(1,0)\n"
     "A(l,k) : k == 2 --> `F[`TA(l,k+1)]A(l,k+1)\n"
     "A(l,k) --> `F[`TA(l*`r,k+1)]`CA(l*`r,k+1) : l*l\n"
     "A(l,k) : k > 0 --> `F`T[A(l*`r,k+1)]`TA(l,k+1)`C : 4-k\n"
     "A(l,k) --> `C`F[`TA(l,k+1)][`TA(l*`r,k+1)] : (k%2)*ran(2)\n"
     "A(l,k) --> *\n"},
    /* Polygons that span rewritten modules. */
    {1, 2, POLYGONS, DRESS | CHANCE,
     "derivation length: `n\nAxiom: A(1)\nA(l) --> `F[`T{.E(l,2)`TE(l,1)}]`C[`TA(l*`r)]`TA(l*`r)\n"
     "E(l,k) : k > 0 --> f(l/2)`T[g(l).]E(l`j,k-1)`C\n"},
    {1, 2, POLYGONS, DRESS | CHANCE,
     "derivation length: `n\nAxiom: {.A(1)}\nA(l) --> A(l*`r`j)`T`F[{.`TA(l*`r).}]`C\n"},
    /* Context: a signal that climbs, and one that descends. */
    {1.5, 2, 0, DRESS | UPRIGHT | CHANCE,
     "ignore: +-&^/\\|!#;,$.{}fgZ@v@Ts\nderivation length: `n\nAxiom: F(1,1)A(1)\n"
     "A(l) --> F(l,0)[`TA(l*`r)]`CF(l/2,0)`TA(l*`r)\n"
     "F(m,s) < F(l,t) : s == 1 && t == 0 --> F((l+m)/2`j,1)`C\nF(l,t) : t == 1 && l < 0.9 --> F(l,0)\n"
     "homomorphism\nF(l,t) : l > 0.6 || t == 1 --> `F\nF(l,t) > A(m) --> F(m)\nF(l,t) : l < 0.2 --> f(l)\n"},
    {1, 2, 0, DRESS | CHANCE,
     "consider: SA\nderivation length: `n\nAxiom: A(1)\nA(l) --> S(l,0)`F[`TA(l*`r)]`C`TA(l*`r)\n"
     "S(l,n) > [A(a)]A(b) --> S(l,a+b)\nS(l,n) > [S(a,p)]S(b,q) : p+q > n --> S(l`j,p+q)\n"
     "homomorphism\nS(m,p) < S(l,n) > S(a,q) --> +(30*n/(p+1))\nS(l,n) --> &(n%50)\n"},
    {3, 2, 0, DRESS | CHANCE,
     "consider: 01\nderivation length: `n\nAxiom: F1F0F1\n"
     "0 < 0 > 0 --> 1[`tF1]\n0 < 0 > 1 --> 1`cF1\n0 < 1 > [1]0 --> 0F`t0\n1 < 0 --> 0[`t`cF1]\n"
     "1 > [0=]1 --> 1F1\n1 < 1 > 1 --> 0`tF0\n* < 1 > * --> 1[`tF0]`c\n0 --> 1F`c0\n+ --> -\n- --> +\n"},
    /* Predecessors of several modules. */
    {1, 2, 0, DRESS | CHANCE,
     "derivation length: `n\nAxiom: A(1)B(1)\n"
     "A(l)B(m) : l >= m --> `FA(l*`r)B(m*`r`j)[`TA(m)B(l*`r)]\n"
     "A(l)B(m)] --> `FA(m)B(l)`TA(l)]B(l)C\nA(l) --> `F[`TA(l)]`CA(l*`r)\nB(l)C --> `T\n"},
    /* Cuts. A polygon opens and closes on one side of each. */
    {1.5, 1.9, 0, DRESS | UPRIGHT | CHANCE,
     "derivation length: `n\nAxiom: A(1,0)\nA(l,k) --> `F[`TK(k,2`j)A(l*`r,k+1)`c]`C`TA(l*`r,k+2)\n"
     "K(k,t) : t > 0 --> K(k,t-1)\nK(k,t) : k%5 == 3 --> %\n"},
    {2, 1.85, CHANCE, DRESS,
     "interpretation past %: off\nderivation length: `n\nAxiom: A(1)\nA(l) --> `F[`TKA(l*`r)]`F`TA(l*`r)\n"
     "K --> % : 1\nK --> K : 3\nK --> * : 4\n"},
    /* Rings. */
    {3, 2, 0, CHANCE,
     "ring lsystem: 1\nconsider: P\nderivation length: `n\nAxiom: P(1)`tP(0.5)`tP(0.25)\n"
     "P(a) < P(l) > P(b) --> P((a+3*l)/4)`TP((3*l+b)/4`j)\nhomomorphism\nP(l) > P(b) --> F(l+b)\n"},
    {4, 2, 0, COLORS | EIGHTHS,
     "ring lsystem: 1\nconsider: AB\nderivation length: `n\nAxiom: [`tFB]FA`tFB[FA]\n"
     "B < A > B --> A`cFA\nA < B --> B[`tFA]\nA > A --> B`tFB\nA --> [FB]`cA\nB --> AF`tB\n"},
    /* Brackets that pair only across rules. */
    {1, 2, 0, DRESS | CHANCE,
     "derivation length: `n\nAxiom: O(1)A(1)P(1)F\n"
     "O(l) --> [`T`FO(l*`r)\nP(l) --> P(l*`r)`F]`T\nA(l) --> `F[`TA(l*`r)]`CA(l*`r)\n"},
    {1, 2, 0, DRESS | UPRIGHT | CHANCE,
     "derivation length: `n\nAxiom: A(1)\nA(l) --> `FO(l)A(l*`r`j)P(l)`TA(l*`r)\n"
     "homomorphism\nO(l) --> [`T\nP(l) --> `C]\n"},
    /* What only the scalar turtle draws. */
    {1, 2, SHAPES, DRESS | UPRIGHT | CHANCE,
     "derivation length: `n\nAxiom: `cA(1)\nA(l) --> `F[`T`cA(l*`r)]@O(l)`C`TA(l*`r)`c\n"},
    {1, 2, 0, DRESS | SHAPES | CHANCE,
     "`Gderivation length: `n\nAxiom: &(20)A(1)\nA(l) --> `F[`T`EA(l*`r)]`E/(`a)A(l*`r)`c\n"},
    {1, 2, 0, DRESS | SHAPES | UPRIGHT | CHANCE,
     "`Wderivation length: `n\nAxiom: &(20)A(1)\nA(l) --> `F[`TA(l*`r)`c]`C`TA(l*`r)`c\n"},
    {1, 2, 0, DRESS | CHANCE, "`Wderivation length: `n\nAxiom: {.A(1)}\nA(l) --> `F[{.`TA(l*`r).}]`TA(l*`r`j)\n"},
    /* Queries. Each reads only which eighth of a unit its number is in, away from round ones. */
    {1, 2, 0, DRESS | SHAPES | UPRIGHT | CHANCE,
     "derivation length: `n\nAxiom: &(20)A(1)?P(0,0,0)?U(0,0)\n"
     "A(l)?P(x,y,z)?U(u,v) : x+y+z < 4.037 --> "
     "`FS(l)[`TA(l*`r)?P(0,0,0)?U(0,0)]&(floor(8*u+0.37))`TA(l*`r)?P(0,0,0)?U(0,0)\n"
     "homomorphism\nS(l) --> `C`T?H(0)\n"},
    {1, 2, 0, DRESS | CHANCE,
     "Lsystem: 1\nconsider: ?H?L\nderivation length: `n\nAxiom: &(20)A(1)?H(0,0)\n"
     "A(l) > ?H(x,y) --> `F[`TA(l*`r)]+(floor(8*y+0.37))?L(0,0,0)`TA(l*`r)\n"
     "A(l) > ?L(x,y,z) --> `F[`TA(l*`r)?H(0,0)]^(floor(8*z+0.37))A(l*`r)\n"},
    /* Logo. */
    {1, 2, 0, CHANCE,
     "dialect: logo\nderivation length: `n\nAxiom: twig(1)\n"
     "twig(l) --> FD(l`k) [ `u twig(l*`r) ] `u twig(l*`r)\n"},
    {2, 2, 0, CHANCE,
     "dialect: logo\nderivation length: `N\nAxiom: tree(1,`n)\n"
     "tree(l,k) : k > 0 and not (l > 2) --> FD(l) `u tree(l*`r,k-1) `u tree(l*`r,k-1) `u BK(l`k)\n"},
    {1, 2, CHANCE, 0,
     "dialect: logo\nderivation length: `n\nAxiom: fold(1)\n"
     "fold(l) --> fold(l*`r) `u FD(l) fold(l*`r) : 2\nfold(l) --> [ `u fold(l) ] FD(l`k) fold(l*`r) : l\n"},
};

typedef struct {
    uint64_t key;
    unsigned features;
    int depth;
    size_t length;
} generator;

static char text[8192];

static uint64_t below(generator *g, uint64_t count)
{
    g->key = bale_branch_key(g->key, 1);
    return (g->key >> 33) % count;
}

static const char *choose_piece(generator *g, char key)
{
    const char *chosen = NULL;
    uint64_t count = 0;
    for (size_t i = 0; i < BALE_COUNT_OF(pieces); i++)
        if (pieces[i].key == key && (pieces[i].needs & ~g->features) == 0 && below(g, ++count) == 0)
            chosen = pieces[i].text;
    assert(chosen);
    return chosen;
}

static void put(generator *g, const char *words);

static void put_number(generator *g, int number)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    put(g, digits);
}

static void put(generator *g, const char *words)
{
    for (; *words && g->length < sizeof text - 1; words++) {
        if (*words != '`')
            text[g->length++] = *words;
        else if (*++words == 'n')
            put_number(g, g->depth);
        else if (*words == 'N')
            put_number(g, 3 * g->depth + 20);
        else
            put(g, choose_piece(g, *words));
    }
    text[g->length] = '\0';
}

/* Most plants are small, so that many can be tried, but each family has some that are worth several threads. */
static int choose_depth(generator *g, const family *f, bool is_large)
{
    const double most = is_large ? 100000 : (double)(16 << below(g, 11));
    int depth = 1;
    while (f->size * pow(f->growth, depth + 1) <= most)
        depth++;
    return depth;
}

const char *random_plant(uint64_t seed)
{
    const family *f = &families[seed % BALE_COUNT_OF(families)];
    generator g = {.key = bale_branch_key(3, seed)};
    g.features = f->has | (f->may_have & (unsigned)below(&g, 1 << 16));
    if (g.features & EIGHTHS)
        g.features &= ~(unsigned)PRODUCTS;
    g.depth = choose_depth(&g, f, (seed / BALE_COUNT_OF(families) + (uint64_t)(f - families)) % 9 == 0);
    put(&g, "#define RATIO 0.8\nangle: `a\ninitial line width: 3\nline width increment: 0.125\nseed: ");
    put_number(&g, (int)below(&g, 1000));
    put(&g, g.features & TROPISM ? "\n`g" : "\n");
    put(&g, f->text);
    return text;
}

/* A bush. Each bud A grows three shoots, each with a leaf L and a new bud. Older shoots are longer, as S and T grow
   like the Fibonacci numbers, and wider, as each fork takes one increment off the width. Colour counts the forks. */
angle: 24
derivation length: 8
initial line width: 1.35
line width increment: 0.15
axiom: ,(0) F A
A --> ! ; [&FSLA] /(112) [&(36)FSLA] /(137) [&(14)FSLA]
S --> F T
T --> /(95) ^(5) S T
homomorphism
L --> [,(16) &(55) {-f(0.3) +f(0.3) +f(0.3) -|-f(0.3) +f(0.3)}]

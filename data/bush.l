/* A bush. Each bud A grows three shoots, each with a leaf L and a new bud. Older shoots are longer, as S adds
   a segment at every step, and wider, as each fork takes one increment off the width. Colour counts the forks. */
angle: 18
derivation length: 8
initial line width: 0.9
line width increment: 0.1
axiom: ,(0) FS A
A --> ! ; [&FSLA] /(112) [&(27)FSLA] /(137) [&(11)FSLA]
S --> /(95) ^(5) F S
homomorphism
L --> [,(16) &(55) {. -f(0.3) +f(0.3) +f(0.3) -|-f(0.3) +f(0.3)}]

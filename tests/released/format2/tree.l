#define FORK 40
derivation length: 9
axiom: A(1)
A(s) --> !(s)F(s)[+(ran(FORK))A(s*0.8)]/(nran(90, 30))A(s*0.9) : 3
A(s) --> F(s)A(s) : 1

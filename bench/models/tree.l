/* Chance in every angle and length, and growth only at the tips. */
derivation length: 24
axiom: A(1)
A(s) --> F(s)/(60+ran(60))[-(20+ran(20))A(s*(0.7+ran(0.15)))][+(20+ran(20))A(s*(0.7+ran(0.15)))]

; two entries
Koch { Angle 6 ; sixty degrees
  Axiom F--F--F
  F=F+F--F+F
  }
Twig {
  angle 12
  axiom c2X
  X=D[\25@IQ2X]!G<1[/30@.5X]|M>2X
}

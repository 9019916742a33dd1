/* A dragon that leaves the plane. Each segment becomes two sides of a right triangle, as in the Heighway dragon,
   but the folds alternate between yaw (A, B) and pitch (C, D), and the halves of a yaw fold roll by TWIST.
   The 2^n segments end 2^(n/2) steps from the start, whatever the twist. */
#define TWIST 30
angle: 45
derivation length: 17
axiom: A
A --> + /(TWIST) C \(TWIST) -- /(TWIST) D \(TWIST) +
B --> - /(TWIST) C \(TWIST) ++ /(TWIST) D \(TWIST) -
C --> & A ^^ B &
D --> ^ A && B ^
homomorphism
A --> F
B --> F
C --> F
D --> F

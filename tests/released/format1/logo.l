/* dragon3d.l in Logo's words. Logo's turtle starts along +x and cpfg's along +y, so this is the same dragon, turned a
   quarter about z. Each procedure calls two more, and draws a step when the depth runs out. */
#define TWIST 30
dialect: logo
derivation length: 17
axiom: leftward
leftward --> LT(45) ROLL(-TWIST) downward ROLL(TWIST) RT(90) ROLL(-TWIST) upward ROLL(TWIST) LT(45)
rightward --> RT(45) ROLL(-TWIST) downward ROLL(TWIST) LT(90) ROLL(-TWIST) upward ROLL(TWIST) RT(45)
downward --> DT(45) leftward UT(90) rightward DT(45)
upward --> UT(45) leftward DT(90) rightward UT(45)
homomorphism
leftward --> FD(1)
rightward --> FD(1)
downward --> FD(1)
upward --> FD(1)

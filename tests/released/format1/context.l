derivation length: 9
ignore: +-
axiom: FA
F < A --> F[+FA]-FA

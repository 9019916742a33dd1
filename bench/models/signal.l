/* The base sends a signal G up the plant every other step, and each bud that it reaches forks. */
derivation length: 42
angle: 30
ignore: +-/
axiom: BFA
B --> C
C --> B
C < F --> G
G < F --> G
G --> F
G < A --> /[+FA][-FA]

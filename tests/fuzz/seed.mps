NAME seed
OBJSENSE
    MAX
ROWS
 N  gain
 L  weight
 G  least
 E  one
COLUMNS
    M1  'MARKER'  'INTORG'
    a  gain  3  weight  2.5
    a  one  1
    b  gain  2  weight  1
    b  one  1  least  1
    M2  'MARKER'  'INTEND'
    c  gain  -1  least  1
    d  gain  1  weight  1
RHS
    RHS  weight  4  least  1
    RHS  one  1  gain  -2
RANGES
    RNG  weight  3
BOUNDS
 UP BND  a  1
 BV BND  c
 FX BND  d  1
ENDATA

\ What to carry to a picnic: the most joy that one back can bear.
Maximize
 joy: 9 bread + 7 cheese + 6 wine + 2 corkscrew + 4 melon + 3 knife
    + 8 blanket + 5 chair + 3 kite + 4 book + 6 cake + 2 candles
Subject To
 weight: 5 bread + 4 cheese + 12 wine + corkscrew + 15 melon + 2 knife
    + 11 blanket + 21 chair + 3 kite + 4 book + 9 cake + candles <= 40
 seat: blanket + chair = 1
 open_wine: wine - corkscrew <= 0
 cut: melon + cake - 2 knife <= 0
 birthday: candles - cake <= 0
Binary
 bread cheese wine corkscrew melon knife blanket chair kite book cake candles
End

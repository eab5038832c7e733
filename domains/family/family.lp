% Four generations of two families.
mother(ada,ben).   father(abe,ben).
mother(ada,bea).   father(abe,bea).
mother(alma,bram). father(axel,bram).
mother(alma,bibi). father(axel,bibi).
mother(bea,cal).   father(bram,cal).
mother(bea,cora).  father(bram,cora).
mother(bibi,cleo). father(ben,cleo).
mother(bibi,cy).   father(ben,cy).
mother(cora,dan).  father(colm,dan).
mother(cass,dora). father(cy,dora).

female(ada; alma; bea; bibi; cass; cleo; cora; dora).
male(X) :- father(X,_).
male(X) :- mother(_,X), not female(X).

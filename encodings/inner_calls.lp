% Execute inner calls that are not recursive. The context of a call is its stack of return addresses, each a clause
% and a literal. There are finitely many such stacks, so grounding is linear in the edges.
%
% Input:  inner_call(C,I,P), reached(Context,C,I,S), leave(Context,S) from forward.lp, and its input
%         break_symmetries   allow only one of the ways to nest a sequence
% Output: context(Context,Min), enter(Context,P,S), reached(Context,C,I,S) for forward.lp
#defined break_symmetries/0.

inner_position(I) :- literal(_,I+1,_), I > 0.
context((C,I,Context),C+1) :- context(Context,Min), possible(C), C >= Min, possible(C+1), inner_position(I).

% Every predicate that is reachable from an inner call of clause C has a higher number than C.
:- inner_call(C,_,P), P <= C.
inner_callee(C,P) :- inner_call(C,_,P).
inner_callee(C,Q) :- inner_callee(C,P), head(D,P), calls(D,_,Q).
:- inner_callee(C,P), P <= C.

% Symmetry breaking: composition is associative, so a chain that is called once, first in a chain, nests to the right.
:- break_symmetries, inner_call(C,1,P), instance(C,"chain"), instance(P,"chain"), not head(P+1,P),
   #count { D,I : calls(D,I,P) } = 1.

opens((C,I,Context),P,S) :- reached(Context,C,I-1,S), inner_call(C,I,P), P > C, context((C,I,Context),_).
enter(Context,P,S)       :- opens(Context,P,S).
reached(Context,C,I,S)   :- leave((C,I,Context),S).

#edge ((Context,C,I-1,S),((C,I,Context),P,S)) : recursion, opens((C,I,Context),P,S).
#edge ((Context,C,I,S),(Context,S))           : recursion, reached(Context,C,I,S), length(C,I).
#edge (((C,I,Context),S),(Context,C,I,S))     : recursion, leave((C,I,Context),S).

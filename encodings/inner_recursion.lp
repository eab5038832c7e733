% Execute inner calls that may be recursive, by tabling: the context of a call is its predicate and its input state.
% Grounding is cubic in the number of states.
%
% Input:  inner_call(C,I,P), reached(Context,C,I,S), leave(Context,S) from forward.lp, and its input
% Output: context(Context,Min), enter(Context,P,S), reached(Context,C,I,S) for forward.lp

context((P,S),1)       :- possible(P), state(_,S).
enter((P,S),P,S)       :- reached(_,C,I-1,S), inner_call(C,I,P).
returns(C,I,S,T)       :- inner_call(C,I,P), leave((P,S),T).
reached(Context,C,I,T) :- reached(Context,C,I-1,S), returns(C,I,S,T).

#edge ((Context,C,I-1,S),((P,S),P,S))     : reached(Context,C,I-1,S), inner_call(C,I,P).
#edge ((Context,C,I-1,S),(Context,C,I,T)) : reached(Context,C,I-1,S), returns(C,I,S,T).

% Restrict hypothesis.lp to sequences: each predicate has one clause, whose last literal may call the next predicate.
%
% Input:  possible(C), clause(C), first(C), needs(C,I,Arity), calls(C,I,P) from hypothesis.lp, and its input
% Output: excluded_call(C,P) for hypothesis.lp

excluded_call(C,P) :- possible(C), possible(P), P != C+1.
:- clause(C), not first(C).
:- calls(C,I,_), needs(C,I+1,_).

% Find the predicates that the user's constraints do not forbid in every program. This is a relaxation of
% hypothesis.lp, in which any set of program atoms may hold. So a predicate that is usable in no answer set occurs
% in no program that satisfies the constraints.
%
% Input:  clauses(_,Max), metarule(M,2), name(Q,Text), as in hypothesis.lp
%         size(M,Literals)   the number of body literals of metarule M
%         the user's constraints
% Output: usable(Q)          some literal is predicate Q

possible(1..Max) :- clauses(_,Max).
position(1..Size) :- size(_,Size).
{ instance(C,M) : metarule(M,_) ; head(C,P) : possible(P) } :- possible(C).
{ calls(C,I,P) : possible(P) ; uses(C,I,Text) : name(_,Text) } :- possible(C), position(I).
usable(Q) :- uses(_,_,Text), name(Q,Text).

#show usable/1.

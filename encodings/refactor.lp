% Select the higher-order predicates that minimize the description length of a library.
% Input:  abstraction(A,Size)   A is a candidate whose definition has Size predicate symbols
%         specializes(A,B)      the definition of A calls B
%         saves(G,A,N)          the library predicates of group G are N symbols shorter as instances of A
% Output: selected(A)
#defined abstraction/2. #defined specializes/2. #defined saves/3.

{ selected(A) } :- abstraction(A,_).
:- selected(A), specializes(A,B), not selected(B).

% A group uses the selected abstraction that saves the most. This maximum is order-encoded: the distinct savings of a
% group are its levels, and each level that no selected abstraction reaches costs its increment over the level below.
level(G,N) :- saves(G,_,N).
increment(G,N,N-Below) :- level(G,N), Below = #max { 0; M : level(G,M), M < N }.
reached(G,N) :- level(G,N), saves(G,A,M), M >= N, selected(A).

#minimize { Size,abstraction,A : selected(A), abstraction(A,Size) }.
#minimize { Increment,missed,G,N : increment(G,N,Increment), not reached(G,N) }.
% Break ties by the number of abstractions: fewer names are easier to read.
#minimize { 1@-1,A : selected(A) }.

#show selected/1.

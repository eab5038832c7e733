% Show what `asp-playgol decode` needs, besides head/2, uses/3 and calls/3, to print an answer set as Prolog clauses.
%
% Input:  instance(C,M), literal(M,I,Arity) as in hypothesis.lp
%         target(Name)     the name of predicate 1
% Output: monadic(C,I)     body literal I of clause C is a test
#defined target/1.

monadic(C,I) :- instance(C,M), literal(M,I,1).
#show monadic/2. #show target/1.

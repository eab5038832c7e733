% Chooses the tests of one clause, given the join of its other literals for all examples. A row passes if it
% satisfies every chosen test, and an example is covered if one of its rows passes. The optimum minimizes the cost
% of false negatives, false positives and tests. Variables are numbered from 0, starting with the head's.
%
% Input:  test(T,Cost)             candidate test T, a number below 31
%         join_literal(L)          L is in the body in any case. Its number is no test's
%         restricts(L,V)           the test or literal L binds head variable V, or restricts its range
%         input_variable(L,V)      L cannot be called until the output variable V of the head is bound
%         links(L,V)               L is a positive literal without a constant, and has variable V
%         required_variable(V)     the body must restrict head variable V
%         unlinked_cost(V,Cost)    the penalty if the body does not link head variable V to variable 0
%         max_tests(N), max_cost(Cost)    bounds on the number and the total cost of the chosen tests
%         initial(T)               the search starts with T chosen
%         row(G,Bits)              each example of group G has a row that satisfies exactly the tests in Bits
%         positives(G,Weight)      the cost of not covering group G
%         negatives(G,Weight,N)    the cost of covering group G, which has N examples
%         max_false_positives(N)   at most N negative examples may be covered
% Output: chosen(T)
#defined test/2. #defined join_literal/1. #defined restricts/2. #defined input_variable/2. #defined links/2.
#defined required_variable/1. #defined unlinked_cost/2. #defined max_tests/1. #defined max_cost/1.
#defined initial/1. #defined row/2. #defined positives/2. #defined negatives/3. #defined max_false_positives/1.

{ chosen(T) : test(T,_) }.
:- max_tests(N), #count { T : chosen(T) } > N.
:- max_cost(Max), #sum { Cost,T : chosen(T), test(T,Cost) } > Max.

% The body must have an order in which the inputs of each literal are bound.
in_body(L) :- chosen(L).
in_body(L) :- join_literal(L).
callable(L) :- in_body(L), bound(V) : input_variable(L,V).
bound(V) :- callable(L), restricts(L,V).
:- in_body(L), not callable(L).
:- required_variable(V), not bound(V).
linked(0) :- unlinked_cost(_,_).
linked(V) :- linked(Other), links(L,Other), links(L,V), in_body(L).

passes(Bits) :- row(_,Bits), not chosen(T) : test(T,_), Bits & 2**T = 0.
covered(G) :- row(G,Bits), passes(Bits).
:- max_false_positives(Max), #sum { N,G : covered(G), negatives(G,_,N) } > Max.

#minimize { Weight,false_negative,G : positives(G,Weight), not covered(G) }.
#minimize { Weight,false_positive,G : negatives(G,Weight,_), covered(G) }.
#minimize { Cost,test,T : chosen(T), test(T,Cost) }.
#minimize { Cost,unlinked : unlinked_cost(V,Cost), not linked(V) }.

#heuristic chosen(T) : initial(T). [1,true]
#heuristic chosen(T) : test(T,_), not initial(T). [1,false]

#show chosen/1.

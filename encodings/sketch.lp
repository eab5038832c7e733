% Assign a candidate to each hole of a skeleton at minimum cost, and execute the result on the examples.
% The skeleton is a flowchart: a graph of program points whose arcs are holes.
%
% Input:  arc(From,H,To)        hole H leads from program point From to To. Execution starts at point 0
%         jump(From,To)         a tail call
%         final(Point)          execution may end at Point
%         candidate(H,Q,Cost)   predicate Q may fill hole H
%         edge(H,Q,S,T)         in hole H, Q leads from state S to state T
%         is_test(Q)            Q is a test, and a candidate for a hole that takes steps too
%         start(E,S)            example E starts in state S
%         goal(E,S)             ending in S gives the output of E. No two examples share an end state
%         non_goal(E,S)         ending in S gives another output for E
%         end_cost(S,Cost)      the cost of ending in S, for outliers and failed queries
% Output: fill(H,Q)             hole H is assigned Q
%         test(H)               hole H is assigned a predicate of is_test/1
%         hole_kind(H,Kind)     test or step, for each hole that takes both
%         end_state(S)          some execution ends in S
%         holds(E), wrong_output(E) for examples.lp
#defined jump/2. #defined edge/4. #defined goal/2. #defined non_goal/2. #defined end_cost/2. #defined is_test/1.

{ fill(H,Q) : candidate(H,Q,_) } = 1 :- arc(_,H,_).
test(H) :- fill(H,Q), is_test(Q).
hole_kind(H,test) :- test(H).
hole_kind(H,step) :- candidate(H,Q,_), is_test(Q), not test(H).

reached(0,S)  :- start(_,S).
reached(To,T) :- edge(H,Q,S,T), fill(H,Q), arc(From,H,To), reached(From,S).
reached(To,S) :- jump(From,To), reached(From,S).
end_state(S)  :- final(Point), reached(Point,S).

holds(E)        :- goal(E,S), end_state(S).
wrong_output(E) :- non_goal(E,S), end_state(S).

% Minimize the description length. Break ties by candidate number, which follows the library's ranking.
#minimize { Cost@2,H : fill(H,Q), candidate(H,Q,Cost) ;
            Cost@2,S,end : end_state(S), end_cost(S,Cost) ;
            Q,H : fill(H,Q) }.

#show fill/2. #show end_state/1. #show hole_kind/2.

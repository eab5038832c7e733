% Choose the case tree with the shortest description: conditions at its inner nodes, and programs at its leaves.
% Node 1 is the root. Every other node hangs from a branch of an earlier one.
%
% Input:  max_nodes(N)           the tree has at most N inner nodes
%         condition(C,Cost)      a condition of the pool
%         reset(C,Cost)          C moves away from the initial state, and returning there costs this much more
%         satisfies(C,R)         C holds for row R, which is an example or a query
%         program(P,Cost)        a program of the pool
%         stateless(P)           P only writes, so it needs no reset
%         example(R), query(R)   the rows
%         covers(P,R)            P gives the expected output for example R
%         separable(P,R)         example R may be the only one at a leaf with program P
%         penalty(P,R,Cost)      P fails on query R, or its answer is anomalous
% Output: condition_at(N,C)      node N tests C
%         node_at(N,Side,M)      the branch Side (1 if the condition holds, else 0) of node N leads to node M
%         program_at(N,Side,P)   that branch is a leaf, with program P
#defined query/1. #defined reset/2. #defined stateless/1. #defined separable/2. #defined penalty/3.

node(1).
{ node(N+1) } :- node(N), max_nodes(Max), N < Max.
{ condition_at(N,C) : condition(C,_) } = 1 :- node(N).
{ node_at(N,0..1,M) : node(N), N < M } = 1 :- node(M), M > 1.
:- node_at(N,Side,M), node_at(N,Side,Other), M < Other.
leaf(N,Side) :- node(N), Side = 0..1, not node_at(N,Side,_).
{ program_at(N,Side,P) : program(P,_) } = 1 :- leaf(N,Side).

reaches(1,R) :- example(R).
reaches(1,R) :- query(R).
holds_at(N,R) :- condition_at(N,C), satisfies(C,R).
takes(N,1,R) :- reaches(N,R), holds_at(N,R).
takes(N,0,R) :- reaches(N,R), not holds_at(N,R).
reaches(M,R) :- takes(N,Side,R), node_at(N,Side,M).

% Every example reaches a program that covers it, and every branch is taken by some example.
covered_at(N,Side,R) :- program_at(N,Side,P), covers(P,R).
:- takes(N,Side,R), example(R), leaf(N,Side), not covered_at(N,Side,R).
:- node(N), Side = 0..1, not takes(N,Side,R) : example(R).

% A leaf for one example would memorize it, unless it is separable.
supported(N,Side) :- leaf(N,Side), 2 { takes(N,Side,R) : example(R) }.
separated(N,Side) :- takes(N,Side,R), program_at(N,Side,P), separable(P,R).
:- leaf(N,Side), not supported(N,Side), not separated(N,Side).

% Nodes are numbered breadth first, so that a tree has one answer set.
:- node_at(N,Side,M), node_at(Earlier,Other,M+1), (Earlier,Other) < (N,Side).

% A program that several leaves share is paid for once.
chosen_program(P) :- program_at(_,_,P).
stateless_at(N,Side) :- program_at(N,Side,P), stateless(P).
needs_reset(N) :- node(N), Side = 0..1, not stateless_at(N,Side).
answered_by(R,P) :- takes(N,Side,R), query(R), program_at(N,Side,P).
#minimize { Cost,N,node : condition_at(N,C), condition(C,Cost) ;
            Cost,N,reset : condition_at(N,C), reset(C,Cost), needs_reset(N) ;
            Cost,P,program : chosen_program(P), program(P,Cost) ;
            Cost,R,query : answered_by(R,P), penalty(P,R,Cost) }.

#show condition_at/2. #show node_at/3. #show program_at/3.

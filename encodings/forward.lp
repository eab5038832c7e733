% Execute a program that passes a state forward through each clause. Every branch is followed, so wrong outputs and
% non-termination are derived too. A tail call stays in its caller's context. Inner calls, those before the last
% literal, are executed by inner_calls.lp or by inner_recursion.lp.
%
% Input:  a program from hypothesis.lp
%         edge(Q,From,To)          background predicate Q leads from state From to To. For a test, they are equal
%         start(E,S)               example E starts in state S
%         state(E,S)               S is a state of E. No two examples share a state
%         goal(S)                  ending in S gives the output of its example
%         unexplored(S)            the edges from S are unknown, so no program may reach S
%         context(Context,Min)     only predicates numbered Min or higher can run in Context
% Output: holds(E), wrong_output(E) for examples.lp
%         inner_call(C,I,P)        literal I of clause C calls learned predicate P, and is not the last
%         reached(Context,C,I,S)   clause C is in state S after literal I
%         leave(Context,S)         the call that opened Context has the answer S
#defined edge/3. #defined goal/1. #defined unexplored/1.

length(C,N) :- instance(C,M), N = #count { I : literal(M,I,_) }.
inner_call(C,I,P) :- calls(C,I,P), needs(C,I+1,_).

% Monadic literals are background predicates, never invented ones.
:- calls(C,I,_), needs(C,I,1).

transition(C,I,S,T) :- slot(C,I,Q), edge(Q,S,T).

context(top,1).
enter(top,1,S)         :- start(_,S).
reached(Context,C,0,S) :- enter(Context,P,S), head(C,P).
reached(Context,C,I,T) :- reached(Context,C,I-1,S), transition(C,I,S,T).
enter(Context,P,S)     :- reached(Context,C,I-1,S), calls(C,I,P), length(C,I), context(Context,Min), P >= Min.
leave(Context,S)       :- reached(Context,C,I,S), length(C,I).

holds(E)        :- leave(top,S), state(E,S), goal(S).
wrong_output(E) :- leave(top,S), state(E,S), not goal(S).
:- reached(_,_,_,S), unexplored(S).

% Prolog terminates exactly when the derivation steps form no cycle.
#edge ((Context,P,S),(Context,C,0,S))     : recursion, enter(Context,P,S), head(C,P).
#edge ((Context,C,I-1,S),(Context,C,I,T)) : recursion, reached(Context,C,I-1,S), transition(C,I,S,T).
#edge ((Context,C,I-1,S),(Context,P,S))   : recursion, reached(Context,C,I-1,S), calls(C,I,P), length(C,I).

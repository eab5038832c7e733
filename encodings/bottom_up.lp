% Bottom-up evaluation of a relational program. It derives the program's least model in each abstraction of the
% background, so every recursion terminates, also on cyclic data. Arguments are tuples of numbered constants.
%
% Input:  a program from hypothesis.lp
%         abstraction(W)          W is an abstraction of the background
%         concrete(W,K)           constant K stands for itself in W
%         has_summary(W)          W also has the summary constant 0, which stands for all other constants
%         fact(Q,W,Args)          background predicate Q holds of Args in W
%         example_atom(E,W,Args)  example E is the target's atom with Args, evaluated in W
%         placeholder(M,X)        metarule M has the placeholder X for a learned constant
%         candidate_constant(K)   constant K may replace a placeholder
%         program_constant(K)     K is a candidate, or occurs in a metarule or a library clause
%         and one rule for each metarule, such as
%           head_holds(C,W,(A,B)) :- instance(C,"chain"), literal_holds(C,1,W,(A,X)), literal_holds(C,2,W,(X,B)).
% Output: chosen_constant(C,X,K)  constant K replaces placeholder X in clause C
%         holds(E)                for examples.lp
#defined has_summary/1. #defined concrete/2. #defined fact/3. #defined placeholder/2.
#defined candidate_constant/1. #defined program_constant/1. #defined head_holds/3.

universe(W,K) :- concrete(W,K).
universe(W,0) :- has_summary(W).
abstract_value(W,K,K) :- program_constant(K), concrete(W,K).
abstract_value(W,K,0) :- program_constant(K), has_summary(W), not concrete(W,K).

{ chosen_constant(C,X,K) : candidate_constant(K) } = 1 :- instance(C,M), placeholder(M,X).
placeholder_value(C,X,W,V) :- chosen_constant(C,X,K), abstract_value(W,K,V).

literal_holds(C,I,W,Args) :- slot(C,I,Q), fact(Q,W,Args).
literal_holds(C,I,W,Args) :- calls(C,I,P), derived(P,W,Args), P > C.
literal_holds(C,I,W,Args) :- calls(C,I,P), derived(P,W,Args), recursion.
derived(P,W,Args) :- head(C,P), head_holds(C,W,Args).

holds(E) :- example_atom(E,W,Args), derived(1,W,Args).

% The program determines all other atoms, so branch on it first: predicates, then metarules, then body literals.
#heuristic first(C) : possible(C). [3,level]
#heuristic instance(C,M) : possible(C), metarule(M,_). [2,level]
#heuristic calls(C,I,P) : possible(C), possible(P), literal(_,I,_). [1,level]
#heuristic slot(C,I,Q) : possible(C), background(Q,_), literal(_,I,_). [1,level]

% Among programs with the same number of clauses, minimize the sum of recursive calls, recursive calls that are not
% in tail position, and constants. Then minimize the number of body literals.
#minimize { 1@-1,C,I : calls(C,I,P), P <= C }.
#minimize { 1@-1,C,I,non_tail : calls(C,I,P), P <= C, needs(C,I+1,_) }.
#minimize { 1@-1,C,X : chosen_constant(C,X,_) }.
#minimize { 1@-2,C,I : needs(C,I,_), I > 1 }.

#show chosen_constant/3.

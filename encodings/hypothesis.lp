% Generate every program that the metarules allow: choose a metarule for each clause, then a predicate for each
% body literal. Choosing literals, not whole clauses, keeps grounding linear in the number of background predicates.
% A learned predicate has the number of its first clause. Predicate 1 is the target.
%
% Input:  clauses(Min,Max)         bounds on the number of clauses
%         target_arity(Arity)
%         metarule(M,Arity)        the head of metarule M has this arity
%         literal(M,I,Arity)       body literal I of M has this arity
%         recursive(M,I)           body literal I of M has the head's predicate
%         shared(M,I,J)            body literals I and J of M have the same predicate
%         fixed(M,I,Q)             body literal I of M is always background predicate Q
%         background(Q,Arity)
%         name(Q,Text)             the printed name of Q, for uses/3
%         recursion                learned predicates may call each other in a cycle
%         any_calls                any body literal may call the head's predicate
%         excluded_call(C,P)       clause C may not call learned predicate P
% Output: instance(C,M)            clause C is an instance of M
%         head(C,P)                clause C defines learned predicate P
%         slot(C,I,Q)              body literal I of C is background predicate Q
%         uses(C,I,Text)           the same, with the name of Q
%         calls(C,I,P)             body literal I of C is learned predicate P
%         possible(C)              C is at most Max
%         first(C)                 C is the first clause of its predicate
%         needs(C,I,Arity)         clause C has a body literal I of this arity
#defined recursive/2. #defined shared/3. #defined fixed/3. #defined recursion/0. #defined background/2.
#defined literal/3. #defined name/2. #defined any_calls/0. #defined excluded_call/2.

possible(1..Max) :- clauses(_,Max).
{ clause(C) } :- possible(C).
:- clauses(Min,_), not clause(Min).
:- clause(C), C > 1, not clause(C-1).
#minimize { 1,C : clause(C) }.

% The clauses of one predicate are consecutive.
first(1).
{ first(C) } :- clause(C), C > 1.
head(C,C) :- first(C).
head(C,P) :- clause(C), not first(C), head(C-1,P).

{ instance(C,M) : metarule(M,_) } = 1 :- clause(C).
arity(1,Arity) :- target_arity(Arity).
arity(P,Arity) :- first(P), P > 1, instance(P,M), metarule(M,Arity).
:- instance(C,M), metarule(M,Arity), head(C,P), not arity(P,Arity).

needs(C,I,Arity) :- instance(C,M), literal(M,I,Arity).
{ slot(C,I,Q) : background(Q,Arity) ; calls(C,I,P) : possible(P), not excluded_call(C,P) } = 1 :- needs(C,I,Arity).
:- calls(C,I,P), needs(C,I,Arity), not arity(P,Arity).

% A clause calls its own predicate in the recursive literals of its metarule and, without any_calls, in no other.
:- instance(C,M), recursive(M,I), head(C,P), not calls(C,I,P).
:- instance(C,M), calls(C,I,P), head(C,P), not recursive(M,I), not any_calls.
:- instance(C,M), fixed(M,I,Q), not slot(C,I,Q).
:- instance(C,M), shared(M,I,J), slot(C,I,Q), not slot(C,J,Q).
:- instance(C,M), shared(M,I,J), calls(C,I,P), not calls(C,J,P).

% Every invented predicate is called from an earlier clause, so it is reachable from the target.
introduced(P) :- calls(C,_,P), C < P.
:- first(P), P > 1, not introduced(P).
:- calls(C,_,P), P < C, not head(C,P), not recursion.

#show instance/2. #show head/2. #show slot/3. #show calls/3.
uses(C,I,Text) :- slot(C,I,Q), name(Q,Text).
#show uses/3.

% Number the clauses that instantiate.lp chose, and describe them with the output predicates of hypothesis.lp,
% which the user's constraints refer to.
%
% Input:  span_metarule(Span,M), direct(Span,I,B,X), nested(Span,I,Inner) from instantiate.lp, and its input
%         name(Q,Text)
% Output: instance(C,M), head(C,P), calls(C,I,P), slot(C,I,Q) and uses(C,I,Text), as in hypothesis.lp
%         hole_at(C,I,H)   body literal I of clause C is hole H
#defined name/2.

% The clauses for whole bodies of the skeleton come first, and then those for nested spans.
clause_number((B,0,N),B) :- length(B,N).
invented(Span) :- nested(_,_,Span).
body_count(Count) :- length(Count,_), not length(Count+1,_).
rank(1..Literals) :- Literals = #sum { N,B : length(B,N) }.
clause_number(Span,Count+Rank) :- invented(Span), body_count(Count), rank(Rank),
                                  Rank = #count { Other : invented(Other), Other <= Span }.

first_body(R,B) :- body(B,R), not body(B-1,R).
head(B,P) :- body(B,R), first_body(R,P).
head(C,C) :- invented(Span), clause_number(Span,C).
instance(C,M) :- clause_number(Span,C), span_metarule(Span,M).
calls(C,I,P) :- clause_number(Span,C), nested(Span,I,Inner), clause_number(Inner,P).
calls(C,I,P) :- clause_number(Span,C), direct(Span,I,B,X), invokes(B,X,R), first_body(R,P).
hole_at(C,I,H) :- clause_number(Span,C), direct(Span,I,B,X), hole(B,X,H).
slot(C,I,Q) :- hole_at(C,I,H), fill(H,Q).
uses(C,I,Text) :- slot(C,I,Q), name(Q,Text).

#show instance/2. #show head/2. #show calls/3. #show hole_at/3. #show uses/3.

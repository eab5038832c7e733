% Derives the predicates that build.constraints may use from a set of generated clauses. Clauses are numbered from 1.
%
% Input:  chosen(K)                    candidate K is in the program; from cover.lp, or as facts
%         background_call(K,I,Name)    the I-th body literal of K calls the background predicate Name
%         recursive_call(K,I)          the I-th body literal of K calls the target
%         partial_clause               instead, decide whether some program of up to 3 clauses can contain K, given:
%         background_name(Name)        the predicates that its clauses may call
%         max_body_length(N)           the maximum number of body literals in a clause
% Output: instance(C,"generated"), head(C,1), uses(C,I,Name), calls(C,I,1)
#defined background_call/3. #defined recursive_call/2. #defined partial_clause/0. #defined background_name/1.
#defined max_body_length/1. #defined chosen/1.

clause_number(K,C) :- chosen(K), C = #count { Other : chosen(Other), Other <= K }, not partial_clause.
head(C,1) :- clause_number(_,C).
instance(C,"generated") :- head(C,1).
uses(C,I,Name) :- clause_number(K,C), background_call(K,I,Name).
calls(C,I,1) :- clause_number(K,C), recursive_call(K,I).

% For a partial clause, guess its number and the rest of the program.
{ clause_number(K,1..3) } = 1 :- partial_clause, chosen(K).
{ head(1..3,1) } :- partial_clause.
{ uses(C,I,Name) : background_name(Name) ; calls(C,I,1) } 1 :- partial_clause, head(C,1), max_body_length(N), I = 1..N.

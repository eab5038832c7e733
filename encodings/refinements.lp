% The refinement operator: derives the literals that may be appended to a clause whose variables have given types.
% Predicates with the same types and directions share a mode, so the grounding does not grow with their number.
%
% Input:  variable(V,Type)       the clause has variable V, numbered from 0. Type 0 is compatible with every type
%         unbound_output(V)      V is an output of the head that no literal has bound yet
%         max_new_variables(N)
%         arity(M,N), argument(M,I,Type)    mode M has N arguments, and the I-th has this type
%         input(M,I)             that argument must be bound
%         detached(M)            a literal of mode M need not share a variable with the clause
% Output: literal(M,Args)        Args is ((((),V1),V2),...). New variables take the next free numbers
#defined unbound_output/1. #defined input/2. #defined detached/1. #defined variable/2. #defined argument/3.
#defined arity/2.

variable_count(N) :- N = #count { V : variable(V,_) }.

type_matches(M,I,V) :- argument(M,I,Type), variable(V,Type).
type_matches(M,I,V) :- argument(M,I,0), variable(V,_).
type_matches(M,I,V) :- argument(M,I,_), variable(V,0).
accepts(M,I,V) :- type_matches(M,I,V), not input(M,I).
accepts(M,I,V) :- type_matches(M,I,V), not unbound_output(V).

% The first I arguments. Old is the bitset of the clause's variables among them, and New counts the new variables.
prefix(M,0,(),0,0) :- arity(M,_).
prefix(M,I+1,(Args,V),Old+2**V,New) :- prefix(M,I,Args,Old,New), accepts(M,I+1,V), Old & 2**V = 0.
prefix(M,I+1,(Args,N+New),Old,New+1) :-
    prefix(M,I,Args,Old,New), argument(M,I+1,_), not input(M,I+1),
    variable_count(N), max_new_variables(Max), New < Max.

literal(M,Args) :- prefix(M,N,Args,Old,_), arity(M,N), Old > 0.
literal(M,Args) :- prefix(M,N,Args,0,_), arity(M,N), detached(M).

#show literal/2.

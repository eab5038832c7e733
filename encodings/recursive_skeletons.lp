% Enumerates the skeletons of recursive clauses: literals that compute the arguments of the recursive calls, the calls,
% and literals that compute outputs from their results. Each answer set is one skeleton. guards.lp adds the tests.
%
% Input:  body_size(K)         the number of body literals
%         call_count(N)        the number of recursive calls among them
%         max_variables(N)     variables are numbered from 0, starting with the head's
%         arity(M,N), argument(M,I,Type), input(M,I), detached(M)
%                              as in refinements.lp. Mode 0 is the target's
%         paired               the program has a second recursive clause
% Output: mode(L,M)            the L-th literal has mode M
%         occurs(L,I,V)        and variable V as its I-th argument
#defined input/2. #defined detached/1. #defined paired/0.

position(1..K) :- body_size(K).
variable(0..N-1) :- max_variables(N).
in_head(I-1) :- argument(0,I,_).
output(I-1) :- argument(0,I,_), not input(0,I).

{ mode(L,M) : arity(M,_) } = 1 :- position(L).
:- call_count(N), #count { L : mode(L,0) } != N.
{ occurs(L,I,V) : variable(V) } = 1 :- mode(L,M), argument(M,I,_).
:- occurs(L,I,V), occurs(L,J,V), I < J.
occurs(L,V) :- occurs(L,_,V).
:- in_head(V), not occurs(_,V).

type(I-1,Type) :- argument(0,I,Type), Type > 0.
type(V,Type) :- mode(L,M), argument(M,I,Type), occurs(L,I,V), Type > 0.
:- type(V,Type), type(V,Other), Type < Other.

% Data flows from left to right: bound(L,V) holds if V is bound before literal L is called.
bound(L,V) :- position(L), in_head(V), not output(V).
bound(L+1,V) :- occurs(L,V), position(L+1).
bound(L+1,V) :- bound(L,V), position(L+1).
binds(L,V) :- occurs(L,V), not bound(L,V).
:- mode(L,M), input(M,I), occurs(L,I,V), not bound(L,V).
:- mode(L,0), argument(0,I,_), not input(0,I), occurs(L,I,V), bound(L,V).
:- mode(L,M), not detached(M), not bound(L,V) : occurs(L,V).

% Every literal binds an output or a variable that is used later. The recursive call need not, if the target has
% no output, or if the clause is paired: a guard may then use its result.
used(L) :- binds(L,V), output(V).
used(L) :- binds(L,V), occurs(Later,V), Later > L.
used(L) :- mode(L,0), not output(_).
used(L) :- mode(L,0), paired.
:- position(L), not used(L).
% The recursive call has an input that is not in the head, and that depends on the head's inputs.
:- mode(L,0), in_head(V) : occurs(L,I,V), input(0,I).
depends_on_input(V) :- in_head(V), not output(V).
depends_on_input(V) :- binds(L,V), occurs(L,Other), bound(L,Other), depends_on_input(Other).
:- mode(L,0), not depends_on_input(V) : occurs(L,I,V), input(0,I), not in_head(V).
% Two calls differ in an input.
:- mode(L,0), mode(Later,0), L < Later, occurs(Later,I,V) : occurs(L,I,V), input(0,I).

% Symmetry breaking: variables are numbered by first occurrence, and a background literal follows a recursive call only
% if it depends on one.
occurs_before(L,I,V) :- occurs(L,J,V), J < I, argument(_,I,_).
:- occurs(L,I,V), not in_head(V), not in_head(V-1), not bound(L,V-1), not occurs_before(L,I,V-1).
depends_on_call(V) :- binds(L,V), mode(Call,0), Call <= L.
:- mode(Call,0), mode(L,M), M > 0, Call < L, not depends_on_call(V) : occurs(L,V), bound(L,V).

#show mode/2. #show occurs/3.

% Symmetry breaking for relational programs: excludes those that have an equivalent with no more clauses.
%
% Input:  a program from hypothesis.lp
%         identity(M)    the body of metarule M is one literal with the variables of its head
% Output: none; this file only adds constraints
#defined identity/1.

% The least model does not depend on the order of a predicate's clauses, so most orders can be excluded.
:- instance(C,M), instance(C+1,N), not first(C+1), M > N.
:- instance(C,M), instance(C+1,M), not first(C+1), calls(C,1,_), slot(C+1,1,_).

% A smallest program has no predicate without a base case, no tautology, and no alias of another predicate.
has_base_case(P) :- head(C,P), has_base_case(Q) : calls(C,_,Q).
:- first(P), not has_base_case(P).
:- instance(C,M), identity(M), head(C,P), calls(C,1,P).
:- instance(C,M), identity(M), first(C), C > 1, not head(C+1,C).

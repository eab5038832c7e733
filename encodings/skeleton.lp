% Enumerate the skeletons within a bound. A skeleton is a program with holes, in which every invented predicate that
% only names a part of one clause is unfolded. instantiate.lp keeps those that the metarules can express. Each
% answer set is then one skeleton, up to renaming and the nesting of clauses.
%
% A skeleton is a list of clause bodies. With `branching`, all are branches of the target, and may call it recursively.
% Otherwise each later body defines an invented predicate that is called more than once. At most one invented
% predicate has several bodies.
%
% Input:  steps(Min,Max)             bounds on the number of holes for steps
%         limit(bodies,N)            the maximum number of bodies, guard variants aside
%         limit(length,N)            the maximum number of literals in a body
%         limit(tests,N)             the maximum number of holes for tests
%         limit(guard_variants,N)    the maximum number of branches that differ from the previous one in a test alone
%         limit(callee_branches,N)   the maximum number of extra bodies of an invented predicate. They have no tests
%         limit(postconditions,N)    the maximum number of branches that end in a test, and so need no guard
%         branching                  the bodies are branches of the target
%         single_loop_body           exactly one branch is recursive, guard variants aside, and it has all the steps
%         repeating                  all positions have the same hole
% Output: body(B,P)                  body B defines predicate P. Predicate 1 is the target
%         length(B,N)                body B has N literals
%         hole(B,I,H)                literal I of B is hole H
%         invokes(B,I,P)             literal I of B calls predicate P
%         test(H)                    hole H takes a test
#defined branching/0. #defined repeating/0. #defined single_loop_body/0.

used(1).
{ used(B+1) } :- used(B), limit(bodies,N), limit(guard_variants,V), B < N+V.
:- limit(bodies,N), #count { B : used(B), not guard_variant(B) } > N.
body(B,1) :- used(B), branching.
body(B,B) :- used(B), not branching, not callee_branch(B).
body(B,P) :- callee_branch(B), body(B-1,P).
{ callee_branch(B) : used(B), B > 2 } N :- limit(callee_branches,N), not branching.
:- callee_branch(B), callee_branch(C), C > B+1.
:- callee_branch(B), length(B,N), length(B-1,M), M > N.
has_sibling(B-1;B) :- callee_branch(B).
{ length(B,1..N) : limit(length,N) } = 1 :- used(B).
position(B,1..N) :- length(B,N).

% fork(B,F): branch B shares the literals before position F with branch B-1. Fork positions increase with B.
{ fork(B,F) : position(B,F) } = 1 :- used(B), B > 1, branching.
:- branching, not used(2).
:- fork(B,F), not position(B-1,F).
:- fork(B,F), fork(B+1,G), G <= F, not guard_variant(B+1).
inherited(B,1..F-1) :- fork(B,F).
hole(B,I,H) :- inherited(B,I), hole(B-1,I,H).

% Clauses have no negation, so the complement of a guard may be a disjunction of two tests, in two branches.
{ guard_variant(B) } :- fork(B-1,_), used(B), not used(B+1).
:- limit(guard_variants,N), #count { B : guard_variant(B) } > N.
:- guard_variant(B), fork(B-1,F), not fork(B,F).
:- guard_variant(B), length(B-1,N), not length(B,N).
:- guard_variant(B), fork(B,F), #count { C : test_at(C,F), C >= B-1 } < 2.
:- guard_variant(B), #count { C : recursive_body(C), C >= B-1 } = 1.
inherited(B,I) :- guard_variant(B), position(B,I), not fork(B,I).

% A position that is not inherited has a call or a new hole. Every invented predicate is executed more than once.
fresh(B,I) :- position(B,I), not inherited(B,I).
{ invokes(B,N,1) } :- branching, length(B,N).
{ invokes(B,I,P) : body(P,P), P > B } 1 :- not branching, position(B,I).
hole(B,I,(B,I)) :- fresh(B,I), not invokes(B,I,_), not repeating.
hole(B,I,(1,1)) :- fresh(B,I), not invokes(B,I,_), repeating.
reused(P) :- body(P,P), #count { B,I : invokes(B,I,P) } > 1.
reused(P) :- has_sibling(P), invokes(B,_,P), body(B,Caller), reused(Caller).
:- body(P,P), P > 1, not reused(P).
:- length(B,1), not branching, not has_sibling(B).

% A test is either a guard, at a fork, or a postcondition, at the end of a branch.
guard_position(B,F) :- fork(B,F).
guard_position(B-1,F) :- fork(B,F).
{ test((B,I)) } :- guard_position(B,I), hole(B,I,(B,I)).
{ postcondition(B) } :- length(B,N), not guard_position(B,N), not invokes(B,N,_), step_at(B,N-1), branching.
test((B,N)) :- postcondition(B), length(B,N).
:- limit(postconditions,N), #count { B : postcondition(B) } > N.
test_at(B,I) :- hole(B,I,H), test(H).
step_at(B,I) :- hole(B,I,H), not test(H).
:- fork(B,F), not test_at(B,F), not test_at(B-1,F), not postcondition(B-1).
:- limit(tests,N), #count { H : test(H) } > N.
:- steps(Min,Max), not Min #count { H : hole(_,_,H), not test(H) } Max.

% A loop has a base case, and a step in every recursive body. Two branches do not both end in their guards.
recursive_body(B) :- invokes(B,_,1).
:- recursive_body(B) : used(B).
:- recursive_body(B), not step_at(B,_).
:- fork(B,F), length(B,F), length(B-1,F), test_at(B,F), test_at(B-1,F), not guard_variant(B).

:- single_loop_body, #count { B : recursive_body(B), not guard_variant(B) } != 1.
in_loop_body(H) :- recursive_body(B), hole(B,_,H).
:- single_loop_body, hole(_,_,H), not test(H), not in_loop_body(H).

% Symmetry breaking: of the last two branches, the base case comes first, or else the shorter one.
last_branch(B) :- fork(B,_), not used(B+1), not guard_variant(B).
:- last_branch(B), recursive_body(B-1), not recursive_body(B).
:- last_branch(B), length(B,N), length(B-1,M), M > N, #count { C : recursive_body(C), C >= B-1 } != 1.

#show body/2. #show hole/3. #show invokes/3. #show test/1.

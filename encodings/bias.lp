% Derives the predicates of Popper's hypothesis language from clauses, so that the constraints of a bias.pl apply.
% Clauses and variables are numbered from 0, and Vars is a tuple of variables.
%
% Input:  the bias, head_literal(C,P,Arity,Vars), body_literal(C,P,Arity,Vars)
%         vars(Arity,Vars), var_pos(V,Vars,I)    the tuples in use, and the variable at each index
%         type_pos(Types,I,Type)                 the type at index I of a declared tuple of types
%         completion_predicate(P,Arity)          clause 0 is partial, and may be completed with literals of P
%         needs_body_size                        the bias uses body_size/2, which is expensive to ground
% Output: an answer set if the bias allows the clauses, or one for each allowed completion of clause 0
#defined completion_predicate/2. #defined needs_body_size/0. #defined type/2. #defined type_pos/3.
#defined bad_body/2. #defined bad_body/3. #defined body_literal/4. #defined head_pred/2.

{ body_literal(0,P,Arity,Vars) } :- completion_predicate(P,Arity), vars(Arity,Vars), not head_type_conflict(P,Vars).
position_type(P,I,Type) :- type(P,Types), type_pos(Types,I,Type).
head_type(V,Type) :- head_literal(0,P,_,Vars), var_pos(V,Vars,I), position_type(P,I,Type).
head_type_conflict(P,Vars) :-
    completion_predicate(P,Arity), position_type(P,I,Type), head_type(V,Other), Other != Type,
    var_pos(V,Vars,I), vars(Arity,Vars).

clause(C) :- head_literal(C,_,_,_).
var_member(V,Vars) :- var_pos(V,Vars,_).
var(V) :- var_member(V,_).
head_var(C,V) :- head_literal(C,_,_,Vars), var_member(V,Vars).
body_var(C,V) :- body_literal(C,_,_,Vars), var_member(V,Vars).
clause_var(C,V) :- head_var(C,V).
clause_var(C,V) :- body_var(C,V).
var_type(C,V,Type) :- head_literal(C,P,_,Vars), var_pos(V,Vars,I), position_type(P,I,Type).
var_type(C,V,Type) :- body_literal(C,P,_,Vars), var_pos(V,Vars,I), position_type(P,I,Type).
% An invented predicate has the types of the arguments with which it is called.
position_type(P,I,Type) :- invented(P,Arity), body_literal(C,P,Arity,Vars), var_pos(V,Vars,I), var_type(C,V,Type).
:- var_type(C,V,Type), var_type(C,V,Other), Type < Other.

recursive_clause(C,P,Arity) :- head_literal(C,P,Arity,_), body_literal(C,P,Arity,_).
base_clause(C,P,Arity) :- head_literal(C,P,Arity,_), not recursive_clause(C,P,Arity).
recursive :- recursive_clause(_,_,_).
invented(P,Arity) :- head_literal(C,P,Arity,_), head_literal(0,Target,_,_), P != Target.
body_size(C,N) :- needs_body_size, clause(C), N = #count { P,Vars : body_literal(C,P,_,Vars) }.

:- body_literal(_,P,_,Vars), bad_body(P,Vars).
:- body_literal(_,P,Arity,Vars), bad_body(P,Arity,Vars).

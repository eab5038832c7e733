% A state is s(L,R,H-S,O): the elements left of the cursor (last first), those right of it, the register or `none`, a
% stack of lists L-R, and the open tail of the output.
transform(Predicate,Input,Output) :- call(Predicate,s([],Input,none-[],Output),s(_,_,_,[])).

whole_list(s(L,R,_,_),All) :- reverse(L,Front), append(Front,R,All).
emit_number(s(L,R,H,[X|O]),X,s(L,R,H,O)).
other_list(s(_,_,_-S,_),All) :- ( S = [L-R|_] -> whole_list(s(L,R,_,_),All) ; All = [] ).
set_register(s(L,R,_-S,O),X,s(L,R,X-S,O)).
register_or_zero(A,H) :- ( operand(hand,A,X) -> H = X ; H = 0 ).

satisfies_relation([repeat],X,s(L,_,_,_)) :- memberchk(X,L).
satisfies_relation([Relation,Operand],X,A) :- operand(Operand,A,Y), relation(Relation,X,Y).
apply_operation(X,A,Operation,Z) :-
    atomic_list_concat(Words,' ',Operation), append(Subject,[Operator,Operand],Words), !,
    (   ( Subject = [Name] -> operand(Name,A,Left) ; Left = X ), operand(Operand,A,Right)
    ->  operator(Operator,Left,Right,Z)
    ;   Z = X
    ).

operand(Operand,A,Y) :- ( integer(Operand) -> Y = Operand ; atom_number(Operand,N) -> Y = N ; once(named_operand(Operand,A,Y)) ).
named_operand(hand,s(_,_,H-_,_),H) :- H \== none.
named_operand(other,A,Y) :- named_operand(index,A,I), other_list(A,Other), nth0(I,Other,Y).
named_operand(other_first,A,Y) :- other_list(A,[Y|_]).
named_operand(other_length,A,Y) :- other_list(A,Other), length(Other,Y).
named_operand(previous,s([Y|_],_,_,_),Y).
named_operand(next,s(_,[Y|_],_,_),Y).
named_operand(following,s(_,[_,Y|_],_,_),Y).
named_operand(units,s(_,[X|_],_,_),Y) :- Y is abs(X) mod 10.
named_operand(tens,s(_,[X|_],_,_),Y) :- Y is abs(X) div 10 mod 10.
named_operand(index,s(L,_,_,_),Y) :- length(L,Y).
named_operand(place,s(L,_,_,_),Y) :- length([_|L],Y).
named_operand(length,A,Y) :- whole_list(A,All), length(All,Y).
named_operand(half,A,Y) :- named_operand(length,A,Length), Y is Length div 2.
named_operand(mirror,A,Y) :- A = s(_,R,_,_), length(R,Remaining), whole_list(A,All), nth1(Remaining,All,Y).
named_operand(Name,A,Y) :-
    nth0(I,[first,second,third,fourth,fifth,sixth,seventh,eighth,ninth,tenth],Name), whole_list(A,All), nth0(I,All,Y).
named_operand(Name,A,Y) :- nth0(I,[last,second_last,third_last],Name), whole_list(A,All), reverse(All,Reversed), nth0(I,Reversed,Y).

operator(plus,X,Y,Z) :- Z is X+Y.
operator(minus,X,Y,Z) :- Z is X-Y.
operator(from,X,Y,Z) :- Z is Y-X.
operator(apart,X,Y,Z) :- Z is abs(X-Y).
operator(times,X,Y,Z) :- Z is X*Y, abs(Z) =< 10^100.
operator(div,X,Y,Z) :- Y =\= 0, Z is X div Y.
operator(quot,X,Y,Z) :- Y =\= 0, Z is X // Y.
operator(mod,X,Y,Z) :- Y =\= 0, Z is X mod Y.
operator(min,X,Y,Z) :- Z is min(X,Y).
operator(max,X,Y,Z) :- Z is max(X,Y).
operator(to,_,Y,Y).

relation(equal,X,Y) :- X =:= Y.
relation(above,X,Y) :- X > Y.
relation(below,X,Y) :- X < Y.
relation(multiple,X,Y) :- Y =\= 0, X mod Y =:= 0.

% A state is s(Read,Unread,Register,Output): the characters before the cursor (last first), those after it, the
% register, and the open tail of the output. Character classes and case conversion need a UTF-8 locale.
transform(Predicate,Input,Output) :-
    string_chars(Input,Chars), call(Predicate,s([],Chars,empty,Written),s(_,_,_,[])), atomics_to_string(Written,Output).

letter_char(C) :- char_type(C,prolog_identifier_continue), C \== '_', \+ digit_char(C).
digit_char(C) :- char_type(C,digit).
blank_char(C) :- ( char_type(C,space) -> true ; memberchk(C,['\x1c\','\x1d\','\x1e\','\x1f\','\x85\','\xa0\','\x2007\','\x202f\']) ).

% A span is Start-End: the indexes of its first and last element. An operand is Selector_Unit_Attribute.
span_operand(Operand,A,Y) :-
    (   atomic_list_concat(Words,'_',Operand), Words = [Selector,Unit,Attribute]
    ->  whole_list(A,All), operand(index,A,I), find_spans(Unit,All,Spans), Context = c(All,I,Spans),
        findall(Key-Span,( member(Span,Spans), span_key(Selector,Span,Context,Key) ),Keyed),
        msort(Keyed,[_-Selected|_]), once(span_attribute(Attribute,Selected,Context,Y))
    ;   operand(Operand,A,Y)
    ).
span_index(Expression,A,I) :-
    atomic_list_concat(Words,' ',Expression),
    (   Words = [Left,Operator,Right]
    ->  span_operand(Left,A,X), span_operand(Right,A,Y), operator(Operator,X,Y,I)
    ;   span_operand(Expression,A,I)
    ).

find_spans(run,All,Spans) :- clumped(All,Groups), nonzero_spans(Groups,0,Spans).
find_spans(block,All,Spans) :- findall(Key,( member(X,All), Key is abs(sign(X)) ),Keys), find_spans(run,Keys,Spans).
find_spans(marker,All,Spans) :- find_spans(run,All,Runs), findall(S-S,member(S-S,Runs),Spans).
find_spans(gap,All,Spans) :-
    find_spans(block,All,Blocks), findall(S-E,( nextto(_-Before,After-_,Blocks), S is Before+1, E is After-1 ),Spans).
find_spans(hull,All,[S-E]) :- find_spans(block,All,Blocks), Blocks = [S-_|_], last(Blocks,_-E).
find_spans(row,[_|Rest],[0-E]) :- length(Rest,E).
nonzero_spans([],_,[]).
nonzero_spans([X-Count|Groups],S,Spans) :-
    Next is S+Count, E is Next-1, ( X =:= 0 -> Spans = Rest ; Spans = [S-E|Rest] ), nonzero_spans(Groups,Next,Rest).

span_key(this,S-E,c(_,I,_),0) :- between(S,E,I).
span_key(longest,S-E,_,Key) :- Key is S-E.
span_key(left,S-_,c(_,I,_),Key) :- S =< I, Key is -S.
span_key(right,S-E,c(_,I,_),S) :- E >= I.
span_key(first,S-_,_,S).
span_key(last,S-_,_,Key) :- Key is -S.
span_key(nearest,Span,Context,Key) :- span_attribute(distance,Span,Context,Key).
span_key(shortest,S-E,_,Key) :- Key is E-S.
span_key(rarest,Span,Context,Key) :- span_attribute(frequency,Span,Context,Key).
span_key(previous,S-E,c(_,I,_),Key) :- E < I, Key is -S.
span_key(following,S-_,c(_,I,_),S) :- S > I.
span_key(opposite,Span,Context,0) :-
    Context = c(_,I,Spans), span_attribute(later,Span,Context,Later), nth0(Later,Spans,S-E), between(S,E,I).

span_attribute(start,S-_,_,S).
span_attribute(end,_-E,_,E).
span_attribute(before,S-_,_,Y) :- Y is S-1.
span_attribute(after,_-E,_,Y) :- Y is E+1.
span_attribute(center,S-E,_,Y) :- Y is (S+E) div 2.
span_attribute(mirror,S-E,c(_,I,_),Y) :- Y is S+E-I.
span_attribute(length,S-E,_,Y) :- Y is E-S+1.
span_attribute(distance,S-E,c(_,I,_),Y) :- Y is max(0,max(S-I,I-E)).
span_attribute(offset,S-_,c(_,I,_),Y) :- Y is I-S.
span_attribute(remaining,_-E,c(_,I,_),Y) :- Y is E-I.
span_attribute(depth,S-E,c(_,I,_),Y) :- Y is min(I-S,E-I).
span_attribute(color,S-E,c(All,_,_),Y) :-
    findall(X,( nth0(I,All,X), between(S,E,I), X =\= 0 ),Items),
    findall(Key-X,( member(X,Items), aggregate_all(count,member(X,Items),Count), Key is -Count ),Keyed),
    ( keysort(Keyed,[_-Y|_]) -> true ; Y = 0 ).
span_attribute(frequency,Span,Context,Y) :-
    Context = c(All,_,_), span_attribute(color,Span,Context,X), aggregate_all(count,member(X,All),Y).
span_attribute(earlier,Span,c(_,_,Spans),Y) :- nth0(Y,Spans,Span).
span_attribute(later,Span,c(_,_,Spans),Y) :- reverse(Spans,Reversed), nth0(Y,Reversed,Span).
span_attribute(longer,S-E,c(_,_,Spans),Y) :- aggregate_all(count,D,( member(T-F,Spans), D is F-T, D > E-S ),Y).
span_attribute(shorter,S-E,c(_,_,Spans),Y) :- aggregate_all(count,D,( member(T-F,Spans), D is F-T, D < E-S ),Y).

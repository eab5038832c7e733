% Helpers of the value primitives. The register is `empty` or value(Value,Style). A number is a rational, and a date is
% at(Microseconds,KnownFields). A value in a text is match(Start,End,Value). The libraries pcre and json load on first use.
value_text_position(s(Read,In,_,_),Text,Position) :- length(Read,Position), reverse(Read,Before), append(Before,In,All), string_chars(Text,All).
value_move_cursor(s(Read,In,_,Out),To,Register,s(Read2,Rest,Register,Out)) :-
    length(Read,Position), Count is To-Position, length(Passed,Count), append(Passed,Rest,In),
    reverse(Passed,Last), append(Last,Read,Read2).
value_find_next(A,Style,Find,Text,match(Start,End,X)) :-
    value_text_position(A,Text,Position), call(Find,Text,Style,Results), member(match(Start,End,X),Results), End > Position, !,
    \+ ( value_match("\\w",Text,Start,[],m(Passed,_,_,_)), Passed < Position ),
    ( rational(X) -> ( sub_atom(Style,0,1,_,~) -> true ; \+ value_qualified(Text,Start,End) ) ; X \== unreadable ).
value_read_next(A,B,Style,Find) :- value_find_next(A,Style,Find,_,match(_,End,X)), value_move_cursor(A,End,value(X,Style),B).
value_get_register(s(_,_,value(X,_),_),X).
value_set_register(s(Read,In,value(_,Style),Out),X,s(Read,In,value(X,Style),Out)).
value_remaining_cell(s(Read,In,_,_),Cell,End) :-
    ( append(Chars,['\x1f\'|_],In) -> true ; Chars = In ), atom_chars(Cell,Chars),
    length(Read,Position), length(Chars,Length), End is Position+Length.
value_parse_table(Table,Entries) :-
    use_module(library(http/json),[]), json:atom_json_term(Table,json(Entries),[null(@),true(@),false(@)]).

value_look_up(A,B,Table,Key,End) :-
    value_parse_table(Table,Entries), downcase_atom(Key,Lower), member(Name=Value,Entries), format(atom(Lower),'~w',[Name]), !,
    value_move_cursor(A,End,empty,C), write_text(C,B,Value).
value_difference(A,Bound,Excess) :-
    ( A = s(_,_,empty,_) -> read_number(A,C,'1,234.5') ; C = A ), value_get_register(C,X), rational(X),
    value_parse_constant(Bound,N), Excess is X-N.
value_remainder(A,Amount,Y) :- value_difference(A,Amount,X), value_parse_constant(Amount,N), N =\= 0, Y is X-N*floor(X rdiv N).
value_round(A,B,Mode,Grid) :-
    value_get_register(A,X), atomic_list_concat([Step|Offsets],+,Grid),
    (   rational(X)
    ->  value_parse_constant(Step,Size), Size =\= 0, ( Offsets = [Text], value_parse_constant(Text,Offset) -> true ; Offset = 0 ),
        value_round_to_grid(X,Mode,Size,Offset,Y)
    ;   value_parse_interval(Step,Count,Unit), ( Offsets = [Text], value_parse_interval(Text,N,OffsetUnit) -> true ; N = 0, OffsetUnit = second ),
        value_round_date(X,Mode,Count,Unit,N,OffsetUnit,Y)
    ),
    value_set_register(A,Y,B).
value_remove_accent(Transliteration,Char,Plain) :-
    (   Char @> ~, member(Name,[Transliteration,plain]), value_accents(Name,Table), split_string(Table," ","",Entries),
        member(Entry,Entries), string_chars(Entry,[Char|Plain])
    ->  true
    ;   Plain = [Char]
    ).
value_expand_pattern(Pattern,Field,Text) :-
    re_split("\\{[^{}]*\\}"/a,Pattern,Segments), value_expand_segments(Segments,Field,Texts), atomics_to_string(Texts,Text).
value_expand_segments([Last],_,[Last]).
value_expand_segments([Plain,Braced|Segments],Field,[Plain,Text|Texts]) :-
    sub_atom(Braced,1,_,1,Name), call(Field,Name,Text), !, value_expand_segments(Segments,Field,Texts).

% A regex match is m(Start,End,Matched,Parts), where Parts pairs the name of each non-empty group with its text.
value_match(Pattern,Text,From,Options,m(Start,End,Matched,Parts)) :-
    atom_length(Text,Size), From < Size,
    re_matchsub(Pattern,Text,Groups,[start(From),ucp(true),capture_type(range)|Options]),
    dict_pairs(Groups,_,[0-(Start-Length)|Pairs]), End is Start+Length, sub_atom(Text,Start,Length,_,Matched),
    findall(Name-Part,( member(Name-(Position-Count),Pairs), atom(Name), Count > 0, sub_atom(Text,Position,Count,_,Part) ),Parts).
value_matches(Pattern,Text,From,Results) :-
    (   value_match(Pattern,Text,From,[],Match)
    ->  arg(2,Match,End), Results = [Match|More], value_matches(Pattern,Text,End,More)
    ;   Results = []
    ).
value_parse(Name,Text,Parts) :- value_pattern(Name,Pattern), value_match(Pattern,Text,0,[anchored(true)],m(_,_,_,Parts)).
value_get_or_default(Name,Parts,Default,Part) :- ( memberchk(Name-Results,Parts) -> Part = Results ; Part = Default ).
value_get_integer(Name,Parts,Default,N) :- ( memberchk(Name-Part,Parts) -> atom_number(Part,N) ; N = Default ).
value_zero_pad(N,Width,Text) :- format(atom(Text),'~`0t~d~*|',[N,Width]).

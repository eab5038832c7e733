% Parsing, rounding and formatting of numbers and durations, as in the Python modules beside this file.
value_find_numbers(Text,FullStyle,Results) :-
    value_base_style(FullStyle,Style), value_number_style(Style,Pattern), value_matches(Pattern,Text,0,Matches),
    ( Style == '1234' -> Cells = [] ; value_pattern(accounting_negative,Regex), value_matches(Regex,Text,0,Cells) ),
    convlist(value_number(Cells),Matches,Results).
value_base_style(Style,Base) :- ( atom_concat(~,Base,Style) -> true ; Base = Style ).
value_qualified(Text,Start,End) :-
    sub_string(Text,0,Start,_,Before), sub_string(Text,End,_,0,After), atomics_to_string([Before,"\xfffc\",After],Marked),
    value_pattern(qualified,Pattern), value_match(Pattern,Marked,0,[],_).
value_number(Cells,m(Start,End,Matched,Parts),Result) :-
    End-Start =< 100, value_get_or_default(whole,Parts,'',Whole), value_get_or_default(decimals,Parts,'',Decimals),
    re_replace("[^0-9]"/g,"",Whole,Digits), atom_concat(Digits,Decimals,All), atom_number(All,Size),
    ( value_get_or_default(sign,Parts,+,+) -> Sign = 1 ; Sign = -1 ), value_get_integer(exponent,Parts,0,Exponent),
    value_get_or_default(scale,Parts,-,Scale), sub_atom(Scale,0,1,_,Initial), downcase_atom(Initial,Letter),
    value_get_or_default(Letter,['%'-(-2),k-3,t-3,m-6,b-9],0,Shift), atom_length(Decimals,DecimalCount), Power is Exponent+Shift-DecimalCount,
    X is Sign*Size*10^max(Power,0) rdiv 10^max(-Power,0),
    (   member(m(From,To,Cell,_),Cells), From =< Start, Start < To,
        split_string(Cell,""," ()$\x20ac\\xa3\\xa5\\x20b9\-",[Bare]), atom_string(Matched,Bare)
    ->  Y is -X, Result = match(From,To,Y)
    ;   Result = match(Start,End,X)
    ).
value_parse_constant(Text,X) :-
    value_parse(constant,Text,_),
    (   atomic_list_concat([Whole,Decimals],'.',Text)
    ->  atom_concat(Whole,Decimals,All), atom_number(All,N), atom_length(Decimals,DecimalCount), X is N rdiv 10^DecimalCount
    ;   atomic_list_concat([Top,Bottom],/,Text)
    ->  atom_number(Top,N), atom_number(Bottom,D), X is N rdiv D
    ;   atom_number(Text,X)
    ).
value_round_to_grid(X,Mode,Step,Offset,Y) :- Steps =.. [Mode,(X-Offset) rdiv Step], Y is Steps*Step+Offset.

value_operation('a+b',A,B,A+B).
value_operation('a-b',A,B,A-B).
value_operation('b-a',A,B,B-A).
value_operation('a*b',A,B,A*B).
value_operation('a/b',A,B,A rdiv B) :- B =\= 0.
value_operation('b/a',A,B,B rdiv A) :- A =\= 0.
value_operation(max,A,B,max(A,B)).
value_operation(min,A,B,min(A,B)).
value_operation('a+b%',A,B,A+A*B rdiv 100).
value_operation('a-b%',A,B,A-A*B rdiv 100).
value_operation('a+a*b',A,B,A+A*B).
value_operation('a-a*b',A,B,A-A*B).
value_operation(a,A,_,A).

value_ordinal(N,Suffix) :-
    Last is N mod 10, ( N mod 100 // 10 =:= 1 -> Suffix = th ; value_get_or_default(Last,[1-st,2-nd,3-rd],th,Suffix) ).
value_format_number(X,Format,Text) :-
    abs(X) < 10^100, value_parse(format,Format,Parts),
    value_format_width(Parts,fixed,Fixed), value_format_width(Parts,optional,Optional), DecimalCount is Fixed+Optional,
    (   memberchk(e-E,Parts)
    ->  value_scale_up(X,0,Large,Start), value_scale_down(Large,Start,DecimalCount,1,100,Y,Power), value_format_positional(Y,Parts,Digits),
        ( Power < 0 -> Sign = (-) ; value_format_part(Parts,plus,Sign) ), value_format_width(Parts,power,Width),
        Size is abs(Power), value_zero_pad(Size,Width,Exponent), atomics_to_string([Digits,E,Sign,Exponent],Text)
    ;   memberchk(short-_,Parts)
    ->  value_scale_down(X,0,DecimalCount,3,9,Y,Power), value_get_or_default(Power,[3-'K',6-'M',9-'B'],'',Letter),
        ( Power =:= 0 -> format(atom(Any),'~*c',[DecimalCount,35]), Displayed = [fixed-'',optional-Any|Parts] ; Displayed = Parts ),
        value_format_positional(Y,Displayed,Digits), string_concat(Digits,Letter,Text)
    ;   value_format_positional(X,Parts,Text)
    ).
value_scale_up(X,From,Y,Power) :-
    ( X =\= 0, abs(X) < 1, From > -100 -> Z is X*10, Next is From-1, value_scale_up(Z,Next,Y,Power) ; Y = X, Power = From ).
value_scale_down(X,From,DecimalCount,Step,MaxPower,Y,Power) :-
    (   abs(round(X*10^DecimalCount)) >= 10^(DecimalCount+Step), From < MaxPower
    ->  Z is X rdiv 10^Step, Next is From+Step, value_scale_down(Z,Next,DecimalCount,Step,MaxPower,Y,Power)
    ;   Y = X, Power = From
    ).
value_format_positional(X,Parts,Text) :-
    maplist(value_format_part(Parts),[sign,currency,group,whole,mark],[Sign,Currency,Group,Whole,Mark]),
    maplist(value_format_width(Parts),[left,whole,fixed,optional,right],[Left,Width,Fixed,Optional,Right]),
    DecimalCount is Fixed+Optional+Right, Scaled is round(X*10^DecimalCount), Power is 10^DecimalCount, Size is abs(Scaled),
    divmod(Size,Power,Units,Rest), value_decimals(Rest,DecimalCount,Fixed,Decimals),
    ( Whole == # , Decimals \== '', Units =:= 0 -> Digits = '' ; value_zero_pad(Units,Width,Digits) ),
    re_replace("([0-9])(?=(?:[0-9]{3})+$)"/g,"$1,",Digits,Commas), atomic_list_concat(Groups,',',Commas),
    atomic_list_concat(Groups,Group,Grouped), value_signs(Sign,Scaled,Before,After),
    ( Left > 0 -> HeadWidth is Left+Width ; HeadWidth = 0 ), ( Right > 0 -> TailWidth is DecimalCount+1 ; TailWidth = 0 ),
    format(atom(Head),'~t~w~w~w~*|',[Before,Currency,Grouped,HeadWidth]),
    ( Decimals == '' -> Displayed = '' ; Displayed = Mark ), format(atom(Tail),'~w~w~t~*|',[Displayed,Decimals,TailWidth]),
    ( memberchk(ordinal-_,Parts) -> value_ordinal(Units,Suffix) ; Suffix = '' ),
    atomics_to_string([Head,Tail,Suffix,After],Text).
value_format_part(Parts,Name,Part) :- value_get_or_default(Name,Parts,'',Part).
value_format_width(Parts,Name,Width) :- value_format_part(Parts,Name,Part), atom_length(Part,Width).
value_decimals(Rest,DecimalCount,Fixed,Decimals) :-
    (   DecimalCount > Fixed, Rest mod 10 =:= 0
    ->  Shorter is Rest//10, NextCount is DecimalCount-1, value_decimals(Shorter,NextCount,Fixed,Decimals)
    ;   DecimalCount =:= 0 -> Decimals = ''
    ;   value_zero_pad(Rest,DecimalCount,Decimals)
    ).
value_signs(Sign,X,Before,After) :-
    (   X < 0, Sign == '(' -> Before = '(', After = ')'
    ;   After = '', ( X < 0 -> Before = (-) ; Sign == (+) -> Before = (+) ; Before = '' )
    ).

value_find_durations(Text,Style,Results) :- value_base_style(Style,Base), value_find_durations(Text,Base,0,Results).
value_find_durations(Text,Style,From,Results) :-
    (   value_match("[0-9]+",Text,From,[],m(Start,FirstEnd,_,_))
    ->  (   value_duration_style(Style,Pattern),
            value_match(Pattern,Text,Start,[anchored(true),caseless(true)],m(_,End,_,Parts)), End > Start
        ->  aggregate_all(sum(N*Size),( member(Unit-Part,Parts), value_parse_constant(Part,N), value_unit_seconds(Unit,Size) ),Sum),
            Results = [match(Start,End,Sum)|More]
        ;   End = FirstEnd, Results = More
        ),
        value_find_durations(Text,Style,End,More)
    ;   Results = []
    ).
value_duration_field(Seconds,Field,Text) :-
    Seconds >= 0, Seconds < 10^100, sub_atom(Field,0,1,_,Letter), atom_length(Field,Width),
    memberchk(Letter-Unit/Cycle,['D'-86400/0,'H'-3600/0,h-3600/24,'M'-60/0,m-60/60,s-1/60]),
    Total is floor(Seconds rdiv Unit), ( Cycle =:= 0 -> N = Total ; N is Total mod Cycle ), value_zero_pad(N,Width,Text).

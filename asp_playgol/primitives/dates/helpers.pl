% Parsing, arithmetic and formatting of dates. Time is in microseconds from Monday, 1 January of the year 1.
value_find_dates(Text,Style,Results) :- value_find_dates(Text,Style,0,Results).
value_find_dates(Text,Style,From,Results) :-
    (   value_pattern(chunk,Chunk), value_match(Chunk,Text,From,[],m(Start,FirstEnd,_,_))
    ->  ( value_match_date(Text,Style,Start,End,Date) -> Results = [match(Start,End,Date)|More] ; End = FirstEnd, Results = More ),
        value_find_dates(Text,Style,End,More)
    ;   Results = []
    ).
value_match_date(Text,Style,Start,End,Date) :-
    value_match_at(token,Text,Start,m(_,_,Word,_)), ( re_match("^(?:[0-9]|[Qq]$)",Word) -> true ; value_month_number(Word,_) ),
    member(Kind/Other,[value_date_family/value_time_family,value_time_family/value_date_family]),
    value_match_longest(Text,Style,Start,Kind,FirstEnd-First), !,
    (   \+ ( Kind == value_date_family, memberchk(hour-_,First) ), value_match_at(date_time_separator,Text,FirstEnd,m(_,Next,_,_)),
        value_match_longest(Text,Style,Next,Other,Further-More)
    ->  append(First,More,Both)
    ;   Further = FirstEnd, Both = First
    ),
    (   memberchk(day-_,Both), \+ memberchk(year-_,Both), value_match_at(trailing_year,Text,Further,m(_,Last,_,Year))
    ->  append(Both,Year,All)
    ;   Last = Further, All = Both
    ),
    value_extend_with_zone(Text,Last-All,End-Parts), value_build_date(Parts,Style,Written), value_apply_zone(Parts,Style,Written,Date).
value_extend_with_zone(Text,FirstEnd-Parts,Extended) :-
    (   memberchk(hour-_,Parts), \+ value_has_zone(Parts), value_match_at(zone,Text,FirstEnd,m(_,End,_,Zone))
    ->  append(Parts,Zone,All), Extended = End-All
    ;   Extended = FirstEnd-Parts
    ).
value_has_zone(Parts) :- ( memberchk(zone_hour-_,Parts) -> true ; memberchk(zone_name-_,Parts) ).
value_offset(Parts,Minutes) :-
    (   memberchk(zone_sign-Sign,Parts)
    ->  value_get_integer(zone_hour,Parts,0,H), value_get_integer(zone_minute,Parts,0,M),
        ( Sign == (+) -> Minutes is 60*H+M ; Minutes is -60*H-M )
    ;   memberchk(zone_name-Name,Parts), upcase_atom(Name,Upper), value_zone(Upper,Text), number_string(Minutes,Text)
    ).
value_apply_zone(Parts,Style,at(T,Known),Date) :-
    atomic_list_concat(Words,' ',Style),
    (   ( \+ memberchk(hour-_,Parts) ; memberchk(local,Words) ) -> Date = at(T,Known)
    ;   value_offset(Parts,Minutes), ( memberchk(utc,Words) ; Minutes =:= 0 ) -> U is T-Minutes*60*10^6, Date = at(U,Known)
    ;   ( value_has_zone(Parts) ; memberchk(utc,Words) ) -> Date = unreadable
    ;   Date = at(T,Known)
    ).
value_match_at(Name,Text,Position,Match) :- value_pattern(Name,Pattern), value_match(Pattern,Text,Position,[anchored(true),caseless(true)],Match).
value_match_longest(Text,Style,Start,Kind,Best) :-
    atomic_list_concat(Named,' ',Style), append(Named,[any],Families),
    findall(End-Parts,( member(Family,Families), call(Kind,Family,Notation),
                        atomics_to_string(['(?:',Notation,')(?![0-9])'],Pattern),
                        value_match(Pattern,Text,Start,[anchored(true),caseless(true)],m(_,End,_,Parts)) ),Matches),
    foldl(value_select_longer(Style),Matches,0-[],Longest), Longest \== 0-[], value_extend_with_zone(Text,Longest,Best).
value_select_longer(Style,End-Parts,BestEnd-Others,Best) :-
    (   End =< BestEnd -> Best = BestEnd-Others
    ;   value_build_date(Parts,Style,_) -> Best = End-Parts
    ;   \+ ( length(Parts,3), memberchk(name-Name,Parts), value_month_number(Name,_) ), Best = BestEnd-Others
    ).
value_month_number(Name,Month) :-
    string_lower(Name,Lower), value_month(Key,Names), split_string(Names," ","",Items), memberchk(Lower,Items), !,
    atom_number(Key,Month).

value_build_date(Parts,Style,at(T,Known)) :-
    value_get_or_default(fraction,Parts,'',Fraction), atom_concat(Fraction,'000000',Long), sub_atom(Long,0,6,_,Six), atom_number(Six,Micro),
    (   memberchk(unix-Unix,Parts)
    ->  atom_number(Unix,Seconds), T is (719162*86400+Seconds)*10^6+Micro, Known = ymdt
    ;   memberchk(serial-Serial,Parts)
    ->  atom_number(Serial,Day), value_get_or_default(share,Parts,'0',Share), atom_concat('0.',Share,Decimal), value_parse_constant(Decimal,DayFraction),
        T is ((693593+Day)*86400+round(DayFraction*86400))*10^6, Known = ymdt
    ;   value_civil_date(Parts,Style,Days,GivenFields), value_clock(Parts,Seconds), T is (Days*86400+Seconds)*10^6+Micro,
        ( memberchk(hour-_,Parts) -> atom_concat(GivenFields,t,Known) ; Known = GivenFields )
    ).
value_civil_date(Parts,Style,Days,Known) :-
    (   memberchk(name-Name,Parts) -> value_month_number(Name,M)
    ;   value_get_integer(quarter,Parts,1,Q), Start is 3*Q-2, value_get_integer(month,Parts,Start,M)
    ),
    value_get_integer(year,Parts,2000,Written), value_get_integer(day,Parts,1,D),
    ( value_match("[12][0-9]{3}$",Style,0,[],m(_,_,Digits,_)) -> atom_number(Digits,First) ; First = 1969 ),
    ( Written < 100 -> Y is First+(Written-First) mod 100 ; Y = Written ),
    value_days(Y,M,D,Day), value_civil(Day,Y,M,D),
    (   value_get_integer(yearday,Parts,none,Nth), Nth \== none
    ->  Days is Day+Nth-1, value_civil(Days,Y,_,_), Known = ymd
    ;   Days = Day, findall(Letter,( member(Key-Letter,[year-y,month-m,name-m,quarter-m,day-d]), memberchk(Key-_,Parts) ),Letters),
        atom_chars(Known,Letters)
    ).
value_clock(Parts,Seconds) :-
    value_get_integer(hour,Parts,0,Written), value_get_integer(minute,Parts,0,M), value_get_integer(second,Parts,0,S),
    (   ( memberchk(half-Half,Parts) ; memberchk(letter-Half,Parts) )
    ->  Written =< 12, ( downcase_atom(Half,p) -> H is Written mod 12+12 ; H is Written mod 12 )
    ;   Written < 24, H = Written
    ),
    Seconds is 3600*H+60*M+S.

% Conversion between a calendar date and its day number. Internally, years start in March.
value_days(Y,M,D,Days) :-
    Year is Y+(M-3) div 12, Days is 365*Year+Year div 4-Year div 100+Year div 400+(153*((M-3) mod 12)+2)//5+D-307.
value_civil(Days,Y,M,D) :-
    Z is Days+306, Era is Z div 146097, InEra is Z mod 146097,
    Year is (InEra-InEra//1460+InEra//36524-InEra//146096)//365, InYear is InEra-(365*Year+Year//4-Year//100),
    Month is (5*InYear+2)//153, D is InYear-(153*Month+2)//5+1, M is (Month+2) mod 12+1, Y is 400*Era+Year+Month//10.
value_day(T,Days) :- Days is T div (86400*10^6).
value_month_index(T,Months,D) :- value_day(T,Days), value_civil(Days,Y,M,D), Months is 12*Y+M-1.
value_month_start(Months,Days) :- Y is Months div 12, M is Months mod 12+1, value_days(Y,M,1,Days).
value_workdays(Days,N) :- N is 5*(Days div 7)+min(Days mod 7+1,5).
value_in_range(T) :- T >= 0, T < 3652059*86400*10^6.

value_unit_seconds(Unit,Size) :- memberchk(Unit-Size,[second-1,minute-60,hour-3600,day-86400,week-604800]).
value_unit_months(Unit,Size) :- memberchk(Unit-Size,[month-1,quarter-3,year-12]).
value_parse_interval(Text,Count,Unit) :- value_parse(interval,Text,Parts), value_get_integer(count,Parts,0,Count), memberchk(unit-Unit,Parts).
value_has_fields(Known,Required) :- once(sub_atom(Known,_,_,_,Required)).
value_supports_unit(Known,Unit) :-
    value_get_or_default(Unit,[year-y,month-m,quarter-m,day-ymd,workday-ymd,week-ymd],t,Required), value_has_fields(Known,Required).
value_add_interval(at(T,Known),Count,Unit,at(U,Known)) :-
    value_supports_unit(Known,Unit), value_day(T,Days),
    (   value_unit_seconds(Unit,Size) -> Seconds is Count*Size
    ;   value_unit_months(Unit,Size)
    ->  value_month_index(T,Months,D), value_month_start(Months+Count*Size,First), value_month_start(Months+Count*Size+1,Next),
        Seconds is (min(First+D-1,Next-1)-Days)*86400
    ;   ( Count < 0 -> value_workdays(Days-1,Done), N is Done+Count ; value_workdays(Days,Done), N is Done+Count-1 ),
        Seconds is (7*(N div 5)+N mod 5-Days)*86400
    ),
    U is T+Seconds*10^6, value_in_range(U).
value_round_date(at(T,Known),Mode,Count,Unit,N,OffsetUnit,at(U,Now)) :-
    Count > 0, value_supports_unit(Known,Unit),
    (   value_unit_months(Unit,Size)
    ->  Mode == floor, value_month_index(T,Months,_), value_month_start(Months-Months mod (Count*Size),Days), U is Days*86400*10^6,
        ( value_has_fields(Known,y) -> Now = ymdt ; Now = Known )
    ;   value_unit_seconds(Unit,Size), value_unit_seconds(OffsetUnit,Small), value_round_to_grid(T,Mode,Count*Size*10^6,N*Small*10^6,U), Now = Known
    ),
    value_in_range(U).
value_measure_interval(at(T,Known),at(U,Other),Unit,N) :-
    split_string(Known,"","t",Same), split_string(Other,"","t",Same), value_supports_unit(Known,Unit), value_supports_unit(Other,Unit),
    value_day(T,From), value_day(U,To),
    (   Unit == second -> ( Known == t -> N is ((U-T) mod (86400*10^6)) rdiv 10^6 ; N is (U-T) rdiv 10^6 )
    ;   Unit == day -> N is To-From
    ;   Unit == workday -> value_workdays(To,Last), value_workdays(From-1,First), N is Last-First
    ;   value_unit_months(Unit,Size), value_month_index(T,First,D), value_month_index(U,Last,E),
        ( E < D -> N is (Last-First-1) div Size ; N is (Last-First) div Size )
    ).

value_date_field(at(T,Known),Field,Text) :-
    atomic_list_concat([Name|Options],:,Field), value_field(Name,Options,T,Known,Plain),
    (   last(Options,upper) -> upcase_atom(Plain,Text)
    ;   last(Options,lower) -> downcase_atom(Plain,Text)
    ;   last(Options,title)
    ->  sub_atom(Plain,0,1,_,Initial), sub_atom(Plain,1,_,0,Rest), upcase_atom(Initial,Capital), downcase_atom(Rest,Small),
        atom_concat(Capital,Small,Text)
    ;   Text = Plain
    ).
value_field(Name,Options,T,Known,Text) :-
    sub_atom(Name,0,1,_,Letter), atom_length(Name,Width),
    (   append(Options,[en],Languages), member(Language,Languages), atomic_list_concat([Name,Language],:,Key),
        value_names(Key,Names)
    ->  ( Letter == 'M' -> Counted = 'M' ; Counted = e ), value_numeric_field(Counted,T,Known,N),
        split_string(Names," ","",Items), nth1(N,Items,Text)
    ;   memberchk(Name-Am/Pm,[a-'AM'/'PM',aa-'A.M.'/'P.M.',aaa-'A'/'P'])
    ->  value_numeric_field('H',T,Known,H), ( H < 12 -> Text = Am ; Text = Pm )
    ;   value_numeric_field(Letter,T,Known,N), ( memberchk(Name,[yy,'YY']) -> Displayed is N mod 100 ; Displayed = N ),
        value_zero_pad(Displayed,Width,Digits), ( memberchk(th,Options) -> value_ordinal(N,Suffix) ; Suffix = '' ),
        atom_concat(Digits,Suffix,Text)
    ).
value_numeric_field(Letter,T,Known,N) :-
    value_day(T,Days), value_civil(Days,Y,M,D), S is T//10^6 mod 86400, Weekday is Days mod 7+1,
    Thursday is Days+4-Weekday, value_civil(Thursday,WeekYear,_,_), value_days(WeekYear,1,1,First), value_days(Y,1,1,NewYear),
    memberchk(Letter/Required/Formula,[
        y/y/Y, 'Y'/ymd/WeekYear, 'Q'/m/((M+2)//3), 'B'/m/((M+5)//6), 'M'/m/M, w/ymd/((Thursday-First)//7+1),
        'U'/ymd/((Days-NewYear+13-Weekday mod 7)//7), 'D'/ymd/(Days-NewYear+1), d/d/D, 'W'/d/((D+6)//7),
        k/t/((S//3600+23) mod 24+1), e/ymd/Weekday, c/ymd/(Weekday mod 7+1),
        'H'/t/(S//3600), h/t/((S//3600+11) mod 12+1), m/t/(S//60 mod 60), s/t/(S mod 60), 'S'/t/(T//1000 mod 1000),
        'X'/ymd/(T//10^6-719162*86400), 'J'/ymd/(Days-693593)]),
    value_has_fields(Known,Required), N is Formula.

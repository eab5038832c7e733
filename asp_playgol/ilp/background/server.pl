% Answers queries about a background, calling only what library(sandbox) proves safe. swipl.py is the client.
%
% Input:  terms request(TimeoutSeconds, Request). The process exits if a request takes longer than its timeout.
% Output: for each request, lines of tab-separated fields, followed by an empty line.
:- module(server, [serve_requests/0]).
:- use_module(library(sandbox)).
:- use_module(library(time)).
:- use_module(loader).
:- dynamic root_module/1, safe_procedure/2.

serve_requests :-
    forall(member(Stream, [user_input, user_output]), set_stream(Stream, encoding(utf8))),
    prompt(_, ''),
    stream_property(Out, alias(user_output)),
    set_stream(Out, buffer(full)),
    open_null_stream(NullStream),                % discards what the background prints
    set_stream(NullStream, alias(user_output)),
    set_output(NullStream),
    repeat,
    read_term(user_input, Term, [module(server)]),
    (   Term = request(TimeoutSeconds, Request)
    ->  alarm(TimeoutSeconds, halt(1), Alarm),
        once(handle_request(Request, Out)),
        remove_alarm(Alarm),
        nl(Out),
        flush_output(Out),
        fail
    ;   !
    ).

% Loads Files, and writes one line for each load_problem/1.
handle_request(load(Files), Out) :-
    load_background(Files, Root),
    assertz(root_module(Root)),
    forall(load_problem(Fields), write_fields(Out, Fields)).
% Describes each predicate of the background, and each of LibraryPredicates that exists.
handle_request(predicates(LibraryPredicates), Out) :-
    root_module(Root),
    findall(Name/Arity, visible_background_predicate(Root, Name, Arity), BackgroundIndicators),
    findall(Name/Arity, (member(Name/Arity, LibraryPredicates), is_defined(Root, Name, Arity)), LibraryIndicators),
    append(BackgroundIndicators, LibraryIndicators, UnsortedIndicators),
    sort(UnsortedIndicators, Indicators),
    forall(member(Name/Arity, Indicators), describe_predicate(Out, Root, Name, Arity)).
% Discards the tables of earlier calls, and reseeds the random generator.
handle_request(reset, _) :-
    abolish_all_tables,
    set_random(seed(1)).
% Writes one line for each of Goals, up to and including the first that has no valid answers.
handle_request(call(MaxInferences, MaxAnswers, Goals), Out) :-
    root_module(Root),
    ignore(forall(member(Goal, Goals), answer_goal(Out, Root, Goal, MaxInferences, MaxAnswers))).

visible_background_predicate(Root, Name, Arity) :-
    background_predicate(Module, Name, Arity),
    functor(Head, Name, Arity),
    predicate_property(Root:Head, implementation_module(Module)).

is_defined(Root, Name, Arity) :-
    functor(Head, Name, Arity),
    predicate_property(Root:Head, defined).

% Writes `facts` followed by a `row` line for each fact; `rules` if the predicate is safe to call; or else `refused`.
describe_predicate(Out, Root, Name, Arity) :-
    functor(Head, Name, Arity),
    (   has_only_ground_facts(Root:Head)
    ->  write_fields(Out, [facts, Name, Arity]),
        forall(Root:Head, (Head =.. [_|Args], write_fields(Out, [row|Args])))
    ;   catch(safe_goal(Root:Head), Error, true),
        (   var(Error)
        ->  assertz(safe_procedure(Name, Arity)),
            write_fields(Out, [rules, Name, Arity])
        ;   describe_error(Error, Cause),
            write_fields(Out, [refused, Name, Arity, Cause])
        )
    ).

has_only_ground_facts(Goal) :-
    predicate_property(Goal, number_of_rules(0)),
    \+ predicate_property(Goal, tabled),
    catch(forall(clause(Goal, true), ground(Goal)), _, fail).

% Writes the number of answers of Goal and the values of its variables in each. Otherwise it writes `limit`, or `error`
% for an exception or a non-ground or cyclic answer, and fails.
% The snapshot undoes what Goal asserts. Inferences are counted here too, as Goal may catch the limit's exception.
answer_goal(Out, Root, Goal, MaxInferences, MaxAnswers) :-
    functor(Goal, Name, Arity),
    safe_procedure(Name, Arity),
    term_variables(Goal, Variables),
    statistics(inferences, StartCount),
    catch(snapshot(call_with_inference_limit(find_answers(Variables, Root:Goal, MaxAnswers, Rows), MaxInferences, _)),
          Error,
          true),
    statistics(inferences, EndCount),
    (   ( EndCount - StartCount >= MaxInferences ; subsumes_term(error(resource_error(_), _), Error) )
    ->  write_fields(Out, [limit]), fail
    ;   nonvar(Error)
    ->  write_fields(Out, [error]), fail
    ;   length(Rows, MaxAnswers)
    ->  write_fields(Out, [limit]), fail
    ;   ground(Rows), acyclic_term(Rows)
    ->  length(Rows, AnswerCount), append(Rows, Values), write_fields(Out, [AnswerCount|Values])
    ;   write_fields(Out, [error]), fail
    ).

find_answers([], Goal, _, Rows) :- !, ( call(Goal) -> Rows = [[]] ; Rows = [] ).
find_answers(Variables, Goal, MaxAnswers, Rows) :- findnsols(MaxAnswers, Variables, Goal, Rows), !.

write_fields(Out, [FirstField|OtherFields]) :-
    write(Out, FirstField),
    forall(member(Field, OtherFields),
           ( put_char(Out, '\t'), write_term(Out, Field, [quoted(true), ignore_ops(true)]) )),
    nl(Out).

% Prints the part of a background that a program can call, as plain clauses. The background is loaded by loader.pl,
% so the output has the effects of the directives that `build` runs, and none of the directives themselves.
%
% Input:  the term request(Files, Indicators): the files for load_background/2, and the predicates that the program
%         calls.
% Output: Prolog text; or the exit status 1, and the cause on standard error, if one of the predicates is unsafe.
:- module(listing_exporter, [print_background/0]).
:- use_module(library(sandbox)).
:- use_module(loader).
:- dynamic reachable_predicate/3, imported_predicate/4, visited_name/2.

print_background :-
    forall(member(Stream, [user_input, user_output, user_error]), set_stream(Stream, encoding(utf8))),
    prompt(_, ''),
    read_term(user_input, request(Files, Indicators), []),
    stream_property(Out, alias(user_output)),
    open_null_stream(NullStream),                % discards what the background prints
    set_stream(NullStream, alias(user_output)),
    set_output(NullStream),
    load_background(Files, Root),
    set_output(Out),
    findall(Head,
            ( member(Name/Arity, Indicators), find_definition(Root, Name, _, Arity), functor(Head, Name, Arity) ),
            Heads),
    forall(member(Head, Heads), (check_safety(Root, Head), functor(Head, Name, _), visit_name(Root, Name))),
    print_settings,
    forall(distinct(Module, reachable_predicate(Module, _, _)), print_module(Module)),
    forall(imported_predicate(Importer, Owner, Name, Arity),
           portray_clause((:- Owner:export(Name/Arity), Importer:import(Owner:Name/Arity)))),
    format("~n"),
    portray_clause((:- '$set_source_module'(user))),
    forall(member(Head, Heads), portray_clause((Head :- Root:Head))),
    flush_output(Out).

% Exits with status 1 unless library(sandbox) proves Head safe.
check_safety(Module, Head) :-
    catch(safe_goal(Module:Head), Error, true),
    (   var(Error)
    ->  true
    ;   describe_error(Error, Cause),
        functor(Head, Name, Arity),
        format(user_error, "the program calls ~q, which is left out: ~w~n", [Name/Arity, Cause]),
        halt(1)
    ).

% Records the background predicates that are called Name in Module, and those that their clauses name. Any atom counts,
% as it may be a closure.
visit_name(Module, Name) :- visited_name(Module, Name), !.
visit_name(Module, Name) :-
    assertz(visited_name(Module, Name)),
    forall(find_definition(Module, Name, Owner, Arity), visit_predicate(Module, Owner, Name, Arity)).

% Name/Arity is visible in Module, and the background's module Owner defines it.
find_definition(Module, Name, Owner, Arity) :-
    current_predicate(Name, Module:Head),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, implementation_module(Owner)),
    import_module(Owner, background).

visit_predicate(Module, Module, Name, Arity) :- !,
    assertz(reachable_predicate(Module, Name, Arity)),
    functor(Head, Name, Arity),
    forall(( rule(Module:Head, Rule), sub_term(Term, Rule), callable(Term) ),
           ( functor(Term, Callee, _, _), visit_name(Module, Callee) )).
visit_predicate(Module, Owner, Name, Arity) :-
    assertz(imported_predicate(Module, Owner, Name, Arity)),
    visit_name(Owner, Name).

% Prints the flags and the library imports of the background.
print_settings :-
    forall(( member(Flag, [occurs_check, prefer_rationals]), current_prolog_flag(Flag, Value), Value \== false ),
           portray_clause((:- set_prolog_flag(Flag, Value)))),
    portray_clause((:- set_module(background:base(system)))),
    forall(( source_file_property(File, load_context(background, _, _)), file_name_on_path(File, Library) ),
           portray_clause((:- use_module(background:Library)))).

print_module(Module) :-
    format("~n"),
    portray_clause((:- set_module(Module:base(background)), '$set_source_module'(Module))),
    forall(reachable_predicate(Module, Name, Arity), print_declarations(Module, Name, Arity)),
    forall(( reachable_predicate(Module, Name, Arity), functor(Head, Name, Arity), rule(Module:Head, Rule) ),
           ( strip_module(Rule, _, Clause), portray_clause(Clause) )).

print_declarations(Module, Name, Arity) :-
    functor(Head, Name, Arity),
    ( current_predicate(system:Name/Arity) -> portray_clause((:- redefine_system_predicate(Head))) ; true ),
    portray_clause((:- dynamic(Name/Arity))),
    forall(( table_spec(Module, Spec), is_spec_of(Spec, Name, Arity) ), portray_clause((:- table(Spec)))).

is_spec_of(Name/Arity, Name, Arity) :- !.
is_spec_of(Name//GrammarArity, Name, Arity) :- !, Arity =:= GrammarArity + 2.
is_spec_of(Spec, Name, Arity) :- functor(Spec, Name, Arity).

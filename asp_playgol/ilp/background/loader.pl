% Loads a background from text. Prolog's own loader runs some goals unchecked, even with sandboxed(true): those of
% `:- if`, for example. Here a directive runs only if it is a plain declaration or library(sandbox) proves it safe.
%
% background_predicate(Module, Name, Arity): the background defines this predicate.
% load_problem([Kind, File, Line, Cause]): a statement had a syntax error (Kind = syntax) or was left out (skipped).
% table_spec(Module, Spec): the argument of a `:- table` directive, which Prolog does not report with its modes.
:- module(loader, [load_background/2, background_predicate/3, load_problem/1, describe_error/2, table_spec/2]).
:- use_module(library(sandbox)).
:- dynamic source_text/2, file_module/2, background_predicate/3, exported/2, initialization_goal/2, load_problem/1,
           table_spec/2.

%!  load_background(+Files, -Module)
%   Loads the first of Files, a list of Path-Text pairs, into Module. That file may load the others.
load_background(Files, Module) :-
    forall(member(Path-Text, Files), (resolve_path(Path, /, File), assertz(source_text(File, Text)))),
    once(source_text(RootFile, _)),
    create_module(user, RootModule),
    load_file(RootFile, RootModule),
    forall(retract(initialization_goal(Location, Goal)), try_goal(Location, call_sandboxed(Goal))),
    file_module(RootFile, Module).

% File is the key of source_text/2 for Path, relative to Directory. No file is opened.
resolve_path(Path, Directory, File) :-
    directory_file_path(Directory, Path, JoinedPath),
    absolute_file_name(JoinedPath, File).

% The prefix keeps Module apart from library modules. It inherits the libraries, so its definitions override theirs.
create_module(Name, Module) :-
    atom_concat(background_, Name, Module),
    set_module(Module:base(background)).

% Loads File once, into Importer unless it declares a module, and imports its exports into Importer.
load_file(File, Importer) :-
    (   file_module(File, _)
    ->  true
    ;   assertz(file_module(File, Importer)),
        source_text(File, Text),
        open_string(Text, Stream),
        ( peek_string(Stream, 2, "#!") -> skip(Stream, 0'\n) ; true ),
        load_terms(Stream, File, [])
    ),
    file_module(File, Module),
    forall(( Module \== Importer, exported(Module, Export) ), import_item(Export, Module, Importer)).

import_item(op(Priority, Type, Name), _, Importer) :- !, apply_declaration(op(Priority, Type, Name), Importer).
import_item(Indicator, Module, Importer) :-
    parse_indicator(Indicator, Name, Arity),
    (   background_predicate(Module, Name, Arity)
    ->  Module:export(Name/Arity), Importer:import(Module:Name/Arity)
    ;   true
    ).

% Conditionals is a stack with the state of each open `:- if`: active, pending until a condition holds, or finished.
load_terms(Stream, File, Conditionals) :-
    file_module(File, Module),
    catch(read_term(Stream, Term, [module(Module), term_position(Position)]),
          error(syntax_error(Message), Context),
          true),
    (   nonvar(Message)
    ->  (   is_skipping(Conditionals)
        ->  true
        ;   arg(2, Context, Line), assertz(load_problem([syntax, File, Line, Message]))
        ),
        load_terms(Stream, File, Conditionals)
    ;   Term == end_of_file
    ->  true
    ;   stream_position_data(line_count, Position, Line),
        (   nonvar(Term), Term = (:- Directive), nonvar(Directive),
            update_conditionals(Directive, File:Line, Module, Conditionals, NewConditionals)
        ->  true
        ;   NewConditionals = Conditionals,
            ( is_skipping(Conditionals) -> true ; try_goal(File:Line, add_term(Term, File:Line, Module)) )
        ),
        load_terms(Stream, File, NewConditionals)
    ).

is_skipping([State|_]) :- State \== active.

% Fails unless the directive is one of conditional compilation.
update_conditionals(if(_), _, _, Outer, [finished|Outer]) :- is_skipping(Outer), !.
update_conditionals(if(Goal), Location, Module, Outer, [State|Outer]) :-
    evaluate_condition(Location, Module:Goal, State).
update_conditionals(elif(Goal), Location, Module, [OldState|Outer], [State|Outer]) :-
    ( OldState == pending -> evaluate_condition(Location, Module:Goal, State) ; State = finished ).
update_conditionals(else, _, _, [OldState|Outer], [State|Outer]) :-
    ( OldState == pending -> State = active ; State = finished ).
update_conditionals(endif, _, _, [_|Outer], Outer).

evaluate_condition(Location, Goal, State) :-
    ( catch(call_sandboxed(Goal), Error, (record_problem(Location, Error), fail)) -> State = active ; State = pending ).

% Always succeeds. If Goal fails or raises an error, that is recorded as a problem at Location.
try_goal(Location, Goal) :-
    ( catch(Goal, Error, record_problem(Location, Error)) -> true ; record_problem(Location, 'it failed') ).

record_problem(File:Line, Error) :-
    describe_error(Error, Cause),
    assertz(load_problem([skipped, File, Line, Cause])).

call_sandboxed(Goal) :- safe_goal(Goal), call(Goal).

add_term(Term, _, _) :- var(Term), !, instantiation_error(Term).
add_term((:- Directive), Location, Module) :- !,
    must_be(callable, Directive),
    run_directive(Directive, Location, Module).
add_term((?- Directive), Location, Module) :- !, add_term((:- Directive), Location, Module).
add_term((Head --> Body), Location, Module) :- !,
    dcg_translate_rule((Head --> Body), Clause),
    add_term(Clause, Location, Module).
add_term(Clause, _, Module) :-
    ( ( Clause = (Head :- _) ; Clause = (Head, _ => _) ; Clause = (Head => _) ) -> true ; Head = Clause ),
    must_be(callable, Head),
    functor(Head, Name, Arity),
    define_predicate(Module, Name, Arity),
    assertz(Module:Clause).

define_predicate(Module, Name, Arity) :- background_predicate(Module, Name, Arity), !.
define_predicate(_, Name, Arity) :-
    memberchk(Name, [:, term_expansion, goal_expansion]),  % another module, or a hook that would run unchecked
    permission_error(define, sandboxed, Name/Arity).
define_predicate(Module, Name, Arity) :-
    functor(Head, Name, Arity),
    (   current_predicate(system:Name/Arity), predicate_property(system:Head, iso)
    ->  permission_error(define, static_procedure, Name/Arity)
    ;   Module:redefine_system_predicate(Head),
        dynamic(Module:Name/Arity),
        assertz(background_predicate(Module, Name, Arity))
    ).

run_directive(module(Name, Exports), File:_, _) :- !,
    create_module(Name, Module),
    retract(file_module(File, _)),
    assertz(file_module(File, Module)),
    forall(member(Export, Exports), (assertz(exported(Module, Export)), ignore(apply_declaration(Export, Module)))).
run_directive(Directive, Location, Module) :-
    (   is_list(Directive)
    ->  Argument = Directive
    ;   Directive =.. [Name, Argument|_],
        memberchk(Name, [include, consult, ensure_loaded, use_module])
    ), !,
    must_be(ground, Argument),
    flatten([Argument], FileSpecs),
    forall(member(FileSpec, FileSpecs), load_file_spec(FileSpec, Location, Module)).
run_directive(Directive, Location, Module) :-
    ( Directive = initialization(Goal) ; Directive = initialization(Goal, _) ), !,
    assertz(initialization_goal(Location, Module:Goal)).
run_directive(Directive, _, Module) :- apply_declaration(Directive, Module), !.
run_directive(Goal, _, Module) :- call_sandboxed(Module:Goal).

% Loads a library that has no access to files, processes or the network, or one of the files of load_background/2.
load_file_spec(library(Name), _, _) :- !,
    (   memberchk(Name, [aggregate, apply, assoc, clpb, clpfd, clpq, clpr, clp/clpfd, dcg/basics, dcg/high_order, dif,
                         error, gensym, heaps, lists, occurs, option, ordsets, pairs, random, rbtrees,
                         solution_sequences, sort, tabling, terms, ugraphs, when, yall])
    ->  use_module(background:library(Name))
    ;   permission_error(load, library, Name)
    ).
load_file_spec(FileSpec, IncludingFile:_, Module) :-
    format(atom(Path), "~w", [FileSpec]),
    file_directory_name(IncludingFile, Directory),
    resolve_path(Path, Directory, ResolvedPath),
    (   ( File = ResolvedPath ; file_name_extension(ResolvedPath, pl, File) ), source_text(File, _)
    ->  load_file(File, Module)
    ;   permission_error(load, file, Path)
    ).

% Fails unless the directive is a declaration.
apply_declaration(op(Priority, Type, Names), Module) :-
    flatten([Names], NameList),
    forall(member(Name, NameList), (must_be(atom, Name), op(Priority, Type, Module:Name))).
apply_declaration(set_prolog_flag(Flag, Value), Module) :-
    must_be(oneof([double_quotes, back_quotes, occurs_check, prefer_rationals, optimise, verbose, encoding]), Flag),
    (   memberchk(Flag, [double_quotes, back_quotes, occurs_check, prefer_rationals])
    ->  set_prolog_flag(Module:Flag, Value)
    ;   true
    ).
apply_declaration(dynamic(Specs), Module) :-
    forall(spec_member(Spec, Specs), (parse_indicator(Spec, Name, Arity), define_predicate(Module, Name, Arity))).
apply_declaration(table(Specs), Module) :-
    forall(spec_member(Spec, Specs), declare_table(Spec, Module)).
apply_declaration(Directive, _) :-
    functor(Directive, Name, 1),
    memberchk(Name, [discontiguous, multifile, meta_predicate, style_check, encoding]).

declare_table(Spec, Module) :-
    (   parse_indicator(Spec, Name, Arity)
    ->  true
    ;   Spec =.. [Name|Modes],
        length(Modes, Arity),
        forall(( member(Mode, Modes), nonvar(Mode) ), must_be(oneof([index, first, last, min, max, sum, +, -]), Mode))
    ),
    define_predicate(Module, Name, Arity),
    table(Module:Spec),
    assertz(table_spec(Module, Spec)).

% Spec is an element of Specs, the argument of a declaration, which may nest conjunctions, lists and `as` terms.
spec_member(Spec, Specs) :-
    must_be(nonvar, Specs),
    (   Specs = (Left, Right) -> ( spec_member(Spec, Left) ; spec_member(Spec, Right) )
    ;   Specs = (Inner as _) -> spec_member(Spec, Inner)
    ;   is_list(Specs) -> member(Element, Specs), spec_member(Spec, Element)
    ;   Spec = Specs
    ).

parse_indicator(Name/Arity, Name, Arity) :- must_be(atom, Name).
parse_indicator(Name//GrammarArity, Name, Arity) :- must_be(atom, Name), Arity is GrammarArity + 2.

%!  describe_error(+Error, -Cause)
%   Cause is a short description of the exception term Error, as an atom.
describe_error(error(permission_error(_, static_procedure, Culprit), _), Cause) :- !,
    format_cause("~w is built in, and cannot be redefined", Culprit, Cause).
describe_error(error(permission_error(_, _, Culprit), _), Cause) :- !,
    format_cause("a background may not use ~w", Culprit, Cause).
describe_error(error(existence_error(procedure, Culprit), _), Cause) :- !,
    format_cause("~w is not defined", Culprit, Cause).
describe_error(error(instantiation_error, _), 'it calls a goal that is not known until it runs') :- !.
describe_error(error(Formal, _), Cause) :- !, describe_error(Formal, Cause).
describe_error(Error, Cause) :- format(atom(Cause), "~W", [Error, [max_depth(6)]]).

% Fills Template with Culprit, without its module and, if it is a goal, as Name/Arity.
format_cause(Template, Culprit, Cause) :-
    strip_module(Culprit, _, Term),
    ( compound(Term), Term \= _/_ -> functor(Term, Name, Arity), Description = Name/Arity ; Description = Term ),
    format(atom(Cause), Template, [Description]).

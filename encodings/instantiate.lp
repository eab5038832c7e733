% Express a skeleton as a minimum number of metarule instances. Each clause covers a span: consecutive literals of one
% body of the skeleton. A literal of the clause is either one literal of that span, or a call to an invented
% predicate whose clause covers a shorter span.
%
% Input:  body(B,P), length(B,N), hole(B,I,H), invokes(B,I,P), test(H)
%                                 a skeleton, as in skeleton.lp
%         metarule(M,2), literal(M,I,Arity), recursive(M,I), shared(M,I,J), fixed(M,I,Q), recursion
%                                 the metarules, as in hypothesis.lp
%         clauses(_,Max)          the maximum number of clauses
%         any_nesting             any dyadic literal may call an invented predicate, not only the last one
%         fill(H,Q)               from sketch.lp, if the holes are assigned in the same program
% Output: span_metarule(Span,M)   the clause for Span is an instance of M
%         direct(Span,I,B,X)      its literal I is literal X of body B
%         nested(Span,I,Inner)    its literal I calls the predicate for the shorter span Inner
#defined recursive/2. #defined shared/3. #defined fixed/3. #defined recursion/0. #defined any_nesting/0.
#defined fill/2. #defined invokes/3. #defined test/1.

size(M,Size) :- metarule(M,2), Size = #count { I : literal(M,I,_) }.
nestable(M,I) :- literal(M,I,2), any_nesting.
nestable(M,I) :- literal(M,I,2), J <= I : literal(M,J,2).

% The span (B,From,To) consists of the literals From+1..To of body B.
span((B,0,N)) :- length(B,N).
{ span_metarule((B,From,To),M) : size(M,Size), Size <= To-From, can_end(M,B,To) } = 1 :- span((B,From,To)).
can_end(M,B,1..N) :- size(M,Size), literal(M,Size,2), length(B,N).
can_end(M,B,X)    :- size(M,Size), literal(M,Size,Arity), arity(B,X,Arity).
:- clauses(_,Max), #count { Span : span(Span) } > Max.

% boundary(Span,M,I,Y): literal I of the clause ends at literal Y of the body.
% covers(Span,M,I,X,Y): literal I of the clause covers the literals X+1..Y of the body.
boundary((B,From,To),M,0,From) :- span_metarule((B,From,To),M).
may_end((B,From,To),M,I,X,Y) :- boundary((B,From,To),M,I-1,X), size(M,Size), I < Size, Y = X+1..To-Size+I.
may_end((B,From,To),M,I,X,To) :- boundary((B,From,To),M,I-1,X), size(M,I).
may_cover(Span,M,I,X,X+1) :- may_end(Span,M,I,X,X+1).
may_cover(Span,M,I,X,Y) :- may_end(Span,M,I,X,Y), nestable(M,I).
{ boundary(Span,M,I,Y) } :- may_cover(Span,M,I,_,Y).
:- span_metarule(Span,M), literal(M,I,_), #count { Y : boundary(Span,M,I,Y) } != 1.
covers(Span,M,I,X,Y) :- may_cover(Span,M,I,X,Y), boundary(Span,M,I,Y).

arity(B,X,1) :- hole(B,X,H), test(H).
arity(B,X,2) :- hole(B,X,H), not test(H).
arity(B,X,2) :- invokes(B,X,_).
direct((B,From,To),I,B,Y) :- covers((B,From,To),M,I,Y-1,Y), literal(M,I,Arity), arity(B,Y,Arity).
subspan((B,From,To),M,I,(B,X,Y)) :- covers((B,From,To),M,I,X,Y), X+1 < Y, Y-X < To-From.
subspan((B,From,To),M,I,(B,Y-1,Y)) :- covers((B,From,To),M,I,Y-1,Y), 1 < To-From, literal(M,I,2), arity(B,Y,1).
:- span_metarule(Span,M), literal(M,I,_), not direct(Span,I,_,_), not subspan(Span,M,I,_).

% Literals with the same predicate variable cover equal sequences, and call the same predicate.
repeated(M,J) :- shared(M,_,J).
nested(Span,I,Inner) :- subspan(Span,M,I,Inner), not repeated(M,I).
nested(Span,J,Inner) :- nested(Span,I,Inner), span_metarule(Span,M), shared(M,I,J).
span(Inner) :- nested(_,_,Inner).
:- shared(M,I,J), covers(Span,M,I,X,Y), covers(Span,M,J,V,W), Y-X != W-V.
equal(B,Z,Z+V-X) :- shared(M,I,J), covers((B,From,To),M,I,X,Y), covers((B,From,To),M,J,V,_), Z = X+1..Y.
:- equal(B,X,Y), hole(B,X,H), hole(B,Y,G), fill(H,Q), not fill(G,Q).
:- equal(B,X,Y), invokes(B,X,P), not invokes(B,Y,P).
:- equal(B,X,Y), invokes(B,Y,P), not invokes(B,X,P).

% A literal with a fixed predicate covers one hole, which is assigned that predicate.
:- span_metarule(Span,M), fixed(M,I,_), not direct(Span,I,_,_).
:- span_metarule(Span,M), fixed(M,I,_), direct(Span,I,B,X), invokes(B,X,_).
:- span_metarule(Span,M), fixed(M,I,Q), direct(Span,I,B,X), hole(B,X,H), fill(H,Other), Other != Q.

% A clause calls its own predicate exactly in the recursive literals of its metarule.
% A cycle through an invented predicate requires that some metarule is recursive.
calls_itself((B,0,To),I) :- direct((B,0,To),I,B,X), length(B,To), body(B,P), invokes(B,X,P).
:- span_metarule(Span,M), recursive(M,I), not calls_itself(Span,I).
:- span_metarule(Span,M), calls_itself(Span,I), not recursive(M,I).
:- body(B,P), invokes(B,_,P), not recursion.

#minimize { 1@1,Span : span(Span) }.

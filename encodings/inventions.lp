% Play for relations: enumerates the definitions that the metarules ident, chain, tailrec and has can form from the
% known predicates. Each answer set is one definition.
%
% Input:  dyadic(P), monadic(P)
%         overlaps(P,I,Q,J)    argument I of P and argument J of Q have a constant in common
%         recent(P)            P was not available in the previous round
% Output: union(P,Q)           ident twice: the union of P and Q
%         closure(P)           ident and tailrec: the transitive closure of P
%         chain(P,Q)           the composition of P and Q
%         has(P,Q)             holds of A if P(A,B) and Q(B) hold for some B
#defined dyadic/1. #defined monadic/1. #defined overlaps/4. #defined recent/1.

new_pair(P,Q) :- overlaps(P,_,Q,_), recent(P).
new_pair(P,Q) :- overlaps(P,_,Q,_), recent(Q).

{ union(P,Q) : dyadic(P), dyadic(Q), P < Q, overlaps(P,I,Q,I), new_pair(P,Q)
; closure(P) : dyadic(P), overlaps(P,2,P,1), recent(P)
; chain(P,Q) : dyadic(P), dyadic(Q), overlaps(P,2,Q,1), new_pair(P,Q)
; has(P,Q) : dyadic(P), monadic(Q), overlaps(P,2,Q,1), new_pair(P,Q)
} = 1.

#show union/2. #show closure/1. #show chain/2. #show has/2.

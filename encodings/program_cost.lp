% Among the programs with the fewest clauses, prefer the one with the shortest description.
%
% Input:  slot(C,I,Q) from hypothesis.lp, and outlier(E) from examples.lp
%         cost(Q,Cost)         the code length of background predicate Q, in cost units
%         outlier_cost(Cost)   the code length of an example that the program does not fit
% Output: none
#defined cost/2.

#minimize { Cost@-1,C,I : slot(C,I,Q), cost(Q,Cost) ; Cost@-1,E : outlier(E), outlier_cost(Cost) }.

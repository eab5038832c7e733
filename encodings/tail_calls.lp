% Restrict hypothesis.lp to programs that call a learned predicate only in the last literal of a clause. These are
% the flowcharts: loops and branches, without subroutines.
%
% Input:  needs(C,I,Arity), calls(C,I,P) from hypothesis.lp
% Output: none

:- calls(C,I,_), needs(C,I+1,_).

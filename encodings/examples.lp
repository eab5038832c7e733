% Require the program to be consistent with all but K examples. Another encoding executes it on the examples.
%
% Input:  positive(E), negative(E)
%         holds(E)          the program derives the output of example E
%         wrong_output(E)   the program derives another output from the input of E
%         noise(K)          the maximum number of outliers
% Output: outlier(E)        the program is inconsistent with E
#defined positive/1. #defined negative/1. #defined wrong_output/1.

outlier(E) :- positive(E), not holds(E).
outlier(E) :- positive(E), wrong_output(E).
outlier(E) :- negative(E), holds(E).
:- noise(K), #count { E : outlier(E) } > K.

% Add the cost of each outlier to the objective, at the priority of the program's cost in sketch.lp.
%
% Input:  outlier(E) from examples.lp
%         outlier_cost(Cost)
% Output: none

#minimize { Cost@2,outlier,E : outlier(E), outlier_cost(Cost) }.

% Chooses the guards of all clauses of a recursive program together. The input is the derivation graph that results
% from unfolding the examples through the clauses. The optimum minimizes the cost of positive examples without a
% derivation, negative examples with one, and guards.
%
% Input:  guard(T,Cost)              candidate guard T, a number below 31
%         step(Goal,Premise,Bits)    a ground instance of a clause, which passes exactly the guards in Bits. These
%                                    include all guards of other clauses. A base clause has the premise 0
%         positive(Goal,Weight), negative(Goal,Weight)    an example, and the cost of misclassifying it
% Output: chosen(T)
#defined guard/2. #defined step/3. #defined positive/2. #defined negative/2.

{ chosen(T) : guard(T,_) }.

passes(Bits) :- step(_,_,Bits), not chosen(T) : guard(T,_), Bits & 2**T = 0.
proved(0).
proved(Goal) :- step(Goal,Premise,Bits), passes(Bits), proved(Premise).

#minimize { Weight,false_negative,Goal : positive(Goal,Weight), not proved(Goal) }.
#minimize { Weight,false_positive,Goal : negative(Goal,Weight), proved(Goal) }.
#minimize { Cost,guard,T : chosen(T), guard(T,Cost) }.

#show chosen/1.

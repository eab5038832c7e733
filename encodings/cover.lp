% Chooses a program: a subset of the candidate clauses, by weighted set cover. Examples that are covered by the
% same candidates form one group.
%
% Input:  candidate(K,Cost)
%         generality(K,N)      candidate K covers N random instances
%         variable_count(K,N)
%         required(K)          K is in every program
%         initial(K)           the search starts with K chosen
%         covers(K,G)          K covers the examples of group G
%         positives(G,N,Cost), negatives(G,N,Cost)    G has N examples of that label, which have this cost as errors
%         max_clauses(N)
%         noise(N)             at most N examples may be misclassified. Without this fact, any number may
% Output: chosen(K)
#defined required/1. #defined initial/1. #defined covers/2. #defined positives/3. #defined negatives/3.
#defined noise/1. #defined candidate/2. #defined generality/2. #defined variable_count/2.

{ chosen(K) : candidate(K,_) } N :- max_clauses(N).
:- required(K), not chosen(K).

covered(G) :- chosen(K), covers(K,G).
error(G,false_negative,N,Cost) :- positives(G,N,Cost), not covered(G).
error(G,false_positive,N,Cost) :- negatives(G,N,Cost), covered(G).
exceeds_noise :- noise(Max), #sum { N,G,Kind : error(G,Kind,N,_) } > Max.

% The criteria, by priority: errors, if they exceed the noise bound, so that the best approximation is still
% reported; the cost of clauses and errors, in bits; generality; variables.
#minimize { N@2,G,Kind : error(G,Kind,N,_), exceeds_noise }.
#minimize { Cost@1,K : chosen(K), candidate(K,Cost) }.
#minimize { Cost@1,G,Kind : error(G,Kind,_,Cost) }.
#minimize { N@-1,K : chosen(K), generality(K,N) }.
#minimize { N@-2,K : chosen(K), variable_count(K,N) }.

#heuristic chosen(K) : initial(K). [1,true]
#heuristic chosen(K) : candidate(K,_), not initial(K). [1,false]

#show chosen/1.

% A directed graph with a cycle (a, b, c), and a separate path that ends at zero.
:- discontiguous edge/2.

edge(a, b).
edge(b, c).
edge(c, a).
edge(c, d).
edge(d, e).
edge(f, e).
edge(h, g).

edge(N, M) :- between(1, 8, N), M is N - 1.
zero(0).

colour(a, red).
colour(b, green).
colour(c, blue).
colour(d, red).
colour(e, green).
colour(f, blue).
colour(g, green).

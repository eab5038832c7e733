domain: relations
background: graph.pl
metarules:
  - ident
  - inverse
  - "P(A,B) :- P(A,C), Q(C,B)"   # left recursion
  - same
  - has
  - "P(A) :- Q(A,#X)"            # the constant X is learned
build: {max_clauses: 5}
tasks:
  - name: reachable
    train: [[a, b], [a, a], [b, e], [8, 2]]
    negative: [[d, a], [a, f], [2, 8]]
    query: [[c, b], [e, f]]
  - name: linked
    train: [[a, b], [b, a], [e, f], [d, e]]
    negative: [[a, d], [d, f], [a, a]]
  - name: even
    train: [[0], [2], [6], [8]]
    negative: [[1], [3], [5], [7]]
    query: [[4]]
  - name: before_green
    train: [[a], [d], [f], [h]]
    negative: [[b], [c], [e], [3]]

# Each task is learned independently, so grandparent invents a parent predicate. With --dependent it calls the first task.
domain: relations
background: family.lp
metarules: [ident, chain, tailrec, precon]
build: {max_clauses: 5}
tasks:
  - name: parent
    train: [[ada, ben], [abe, bea], [bibi, cy], [colm, dan]]
    negative: [[ben, ada], [ada, cal], [ben, bea]]
  - name: grandparent
    train: [[ada, cal], [ada, cleo], [abe, cora], [abe, cy], [bram, dan], [bibi, dora]]
    negative: [[ada, ben], [abe, bea], [ada, dan], [cal, ada]]
    test: [[alma, cal], [axel, cy]]
    query: [[bea, dan], [bea, dora]]
  - name: ancestor
    train: [[ada, ben], [abe, bea], [abe, cy], [ada, dan], [axel, dora], [alma, dora], [abe, dan]]
    negative: [[ben, ada], [ben, dan], [cal, cora]]
    query: [[ada, dora], [colm, dora]]

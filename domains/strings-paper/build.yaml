# Tasks for the Playgol paper's four steps: no constants, and no moving back.
domain: strings-paper
play: {tasks: 200}
tasks:
  - name: last_letter
    train: [[dog, g], [sheep, p], [ox, x], [giraffe, e]]
    test: [[chicken, n]]
  - name: capitalise
    train: [[ann, Ann], [viktor, Viktor], [jo, Jo]]
    test: [[priya, Priya]]
  - name: initials
    train: [[Ann Lee, AL], [Quentin Novak, QN], [Rosa Ng, RN]]
    test: [[Farid Haddad, FH]]
  - name: first_number
    train: [[room 12 west, 12], [platform 9 north, 9], [gate 304 east, 304]]
    test: [[pier 5150 south, 5150]]

# The domain is given as a file, as your own would be. `domain: lego` names the shipped copy.
domain: lego.py
options: {size: 4}
play: {tasks: 100}
build: {max_clauses: 6}
tasks:
  - name: stairs
    train: [[{cursor: 1, heights: [0, 0, 0, 0]}, {heights: [1, 2, 3, 4]}]]
  - name: gate
    train: [[{cursor: 1, heights: [0, 0, 0, 0]}, {cursor: 1, heights: [3, 0, 0, 3]}]]
  - name: add_a_layer
    train:
      - [{cursor: 1, heights: [0, 0, 0, 0]}, {heights: [1, 1, 1, 1]}]
      - [{cursor: 3, heights: [2, 0, 1, 0]}, {heights: [2, 0, 2, 1]}]
    test: [[{cursor: 2, heights: [0, 3, 0, 1]}, {heights: [0, 4, 1, 2]}]]

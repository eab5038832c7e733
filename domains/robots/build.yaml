# Move the robot and the ball to their goal cells, in at most five clauses. Compare with --play 0.
domain: robots
options: {size: 6}
play: {tasks: 300}
build: {max_clauses: 5}
tasks:
  - name: cross_the_room
    train: [[{robot: [1, 1], ball: [3, 3], holding: false}, {robot: [6, 6], ball: [3, 3], holding: false}]]
  - name: fetch
    train: [[{robot: [1, 1], ball: [5, 4], holding: false}, {robot: [1, 1], ball: [1, 1], holding: true}]]
  - name: deliver
    train: [[{robot: [2, 6], ball: [5, 1], holding: false}, {robot: [6, 5], ball: [1, 3], holding: false}]]
  - name: put_down_and_leave
    train: [[{robot: [4, 4], ball: [4, 4], holding: true}, {robot: [1, 2], ball: [6, 4], holding: false}]]

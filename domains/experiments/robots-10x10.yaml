# Curious play on a grid of 102 million tasks, with the paper's limit of 5 clauses.
build: builds/robots.yaml
set: {options.size: 10, play.sampler: curious, play.max_clauses: 6, play.keep: 1000}
grid:
  play.tasks: [0, 500, 1000, 2000]
trials: 3
plot: {title: "Robots 10x10, curious play, 5 clauses"}

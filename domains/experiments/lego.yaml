# Does it matter how play chooses its tasks?
build: builds/lego.yaml
grid:
  play.tasks: [0, 500, 1000, 2000]
  play.sampler: [curious, uniform]
trials: 3
plot: {title: "Lego 6 wide, 6 clauses"}

# The default settings, with the paper's primitives and with ours. Give your tasks with --tasks PATH.
build: builds/strings-defaults.yaml
grid:
  domain: [strings-paper, strings]
trials: 3
plot: {title: "Strings, default settings"}

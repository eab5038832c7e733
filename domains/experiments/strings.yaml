# The Playgol paper's string experiment. Give your tasks with --tasks PATH.
build: builds/strings.yaml
grid:
  play.tasks: [0, 200, 400, 600, 800, 1000, 1200, 1400, 1600, 1800, 2000]
  play.reuse_invented: [true, false]  # false is the paper's nopi
trials: 3
plot:
  title: Strings, the paper's protocol
  compare:  # means of ten trials, from the result files of andrewcropper/ijcai19-playgol
    Playgol, published:
      {0: 0.254, 200: 0.339, 400: 0.372, 600: 0.374, 800: 0.378, 1000: 0.354,
       1200: 0.364, 1400: 0.385, 1600: 0.374, 1800: 0.379, 2000: 0.368}
    Playgol nopi, published:
      {0: 0.254, 200: 0.321, 400: 0.319, 600: 0.337, 800: 0.324, 1000: 0.304,
       1200: 0.312, 1400: 0.333, 1600: 0.335, 1800: 0.347, 2000: 0.334}

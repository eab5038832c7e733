# The Playgol paper's robot experiment on a 6x6 grid.
build: builds/robots.yaml
set: {options.size: 6}
grid:
  play.tasks: [0, 200, 400, 600, 800, 1000, 1200, 1400, 1600, 1800, 2000]
  play.reuse_invented: [true, false]  # false is the paper's nopi
trials: 10
plot:
  title: Robots 6x6, 5 clauses
  compare:  # means of ten trials, from the result files of andrewcropper/ijcai19-playgol
    Playgol, published:
      {0: 0.071, 200: 0.148, 400: 0.247, 600: 0.382, 800: 0.507, 1000: 0.576,
       1200: 0.722, 1400: 0.741, 1600: 0.818, 1800: 0.898, 2000: 0.940}
    Playgol nopi, published:
      {0: 0.071, 200: 0.120, 400: 0.145, 600: 0.204, 800: 0.307, 1000: 0.336,
       1200: 0.426, 1400: 0.410, 1600: 0.502, 1800: 0.607, 2000: 0.599}

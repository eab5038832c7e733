# The Playgol paper's robot experiment on a 5x5 grid.
build: builds/robots.yaml
set: {options.size: 5}
grid:
  play.tasks: [0, 200, 400, 600, 800, 1000, 1200, 1400, 1600, 1800, 2000]
  play.reuse_invented: [true, false]  # false is the paper's nopi
trials: 10
plot:
  title: Robots 5x5, 5 clauses
  compare:  # means of ten trials, from the result files of andrewcropper/ijcai19-playgol
    Playgol, published:
      {0: 0.119, 200: 0.359, 400: 0.607, 600: 0.780, 800: 0.914, 1000: 0.976,
       1200: 0.986, 1400: 0.997, 1600: 0.998, 1800: 0.997, 2000: 0.998}
    Playgol nopi, published:
      {0: 0.119, 200: 0.278, 400: 0.376, 600: 0.573, 800: 0.762, 1000: 0.806,
       1200: 0.887, 1400: 0.905, 1600: 0.973, 1800: 0.985, 2000: 0.991}

# The protocol of the Playgol paper (Cropper, IJCAI 2019) for robots.
domain: robots
options: {size: 6}
play: {tasks: 2000, sampler: uniform, max_clauses: 3, keep: 100000, timeout: 3600}
build: {max_clauses: 5, timeout: 60, complete: false}
tasks: {generate: 1000}

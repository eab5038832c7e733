# The protocol of the Playgol paper (Cropper, IJCAI 2019) for strings.
domain: strings-paper
play: {tasks: 2000, sampler: uniform, max_clauses: 4, keep: 100000, timeout: 3600}
build: {max_clauses: 5, timeout: 60}
tasks: {file: sample-probs.txt, split: 0.5}

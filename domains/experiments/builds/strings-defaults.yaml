domain: strings
play: {timeout: 3600}
tasks: {file: sample-probs.txt, split: 0.5}

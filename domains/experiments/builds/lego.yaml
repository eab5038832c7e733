# Lego with the clause limit of Forgetgol (Cropper, AAAI 2020).
domain: lego
options: {size: 6}
play: {timeout: 3600}
build: {max_clauses: 6, complete: false}
tasks: {generate: 1000}

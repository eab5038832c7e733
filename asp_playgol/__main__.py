from asp_playgol.cli import main

main()

from textloc.cli import main

main()

from finspacy.cli import main

main()

from tutorloop.cli import main

main()

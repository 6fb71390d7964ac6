from idcurate.cli import main

main()

from tagshelf.cli import main

main(prog_name="tagshelf")

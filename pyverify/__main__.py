from pyverify.cli import main

main(prog_name="pyverify")

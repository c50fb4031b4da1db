"""Times the package against the program. Build both optimised."""

import argparse

import heartbeat
import simulation

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("program", help="the path of the yarn-fair that cargo built")
program = parser.parse_args().program
heartbeat.main(program)
simulation.main(program)

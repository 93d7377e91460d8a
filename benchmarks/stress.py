"""Tries to lose confirmed work, on real desks in real terminals. Exits non-zero if it can.

python -m benchmarks.stress                 everything: about 15 minutes
python -m benchmarks.stress --short kills   the tests' short form, of one trial

As root, the two desks run under two uids, and the trials that need a mount, sshd or a login that
obeys permissions run too. The articles are made up here, and the only server is its own sshd.
"""

import argparse
import sys

from tests.stress.team import Unavailable, shared_team
from tests.stress.trials import TRIALS

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=list(TRIALS), help=", ".join(TRIALS))
    parser.add_argument("--short", action="store_true")
    arguments = parser.parse_args()
    failed = False
    for name in arguments.trials:
        try:
            with shared_team() as team:
                print(f"{name}: {TRIALS[name](team, arguments.short)}", flush=True)
        except Unavailable as reason:
            print(f"{name}: not run: {reason}")
        except (AssertionError, TimeoutError) as failure:
            print(f"{name}: FAILED: {failure}")
            failed = True
    sys.exit(failed)

"""Each trial takes a team and whether to be short, asserts, and says what it measured."""

from benchmarks.stress.drops import dropped_ssh
from benchmarks.stress.keyboard import hostile_text, runaway_keys
from benchmarks.stress.kills import kills
from benchmarks.stress.outages import full_disk, held_lock, read_only_folder
from benchmarks.stress.sharing import two_desks

TRIALS = {
    trial.__name__: trial
    for trial in (
        two_desks,
        kills,
        dropped_ssh,
        held_lock,
        full_disk,
        read_only_folder,
        runaway_keys,
        hostile_text,
    )
}

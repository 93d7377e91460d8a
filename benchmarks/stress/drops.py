"""The SSH connection is cut under a desk, through an sshd of our own on loopback."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.stress.team import Unavailable
from benchmarks.terminal import NIGHTDESK, Terminal

LIMIT_SECONDS = 2


def dropped_ssh(team, short):
    team.add_night(1)
    pid_file = team.root / "desk.pid"
    desk = f"echo $$ > {pid_file}; exec {NIGHTDESK} --db {team.database} --coder ana"
    seconds = []
    with sshd(team.root) as ssh:
        typed = ""
        # In a session of its own the desk has no controlling terminal, and so gets no SIGHUP.
        for prefix, keys in (("exec", "#12"), ("exec setsid --wait", "34"), ("exec", None)):
            with Terminal([*ssh, f"{prefix} sh -c {shlex.quote(desk)}"]) as terminal:
                terminal.wait_for(f"› {typed}" if typed else "nothing here")
                if keys:
                    typed += keys.lstrip("#")
                    terminal.send(keys)
                    terminal.wait_for(f"› {typed}")
                pid = int(pid_file.read_text())
            seconds.append(seconds_until_gone(pid))
    assert short or max(seconds) <= LIMIT_SECONDS, f"the desk lived on for {max(seconds):.1f} s"
    return (
        f"the desk ended after {seconds[0]:.2f} s with SIGHUP and {seconds[1]:.2f} s without; "
        "the draft came back both times"
    )


def seconds_until_gone(pid):
    started = time.monotonic()
    while True:
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                break
        except OSError:
            break
        if time.monotonic() - started > 20:
            os.kill(pid, 9)
            raise AssertionError("the desk outlived its connection")
        time.sleep(0.01)
    return time.monotonic() - started


@contextmanager
def sshd(folder):
    """Gives the ssh command that logs in to it, with a key made for the occasion."""
    program = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")
    if not (program and shutil.which("ssh")):
        raise Unavailable("it needs OpenSSH's server and client")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    for name in ("host", "login"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "login.pub",
        "PasswordAuthentication": "no",
        "KbdInteractiveAuthentication": "no",
        "StrictModes": "no",
        "PidFile": "none",
    }
    command = [program, "-De", "-f", os.devnull, *(f"-o{k}={v}" for k, v in settings.items())]
    (folder / "hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            if "listening" not in (said := server.stderr.readline()):
                raise Unavailable(f"sshd said: {said.strip()}")
            options = [
                "-F",
                os.devnull,
                f"-oUserKnownHostsFile={folder / 'hosts'}",
                "-oBatchMode=yes",
            ]
            yield [
                "ssh",
                "-tt",
                *options,
                "-i",
                folder / "login",
                f"-p{port}",
                f"{getpass.getuser()}@127.0.0.1",
            ]
        finally:
            server.terminate()

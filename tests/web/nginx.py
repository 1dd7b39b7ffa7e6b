"""A TLS proxy on loopback. `scripts/program nginx` finds or installs it."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "sharing.md"
CERTIFICATE = (
    "openssl req -x509 -nodes -newkey rsa:2048 -days 2 -subj /CN=table.test"
    " -addext subjectAltName=DNS:table.test -keyout privkey.pem -out fullchain.pem"
)
SCRATCH = " ".join(
    f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def nginx(folder, port, upstream, *, bare=False):
    """It runs the manual's recipe. If `bare`, it is told nothing but where to pass requests."""
    program = os.environ.get("STATWRIGHT_NGINX") or shutil.which("nginx")
    if not program:
        pytest.fail("Run `scripts/program nginx`, and set STATWRIGHT_NGINX to its answer.")
    (recipe,) = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{port}")
    recipe = recipe.replace("http://127.0.0.1:8420", upstream)
    recipe = re.sub(r"/etc/\S+/", "", recipe)
    if bare:
        recipe = re.sub(r"proxy_(?!pass).*", "", recipe)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {SCRATCH}\n{recipe} }}"
    )
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            # It writes this once it is listening.
            while not (folder / "pid").exists():
                assert process.poll() is None, "nginx did not start."
                time.sleep(0.01)
            yield
        finally:
            process.terminate()

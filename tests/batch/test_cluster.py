"""Ray for real: two nodes on loopback, kept from every other host by `private_environment`."""

import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from textloc.batch import Batch
from textloc.batch.local_ray import OBJECT_STORE_BYTES, private_environment
from textloc.methods.net.runtime import SHIPPED_NETWORK

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the 'ray' extra")

# The `ray` command. It joins a head only if it may look up the machine's outward address, so
# that look-up is answered with loopback.
RAY_ON_LOOPBACK = """
from ray._private import ray_constants, services
from ray.scripts.scripts import main
services.node_ip_address_from_perspective = lambda address=None: "127.0.0.1"
ray_constants.ENABLE_RAY_CLUSTER = True
main()
"""


def kill_with_children(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()


@pytest.fixture
def cluster():
    """The address, the environment that reaches it, and the second node's process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Not in tmp_path, which is too long for the name of a socket.
    home, address, nodes = Path(tempfile.mkdtemp()), f"127.0.0.1:{port}", []
    environment = os.environ | private_environment(home)
    # A dead node is noticed in seconds, not half a minute.
    environment |= {"RAY_health_check_period_ms": "500", "RAY_health_check_initial_delay_ms": "0"}
    common = [
        *(sys.executable, "-c", RAY_ON_LOOPBACK, "start", "--block", "--num-cpus=1"),
        *("--node-ip-address=127.0.0.1", f"--object-store-memory={OBJECT_STORE_BYTES}"),
        *("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"),
    ]
    head = ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={home}/ray"]
    try:
        for index, role in enumerate((head, [f"--address={address}"])):
            with (log := home / f"{index}.log").open("w") as file:
                unbuffered = environment | {"PYTHONUNBUFFERED": "1"}
                nodes.append(psutil.Popen(common + role, env=unbuffered, stdout=file, stderr=file))
            while "Ray runtime started" not in log.read_text():
                assert nodes[-1].poll() is None, log.read_text()
                time.sleep(0.1)
        yield address, environment, nodes[1]
    finally:
        for node in nodes:
            kill_with_children(node)
            node.wait()
        shutil.rmtree(home, ignore_errors=True)


def has_worked(node):
    """Whether a detector on this node has loaded its network."""
    with suppress(psutil.Error):
        ours = [p for p in node.children(recursive=True) if "textloc.batch" in str(p.cmdline())]
        return any("onnxruntime" in area.path for p in ours for area in p.memory_maps())
    return False


def test_a_node_killed_part_way_loses_and_doubles_nothing(cluster, album, launch, rows):
    address, environment, second_node = cluster
    photos, output = album(300), Path("ray.jsonl")
    Path(photos[7]).write_text("not a photo")
    shutil.copy(SHIPPED_NETWORK, "mine.onnx")
    options = ("--ray", address, "--model", "mine.onnx")
    # Through standard output, where Ray would also print its warnings about the dead node.
    with output.open("w") as file:
        driver = launch(
            "detect", "photos", *options, env=environment, stdout=file, until=(output, 1)
        )
    while not has_worked(second_node):
        assert driver.poll() is None, "the second node was never used"
        time.sleep(0.02)
    kill_with_children(second_node)
    assert output.read_bytes().count(b"\n") < len(photos)

    messages = driver.communicate(timeout=600)[1]
    assert driver.returncode == 1 and f"{photos[7]}: not an image" in messages, messages
    found = rows(output)
    assert [record["image"] for record in found] == photos
    assert [record["image"] for record in found if "error" in record] == [photos[7]]
    assert found[7::10] == [record for [record] in Batch(photos[7::10], model="mine.onnx")]


def test_a_local_ray_gives_the_same_results_and_stops(album, launch, rows, tmp_path):
    album(4)
    options = ("--ray", "local", "--threads", 1, "--output", f"file://{tmp_path}/out")
    driver = launch("detect", "photos", *options, "--draw", "drawn", stdout=subprocess.PIPE)
    out, messages = driver.communicate(timeout=600)
    assert (driver.returncode, out) == (0, "") and messages.endswith("/out: 4 photos\n")
    assert rows("out/part-0000000.jsonl") == [record for [record] in Batch("photos")]
    assert len(list(Path("drawn").rglob("*.jpg"))) == 4

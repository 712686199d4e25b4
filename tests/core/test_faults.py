"""Every writer under every fault: the file is wholly old or wholly new."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from datetime import datetime, timezone
from pathlib import Path

import pytest

import workbench as wb
from tests.support.configs import MATMUL, entry
from tests.support.paths import ROOT, SAMPLES
from workbench.core.atomic import write_file
from workbench.core.errors import SaveConflict, SaveRefused


def saving(edit):
    return lambda path: edit(wb.load(path)).save


def adding_a_result(path):
    arguments = {"op": "matmul", "tensors": entry(MATMUL)["tensors"], "results": [{"engine_name": "A"}]}
    return lambda: wb.hipdnn.write_results(path, **arguments, now=datetime(2026, 1, 1, tzinfo=timezone.utc))


#: The sample to start from, and a function from its path to the call that writes it.
SAVES = {
    "hipdnn": ("hipdnn/wildcards.json", saving(lambda config: config.set_engine(0, "A"))),
    "rocfft": ("rocfft/gfx90a_after.dat", saving(lambda m: m.remove_root(*m.table().select("arch", "problem").row(0)))),
    "logic": (
        "tensile/logic_after.yaml",
        saving(lambda logic: logic.remove_size(logic.table().select("m", "n", "batch", "k").row(0))),
    ),
    "overrides": ("tensile/tuning.txt", saving(lambda overrides: overrides.remove_row(0))),
    "upgrade": ("hipdnn/version1.json", saving(lambda config: config.upgrade())),
}
WRITERS = {
    **SAVES,
    "write_results": ("hipdnn/wildcards.json", adding_a_result),
    "report": ("hipdnn/problems.txt", lambda path: lambda: write_file(path, b"a report")),
}
every_writer = pytest.mark.parametrize("writer", WRITERS)


def prepare(writer, folder):
    sample, make = WRITERS[writer]
    folder.mkdir(exist_ok=True)
    path = Path(shutil.copyfile(SAMPLES / sample, folder / "file"))
    return path, path.read_bytes(), make(path)


def in_a_process(code, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


@every_writer
def test_the_file_is_whole_at_every_instant(writer, tmp_path):
    """What is on disk around each call into the system is what a kill at that moment would leave."""
    path, old, write = prepare(writer, tmp_path)
    seen = []

    def look(_frame, event, function):
        if event.startswith("c_") and function.__name__ in ("open", "chmod", "write", "flush", "fsync", "replace"):
            seen.append(path.read_bytes())

    sys.setprofile(look)
    try:
        write()
    finally:
        sys.setprofile(None)
    assert [state for state, _ in itertools.groupby(seen)] == [old, path.read_bytes()]


@pytest.mark.slow
@every_writer
def test_a_killed_writer_leaves_the_old_file_and_no_lock(writer, tmp_path):
    code = """
        import os, signal, sys
        from pathlib import Path
        from tests.core.test_faults import prepare
        Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        prepare(sys.argv[1], Path(sys.argv[2]))[2]()
    """
    process = in_a_process(code, writer, tmp_path)
    process.communicate(timeout=120)
    old = (SAMPLES / WRITERS[writer][0]).read_bytes()
    assert (process.returncode, (tmp_path / "file").read_bytes()) == (-signal.SIGKILL, old)
    WRITERS[writer][1](tmp_path / "file")()
    assert (tmp_path / "file").read_bytes() != old


@every_writer
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_full_disk(writer, call, tmp_path, monkeypatch):
    path, old, write = prepare(writer, tmp_path)

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patched:
        patched.setattr(Path if call == "replace" else os, call, full)
        with pytest.raises(SaveRefused, match="No space left"):
            write()
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])
    write()
    assert path.read_bytes() != old


@pytest.mark.slow
def test_a_write_that_stops_halfway_and_a_read_only_folder(tmp_path):
    """Real refusals by the system: a limit on file size, and an ordinary user in a folder that is not theirs."""
    code = """
        import os, resource, signal, tempfile
        from pathlib import Path
        import workbench as wb
        from tests.core.test_faults import WRITERS, prepare

        def attempt(writer, restrict, relax):
            with tempfile.TemporaryDirectory() as folder:
                path, old, write = prepare(writer, Path(folder))
                restrict(path.parent)
                try:
                    write()
                except wb.WorkbenchError:
                    print(path.read_bytes() == old and os.listdir(folder) == [path.name])
                relax(path.parent)

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        size, me = resource.getrlimit(resource.RLIMIT_FSIZE), os.geteuid()
        for writer in WRITERS:
            limit = lambda soft: lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (soft, size[1]))
            attempt(writer, limit(4), limit(size[0]))
            lock = lambda folder: ((folder / "file").chmod(0o666), folder.chmod(0o555), os.seteuid(me or 65534))
            attempt(writer, lock, lambda folder: (os.seteuid(me), folder.chmod(0o755)))
    """
    output, _ = in_a_process(code).communicate(timeout=300)
    assert output.split() == ["True"] * 2 * len(WRITERS)


@pytest.mark.parametrize(("writer", "meanwhile"), list(itertools.product(SAVES, ["deleted", "replaced"])))
def test_the_file_changes_meanwhile(writer, meanwhile, tmp_path):
    path, _, write = prepare(writer, tmp_path)
    path.unlink()
    if meanwhile == "replaced":
        path.write_text("theirs")
    with pytest.raises(SaveConflict):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"] * (meanwhile == "replaced")


@pytest.mark.slow
def test_no_write_is_lost_among_several_processes(tmp_path):
    code = """
        import sys
        import workbench as wb
        for n in range(25):
            tensors = [{"tensor_id": "in_tensor_uid", "dim": [int(sys.argv[2]), n]}]
            wb.hipdnn.write_results(sys.argv[1], op="reduction", tensors=tensors, results=[{"engine_name": "A"}])
    """
    path = tmp_path / "shared.json"
    writers = [in_a_process(code, path, number) for number in range(4)]
    for process in writers:
        process.communicate(timeout=300)
    assert wb.load(path).table()["problem"].n_unique() == 100
    assert list(tmp_path.iterdir()) == [path]

"""A git repository that a test fills."""

import os
import shutil
import subprocess
from pathlib import Path

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repo:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.invalid")

    def __truediv__(self, name):
        return self.folder / name

    def git(self, *arguments, check=True):
        command = ["git", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=os.environ | _ALONE, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr + done.stdout
        return done.stdout.strip() if check else done

    def write(self, files):
        """Each is bytes, text, a document, the path of a file or folder to copy, or None to delete it."""
        for name, content in files.items():
            path = self / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, Path) and content.is_dir():
                shutil.rmtree(path, ignore_errors=True)
                shutil.copytree(content, path)
            else:
                data = content.read_bytes() if isinstance(content, Path) else content
                data = data.encode() if isinstance(data, str) else data
                path.write_bytes(data if isinstance(data, bytes) else data.to_bytes())

    def commit(self, files, subject="Tune"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

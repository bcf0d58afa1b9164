"""The server of the demo, the tests and the benchmark leaves the host's installation alone."""

import getpass
import subprocess
from pathlib import Path

from harness import AuditTest, shared_server
from server import create_and_serve, find_program


class Installation(AuditTest):
    def test_creating_a_server_leaves_the_pam_helper_as_it_was(self) -> None:
        ((base, plugins),) = shared_server().sql("SELECT @@basedir, @@plugin_dir")
        # A stand-in for the installation, so that a failure harms nothing.
        copy = self.tmp / "usr"
        folder = copy / Path(plugins).relative_to(base) / "auth_pam_tool_dir"
        folder.mkdir(parents=True)
        (folder / "auth_pam_tool").touch()
        for name in ("bin", "sbin", "libexec", "share"):
            (copy / name).symlink_to(Path(base, name))

        def changed_at() -> list[int]:
            return [path.stat().st_ctime_ns for path in (folder, folder / "auth_pam_tool")]

        before = changed_at()
        options = ["--no-defaults", f"--basedir={copy}", f"--user={getpass.getuser()}"]
        options += [f"--datadir={self.tmp / 'data'}", f"--tmpdir={self.tmp}"]
        create, _ = create_and_serve(find_program("mariadbd", "mysqld"), options)
        subprocess.run(create, check=True, capture_output=True)
        self.assertEqual(changed_at(), before)

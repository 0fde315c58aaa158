import os
import subprocess
import sys


def test_waiting_threads_leave_their_core_to_other_processes():
    env = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    loaded = subprocess.run(
        [sys.executable, "-c", "import learning.hardware"],
        env=env | {"OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "GOMP_SPINCOUNT = '0'" in loaded.stderr

"""The demo's first minute, on an installed tagshelf: how long until each thing is there.

    python -m benchmarks.first_run [PATH/TO/bin/python]

It fails if the installation lacks a template, a static file, the samples or a starter model.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.servers import EMBEDDED, Tagshelf


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Tagshelf(Path(folder), EMBEDDED, sys.argv[1] if sys.argv[1:] else sys.executable)
        began = time.perf_counter()
        print(f"First page: {server.start(command='demo'):.0f} s")
        try:
            server.follow_link("Look around as the admin")
            for project in server.call("GET", "/api/projects/").json()["results"][::-1]:
                api = f"/api/projects/{project['id']}/"
                server.settle(api)
                (card,) = server.call("POST", api + "assignments/take/", json={}).json()["next"]
                # A version of its own has gone on from the starter; "the rules" would mean none.
                assert re.match("the starter model|version", card["suggested_by"]), card
                page = server.call("GET", f"/projects/{project['id']}/label/").text
                for asset in re.findall(r'"(/static/[^"]+)"', page):
                    server.call("GET", asset)
                print(f"{project['name']} pre-labelled: {time.perf_counter() - began:.0f} s")
        finally:
            server.stop()


if __name__ == "__main__":
    main()

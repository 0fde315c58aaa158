import subprocess
import sys

import pytest

from annotation import dom
from annotation.trees import Page
from learning.errors import EncoderUnavailable
from learning.holdout import by_hash
from learning.pages import starter
from learning.pages.config import BEST
from learning.pages.model import PageModel

GEAR = [
    "Tent",
    "Sleeping bag (3-season)",
    "Camp stove",
    "2 water bottles",
    "Headlamp",
    "Map/compass",
]
HTML = f"""<div><ul><li><a>Home</a><li><a>Destinations</a><li><a>Our story</a></ul></div>
<div><h1>A weekend in the hills</h1><p>We go every spring, and this is what we have learnt.</p>
<h2>What to take</h2><ul>{"".join(f"<li>{item}</li>" for item in GEAR)}</ul>
<h2>Where to go</h2><ul><li>Snowdonia<li>The Lake District<li>Dartmoor</ul></div>"""


def test_the_starter_is_a_small_credited_model_of_the_default_preset():
    model = PageModel.load(starter.FOLDER)
    assert (model.config, model.credit) == (BEST, starter.CREDIT)
    assert sum(file.stat().st_size for file in starter.FOLDER.iterdir()) < 10_000_000


def test_the_starter_leaves_projects_their_evaluation_interests():
    assert len(starter.interests()) > 60
    assert not any(map(by_hash, starter.interests()))
    assert starter.has_seen(starter.interests()[0].title().replace(" ", "-"))
    assert not starter.has_seen("bell ringing")


def test_the_starter_finds_the_gear_and_nothing_else():
    nodes = dom.parse(HTML.encode()).nodes
    try:
        [prediction] = PageModel.load(starter.FOLDER).predict([Page(nodes, "camping")])
    except EncoderUnavailable as error:
        pytest.skip(str(error))
    assert [node.text for node in nodes if node.id in prediction.positives] == GEAR


def test_what_the_web_process_imports_needs_no_torch():
    modules = "config, predictions, rules, starter"
    script = f"import sys; from learning.pages import {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

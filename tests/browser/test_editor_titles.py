"""Labelling titles."""

import random

from django.urls import reverse
from playwright.sync_api import expect

from annotation.labels import spans_of
from annotation.models import Annotation, Item, TermType
from annotation.spans import check_spans, tokenize
from termbase.editing import NewTerm, add_terms
from tests.browser.axe import serious_faults
from tests.browser.editing import (
    expect_item,
    expect_saved,
    guesses,
    open_editor,
    press,
    stored,
    terms,
    word,
)
from tests.factories import add_title, spans

DRILL = "Makita LXT cordless drill, 18V with case"
SUGGESTION = {
    "spans": guesses(
        DRILL, ("Makita", "BN", 0.98), ("LXT", "PI", 0.4), ("cordless drill", "PC", 0.8)
    ),
    "alternatives": guesses(DRILL, ("LXT", "PL", 0.35), ("18V", "PF", 0.3)),
}
SUGGESTED = ["Makita/BN", "LXT/PI", "cordless drill/PC"]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def middle(locator, right=0):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2


def test_each_kind_of_correction_costs_one_or_two_keys(visit, project, ana):
    drill = add_title(project, DRILL, suggestion=SUGGESTION, reason="uncertain")
    page = open_editor(visit, ana, project)
    expect(page.locator("#reason")).to_have_text("The model is unsure")
    expect(page.locator("mark.suggested .tag")).to_have_text(["BN98%", "PI40%", "PC80%"])
    corrections = {
        "5": ["Makita/BN", "LXT/PL", "cordless drill/PC"],
        "Backspace": ["Makita/BN", "cordless drill/PC"],
        ".": ["Makita/BN", "LXT cordless/PI", "drill/PC"],
        "d ]": ["Makita/BN", "LXT/PI", "drill/PC"],
        "j /": ["Makita/BN", "LXT/PI", "cordless/PC", "drill/PC"],
        "k m": ["Makita LXT/BN", "cordless drill/PC"],
        "q e": ["Makita/BN", "LXT/PL", "cordless drill/PC", "18V/PF"],
        "w": ["Makita/BN", "cordless drill/PC"],
        "ArrowRight 2": ["Makita/BN", "LXT/PI", "cordless/PF", "drill/PC"],
        "Control+a 1": [f"{DRILL}/PI"],
        "x": [],
    }
    for keys, expected in corrections.items():
        press(page, keys)
        assert terms(page) == expected, keys
        page.evaluate("localStorage.clear()")
        page.reload()
        expect_item(page, drill)
    press(page, "a")
    expect(page.locator("#finished")).to_be_visible()
    expect_saved(page)
    assert stored(drill) == SUGGESTED


def test_offsets_are_right_in_any_script(visit, project, ana):
    cases = [
        ("🔥 Mug", "ArrowRight 3", ["Mug/PC"]),
        ("Oak\r\nDesk", "End 3", ["Desk/PC"]),
        ("索尼无线耳机", "Shift+ArrowRight 4 End Shift+ArrowLeft 3", ["索尼/BN", "耳机/PC"]),
        ("هاتف سامسونج أسود", "3 ArrowLeft 4", ["هاتف/PC", "سامسونج/BN"]),
        ("SSD500GB", "c Shift+ArrowRight Shift+ArrowRight 3 ArrowRight 2", ["SSD/PC", "500GB/PF"]),
        ("👩‍👩‍👧 Cafe\u0301 <b>x", "ArrowRight 4", ["Cafe\u0301/BN"]),
    ]
    items = [add_title(project, case[0], priority=1 - n / 10) for n, case in enumerate(cases)]
    page = open_editor(visit, ana, project)
    for item, (_, keys, expected) in zip(items, cases, strict=True):
        expect_item(page, item)
        press(page, keys)
        assert terms(page) == expected
        press(page, "a")
    expect_saved(page)
    assert [stored(item) for item in items] == [case[2] for case in cases]
    assert items[0].label.value["spans"] == [{"start": 2, "end": 5, "label": "PC"}]
    page.goto(f"{page.url}?assignment={items[0].assignments.get().pk}")
    expect_item(page, items[0])
    assert terms(page) == ["Mug/PC"]


def test_by_mouse_drags_from_the_margin_and_leftwards_label_the_words(visit, project, ana):
    drill = add_title(project, DRILL)
    page = open_editor(visit, ana, project)
    drag(page, middle(word(page, "drill")), middle(word(page, "cordless")))
    page.get_by_role("button", name="Product category").click()
    makita = word(page, "Makita").bounding_box()
    drag(page, (makita["x"] - 15, makita["y"] + 10), middle(word(page, "Makita")))
    page.get_by_role("button", name="Brand").click()
    word(page, "18V").click()
    page.get_by_role("button", name="Product feature").click()
    page.get_by_role("button", name="Move the end later").click()
    page.get_by_role("button", name="Accept").click()
    expect_saved(page)
    assert stored(drill) == ["Makita/BN", "cordless drill/PC", "18V with/PF"]


def test_one_undo_brings_back_all_that_a_stray_selection_wiped(visit, project, ana):
    add_title(project, DRILL, suggestion=SUGGESTION)
    page = open_editor(visit, ana, project)
    drag(page, middle(word(page, "Makita")), middle(word(page, "case")))
    press(page, "2")
    assert terms(page) == [f"{DRILL}/PF"]
    press(page, "u")
    assert terms(page) == SUGGESTED
    press(page, "Shift+U")
    assert terms(page) == [f"{DRILL}/PF"]


def test_by_touch_on_a_small_screen(visit, project, ana):
    drill = add_title(project, DRILL)
    small = {"viewport": {"width": 320, "height": 560}, "has_touch": True, "is_mobile": True}
    page = open_editor(visit, ana, project, color_scheme="dark", **small)
    word(page, "cordless").tap()
    page.get_by_role("button", name="Product category").tap()
    page.get_by_role("button", name="Move the end later").tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert not serious_faults(page)
    page.get_by_role("button", name="Accept").tap()
    expect_saved(page)
    assert stored(drill) == ["cordless drill/PC"]


def test_no_key_has_two_meanings_and_every_type_can_be_reached(visit, project, ana):
    for number in range(6):
        TermType.objects.create(
            project=project, code=f"X{number}", name=f"extra {'abcdef'[number]}z", color="#112233"
        )
    add_title(project, DRILL)
    page = open_editor(visit, ana, project)
    press(page, "0 ArrowRight l")
    page.keyboard.type("fz\n")
    assert terms(page) == ["Makita/X1", "LXT/X5"]

    press(page, "?")
    keys = page.locator(".key-list kbd").all_text_contents()
    assert len(keys) == len(set(keys)) > 40
    assert not serious_faults(page)
    page.get_by_label("Use letters, digits and signs as keys").uncheck()
    press(page, "Escape x")
    assert len(terms(page)) == 2
    twice = (
        "import('/static/js/keys.js').then(k => k.bindKeys([{keys: ['a']}, {keys: ['a']}]))"
        ".catch(error => error.message)"
    )
    assert page.evaluate(twice) == "The key a has two meanings."


def test_a_term_shows_its_other_labels_and_can_be_applied_to_all(visit, project, ana):
    add_title(project, "Makita saw", spans("Makita saw", BN="Makita"))
    add_terms(project, [NewTerm("Makita", "BN")], None)
    add_title(project, DRILL, suggestion=SUGGESTION, priority=0.9)
    for number in range(2):
        add_title(project, f"Loaded ahead {number}", priority=0.8)
    right, wrong = (add_title(project, t, priority=0.1) for t in ("MAKITA fan", "Fits Makita"))
    page = open_editor(visit, ana, project)
    word(page, "Makita").hover()
    expect(page.locator(".hints")).to_have_text("Elsewhere:BN 1×In the dictionary:BN")
    assert not serious_faults(page)
    press(page, "k v")
    expect(page.locator(".occurrences li")).to_have_count(2)
    press(page, "j Space Enter")
    expect(page.locator("#toast")).to_have_text("Settled in 1 title.")
    settled = dict(Item.objects.filter(pk__in=[right.pk, wrong.pk]).values_list("pk", "settled"))
    assert settled == {right.pk: spans("MAKITA fan", BN="MAKITA"), wrong.pk: None}
    assert not Annotation.objects.filter(kind=Annotation.Kind.ANSWER)


def test_a_reviewer_edits_an_answer_into_the_label(visit, project, rui):
    drill = add_title(project, DRILL, spans(DRILL, BN="Makita"))
    answer = drill.annotations.create(project=project, kind="late", value=spans(DRILL, PL="LXT"))
    after = reverse("label", args=[project.pk])
    url = reverse("edit-item", args=[project.pk, drill.pk])
    page = visit(rui, f"{url}?from={answer.pk}&next={after}")
    expect_item(page, drill)
    press(page, "ArrowLeft 4 a")
    page.wait_for_url(lambda address: address.endswith(after) and "?" not in address)
    assert stored(drill) == ["Makita/BN", "LXT/PL"]
    assert drill.label.kind == Annotation.Kind.REVIEW


RANDOM_KEYS = """async ([card, codes, picks]) => {
    const edit = await import("/static/js/editor/spans.js");
    const { titleKeys } = await import("/static/js/editor/title-keys.js");
    const rows = titleKeys(codes.map(code => ({code})), {}, null).all.filter(row => row.change);
    let state = edit.begin(card, null, codes);
    return picks.map(pick => {
        const next = rows[pick % rows.length].change(state);
        if (typeof next !== "string") state = next;
        return edit.valueOf(state);
    });
}"""


def test_no_run_of_keys_makes_a_label_that_the_server_would_change(visit, project, ana):
    add_title(project, DRILL)
    page = open_editor(visit, ana, project)
    rng, codes = random.Random(0), ["BN", "PC", "PF"]
    pieces = [
        "Mug",
        "500GB",
        " ",
        "  ",
        ", ",
        "-",
        "🔥",
        "👩‍👧",
        "耳机",
        "e\u0301",
        "\r\n",
        "\u00a0",
    ]
    labelled = 0
    for _ in range(30):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        card, picks = {"text": text, "tokens": tokenize(text)}, rng.choices(range(999), k=150)
        for value in page.evaluate(RANDOM_KEYS, [card, codes, picks]):
            assert check_spans(text, spans_of(value), codes) == list(spans_of(value)), text
            labelled += len(value["spans"]) > 1
    assert labelled > 200

import pytest

from annotation.models import Item, Product
from termbase import blocking, offers
from termbase.models import LinkTarget, TermClicks
from tests.factories import add_title


@pytest.fixture
def shop(project, accepted):
    for term in [("Ryobi", "BN"), ("table saw", "PC"), ("cordless", "PF"), ("blender", "PC")]:
        accepted(*term)
    for number, (title, clicks) in enumerate(
        [
            ("Blade for Ryobi Table Saw", 900),
            ("Ryobi Table Saw Cover", 500),
            ("Makita Table Saw", 400),
            ("Ryobi 10 in. Table Saw", 50),
            ("Ryobi Cordless Table Saws", 5),
        ]
    ):
        item = add_title(project, title, quantity=clicks)
        address = f"https://s.example/{number}"
        Product.objects.create(project=project, item=item, source_id=number, url=address)
    offers.index_products(project)


@pytest.fixture
def link(as_user, ana, url):
    def post(content, **fields):
        return as_user(ana).post(url("api-link"), {"content": content, **fields}, format="json")

    return post


@pytest.fixture
def rules(as_user, ada, url):
    return lambda **fields: as_user(ada).patch(url("api-rules"), fields, format="json")


def targets(response):
    return [each["url"] for each in response.json()["links"]]


def test_a_mention_links_to_the_product_and_not_to_its_accessories(shop, link):
    assert targets(link("My Ryobi table saw.")) == ["https://s.example/3"]
    assert targets(link("My cordless Ryobi table saw.")) == ["https://s.example/4"]


def test_a_shopify_product_is_found_by_its_category_and_the_shops_address(
    project, accepted, link, rules
):
    accepted("Burton", "BN")
    accepted("snowboard")
    for number, category in enumerate([*["Snowboard Boots"] * 30, "Snowboards"]):
        fields = {"brand": "Burton", "category": category, "url": f"/products/{number}"}
        item = add_title(project, f"Custom {number}")
        Product.objects.create(project=project, item=item, source_id=number, **fields)
    offers.index_products(project)
    assert targets(link("A Burton snowboard")) == []
    rules(shop_url="https://s.example/")
    assert targets(link("A Burton snowboard")) == ["https://s.example/products/30"]


def test_a_deleted_product_is_no_offer(shop, link):
    Item.objects.filter(quantity=50).update(state=Item.State.DELETED)
    assert targets(link("My Ryobi table saw.")) == ["https://s.example/4"]


def test_without_an_offer_the_template_serves(shop, link, rules):
    assert "No product with" in link("A Ryobi blender").json()["skipped"][0]["reason"]
    rules(url_template="https://s.example/?q={query}")
    assert targets(link("A Ryobi blender")) == ["https://s.example/?q=Ryobi+blender"]


def test_plain_text_is_escaped(shop, link):
    html = link("<b> & Ryobi table saw", is_html=False).json()["html"]
    assert html.startswith("&lt;b&gt; &amp; <a href=")


def test_the_projects_rules_apply(shop, link, rules):
    text = "Ryobi, a blender, Ryobi"
    rules(url_template="https://s.example/?q={query}")
    assert len(targets(link(text))) == 2
    rules(first_only=False, blocked="BLENDER")
    assert [each["text"] for each in link(text).json()["links"]] == ["Ryobi", "Ryobi"]
    rules(types=["PC"])
    assert targets(link(text)) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"types": ["PF"]},
        {"url_template": "javascript:{query}"},
        {"url_template": "https://s.example/"},
        {"industry": "XX"},
    ],
)
def test_unusable_rules_are_refused(rules, fields):
    assert rules(**fields).status_code == 400


def test_a_document_past_the_limit_is_refused(link):
    assert "over 1 MB" in link("a" * 1_000_001).json()["error"]["message"]


def test_the_redirect_counts_clicks_and_leads_only_to_stored_targets(shop, link, rules, client):
    rules(count_clicks=True)
    linked = link("My Ryobi table saw.")
    (address,) = targets(linked)
    path = address[address.index("/go/") :]
    for _ in range(2):
        response = client.get(path, {"url": "https://elsewhere.example/"})
        assert (response.status_code, response["Location"]) == (302, "https://s.example/3")
    client.head(path)
    assert list(TermClicks.objects.values_list("key", "counted")) == [("table saw", 2)]
    assert client.get(f"/go/{'0' * 20}/").status_code == 404
    assert link(linked.json()["html"]).json()["links"] == []


def test_a_name_in_the_possessive_is_linked_once(accepted, link):
    accepted("North Face", "BN", url="https://s.example/north-face")
    html = link("<p>We like North Face&rsquo;s tents.</p>").json()["html"]
    assert 'rel="sponsored">North Face</a>&rsquo;s tents' in html
    assert link(html).json()["html"] == html


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Beanies", "a beanie"),
        ("beanie", "two beanies"),
        ("Snowboard Boots", "a snowboard boot"),
        ("AA lithium battery", "two AA lithium batteries"),
    ],
)
def test_a_category_links_in_the_other_number(accepted, link, term, text):
    accepted(term, url="https://s.example/own")
    assert targets(link(f"Pack {text}.")) == ["https://s.example/own"]


def test_both_numbers_are_one_term_to_the_rules_and_the_counter(accepted, link, rules, client):
    accepted("Beanies", url="https://s.example/own")
    rules(count_clicks=True)
    linked = link("Pack a beanie. Beanies are warm.")
    (address,) = targets(linked)
    client.get(address[address.index("/go/") :])
    assert TermClicks.objects.get().key == "beanies"
    assert link(linked.json()["html"]).json()["links"] == []


def test_a_word_on_the_block_list_is_not_linked_as_another_terms_singular(project, accepted, link):
    accepted("Skis", url="https://s.example/skis")
    blocking.block(project, ["ski"])
    assert [each["text"] for each in link("A ski, or two skis.").json()["links"]] == ["skis"]


@pytest.mark.parametrize(
    ("agent", "counted"),
    [
        ("Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", False),
        ("Slackbot-LinkExpanding 1.0", False),
        ("facebookexternalhit/1.1", False),
        ("Mozilla/5.0 (Linux; Android 11; CUBOT X50) Chrome/120.0 Mobile Safari/537.36", True),
    ],
)
def test_a_crawler_is_redirected_but_not_counted(project, client, agent, counted):
    token = "a" * 20
    LinkTarget.objects.create(token=token, project=project, key="saw", url="https://s.example/")
    assert client.get(f"/go/{token}/", HTTP_USER_AGENT=agent).status_code == 302
    assert TermClicks.objects.exists() == counted


def test_the_first_mention_rule_holds_when_both_numbers_are_in_the_dictionary(accepted, link):
    for text in ("Beanies", "beanie"):
        accepted(text, url="https://s.example/own")
    assert len(targets(link("Pack a beanie. Beanies are warm."))) == 1


def test_a_models_name_between_brand_and_category_picks_the_product(project, accepted, link):
    accepted("Burton", "BN")
    accepted("Snowboard Bindings")
    for clicks, (brand, title) in enumerate(
        [("Burton", "Cartel"), ("Burton", "Lexa"), ("K2", "Y")]
    ):
        fields = {
            "brand": brand,
            "category": "Snowboard Bindings",
            "url": f"https://s.example/{title}",
        }
        item = add_title(project, title, quantity=clicks)
        Product.objects.create(project=project, item=item, source_id=title, **fields)
    offers.index_products(project)
    assert targets(link("My Burton Cartel snowboard bindings")) == ["https://s.example/Cartel"]


def test_a_product_that_comes_with_a_thing_is_not_that_thing(project):
    for title, clicks in (("Drill with Battery", 900), ("Battery with Charger", 1)):
        item = add_title(project, title, quantity=clicks)
        Product.objects.create(project=project, item=item, source_id=title)
    offers.index_products(project)
    found = offers.find_offers(offers.shop_of(project), offers.Wanted("battery", "battery"), 3)
    assert [offer.title for offer in found] == ["Battery with Charger"]

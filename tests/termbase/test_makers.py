import pytest

from annotation.models import Product
from termbase.makers import is_model_name, makers_of
from tests.factories import add_title

MAKERS = frozenset({"oakley", "k2 sports", "anon"})


@pytest.mark.parametrize(
    ("name", "title", "stated", "expected"),
    [
        ("Recon", "Recon Mitt", {"oakley"}, True),
        ("Recon", "OAKLEY Recon Mitt", {"oakley"}, False),
        ("K2", "K2 Mindbender", {"k2 sports"}, False),
        ("Anon", "Anon Helmet", {"oakley"}, False),
        ("Recon", "Recon Mitt", {"the shop itself"}, False),
        ("Recon", "Recon Mitt", set(), False),
    ],
)
def test_a_name_is_a_models_only_where_a_known_maker_is_left_out(name, title, stated, expected):
    assert is_model_name(name, title, stated, MAKERS) is expected


def test_a_name_on_most_products_is_no_maker_and_nor_is_a_placeholder(project):
    for number, brand in enumerate(["My Shop", "MY SHOP", "My Shop", "Oakley", "N/A", ""]):
        item = add_title(project, f"Mitt {number}")
        Product.objects.create(project=project, item=item, source_id=number, brand=brand)
    assert makers_of(project) == {"oakley"}

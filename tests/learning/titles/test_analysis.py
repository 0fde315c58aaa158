from learning.titles.analysis import industry_matrix, learning_curve, suspects
from learning.titles.training import train


def test_a_wrong_label_heads_the_suspects(make_titles):
    titles = make_titles(80)
    brand, *others = titles[7].spans
    titles[7] = titles[7]._replace(spans=(brand._replace(label="PC"), *others))
    [suspect] = suspects(titles, train(titles, "fast").held_out)
    assert (suspect.position, suspect.stored.label, suspect.proposed.label) == (7, "PC", "BN")


def test_the_matrix_shows_that_an_industry_teaches_itself_best(make_titles):
    titles = make_titles(20, ("BN", "PC"), "HG") + make_titles(20, ("PF", "deal"), "FS", seed=1)
    matrix = industry_matrix(titles)
    assert set(matrix) == set(matrix["All"]) == {"All", "HG", "FS"}
    assert matrix["HG"]["HG"] > 90 > matrix["HG"]["FS"]


def test_the_curve_leaves_out_sizes_too_small_to_mean_anything(make_titles):
    assert [size for size, _ in learning_curve(make_titles(50))] == [10, 20, 40]
    assert learning_curve(make_titles(5)) == []

import re

from foundation.charts import line_chart


def rise(*values):
    chart = line_chart("F1", {"F1": list(enumerate(values))}, "Turn", "F1")
    heights = [float(y) for y in re.findall(r'cy="([\d.]+)"', chart)]
    return max(heights) - min(heights)


def test_noise_looks_flat_and_a_real_change_fills_the_chart():
    assert rise(80.9, 81.2, 81.0) < 5
    assert rise(40, 80) == 200
    assert rise(0, 0) == 0


def test_large_numbers_are_written_out():
    chart = line_chart("Terms", {"Terms": [(0, 0), (2_000_000, 12_345)]}, "Titles", "Terms")
    assert "2,000,000" in chart
    assert "Terms: 12,345" in chart

"""The chart's bars are in proportion to the ratios."""

import json
import unittest
from xml.etree import ElementTree

import chart


def bar_lengths(ratios: list[float], mean: float) -> list[float]:
    results = {
        "processor": "A & B",
        "peer": "llvmpipe",
        "threads": [{"scene": "a study's rows"}],
        "thread_count": 2,
        "width": 16,
        "height": 9,
        "scenes": [{"name": "scene", "ratio": ratio} for ratio in ratios],
        "geometric_mean_ratio": mean,
    }
    picture = ElementTree.fromstring(chart.chart_of(json.dumps(results)))
    return [float(bar.attrib["width"]) for bar in picture.findall("{*}rect[@x]")]


class ChartTest(unittest.TestCase):
    def test_bars_start_at_zero(self) -> None:
        short, long, mean = bar_lengths([1, 4], 2)
        self.assertEqual((long, mean), (4 * short, 2 * short))

    def test_a_huge_ratio_is_cut_short(self) -> None:
        short, long, _ = bar_lengths([1, 100], 10)
        self.assertEqual(long, chart.LONGEST * short)

    def test_one_side_alone_is_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "both sides"):
            chart.chart_of('{"scenes": [{"name": "scene"}]}')


if __name__ == "__main__":
    unittest.main()

import unittest

from duration import parse


class Parse(unittest.TestCase):
    def test_one_unit(self):
        self.assertEqual(parse("90s"), 90)

    def test_two_units(self):
        self.assertEqual(parse("1h30m"), 5400)

    def test_three_units(self):
        self.assertEqual(parse("1h2m3s"), 3723)

    def test_nonsense(self):
        self.assertRaises(ValueError, parse, "soon")

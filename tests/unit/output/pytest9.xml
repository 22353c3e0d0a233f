<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="6" skipped="1" tests="12" time="0.633" timestamp="2026-12-29T06:24:35.023212+00:00" hostname="host"><testcase classname="tests.test_calc" name="test_zero" time="0.001" /><testcase classname="tests.test_calc" name="test_sums" time="0.274"><failure message="assert 0 == (1 + 1)&#10; +  where 0 = add(1, 1)">subtests = &lt;_pytest.subtests.Subtests object at 0x7f961ca18ad0&gt;

    def test_sums(subtests):
        for i in range(4):
&gt;           with subtests.test(i=i): assert add(1, i) == 1 + i
                                     ^^^^^^^^^^^^^^^^^^^^^^^^^
E           assert 0 == (1 + 1)
E            +  where 0 = add(1, 1)

tests/test_calc.py:6: AssertionError</failure><failure message="assert -1 == (1 + 2)&#10; +  where -1 = add(1, 2)">subtests = &lt;_pytest.subtests.Subtests object at 0x7f961ca18ad0&gt;

    def test_sums(subtests):
        for i in range(4):
&gt;           with subtests.test(i=i): assert add(1, i) == 1 + i
                                     ^^^^^^^^^^^^^^^^^^^^^^^^^
E           assert -1 == (1 + 2)
E            +  where -1 = add(1, 2)

tests/test_calc.py:6: AssertionError</failure><failure message="assert -2 == (1 + 3)&#10; +  where -2 = add(1, 3)">subtests = &lt;_pytest.subtests.Subtests object at 0x7f961ca18ad0&gt;

    def test_sums(subtests):
        for i in range(4):
&gt;           with subtests.test(i=i): assert add(1, i) == 1 + i
                                     ^^^^^^^^^^^^^^^^^^^^^^^^^
E           assert -2 == (1 + 3)
E            +  where -2 = add(1, 3)

tests/test_calc.py:6: AssertionError</failure><failure message="contains 3 failed subtests">contains 3 failed subtests</failure></testcase><testcase classname="tests.test_calc.Twice" name="test_doubles" time="0.056"><failure message="AssertionError: 0 != 2">self = &lt;test_calc.Twice testMethod=test_doubles&gt;

    def test_doubles(self):
        for i in range(3):
&gt;           with self.subTest(i=i): self.assertEqual(add(i, i), 2 * i)
                                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E           AssertionError: 0 != 2

tests/test_calc.py:10: AssertionError</failure><failure message="AssertionError: 0 != 4">self = &lt;test_calc.Twice testMethod=test_doubles&gt;

    def test_doubles(self):
        for i in range(3):
&gt;           with self.subTest(i=i): self.assertEqual(add(i, i), 2 * i)
                                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E           AssertionError: 0 != 4

tests/test_calc.py:10: AssertionError</failure></testcase><testcase classname="tests.test_calc" name="test_text[a - b]" time="0.001" /><testcase classname="tests.test_calc" name="test_carries" time="0.001"><skipped type="pytest.skip" message="later">/project/tests/test_calc.py:13: later</skipped></testcase></testsuite></testsuites>
<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.438" timestamp="2026-12-29T06:24:55.319820+00:00" hostname="host"><testcase classname="" name="tests.test_calc" time="0.000"><error message="collection failure">/usr/lib/python3.15/site-packages/_pytest/python.py:508: in importtestmodule
    mod = import_path(
/usr/lib/python3.15/site-packages/_pytest/pathlib.py:596: in import_path
    importlib.import_module(module_name)
/usr/lib/python3.15/importlib/__init__.py:88: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1390: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1350: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1309: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:915: in _load_unlocked
    ???
/usr/lib/python3.15/site-packages/_pytest/assertion/rewrite.py:188: in exec_module
    exec(co, module.__dict__)
tests/test_calc.py:2: in &lt;module&gt;
    from calc import add
E     File "/project/calc.py", line 2
E       return a + + ) b
E                    ^
E   SyntaxError: unmatched ')'</error></testcase></testsuite></testsuites>
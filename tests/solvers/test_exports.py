import inspect
import re
import subprocess
import sys

import pyverify


def test_the_result_of_each_public_function_is_public():
    public = [getattr(pyverify, name) for name in pyverify.__all__]
    for function in filter(inspect.isfunction, public):
        returned = re.findall(r"\b[A-Z]\w+", str(function.__annotations__["return"]))
        assert set(returned) <= {*pyverify.__all__, "Any"}, function


def test_exact_needs_no_import_of_its_own():
    code = "import pyverify; assert pyverify.exact.ridge([[1], [3]], [1, 3], 0).coef == 1"
    subprocess.run([sys.executable, "-c", code], check=True)

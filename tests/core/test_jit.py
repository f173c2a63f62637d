import subprocess
import sys

CALLER = """
from vitacgen_cli.core.jit import compiled
from callee import value

@compiled
def outer():
    return value()
"""
CALLEE = """
from vitacgen_cli.core.jit import inlined

@inlined
def value():
    return {}
"""
SHOW = "from caller import outer; print(outer(), len(outer.stats.cache_hits))"


def test_cached_code_is_used_until_a_file_that_it_calls_changes(tmp_path):
    def result_and_cache_hits(value):
        (tmp_path / "callee.py").write_text(CALLEE.format(value))
        output = subprocess.check_output([sys.executable, "-B", "-c", SHOW], cwd=tmp_path)
        return tuple(map(int, output.split()))

    (tmp_path / "caller.py").write_text(CALLER)
    assert [result_and_cache_hits(value) for value in (1, 1, 2)] == [(1, 0), (1, 1), (2, 0)]

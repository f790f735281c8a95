import subprocess
import sys

HEAD = "import numpy as np\nfrom qdteach.core.kernel import kernel\n"
INNER = HEAD + "@kernel\ndef inner(n):\n    return np.ones(n)\n"
OUTER = HEAD + "from inner import inner\n@kernel\ndef outer(n):\n    return inner(n).sum()\n"


def test_kernels_that_were_cached_by_different_processes_work_together(tmp_path):
    def printed(calls):
        script = f"from outer import inner, outer; print({calls})"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()

    (tmp_path / "inner.py").write_text(INNER, encoding="utf-8")
    (tmp_path / "outer.py").write_text(OUTER, encoding="utf-8")
    assert printed("inner(1), outer(2)") == "[1.] 2.0"
    (tmp_path / "inner.py").write_text(f"{INNER}# edited\n", encoding="utf-8")
    for _ in range(2):  # `inner` is compiled again, and then loaded
        assert printed("outer(2), inner(1)") == "2.0 [1.]"

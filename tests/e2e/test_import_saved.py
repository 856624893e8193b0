"""What weft import says of files that an editor has saved in a way that it cannot take as it is."""

import pytest

from harness.cli import WEFT
from harness.paths import FIXTURES
from harness.processes import complaint, run


def saved(tmp_path, name, encoding, change=str):
    path = tmp_path / name
    path.write_bytes(change((FIXTURES / "imports" / name).read_text("utf-8")).encode(encoding))
    return path


@pytest.mark.parametrize("name, encoding, change, cause", [
    ("lab.ports", "utf-8-sig", lambda text: "\r\n", "the file is empty"),
    ("lab.ports", "utf-32", str, "encoding that is not read; save it as text in UTF-8"),
    ("sacct.txt", "utf-16-be", str, "encoding that is not read; save it as text in UTF-8"),
    ("kineto.json", "utf-16", str, "JSON in UTF-8"),
    ("kineto.json", "utf-8", lambda text: "Rank 1\n" + text, "nothing above it"),
])
def test_a_refusal_names_the_cause(tmp_path, name, encoding, change, cause):
    assert cause in complaint(WEFT, "import", "--dry-run", saved(tmp_path, name, encoding, change))


@pytest.mark.parametrize("name, line", [("sacct.txt", 2), ("lab.ports", 1)])
def test_names_in_a_windows_code_page_give_a_warning(tmp_path, name, line):
    def warnings(encoding):
        path = saved(tmp_path, name, encoding, lambda text: text.replace("leaf1", "Süd"))
        return run(WEFT, "import", "--dry-run", path).stderr

    assert f"line {line}: some bytes are not UTF-8" in warnings("cp1252")
    assert "UTF-8" not in warnings("utf-8")

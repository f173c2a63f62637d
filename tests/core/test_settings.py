import pytest

from vitacgen_cli.commands.recipe import Recipe
from vitacgen_cli.core.errors import UserError
from vitacgen_cli.core.settings import check, parse_yaml, read_yaml

# Each line doubles the one before.
MERGES = "a0: &a0 {k: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_as_editors_save_it(tmp_path, encoding):
    file = tmp_path / "recipe.yaml"
    file.write_bytes("a:\r\n  rate: 1e-4  # é\r\n  lpips: off\r\n".encode(encoding))
    assert read_yaml(file) == {"a": {"rate": 0.0001, "lpips": "off"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", "duplicate key"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: &a [*a]", "more than 20,000"),
        (MERGES, "more than 20,000"),
        ("[1" + ",1" * 400_000 + "]", "more than 20,000"),
        ("[" * 400_000, "more than 32 levels"),
        ("a: !!bool maybe", "not valid YAML"),
        ("a:\r\n\tb: 1", r"line 2, '\\tb: 1'"),
        ("a:\n  b:\xa01\n  # note\n  c:\n    d: 2", "no-break space, at line 2"),
        ("a: thé".encode("cp1252"), "not UTF-8"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_bad_yaml_is_named_on_one_line(text, message):
    with pytest.raises(UserError, match=message) as refusal:
        parse_yaml(text, "the file")
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"steps:100", "holds 'steps:100'"), (b"#" * 1_000_001, "1,000,000 bytes")],
    ids=["empty", "no space", "large"],
)
def test_a_file_that_holds_no_settings_is_named(tmp_path, content, message):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_yaml(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"policy": {"sac": {"gama": 1}}}, "unknown key 'policy.sac.gama'. Did you mean 'gamma'"),
        ({"policy": {"steps": -1}}, "'policy.steps' is -1"),
        ({"collect": {"noise": float("nan")}}, "finite"),
        ({"policy": {"steps": 60.000}}, "whole number, in digits alone"),
        ({"policy": {"steps": "60,000"}}, "no comma"),
        ({"collect": {"noise": "0,5"}}, "no comma"),
        ({"policy": {"steps": True}}, "should be a number"),
        ({"policy": {"steps": None}}, "'policy.steps' is blank"),
        ({"policy": "steps:5"}, "space after each colon"),
        ({"policy": {"init": 2024}}, "put it in quotes"),
        ({"sim": {"tier": "hrad"}}, "Did you mean 'hard'"),
        ({"policy": {"steps": 1}, "Policy.Steps": 2}, "'policy.steps' is given twice"),
        ({"policy": {1: 2}}, "unknown key 'policy.1'"),
        ({"policy": {"network": {"head": [1.024]}}}, "whole number"),
        ([1], "must hold keys and values"),
    ],
)
def test_wrong_settings_are_named(values, message):
    with pytest.raises(UserError, match=message):
        check(Recipe, values, "recipe")

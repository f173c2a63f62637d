import numpy as np
import pytest
from opensimplex import OpenSimplex

from vitacgen_cli.core.errors import UserError
from vitacgen_cli.task.path_file import path_source, read_path
from vitacgen_cli.task.paths import PushPath, simplex


def test_simplex_follows_the_formula():
    noise = OpenSimplex(int(np.random.default_rng(3).integers(2**31))).noise2
    expected = [(0.065 + 0.025 * i, 0.1 * (noise(0.1 * i, 1) - noise(0, 1))) for i in range(10)]
    np.testing.assert_allclose(simplex(np.random.default_rng(3)).waypoints, expected)


def test_stations_on_a_bent_path():
    path = PushPath(np.array([[0.0, 0.0], [0.1, 0.0], [0.13, 0.04]]))
    assert path.length == pytest.approx(0.15)
    assert [path.station(point) for point in (0.05 - 0.02j, 0.16 + 0.08j)] == pytest.approx(
        [0.05, 0.2]
    )
    assert path.point(0.125) == pytest.approx(0.115 + 0.02j)
    assert path.passed(0.14 + 0.04j)
    assert not path.passed(0.12 + 0.04j)


@pytest.mark.parametrize(
    "text",
    [
        "0.1,0.01\n0.2,-0.02\n",
        "\ufeffX,Y\r\n0.1,0.01\r\n\r\n0.2,-0.02\r\n,\r\n",
        "My path, take 2\n\nx (m);y (m)\n0,1;0,01\n0,2;-0,02\n",
        "name,y,x\na,0.01,0.1\nb,-2e-2,0.2\n",
        '"0,1","0,01"\n"0,2","-0,02"\n',
        "# a comment\n0.1 0.01\n0.2  -0.02\n",
        "x,y,note\n0.1,0.01,start\n0.2,-0.02,slow; then stop\n",
        "0,1;0,01\r0,2;-0,02\r# take 2, Monday\r",
        "0,1 0,01\n0,2 -0,02\n",
        "Rows,2\nx (mm),y [MM]\n100,10\n200,-20\n",
        "tool_y\ttool_x\ncm\tcm\n1\t10\n-2\t20\n",
        "# y,x\n1.0e-02,1.0e-01\n-2.0e-02,2.0e-01\n",
        "# x is ahead and y is left\n0.1 0.01\n0.2 -0.02\n",
        'x,y,note\n0.1,0.01,"two\nlines"\n0.2,\N{MINUS SIGN}0.02\n',
    ],
)
def test_csv_as_people_save_it(tmp_path, text):
    file = tmp_path / "path.csv"
    file.write_bytes(text.encode())
    assert read_path(file).waypoints.tolist() == [[0.1, 0.01], [0.2, -0.02]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("100,10\n200,-20\n", "millimetres"),
        ("0,1,0,01\n", "line 1: expected two numbers"),
        ("0.1,0\n0.2,nan\n", "line 2"),
        ("x,y\n#N/A,0\n0.2,0\n", "line 2"),
        ("0.2,0\n0.1,0\n", "x must grow"),
        ("0.5,0\n", "0.500 m long"),
        ("x,y\n", "no x, y points"),
        ("1e-12,0\n", "x must grow"),
        ("x,y\n0,1,0,01\n", "line 2"),
        ("0.1;0\n0.2,0\n0.3,0\n", "line 1"),
        ("#N/A,#N/A\n0.2,0\n", "line 1"),
        ("name,x,y\na,0.05,0\nb,0.1,0\nTotal,0.15,0\n", "line 4"),
        ('x,y,note\n0.1,0,"open\n0.2,0,lost\n', "line 2"),
        ("x_start,y_start,x_end,y_end\n0,0,0.1,0\n", "several columns"),
        ("x,y\n0.1,0\n".encode("utf-16"), "Save it as 'CSV UTF-8'"),
    ],
)
def test_bad_csv_is_named(tmp_path, text, message):
    file = tmp_path / "path.csv"
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(UserError, match=message):
        read_path(file)


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(UserError, match="Did you mean 'sine'"):
        path_source("sin")

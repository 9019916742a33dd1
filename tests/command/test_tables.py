"""Tables of points, through `bale angles` and through hull("...")."""

import io
import os
from pathlib import Path

import h5py
import numpy as np
import pytest

POINTS = [(1.5, 0, 0), (0, 2.25, 0), (0, 0, -4)]
PLAIN = "x,y,z\n1.5,0,0\n0,2.25,0\n0,0,-4\n"


def angles(bale, text, **options):
    Path("points.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return bale("angles", "points.csv", **options)


def test_a_turtle_retraces_the_printed_angles(bale):
    chain = np.cumsum(np.random.default_rng(1).integers(-1, 2, (60, 3)) * 0.1, axis=0)
    np.savetxt("chain.txt", chain, header="x y z")
    printed = bale("angles", "chain.txt").stdout
    assert printed.startswith("roll,bend,length\n")
    links = np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1).tolist()
    assert bale.json("angles", "chain.txt")["bend"] == [link[1] for link in links]
    moves = (f"if step == {i} {{ roll {a!r}; lt {b!r}; fd {c!r} }}" for i, (a, b, c) in enumerate(links, 1))
    Path("m.turtle").write_text("precision f64\nsteps 59\nevery 1\nstep {\n" + "\n".join(moves) + "}")
    bale("run", "m.turtle")
    with h5py.File("m.vtkhdf") as file:
        assert np.allclose(file["turtles/position"][:, 0], chain - chain[0], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,0,0\n0,2.25,0\n0,0,-4",
        "\ufeffX, Y, Z\r\n1.5, 0, 0\r\n\r\n0, 2.25, 0\r\n  \r\n0, 0, \u22124\r\n,,\r\n",
        "x;y;z\r1,5;0;0\r0;2,25;0\r0;0;-4\r",
        "sep=;\n1,5;0;0;\n0;2,25;0;\n0;0;-4;\n",
        "Scan 7, of a rock\n\nz\ty\tx\n0\t0\t1.5\n0\t2.25\t0\n-4\t0\t0\n",
        "Points of scan 3 from 2024\n  1.5   0  0\n 0\t2.25 0\n0 0 -4e0\n",
        "x (mm) y (mm) z (mm)\n1,5 0 0\n0 2,25 0\n0 0 -4\n",
        'Date,2024,12\n,name,"x [m]",y,z,note\n0,"hip, left",1.5,0,0,\n1,knee,"0",2.25,0,ok\n2,toe,0,0,-4,\n',
        "# made by hand\npx,py,pz\n+1.5,0,0\n# a comment\n.0,2.25,0.\n0,0,-4\n",
        '"1,5","0","0"\n"0","2,25","0"\n"0","0","-4"\n',
        "pos_z,PosY,x/mm\nmm,mm,mm\n0,0,1.5\n0,2.25,0\n-4,0,0\n",
        "# z, y, x\n0 0 1.5\n0 2.25 0\n-4 0 0\n",
        "Path in the x y plane\n1.5 0 0\n0 2.25 0\n0 0 -4\n",
        "Plot of x y z\nx y z vx\n1.5 0 0 9\n0 2.25 0 9\n0 0 -4 9\n",
        b"R\xe9sultats\nx,y,z,\n1.5,0,0\n0,2.25,0\n0,0,-4\n",
    ],
)
def test_every_form_reads_alike(bale, text):
    assert angles(bale, text).stdout == angles(bale, PLAIN).stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no rows of numbers"),
        ("x,y,z\n", "a header but no rows"),
        (PLAIN.encode("utf-16"), "UTF-16"),
        ("x,y\n1,2\n3,4\n", "row 1: the header has no column 'z'"),
        ("id,x,y\n1,2,3\n", "row 1: the header has no column 'z'"),
        ("x,y,z,X\n1,2,3,4\n", "row 1: two columns could be 'x'"),
        ("1,2,3,4\n5,6,7,8\n", "row 1: there are 4 values, and no header"),
        ("1,2\n3,4,5\n", "row 1: there are 2 values"),
        ("x,y,z\n1,2,3\n\n4,5\n", "row 4: its width is 2, but the table has 3 columns"),
        ("x,y,z\n1,5,2,3\n", "decimal commas need semicolons"),
        ("x,y,z\n1,,3\n", "row 2: y is empty"),
        ("x,y,z\n1,2,3\n#DIV/0!,2,3\n", "row 3: x is '#DIV/0!'"),
        ("Frame,PosX,PosY\n0,0,0\n", "row 1: the header has no column 'z'"),
        ("# t x y\n0 0 0\n", "row 1: the header has no column 'z'"),
        ("0,1,2\n1,2,3\n", "row 1: this may be a row, or the columns' numbers"),
        (",east,north\n0,0.5,0.5\n1,1.5,0.5\n", "row 1: the header has no column 'x'"),
        ("row,east,north\n1,0.5,0.5\n2,1.5,0.5\n", "row 1: the header has no column 'x'"),
        ("vx,vy,vz,east,north,up\n1,2,3,4,5,6\n", "call the coordinates x, y and z"),
        ("r,theta,phi\n1.5,2,3\n", "call the coordinates x, y and z"),
        ("NOSEZ,NOSEY,NOSEX\n1.5,2,3\n", "call the coordinates x, y and z"),
        ("Survey of site\ntime east north\n0.5 0 0\n1.5 1 0\n", "row 2: the header has no column 'x'"),
        ("3\n\n0.5 0 0 7\n1.5 0 0 7\n1.5 2 0 7\n", "there are 4 values"),
        ("\t1.0e+03\t*\n1\t2\t3\n", "row 1: this is a factor that MATLAB prints"),
        ("name;x;y;z\nA;1;2;3\nSum:;1;2;3\n", "row 3: 'Sum:' sums up"),
        ("Frame,a,b\n10,0.5,0.5\n20,1.5,0.5\n", "row 1: the header has no column 'x'"),
        ('"east","north"\n"1",0.5,0.5\n"2",1.5,0.5\n', "row 1: the header has no column 'x'"),
        ("V1 V2\n1 0.5 0.5\n2 1.5 0.5\n", "row 1: the header has no column 'x'"),
        ("px,py,pz,qx,qy,qz\n1,2,3,4,5,6\n", "row 1: two columns could be 'x'"),
        ("A =\n\n   1.0e+03 *\n\n    1.5000    2.5000    3.5000\n", "row 3: this is a factor that MATLAB prints"),
        ("name,x,y,z\nA,1,2,3\nB,1,2,3\nTotal,2,4,6\n", "row 4: 'Total' sums up the other rows"),
        ("1\nfirst frame\nC 0 0 0\n1\nsecond frame\nC 1 0 0\n", "row 1"),
        ("NA NA NA\n1 2 3\n", "row 1: x is 'NA'"),
        ("x,y,z\nnan,nan,nan\n1,2,3\n", "row 2: x is 'nan'"),
        ("n/a,0,0\n1,2,3\n", "row 1: x is 'n/a'"),
        ("x,y,z\n1,2,nan\n", "row 2: z is 'nan'"),
        ("x,y,z\n1,2,1e999\n", "row 2: z is '1e999'"),
        ("x;y;z\n1,5;0;0\n0;1.234;0\n", "both points (row 3) and commas (row 2)"),
        ("x;y;z\n1.234,5;0;0\n", "row 2: x is '1.234,5'"),
        ("x\ty\tz\n0\t0\t0\n1,234\t0\t0\n", "row 3: a comma in a number may be decimal or may mark thousands"),
        ("1,2,3\nx,y,z\n4,5,6\n", "row 2: x is 'x'"),
    ],
)
def test_a_doubtful_table_names_its_row(bale, text, words):
    done = angles(bale, text, status=1)
    assert words in done.stderr and "points.csv" in done.stderr and done.stdout == ""


def saved_by(points):
    """Each program's header, and its row for a point."""
    return {
        "ParaView": (['"Points:0"', '"Points:1"', '"Points:2"', '"vtkOriginalPointIds"'], lambda i: [*points[i], i]),
        "ParaView's spreadsheet": (["Points_2", "Points_1", "Points_0"], lambda i: points[i][::-1]),
        "CloudCompare": (["//X", "Y", "Z"], lambda i: points[i]),
        "R": (['"x"', '"y"', '"z"'], lambda i: [f'"{2 * i + 1}"', *points[i]]),
        "R with names": (["x", "y", "z"], lambda i: [f"p{i}", *points[i]]),
        "pandas": (['""', "x", "y", "z"], lambda i: [i, *points[i]]),
        "pandas with no names": (['""', 0, 1, 2], lambda i: [i, *points[i]]),
        "pandas with no index": ([0, 1, 2], lambda i: points[i]),
        "Fortran": ([], lambda i: [f"{x:.7E}".replace("E", "D") for x in points[i]]),
        "labels": ([], lambda i: ["C", *points[i]]),
    }


SAVED = saved_by([[float(x) for x in point] for point in POINTS])


@pytest.mark.parametrize("program", SAVED)
def test_no_way_to_save_a_table_changes_it(bale, program):
    header, row = SAVED[program]
    Path("m.turtle").write_text("steps 0")
    wanted = angles(bale, PLAIN).stdout
    ways = zip(
        ",;\t ,;\t ", ["\n", "\r\n", "\r"] * 3, ["", "Scan 7 of 9, taken along x\n\n", "My points\n"] * 3, strict=False
    )
    for i, (separator, end, title) in enumerate(ways):
        text = "".join(separator.join(map(str, cells)) + "\n" for cells in [header, *map(row, range(3))] if cells)
        text = (title + text).replace("\n", end)
        assert angles(bale, text.upper() if i % 2 else text.lower()).stdout == wanted, text
        bale("run", "m.turtle", "--init", "points.csv", "--force")
        with h5py.File("m.vtkhdf") as file:
            assert np.array_equal(file["turtles/position"][0], POINTS), text


@pytest.mark.parametrize(
    "text",
    [
        "3\nx y z of 3 atoms\nC 1.5 0 0\nO 0 2.25 0\nH 0 0 -4\n",
        "3\n1 2 3 4\n6 1.5 0 0\n8 0 2.25 0\n1 0 0 -4\n",
        "3\n\nC 1.5 0 0\nO 0 2.25 0\nH 0 0 -4\n",
        "3\n1.5 0 0\n0 2.25 0\n0 0 -4\n",
        "Ux,Uy,Uz,Points:0,Points:1,Points:2\n9,9,9,1.5,0,0\n9,9,9,0,2.25,0\n9,9,9,0,0,-4\n",
        "vx,vy,vz,x_mm,y_mm,z_mm\n9,9,9,1.5,0,0\n9,9,9,0,2.25,0\n9,9,9,0,0,-4\n",
        '"V1" "V2" "V3"\n"1" 1.5 0 0\n"2" 0 2.25 0\n"3" 0 0 -4\n',
        "vx,vy,vz,xpos,ypos,zpos\n9,9,9,1.5,0,0\n9,9,9,0,2.25,0\n9,9,9,0,0,-4\n",
        "x,y,z,stat\n1.5,0,0,mean\n0,2.25,0,mean\n0,0,-4,mean\n",
        "id,east,north,height\n1,1.5,0,0\n2,0,2.25,0\n3,0,0,-4\n",
    ],
)
def test_the_best_columns_are_the_coordinates(bale, text):
    assert angles(bale, text).stdout == angles(bale, PLAIN).stdout


def test_one_point_has_no_links(bale):
    assert angles(bale, "1 2 3").stdout == "roll,bend,length\n"


def test_a_hulls_table_lies_beside_its_model(bale):
    os.mkdir("models")
    Path("models/m.turtle").write_text(
        'turtles 3\nshape rock = hull("rock.csv")\nvar far = support(rock, vec(id == 0, id == 1, -(id == 2)))'
    )
    assert bale("run", "models/m.turtle", status=1).stderr.startswith("models/m.turtle:2:19: error: cannot open")
    hashes = []
    for text in (PLAIN.replace("2.25", "2.5"), PLAIN.replace(",", "\t"), PLAIN):
        Path("models/rock.csv").write_text(text)
        bale("run", "models/m.turtle", "--fields", "far", "--force")
        hashes.append(bale.json("info", "m.vtkhdf")["inputs"])
    assert hashes[0] != hashes[1] == hashes[2] and hashes[2].endswith(" rock.csv\n")
    for backend in ("auto", "reference"):
        bale("run", "models/m.turtle", "--fields", "far", "--force", "--backend", backend)
        with h5py.File("m.vtkhdf") as file:
            assert np.array_equal(file["turtles/far"][-1], POINTS)
    os.link("models/rock.csv", "rock")
    assert "it is the input" in bale("run", "models/m.turtle", "-o", "rock", "--force", status=1).stderr

"""What a grammar may say: the text that is refused or warned of, and how the rest is read."""

import re
from pathlib import Path

import pytest

HEAD = "derivation length: 1\naxiom: A\n"


def write(text):
    Path("m.l").write_text(text + "\n", encoding="utf-8")
    return "m.l"


def messages(done):
    return re.findall(r"^m\.l:(\d+):(\d+): (error|warning): (.*)", done.stderr, re.M)


def check_one_message(bale, marked, kind, words):
    """The message must point at the character after the » in marked."""
    before = marked[: marked.index("»")].split("\n")
    done = bale("run", write(marked.replace("»", "")), "--quiet", status=int(kind == "error"))
    ((*found, message),) = messages(done)
    assert found == [str(len(before)), str(len(before[-1]) + 1), kind] and words in message
    assert bool(list(Path().glob("*.vtkhdf"))) == (kind == "warning")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A --> F»?P", "a query needs parameters"),
        ("A --> F»?E(0)", "'?E'"),
        ("A --> F»$(1)", "sub-L-system"),
        ("»axiom: B", "already an axiom"),
        ("A --> F»@M(1)", "'@M' takes a vector"),
        ("A --> F»@D(2)", "'@D'"),
        ("A --> F»%(1)", "'%' with a parameter"),
        ("torque: T: 0 1 0\n" * 8 + "»tropism: 1, 0, 0", "at most 8 tropisms"),
        ("tropism: 0, 1, 0\nA --> @Ts(»2, 0.1)F", "the number of a tropism, from 1 to 1"),
        ("A --> »@Ti(1)F", "'@Ti' needs a tropism"),
        ("wall: »sphere(vec(0, 5, 0), 2)", "starts at 0, 0, 0, which is outside this wall"),
        ("wall: »sphere(vec(0, 0, 0), SIZE)", "SIZE"),
        ('wall: »mesh("liver.stl")', "liver.stl"),
        ("wall: sphere(vec(0, 0, 0), 2)\n»wall: sphere(vec(0, 0, 0), 3)", "only one wall"),
        ("surface: »l leaf.s 2\nA --> F~l", "leaf.s"),
        ("surface: »l leaf.s big\nA --> F~l", "a number for its size"),
        ("»initial scale: 2", "'initial scale'"),
        ("»interpretation step: 2", "'interpretation step'"),
        ("Define: {»external g;}", "'Define' holds only arrays"),
        ("Define: {array a[2], »a[3];}", "already an array 'a'"),
        ("Define: {array »a[2] = {1, 2, 3};}", "3 values, and room for 2"),
        ("Define: {array a[2] = {»ran(1)};}", "cannot vary"),
        ("Define: {array a[2][2];}\nA --> F(»a[1])", "takes 2 subscripts"),
        ("Define: {array a[2];}\nA --> F(»a[1][1])", "takes 1 subscript"),
        ("Define: {array a[2];}\nStart: {»a[0] = 1;}", "can only be read"),
        ("A --> F(1 ? 2»)", "expected ':'"),
        ("A --> F(»a[1])", "'a' is used as an array"),
        ("Start: {i = 0; »while (i < 3) {i = i + 1;}}", "'while'"),
        ("Start: {g = 0;}\nA : 1 {»g = 1;} --> F", "'g' is a global"),
        ('»#include "leaf.h"', "'#include'"),
        ('Start: {»printf("a");}', "'printf'"),
        ("A --> F(»srand(1))", "'srand' has no value"),
        ("A --> F(»bran(1, 2))", "'bran'"),
        ("A --> F(»func(1, 2))", "'func' needs a line"),
        ("A --> F(»size)", "unknown name 'size'"),
        ("A --> F(»1/0)", "not finite"),
        ("ignore: +\n»consider: A", "not both"),
        ("seed: »-1", "0 to 2^53"),
        ("angle: »ran(3)", "cannot vary"),
        ("Start: {g = 1;}\nangle: »g", "cannot vary"),
        ("#define N 1\n#define »N 2", "already defined"),
        ("#define M(a, b) a\nA --> F(»M(1))", "'M' takes 2 arguments"),
        ("»#if 1", "no #endif"),
        ("»#endif", "no #if"),
        ("homomorphism\nmaximum depth: »1001\nA --> F", "to 1000"),
        pytest.param("A --> F(" + "1," * 20 + "»1)", "at most 20 parameters", id="parameters"),
        pytest.param("A --> F(" + "(" * 1000 + "»(1" + ")" * 1002, "1000 deep", id="nesting"),
    ],
)
def test_what_is_refused_is_named_with_its_place(bale, text, words):
    check_one_message(bale, HEAD + text, "error", words)


@pytest.mark.parametrize("word", ["move", "goto", "rotate", "face", "aim", "stop"])
def test_logo_refuses_a_swarms_other_moves(bale, word):
    check_one_message(bale, f"dialect: logo\naxiom: FD(1) »{word}", "error", f"'{word}'")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A --> F\n»F(x) --> G", "never match: 'F' has 1 parameter here, but is made with 0"),
        ("A --> F(1)\n»F --> G", "never match"),
        ("A --> F(1)G\n»F < G --> F(2)", "never match"),
        ("A --> F\n»A --> G", "never used"),
    ],
)
def test_a_rule_that_never_applies_is_warned_of(bale, text, words):
    check_one_message(bale, HEAD + text, "warning", words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A --> F»@ Tx(1)F", "skips @Tx"),
        ("A : 1 {a = 1; »a - 2;} --> F(a)", "not used"),
        ("A : 1 {»srand(1);} --> F", "no effect"),
    ],
)
def test_what_cpfg_lets_pass_is_warned_of(bale, text, words):
    check_one_message(bale, "Lsystem: 1\n" + HEAD + text, "warning", words)


@pytest.mark.parametrize(
    ("successor", "warning"),
    [
        ('F»@L("bud")+(45)@B(2)F@L("tip")F', "skips @L @B"),
        ("F»~l+(45)F~pF", "declares these, so bale skips ~l ~p"),
        ("»{(1)F+(45)F@Gc(3)F}(1)", "as round tubes, and skips { @Gc }"),
    ],
)
def test_decorations_are_skipped_with_one_warning_that_lists_them(bale, successor, warning):
    check_one_message(bale, HEAD + "A --> " + successor, "warning", warning)
    plain = bale.json("run", write(HEAD + "A --> F+FF"), "--no-output", "--digest")
    assert bale.json("info", "m.vtkhdf")["digest"] == plain["digest"]


BOOK = """\
n=4, δ=22.5°
ω : B(2)A(4,4)
p1 : A(x,y) : y <= 3 → A(x∗2,x+y)
p2 : A(x,y) : y > 3 → B(x)A(x/y,0)
p3 : B(x) : x < 1 → C
p4 : B(x) : x ≥ 1 → B(x−1)"""

SWITCH = """\
#define N 1
#if N > 2 && defined(N)
axiom: A
#elif N % 2 == 0
axiom: B
#else
axiom: C
#endif"""


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        (BOOK, "", "CB(1)A(8,7)"),
        ("ω: A(1)A(2)A(7)\np1: A(x) : x = 1 | x <> 2 & x > 5 -> B", "-n 1", "BA(2)B"),
        ("#ignore: +−\nω: 1+0−0\n1 < 0 > * → 1\n* < + > * → −", "-n 1", "1-1-0"),
        (SWITCH, "", "C"),
        (SWITCH, "--set N=2", "B"),
        (SWITCH, "--set N=3", "A"),
        ("#define N 1\n#undef N\n#ifndef N\n#define N 2\n#endif\n#ifdef N\naxiom: F(N)\n#endif", "", "F(2)"),
        ("#define SQ(x) ((x) * (x))\n#define BARE(x) x * x\naxiom: F(SQ(1 + 2), BARE(1 + 2))", "", "F(9,5)"),
        (
            "#define N 1\n#define TWIG(a) [+(a) \\\n F(N)]\naxiom: TWIG(30) TWIG(2*N)",
            "--set N=4",
            "[+(30)F(4)][+(8)F(4)]",
        ),
        ("#define X X X\naxiom: X", "", "XX"),
        ("axiom: F(-2^2, 2^3^2, -7 % 3)", "", "F(4,64,-1)"),
        ("dialect: logo\naxiom: p(-2^2, 2^3^2, 1 and not 0)", "", "p(-4,512,1)"),
        (
            "Start: {a = 1;}\nStartEach: {a = 2*a;}\nEndEach: {b = b + 1;}\naxiom: F(a)A\nA --> F(a, b)A",
            "-n 3",
            "F(1)F(2,0)F(4,1)F(8,2)A",
        ),
        ("axiom: A(1)A(3)\nA(x) : {y = x*x;} y > 4 {z = y + 1;} --> B(y, z)", "-n 1", "A(1)B(9,10)"),
        ("axiom: A(1)A(3)\nA(x) : * {if (x > 2) {y = 5;} else z = 7;} --> B(y, z)", "-n 1", "B(0,7)B(5,0)"),
        ("axiom: A[BD]C\nA < B --> b\nD < C --> x\nA < C --> c\nA > B --> y\nA > [B]C --> a", "-n 1", "a[bD]c"),
        ("ring lsystem\naxiom: AAB\nB < A --> B\nB --> A", "-n 1", "BAA"),
        ("consider: AB\naxiom: A+FB\nA < B --> C", "-n 1", "A+FC"),
        ("#ignore + F\naxiom: A+FB\nA < B --> C", "-n 1", "A+FC"),
        ("n=1, δ=22.5◦\naxiom: AB\nA → ε", "", "B"),
        ("dialect: logo\naxiom: right(90) Left(5)", "", "RIGHT(90) LEFT(5)"),
        ("axiom: AAA\nAA --> X", "-n 1", "XA"),
        ("axiom: F[AF[F]F]F\nA --> %", "-n 1", "F[%F[F]F]F"),
        ("axiom: F[AF[F]F]F\nA --> %", "-n 2", "F[]F"),
        ("axiom: A\nA --> B\ndecomposition\nB --> CA\nhomomorphism\nC --> F", "-n 2", "CCA"),
    ],
)
def test_the_text_expands_to(bale, text, options, wanted):
    done = bale("expand", write(text), *options.split())
    assert (done.stdout, done.stderr) == (wanted + "\n", "")


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("derivation length: 1\naxiom: F(1)\n»F --> FF", "warning", "can never match"),
        (HEAD + "A ».33 --> FF", "error", "a weight goes at the end"),
        ("dialect: logo\naxiom: »PU FD(1)", "error", "not supported"),
    ],
)
def test_habits_from_other_programs_are_not_misread(bale, text, kind, words):
    check_one_message(bale, text, kind, words)

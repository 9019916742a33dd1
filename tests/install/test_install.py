"""bale as others get it: installed and then moved, from its .deb, and through FetchContent."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from test_help import COMMANDS

USER = Path(__file__).with_name("user")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_it_runs(bale, program, **options):
    wanted = bale.json("run", "walk.turtle", "--no-output", "--digest")
    assert run(program, "walk.turtle", **options).split() == [wanted["version"], wanted["digest"]]
    assert bale.json("verify", "user.vtkhdf")["digest"] == wanted["digest"]


def assert_the_project_runs(bale, *options):
    run("cmake", "-S", USER, "-B", "user", *options)
    run("cmake", "--build", "user", "--target", "user", "--parallel", os.cpu_count())
    assert_it_runs(bale, "user/user")


@pytest.fixture
def prefix(bale):
    run("cmake", "--install", bale.program.parent, "--prefix", "first")
    return Path("first").rename("moved").resolve()


def test_the_shared_library_exports_just_the_headers_functions(prefix):
    (library,) = prefix.rglob("libbale.so.*.*.*")
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    headers = "".join(header.read_text() for header in (prefix / "include/bale").iterdir())
    assert sorted(exported) == sorted(re.findall(r"^BALE_API [^(]*\b(bale_\w+)\(", headers, re.M))
    assert f"[{library.stem}]" in run("readelf", "--dynamic", library)


def test_the_static_library_takes_no_name_but_its_own(prefix):
    lines = run("nm", "--extern-only", "--defined-only", "--format=just-symbols", *prefix.rglob("libbale.a")).split()
    assert [name for name in lines if not re.match(r"bale_|\.gomp_critical_user_bale_", name)] == []


def test_each_header_stands_alone_in_c_and_cpp(prefix):
    headers = sorted((prefix / "include/bale").iterdir())
    for language in ("c", "c++"):
        run("gcc", "-fsyntax-only", "-Wall", "-Wpedantic", "-Werror", f"-I{prefix}/include", "-x", language, *headers)


@pytest.mark.parametrize("components", ["", "static"])
def test_cmake_finds_it(bale, prefix, components):
    assert_the_project_runs(bale, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCOMPONENTS={components}")
    assert ("libbale" in run("readelf", "--dynamic", "user/user")) != bool(components)


@pytest.mark.parametrize("static", [[], ["--static"]])
def test_pkg_config_finds_it(bale, prefix, static):
    (description,) = prefix.rglob("bale.pc")
    for library in prefix.rglob("libbale.so*") if static else []:
        library.unlink()
    run("g++", USER / "main.cpp", *run("pkg-config", "--cflags", "--libs", *static, description).split())
    assert_it_runs(bale, "./a.out", env={"LD_LIBRARY_PATH": description.parents[1]})


def test_fortran_calls_it(prefix):
    (library,) = prefix.rglob("libbale.so")
    run("gfortran", "-std=f2008", USER / "push.f90", library, f"-Wl,-rpath,{library.parent}")
    assert run("./a.out").split() == ["10.0", "26.0"]


def test_no_header_has_a_union_or_a_function_that_is_not_exported(prefix):
    assert [
        header
        for header in (prefix / "include/bale").iterdir()
        if re.search(r"\bunion\b|static inline", header.read_text())
    ] == []


def test_native_code_needs_no_file_of_the_source(bale, prefix):
    options = ["run", "walk.turtle", "--no-output", "--digest", "--quiet"]
    cache = os.environ | {"XDG_CACHE_HOME": str(Path.cwd())}
    assert run(prefix / "bin/bale", *options, "--native", "on", env=cache) == bale(*options).stdout
    assert list(Path("bale").glob("native-*"))


def test_the_man_page_has_every_option(bale, prefix):
    page = subprocess.run(["man", "--warnings", prefix / "share/man/man1/bale.1"], capture_output=True, text=True)
    shown = "".join(bale(command, "--help").stdout for command in COMMANDS)
    assert page.stderr == "" and all(option in page.stdout for option in re.findall("--[a-z-]+", shown))


def test_the_deb_installs_and_runs(bale):
    if os.geteuid() != 0 or subprocess.run(["dpkg", "--status", "bale"], capture_output=True).returncode == 0:
        assert "CI" not in os.environ
        pytest.skip("this needs root, and a system where bale is not installed")
    run("cpack", "--config", bale.program.with_name("CPackConfig.cmake"), "-B", Path.cwd())
    run("apt-get", "install", "--yes", "--no-install-recommends", *Path.cwd().glob("*.deb"))
    try:
        run("/usr/bin/bale", "run", "/usr/share/bale/examples/bush.l", "--png", "bush.png")
        assert bale.json("verify", "bush.vtkhdf")["complete"] and Path("bush.png").exists()
        assert_the_project_runs(bale)
    finally:
        run("dpkg", "--purge", "bale")


def test_fetch_content_builds_it(bale):
    shutil.copytree(bale.root / "kernel", "source/kernel")
    shutil.copy(bale.root / "CMakeLists.txt", "source")
    for words in ("init -b main", "add .", "-c user.name=test -c user.email= commit -m test"):
        run("git", *words.split(), cwd="source")
    # The kernels that take longest to compile are left out.
    assert_the_project_runs(
        bale, f"-DFROM_GIT={Path('source').resolve().as_uri()}", "-DBALE_WIDEST=128", "-DCMAKE_BUILD_TYPE=None"
    )

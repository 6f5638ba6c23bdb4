import pytest

from hybrid import Editor

TOOLS = """
from hybrid import Registry
registry = Registry()
@registry.tool(effect="read")
def greet() -> str:
    return "hello"
"""


@pytest.fixture
def settings(project):
    (project / "three.py").write_text("for _ in range(3): get_scene_info()")
    return lambda text, encoding="utf-8": (project / "hybrid.toml").write_bytes(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_is_the_default_of_its_flag_and_the_flag_wins(hybrid, settings, encoding):
    settings("# Größe\r\nversion = 1\r\nmax-calls = 2\r\n", encoding)
    assert "2 " in hybrid("run", "three.py", status=1)
    hybrid("run", "three.py", "--max-calls", 3)


def test_a_table_is_for_one_command_and_overrides_the_top(hybrid, settings):
    settings(
        "max-calls = 2\nlimit = 4\n[run]\nmax-calls = 3\n[agent]\nmax-calls = 1\n[tools.search]\nlimit = 1"
    )
    hybrid("run", "three.py")
    assert len(hybrid("tools", "search", "create").splitlines()) == 1


def test_a_key_supplies_a_required_option(hybrid, settings):
    settings('model = "nobody:none"')
    assert "nobody" in hybrid("agent", "Build a town", status=2)


def test_a_command_without_the_shared_flags_reads_only_its_own_table(hybrid, settings):
    settings('mode = "python"\nmodel = "openai:gpt-5"\n[bench.run]\nmax-tokens = 5')
    assert "needs --model" in hybrid("bench", "run", status=2)


def test_a_list_may_be_one_value_and_a_switch_may_be_negative(hybrid, settings):
    settings('deny = "get_scene_*"\n[run]\nno-history = true')
    assert "get_scene_info" in hybrid("run", "three.py", status=1)


def test_paths_are_taken_from_the_project(hybrid, settings, project, monkeypatch):
    (project / "levels").mkdir()
    Editor().save(project / "levels" / "a.glb")
    settings("scene = 'levels\\a.glb'\nassets = ['levels']\nout = 'b.glb'")
    monkeypatch.chdir(project.parent)
    hybrid("run", project / "three.py", "--project", project.name)
    assert (project / "b.glb").is_file()


@pytest.mark.parametrize("spec", ["project_tools.py", "project_tools.py:registry", "project_tools:registry"])
def test_a_registry_is_looked_for_in_the_project(hybrid, settings, project, monkeypatch, spec):
    (project / "project_tools.py").write_text(TOOLS)
    settings(f'tools = "{spec}"')
    monkeypatch.chdir(project.parent)
    assert "greet" in hybrid("tools", "list", "--project", project)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# max_calls\nmax_calls = 3", "line 2: there is no key 'max_calls'. Did you mean 'max-calls'?"),
        ('isolaton = "process"', "line 1: there is no key 'isolaton'. Did you mean 'isolation'?"),
        ('deny = [\n"mode",\n]\r\nmode = "atuo"\n# mode', "line 4: mode: 'atuo' is not one of"),
        ('mode = "atuo"', "Did you mean 'auto'?"),
        ("max-calls = 1\n[agent]\nmax-calls = -1", "line 3: max-calls: Input should be greater"),
        ("max-calls = true", "not true or false"),
        ("max-calls = [1]", "not a list"),
        ("\n[agnt]", "line 2: [agnt] is not a command that takes settings. Did you mean 'agent'?"),
        ("repeats = 2", "belongs under the heading [bench.run]"),
        ("[log]\nmax-calls = 2", "line 2: `hybrid log` has no --max-calls"),
        ('token = "abc"', "Set HYBRID_TOKEN instead"),
        ("version = 2", "line 1: this Hybrid reads version 1, not 2"),
        ("\nmode = auto", "(at line 2, column 8). Text needs plain quotes"),
        ('scene = "C:\\Users\\a.glb"', "Write a path with /"),
        pytest.param("#" * 100_001, "larger than 100,000 bytes", id="huge"),
    ],
)
def test_a_mistake_gets_its_line_and_the_likely_remedy(hybrid, settings, text, complaint):
    settings(text)
    output = hybrid("tools", "list", status=2)
    assert "hybrid.toml" in output and complaint in output
    assert "Usage" in hybrid("tools", "list", "--help")


def test_a_project_that_is_no_folder_is_refused(hybrid):
    assert "is not a folder" in hybrid("tools", "list", "--project", "nowhere", status=2)

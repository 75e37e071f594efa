# SPDX-License-Identifier: GPL-2.0-only
"""Bundled and minified TypeScript is shown at its original places."""

import collections
import json
import re
import shutil
import subprocess
import urllib.parse

import pytest

from bundles import (CALLS, DEBIAN, SOURCES, bundle, check_original,
                     hottest_lines, is_generated, label, marked_line,
                     original_share)
from commands import output_of, reader
from cures import Summary, until_used
from graphs import share
from jits import program
from nodes import VERSIONS, started, while_working
from pages import data_of
from readers import jfr_samples, stacks_of, top
from runtimes import node
from series import parts_of, stacks_in

pytestmark = pytest.mark.unsanitized

NOT_USED = "keeps its generated names and lines, as its source map was not "
PLAIN_BUNDLE = bundle("plain.js").replace("--minify", "")


def causes(summary):
    """Why each script's map was not used, by the script's base name."""
    return dict(re.findall(rf"([^/\s]+) {NOT_USED}used: (.*)",
                           Summary(summary)["notes"]))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_launched_bundle_outlives_its_files(host, version):
    """V8 counts the byte order mark as a column, and the map does not."""
    host.sanitized = True
    result = host.run(bundle("dist/server.js") + f"""
        sed -i '1s/^/\ufeff/' dist/server.js
        record -F 1999 -o out -- {node(version)} dist/server.js 0.9
        mkdir elsewhere; cp out/journal elsewhere; rm -r dist""")
    assert label("sixty") in Summary(result.stderr)["hottest"]
    assert not causes(result.stderr)
    check_original(host / "elsewhere")
    assert is_generated(stacks_of(host / "out", "--no-source-maps"),
                        "server.js")


@pytest.mark.matrix
@pytest.mark.parametrize("version", [20, 22, 24, 26])
def test_other_readers_see_the_original_places(host, version):
    host.run(bundle("server.js")
             + f"record -o out -- {node(version)} server.js 0.5")
    calls = collections.defaultdict(collections.Counter)
    for sample in jfr_samples(host / "out", depth=8):
        ours = [f for f in sample.frames if f.module.endswith(".ts")]
        for callee, caller in zip(ours, ours[1:]):
            calls[callee.name][caller.name, caller.line] += 1
    for callee, caller in CALLS.items():
        assert calls[callee].most_common(1)[0][0] == (
            caller, marked_line(caller, f"calls {callee}"))

    report = host.run("""cd out
        perf script -i perf.data -G -F ip,sym,srcline --dsos $PWD/jit-*.so""")
    assert re.search(rf"JS:\W+\w+ {SOURCES}/\w+\.ts:\d+:\d+\n *pricing.ts:"
                     f"{marked_line('sixty', 'in sixty')}\n", report.stdout)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_running_module_with_an_inline_map(host, version):
    """The file changes after it was loaded, and its text does not."""
    result = host.run(
        bundle("a b/server.mjs", "--sourcemap=inline --format=esm")
        + started(f"{node(version)} 'a b/server.mjs' 100")
        + "touch 'a b/server.mjs'" + while_working(40, "-F 3999"))
    assert not causes(result.stderr)
    check_original(host / "out")


def make_index_map(script):
    """Puts other code before the script, on its first line, as a section."""
    prefix = "var before='\u2028𝒳';"
    plain = json.loads(script.with_suffix(".js.map").read_text())
    sections = [
        {"offset": {"line": 0, "column": 0},
         "map": {"version": 3, "sources": ["before.ts"], "mappings": "AAAA"}},
        {"offset": {"line": 1, "column": 4}, "map": plain}]
    script.write_text(
        "\ufeff" + prefix + script.read_text().replace("\n", "\r\n")
        + "//@ sourceMappingURL=data:application/json," + urllib.parse.quote(
            json.dumps({"version": 3, "sections": sections})))


def test_an_index_map_in_a_lean_series(host):
    host.run(bundle("server.js"))
    make_index_map(host / "server.js")
    host.run(started("node server.js 100") + f"""
        "$READER" --source perf -o out --rotate 0.2 --write none -p $pid &
        reader=$!
        until [ -d out/000002-*Z ]; do kill -0 $reader; sleep 0.02; done
        {until_used(40)}
        kill -TERM $reader; wait $reader""")
    (host / "server.js").unlink()
    recordings = [stacks for stacks in map(stacks_in, parts_of(host / "out"))
                  if stacks.total() > 20]
    assert len(recordings) > 1
    assert min(map(original_share, recordings)) > 90


def test_stale_and_broken_maps_give_generated_places_and_notes(host):
    """The edit keeps the script's length, and the place of every token."""
    shutil.copytree(SOURCES, host / "src")
    (host / "node_modules").mkdir()
    (host / "node_modules/cold.js").write_text(
        "exports.call = (f) => f();\n//# sourceMappingURL=absent.map")
    (host / "main.js").write_text("""
        require('./idle.js');
        require('./node_modules/cold.js').call(() => {
          for (const s of ['edited', 'stale', 'broken']) require(`./${s}`);
        });""")
    (host / "idle.js").write_text("//# sourceMappingURL=absent.map")
    result = host.run(
        bundle("stale.js", "--sourcemap", "src") + "mv stale.js.map old\n"
        + "sed -i 's/i < 600/i < 600 \\&\\& x != 0.5/' src/pricing.ts\n"
        + bundle("stale.js", "--sourcemap", "src") + "mv old stale.js.map\n"
        + bundle("broken.js") + bundle("edited.js") + """
        truncate -s 500 broken.js.map
        record -o out -- sh -c '
            node main.js 0.1; sed -i s/600/100/ edited.js'""")

    found = causes(result.stderr)
    assert set(found) == {"stale.js", "broken.js", "edited.js"}
    assert f"{host / 'stale.js.map'} is from another" in found["stale.js"]
    assert "broken.js.map is broken: it is not valid" in found["broken.js"]
    assert "not the text that the process loaded" in found["edited.js"]
    assert "more script" not in result.stderr
    stacks = stacks_of(host / "out")
    assert all(is_generated(stacks, script) for script in found)
    assert causes(reader("convert", host / "out").stderr.decode()) == found
    warnings = reader("diff", host / "out", host / "out").stderr.decode()
    assert re.search("WARNING: .*/stale.js keeps its generated", warnings)


@pytest.mark.needs_root
def test_the_map_is_read_in_the_root_of_a_process_that_has_ended(host):
    """Outside, the same path has another build, with other lines."""
    shutil.copytree(SOURCES, host / "src")
    result = host.run(
        bundle("built/server.js")
        + "sed -i '1s/^/\\n\\n/' src/*.ts\n"
        + bundle("app/server.js", "--sourcemap", "src") + """
        record -F 3999 -o out -- unshare --mount sh -c '
            mount --bind built app; exec node app/server.js 0.5'
        record -o outside -- node app/server.js 0""")
    assert not causes(result.stderr)
    check_original(host / "out")

    # The function has moved from one build to the other, and is still one.
    both = "diff", host / "out", host / "outside", "--rows", "all"
    assert set(re.findall(r"sixty \(.*", output_of(*both))) == {
        "sixty (pricing.ts)"}
    assert ".ts" not in output_of(*both, "--no-source-maps")

    # The files of that name outside may be others, so they give no text.
    for name in "out", "outside":
        reader("convert", host / name, "-o", host / "page.html",
               "--embed-source")
        data = data_of(host / "page.html")
        assert (b"had a root of its own" in data) == (name == "out")
        assert (b"i < 600" in data) == (name == "outside")


@pytest.mark.matrix
@pytest.mark.needs_root
def test_the_root_of_an_ended_container_is_not_held(host):
    result = host.run(bundle("built/server.js") + """
        mkdir app
        record -o out -- sh -c "unshare --mount sh -c '
            mount --bind built app; exec node app/server.js 0'; sleep 3" """)
    assert "container had ended" in causes(result.stderr)["server.js"]


@pytest.mark.matrix
@pytest.mark.needs_root
def test_a_map_is_read_as_the_user_of_its_process(host):
    """The directory of the test is closed to that user."""
    script = """unshare --mount bash -ec '
        mount -t tmpfs none /mnt; cp server.js* /mnt; cd /mnt
        chmod 644 server.js; chmod {} server.js.map
        "$READER" --source perf --user nobody -o out -- node server.js 0'"""
    host.run(bundle("server.js"))
    assert label("sixty") in host.run(script.format(644)).stderr
    assert causes(host.run(script.format(640)).stderr) == {
        "server.js": "the process's user may not read /mnt/server.js.map"}


@pytest.mark.matrix
def test_code_that_the_module_has_stamped(host, guest):
    host.run(bundle("server.js"))
    result = guest.run("record -o out -- node server.js 3")
    assert " 0 loads stamped" not in result.stderr
    assert original_share(stacks_of(guest / "out")) > 80


@pytest.mark.matrix
def test_a_launched_series(host):
    """Its quiet periods are named from a part of the jitdump's code."""
    host.run(bundle("server.js") + """
        record --rotate 0.25 --write none -o out -- node server.js 2""")
    shares = [original_share(stacks)
              for stacks in map(stacks_in, parts_of(host / "out"))
              if share(stacks, lambda s: "node:" not in s[-1]
                       and re.search(r"s:\d+\)$", s[-1])) > 80]
    assert len(shares) > 4 and min(shares) > 90


@pytest.mark.matrix
def test_a_script_that_is_translated_as_it_is_loaded(host):
    (host / "hook.js").write_text(f"""
        require.extensions['.ts'] = (module, path) => module._compile(
          require('/usr/share/nodejs/typescript').transpile(
            require('fs').readFileSync(path, 'utf8'),
            {{inlineSourceMap: true}}), path);
        process.argv[2] = 0;
        require('{SOURCES}/server.ts');""")
    assert "was translated as it was loaded" in causes(
        host.run("record -o out -- node hook.js").stderr)["pricing.ts"]


@pytest.mark.matrix
def test_a_hot_package_gets_a_note(host):
    result = host.run(bundle("node_modules/hot.js") + """
        rm node_modules/hot.js.map
        record -o out -- node node_modules/hot.js 0""")
    assert causes(result.stderr) == {
        "hot.js": f"{host / 'node_modules/hot.js.map'} is missing"}


@pytest.mark.matrix
def test_damage_to_the_answers_and_their_absence(host):
    """The appendix is the end of the file: a block, a page, and the block."""
    host.run(bundle("server.js") + "record -o out -- node server.js 0.1")
    journal = host / "out/journal"
    whole, expected = journal.read_bytes(), stacks_of(host / "out")
    first, second = [found.start() for found in re.finditer(
        rb"jblk....\x06\0\0\0", whole, re.S)]
    for at in first, second:
        journal.write_bytes(whole[:at] + bytes(99) + whole[at + 99:])
        assert stacks_of(host / "out") == expected

    journal.write_bytes(whole[:first])
    assert "when a recording is closed" in causes(
        reader("convert", host / "out").stderr.decode())["server.js"]
    assert is_generated(stacks_of(host / "out"), "server.js")


@pytest.mark.matrix
@pytest.mark.parametrize("runtime", [20, 26, "deno"])
def test_from_a_jitdump_alone(host, runtime):
    """Only the file's time can then tell that it has changed."""
    command = (f"{program('deno')} run -A" if runtime == "deno"
               else node(runtime))
    options = "--unwind fp -o out -- sh -c"
    host.run(bundle("server.js")
             + f"record {options} '{command} server.js 0.5'")
    lines = hottest_lines(top(host / "out", "--lines"))
    assert (f"{SOURCES}/pricing.ts", marked_line("sixty", "in sixty")) in (
        lines.get(name) for name in [*CALLS, "serve"])
    assert share(stacks_of(host / "out"), lambda s: label("serve") in s) > 50

    result = host.run(
        f"record {options} '{command} server.js 0; touch server.js'")
    assert "has changed since the process" in causes(
        result.stderr)["server.js"]


@pytest.mark.matrix
def test_a_function_without_a_column_is_not_guessed(host):
    """Node 18 announces only a function's line."""
    host.run(bundle("min.js") + PLAIN_BUNDLE + f"""
        record -o min -- {node(18)} min.js 0
        record -o plain -- {node(18)} plain.js 0""")
    assert "is missing" in causes(host.run(f"""rm min.js.map
        record -o absent -- {node(18)} min.js 0""").stderr)["min.js"]
    assert is_generated(stacks_of(host / "min"), "min.js")
    assert share(stacks_of(host / "plain"), lambda s: label("serve") in s) > 20


FORMS = """let k = 0;
    function spin() { for (let i = 0; i < 1e7; i++) k = k * 31 + i | 0; }
    class Base { constructor() { spin(); } }
    class Plain extends Base {}
    class Fields {
      'quoted' = spin();
      static counter = spin();
      handler = () => spin() + 1;
      #hidden() { spin(); }
      get size() { return this.#hidden() + 1; }
      static async *walk() { yield spin(); }
    }
    const waits = async value => spin() + value;
    const größe = function () { spin(); };
    function Old() { spin(); }
    Old.prototype.method = function () { spin(); };
    function once(list) { for (const x of list) if (x) return spin() + 1; }
    const fields = new Fields();
    new Plain(), fields.handler(), Fields.walk().next(), new Old().method();
    waits(fields.size), größe(), once([0, 1]);
    [1].forEach(item => { spin(); });
    globalThis.kept = [spin, waits, größe];"""


@pytest.mark.matrix
@pytest.mark.parametrize("version", [20, 22, 24, 26])
def test_each_form_of_function_has_its_name_from_before(host, version):
    """Each version places the function that sets a class's fields elsewhere,
    and may call it after the class."""
    (host / "forms.js").write_text(FORMS)
    host.run(f"""esbuild forms.js --minify --format=cjs --sourcemap \\
            --log-level=error --outfile=esbuild.js
        {DEBIAN} terser forms.js -c inline=false -m --toplevel -o terser.js \\
            --source-map includeSources,url=terser.js.map
        for tool in forms esbuild terser; do
            record --write none -o $tool -- {node(version)} $tool.js
        done""")

    def functions(tool):
        return {name for stack in stacks_of(host / tool) for name in stack
                if re.search(r"\((forms|esbuild|terser)\.js", name)
                and not name.startswith(("<", "Fields "))}

    assert len(functions("forms")) > 12
    assert functions("esbuild") == functions("terser") == functions("forms")


TSC = ("tsc --sourceMap --inlineSources --lib es2020,dom --skipLibCheck "
       f"--outDir . {SOURCES}/server.ts")
TOOLS = {
    "tsc": f"{TSC} --target es2020 --module commonjs",
    "esbuild without sources": bundle(
        "server.js", "--sourcemap --sources-content=false"),
    "terser": PLAIN_BUNDLE + f"""{DEBIAN} terser plain.js -m \\
        -c inline=false -o server.js \\
        --source-map content=plain.js.map,url=server.js.map,includeSources""",
    "rollup": f"""{TSC} --target es2020 --module es2020; mv server.js in.js
        {DEBIAN} rollup in.js --silent -f cjs -m -o server.js -p '{{load: id =>
            ({{code: fs.readFileSync(id, "utf8"), map: fs.readFileSync(
                id.replace("in.js", "server.js") + ".map", "utf8")}})}}'
        """.replace("fs.", 'process.mainModule.require("fs").'),
}


@pytest.mark.matrix
@pytest.mark.parametrize("tool", TOOLS)
def test_other_tools(host, tool):
    host.run(TOOLS[tool] + "\nrecord -F 3999 -o out -- node server.js 0.5")
    check_original(host / "out")


ORACLE = """
    const {SourceMap} = require('module');
    const map = new SourceMap(JSON.parse(require('fs').readFileSync(0)));
    for (const [line, column] of JSON.parse(process.argv[1])) {
      const entry = map.findEntry(line - 1, column - 1);
      // The top level has no mapping.
      console.log((entry.originalLine ?? 0) + 1);
    }"""


@pytest.mark.matrix
def test_a_minified_compiler_has_the_functions_of_the_plain_one(host):
    """Node's own reader of source maps judges the lines too."""
    library = "/usr/share/nodejs/typescript/lib"
    work = f"--noEmit --lib es2020,dom {SOURCES}/server.ts"
    host.run(f"""ln -s {library}/lib*.d.ts .
        esbuild {library}/tsc.js --minify --sourcemap --outfile=min.js \\
            --log-level=error
        record -F 4999 -o out -- node min.js {work}
        record -o plain -- node {library}/tsc.js {work}""")

    def functions(recording, pattern):
        image = next((host / recording).glob(pattern)).read_bytes()
        return re.findall(rb"JS:[~^*]([^\0]*?) \S+/(\w+)\.js:(\d+):(\d+)\0",
                          image)

    plain = {(name.decode(), int(line)) for name, file, line, _
             in functions("plain", "jit-*.dump") if file == b"tsc"}
    ours = {(found[1].replace("(anonymous)", ""), int(found[2]))
            for row, _ in top(host / "out")
            if (found := re.match(r"(.*) \(tsc\.js:(\d+)", row))}
    print(len(ours), ours - plain)
    assert len(ours) > 500 and len(ours - plain) < len(ours) / 100

    places = [[int(line), int(column)] for _, file, line, column
              in functions("out", "jit-*.dump") if file == b"min"]
    lines = subprocess.run(
        ["node", "-e", ORACLE, json.dumps(places)], check=True,
        input=(host / "min.js.map").read_bytes(), capture_output=True).stdout
    assert {line for _, line in ours} <= set(map(int, lines.split()))


@pytest.mark.parametrize("wrong, right, warns", [
    ("work", "server", True), ("server", "work", False)])
def test_a_map_that_is_wrong_for_one_source_gets_a_note(host, wrong, right,
                                                        warns):
    """That source's text has moved down, as if a tool had put lines first.
    It has the lesser part of the map's names. server.ts only calls."""
    uses = {wrong: " ^ seed" * 20, right: " ^ seed" * 80}
    (host / "work.ts").write_text(f"""export function work(seed) {{
        for (let i = 0; i < 1e8; i++) seed = seed * 31 & 0xffff;
        return 1 {uses["work"]} }}""")
    (host / "server.ts").write_text(f"""import {{work}} from './work';
        function route(seed) {{ return work(1 {uses["server"]}) }}
        route(1)""")
    host.run(bundle("server.js", sources="."))
    source_map = json.loads((host / "server.js.map").read_text())
    texts, at = source_map["sourcesContent"], source_map["sources"].index(
        f"{wrong}.ts")
    texts[at] = "\n" * 999 + texts[at]
    (host / "server.js.map").write_text(json.dumps(source_map))
    result = host.run("record -o out --write none -- node server.js")
    Summary(result.stderr).advice(
        "notes", "keeps some generated names.*names are not on the lines.*"
        rf"in 1 of its sources, such as .*{wrong}\.ts")
    result = reader("convert", host / "out", "-f", "collapsed")
    assert f"{right}.ts:".encode() in result.stdout
    assert f"{wrong}.ts:".encode() not in result.stdout
    assert (b"keeps some generated names" in result.stderr) == warns


def test_a_map_that_goes_wrong_late_in_a_source_is_refused(host):
    """Three lines were put before the source's last quarter."""
    lines = [f"export function use{n}(a{n}, b{n}) {{ return a{n} + b{n} }}"
             for n in range(600)]
    lines.append("for (let i = 0; i < 1e8; i++) use599(i, i)")
    (host / "server.ts").write_text("\n".join(lines))
    host.run(bundle("server.js", sources="."))
    source_map = json.loads((host / "server.js.map").read_text())
    source_map["sourcesContent"] = [
        "\n".join(lines[:450] + 3 * [""] + lines[450:])]
    (host / "server.js.map").write_text(json.dumps(source_map))
    result = host.run("record -o out --write none -- node server.js")
    Summary(result.stderr).advice("notes", "was made wrongly")
